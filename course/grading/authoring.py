"""What a master notebook uses to define its questions. docs/questions.md explains it."""

import copy
import inspect
import re
import textwrap
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from course.errors import CourseError
from lib.checks import Floats, Indices
from lib.labs import SelfCheck
from lib.labs.calling import Attempt, call
from lib.labs.credit import count_parts
from lib.labs.judging import judge
from lib.labs.plain import is_description, to_plain
from lib.labs.questions import KnownMistake, Outcome, Question, revive
from lib.labs.tables import is_table
from lib.labs.timing import SECONDS, OutOfTime, time_limit

Function = Callable[..., Any]
Inputs = Callable[[np.random.Generator], Iterable["Sequence[Any] | Edge"]]

GRADED_ROUNDS = 3
RESERVED = {"student", "status", "total", "max_total", "late", "reason", "file", "format"}


class Edge:
    """An input that tests an edge case. `where` completes "on this input, where …"."""

    def __init__(self, where: str, *arguments: Any) -> None:
        self.where, self.arguments = where, arguments


class Mistake:
    """A mistake to recognize. `see` is "part/page: Heading".

    Each of `ways` is a wrong function or value, or a dict of text replacements that turns the
    solution into one. `when(result, *arguments)` recognizes a mistake by a property instead, and
    `across(calls)` by a property of all the (arguments, result) pairs. `credit` is the share of
    the marks that the mistake earns.
    """

    def __init__(
        self,
        name: str,
        hint: str,
        see: str,
        *ways: Any,
        view: Function | None = None,
        when: Function | None = None,
        across: Function | None = None,
        credit: float | None = None,
    ) -> None:
        self.page, _, self.section = see.partition(": ")
        if not self.section or not (ways or when or across):
            raise CourseError(
                f"The mistake {name!r} needs a section, as 'part/page: Heading', "
                "and either a way of making it, a `when` or an `across`."
            )
        if credit is not None and not 0 <= credit < 1:
            raise CourseError(
                f"The credit of {name!r} is {credit}. It is a share of the marks, "
                "so it must be at least 0 and less than 1."
            )
        if across and credit is None:
            raise CourseError(
                f"The mistake {name!r} needs a credit, since no one input shows it."
            )
        self.name, self.hint, self.ways, self.credit = name, hint, ways, credit
        self.view, self.when, self.across = map(_source, (view, when, across))


@dataclass(frozen=True)
class Written:
    """A question that the instructor marks. The rubric is a list of (marks, what earns them)."""

    name: str
    rubric: Sequence[tuple[float, str]]

    @property
    def marks(self) -> float:
        """The most that it can earn."""
        return sum(marks for marks, _ in self.rubric)


