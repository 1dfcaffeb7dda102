"""The minimum covariance determinant: fit the tightest half of the rows, and then all that agree."""

import math
from dataclasses import replace
from functools import cache, partial
from itertools import count, islice

import numpy as np
from numpy.typing import ArrayLike

from lib import checks
from lib.anomaly.gaussian import ROUNDING, Gaussian, as_training_rows, fit_gaussian
from lib.checks import Floats, Indices, Numbers, Seed
from lib.distances import whitening, widths
from lib.distributions import chi_square_cut, f_cut
from lib.progress import counted

MANY_ROWS, SAMPLE = 400, 10_000  # rows: too many for the plain search; enough for a scale
STARTS, FINALISTS = 150, 10  # subsets: drawn at random; concentrated to the end
TRIMMED = 0.025  # the share of normal rows that the fit leaves out


def fit_robust_gaussian(
    X: ArrayLike, support: float | None = None, seed: Seed = 0
) -> Gaussian:
    """Find the tightest h = `support` × n rows, by default just over half. Fit all that agree with them.

    Lesson: chapters/anomaly/robust.ipynb
    >>> fit_robust_gaussian([[1], [2], [3], [4], [5], [900]]).mean
    array([3.])
    """
    names, X, rng = checks.column_names(X), as_training_rows(X), checks.as_generator(seed)
    _require_rows(X, max(2 * X.shape[1], X.shape[1] + 3))
    step = widths(rng.choice(X, min(len(X), SAMPLE), replace=False))[1]
    blurred = X + step * rng.normal(size=X.shape) if step.any() else X  # breaks the ties
    kept = X[reweight(blurred, tightest_subset(blurred, support, rng))]
    model = _fit_central(kept)
    cut = partial(_wider_cut, distances=model.squared_distance(kept), d=max(model.rank, 1))
    # With under three rows a column, leaving one out moves the fit too much for any formula.
    return replace(model, cut=cut if len(X) >= 3 * model.rank else None, names=names)


def concentrate(Z: Floats, subsets: Indices, h: int) -> tuple[Indices, Floats]:
    """Fit each subset. Give the h rows with the least Δ² = ‖A⁻¹(z − μ)‖², and ln det Σ before this step.

    Lesson: chapters/anomaly/robust.ipynb
    >>> np.sort(concentrate(np.array([[0.0], [1], [2], [9]]), np.array([[0, 1, 3]]), 3)[0])
    array([[0, 1, 2]])
    """
    members = Z.take(subsets, axis=0)  # (subsets, rows, d)
    gaps = members - (means := members.mean(axis=1, keepdims=True))
    covs = gaps.mT @ gaps / subsets.shape[1]
    covs += ROUNDING * (1 + covs) * np.eye(Z.shape[1])  # in case the rows lie in a plane
    whiteners, log_dets = whitening(covs)  # A⁻¹ and ln det Σ, with Σ = A Aᵀ
    white = whiteners @ (Z.T - means.mT)
    return np.argpartition(np.einsum("sdn,sdn->sn", white, white), h - 1)[:, :h], log_dets


def tightest_subset(X: ArrayLike, support: float | None = None, seed: Seed = 0) -> Indices:
    """The h rows with the least det Σ that a search finds. By default h = ⌈(n + d + 1) / 2⌉.

    Lesson: chapters/anomaly/robust.ipynb
    >>> tightest_subset([[0], [50], [1], [2], [-30], [3]])
    array([0, 2, 3, 5])
    """
    X, rng = as_training_rows(X), checks.as_generator(seed)
    _require_rows(X, X.shape[1] + 1)
    if support is not None and not 0.5 <= checks.as_positive(support, "support") <= 1:
        raise ValueError(f"support must be between 0.5 and 1, but is {support!r}.")
    Z, h = _robustly_scaled(X), subset_size(X, support or 0)
    if len(Z) > MANY_ROWS:
        from lib.fast.nested_mcd import nested_search

        return np.sort(nested_search(Z, h, rng))
    return np.sort(tighten(Z, finalists(Z, h, rng), h)[0])


def subset_size(X: Numbers, share: float) -> int:
    """This share of the rows, but no fewer than (n + d + 1) / 2."""
    return max(round(share * len(X)), math.ceil((len(X) + X.shape[1] + 1) / 2))


