"""The program inside the sandbox: it answers each line of JSON with another.

It shares a process with a student's code, so nothing that it says is trusted, and it is never
told a right answer.
"""

import base64
import importlib.util
import itertools
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from course.grading.running.programs import Program, bans_in_reach, programs
from course.grading.running.statements import Statement, split
from lib.labs import plain
from lib.labs.calling import Attempt, attempt, describe
from lib.labs.standins import StandIn


class Answer:
    """One answer, in a namespace of its own that one program fills."""

    def __init__(self, name: str) -> None:
        self.name, self.module = name, ModuleType("__main__")
        self.namespace = vars(self.module)
        self.namespace["display"] = print
        self.ran: Program = []
        self.function: Any = None
        self.rank = 0
        self.error = ""

    def run(self, statement: Statement) -> str:
        """Run a statement, and return its error, if any."""
        sys.modules["__main__"] = self.module
        self.ran.append(statement)
        try:
            exec(statement.code, self.namespace)
            error = ""
        except BaseException as raised:
            error = describe(raised, self.namespace)
            if statement.answers(self.name):
                self.error = f"is in {statement.place}, which has an error: {error}"
        # After `cost = cost(X)` or `from lib import cost`, the answer is still the student's.
        value = self.namespace.get(self.name)
        if callable(value) and (rank := self._rank(statement, value)) >= self.rank:
            self.function, self.rank = value, rank
        elif self.function is not None:
            self.namespace[self.name] = self.function
        return error

    def _rank(self, statement: Statement, value: Any) -> int:
        """The student's own function outranks a named import, a blank and `import *`, in turn."""
        is_own = getattr(value, "__module__", "") in ("__main__", "functools")
        if is_own and statement.answers(self.name):
            return 3
        return 0 if self.name not in statement.binds else 1 if statement.is_blank() else 2


class Session:
    """One notebook. Each public method is a request."""

    def hello(self) -> bool:
        """Show that the sandbox works, before any student's code has run."""
        return True

    def load(
        self,
        given: dict[str, str],
        cells: dict[str, str],
        counts: dict[str, int],
        files: dict[str, str] | None = None,
    ) -> list[list[str]]:
        """Read the lab's cells and the student's. The reply has each syntax error's cell."""
        for name, data in (files or {}).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(base64.b64decode(data))
        self.given, self.cells, self.counts = split(given)[0], cells, counts
        own, self.unreadable = split(cells)
        # A playground calls the answers, but no answer depends on it.
        self.own = [one for one in own if not {"playground", "Handles"} <= one.uses]
        self.statements = self.given + self.own
        self.numbers = {one: number for number, one in enumerate(self.statements)}
        self.programs: dict[str, tuple[list[Program], Iterator[Program]]] = {}
        self.answers: dict[tuple[str, int], Answer] = {}
        return [[one.place, one.error] for one in self.unreadable[:100]]

    def plan(self, name: str, program: int) -> list[list[Any]] | None:
        """The number and cell of each statement in a program, or None if there is no such one."""
        if name not in self.programs:
            self.programs[name] = [], programs(name, self.given, self.own, self.counts)
        known, more = self.programs[name]
        while len(known) <= program:
            if (another := next(more, None)) is None:
                return None
            known.append(another)
        self.answers[name, program] = Answer(name)
        return [[self.numbers[one], one.place] for one in known[program]]

    def run(self, name: str, program: int, statement: int) -> str:
        """Run one statement of a program, and reply with its error, if any."""
        return self.answers[name, program].run(self.statements[statement])

    def attempt(
        self,
        name: str,
        program: int,
        earlier: dict[str, int],
        banned: list[str],
        stand_ins: dict[str, dict[str, Any]],
        **details: Any,
    ) -> Attempt:
        """Call one answer on some inputs. The earlier answers keep their own namespaces."""
        answer = self.answers[name, program]
        helpers = [self.answers[pair] for pair in earlier.items()]
        for helper, user in itertools.combinations([*helpers, answer], 2):
            if helper.function is not None:
                user.namespace[helper.name] = helper.function
        sys.modules["__main__"] = answer.module
        ran = [statement for one in (answer, *helpers) for statement in one.ran]
        tried = attempt(
            answer.namespace,
            name,
            banned=bans_in_reach(banned, ran),
            stand_ins={helper: StandIn(**one) for helper, one in stand_ins.items()},
            other_namespaces=[one.namespace for one in helpers],
            **details,
        )
        if tried.blank and (error := answer.error or self._why_undefined(name)):
            return Attempt(trouble=error)
        return tried

    def _why_undefined(self, name: str) -> str:
        """For an answer that was written in some cell, yet never came to exist."""
        header = re.compile(rf"^[ \t]*def\s+{name}\b", re.MULTILINE)
        for one in self.unreadable:
            if header.search(one.source):
                return f"is in {one.place}, which has an error: {one.error}"
        defining = {one.place for one in self.own if name in one.binds}
        for place, cell in self.cells.items():
            if place not in defining and header.search(cell):
                return (
                    f"is in {place}, but running that cell does not define it. It may be "
                    "inside another function or a string, or below a magic such as %%timeit"
                )
        return ""


def confine(user: int | None, limits: dict[str, int]) -> None:
    """Give up root, whom the limit on processes would not bind, and set the limits for good."""
    with suppress(OSError):  # if memory runs out, Linux should end this process first
        Path("/proc/self/oom_score_adj").write_text("1000")
    if user is not None:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    if importlib.util.find_spec("resource"):
        import resource

        for name, value in limits.items():
            with suppress(ValueError):  # the limit is lower already, or macOS lacks it
                resource.setrlimit(getattr(resource, name), (value, value))


def main() -> None:
    """Serve requests until the grader hangs up."""
    settings = plain.loads(sys.argv[1])
    confine(settings["user"], settings["limits"])
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    session, process = Session(), os.getpid()
    for line in requests:
        action, details, seconds = plain.loads(line)
        if hasattr(signal, "setitimer"):
            # With no handler this ends the process, which no `except` can prevent.
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        reply = getattr(session, action)(**details)
        if os.getpid() != process:  # the student's code forked
            os._exit(0)
        replies.write(plain.dumps(reply).encode() + b"\n")
        replies.flush()
