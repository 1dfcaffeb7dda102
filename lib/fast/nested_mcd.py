"""FAST-MCD's nested samples (Rousseeuw and Van Driessen, 1999).

All the starts run on a small sample, the best few on a larger one, and only the winner on all the rows.
"""

import numpy as np

from lib.anomaly.robust import concentrate, finalists, subset_size, tighten
from lib.checks import Floats, Indices

FIRST_SAMPLE, SECOND_SAMPLE = 300, 1500  # the paper's sizes


def nested_search(Z: Floats, h: int, rng: np.random.Generator) -> Indices:
    """The h rows with the least determinant that the search finds."""
    (n, d), order = Z.shape, rng.permutation(len(Z))
    # In shuffled rows, every leading stretch is a random sample, and contains the shorter ones.
    Z = Z.take(order, axis=0)
    first, second = Z[: max(FIRST_SAMPLE, 5 * d)], Z[: max(SECOND_SAMPLE, 10 * d)]
    subsets = finalists(first, subset_size(first, h / n), rng)
    for rows, size in (second, subset_size(second, h / n)), (Z, h):
        subsets = tighten(rows, concentrate(rows, subsets, size)[0], size)[:1]
    return order[subsets[0]]
