"""The full Gaussian graph by loop tiling: each tile is finished while it is in the cache.

Lam, Rothberg and Wolf, "The cache performance and optimizations of blocked algorithms", 1991.
"""

import numpy as np

from lib.checks import Floats
from lib.fast.distances import expanded_distances
from lib.fast.threads import in_parallel

TILE = 256
# exp(−690) is 1e-300. Smaller numbers lose digits, and slow the processor down.
LAST_EXPONENT = -690.0


def gaussian_tiles(X: Floats, sigma: float) -> Floats:
    """`gaussian_graph`. Each tile above the diagonal is also stored, transposed, below it."""
    W = np.empty((len(X), len(X)))

    def fill(start: int) -> None:
        down = slice(start, start + TILE)
        for across in (slice(left, left + TILE) for left in range(start, len(X), TILE)):
            tile = expanded_distances(X[down], X[across])
            tile *= max(-0.5 / sigma / sigma, -1e308)
            if tile.min() > LAST_EXPONENT:
                np.exp(tile, out=tile)
            else:
                tile = np.exp(np.maximum(tile, LAST_EXPONENT)) * (tile > LAST_EXPONENT)
            if across == down:
                tile = np.minimum(tile, tile.T)  # rounding may differ
            W[down, across], W[across, down] = tile, tile.T

    with np.errstate(over="ignore"):
        in_parallel(fill, range(0, len(X), TILE))
    np.fill_diagonal(W, 0)
    return W
