"""Grade one notebook: its code runs in a worker, and is judged out here."""

import base64
import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from course.grading.reading.notebooks import Notebook, Ungradable
from course.grading.running.sandbox import Limits, Starved, Stopped, Worker
from lib.labs.calling import Attempt
from lib.labs.examining import Trial, examine
from lib.labs.judging import WRONG, Verdict, confirm, judge
from lib.labs.questions import Outcome, Question
from lib.labs.standins import StandIn

MOST_NOTES = 20
# A notebook that needs this many of the longest waits goes to a person instead.
MOST_WAITS = 12
MOST_RUNS = 3
MOST_PROGRAMS = 18
# After these, the worker may have no memory, disk or processes left for the next answer.
EXHAUSTION = ("MemoryError", "OSError", "BlockingIOError", "RuntimeError: can't start")


@dataclass(frozen=True)
class Key:
    """The code that the lab hands out, and its questions on the practice and the graded inputs."""

    given: list[str]
    practice: list[Question]
    graded: list[Question]
    files: dict[str, bytes] = field(default_factory=dict)
    """The data that lies beside the notebook."""


@dataclass(frozen=True)
class Result:
    """A verdict for each question, and remarks on cells that failed."""

    verdicts: dict[str, Verdict]
    notes: list[str]


def mark(
    key: Key, notebook: Notebook, limits: Limits, cancelled: threading.Event | None = None
) -> Result:
    """A notebook's verdicts. If the machine starves its worker, it is run again."""
    for _ in range(MOST_RUNS):
        try:
            with closing(_Run(key, notebook, limits, cancelled)) as run:
                return _marked(key, run)
        except Starved as error:
            cause = error
    raise Ungradable(f"its process {cause}; grade again when the machine is less busy")


def _marked(key: Key, run: "_Run") -> Result:
    """All the practice comes first, and only it is quoted.

    Once the code has seen a graded input, any text of its making could carry that input into
    the feedback.
    """
    practised: dict[str, Verdict] = {}
    for question in key.practice:
        practised[question.name] = run.examine(
            question, practised, partial(judge, question)
        )
    notes = list(run.notes)[:MOST_NOTES]
    verdicts: dict[str, Verdict] = {}
    for practice, graded in zip(key.practice, key.graded, strict=True):
        verdict = practised[practice.name]
        # A helper that fails only on fresh inputs may be what spoiled the practice.
        if not verdict.right and any(
            practised[name].right and not final.right for name, final in verdicts.items()
        ):
            again = run.examine(practice, verdicts, partial(judge, practice))
            if again.share > verdict.share:
                verdict = _without_example(again)
        if verdict.share:
            confirmed = partial(confirm, verdict, graded)
            verdict = run.examine(graded, verdicts, confirmed, enough=verdict.share)
        verdicts[practice.name] = verdict
    for name, needed in run.obstacles.items():
        if not verdicts[name].right:
            raise Ungradable(
                f"its {name} needs {needed}, which Chromium's Python does not have; "
                "mark it by hand, or grade it with bubblewrap"
            )
    return Result(verdicts, notes)


def _without_example(verdict: Verdict) -> Verdict:
    message = "This is partly right, once the library stands in for the earlier answers."
    return replace(verdict, message=message) if verdict.status == WRONG else verdict


