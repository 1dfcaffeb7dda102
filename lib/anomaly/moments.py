"""Means, spreads and correlations in one pass, whatever the columns' units and offsets."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lib.checks import Floats, Numbers
from lib.fast.blocks import shifted
from lib.fast.gram import centred_products, centred_squares, rough_centre

# As shares of a column's value: a spread that is only rounding, and the one that we put in its place.
ROUNDING, STUCK_SPREAD = 1e-15, 1e-12


class Moments(NamedTuple):
    """A column that never moved gets a tiny scale, so that any later move is a huge one."""

    mean: Floats
    scale: Floats
    moving: NDArray[np.bool_]
    correlation: Floats

    def standardize(self, X: Numbers) -> Floats:
        """Each value in standard deviations from its column's mean."""
        Z = shifted(X, self.mean)
        Z /= self.scale
        return Z


def moments(X: Numbers, correlations: bool = False) -> Moments:
    """The columns' means and standard deviations (over n), and their correlations if asked for."""
    n, origin = len(X), rough_centre(X)
    if correlations:
        mean, products, _ = centred_products(X, origin)
        squares = products.diagonal()
    else:
        mean, squares = centred_squares(X, origin)
    spread = np.sqrt(np.maximum(squares / n, 0))
    moving = spread > ROUNDING * np.abs(mean)
    scale = np.where(moving, spread, STUCK_SPREAD * np.where(mean == 0, 1, np.abs(mean)))
    if not correlations:
        return Moments(mean, scale, moving, np.empty((0, 0)))
    weight = moving / scale
    correlation = products / n * weight * weight[:, None]
    np.fill_diagonal(correlation, 1)
    return Moments(mean, scale, moving, correlation)


def evenly_spaced(X: Numbers, most: int) -> Numbers:
    """A view of at most so many rows, from all over X."""
    return X[:: -(-len(X) // most)]
