"""Multiple-choice questions with feedback for each option. They need CSS only, so they work everywhere."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from html import escape

from lib.widgets.output import building_site, show, show_widget

STYLE = """<style>
.course-quiz fieldset {border: 1px solid #8885; border-radius: 8px; margin: 0 0 1em; padding: .9em}
.course-quiz fieldset, .course-quiz label span {min-width: 0; overflow-wrap: anywhere}
.course-quiz legend {float: left; width: 100%; font-size: 1em; font-weight: 600; margin: 0 0 .5em; padding: 0}
.course-quiz {line-height: 1.5}
.course-quiz .option {clear: both}
.course-quiz label {display: flex; gap: .6em; padding: .45em .5em; border-radius: 6px; cursor: pointer}
.course-quiz label:hover {background: #8882}
.course-quiz input {flex: none; width: 1.1em; height: 1.1em; margin: .25em 0 0}
.course-quiz .feedback {display: none; margin: .2em 0 .5em 2.2em; padding: .5em .8em; border-left: 4px solid}
.course-quiz .feedback.right {border-color: #009e73; background: #009e7320}
.course-quiz .feedback.wrong {border-color: #d55e00; background: #d55e0020}
.course-quiz .option:has(:checked) .feedback {display: block}
</style>"""
# Colab typesets neither widgets nor HTML, and each output is a frame that may load scripts.
COLAB_MATHJAX = (
    '<script src="https://cdn.jsdelivr.net/npm/mathjax@3.2.2/es5/tex-chtml.js"></script>'
)


@dataclass(frozen=True)
class Option:
    """An answer, and what to tell the reader who picks it."""

    text: str
    feedback: str
    is_right: bool


def right(text: str, feedback: str) -> Option:
    """The right answer, with the reason."""
    return Option(text, feedback, True)


def wrong(text: str, feedback: str) -> Option:
    """A tempting answer, with what is wrong about it."""
    return Option(text, feedback, False)


class Question:
    """A question with one right option. All text is inline Markdown, with $maths$."""

    def __init__(self, text: str, *options: Option) -> None:
        if len(options) < 2 or sum(option.is_right for option in options) != 1:
            raise ValueError(
                f"The question {text!r} needs one right option and at least one wrong one."
            )
        if not all(option.feedback.strip() for option in options):
            raise ValueError(f"Every option of {text!r} needs feedback.")
        self.text, self.options = text, options


def quiz(*questions: Question) -> None:
    """Show the questions. Picking an option reveals its feedback."""
    from ipywidgets import HTMLMath
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    markdown = MarkdownIt("js-default").use(
        dollarmath_plugin, renderer=lambda tex, _: rf"\({escape(tex)}\)"
    )
    fields = "".join(
        _field(markdown.renderInline, number, question)
        for number, question in enumerate(questions, 1)
    )
    html = f'{STYLE}<form class="course-quiz" autocomplete="off">{fields}</form>'
    if building_site():
        show({"text/html": html})
    elif "google.colab" in sys.modules:
        show({"text/html": html + COLAB_MATHJAX})
    else:
        show_widget(
            HTMLMath(html), f"Run this cell for a quiz of {len(questions)} questions."
        )


def _field(inline: Callable[[str], str], number: int, question: Question) -> str:
    options = []
    for option in question.options:
        kind, verdict = ("right", "Right.") if option.is_right else ("wrong", "Not quite.")
        # Typeset maths gives a radio button no name, so an option without words needs one.
        has_words = re.search(r"\w", re.sub(r"\$.*?\$", "", option.text))
        name = "" if has_words else f' aria-label="{escape(option.text.replace("$", ""))}"'
        options.append(
            f'<div class="option"><label><input type="radio" name="question-{number}"{name}>'
            f'<span>{inline(option.text)}</span></label><div aria-live="polite">'
            f'<div class="feedback {kind}"><strong>{verdict}</strong> '
            f"{inline(option.feedback)}</div></div></div>"
        )
    return f"<fieldset><legend>{number}. {inline(question.text)}</legend>{''.join(options)}</fieldset>"