class _Run:
    """A notebook in a worker, which is replaced whenever it dies or may be damaged."""

    def __init__(
        self,
        key: Key,
        notebook: Notebook,
        limits: Limits,
        cancelled: threading.Event | None,
    ) -> None:
        self.limits, self.cancelled = limits, cancelled
        self.practice = {question.name: question for question in key.practice}
        cells = {f"cell {i}": cell for i, cell in notebook.code_cells.items()}
        self.code = {
            # The lab's own cells go first, so that deleting or breaking one costs nothing.
            "given": {f"given cell {i}": code for i, code in enumerate(key.given, 1)},
            "cells": {place: cell.source for place, cell in cells.items()},
            "counts": {place: cell.count for place, cell in cells.items() if cell.count},
            "files": {name: base64.b64encode(x).decode() for name, x in key.files.items()},
        }
        self.worker: Worker | None = None
        self.seconds_used = 0.0
        self.notes: dict[str, None] = {}
        self.obstacles: dict[str, str] = {}
        self.skipped: set[int] = set()
        self.prepared: set[tuple[str, int]] = set()
        self.best_programs = dict.fromkeys(self.practice, 0)

    def examine(
        self,
        question: Question,
        earlier: dict[str, Verdict],
        judge: Callable[[Attempt], Verdict],
        enough: float = 1.0,
    ) -> Verdict:
        """The best verdict under any of the answer's programs."""
        helpers = {name: self.best_programs[name] for name in earlier}
        programs: dict[Attempt, int] = {}

        def trial(program: int, stand_ins: dict[str, StandIn], time: float) -> Attempt:
            tried = self._attempt(question, program, helpers, stand_ins, time)
            programs[tried] = program
            return tried

        def trials() -> Iterator[Trial]:
            best = self.best_programs[question.name]
            yield partial(trial, best)
            if question.is_value:  # another order of the cells would be a second guess
                return
            exists = partial(self._prepare, question.name)
            others = (program for program in range(MOST_PROGRAMS) if program != best)
            for program in itertools.takewhile(exists, others):
                yield partial(trial, program)

        wrong = [self.practice[name] for name, one in earlier.items() if not one.right]
        verdict, tried = examine(trials(), wrong, judge, enough)
        self.best_programs[question.name] = programs[tried]
        return verdict

    def close(self) -> None:
        if self.worker:
            self.worker.close()
            self.seconds_used += self.worker.seconds_used
        self.worker = None
        self.prepared.clear()

    def _attempt(
        self,
        question: Question,
        program: int,
        helpers: dict[str, int],
        stand_ins: dict[str, StandIn],
        time: float,
    ) -> Attempt:
        # Preparing one program may cost the worker in which the others were prepared.
        needed = [*helpers.items(), (question.name, program)]
        while waiting := [pair for pair in needed if pair not in self.prepared]:
            if not self._prepare(*waiting[0]):
                raise Ungradable("its code interfered with the grader")
        # The graded inputs are more, and each has as much time as a practice input.
        rounds = len(question.inputs) / len(self.practice[question.name].inputs)
        seconds = rounds * self.limits.seconds
        try:
            reply = self._ask(
                "attempt",
                2 * seconds,  # the worker first tries to stop the answer itself
                name=question.name,
                program=program,
                earlier=helpers,
                inputs=question.inputs,
                banned=question.banned,
                stand_ins=stand_ins,
                seconds=time * seconds,
            )
            tried = _as_attempt(reply, len(question.inputs))
        except Stopped as cause:
            self.close()
            return Attempt(trouble=str(cause), stood_in=list(stand_ins), was_stopped=True)
        if any(outcome.error.startswith(EXHAUSTION) for outcome in tried.outcomes):
            self.close()
        return tried

    def _prepare(self, name: str, program: int) -> bool:
        """Run one of an answer's programs, if it exists."""
        while (name, program) not in self.prepared:
            try:
                if self.worker is None:
                    self.worker = Worker(self.limits, self.cancelled)
                    for place, error in self._ask("load", **self.code):
                        self.notes[f"Your {place} has an error: {error[:300]}"] = None
                plan = self._ask("plan", name=name, program=program)
            except Stopped as cause:
                raise Ungradable(f"reading its code {cause}") from None
            if plan is None:
                return False
            if all(self._run(name, program, *statement) for statement in plan):
                self.prepared.add((name, program))
        return True

    def _run(self, name: str, program: int, statement: int, place: str) -> bool:
        """Whether the worker survives a statement. If not, that is left out from now on."""
        if statement in self.skipped:
            return True
        details = {"name": name, "program": program, "statement": statement}
        try:
            error = str(self._ask("run", self.limits.seconds, **details))[:600]
            if error.startswith(EXHAUSTION):
                raise Stopped(f"passed a limit: {error}")
        except Stopped as cause:
            self.notes[f"A statement in your {place} {cause}. It was left out."] = None
            self.skipped.add(statement)
            self.close()
            return False
        if error:
            self.notes[f"A statement in your {place} raised {error}"] = None
        return True

    def _ask(self, action: str, processor_time: float = 0, /, **details: Any) -> Any:
        assert self.worker
        most = MOST_WAITS * self.limits.waiting
        if self.seconds_used + self.worker.seconds_used >= most:
            raise Ungradable(f"its code was still running after {most:g} seconds in all")
        try:
            return self.worker.ask(action, processor_time, **details)
        finally:
            if (needed := self.worker.obstacle()) and "name" in details:
                self.obstacles[details["name"]] = needed


def _as_attempt(reply: Any, count: int) -> Attempt:
    """A worker's reply, of which nothing can be assumed."""
    try:
        outcomes = [
            Outcome(one["value"], str(one["error"])[:600], list(map(int, one["changed"])))
            for one in reply["outcomes"]
        ]
        reasons = (
            bool(reply["blank"]),
            str(reply["banned_call"])[:200],
            str(reply["trouble"])[:600],
        )
        if any(reasons) or len(outcomes) == count:
            stood_in = list(map(str, reply["stood_in"]))
            return Attempt(outcomes, *reasons, stood_in, bool(reply["was_stopped"]))
    except (KeyError, IndexError, TypeError, ValueError, OverflowError):
        pass
    raise Stopped("gave a result that cannot be read")
