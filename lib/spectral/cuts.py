"""What it costs to cut a graph into parts, and how to find a good cut in two."""

import warnings
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lib import adjacency
from lib.adjacency import Graph, as_array, as_graph, weight_to_others
from lib.checks import Floats, Indices, Numbers, as_labels, as_vector
from lib.spectral.laplacians import TieWarning

Objective = Literal["cut", "ratio", "normalized"]


@dataclass(frozen=True, eq=False)
class Split:
    """A label, 0 or 1, for each vertex, and the objective's value. Vertex 0 has label 0."""

    labels: Indices = field(repr=False)
    value: float


class Fiedler(NamedTuple):
    """The second smallest eigenvalue of L = D − W, and its unit eigenvector."""

    value: float
    vector: Floats


@dataclass(frozen=True, eq=False)
class Sweep(Split):
    """The best split of a sweep. `values[m - 1]` is the cost of splitting off `order[:m]`."""

    order: Indices = field(repr=False)
    values: Floats = field(repr=False)


def cut(W: Graph, labels: ArrayLike) -> float:
    """½ Σ cut(A, Ā) over the parts A: the total weight of the edges between parts.

    Lesson: chapters/spectral/cuts.ipynb
    >>> cut(np.ones((3, 3)), [0, 0, 1])
    2.0
    """
    return total_cost(W, labels, "cut")


def ratio_cut(W: Graph, labels: ArrayLike) -> float:
    """Σ cut(A, Ā) / |A| over the parts A.

    Lesson: chapters/spectral/cuts.ipynb
    >>> ratio_cut(np.ones((3, 3)), [0, 0, 1])
    3.0
    """
    return total_cost(W, labels, "ratio")


def normalized_cut(W: Graph, labels: ArrayLike) -> float:
    """Σ cut(A, Ā) / vol(A) over the parts A. A part without edges adds 0.

    Lesson: chapters/spectral/normalized.ipynb
    >>> normalized_cut(np.ones((3, 3)), [0, 0, 1])
    1.5
    """
    return total_cost(W, labels, "normalized")


def best_cut(W: Graph, objective: Objective = "ratio") -> Split:
    """A = argmin of the objective over all 2ⁿ⁻¹ − 1 splits in two, by trying each.

    Lesson: chapters/spectral/cuts.ipynb
    >>> best_cut([[0, 4, 0], [4, 0, 1], [0, 1, 0]])
    Split(value=1.5)
    """
    W = as_array(as_splittable(W, most=24))
    n, d, values = len(W), W.sum(axis=1), []
    for start in range(2, 2**n, 2**14):  # bit i of an even number is vertex i's label
        inside = np.arange(start, min(start + 2**14, 2**n), 2)[:, None] >> np.arange(n) & 1
        cuts = (inside @ W * (1 - inside)).sum(axis=1)
        sides = [cost(objective, cuts, z.sum(axis=1), z @ d) for z in (inside, 1 - inside)]
        values.append(sides[0] + sides[1])
    best = first_least(every := np.concatenate(values))
    return Split(2 * (best + 1) >> np.arange(n) & 1, float(every[best]))


def minimum_cut(W: Graph) -> Split:
    """A = argmin of cut(A, Ā), by Stoer and Wagner's method, in O(n³) time.

    Lesson: chapters/spectral/cuts.ipynb
    >>> minimum_cut([[0, 4, 0], [4, 0, 1], [0, 1, 0]])
    Split(value=1.0)
    """
    W = as_array(as_splittable(W, most=1000))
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


def fiedler(W: Graph) -> Fiedler:
    """ν₂ = min xᵀLx over the unit vectors x whose entries sum to 0, and the x that reaches it.

    Lesson: chapters/spectral/cuts.ipynb
    >>> round(fiedler([[0, 1, 0], [1, 0, 1], [0, 1, 0]]).value, 6)
    1.0
    """
    return _fiedler(as_splittable(W), warn=False)


def fiedler_split(W: Graph) -> Indices:
    """labelᵢ = 1 where the Fiedler vector is negative, and 0 elsewhere.

    Lesson: chapters/spectral/cuts.ipynb
    >>> fiedler_split([[0, 4, 0], [4, 0, 1], [0, 1, 0]]).tolist()
    [0, 0, 1]
    """
    x = _fiedler(as_splittable(W)).vector
    return (x < -1e-9 * np.abs(x).max()).astype(np.intp)


