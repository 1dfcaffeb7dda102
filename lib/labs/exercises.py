"""The `check` of a lesson's exercises. It judges as the labs' does, but gives no marks."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from lib.labs.calling import Attempt, call
from lib.labs.comparing import shaped_like
from lib.labs.judging import WRONG, Verdict, judge
from lib.labs.questions import KnownMistake, Question
from lib.labs.selfcheck import SelfCheck

Function = Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Code:
    """The reader writes the function `name`, which must agree with `solution` on each of the `inputs`.

    `mistakes` gives a wrong function for each mistake that the check should name.
    """

    name: str
    solution: Function
    inputs: Iterable[Sequence[Any]]
    mistakes: Mapping[str, Function] = field(default_factory=dict)
    tolerance: float = 1e-6


@dataclass(frozen=True, eq=False)
class Value:
    """The reader sets the variable `name` to a number or a list, to about three digits.

    `mistakes` gives the wrong value of each mistake that the check should name.
    """

    name: str
    answer: Any
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    tolerance: float = 5e-3


class Exercises(SelfCheck):
    """A self-check that also takes values, and never shows the right one."""

    def __init__(self, namespace: dict[str, Any], given: Sequence[Code | Value]) -> None:
        super().__init__(namespace, {one.name: _question(one) for one in given})
        self.values = {one.name for one in given if isinstance(one, Value)}

    def _examine(self, name: str) -> tuple[Verdict, list[str]]:
        if name not in self.values:
            return super()._examine(name)
        question, value = self.questions[name], self.namespace.get(name, ...)
        outcome = call(lambda: value, [])
        is_blank = value is ... or (
            isinstance(value, list | tuple) and any(v is ... for v in value)
        )
        verdict = judge(question, Attempt([outcome], blank=is_blank))
        if verdict.status != WRONG:
            return verdict, []
        message = "Not right yet. Check your working, or open the hint."
        if shaped_like(question.expected[0], outcome.value) is None:
            message = (
                f"Not right yet: {name} does not have the form that the exercise asks for."
            )
        return replace(verdict, message=message), []


def exercises(*given: Code | Value) -> Exercises:
    """The `check` for the calling page's exercises."""
    return Exercises(inspect.stack(0)[1].frame.f_globals, given)


def _question(exercise: Code | Value) -> Question:
    if isinstance(exercise, Value):
        wrong = {name: _constant(value) for name, value in exercise.mistakes.items()}
        exercise = Code(
            exercise.name, _constant(exercise.answer), [()], wrong, exercise.tolerance
        )
    inputs = [list(arguments) for arguments in exercise.inputs]
    right = [call(exercise.solution, arguments) for arguments in inputs]
    if errors := [outcome.error for outcome in right if outcome.error]:
        raise ValueError(f"The solution of {exercise.name} raised {errors[0]}")
    mistakes = [
        KnownMistake(name, "", "", "", [[call(way, one) for one in inputs]], "", "", "", 0)
        for name, way in exercise.mistakes.items()
    ]
    return Question(
        name=exercise.name,
        marks=0,
        parameters=list(inspect.signature(exercise.solution).parameters),
        inputs=inputs,
        expected=[outcome.value for outcome in right],
        mistakes=mistakes,
        banned=[],
        view="",
        stand_in="",
        random=False,
        tolerance=exercise.tolerance,
        parts={},
        edges=[""] * len(inputs),
    )


def _constant(value: Any) -> Function:
    return lambda: value
