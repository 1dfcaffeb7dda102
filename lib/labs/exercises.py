"""The `check` of a lesson's exercises. It judges as the labs' does, but gives no marks."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lib.labs.calling import call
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
    """A self-check whose questions are defined on the page."""

    def __init__(self, namespace: dict[str, Any], given: Sequence[Code | Value]) -> None:
        super().__init__(namespace, {one.name: _question(one) for one in given})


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
