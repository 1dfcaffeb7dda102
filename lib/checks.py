"""Turn what a caller passed into a clean array or number, or say what is wrong with it."""

import operator
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Numbers = NDArray[Any]
"""An array of any real type: pixels stay uint8, and are widened a block at a time."""
Seed = int | np.random.Generator
Names = tuple[Any, ...] | None
"""The names of a table's columns. A plain array has none."""

# Between these magnitudes, squares and their sums fit a float64 with room to spare.
SMALLEST, LARGEST = 1e-100, 1e100


class ConvergenceWarning(RuntimeWarning):
    """An iterative method ran out of iterations before it finished."""


def column_names(X: Any) -> Names:
    """What a fit keeps, so that it can find the same columns in a later table."""
    return tuple(X.columns) if hasattr(X, "columns") else None


def by_name(X: Any, names: Names, name: str = "X") -> Any:
    """The columns of X that have these names, in this order. Without names, position decides."""
    found = column_names(X)
    if names is None or found is None or found == names:
        return X
    if missing := [column for column in names if column not in found]:
        # 0, 1, 2, … are what pandas calls columns that were given no names.
        if tuple(range(len(names))) in (names, found):
            return X
        raise ValueError(
            f"{name} lacks these columns of the training table: {missing}. It has {list(found)}."
        )
    if repeated := [c for c in names if found.count(c) > 1 or names.count(c) > 1]:
        raise ValueError(
            f"Several columns are called {repeated[0]!r}. Give each its own name."
        )
    return X[list(names)]


def as_points(
    X: ArrayLike, name: str = "X", columns: int | None = None, names: Names = None
) -> Numbers:
    """X as a finite (n, d) array, in its own numeric type and without a copy where possible."""
    points = _as_numbers(by_name(X, names, name), name)
    if points.ndim != 2:
        one, shape = (
            ("row", "(1, -1)") if columns and columns > 1 else ("feature", "(-1, 1)")
        )
        hint = f" For a single {one}, pass np.reshape({name}, {shape})." * (
            points.ndim == 1
        )
        raise ValueError(
            f"{name} must have shape (rows, columns), but has shape {points.shape}.{hint}"
        )
    if columns is not None and points.shape[1] != columns:
        raise ValueError(
            f"{name} has {points.shape[1]} columns, but needs {columns}: one for each feature."
        )
    _require_finite(points, name)
    return points


def as_matrix(
    X: ArrayLike, name: str = "X", columns: int | None = None, names: Names = None
) -> Floats:
    """X as a finite (n, d) array of float64."""
    return as_points(X, name, columns, names).astype(np.float64, copy=False)


def as_vector(values: ArrayLike, name: str = "y", rows: int | None = None) -> Floats:
    """One finite number a row. A single column, shape (n, 1), is flattened."""
    array = _as_numbers(values, name)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise ValueError(
            f"{name} must be a flat list of numbers, but has shape {array.shape}."
        )
    _require_rows(array, name, rows)
    _require_finite(array, name)
    return array.astype(np.float64, copy=False).ravel()


def as_positive(value: Any, name: str, allow_zero: bool = False) -> float:
    """A finite number above zero, or at zero if that is allowed."""
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    if not is_real or not 0 <= value < np.inf or (value == 0 and not allow_zero):
        bound = "zero or more" if allow_zero else "above zero"
        raise ValueError(f"{name} must be a finite number, {bound}, but is {value!r}.")
    return float(value)


def as_labels(
    labels: ArrayLike, name: str = "labels", rows: int | None = None
) -> NDArray[Any]:
    """One label a row, of any type."""
    array = np.asarray(labels)
    if array.ndim != 1 or array.size == 0:
        raise ValueError(
            f"{name} must be a flat list with one entry a row, but has shape {array.shape}."
        )
    _require_rows(array, name, rows)
    if array.dtype.kind in "fO" and any(map(is_missing, set(array.tolist()))):
        raise ValueError(f"{name} has a missing value (NaN). Drop those rows first.")
    return array


def as_count(value: Any, name: str, minimum: int = 1) -> int:
    """A whole number that is at least `minimum`."""
    if (
        isinstance(value, bool)
        or not isinstance(value, int | np.integer)
        or value < minimum
    ):
        raise ValueError(
            f"{name} must be a whole number, {minimum} or more, but is {value!r}."
        )
    return operator.index(value)


def as_generator(seed: Any) -> np.random.Generator:
    """The source of random numbers that a seed names."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise ValueError(
            f"seed must be a whole number, 0 or more, or a NumPy Generator, but is {seed!r}."
        ) from None


def as_cluster_count(k: Any, rows: int) -> int:
    """A number of clusters that `rows` points can fill."""
    if as_count(k, "k") > rows:
        raise ValueError(
            f"k is {k}, but X has only {rows} rows. Ask for at most {rows} clusters."
        )
    return int(k)


def _require_rows(array: NDArray[Any], name: str, rows: int | None) -> None:
    if rows is not None and len(array) != rows:
        raise ValueError(
            f"{name} has {len(array)} entries, but needs {rows}: one for each row."
        )


def is_missing(value: Any) -> bool:
    """Whether one entry is None, NaN or pandas' NA."""
    # pandas' NA compares to itself as NA, which is neither True nor False.
    return value is None or (value == value) not in {True}


def _as_numbers(values: ArrayLike, name: str) -> Numbers:
    if hasattr(values, "toarray"):
        raise ValueError(f"{name} is a sparse matrix. Pass {name}.toarray().")
    if np.ma.is_masked(values):
        raise ValueError(
            f"{name} has missing (masked) values. Drop those rows or fill them in."
        )
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(
            f"{name} has rows of different lengths. Give every row the same columns."
        ) from None
    if array.size == 0:
        raise ValueError(f"{name} is empty: it has shape {array.shape}.")
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind not in "OUS":
        raise ValueError(
            f"{name} holds {array.dtype} values. Convert them to real numbers first."
        )
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError):
        index, value = next((i, v) for i, v in np.ndenumerate(array) if not _is_number(v))
    if is_missing(value):
        raise _missing_value(name, index)
    raise ValueError(
        f"{name} holds text or other non-numbers: {str(value)!r} at {_place(index)}. "
        "Drop that column or encode it as numbers."
    )


def _is_number(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError):
        return False
    return True


def _require_finite(array: Numbers, name: str) -> None:
    if array.dtype.kind != "f":
        return
    # min and max carry NaN along, and need no temporary the size of the array.
    size = max(-float(array.min()), float(array.max()))
    if np.isnan(size):
        raise _missing_value(name, np.argwhere(np.isnan(array))[0])
    if np.isinf(size):
        place = _place(np.argwhere(np.isinf(array))[0])
        raise ValueError(
            f"{name} has an infinite value at {place}. Drop that row or replace the value."
        )
    if size > LARGEST or 0 < size < SMALLEST:
        raise ValueError(
            f"The largest magnitude in {name} is {size:.3g}, outside {SMALLEST:g} to {LARGEST:g}. "
            "Rescale it to other units."
        )


def _missing_value(name: str, index: Any) -> ValueError:
    return ValueError(
        f"{name} has a missing value (NaN) at {_place(index)}. Drop that row or fill it in."
    )


def _place(index: Any) -> str:
    return ", ".join(
        f"{axis} {i}" for axis, i in zip(("row", "column"), index, strict=False)
    )
