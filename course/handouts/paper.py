"""A cell as it is printed: paper has no controls, and nothing to unfold."""

from html import escape
from string import ascii_lowercase

from bs4 import Tag
from nbformat import NotebookNode

from course.handouts.rendering import cell_html, parsed
from course.handouts.settings import Explorable, Setting, explorable


def on_paper(cell: NotebookNode) -> str:
    """A figure stands at a few of its settings, and a quiz is followed by its answers."""
    if cell.cell_type != "code":
        return cell_html(cell).replace("<details", "<details open")
    html = parsed(cell_html(cell))
    while figure := explorable(html):
        kind = "frames narrow" if figure.panels == 1 else "frames"
        rows = "".join(_row(figure, setting) for setting in figure.printed(cell))
        html.select(".explore")[0].replace_with(parsed(f'<div class="{kind}">{rows}</div>'))
    for quiz in html.select(".course-quiz"):
        quiz.insert_after(parsed(_answers(quiz)))
        for question in quiz.select("fieldset"):
            for letter, button in zip(
                ascii_lowercase, question.select("input"), strict=False
            ):
                button.replace_with(parsed(_letter(f"({letter})")))
    return str(html)


def _row(figure: Explorable, setting: Setting) -> str:
    address, caption = map(escape, figure.frame(setting))
    unbroken = caption.replace(" = ", "\u00a0=\u00a0")
    return (
        f'<figure><img src="{address}" alt="{caption}">'
        f"<figcaption>{figure.described(setting)}<p>{unbroken}</p></figcaption></figure>"
    )


def _answers(quiz: Tag) -> str:
    """They follow the last question, so that a reader can try them all first."""
    answers = ""
    for number, question in enumerate(quiz.select("fieldset"), 1):
        replies = ""
        for letter, feedback in zip(
            ascii_lowercase, question.select(".feedback"), strict=False
        ):
            kind = "right" if "right" in feedback["class"] else "wrong"
            replies += (
                f"<div>{_letter('' if replies else f'{number}.')}{_letter(f'({letter})')}"
                f'<span class="{kind}">{feedback.extract().decode_contents()}</span></div>'
            )
        answers += replies and f'<div class="answer">{replies}</div>'
    return answers and f"<details open><summary>Answers</summary>{answers}</details>"


def _letter(text: str) -> str:
    return f'<span class="letter">{text}</span>'
