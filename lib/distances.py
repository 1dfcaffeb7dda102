"""Squared Euclidean distances, and the units in which a fit measures them."""

import numpy as np

from lib.checks import Floats, Numbers

# The number of subtractions above which a matrix product is worth its setting up.
LARGE_JOB = 2**21


def squared_distances(centres: Floats, X: Numbers) -> Floats:
    """‖xᵢ − cⱼ‖² as a (k, n) array, for k centres and n rows. Equal points give exactly zero."""
    if len(centres) * X.size > LARGE_JOB:
        from lib.fast.distances import expanded_distances

        return expanded_distances(centres, X)
    return subtracted_distances(centres, X)


def subtracted_distances(centres: Floats, X: Numbers) -> Floats:
    """The same, straight from the definition. It needs k × n × d memory."""
    # The rows go along the last axis, because NumPy is slow along a short one.
    columns = np.ascontiguousarray(X.T, np.float64)
    differences = columns[None, :, :] - centres[:, :, None]
    return np.einsum("kdn,kdn->kn", differences, differences, order="C")


def whitening(covs: Floats) -> tuple[Floats, Floats]:
    """A⁻¹ and ln det Σ, for each Σ = A Aᵀ. Cholesky's A is triangular, so det A is its diagonal's product."""
    upper = np.linalg.cholesky(covs).mT  # Aᵀ, which NumPy inverts well in any units
    return np.linalg.inv(upper).mT, 2 * np.log(np.linalg.diagonal(upper)).sum(axis=-1)


def widths(X: Numbers) -> Floats:
    """Each column's extent and step, and the share of the rows that have its commonest value.

    The extent is a range that fill values cannot stretch: the number of gaps between distinct values, times
    the median gap. The step measures how coarse the values are: 1 for a 0/1 column, and 0 without ties.
    """
    n, result = len(X), np.zeros((3, X.shape[1]))
    for j, column in enumerate(np.sort(X.T.astype(np.float64))):
        values, counts = np.unique(column, return_counts=True)
        if len(gaps := np.sort(np.diff(values))):
            extent, tied = gaps[(len(gaps) - 1) // 2] * len(gaps), counts.max()
            # The shortest interval with `tied` rows and half as many again (at most half of the others).
            more = tied - 1 + min(tied, n - tied + 1) // 2
            step = (column[more:] - column[: n - more]).min()
            # A step beyond the extent comes from an error code, unless most of the rows have that value.
            nearest = np.sort(np.abs(values - values[counts.argmax()]))[1] * (2 * tied > n)
            result[:, j] = extent, min(step, max(extent, nearest)), tied / n
    return result
