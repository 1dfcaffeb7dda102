"""One slide: what is on it, and at which press of Page Down each thing appears."""

import re
from dataclasses import dataclass, field
from string import ascii_uppercase

from bs4 import Tag
from nbformat import NotebookNode

from course.errors import CourseError
from course.handouts.rendering import MARKDOWN, code_html, outputs_html, parsed
from course.handouts.settings import Explorable, Setting, explorable

VIEWS = ("", "code", "output", "picture")
DISPLAYED = re.compile(r"(?ms)^\$\$.*?\$\$ *$")  # Markdown wants blank lines around it


@dataclass
class Slide:
    """It opens at step 0, and each press of Page Down is one step more."""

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
    _tour: list[Setting] = field(default_factory=list)
    """The default settings that the figure has yet to show."""
    _is_paused: bool = False
    _is_asking: bool = False
    _ends_with_figure: bool = False

    def add_words(self, markdown: str) -> None:
        """Add text."""
        if not markdown.strip():
            return
        html = parsed(MARKDOWN.render(DISPLAYED.sub(r"\n\g<0>\n", markdown)))
        questions = [
            paragraph
            for paragraph in html.select("p, li")
            for bold in paragraph.find_all("strong", recursive=False)
            if bold.text.rstrip(":") == "Predict"
        ]
        for question in questions:
            question["class"] = "predict"
        self._add(f'<div class="words">{html}</div>')
        self._is_asking |= bool(questions)

    def add_cell(self, cell: NotebookNode, view: str = "", tours: bool = True) -> None:
        """Add a code cell. What it gives waits for a key, if a prediction was just asked for."""
        if view not in VIEWS:
            raise CourseError(f'"{view}" is none of code, output and picture.')
        if view in ("", "code") and (code := code_html(cell, even_if_hidden=bool(view))):
            self._add(f'<div class="listing">{code}</div>')
        if view == "code" or not cell.outputs:
            return
        html = parsed(outputs_html(cell))
        if html.figure and any("<figure" in block for _, block in self.blocks):
            raise CourseError("it has room for only one figure.")
        if self._is_asking:
            self.pause()
        kind = "shown" if html.figure else "listing"
        self._add(f'<div class="{kind}" data-view="{view}">{html}</div>')
        if figure := explorable(html):
            opening, *others = figure.stepped(cell)
            self.figure, self._tour = figure, others * tours
            self.settings.append((self.step, opening))
            self._ends_with_figure = True

    def move_to(self, values: str) -> None:
        """Take the figure to a setting. Straight after the figure, that is how it opens."""
        if self.figure is None:
            raise CourseError(f"[at {values}] must follow a figure with controls.")
        if self._ends_with_figure:
            self.settings.pop()
        else:
            self.pause()
        self._add("")
        self.settings.append((self.step, self.figure.named(values)))

    def pause(self) -> None:
        """Take the figure through its default settings, and let what follows wait for a key."""
        while self._tour:
            self.step += 1
            self.settings.append((self.step, self._tour.pop(0)))
        self._is_paused, self._is_asking, self._ends_with_figure = True, False, False

    def _add(self, html: str) -> None:
        self.step += self._is_paused
        self._is_paused = self._ends_with_figure = False
        if html:
            self.blocks.append((self.step, html))

    def html(self, is_finished: bool = False) -> str:
        """The slide as it opens, with its later steps as reveal.js fragments, or else as it ends."""

        def appearing(kind: str, step: int) -> str:
            if step == 0 or is_finished:
                return f'class="{kind}"'
            return f'class="{kind} fragment" data-fragment-index="{step - 1}"'

        content = parsed(
            "".join(
                f"<div {appearing('block', at)}>{html}</div>" for at, html in self.blocks
            )
        )
        if self.figure:
            self.figure.set_to(self.settings[-1 if is_finished else 0][1], content)
        for answer in content.select(".option:has(.right) input") if is_finished else []:
            answer["checked"] = ""
        stops = {step: f' data-setting="{list(one)}"' for step, one in self.settings}
        steps = "".join(
            f"<i {appearing('step', step)}{stops.get(step, '')}></i>"
            for step in range(self.step + 1)
        )
        return (
            f'<h2>{MARKDOWN.renderInline(self.title)}</h2><div class="content">{content}</div>'
            f'<div class="steps">{steps}</div>'
        )


def quiz_slides(title: str, quiz: Tag) -> list[Slide]:
    """A slide for each question. A key reveals the answer, and the notes have every reason."""
    slides = []
    for question in quiz.select("fieldset"):
        replies = list(zip(ascii_uppercase, question.select(".feedback"), strict=False))
        replies.sort(key=lambda reply: "right" not in reply[1]["class"])
        notes = "".join(
            f"<p><b>{letter}.</b> {' '.join(feedback.decode_contents().split())}</p>"
            for letter, feedback in replies
        )
        form = f'<form class="course-quiz" autocomplete="off">{question}</form>'
        slides.append(Slide(title, notes, "quiz", [(0, form)], step=int(bool(replies))))
    return slides
