"""Clusters one at a time, each from the leading eigenvector of the affinity matrix."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from lib.adjacency import LARGE_GRAPH, Graph, as_array, as_graph, components
from lib.checks import Floats, Indices, as_count, as_positive
from lib.spectral.cuts import first_least


@dataclass(frozen=True, eq=False)
class Peel:
    """One round: the vertices left, their matrix's leading eigenpair, and the cluster taken."""

    left: Indices
    value: float
    vector: Floats
    members: Indices


def leading_eigenpair(W: Graph) -> tuple[float, Floats]:
    """max aᵀWa over unit vectors, and the a ≥ 0 that reaches it, within one connected component.

    Lesson: chapters/spectral/graphs.ipynb
    >>> round(leading_eigenpair(np.ones((4, 4)))[0], 6)
    3.0
    """
    W = as_graph(W)
    n, unit, part = W.shape[0], W.max(), components(W)
    if unit == 0:
        return 0.0, np.eye(1, n)[0]
    if n > LARGE_GRAPH:
        from scipy.sparse.linalg import eigsh

        values, vectors = eigsh(W / unit, 1, which="LA", v0=np.ones(n))
    else:
        values, vectors = np.linalg.eigh(as_array(W) / unit)
    # Equal components share the eigenvalue, and the solver may return any blend of them.
    a = np.linalg.norm(vectors[:, values >= (1 - 1e-12) * values[-1]], axis=1)
    a[part != part[first_least(-a)]] = 0
    return float(unit * values[-1]), a / np.linalg.norm(a)


def peels(W: Graph, threshold: float = 0.1) -> Iterator[Peel]:
    """Take the cluster {i : aᵢ > threshold × max a}, remove it, and repeat.

    Lesson: chapters/spectral/graphs.ipynb
    >>> [peel.members.tolist() for peel in peels([[0, 0, 1], [0, 0, 0], [1, 0, 0]])]
    [[0, 2], [1]]
    """
    if as_positive(threshold, "threshold") >= 1:
        raise ValueError(f"threshold is a share, below 1, but is {threshold}.")
    W = as_graph(W)
    left = np.arange(W.shape[0])
    while len(left):
        value, vector = leading_eigenpair(W[np.ix_(left, left)])
        is_member = vector > threshold * vector.max()
        yield Peel(left, value, vector, left[is_member])
        left = left[~is_member]


def affinity_clusters(W: Graph, k: int, threshold: float = 0.1) -> Indices:
    """Peel off k clusters. A vertex i that is left joins the A with the largest Σ_{j∈A} wᵢⱼ.

    Lesson: chapters/spectral/graphs.ipynb
    >>> affinity_clusters([[0, 0, 1], [0, 0, 0], [1, 0, 0]], 2).tolist()
    [0, 1, 0]
    """
    W = as_graph(W)
    rounds = list(islice(peels(W, threshold), as_count(k, "k")))
    if len(rounds) < k:
        raise ValueError(f"{len(rounds)} clusters took every vertex of W. Lower k.")
    members = np.column_stack([np.isin(range(W.shape[0]), p.members) for p in rounds])
    while (is_left := ~members.any(axis=1)).any():
        attachment = W @ members
        if not (joining := is_left & attachment.any(axis=1)).any():
            raise ValueError("Some vertices of W have no path to any cluster. Raise k.")
        members[joining, attachment[joining].argmax(axis=1)] = True
    return members.argmax(axis=1)
