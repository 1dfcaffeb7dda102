"""Forms in which a right value is often returned by mistake, and how to convert each one back.

A conversion takes what was returned, the expected value and the call's arguments. It gives None
if what was returned does not have its form.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np


def _as_asked(value: Any, expected: Any, arguments: Sequence[Any]) -> Any:
    return value


def _reshaped(value: Any, expected: Any, arguments: Sequence[Any]) -> Any:
    array, model = as_numbers(value), as_numbers(expected)
    if array is None or model is None or array.size != model.size:
        return None
    return array.T if array.shape[::-1] == model.shape else array.reshape(model.shape)


def _within_larger(value: Any, expected: Any, arguments: Sequence[Any]) -> Any:
    array, model = as_numbers(value), as_numbers(expected)
    if array is None or model is None or not 0 < array.ndim == model.ndim:
        return None
    is_one_more = sum(array.shape) == sum(model.shape) + 1
    return array[tuple(map(slice, model.shape))] if is_one_more else None


def _truncated(value: Any, expected: Any, arguments: Sequence[Any]) -> Any:
    array, model = as_numbers(value), as_numbers(expected)
    if (
        array is None
        or model is None
        or array.dtype.kind != "i"
        or len(np.unique(array)) < 2
    ):
        return None
    return expected if is_close(array, np.trunc(model)) else None


def _rounded(value: Any, expected: Any, arguments: Sequence[Any]) -> Any:
    array, model = as_numbers(value), as_numbers(expected)
    # Without inputs, the question's tolerance alone says how many decimals are enough.
    if not arguments or model is None or model.dtype.kind != "f":
        return None
    is_rounded = any(is_close(array, model.round(decimals)) for decimals in range(2, 6))
    return expected if is_rounded else None


def _from_index(value: Any, expected: Any, arguments: Sequence[Any]) -> Any:
    model = as_numbers(expected)
    for choices in map(as_numbers, arguments):
        chosen = _taken(choices, value)
        if is_close(chosen, model):
            return chosen
    return None


def _from_value(value: Any, expected: Any, arguments: Sequence[Any]) -> Any:
    array = as_numbers(value)
    is_chosen = any(is_close(_taken(as_numbers(one), expected), array) for one in arguments)
    return expected if is_chosen else None


def _from_positions(value: Any, expected: Any, arguments: Sequence[Any]) -> Any:
    return expected if _marks_positions(expected, value) else None


def _from_mask(value: Any, expected: Any, arguments: Sequence[Any]) -> Any:
    return expected if _marks_positions(value, expected) else None


FORMS: dict[str, Callable[[Any, Any, Sequence[Any]], Any]] = {
    "": _as_asked,
    "in the wrong shape": _reshaped,
    "with one row or column too many": _within_larger,
    "cut down to whole numbers": _truncated,
    "rounded to a few decimals": _rounded,
    "as an index in place of the value": _from_index,
    "as a value in place of its index": _from_value,
    "as indices in place of a Boolean array": _from_positions,
    "as a Boolean array in place of indices": _from_mask,
}


def as_numbers(value: Any) -> np.ndarray | None:
    """The value as an array, or None if it is ragged or holds anything but numbers."""
    try:
        array = np.asarray(value)
    except (ValueError, OverflowError):
        return None
    return array if array.dtype.kind in "biuf" else None


def _taken(choices: np.ndarray | None, index: Any) -> np.ndarray | None:
    index = as_numbers(index)
    if choices is None or not choices.ndim or index is None or index.dtype.kind != "i":
        return None
    is_valid = index.ndim <= 1 and ((index >= 0) & (index < len(choices))).all()
    return choices[index] if is_valid and index.size <= len(choices) else None


def is_close(one: np.ndarray | None, other: np.ndarray | None) -> bool:
    """Whether both are arrays, with one shape and the same values but for rounding."""
    if one is None or other is None or one.shape != other.shape:
        return False
    return np.allclose(one, other, atol=0, equal_nan=True)


def _marks_positions(mask: Any, positions: Any) -> bool:
    mask, positions = as_numbers(mask), as_numbers(positions)
    if mask is None or positions is None or mask.dtype != bool or positions.ndim != 1:
        return False
    return np.array_equal(np.flatnonzero(mask), np.sort(positions))
