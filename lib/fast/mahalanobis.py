"""Mahalanobis' distances (1936) by one matrix product, a block of rows at a time on every core."""

import numpy as np

from lib.anomaly.gaussian import Gaussian
from lib.checks import Floats, Numbers
from lib.fast.blocks import for_blocks, shifted, squared_norms


def blocked_distances(model: Gaussian, X: Numbers) -> Floats:
    """Δ² for each row."""
    result, d = np.empty(len(X)), X.shape[1]
    whitener = (model.axes / np.sqrt(model.variances)).T / model.scale

    def fill(block: slice) -> None:
        if len(whitener) < d:
            result[block] = squared_norms(model.whiten(X[block]))
        else:
            result[block] = squared_norms((whitener @ shifted(X[block], model.mean).T).T)

    for_blocks(fill, len(X), min(d, 128), d)
    return result