class Lab:
    """The questions of the master that creates it. `banned` applies to all that name no others.

    `files` lists data in `instructor/` to hand out, besides the files that the given cells name.
    """

    def __init__(self, banned: Sequence[str] = (), files: Sequence[str] = ()) -> None:
        self.banned, self.files = banned, [files] if isinstance(files, str) else files
        self.rng = np.random.default_rng(0)
        """For a # DRAW cell. Each student's variant has its own."""
        self.sealed: set[str] = set()
        self.practice: dict[str, Question] = {}
        self.written_questions: dict[str, Written] = {}
        self.answered_by_book: set[str] = set()
        self.check = SelfCheck(inspect.stack(0)[1].frame.f_globals, self.practice)
        self._recorders: dict[str, Callable[[tuple[int, ...], int], Question]] = {}
        self._variant: tuple[int, ...] = ()

    def question(
        self,
        solution: Any,
        inputs: Inputs | Mistake | None = None,
        *mistakes: Mistake,
        marks: float,
        parts: Mapping[str, float] | None = None,
        in_book: bool = False,
        banned: Sequence[str] | None = None,
        view: Function | None = None,
        stand_in: Function | None = None,
        random: bool = False,
        tolerance: float = 1e-5,
        name: str = "",
        sealed: bool | None = None,
    ) -> None:
        """Define the question that `solution` answers: a function, or a variable's value.

        `inputs(rng)` yields tuples of arguments. A question without any is `sealed` by default.
        """
        name = _checked_name(name or self._name_of(solution))
        if isinstance(inputs, Mistake):
            mistakes = (inputs, *mistakes)
        draw = None if isinstance(inputs, Mistake) else inputs
        if not callable(solution):
            solution = _constant(solution)
        variant = self._variant
        if random and not any(mistake.when for mistake in mistakes):
            raise CourseError(f"{name} is random, so it needs mistakes with a `when`.")
        ways = {one: [_wrong(solution, way) for way in one.ways] for one in mistakes}
        view_source, stand_in_source = _source(view), _source(stand_in)

        @cache
        def record(secret: tuple[int, ...], rounds: int) -> Question:
            try:
                with time_limit(3 * SECONDS):
                    return run_everything(secret, rounds)
            except OutOfTime:
                raise CourseError(
                    f"{name}: its inputs, its solution or one of its mistakes never ends. "
                    "Give every loop a bound, since a mistake can keep a method from converging."
                ) from None

        def run_everything(secret: Sequence[int], rounds: int) -> Question:
            rng = np.random.default_rng([*secret, *variant, zlib.crc32(name.encode())])
            drawn = [
                one if isinstance(one, Edge) else Edge("", *one)
                for number in range(rounds)
                for one in (draw(rng) if draw else [()])
                if number == 0 or not isinstance(one, Edge)
            ]
            cases = [list(map(_argument, one.arguments)) for one in drawn]
            right = [call(solution, case) for case in cases]
            question = Question(
                name,
                marks,
                list(inspect.signature(solution).parameters),
                cases,
                [_rounded(outcome.value) for outcome in right],
                [_recorded(one, ways[one], cases) for one in mistakes],
                list(self.banned if banned is None else banned),
                view_source,
                stand_in_source,
                random,
                tolerance,
                dict(parts or {}),
                [one.where for one in drawn],
                is_personal=bool(variant),
            )
            _require_right(question, right, "its solution")
            return question

        self._recorders[name] = record
        self.practice[name] = question = record((0,), 1)
        if parts and len(parts) != count_parts(question):
            raise CourseError(
                f"{name} names {len(parts)} parts, but its result has {count_parts(question)}."
            )
        if any(weight <= 0 for weight in question.parts.values()):
            raise CourseError(f"{name}: each part needs a weight above 0.")
        if all(question.edges):
            raise CourseError(f"{name} needs some ordinary inputs, besides its edge cases.")
        _require_distinct_mistakes(question)
        if stand_in:
            outcomes = [call(revive(stand_in_source), case) for case in question.inputs]
            _require_right(question, outcomes, "its stand-in")
        if in_book:
            self.answered_by_book.add(name)
        if question.is_value if sealed is None else sealed:
            self.sealed.add(name)

    def written(self, name: str, *rubric: tuple[float, str]) -> None:
        """Define a question that is answered in words."""
        self.written_questions[_checked_name(name)] = Written(name, rubric)

    def graded(self, seed: str) -> list[Question]:
        """The questions on fresh inputs, which the same seed always repeats."""
        secret = (1, *seed.encode())
        return [record(secret, GRADED_ROUNDS) for record in self._recorders.values()]

    def for_variant(self, secret: str) -> "Lab":
        """A copy to which one student's questions can be added, with a namespace of its own."""
        lab = copy.copy(self)
        vars(lab).update(
            {
                name: one.copy()
                for name, one in vars(self).items()
                if type(one) in (dict, set)
            }
        )
        lab._variant = (2, *secret.encode())
        lab.rng = np.random.default_rng(lab._variant)
        names = {k: lab if v is self else v for k, v in self.check.namespace.items()}
        lab.check = SelfCheck(names, lab.practice)
        return lab

    def _name_of(self, solution: Any) -> str:
        """A function's name, or that of the newest variable which holds a value."""
        if callable(solution):
            return solution.__name__
        for name, value in reversed(self.check.namespace.items()):
            if value is solution and not name.startswith("_"):
                return name
        raise CourseError("lab.question needs a function or a variable, or else a `name`.")


def partition(labels: Floats) -> Indices:
    """A view under which labels are equal if they make the same groups."""
    return (labels[:, None] == labels).argmax(axis=1)