def sweep_cut(
    W: Graph, vector: ArrayLike | None = None, objective: Objective = "ratio"
) -> Sweep:
    """The best split A = {i : xᵢ ≤ t} along a vector x, by default Fiedler's.

    Lesson: chapters/spectral/cuts.ipynb
    >>> sweep_cut([[0, 4, 0], [4, 0, 1], [0, 1, 0]]).labels.tolist()
    [0, 0, 1]
    """
    W = as_splittable(W)
    n, d = W.shape[0], W.sum(axis=1)
    x = _fiedler(W).vector if vector is None else as_vector(vector, "vector", n)
    order = np.argsort(np.round((x - x.min()) / (np.ptp(x) or 1), 12), kind="stable")
    change = (d - 2 * weight_to_others(W, np.argsort(order), np.greater))[order]
    below, above = np.cumsum(d[order])[:-1], np.cumsum(d[order][::-1])[-2::-1]
    # Adding up from the lighter end loses fewer digits. What rounding leaves is 0.
    cut = np.where(below <= above, np.cumsum(change)[:-1], -np.cumsum(change[::-1])[-2::-1])
    cut[cut < 1e-14 * np.minimum(below, above)] = 0
    m = np.arange(1, n)
    values = cost(objective, cut, m, below) + cost(objective, cut, n - m, above)
    best = first_least(values)
    inside = np.argsort(order) <= best
    return Sweep((inside != inside[0]).astype(np.intp), float(values[best]), order, values)


def _fiedler(W: Graph, warn: bool = True) -> Fiedler:
    part, unit = adjacency.components(W), W.sum(axis=1).max()
    if part.any():
        x = (part == 0) - np.mean(part == 0)
        values, x = np.array([0.0, part.max() == 1]), x / np.linalg.norm(x)
    else:
        values, vectors = adjacency.eigenpairs(W, 3, unit, tolerance=1e-10)
        if values[1] < 1e-9 and len(part) <= 2000:  # few of its digits are right
            values, vectors = adjacency.faint_eigenpairs(as_array(W) / unit)
        elif values[1] < 1e-13:
            raise ValueError("W's weights are too widely spread: rounding hides ν₂.")
        values, x = values[1:], vectors[:, 1]
    if warn and np.any(values[1:2] <= (1 + 1e-7) * values[0]):
        warnings.warn("ν₂ of W is repeated: other splits are as good.", TieWarning, 3)
    return Fiedler(float(unit * values[0]), x)


def cost(objective: Objective, cuts: Numbers, sizes: Numbers, volumes: Numbers) -> Floats:
    """What a part adds to the objective, from the weight that leaves it, its size and its volume."""
    divisors = {"cut": 2, "ratio": sizes, "normalized": np.where(volumes > 0, volumes, 1)}
    if objective not in list(divisors):
        raise ValueError(f"objective is {objective!r}. Choose from {list(divisors)}.")
    return cuts / np.asarray(divisors[objective], float)


def total_cost(W: Graph, labels: ArrayLike, objective: Objective) -> float:
    """The sum of each part's `cost`."""
    d = (W := as_graph(W)).sum(axis=1)
    parts = np.unique(as_labels(labels, rows=len(d)), return_inverse=True)[1]
    cuts = np.bincount(parts, weight_to_others(W, parts, np.not_equal))
    return float(cost(objective, cuts, np.bincount(parts), np.bincount(parts, d)).sum())


def first_least(values: Floats) -> int:
    """argmin, but values that differ only by rounding tie, and the first of them wins."""
    return int(np.argmax(values <= values.min() + 1e-9 * abs(values.min())))


def as_splittable(W: Graph, most: float = np.inf) -> Graph:
    """A checked graph with at least two vertices, and at `most` so many."""
    n = (W := as_graph(W)).shape[0]
    if n < 2:
        raise ValueError("W has one vertex, and a split needs at least two.")
    if n > most:
        raise ValueError(f"W has {n:,} vertices, but the limit is {most:,}. Use sweep_cut.")
    return W
