"""The silhouette's mean distances, by tiling the upper triangle of the distance matrix.

Each pair of rows is measured once, and the memory grows as n. The silhouette is from
Rousseeuw (1987), and the tiling from Lam, Rothberg and Wolf (1991).
"""

from functools import partial

import numpy as np

from lib.checks import Floats, Indices
from lib.fast.blocks import row_blocks
from lib.fast.distances import Ruler
from lib.fast.threads import in_parallel, one_blas_thread
from lib.progress import counted

# Nearly square blocks of distances make the best use of the matrix product.
TILE = 256
# Each tile in hand holds a number for every row.
TILES_AT_ONCE = 16


@one_blas_thread()
def tiled_mean_distances(
    X: Floats, codes: Indices, sizes: Indices
) -> tuple[Floats, Floats]:
    """Each row's mean distance to the rest of its own cluster, and to the nearest other one."""
    order, ends = np.argsort(codes, kind="stable"), np.cumsum(sizes)
    X, codes, n = X[order], codes[order], len(X)
    tiles = [
        slice(first, min(first + TILE, end))
        for start, end in zip(ends - sizes, ends, strict=True)
        for first in range(start, end, TILE)
    ]
    within, between, to_cluster = np.zeros(n), np.full(n, np.inf), np.zeros(n)
    for first in counted(range(0, len(tiles), TILES_AT_ONCE), "batch"):
        batch = tiles[first : first + TILES_AT_ONCE]
        sums = in_parallel(partial(_sums_onward, X, codes, sizes), batch)
        for tile, (to_own, to_nearest, to_tile) in zip(batch, sums, strict=True):
            within[tile] = to_cluster[tile] + to_own
            np.minimum(between[tile], to_nearest, out=between[tile])
            to_cluster[tile.start :] += to_tile
            if tile.stop == ends[j := codes[tile.start]]:
                later = slice(tile.stop, n)
                np.minimum(between[later], to_cluster[later] / sizes[j], out=between[later])
                to_cluster[later] = 0
    unsorted = np.argsort(order)
    return (within / np.maximum(sizes - 1, 1)[codes])[unsorted], between[unsorted]


def _sums_onward(X: Floats, codes: Indices, sizes: Indices, tile: slice) -> list[Floats]:
    """Measure a tile against the rows from its first onward, which are sorted by cluster.

    For the tile's rows: the sum of the distances in their own cluster, and the least mean distance to a
    later one. For the rows onward: the sum of their distances to the tile.
    """
    measure, X = Ruler(X[tile]), X[tile.start :]
    codes, sizes = codes[tile.start :] - codes[tile.start], sizes[codes[tile.start] :]
    height = tile.stop - tile.start
    to_tile, totals = np.empty(len(X)), np.zeros((height, len(sizes)))
    for block in row_blocks(len(X), max(height // 2, X.shape[1] // 2, 1)):
        distances = measure(X[block])
        np.sqrt(distances, out=distances)
        to_tile[block] = np.ones(height) @ distances
        low, high = codes[block][[0, -1]]
        firsts = codes[block].searchsorted(np.arange(low, high + 1))
        totals[:, low : high + 1] += np.add.reduceat(distances, firsts, axis=1)
    means = totals[:, 1:] / sizes[1:]
    return [totals[:, 0], means.min(axis=1, initial=np.inf), to_tile]
