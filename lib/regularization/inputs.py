"""Checks on the arguments that this package's functions share."""

import numpy as np
from numpy.typing import ArrayLike

from lib import checks
from lib.checks import Floats, Names, Numbers, as_vector

# Multiplications, about. A fit of this size takes the textbook methods up to 50 ms.
LARGE_FIT = 8e6


def is_large(X: Numbers, fits: int = 1) -> bool:
    """Whether so many fits need `lib.fast`. Each costs nd min(n, d) for XᵀX, and about 50 nd besides."""
    return fits * X.size * (min(X.shape) + 50) > LARGE_FIT


def as_examples(X: ArrayLike, y: ArrayLike) -> tuple[Numbers, Floats, Names]:
    """A table in its own numeric type, a target for each row, and the columns' names."""
    points = checks.as_points(X)
    return points, as_vector(y, rows=len(points)), checks.column_names(X)


def as_lam(lam: float) -> float:
    return checks.as_positive(lam, "lam", allow_zero=True)


def as_lams(lams: ArrayLike) -> Floats:
    if (lams := as_vector(lams, "lams")).min() < 0:
        raise ValueError(f"lams must all be zero or more, but holds {lams.min():g}.")
    return lams


def as_classes(y: ArrayLike, rows: int | None = None, both: bool = False) -> Floats:
    """A 0 or a 1 for each row. A fit needs `both`, or its best intercept would be infinite."""
    y = as_vector(y, rows=rows)
    if len(others := y[(y != 0) & (y != 1)]):
        advice = "Pass y == c, where c is the class to call 1."
        raise ValueError(f"y must hold only 0 and 1, but holds {others[0]:g}. {advice}")
    if both and np.ptp(y) == 0:
        raise ValueError(f"y is {y[0]:g} in every row. Include rows of both classes.")
    return y
