"""The minimum covariance determinant: fit the tightest half of the rows, and then all that agree."""

import math
from dataclasses import replace
from itertools import count, islice

import numpy as np
from numpy.typing import ArrayLike

from lib.anomaly.coarse import blurred
from lib.anomaly.fitting import FLOOR, as_training_rows
from lib.anomaly.gaussian import Gaussian
from lib.anomaly.moments import evenly_spaced, moments
from lib.anomaly.reweighting import fit_central, reweight
from lib.checks import Floats, Indices, Numbers, Seed, as_generator, as_positive
from lib.fast.blocks import row_blocks, shifted, squared_norms
from lib.progress import counted

# For each column. With fewer, leaving a row out moves the fit too much for the F law to hold.
ROWS_FOR_THE_LAW = 3
RANDOM_STARTS, FINALISTS = 150, 10
FIRST_ROUND_ROWS, SECOND_ROUND_ROWS = 300, 1500
SMALLEST_GAIN = 1e-6  # in ln det Σ


def fit_robust_gaussian(
    X: ArrayLike, support: float | None = None, seed: Seed = 0
) -> Gaussian:
    """A Gaussian for the bulk of the rows, which a minority of outliers cannot drag.

    `support` is the share of rows that is trusted to be normal: just over half by default.
    """
    X, rng = as_training_rows(X), as_generator(seed)
    _require_rows(*X.shape)
    smooth = blurred(X, rng)  # X itself, unless a column has few values, such as 0 and 1
    kept = reweight(smooth, tightest_subset(smooth, support, rng))
    model = fit_central(X[kept])
    return model if len(X) >= ROWS_FOR_THE_LAW * model.rank else replace(model, cut=None)


def concentrate(Z: Floats, subsets: Indices, h: int) -> tuple[Indices, Floats]:
    """For each subset of rows: the h rows nearest to its Gaussian, and its ln det Σ."""
    members = Z.take(subsets, axis=0)  # (subsets, rows, d)
    means = np.full((1, subsets.shape[1]), 1 / subsets.shape[1]) @ members
    members -= means
    roots = _cholesky(members.mT @ members / subsets.shape[1])  # Σ = L Lᵀ
    white = np.linalg.inv(roots) @ (Z.T - means.mT)
    distances = np.einsum("sdn,sdn->sn", white, white)
    log_dets = 2 * np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
    return np.argpartition(distances, h - 1)[:, :h], log_dets


def tightest_subset(X: ArrayLike, support: float | None = None, seed: Seed = 0) -> Indices:
    """The rows with the least det Σ that a search finds, in ascending order.

    Many starts take two steps on a small sample. The best few go on in a larger one, and the
    winner is settled on all the rows.
    """
    X, rng = as_training_rows(X), as_generator(seed)
    n, d = X.shape
    h, order = _subset_size(n, d, support), rng.permutation(n)
    # In shuffled rows, every leading stretch is a random sample, and contains the shorter ones.
    Z = _robustly_scaled(X.take(order, axis=0))
    first = Z[: max(FIRST_ROUND_ROWS, 5 * d)]
    second = Z[: max(SECOND_ROUND_ROWS, 10 * d)]
    size = _subset_size(len(first), d, h / n)
    subsets = np.vstack([_central_starts(first, size), _random_starts(first, size, rng)])
    subsets = _race(first, subsets, size, steps=2)[:FINALISTS]
    subsets = _race(second, subsets, _subset_size(len(second), d, h / n))[:1]
    return np.sort(order[_race(Z, subsets, h)[0]])


def _require_rows(n: int, d: int) -> None:
    if n < (fewest := max(2 * d, d + 3)):
        raise ValueError(
            f"X has {n} rows and {d} columns. The robust fit needs more rows than columns, "
            f"here at least {fewest}: with fewer, outliers cannot be told from chance. "
            "Drop some columns, or use fit_shrunk_gaussian."
        )


def _subset_size(n: int, d: int, support: float | None) -> int:
    if n <= d:
        raise ValueError(
            f"X has {n} rows and {d} columns, and the robust fit needs more rows than columns. "
            "Drop some columns, or use fit_shrunk_gaussian."
        )
    fewest = min(math.ceil((n + d + 1) / 2), n)
    if support is None:
        return fewest
    if not 0.5 <= as_positive(support, "support") <= 1:
        raise ValueError(f"support must be between 0.5 and 1, but is {support!r}.")
    return max(round(support * n), fewest)


def _race(Z: Floats, subsets: Indices, h: int, steps: int | None = None) -> Indices:
    """Concentrate each subset so many times, or until it stops gaining. The tightest comes first."""
    if subsets.shape[1] != h:
        subsets = _concentrate_in_blocks(Z, subsets, h)[0]
    log_dets, running = np.full(len(subsets), np.inf), np.arange(len(subsets))
    for _ in counted(islice(count(), steps), "concentration step"):
        subsets[running], latest = _concentrate_in_blocks(Z, subsets[running], h)
        gaining = latest < log_dets[running] - SMALLEST_GAIN
        log_dets[running], running = latest, running[gaining]
        if not len(running):
            break
    # Starts that have met in one subset count once.
    return subsets[np.unique(log_dets.round(8), return_index=True)[1]]


def _concentrate_in_blocks(Z: Floats, subsets: Indices, h: int) -> tuple[Indices, Floats]:
    parts = [concentrate(Z, subsets[b], h) for b in row_blocks(len(subsets), 2 * Z.size)]
    nearest, log_dets = zip(*parts, strict=True)
    return np.concatenate(nearest), np.concatenate(log_dets)


def _random_starts(Z: Floats, h: int, rng: np.random.Generator) -> Indices:
    """Grown from d + 1 rows each. With many columns these are seldom all normal, so we try fewer."""
    n, d = Z.shape
    starts = int(np.clip(RANDOM_STARTS * (10 / d) ** 2, 4, RANDOM_STARTS))
    seeds = np.argpartition(rng.random((starts, n)), d)[:, : d + 1]
    return _concentrate_in_blocks(Z, seeds, h)[0]


def _central_starts(Z: Floats, h: int) -> Indices:
    """The rows nearest the median, in the columns and along axes that far rows cannot turn."""
    directions = Z / np.maximum(np.sqrt(squared_norms(Z)), FLOOR)[:, None]
    axes = [np.linalg.eigh(tamed.T @ tamed)[1] for tamed in (directions, np.tanh(Z))]
    views = [Z, *(_robustly_scaled(Z @ each) for each in axes)]
    return np.argpartition([squared_norms(view) for view in views], h - 1)[:, :h]


def _robustly_scaled(X: Numbers) -> Floats:
    """Each column from its median, in units of its median distance from there."""
    sample = evenly_spaced(X, SECOND_ROUND_ROWS).astype(np.float64)
    centre = np.median(sample, axis=0)
    spread = np.median(np.abs(sample - centre), axis=0)
    if not spread.all():
        spread = np.where(spread > 0, spread, moments(X).scale)
    return np.ascontiguousarray(shifted(X, centre)) / spread


def _cholesky(covs: Floats) -> Floats:
    """A trace of extra variance keeps rows that lie in a plane from having no factor."""
    np.einsum("sii->si", covs)[...] += FLOOR * (1 + np.einsum("sii->si", covs))
    return np.asarray(np.linalg.cholesky(covs), dtype=np.float64)
