"""Mahalanobis' distances (1936) by one matrix product, a block of rows at a time on every core."""

import numpy as np

from lib.anomaly.gaussian import Gaussian
from lib.checks import Floats, Numbers
from lib.fast.blocks import for_blocks, squared_norms


def blocked_distances(model: Gaussian, X: Numbers) -> Floats:
    """Δ² for each row."""
    result, d = np.empty(len(X)), X.shape[1]
    whitener = (model.axes / np.sqrt(model.variances)).T / model.scale

    def fill(block: slice) -> None:
        if len(whitener) < d:
            white = model.whiten(X[block])
        else:  # with two allocations, malloc would hand the memory back after each block
            gaps, white = np.empty((2, block.stop - block.start, d))
            np.matmul(np.subtract(X[block], model.mean, out=gaps), whitener.T, out=white)
        result[block] = squared_norms(white)

    for_blocks(fill, len(X), min(d, 128), d)
    return result
