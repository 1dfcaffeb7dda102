"""The Laplacians, dense or sparse as W is, and their smallest eigenvalues."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lib.adjacency import Graph, as_graph, eigenpairs, scaled_laplacian, with_diagonal
from lib.checks import Floats, as_count, as_vector


class TieWarning(UserWarning):
    """The graph is so symmetric that other splits are as good as the one returned."""


class Spectrum(NamedTuple):
    """Ascending eigenvalues νⱼ, and unit columns vⱼ with L vⱼ = νⱼ vⱼ."""

    values: Floats
    vectors: Floats


def degrees(W: Graph) -> Floats:
    """dᵢ = Σⱼ wᵢⱼ.

    Lesson: chapters/spectral/cuts.ipynb
    >>> degrees([[0, 2], [2, 0]]).tolist()
    [2.0, 2.0]
    """
    return as_graph(W).sum(axis=1)


def laplacian(W: Graph) -> Graph:
    """L = D − W.

    Lesson: chapters/spectral/cuts.ipynb
    >>> laplacian([[0, 2], [2, 0]]).tolist()
    [[2.0, -2.0], [-2.0, 2.0]]
    """
    W = as_graph(W)
    return with_diagonal(0 - W, W.sum(axis=1))


def normalized_laplacian(W: Graph) -> Graph:
    """L_sym = I − D^-½ W D^-½. A vertex without edges has a row of zeros.

    Lesson: chapters/spectral/normalized.ipynb
    >>> normalized_laplacian([[0, 4], [4, 0]]).tolist()
    [[1.0, -1.0], [-1.0, 1.0]]
    """
    W = as_graph(W)
    return scaled_laplacian(W, W.sum(axis=1))


def random_walk_laplacian(W: Graph) -> Graph:
    """L_rw = I − D⁻¹W. A vertex without edges has a row of zeros.

    Lesson: chapters/spectral/normalized.ipynb
    >>> random_walk_laplacian([[0, 1, 3], [1, 0, 0], [3, 0, 0]])[0].tolist()
    [1.0, -0.25, -0.75]
    """
    W = as_graph(W)
    d = W.sum(axis=1)
    return with_diagonal(0 - W / np.where(d > 0, d, 1)[:, None], np.sign(d))


def spectrum(W: Graph, count: int) -> Spectrum:
    """The `count` smallest solutions of L_sym v = νv.

    Lesson: chapters/spectral/normalized.ipynb
    >>> spectrum(np.ones((3, 3)), 3).values.round(2).tolist()
    [0.0, 1.5, 1.5]
    """
    W = as_graph(W)
    if as_count(count, "count") > W.shape[0]:
        raise ValueError(f"count is {count}, but W has {W.shape[0]} vertices. Lower it.")
    return Spectrum(*eigenpairs(W, count, tolerance=1e-10))


def eigengap(eigenvalues: ArrayLike) -> int:
    """k = argmax (νₖ₊₁ − νₖ). It always names one k, so look at the values too.

    Lesson: chapters/spectral/embedding.ipynb
    >>> eigengap([0, 0.01, 0.5, 0.6])
    2
    """
    gaps = np.diff(as_vector(eigenvalues, "eigenvalues"))
    if len(gaps) == 0 or gaps.min() < -1e-12:
        raise ValueError("eigenvalues must be two or more numbers, in ascending order.")
    return int(np.argmax(gaps >= (1 - 1e-9) * gaps.max())) + 1
