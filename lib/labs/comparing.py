"""Compare what an answer returned with what a question recorded."""

from contextlib import suppress
from itertools import takewhile
from typing import Any

import numpy as np

from lib.labs.plain import is_description, to_plain
from lib.labs.questions import KnownMistake, Outcome, Question, revive
from lib.labs.tables import aligned, contents, is_table


def passes(question: Question, i: int, outcome: Outcome) -> bool:
    """Whether this outcome is a right one for input `i`."""
    expected = question.expected[i]
    if outcome.error or outcome.changed or shaped_like(expected, outcome.value) is None:
        return False
    if question.random:
        return not any(shows(question, one, i, outcome) for one in question.mistakes)
    return agree(expected, outcome.value, question.view, question.tolerance)


def count_right_parts(question: Question, i: int, parts: list[Any]) -> int:
    """How many leading parts of a random result are right. A part that is None is missing.

    Each part may depend on the draws in those before it, so none counts after a missing one.
    """
    present = len(list(takewhile(lambda part: part is not None, parts)))
    if present == len(parts):
        return present * passes(question, i, Outcome(parts if present > 1 else parts[0]))
    findings = []
    for test in filter(None, (mistake.when for mistake in question.mistakes)):
        with suppress(TypeError, AttributeError):  # this test needs a missing part
            findings.append(_holds(test, parts, *question.inputs[i], otherwise=True))
    return present if findings and not any(findings) else 0


def shows(question: Question, mistake: KnownMistake, i: int, outcome: Outcome) -> bool:
    """Whether the mistake's `when` holds of this outcome on input `i`."""
    result = shaped_like(question.expected[i], outcome.value)
    if not mistake.when or result is None:
        return False
    # For a random question, a result that cannot even be tested is not a right one.
    return _holds(mistake.when, result, *question.inputs[i], otherwise=question.random)


def shows_across(
    question: Question, mistake: KnownMistake, outcomes: list[Outcome]
) -> bool:
    """Whether the mistake's `across` holds of all the results that have the right shape."""
    if not mistake.across:
        return False
    shaped = map(shaped_like, question.expected, (one.value for one in outcomes))
    calls = zip(question.inputs, shaped, strict=True)
    usable = [(arguments, result) for arguments, result in calls if result is not None]
    return bool(usable) and _holds(mistake.across, usable, otherwise=True)


def shaped_like(model: Any, value: Any) -> Any:
    """`value` with the same shapes as `model`, or None if it has others. Numbers become floats."""
    if is_table(model):
        return aligned(model, value)
    if is_table(value):
        value = to_plain(value.to_numpy())
    if isinstance(model, str):
        return value if isinstance(value, str) and not is_description(value) else None
    if isinstance(model, list):
        is_sequence = isinstance(value, list) or (
            isinstance(value, np.ndarray) and value.ndim
        )
        if not is_sequence or len(value) != len(model):
            return None
        parts = list(map(shaped_like, model, value))
        return None if any(part is None for part in parts) else parts
    if value is None or isinstance(value, str):
        return None
    try:
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        return None
    if np.ndim(model) == 0 and array.size == 1:
        return array.reshape(())
    return array if array.shape == np.shape(model) else None


def shape_of(value: Any) -> str:
    """The shapes in a result, for a message."""
    if isinstance(value, list):
        inner = (
            ", ".join(map(shape_of, value)) if len(value) <= 4 else f"{len(value)} items"
        )
        return f"[{inner}]"
    if is_table(value) and value.ndim == 2:
        return f"{value.shape} with the columns {', '.join(map(str, value.columns[:20]))}"
    if isinstance(value, str) and not is_description(value):
        return "text"
    return str(value.shape) if hasattr(value, "shape") else "one value"


def agree(model: Any, value: Any, view: str, tolerance: float) -> bool:
    """Whether two results have the same shapes, and look the same under the view."""
    model, value = shaped_like(model, model), shaped_like(model, value)
    if model is None or value is None:
        return False
    with np.errstate(all="ignore"):
        if view:
            try:
                model, value = revive(view)(model), revive(view)(value)
            except (ValueError, IndexError, ArithmeticError):
                return False
        return _close(model, value, tolerance)


def _holds(test: str, *arguments: Any, otherwise: bool) -> bool:
    try:
        with np.errstate(all="ignore"):
            return bool(revive(test)(*arguments))
    except (ValueError, IndexError, ArithmeticError):
        return otherwise


def _close(model: Any, value: Any, tolerance: float) -> bool:
    if is_table(model):
        return _close(contents(model, model), contents(value, model), tolerance)
    if isinstance(model, str) or isinstance(value, str):
        return str(model).casefold().split() == str(value).casefold().split()
    if isinstance(model, np.ndarray) and isinstance(value, list):  # a column of text
        return False
    if isinstance(model, list | tuple):
        return len(model) == len(value) and all(
            _close(*pair, tolerance) for pair in zip(model, value, strict=True)
        )
    return np.shape(model) == np.shape(value) and np.allclose(
        value, model, tolerance, tolerance / 10, equal_nan=True
    )
