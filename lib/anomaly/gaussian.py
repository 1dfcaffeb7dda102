"""The multivariate Gaussian, in the log domain."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Numbers, as_points, as_unread_points
from lib.fast.blocks import for_blocks, shifted, squared_norms

LOG_2PI = float(np.log(2 * np.pi))


@dataclass(frozen=True, eq=False)
class Gaussian:
    """N(μ, Σ), stored in a form that needs no inverse and is indifferent to units.

    Once the columns are divided by `scale`, the variance is `variances[j]` along `axes[:, j]`,
    and `rest` in every direction at right angles to them. So a diagonal Σ has no axes at all,
    and one from n < d rows has only n.
    """

    mean: Floats
    scale: Floats = field(repr=False)
    axes: Floats = field(repr=False)
    variances: Floats = field(repr=False)
    rest: float = field(default=1.0, repr=False)
    shrinkage: float = 0.0
    rank: int = 0
    """In how many directions the training rows varied."""
    cut: Callable[[float], float] | None = field(default=None, repr=False)
    """From a false-alarm rate to a squared distance, where a law for new rows is known."""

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

    def squared_distance(self, X: ArrayLike) -> Floats:
        """Mahalanobis' Δ² = (x − μ)ᵀ Σ⁻¹ (x − μ) for each row."""
        X = as_unread_points(X, columns=len(self.mean))
        result = np.empty(len(X))

        def fill(block: slice) -> None:
            result[block] = squared_norms(self.whiten(X[block]))

        with np.errstate(invalid="ignore", over="ignore"):
            for_blocks(fill, len(X), min(X.shape[1], 128), X.shape[1])
        if not result.max() < 1e100:
            as_points(X)  # names a missing or infinite value
        return result

    def log_density(self, X: ArrayLike) -> Floats:
        """ln p(x) = ln p(μ) − ½ Δ² for each row."""
        return self.log_peak - self.squared_distance(X) / 2

    def log_epsilon(self, false_alarm_rate: float) -> float:
        """The threshold that flags this share of new rows, if normal rows are Gaussian."""
        if self.cut is None:
            raise ValueError(
                "No law gives the false-alarm rate of a shrunk Gaussian (a fit to no more rows "
                "than columns is always shrunk), or of a robust one from under three rows a "
                "column. Hold out some normal rows, and pass their log densities to "
                "quantile_threshold."
            )
        return self.log_peak - self.cut(false_alarm_rate) / 2

    def blame(self, X: ArrayLike) -> Floats:
        """(n, d): how far Δ² would fall if that one reading were ignored.

        This is the square of the reading's distance, in standard deviations, from the value
        that the row's other readings predict.
        """
        Z = shifted(as_points(X, columns=len(self.mean)), self.mean) / self.scale
        elsewhere = 1 / self.rest if len(self.variances) < len(self.mean) else 0
        gains = 1 / self.variances - elsewhere
        pulls = (Z @ self.axes * gains) @ self.axes.T + elsewhere * Z  # Σ⁻¹ z
        return pulls**2 / (self.axes**2 @ gains + elsewhere)

    def whiten(self, X: Numbers) -> Floats:
        """Checked rows, in coordinates where this Gaussian has mean 0 and covariance I."""
        d, r = self.axes.shape
        if r == d and self._is_near_zero:
            # Subtracting afterwards is quicker, and this near to zero it loses no digits.
            columns = self._whitener @ np.asarray(X, np.float64).T
            columns -= (self._whitener @ self.mean)[:, None]
            return columns.T
        Z = shifted(X, self.mean)
        if r == d:
            return (self._whitener @ Z.T).T
        Z /= self.scale * self.rest**0.5
        if r:
            Z += (Z @ self.axes * (np.sqrt(self.rest / self.variances) - 1)) @ self.axes.T
        return Z

    @cached_property
    def _is_near_zero(self) -> bool:
        return bool((np.abs(self.mean) <= 4 * self.scale).all())

    @cached_property
    def _whitener(self) -> Floats:
        return (self.axes / np.sqrt(self.variances)).T / self.scale


def diagonal_gaussian(mean: Floats, scale: Floats) -> Gaussian:
    """Independent columns with these means and standard deviations."""
    return Gaussian(mean, scale, np.empty((len(mean), 0)), np.empty(0), rank=len(mean))
