import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from course.book import prose_of, read_notebook
from course.links import LINK, link_of, spell_for_jupyter, spell_for_site
from tests.support import BOOK, LESSONS, every_page


def links_on(page):
    return [link_of(match, page) for match in LINK.finditer(prose_of(read_notebook(page)))]


@every_page
def test_every_link_names_a_heading_as_jupyterlab_does(page):
    for link in links_on(page):
        assert link.page.is_file(), link
        if link.fragment:
            assert link.heading, link
            assert link.fragment == link.heading.in_jupyter, "`course refresh` mends this"


def test_each_lesson_ends_with_a_link_to_the_next_page():
    pages = BOOK.pages()
    for page in LESSONS:
        following = pages[pages.index(page) + 1]
        if following.parent.name != "reference":
            ending = LINK.finditer(read_notebook(page).cells[-1].source)
            assert following in [link_of(match, page).page for match in ending], page


@pytest.mark.parametrize(
    ("heading", "on_site", "in_jupyter"),
    [
        ("Outliers", "outliers", "Outliers"),
        ("Lloyd's step: why?", "lloyds-step-why", "Lloyd's-step:-why?"),
        ("The `fit` *call*", "the-fit-call", "The-fit-call"),
        ("Choosing $k$", "choosing-", "cell-id=second"),
        ("펌프 (pump)", "펌프-pump", "cell-id=second"),
        ("Title", "title-1", "cell-id=second"),
    ],
)
def test_either_spelling_of_a_link_becomes_the_other(
    tmp_path, heading, on_site, in_jupyter
):
    cells = [new_markdown_cell("# Title"), new_markdown_cell(f"## {heading}", id="second")]
    nbformat.write(new_notebook(cells=cells), tmp_path / "b.ipynb")
    text = "[a $[0, 1]$ page](b.ipynb#{}), [none](b.ipynb#Gone) and [out](https://a.org/b.ipynb#B)"
    for written in (on_site, in_jupyter):
        for spell, wanted in [(spell_for_site, on_site), (spell_for_jupyter, in_jupyter)]:
            notebook = new_notebook(cells=[new_markdown_cell(text.format(written))])
            spell(tmp_path / "a.ipynb", notebook)
            assert notebook.cells[0].source == text.format(wanted)
