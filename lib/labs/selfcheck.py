"""The `check` of a lab notebook."""

import copy
import inspect
import io
import json
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import Path
from types import CodeType
from typing import Any

from lib.labs.calling import Attempt, attempt
from lib.labs.examining import examine
from lib.labs.judging import ANSWERED, BLANK, RIGHT, Verdict, judge, section_link
from lib.labs.questions import Question, unpack
from lib.labs.standins import StandIn
from lib.labs.timing import SECONDS
from lib.labs.watching import captioned, result_of


class SelfCheck:
    """Checks a notebook's functions on the practice inputs, just as the grader first does."""

    def __init__(
        self, namespace: dict[str, Any], questions: Mapping[str, Question], site: str = ""
    ) -> None:
        self.namespace, self.questions, self.site = namespace, questions, site
        self.failing_input: list[Any] = []
        """The arguments on which the last check failed: try `f(*check.failing_input)`."""

    def __call__(self, name: Any = None) -> None:
        """Check one answer. Without a name, check them all and add up the marks."""
        if name is None:
            self._summarize()
            return
        from IPython.display import display

        name = getattr(name, "__name__", name)
        verdict, stand_ins = self._examine(name)
        if verdict.failing_input is not None:
            inputs = self.questions[name].inputs
            self.failing_input = copy.deepcopy(inputs[verdict.failing_input])
        text = f"{_symbol(verdict)} {name}: {verdict.message}"
        if stand_ins:
            text += f"\nFor this check, the library stood in for your {' and '.join(stand_ins)}."
        display(_Message(text, verdict, self.site))

    def verdict(self, name: str) -> Verdict:
        """The verdict on one answer, with whatever it prints held back."""
        with redirect_stdout(io.StringIO()):
            return self._examine(name)[0]

    def ready(self, *names: str) -> bool:
        """Whether these answers are right, for a cell that builds on them. If not, say so."""
        waiting = [
            name for name in names if self.verdict(name).status not in (RIGHT, ANSWERED)
        ]
        if waiting:
            print(f"This cell runs once these pass their checks: {', '.join(waiting)}.")
        return not waiting

    def result(self, name: str, *arguments: Any, like: Any) -> Any:
        """For a `captioned` playground: the answer's own result, in the shapes of `like`."""
        with redirect_stdout(io.StringIO()):
            return result_of(self.namespace, name, list(arguments), like)

    captioned = staticmethod(captioned)

    def _examine(self, name: str) -> tuple[Verdict, list[str]]:
        """The verdict, and the answers for which the library stood in."""
        if name not in self.questions:
            raise ValueError(
                f"This lab has no question {name!r}. It has: {', '.join(self.questions)}."
            )
        question, names = self.questions[name], list(self.questions)
        reached = _names_reached(self.namespace, name)
        wrong_helpers = [
            self.questions[helper]
            for helper in names[: names.index(name)]
            if helper in reached and not self.verdict(helper).right
        ]

        def trial(stand_ins: dict[str, StandIn], time: float) -> Attempt:
            inputs, banned = question.inputs, question.banned
            return attempt(self.namespace, name, inputs, banned, stand_ins, time * SECONDS)

        verdict, tried = examine([trial], wrong_helpers, partial(judge, question))
        return verdict, tried.stood_in

    def _summarize(self) -> None:
        earned = 0.0
        for name, question in self.questions.items():
            verdict = self.verdict(name)
            if question.is_sealed:
                print(
                    f"{_symbol(verdict)} {name}: {verdict.status}, marked only by the grader"
                )
                continue
            marks = verdict.marks(question.marks)
            earned += marks
            print(
                f"{_symbol(verdict)} {name}: {verdict.mistake or verdict.status}, "
                f"{marks:g} of {question.marks:g}"
            )
        possible = sum(
            question.marks for question in self.questions.values() if not question.is_sealed
        )
        if not all(question.is_sealed for question in self.questions.values()):
            print(f"{earned:g} of {possible:g} marks for code, on the practice inputs.")


def self_check(recorded: str, site: str = "") -> SelfCheck:
    """The `check` for the calling notebook, from the questions that its release recorded."""
    questions = {question.name: question for question in unpack(recorded)}
    return SelfCheck(inspect.stack(0)[1].frame.f_globals, questions, site)


@dataclass(frozen=True, repr=False)
class _Message:
    text: str
    verdict: Verdict
    site: str

    def __repr__(self) -> str:
        if not self.verdict.page:
            return self.text
        return f"{self.text}\nSee “{self.verdict.section}”: {self._link()}"

    def _repr_html_(self) -> str | None:
        if not self.verdict.page:
            return None
        section = escape(self.verdict.section)
        link = self._link() if self.site else self._link_in_jupyter()
        place = f'<a href="{escape(link)}">{section}</a>' if link else f"“{section}”"
        return (
            f'<p style="white-space: pre-wrap">{escape(self.text)}\n'
            f"See {place}, on the page {escape(self.verdict.page)}.</p>"
        )

    def _link_in_jupyter(self) -> str:
        """A lab that was handed out has no lesson beside it, and so no link."""
        file, section = f"../{self.verdict.page}.ipynb", self.verdict.section
        if not Path(file).is_file():
            return ""
        if not section.isascii():  # JupyterLab finds such a heading only by its cell
            for cell in json.loads(Path(file).read_bytes())["cells"]:
                if f"# {section}" in "".join(cell["source"]) and "id" in cell:
                    return f"{file}#cell-id={cell['id']}"
        return self._link()

    def _link(self) -> str:
        return section_link(self.verdict.page, self.verdict.section, self.site)


def _names_reached(namespace: dict[str, Any], start: str) -> set[str]:
    """The global names that a function uses, itself or through the notebook's other functions."""
    reached: set[str] = set()
    waiting: list[Any] = [start]
    while waiting:
        item = waiting.pop()
        if isinstance(item, CodeType):
            waiting += [*item.co_names, *(c for c in item.co_consts if type(c) is CodeType)]
        elif item not in reached:
            reached.add(item)
            value = namespace.get(item)
            for member in vars(value).values() if inspect.isclass(value) else [value]:
                function = inspect.unwrap(member) if callable(member) else None
                if inspect.isfunction(function):
                    waiting.append(function.__code__)
    return reached


def _symbol(verdict: Verdict) -> str:
    return {RIGHT: "✓", ANSWERED: "●", BLANK: "○"}.get(verdict.status, "✗")
