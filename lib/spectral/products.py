"""The eigensolver's large products, cut into parts for the cores. Vectors are long rows here."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike

from lib.checks import Floats, Numbers
from lib.fast.blocks import shares
from lib.fast.threads import in_parallel
from lib.spectral.weights import Graph

# A dense product does about this many multiplications in the time of a pass over one entry.
MULTIPLICATIONS = 16
# Sparse products are quickest with about this many vectors side by side.
SIDE_BY_SIDE = 16
# On a graph with more vertices than this, even two vectors are worth a thread each.
WORTH_SHARING = 5000


def inner(first: Floats, second: Floats) -> Floats:
    """first @ second.T."""
    parts = _parts(first.shape[1], first.size * len(second))
    return np.sum(in_parallel(lambda part: first[:, part] @ second[:, part].T, parts), 0)


def blend(mixes: Floats, rows: Floats, out: Floats | None = None) -> Floats:
    """mixes @ rows. `out` may overlap the rows."""
    result = np.empty((len(mixes), rows.shape[1])) if out is None else out
    in_parallel(
        lambda part: np.matmul(mixes, rows[:, part], out=result[:, part]),
        _parts(rows.shape[1], rows.size * len(mixes)),
    )
    return result


def images(L: Graph, rows: Floats, out: Floats | None = None) -> Floats:
    """Lv for each row v, computed in the precision of L."""
    result = np.empty(rows.shape) if out is None else out
    if not isinstance(L, np.ndarray):
        return as_columns(L.__matmul__, rows, result, np.float64)
    rounded = rows.astype(L.dtype, copy=False)
    in_parallel(
        lambda part: np.matmul(rounded, L[part].T, out=result[:, part]),
        _parts(len(L), L.size * (len(rows) + 8)),
    )
    return result


def as_columns(
    apply: Callable[[Numbers], Numbers], rows: Floats, out: Floats, dtype: DTypeLike
) -> Floats:
    """Fill `out` by applying a sparse map to a few rows at a time, turned into columns."""

    def work(part: slice) -> None:
        out[part] = apply(np.ascontiguousarray(rows[part].T, dtype)).T

    count = -(-len(rows) // SIDE_BY_SIDE)
    if rows.shape[1] > WORTH_SHARING:
        count += count % 2
    ends = [len(rows) * (i + 1) // count for i in range(count)]
    in_parallel(work, [slice(*pair) for pair in pairwise([0, *ends]) if pair[0] < pair[1]])
    return out


def _parts(length: int, multiplications: int) -> list[slice]:
    return shares(length, multiplications // (MULTIPLICATIONS * length))
