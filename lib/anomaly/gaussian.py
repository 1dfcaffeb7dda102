"""The multivariate Gaussian, fitted by maximum likelihood or with its correlations shrunk."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from lib import checks
from lib.checks import Floats, Names, Numbers, as_points, column_names
from lib.distributions import chi_square_cut, f_cut, quadratic_form_quantile

LOG_2PI = float(np.log(2 * np.pi))
ROUNDING = 1e-12  # a share of a number that we cannot tell from its rounding error
LARGE_TABLE = 2**18  # entries


class Density:
    """A model of the normal rows, which gives each row a density p(x)."""

    log_density: Callable[..., Floats]

    def score(self, X: ArrayLike) -> Floats:
        """Low for an anomaly, as with every detector. For a density it is ln p(x)."""
        return self.log_density(X)


@dataclass(frozen=True, eq=False)
class Gaussian(Density):
    """N(μ, Σ), with ln p(x) = −½ (d ln 2π + ln det Σ + Δ²).

    Σ is stored as each column's standard deviation, `scale`, and the eigenvectors vⱼ (`axes`) and
    eigenvalues νⱼ (`variances`) of the standardized columns. A full Σ has d axes, a diagonal Σ has none, and
    one from n < d rows has n. In every direction at right angles to the axes, the variance is `rest`.

    Lesson: chapters/anomaly/gaussian.ipynb
    >>> gaussian_from([0], [[4]]).squared_distance([[6]])
    array([9.])
    """

    mean: Floats
    scale: Floats = field(repr=False)
    axes: Floats = field(repr=False)
    variances: Floats = field(repr=False)
    rest: float = field(default=1.0, repr=False)
    shrinkage: float = 0.0
    rank: int = 0  # in how many directions the training rows varied
    cut: Callable[[float], float] | None = field(default=None, repr=False)  # Δ² for a rate
    names: Names = field(default=None, kw_only=True)

    @cached_property
    def cov(self) -> Floats:
        """Σ, as a (d, d) matrix."""
        standard = (self.axes * (self.variances - self.rest)) @ self.axes.T
        standard = (standard + standard.T) / 2 + self.rest * np.eye(len(self.mean))
        return standard * np.outer(self.scale, self.scale)

    @cached_property
    def log_peak(self) -> float:
        """ln p(μ) = −½ (d ln 2π + ln det Σ)."""
        d, r = self.axes.shape
        log_det = np.log(self.variances).sum() + (d - r) * np.log(self.rest)
        return float(-(d * LOG_2PI + log_det) / 2 - np.log(self.scale).sum())

    def whiten(self, X: Numbers) -> Floats:
        """Checked rows, in coordinates where this Gaussian has mean 0 and covariance I."""
        Z = (X - self.mean) / self.scale
        if len(self.variances) == len(self.mean):
            return Z @ (self.axes / np.sqrt(self.variances))  # vⱼᵀz / √νⱼ
        # With fewer axes, divide everything by √rest, and then correct the part along each axis.
        stretch = self.variances**-0.5 - self.rest**-0.5
        return Z / self.rest**0.5 + (Z @ self.axes * stretch) @ self.axes.T

    def squared_distance(self, X: ArrayLike) -> Floats:
        """Mahalanobis' Δ² = (x − μ)ᵀ Σ⁻¹ (x − μ) for each row."""
        X = as_points(X, columns=len(self.mean), names=self.names)
        if X.size > LARGE_TABLE:
            from lib.fast.mahalanobis import blocked_distances

            return blocked_distances(self, X)
        return (self.whiten(X) ** 2).sum(axis=1)

    def log_density(self, X: ArrayLike) -> Floats:
        """ln p(x) = ln p(μ) − ½ Δ² for each row."""
        return self.log_peak - self.squared_distance(X) / 2

    def log_epsilon(self, false_alarm_rate: float) -> float:
        """The threshold that flags this share of new rows, if normal rows are Gaussian."""
        if self.cut is None:
            raise ValueError(
                "No formula gives the false-alarm rate of a shrunk Gaussian (a fit to no more rows than "
                "columns is always shrunk), or of a robust one from under three rows a column. "
                "Hold out some normal rows, and pass their log densities to quantile_threshold."
            )
        return self.log_peak - self.cut(false_alarm_rate) / 2

    def blame(self, X: ArrayLike) -> Floats:
        """(n, d) contributions gⱼ² / Pⱼⱼ: how far Δ² would fall if reading j alone were corrected."""
        X = as_points(X, columns=len(self.mean), names=self.names)
        Z = (X - self.mean) / self.scale
        elsewhere = 1 / self.rest if len(self.variances) < len(self.mean) else 0
        gains = 1 / self.variances - elsewhere
        g = (Z @ self.axes * gains) @ self.axes.T + elsewhere * Z  # P z, with P = Σ⁻¹
        return g**2 / (self.axes**2 @ gains + elsewhere)


