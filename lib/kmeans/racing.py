"""Race many starts against each other on a sample, dropping the worse half after every lap.

For a few clusters this does the job of restarts in a fraction of the time: all runners share each matrix
product, and a poor one is never run to the end. The winner only serves as a start, so points and means are
rounded to a grid. Products of such small whole numbers are exact in float32, and the same on any machine.
"""

import numpy as np

from lib.checks import Floats, Numbers
from lib.fast.blocks import squared_norms
from lib.fast.distances import middle

SAMPLE_ROWS, ROWS_A_CLUSTER = 1000, 100
FEWEST_RUNNERS, MOST_RUNNERS = 16, 64
UPDATES_A_LAP = 3
# The work that one update of all the runners may take, in multiplications or their like.
BUDGET = 2**20
# No score, and no sum of so many points of this length, passes 2²⁴.
MOST_ROWS, LONGEST = 8000, 2000
# Points this many times farther out than the typical one are drawn in, to keep the grid fine.
REMOTE = 50


def race(X: Numbers, k: int, rng: np.random.Generator) -> Floats:
    """The winning (k, d) centroids."""
    size = min(len(X), MOST_ROWS, max(SAMPLE_ROWS, ROWS_A_CLUSTER * k, len(X) // 50))
    sample = X[rng.choice(len(X), size, replace=False)]
    origin = middle(sample[:15])
    points, unit = _on_grid(sample - origin)
    count = np.clip(BUDGET // (size * k * (X.shape[1] + 16)), FEWEST_RUNNERS, MOST_RUNNERS)
    runners = points[rng.integers(size, size=(count, k)), :-1]
    while len(runners) > 1:
        for _ in range(UPDATES_A_LAP):
            runners, least = _advance_all(points, runners)
        costs = least.sum(axis=(1, 2), dtype=np.float64)
        runners = runners[costs.argsort(kind="stable")[: len(runners) // 2]]
    return origin + unit * runners[0].astype(np.float64)


def _on_grid(offsets: Floats) -> tuple[Numbers, float]:
    """The rows as whole numbers with a 1 after each, and the grid's spacing."""
    lengths = np.sqrt(squared_norms(offsets))
    typical = np.median(lengths[lengths > 0]) if lengths.any() else 1.0
    longest = np.clip(lengths.max(), typical, REMOTE * typical)
    points = np.ones((len(offsets), offsets.shape[1] + 1), np.float32)
    points[:, :-1] = np.rint(offsets * (LONGEST / np.maximum(lengths, longest))[:, None])
    return points, float(longest / LONGEST)


def _advance_all(points: Numbers, runners: Numbers) -> tuple[Numbers, Numbers]:
    """New centroids (runners, k, d), and each point's least score under each runner's old ones."""
    count, k, d = runners.shape
    flat = runners.reshape(-1, d)
    weights = np.concatenate([-2 * flat, np.vecdot(flat, flat)[:, None]], axis=1)
    scores = (weights @ points.T).reshape(count, k, -1)
    least = scores.min(axis=1, keepdims=True)
    np.equal(scores, least, out=scores)  # a tied point counts for both sides
    totals = scores.reshape(count * k, -1) @ points
    means = np.divide(
        totals[:, :-1], totals[:, -1:], out=flat.copy(), where=totals[:, -1:] > 0
    )
    return np.rint(means).reshape(runners.shape), least
