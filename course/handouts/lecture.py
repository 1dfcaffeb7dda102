"""A page's slides: from its slide comments, its cells that are tagged `slide`, and its quizzes."""

import re
from collections.abc import Iterator

from nbformat import NotebookNode

from course.book import title_of
from course.errors import CourseError
from course.handouts.excerpts import screens_of, sections
from course.handouts.rendering import outputs_html, parsed, tags
from course.handouts.slide import Slide, quiz_slides
from course.slide_comments import (
    FIELD,
    NEXT_CELL,
    Comment,
    FieldValues,
    comments_of,
    without_comments,
)

# A line that is one pair of brackets, outside code and displayed formulas.
DIRECTIVE = re.compile(
    r"^(`{3,})(?s:.*?)^\1|\$\$(?s:.*?)\$\$|^ *\[(?P<directive>[A-Za-z].*)\] *$",
    re.MULTILINE,
)
AT = re.compile(r"(?m)^ *\[at .*\] *$")
MATHS_OR_CODE = re.compile(r"(?s)(\$+|`+).*?\1")
CRAMPED_FIELD = re.compile(r"\{\{.*")
NOTES = re.compile(r"(?m)^ *\[notes\] *$")
AIM = re.compile(r"(?m)^> *(\*\*You will be able to\*\*.*(?:\n> *\S.*)*)(?:\n>.*)*")


def has_slides(notebook: NotebookNode) -> bool:
    """Whether a page gets a deck."""
    cells = notebook.cells
    return any(comments_of(cells)) or any("slide" in tags(cell) for cell in cells)


def slides_of(notebook: NotebookNode, values: FieldValues) -> Iterator[Slide]:
    """The title slide, and then the others in the order of the page."""
    cells, comments = notebook.cells, list(comments_of(notebook.cells))
    taken = {i for comment in comments for i in comment.shown}
    prose = [without_comments(c.source) if c.cell_type == "markdown" else "" for c in cells]
    yield _title_slide(title_of(notebook), "\n\n".join(prose))
    heading = prompt = ""
    last_shown = None
    for i, cell in enumerate(cells):
        own = [comment for comment in comments if comment.position == i]
        for title, blocks in sections(AIM.sub("", prose[i])):
            heading = title or heading
            if "slide" in tags(cell) and not own:
                for text in screens_of(blocks):
                    slide = Slide(heading, _said(prose, i, i))
                    slide.add_words(text)
                    yield slide
        for comment in own:
            slide = Slide(
                comment.title or heading, _said(prose, i, max([i, *comment.shown]))
            )
            shown = [last_shown, *(cells[j] for j in comment.shown)]
            try:
                yield _written(slide, comment, shown, values.get(str(comment.after), {}))
            except CourseError as error:
                raise CourseError(f'slide "{slide.title}": {error}') from None
            last_shown = shown[-1]
        if cell.cell_type == "markdown":
            prompt = "".join(re.findall(r"\*\*Predict.*", prose[i])[-1:])
        elif cell.cell_type == "code" and i not in taken:
            quiz = parsed(outputs_html(cell)).select_one(".course-quiz")
            if quiz and (comments or "slide" in tags(cell)):
                yield from quiz_slides(heading, quiz)
            elif "slide" in tags(cell):
                slide = Slide(heading, _said(prose, i, i))
                slide.add_words(prompt)
                slide.add_cell(cell)
                slide.pause()
                yield slide
                prompt, last_shown = "", cell


def _title_slide(title: str, prose: str) -> Slide:
    slide = Slide(title, kind="title")
    if aim := AIM.search(prose):
        slide.add_words(aim[1].replace("\n>", "\n"))
        slide.notes = aim[0]
    return slide


def _said(prose: list[str], first: int, last: int) -> str:
    """The prose of these cells, and that which follows them up to the next heading."""
    following = re.split(r"(?m)^#", "".join(prose[last + 1 : last + 2]))[0]
    text = "\n\n".join([*prose[first : last + 1], following])
    return re.sub(r"(?ms)<details>.*?</details>|^#+ [^\n]*", "", text)


def _written(
    slide: Slide,
    comment: Comment,
    cells: list[NotebookNode | None],
    values: dict[str, dict[str, str]],
) -> Slide:
    """Fill the slide from its comment. The first of the cells is the one that was last shown."""

    def value(field: re.Match[str]) -> str:
        if error := values[field[1]].get("error"):
            raise CourseError(f"{field[0]} failed. {error}")
        return re.sub(r"(?<![\w|:-])-(?=\d)", "−", values[field[1]]["text"])

    if not comment.is_closed or "<!--" in comment.body:
        raise CourseError("its comment has no closing -->")
    if len(NEXT_CELL.findall(comment.body)) > len(comment.shown):
        raise CourseError("[next cell] finds no later code cell that is tagged `slide`.")
    if cramped := CRAMPED_FIELD.search(MATHS_OR_CODE.sub("", FIELD.sub("", comment.body))):
        raise CourseError(f"{cramped[0]} needs a space inside each pair of braces.")
    body, *notes = NOTES.split(FIELD.sub(value, comment.body), maxsplit=1)
    slide.title = FIELD.sub(value, comment.title) or slide.title
    slide.notes = "".join(notes) or slide.notes
    start = 0
    for line in DIRECTIVE.finditer(body):
        if not line["directive"]:
            continue
        slide.add_words(body[start : line.start()])
        start = line.end()
        word, _, view = map(str.strip, line["directive"].partition(":"))
        if word == "pause":
            slide.pause()
        elif word.startswith("at "):
            slide.move_to(line["directive"].removeprefix("at ").strip())
        elif word in ("next cell", "same cell"):
            cells = cells[word == "next cell" :]
            if cells[0] is None:
                raise CourseError("[same cell] needs an earlier slide that shows a cell.")
            slide.add_cell(cells[0], view, tours=not AT.search(body))
        else:
            raise CourseError(
                f"{line[0].strip()} is not [pause], [next cell], [same cell], [at …] or [notes]."
            )
    slide.add_words(body[start:])
    slide.pause()
    return slide