def up_to_rotation(vectors: Floats) -> Floats:
    """A view that ignores a vector's sign, and any rotation of a matrix's columns."""
    columns = vectors.reshape(len(vectors), -1)
    return columns @ columns.T


def _checked_name(name: str) -> str:
    if name in RESERVED or not re.fullmatch(r"[a-z_][a-z0-9_]*", name):
        raise CourseError(
            f"A question cannot be called {name!r}. Use a Python name in lower case, "
            f"other than {', '.join(sorted(RESERVED))}."
        )
    return name


def _source(function: Function | None) -> str:
    """A function as text that can travel without its master."""
    if function is None:
        return ""
    outside = inspect.getclosurevars(function)
    attributes = set(re.findall(r"(?:\.|import )(\w+)", inspect.getsource(function)))
    needs = {*outside.nonlocals, *outside.globals} - attributes - {"np"}
    if function.__name__ == "<lambda>" or needs:
        raise CourseError(
            f"{function.__name__} travels to the students by itself. Write it with def, "
            f"and let it import all that it needs but np. {' '.join(sorted(needs))}"
        )
    source = textwrap.dedent(inspect.getsource(function))
    return (
        f"from __future__ import annotations\n{source}"
        if function.__annotations__
        else source
    )


def _constant(value: Any) -> Function:
    return lambda: value


def _wrong(solution: Function, way: Any) -> Function:
    if not isinstance(way, Mapping):
        return way if callable(way) else _constant(way)
    source = textwrap.dedent(inspect.getsource(solution))
    for old, new in way.items():
        if old not in source:
            raise CourseError(
                f"A mistake replaces {old!r}, which {solution.__name__} lacks."
            )
        source = source.replace(old, new)
    namespace = dict(solution.__globals__)
    exec(source, namespace)
    return namespace[solution.__name__]


def _recorded(
    mistake: Mistake, ways: list[Function], cases: list[list[Any]]
) -> KnownMistake:
    variants = [
        [
            Outcome(_rounded(one.value), one.error.partition(":")[0], one.changed)
            for one in (call(way, case) for case in cases)
        ]
        for way in ways
    ]
    return KnownMistake(
        mistake.name,
        mistake.hint,
        mistake.page,
        mistake.section,
        variants,
        mistake.view,
        mistake.when,
        mistake.across,
        mistake.credit,
    )


def _argument(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_argument, value))
    if isinstance(value, np.generic):
        return value.item()
    if is_table(value):
        return to_plain(value)  # as students' answers will get it
    is_array = isinstance(value, np.ndarray) and value.dtype.kind in "biuf"
    if not (is_array or value is None or isinstance(value, int | float | str)):
        raise CourseError(
            f"An input holds a {type(value).__name__}. "
            "Use numbers, text, lists, numeric arrays and DataFrames."
        )
    return value


def _rounded(value: Any) -> Any:
    """Ten digits are plenty, and keep the students' notebook small."""
    if isinstance(value, list):
        return list(map(_rounded, value))
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return np.reshape([_rounded(x) for x in value.ravel().tolist()], value.shape)
    return float(f"{value:.10g}") if isinstance(value, float) else value


def _require_right(question: Question, outcomes: list[Outcome], what: str) -> None:
    if not outcomes:
        raise CourseError(f"{question.name} has no inputs.")
    if strange := [one.value for one in outcomes if is_description(one.value)]:
        raise CourseError(
            f"{question.name} gives {strange[0]}. A result must be a number, text, an array, "
            "a DataFrame, a Series, or a tuple of these."
        )
    verdict = judge(question, Attempt(outcomes))
    if not verdict.right:
        raise CourseError(f"{question.name} rejects {what}. {verdict.message}")


def _require_distinct_mistakes(question: Question) -> None:
    for mistake in question.mistakes:
        for variant in mistake.variants:
            if all(outcome.error for outcome in variant):
                raise CourseError(
                    f"{question.name}: {mistake.name!r} only ever raises {variant[0].error}, "
                    "which many other faults would too."
                )
            verdict = judge(question, Attempt(variant))
            if verdict.mistake != mistake.name:
                raise CourseError(
                    f"{question.name}: its inputs cannot tell {mistake.name!r} from "
                    f"{verdict.mistake or 'a right answer'!r}. Add an input on which they differ."
                )
