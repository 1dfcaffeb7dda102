"""The library's function in place of a wrong answer, so that later answers can still call it."""

import copy
import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lib.labs.questions import revive


@dataclass(frozen=True)
class StandIn:
    """A stand-in's source, and the number of axes that it expects of each argument."""

    source: str
    axes: list[int]
    imitates: bool
    """Whether its results take the shapes and types of the student's own."""


@dataclass
class Replacement:
    """A stand-in that takes every call which the student's `own` function takes."""

    stand_in: StandIn
    own: Any
    was_called: bool = field(default=False, init=False)

    def __call__(self, *given: Any, **named: Any) -> Any:
        self.was_called = True
        try:
            result = self._ask_library(given, named)
        except Exception:
            if not callable(self.own):
                raise
            return self.own(*given, **named)
        if self.stand_in.imitates:
            with suppress(Exception):
                given, named = copy.deepcopy((given, named))
                return _in_form_of(self.own(*given, **named), result)
        return result

    def _ask_library(self, given: Sequence[Any], named: dict[str, Any]) -> Any:
        """Without the student's extra arguments, and with arrays for lists and single rows."""
        library, axes = revive(self.stand_in.source), self.stand_in.axes
        try:
            values = _in_order(self.own, given, named)
        except (TypeError, ValueError):
            values = _in_order(library, given, named)
        return library(
            *(
                np.array(value, ndmin=count) if count else value
                for value, count in zip(values, axes, strict=False)
            )
        )


def _in_order(
    function: Callable[..., Any], given: Sequence[Any], named: dict[str, Any]
) -> list[Any]:
    bound = inspect.signature(function).bind(*given, **named)
    bound.apply_defaults()
    return [*bound.args, *bound.kwargs.values()]


def _in_form_of(own: Any, right: Any) -> Any:
    """The right values in the student's shapes and types. What has no counterpart stays."""
    if isinstance(own, tuple | list) and isinstance(right, tuple):
        parts = [*map(_in_form_of, own, right), *own[len(right) :]]
        return type(own)(*parts) if hasattr(own, "_fields") else type(own)(parts)
    if isinstance(own, tuple) and np.size(own[0]) == np.size(right):  # it returns more
        return (_in_form_of(own[0], right), *own[1:])
    if isinstance(right, tuple) or np.size(own) != np.size(right):
        return own
    shaped = np.reshape(right, np.shape(own))
    return shaped.tolist() if isinstance(own, list) else shaped[()]
