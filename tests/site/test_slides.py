"""What goes on the slides, and at which press. No browser is needed."""

import re

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from course.book import Book, read_notebook
from course.errors import CourseError
from course.handouts.choosing import chosen_pages
from course.handouts.lecture import slides_of
from course.handouts.rendering import parsed, remove_solutions
from course.handouts.settings import Control, Explorable
from course.slide_comments import FIELD, comments_of, without_comments
from tests.support import BOOK, LESSONS

OF_THE_PAGE = re.compile(
    r"\b(see|as|shown|(figure|cell|table|formula|code|equation|output)s?) (above|below)\b"
    r"(?! +(the|a|an|it|its|\d|\$))"
    r"|\b(previous|last|next) (lesson|page)'s (figure|table)|\bthis page\b|\bthe (next|previous|last) cell\b",
    re.IGNORECASE,
)


def printing(text):
    output = new_output("stream", text=text)
    return new_code_cell("print(x)", outputs=[output], metadata={"tags": ["slide"]})


def lecture(*cells):
    cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    return list(slides_of(new_notebook(cells=[new_markdown_cell("# T"), *cells]), {}))[1:]


def presses(slide):
    return [(step, parsed(html).text.strip()) for step, html in slide.blocks]


def test_what_answers_a_prediction_waits_and_no_press_is_idle():
    comment = (
        "<!-- slide: A\n**Predict:** x?\n[next cell]\n[pause]\n[pause]\nSo.\n[pause]\n-->"
    )
    (slide,) = lecture(f"Prose.\n\n{comment}", printing("4"), "After.\n## Next")
    assert presses(slide) == [(0, "Predict: x?"), (0, "print(x)"), (1, "4"), (2, "So.")]
    assert slide.step == 2 and slide.notes.split() == ["Prose.", "After."]


def test_tagged_cells_make_slides_without_a_comment():
    text = "## H\nLeft out.\n\nThe sum is\n\n$$a$$\n\nas said.\n\n**Predict:** x?"
    first, second = lecture(
        new_markdown_cell(text, metadata={"tags": ["slide"]}), printing("4")
    )
    assert (first.title, presses(first)[0][1].split()) == (
        "H",
        ["The", "sum", "is", r"\[a\]", "as", "said."],
    )
    assert presses(second) == [(0, "Predict: x?"), (0, "print(x)"), (1, "4")]


def test_brackets_and_braces_in_code_and_formulas_stay():
    body = "$$\n[a]\n$$\n$\\frac{{a}}{b^{c}}$\n```python\n[pause]\n```"
    (slide,) = lecture(f"<!-- slide: A\n{body}\n-->")
    assert slide.step == 0 and r"\frac{{a}}{b^{c}}" in presses(slide)[0][1]
    (slide,) = lecture("<!-- slide: A\nSo\n$$a$$\nholds.\n-->")
    assert presses(slide)[0][1].split() == ["So", r"\[a\]", "holds."]
    example = "```markdown\n<!-- slide: A\n-->\n```"
    assert without_comments(f"{example}\n\n<!-- slide: B -->") == example


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("[puase]\n-->", r"\[puase\] is not"),
        ("[next cell]\n[next cell]\n-->", "no later code cell"),
        ("[same cell]\n-->", "earlier slide"),
        ("[next cell: all]\n-->", '"all" is none of'),
        ("[at 3]\n-->", "must follow a figure"),
        ("Words.", "no closing"),
        ("Words.\n<!-- slide: B\n-->", "no closing"),
        ("It is {{x:.1f}}.\n-->", "needs a space"),
    ],
)
def test_a_mistake_names_its_slide(body, cause):
    with pytest.raises(CourseError, match=f'slide "A": .*{cause}'):
        lecture(f"<!-- slide: A\n{body}", printing("4"))


@pytest.mark.parametrize(
    ("kind", "stops", "start", "stepped", "printed"),
    [
        ("steps", 6, 0, [0, 1, 2, 3, 4, 5], [0, 1, 5]),
        ("steps", 41, 0, [0, 1, 2, 3, 10, 40], [0, 10, 40]),
        ("slider", 21, 8, [0, 8, 20], [0, 8, 20]),
        ("slider", 21, 0, [0, 10, 20], [0, 10, 20]),
        ("choice", 3, 1, [0, 1, 2], [0, 1, 2]),
    ],
)
def test_the_default_settings_are_few_and_span_the_control(
    kind, stops, start, stepped, printed
):
    names = list(map(str, range(stops)))
    figure = Explorable(1, [Control("n", names, start, kind)], [[n, n] for n in names])
    assert [stop for (stop,) in figure.stepped(new_code_cell())] == stepped
    assert [stop for (stop,) in figure.printed(new_code_cell())] == printed


def test_a_solution_goes_with_all_that_it_holds():
    hint = "<details>\n<summary>Hint</summary>\nh\n</details>"
    solution = (
        "<details open><summary><b>Solution</b></summary>s<details>t</details>u</details>"
    )
    notebook = new_notebook(cells=[new_markdown_cell(f"{hint}{solution}end")])
    remove_solutions(notebook)
    assert notebook.cells[0].source == f"{hint}end"


def test_parts_and_lessons_go_by_path_name_or_title(scratch):
    for folder in ("one", "two"):
        (scratch.root / "chapters" / folder).mkdir()
    a, b, c = (
        scratch.write(f"chapters/{name}", f"# {title}")
        for name, title in [("one/a", "Sums"), ("one/lab", "Lab"), ("two/lab", "Lab")]
    )
    (scratch.root / "_toc.yml").write_text(
        "root: index\nparts:\n- {caption: First, chapters: [{glob: chapters/one/*}]}\n"
        "- {caption: Second, chapters: [{glob: chapters/two/*}]}"
    )
    book = Book(scratch.root)
    for name in ("a", "SUMS", "one/a", "chapters/one/a.ipynb", str(a), "1.1"):
        assert chosen_pages(book, [name]) == [a]
    for name in ("first", "one", "chapters/one/", "1"):
        assert chosen_pages(book, [name]) == [a, b]
    assert chosen_pages(book, ["two/lab", "a", "Second"]) == [a, c]
    for name, cause in [
        ("sum", 'mean "sums"'),
        ("lab", "one/lab.ipynb or"),
        ("", "no part"),
    ]:
        with pytest.raises(CourseError, match=cause):
            chosen_pages(book, [name])


@pytest.mark.parametrize("page", LESSONS, ids=BOOK.name)
def test_a_slide_does_not_refer_to_the_page(page):
    for comment in comments_of(read_notebook(page).cells):
        words = FIELD.sub("0", comment.title + "\n" + comment.body.split("[notes]")[0])
        assert not OF_THE_PAGE.search(words), comment.title
