"""Squared Euclidean distances, which k-means, graphs and kernels all start from."""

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
