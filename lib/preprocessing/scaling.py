"""Put columns on one scale, for a method that compares or penalizes them."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Names, Numbers, as_matrix, column_names

# Values this close, as a share of their size, differ only by rounding, as 0.1 + 0.2 and 0.3 do.
ROUNDING = 4 * np.finfo(np.float64).eps


@dataclass(frozen=True, eq=False)
class Scaler:
    """Each column's mean and standard deviation, as learned from the training rows."""

    mean: Floats
    scale: Floats
    names: Names = field(default=None, kw_only=True)

    def transform(self, X: ArrayLike) -> Floats:
        """(X − mean) / scale: each value in standard deviations from its column's mean."""
        X = as_matrix(X, columns=len(self.mean), names=self.names)
        return (X - self.mean) / self.scale

    def inverse_transform(self, Z: ArrayLike) -> Floats:
        """Standardized rows back in their original units."""
        Z = as_matrix(Z, "Z", columns=len(self.mean), names=self.names)
        return Z * self.scale + self.mean


def fit_scaler(X: ArrayLike) -> Scaler:
    """Learn to standardize X's columns. A constant column keeps its unit, and so becomes all zeros."""
    offsets, mean = centred(as_matrix(X))
    spread = offsets.std(axis=0)
    varies = (spread > 0) & (np.ptp(offsets, axis=0) > ROUNDING * np.abs(mean))
    return Scaler(mean, np.where(varies, spread, 1.0), names=column_names(X))


def centred(X: Numbers) -> tuple[Floats, Floats]:
    """A copy of X with each column's mean taken off, and those means."""
    # Measured from the first row, a constant column is exactly zero, however its mean would round.
    offsets = np.subtract(X, X[0], dtype=np.float64)
    shift = offsets.mean(axis=0)
    offsets -= shift
    return offsets, X[0] + shift
