"""What it costs to cut a graph into parts, and the best cut in two. Labels may be of any type."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Indices, Numbers, as_labels
from lib.fast.blocks import row_blocks
from lib.spectral.weights import Graph, as_graph, dense

Objective = Literal["cut", "ratio", "normalized"]

MOST_FOR_BRUTE_FORCE = 24
MOST_FOR_MINIMUM_CUT = 1000


@dataclass(frozen=True, eq=False)
class Split:
    """A label, 0 or 1, for each vertex, and the objective's value. Vertex 0 has label 0."""

    labels: Indices = field(repr=False)
    value: float


def cut(W: Any, labels: ArrayLike) -> float:
    """The total weight of the edges between different parts, each counted once."""
    return _cost(as_graph(W), labels, "cut")


def ratio_cut(W: Any, labels: ArrayLike) -> float:
    """Σ cut(A, Ā) / |A| over the parts A."""
    return _cost(as_graph(W), labels, "ratio")


def normalized_cut(W: Any, labels: ArrayLike) -> float:
    """Σ cut(A, Ā) / vol(A) over the parts A. A part without edges adds 0."""
    return _cost(as_graph(W), labels, "normalized")


def best_cut(W: Any, objective: Objective = "ratio") -> Split:
    """The best of all 2ⁿ⁻¹ − 1 splits in two, by trying each."""
    W = _small_graph(W, MOST_FOR_BRUTE_FORCE, "Each vertex doubles the work")
    n, d = len(W), W.sum(axis=1)
    best = Split(np.zeros(n, np.intp), np.inf)
    for block in row_blocks(2 ** (n - 1) - 1, n):
        codes = 2 * np.arange(block.start + 1, block.stop + 1)
        inside = (codes[:, None] >> np.arange(n) & 1).astype(float)
        cuts = np.einsum("ij,ij->i", inside @ W, 1 - inside)
        sizes = inside.sum(axis=1)
        values = share(objective, cuts, sizes, inside @ d)
        values += share(objective, cuts, n - sizes, (1 - inside) @ d)
        winner = first_least(values)
        if values[winner] < (1 - 1e-9) * best.value:
            best = Split(inside[winner].astype(np.intp), float(values[winner]))
    return best


def minimum_cut(W: Any) -> Split:
    """The lightest cut of all, by Stoer and Wagner's method, in O(n³) time."""
    W = _small_graph(W, MOST_FOR_MINIMUM_CUT, "The work grows as n³")
    n = len(W)
    owner, best = np.arange(n), Split(np.zeros(n, np.intp), np.inf)
    for left in range(n, 1, -1):
        # Visit the most tightly attached vertex next. The last one alone is then the
        # lightest cut that parts it from the one before, so the two can be merged.
        attachment = np.where(owner == np.arange(n), 0.0, -np.inf)
        before = last = 0
        for _ in range(left - 1):
            attachment[last] = -np.inf
            attachment += W[last]
            before, last = last, int(attachment.argmax())
        if attachment[last] < best.value:
            best = Split((owner == last).astype(np.intp), float(attachment[last]))
        W[before] += W[last]
        W[:, before] += W[:, last]
        owner[owner == last] = before
    return best


def share(objective: Objective, cuts: Numbers, sizes: Numbers, volumes: Numbers) -> Floats:
    """What a part adds to the objective, from the weight that leaves it, its size and its volume."""
    divisors = {"cut": 2, "ratio": sizes, "normalized": np.where(volumes > 0, volumes, 1)}
    if objective not in list(divisors):
        raise ValueError(f"objective is {objective!r}. Choose from {list(divisors)}.")
    return cuts / np.asarray(divisors[objective])


def first_least(values: Floats) -> int:
    """argmin, but values that differ only by rounding count as a tie, which goes to the first."""
    return int(np.argmax(values <= values.min() * (1 + 1e-9)))


def as_splittable(W: Any) -> Graph:
    """A checked graph with at least two vertices."""
    W = as_graph(W)
    if W.shape[0] < 2:
        raise ValueError("W has one vertex, and a split needs at least two.")
    return W


def _small_graph(W: Any, most: int, reason: str) -> Floats:
    W = as_splittable(W)
    if W.shape[0] > most:
        raise ValueError(
            f"W has {W.shape[0]:,} vertices. {reason}, so the limit is {most:,}. Use sweep_cut."
        )
    return dense(W)


def _cost(W: Graph, labels: ArrayLike, objective: Objective) -> float:
    parts = np.unique(as_labels(labels, rows=W.shape[0]), return_inverse=True)[1]
    leaving = np.bincount(parts, weight_to_others(W, parts, np.not_equal))
    sizes, volumes = np.bincount(parts), np.bincount(parts, W.sum(axis=1))
    return float(share(objective, leaving, sizes, volumes).sum())


def weight_to_others(W: Graph, keys: Indices, counts: Callable[..., Any]) -> Floats:
    """For each i, Σⱼ wᵢⱼ over those j for which counts(keys[i], keys[j]) holds."""
    if isinstance(W, np.ndarray):
        blocks = row_blocks(*W.shape)
        return np.concatenate(
            [(W[b] * counts(keys[b, None], keys)).sum(axis=1) for b in blocks]
        )
    edges = W.tocoo()
    chosen = edges.data * counts(keys[edges.row], keys[edges.col])
    return np.bincount(edges.row, chosen, len(keys)).astype(float)
