"""Tell a calculation with one slip from nonsense, when none of its numbers is exactly right."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lib.checks import Floats
from lib.labs.comparing import shaped_like
from lib.labs.forms import as_numbers

# With fewer numbers than this, a high correlation could be chance.
FEWEST_NUMBERS = 12


def resemblance(
    returned: Sequence[Any], expected: Sequence[Any], inputs: Sequence[Sequence[Any]]
) -> float:
    """The size of the values' partial correlation with the right ones, given the arguments."""
    values = list(map(shaped_like, expected, returned))
    if any(not isinstance(value, np.ndarray) for value in values):
        return 0
    if all(value.ndim == 0 for value in values):
        return float(_differ_by_a_factor(np.array(values), np.array(expected, float)))
    pairs = map(_own_variation, values, expected, inputs)
    ours, theirs = np.concatenate(list(pairs), axis=1)
    if np.count_nonzero(theirs) < FEWEST_NUMBERS:
        return 0
    return abs(ours @ theirs) / (_length(ours) * _length(theirs) or np.inf)


def _differ_by_a_factor(values: Floats, right: Floats) -> bool:
    with np.errstate(all="ignore"):
        factors = values / right
    is_constant = np.isfinite(factors).all() and np.allclose(factors, factors[0], atol=0)
    return bool(is_constant and factors[0] and len(np.unique(right)) > 2)


def _own_variation(value: Floats, expected: Any, arguments: Sequence[Any]) -> Floats:
    """Both arrays, less what the column means and the arguments of their shape explain, at length 1."""
    right = np.asarray(expected, float)
    columns = np.arange(right.size) % (right.shape[-1] if right.ndim > 1 else 1)
    arrays = [array for array in map(as_numbers, arguments) if array is not None]
    given = [array.ravel() for array in arrays if array.shape == right.shape]
    known = np.column_stack([columns[:, None] == np.unique(columns), *given]).astype(float)
    both = np.column_stack([value.ravel(), right.ravel()])
    usable = np.isfinite(both[:, 1]) & np.isfinite(known).all(axis=1)
    known, both = known[usable], both[usable]
    if not both.size or not np.abs(both).max() < 1e100:
        return np.zeros((2, 0))
    rest = both - known @ np.linalg.lstsq(known, both)[0]
    rest[np.abs(rest) < 1e-9 * np.abs(both).max(axis=0)] = 0
    return np.array([column / (_length(column) or np.inf) for column in rest.T])


def _length(vector: Floats) -> float:
    return float(np.linalg.norm(vector))
