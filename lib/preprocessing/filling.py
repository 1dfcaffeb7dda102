"""Fill in missing values."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Names, as_matrix, by_name, column_names, is_missing


@dataclass(frozen=True, eq=False)
class Filler:
    """Each column's median, as learned from the training rows."""

    medians: Floats
    names: Names = field(default=None, kw_only=True)

    def transform(self, X: ArrayLike) -> Floats:
        """A copy of X with its column's median in each gap."""
        X = as_matrix_with_gaps(by_name(X, self.names), columns=len(self.medians))
        return np.where(np.isnan(X), self.medians, X)


def fit_filler(X: ArrayLike) -> Filler:
    """Learn the median of the values that each column does have."""
    names, X = column_names(X), as_matrix_with_gaps(X)
    if len(empty := np.flatnonzero(np.isnan(X).all(axis=0))):
        raise ValueError(
            f"X has no value at all in column {empty[0]}, so there is nothing to fill it with. "
            "Drop that column."
        )
    return Filler(np.nanmedian(X, axis=0), names=names)


def as_matrix_with_gaps(X: ArrayLike, columns: int | None = None) -> Floats:
    """`as_matrix`, except that NaN, None, pandas' NA and masked entries all pass, as NaN."""
    try:
        table = np.asarray(X)
    except ValueError:
        return as_matrix(X)  # names the cause
    if table.ndim != 2 or table.size == 0 or table.dtype.kind not in "biufO":
        return as_matrix(X, columns=columns)
    gaps = np.vectorize(is_missing)(table) if table.dtype.kind == "O" else np.isnan(table)
    if isinstance(X, np.ma.MaskedArray):
        gaps |= np.ma.getmaskarray(X)
    return np.where(gaps, np.nan, as_matrix(np.where(gaps, 0, table), columns=columns))
