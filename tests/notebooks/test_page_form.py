import re

import pytest

from course.book import code_cells, prose_of, read_notebook
from course.refreshing import STORED_TYPES
from tests.support import BOOK, LESSONS, every_page


@every_page
def test_stored_outputs_are_text(page):
    for cell in code_cells(read_notebook(page)):
        for output in cell.outputs:
            assert set(output.get("data", {})) <= STORED_TYPES
            assert output.output_type != "error" and output.get("name") != "stderr"


@every_page
def test_markdown_is_portable(page):
    assert not re.search(
        r"```\{|^:::|\{[a-z:]+\}`", prose_of(read_notebook(page)), re.MULTILINE
    )


@pytest.mark.parametrize("page", LESSONS, ids=BOOK.name)
def test_a_lesson_has_every_element(page):
    prose, code = (
        prose_of(read_notebook(page)),
        "\n".join(c.source for c in code_cells(read_notebook(page))),
    )
    for element in (
        "**You need**",
        "**Time:**",
        "**Predict",
        "## Takeaways",
    ):
        assert element in prose
    assert "explore(" in code
    assert code.count("Question(") >= 3
    assert prose.count("<summary>Solution</summary>") >= 2
