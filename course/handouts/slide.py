"""One slide: what is on it, and at which press of Page Down each thing appears."""

import re
from dataclasses import dataclass, field
from html import escape
from string import ascii_uppercase

from bs4 import Tag
from nbformat import NotebookNode

from course.errors import CourseError
from course.handouts.rendering import MARKDOWN, code_html, outputs_html
from course.handouts.settings import Explorable, Setting, explorable, parsed

VIEWS = ("", "code", "output", "picture")


@dataclass
class Slide:
    """It opens at step 0."""

    title: str
    """In Markdown, as are the notes."""
    notes: str = ""
    kind: str = "lecture"
    blocks: list[tuple[int, str]] = field(default_factory=list)
    """The HTML that appears at each step."""
    figure: Explorable | None = None
    settings: list[tuple[int, Setting]] = field(default_factory=list)
    """Where the figure goes at each step."""
    step: int = 0
    """The last step so far."""
    _default_settings: list[Setting] = field(default_factory=list)
    _is_asking: bool = False
    _is_opening: bool = False
    """Whether the figure has just been added, so that a setting would be its first."""

    def add_words(self, markdown: str) -> None:
        """Add text to the present step."""
        if not markdown.strip():
            return
        html = parsed(MARKDOWN.render(markdown))
        for bold in html.select("p > strong"):
            if bold.parent and bold.text.rstrip(":") == "Predict":
                bold.parent["class"], self._is_asking = "predict", True
        self.blocks.append((self.step, f'<div class="words">{html}</div>'))

    def add_cell(self, cell: NotebookNode, view: str = "") -> None:
        """Add a code cell. What it gives waits for a key, if a prediction was just asked for."""
        if view not in VIEWS:
            raise CourseError(
                f'a cell can show its code, output or picture, but not "{view}".'
            )
        if view in ("", "code") and (code := code_html(cell, even_if_hidden=bool(view))):
            self.blocks.append((self.step, f'<div class="listing">{code}</div>'))
        if view == "code" or not cell.outputs:
            return
        if self._is_asking:
            self.pause()
        html = parsed(outputs_html(cell))
        if figure := explorable(html):
            if self.figure:
                raise CourseError("it has room for only one figure with controls.")
            self.figure, self._default_settings = figure, figure.stepped(cell)
            self.settings.append((self.step, self._default_settings.pop(0)))
            self._is_opening = True
        kind = "shown" if html.figure else "listing"
        self.blocks.append(
            (self.step, f'<div class="{kind}" data-view="{view}">{html}</div>')
        )

    def move_to(self, values: str) -> None:
        """Take the figure to a setting, in place of its default ones."""
        if self.figure is None:
            raise CourseError(f"[at {values}] must follow a figure with controls.")
        self._default_settings = []
        if self._is_opening and not self._is_asking:
            self.settings.pop()
            self._is_opening = False
        else:
            self.pause()
        self.settings.append((self.step, self.figure.named(values)))

    def pause(self) -> None:
        """Let what follows wait for a key."""
        self.finish()
        self.step += 1
        self._is_asking = self._is_opening = False

    def finish(self) -> "Slide":
        """Take the figure through the default settings that it has yet to show."""
        while self._default_settings:
            self.step += 1
            self.settings.append((self.step, self._default_settings.pop(0)))
        return self

    def html(self, with_notes: bool) -> str:
        """A section for reveal.js. Each step is a fragment, which slides.js reads."""
        content = "".join(
            f'<div class="block{" fragment" * bool(step)}" data-fragment-index="{step - 1}">{html}</div>'
            for step, html in self.blocks
        )
        stops = dict(self.settings)
        steps = "".join(
            f'<i class="step{" fragment" * bool(step)}" data-fragment-index="{step - 1}"'
            + (f' data-setting="{list(stops[step])}"' if step in stops else "")
            + "></i>"
            for step in range(self.step + 1)
        )
        notes = f'<aside class="notes">{MARKDOWN.render(self.notes)}</aside>' * with_notes
        return (
            f'<section class="{escape(self.kind)}"><h2>{MARKDOWN.renderInline(self.title)}</h2>'
            f'<div class="content">{content}</div>{steps}{notes}</section>'
        )


def quiz_slides(title: str, quiz: Tag, with_answers: bool) -> list[Slide]:
    """A slide for each question. A key reveals the answer, and the notes have every reason."""
    slides = []
    for question in quiz.select("fieldset"):
        slide = Slide(title, kind="quiz", step=int(with_answers))
        replies = []
        for letter, feedback in zip(
            ascii_uppercase, question.select(".feedback"), strict=False
        ):
            reply = f"<p><b>{letter}.</b> {feedback.decode_contents()}</p>"
            is_right = "right" in feedback["class"]
            replies.insert(0 if is_right else len(replies), reply)
            if not with_answers:
                feedback.decompose()
        slide.notes = re.sub(r"\s+", " ", "".join(replies))
        slide.blocks.append(
            (0, f'<form class="course-quiz" autocomplete="off">{question}</form>')
        )
        slides.append(slide)
    return slides
