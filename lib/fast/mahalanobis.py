"""A Gaussian's moments and Mahalanobis distances, a block of rows at a time on every core.

The moments take one pass, by the shifted-data algorithm (Chan, Golub and LeVeque, 1983).
"""

import numpy as np

from lib.anomaly.gaussian import Gaussian
from lib.checks import Floats, Numbers
from lib.fast.blocks import for_blocks, shifted, squared_norms
from lib.fast.gram import centred_products, centred_squares


def one_pass_moments(X: Numbers, full: bool) -> tuple[Floats, Floats]:
    """μ, and either Σ or only its diagonal."""
    mean, sums, *_ = (centred_products if full else centred_squares)(X)
    return mean, sums / len(X)


def blocked_distances(model: Gaussian, X: Numbers) -> Floats:
    """Δ² for each row."""
    result, d = np.empty(len(X)), X.shape[1]
    whitener = (model.axes / np.sqrt(model.variances)).T / model.scale
    # Subtracting the mean after the product is quicker, and this near to zero it loses no digits.
    is_near_zero = (np.abs(model.mean) <= 4 * model.scale).all()

    def fill(block: slice) -> None:
        if not len(whitener):
            white = (shifted(X[block], model.mean) / model.scale).T
        elif len(whitener) < d:
            white = model.whiten(X[block]).T
        elif is_near_zero:
            white = whitener @ np.asarray(X[block], np.float64).T
            white -= (whitener @ model.mean)[:, None]
        else:
            white = whitener @ shifted(X[block], model.mean).T
        result[block] = squared_norms(white.T)

    for_blocks(fill, len(X), min(d, 128), d)
    return result