def fit_gaussian(X: ArrayLike, diagonal: bool = False) -> Gaussian:
    """The most likely Gaussian: μ = the mean of x, and Σ = the mean of (x − μ)(x − μ)ᵀ.

    Lesson: chapters/anomaly/gaussian.ipynb
    >>> fit_gaussian([[2, 2], [-2, -2], [1, -1], [-1, 1]]).cov.round(2).tolist()
    [[2.5, 1.5], [1.5, 2.5]]
    """
    names, X = column_names(X), as_training_rows(X)
    model, varies = most_likely(X, diagonal)
    if diagonal:  # the rest only chooses the formula that `log_epsilon` will use
        sample = model.whiten(X[:: len(X) // 1000 + 1])[:, varies]
        cut = partial(quadratic_form_quantile, n=len(X), sample=sample)
    elif len(X) > varies.sum():
        cut = partial(f_cut, n=len(X), d=max(model.rank, 1))
    else:  # with n ≤ d, the covariance of the rows is singular
        model, cut = fit_shrunk_gaussian(X), None
    return replace(model, cut=cut, names=names)


def fit_shrunk_gaussian(X: ArrayLike, shrinkage: float | None = None) -> Gaussian:
    """The Gaussian with Σ = (1 − γ) S + γ diag(S). Ledoit and Wolf's rule gives γ by default.

    Lesson: chapters/anomaly/shrinkage.ipynb
    >>> fit_shrunk_gaussian([[1, 1], [-1, -1]], 0.25).cov.round(2).tolist()
    [[1.0, 0.75], [0.75, 1.0]]
    """
    names, X = column_names(X), as_training_rows(X)
    model, varies = most_likely(X)
    if shrinkage is None:
        shrinkage = _ledoit_wolf(((X - model.mean) / model.scale)[:, varies])
    elif checks.as_positive(shrinkage, "shrinkage", allow_zero=True) > 1:
        raise ValueError(f"shrinkage must be between 0 and 1, but is {shrinkage!r}.")
    variances = (1 - shrinkage) * model.variances + shrinkage
    rest = (1 - shrinkage) * model.rest + shrinkage
    return replace(model, variances=variances, rest=rest, shrinkage=shrinkage, names=names)


def gaussian_from(mean: ArrayLike, cov: ArrayLike) -> Gaussian:
    """N(μ, Σ) with μ = `mean` and Σ = `cov`, both known.

    Lesson: chapters/anomaly/gaussian.ipynb
    >>> gaussian_from([0], [[1]]).log_density([[0]]).round(3)
    array([-0.919])
    """
    names, mean = column_names(cov), checks.as_vector(mean, "mean").copy()
    cov, d = checks.as_matrix(cov, "cov", columns=len(mean)), len(mean)
    if len(cov) == d and (cov.diagonal() > 0).all():
        scale = np.sqrt(cov.diagonal())
        correlation = cov / np.outer(scale, scale)
        variances, axes = np.linalg.eigh(correlation)
        if variances[0] > 0 and np.allclose(correlation, correlation.T):
            cut = partial(chi_square_cut, d=d)
            return Gaussian(mean, scale, axes, variances, rank=d, cut=cut, names=names)
    raise ValueError("cov must be square and symmetric, with every eigenvalue above zero.")


def as_training_rows(X: ArrayLike) -> Numbers:
    """X as points, with enough of them to show a spread."""
    if len(X := as_points(X)) < 2:
        raise ValueError(
            "X has one row, and a spread takes at least two. If these are readings of a single "
            "feature, pass np.reshape(X, (-1, 1))."
        )
    return X


def most_likely(X: Numbers, diagonal: bool = False) -> tuple[Gaussian, Numbers]:
    """The Gaussian with X's mean and covariance, and which columns vary. A zero variance becomes tiny."""
    (n, d), full = X.shape, not diagonal and len(X) >= X.shape[1]  # whether cov is d × d
    if full and X.size > LARGE_TABLE:
        from lib.fast.gram import centred_products

        mean, products, _ = centred_products(X)
        cov = products / n
    else:  # measured from the first row, a constant column is exactly zero
        mean = X[0] + np.subtract(X, X[0], dtype=np.float64).mean(axis=0)
        cov = (X - mean).T @ (X - mean) / n if full else np.mean((X - mean) ** 2, axis=0)
    spread = np.sqrt(np.maximum(cov.diagonal() if full else cov, 0))
    varies = spread > 1e-15 * np.abs(mean)
    scale = np.where(varies, spread, ROUNDING * np.where(mean == 0, 1, np.abs(mean)))
    if diagonal:
        return Gaussian(mean, scale, np.eye(d, 0), np.empty(0), rank=varies.sum()), varies
    unit = varies / scale  # standardizes a column, or sets a constant one to zero
    if full:  # the correlation matrix, with 1 on the diagonal for a constant column too
        variances, axes = np.linalg.eigh(cov * np.outer(unit, unit) + np.diag(~varies))
    else:  # the SVD finds the directions that few rows span, without a d × d matrix
        axes, lengths, _ = np.linalg.svd(((X - mean) * unit).T, full_matrices=False)
        variances = lengths**2 / n
    rank = int(np.sum(variances > ROUNDING)) - full * int(np.sum(~varies))
    variances, rest = np.maximum(variances, ROUNDING), 1.0 if full else ROUNDING
    return Gaussian(mean, scale, axes, variances, rest, rank=rank), varies


def _ledoit_wolf(Z: Floats) -> float:
    """γ = the sampling variance of the correlation matrix R, over its squared distance from I."""
    n, d = Z.shape
    size = np.sum((Z.T @ Z if d < n else Z @ Z.T) ** 2) / n**2  # ‖R‖²
    noise = max(np.mean((Z**2).sum(axis=1) ** 2) - size, 0) / n
    # Two rows lie on a line whatever the truth is, so they show no noise and no correlation either.
    return float(noise / (size - d)) if n > 2 and size - d > noise else 1.0