def finalists(Z: Floats, h: int, rng: np.random.Generator) -> Indices:
    """The tightest subsets after two steps, from random rows and from those near the median."""
    n, d = Z.shape
    # With many columns, d + 1 random rows are seldom all normal, so we try fewer such starts.
    starts = int(np.clip(STARTS * (10 / d) ** 2, 4, STARTS))
    grown = concentrate(Z, np.argpartition(rng.random((starts, n)), d)[:, : d + 1], h)[0]
    # Three more starts: the h rows nearest the median, in the columns and in two sets of principal axes.
    # Unit rows and tanh keep remote rows from turning those axes (Hubert, Rousseeuw and Verdonck, 2012).
    directions = Z / np.maximum(np.linalg.norm(Z, axis=1), ROUNDING)[:, None]
    axes = [np.linalg.eigh(each.T @ each)[1] for each in (directions, np.tanh(Z))]
    views = np.array([Z, *(_robustly_scaled(Z @ each) for each in axes)])
    central = np.argpartition((views**2).sum(axis=2), h - 1)[:, :h]
    return tighten(Z, np.vstack([central, grown]), h, steps=2)[:FINALISTS]


def tighten(Z: Floats, subsets: Indices, h: int, steps: int | None = None) -> Indices:
    """Concentrate `steps` times, or until no determinant falls. Drop repeats, and put the tightest first."""
    previous = np.full(len(subsets), np.inf)
    for _ in counted(islice(count(), steps), "concentration step"):
        subsets, log_dets = concentrate(Z, subsets, h)
        if (log_dets > previous - 1e-6).all():
            break
        previous = np.minimum(previous, log_dets)
    return subsets[np.unique(log_dets.round(8), return_index=True)[1]]


def reweight(X: Floats, core: Indices) -> Numbers:
    """Which rows to fit. From the core, admit those within the F threshold, refit, and repeat."""
    kept = np.isin(np.arange(len(X)), core)
    fit = fit_gaussian if kept.all() else _fit_central
    while True:
        model, m = fit(X[kept]), int(kept.sum())
        distances, d = model.squared_distance(X), max(model.rank, 1)
        outside = np.where(kept, np.inf, distances)
        joining = outside <= f_cut(TRIMMED, m, d)
        if not joining.any():
            # Rows chosen for being tight understate the spread, so the nearest other row is tested again,
            # by the wider threshold of a fit to fewer rows. The power 2 is from simulation.
            fewer = d + max(int((m - d) * (m / len(X)) ** 2), 1)
            joining[outside.argmin()] = outside.min() <= f_cut(TRIMMED, fewer, d)
        if joining.sum() <= m // 2000:  # too few to move the fit
            break
        kept |= joining
    # Test the members too, against the final fit. But keep them all if under h rows would be left.
    passing = np.where(kept, distances <= member_cut(TRIMMED, m, d), joining)
    return passing if 2 * passing.sum() > len(X) + d else kept


def member_cut(false_alarm_rate: float, n: int, d: int) -> float:
    """`f_cut` for one of the n fitted rows. It is lower, since the row has drawn the fit towards itself."""
    return (n - 1) / (1 + n / f_cut(false_alarm_rate, n - 1, d))


def _fit_central(X: Numbers) -> Gaussian:
    """Fit a Gaussian that has lost its outer rows, and widen it to allow for them."""
    model = fit_gaussian(X)
    return replace(model, scale=model.scale / math.sqrt(_variance_left(max(model.rank, 1))))


@cache
def _variance_left(d: int) -> float:
    """The lesson's factor G_{d+2}(c) / G_d(c). Integration by parts gives `lost` = G_d(c) − G_{d+2}(c)."""
    c = chi_square_cut(TRIMMED, d)
    lost = math.exp(d / 2 * math.log(c / 2) - c / 2 - math.lgamma(d / 2 + 1))
    return 1 - lost / (1 - TRIMMED)


def _wider_cut(rate: float, distances: Floats, d: int) -> float:
    """The F distribution's threshold, or the kept rows' own quantile if their tail is longer."""
    return max(f_cut(rate, len(distances), d), float(np.quantile(distances, 1 - rate)))


def _robustly_scaled(X: Numbers) -> Floats:
    """Each column from its median, in units of its median distance from there."""
    sample = X[:: len(X) // SAMPLE + 1].astype(np.float64)
    spread = np.median(np.abs(sample - (centre := np.median(sample, axis=0))), axis=0)
    return (X - centre) / np.where(spread > 0, spread, fit_gaussian(sample, True).scale)


def _require_rows(X: Numbers, fewest: int) -> None:
    if len(X) < fewest:
        raise ValueError(
            f"X has {len(X)} rows and {X.shape[1]} columns. The robust fit needs more rows than "
            f"columns, here at least {fewest}. Drop some columns, or use fit_shrunk_gaussian."
        )
