"""The isolation forest of Liu, Ting and Zhou (2008). All trees grow together, a level at a time."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from lib import checks
from lib.checks import Floats, Indices, Names, Seed

# One depth of all the trees: each node's column and split value. A node is a group of rows, and node t of the
# first level is tree t's root. Node j sends a row to 2j + 1 of the next if it is above the split, else to 2j.
Level = tuple[Indices, Floats]
MANY_ROWS = 20_000  # to score, which takes one core about 30 ms


@dataclass(frozen=True, eq=False)
class IsolationForest:
    """What `fit_isolation_forest` returns. `paths` has h / c(ψ) for each node of the last level."""

    levels: list[Level] = field(repr=False)
    paths: Floats = field(repr=False)
    n_columns: int
    names: Names = field(default=None, kw_only=True)

    def score(self, X: ArrayLike) -> Floats:
        """From −1 for an anomaly to about −0.5, or above, for a normal row."""
        X = checks.as_matrix(X, columns=self.n_columns, names=self.names)
        blocks = np.array_split(X, len(X) // 256 + 1)  # so that memory stays small
        if len(X) > MANY_ROWS:
            from lib.fast.threads import in_parallel

            return -(2 ** -np.concatenate(in_parallel(self._mean_path, blocks)))
        return -(2 ** -np.concatenate([self._mean_path(block) for block in blocks]))

    def _mean_path(self, X: Floats) -> Floats:
        node = np.arange(len(self.levels[0][0]))[:, None]  # each tree's root
        flat, starts = X.ravel(), X.shape[1] * np.arange(len(X))
        for columns, splits in self.levels:  # `take` is a quicker X[row, columns[node]]
            node = 2 * node + (flat.take(starts + columns.take(node)) > splits.take(node))
        return self.paths.take(node).mean(axis=0)


def fit_isolation_forest(X: ArrayLike, trees: int = 100, seed: Seed = 0) -> IsolationForest:
    """score(x) = −2^(−mean h(x) / c(ψ)), where h is the path length in a tree of ψ ≤ 256 rows.

    Lesson: chapters/anomaly/detectors.ipynb
    >>> int(fit_isolation_forest([[0], [1], [2], [50]]).score([[1], [50]]).argmin())
    1
    """
    names, X, rng = checks.column_names(X), checks.as_matrix(X), checks.as_generator(seed)
    size = min(checks.as_count(len(X), "The number of rows in X", minimum=2), 256)
    paths, levels = np.zeros(checks.as_count(trees, "trees")), []
    rows = np.concatenate([rng.choice(len(X), size, replace=False) for _ in range(trees)])
    node = np.arange(trees).repeat(size)  # the node that holds each of those rows
    for _ in range(int(np.ceil(np.log2(size)))):
        columns, splits = _random_splits(X, rows, node, len(paths), rng)
        levels.append((columns, splits))
        node = 2 * node + (X[rows, columns[node]] > splits[node])
        paths = (paths + (splits < np.inf)).repeat(2)  # splits so far, for both children
    c = np.r_[0, 0, 2 * np.cumsum(1 / np.arange(2, size + 1))]  # c(n) = 2 (1/2 + … + 1/n)
    paths += c[np.bincount(node, minlength=len(paths))]  # for groups that were not split up
    return IsolationForest(levels, paths / c[size], X.shape[1], names=names)


def _random_splits(
    X: Floats, rows: Indices, node: Indices, count: int, rng: np.random.Generator
) -> Level:
    """For each node, a random column that varies in it, and a split in that range. If none varies, ∞."""
    d, splits = X.shape[1], np.full(count, np.inf)
    columns = first = rng.integers(d, size=count)
    for shift in rng.permutation(d):  # nodes whose column was constant try another
        columns = np.where(splits < np.inf, columns, (first + shift) % d)
        low, high = np.full(count, np.inf), np.full(count, -np.inf)
        np.minimum.at(low, node, values := X[rows, columns[node]])  # each node's minimum
        np.maximum.at(high, node, values)
        splits[low < high] = rng.uniform(low[low < high], high[low < high])
        if not (waiting := (low == high)[node] & (np.bincount(node)[node] > 1)).any():
            break
        rows, node = rows[waiting], node[waiting]
    return columns, splits
