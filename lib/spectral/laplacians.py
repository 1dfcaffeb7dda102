"""The three Laplacians. Each is dense or sparse as W is, and an isolated vertex has a row of zeros."""

from typing import Any

import numpy as np
from scipy import sparse

from lib.checks import Floats, Indices
from lib.fast.blocks import row_blocks
from lib.fast.threads import in_parallel
from lib.spectral.products import images
from lib.spectral.weights import Graph, as_graph


def degrees(W: Any) -> Floats:
    """dᵢ = Σⱼ wᵢⱼ."""
    return as_graph(W).sum(axis=1)


def laplacian(W: Any) -> Graph:
    """L = D − W."""
    W = as_graph(W)
    ones = np.ones(W.shape[0])
    return _subtract_scaled(W.sum(axis=1), ones, W, ones)


def normalized_laplacian(W: Any) -> Graph:
    """L_sym = I − D^-½ W D^-½."""
    return normalize_in_place(as_graph(W))[0]


def random_walk_laplacian(W: Any) -> Graph:
    """L_rw = I − D⁻¹W."""
    W = as_graph(W)
    d = W.sum(axis=1)
    return _subtract_scaled(np.sign(d), 1 / np.where(d > 0, d, 1), W, np.ones(len(d)))


def normalize_in_place(W: Graph) -> tuple[Graph, Floats]:
    """L_sym, built in the memory of a checked W, and each √dᵢ (1 for an isolated vertex)."""
    d = images(W, np.ones((1, W.shape[0])))[0]
    roots = np.sqrt(np.where(d > 0, d, 1))
    return _subtract_scaled(np.sign(d), 1 / roots, W, 1 / roots), roots


def null_vectors(islands: Indices, heights: Floats, count: int) -> Floats:
    """A unit column for each of the first `count` islands: `heights` on it, and zero elsewhere."""
    vectors = heights[:, None] * (
        islands[:, None] == np.arange(min(count, islands.max() + 1))
    )
    vectors /= vectors.max(axis=0)
    return vectors / np.linalg.norm(vectors, axis=0)


def _subtract_scaled(diagonal: Floats, left: Floats, W: Graph, right: Floats) -> Graph:
    """diag(diagonal) − diag(left) W diag(right). Overwrites W."""
    if isinstance(W, np.ndarray):
        down, across = -left.astype(W.dtype)[:, None], right.astype(W.dtype)

        def scale(block: slice) -> None:
            rows = W[block]
            rows *= down[block]
            rows *= across
            rows += 0.0  # −0 would print as such

        in_parallel(scale, row_blocks(*W.shape))
        np.fill_diagonal(W, diagonal)
        return W
    W.data *= np.repeat(left, np.diff(W.indptr))
    W.data *= right.take(W.indices)
    return sparse.diags_array(diagonal, format="csr") - W
