"""Process monitoring by PCA: T² within the k leading components, and SPE outside them."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from lib.anomaly.gaussian import ROUNDING, Gaussian, as_training_rows, most_likely
from lib.checks import Floats, Numbers, as_count, as_points, column_names
from lib.distributions import chi_square_cut, f_cut


@dataclass(frozen=True, eq=False)
class PCAMonitor:
    """Both statistics are a Gaussian's Δ² = Σⱼ tⱼ² / νⱼ, in which an infinite νⱼ removes a term.

    T² has νⱼ = ∞ beyond the k components. The SPE has ∞ along them, and 1 beyond them.
    """

    variances: Floats
    components: Floats = field(repr=False)  # a row for each of the variances
    residual: Gaussian = field(repr=False)  # that of the SPE: it whitens a row into r
    rows: Numbers = field(repr=False)  # the training rows, for `limits`

    def t2(self, X: ArrayLike) -> Floats:
        """Hotelling's T² = Σⱼ (vⱼᵀz)² / νⱼ for each row."""
        within = replace(self.residual, variances=self.variances, rest=np.inf)
        return within.squared_distance(X)

    def contributions(self, X: ArrayLike) -> Floats:
        """(n, d): the squared residual of each reading."""
        X = as_points(X, columns=self.rows.shape[1], names=self.residual.names)
        return self.residual.whiten(X) ** 2

    def spe(self, X: ArrayLike) -> Floats:
        """The squared prediction error of each row: the sum of its contributions."""
        return self.residual.squared_distance(X)

    def limits(self, false_alarm_rate: float) -> tuple[float, float]:
        """For T², by the F distribution. For the SPE, by Box's g χ²ₕ, fitted to five held-out blocks."""
        X, (k, d), scale = self.rows, self.components.shape, self.residual.scale
        spe = np.full(len(X), ROUNDING)
        for fold in np.array_split(np.arange(len(X)), 5):
            fit = _leading(np.delete(X, fold, axis=0), k)[1]
            # A column that varies only in the held-out rows takes its scale from all the rows.
            fit = replace(fit, scale=np.where(fit.scale > 1e-6 * scale, fit.scale, scale))
            spe[fold] += fit.squared_distance(X[fold])
        # h = 2a² / b, as a whole number from 1 to d. Then g = a / h keeps the mean a.
        h = max(round(2 / max(np.var(spe / spe.mean()), 2 / d)), 1)
        spe_limit = float(spe.mean()) * chi_square_cut(false_alarm_rate, h) / h
        return f_cut(false_alarm_rate, len(X), k), spe_limit


def fit_pca_monitor(X: ArrayLike, k: int) -> PCAMonitor:
    """PCA of the standardized rows z, with SPE = ‖z − Σⱼ (vⱼᵀz) vⱼ‖² over k components.

    Lesson: chapters/anomaly/process.ipynb
    >>> fit_pca_monitor([[1, 1], [-1, -1]] * 3, k=1).spe([[3, 3], [1, -1]]).round(2)
    array([0., 2.])
    """
    names, X = column_names(X), as_training_rows(X)
    variances, residual = _leading(X, as_count(k, "k"))
    # `limits` refits to four fifths of the rows, and needs a residual there too.
    if k >= min(X.shape[1], 0.8 * len(X) - 1) or variances[-1] <= ROUNDING:
        raise ValueError(f"k is {k}, which leaves no residual in these rows. Lower it.")
    return PCAMonitor(variances, residual.axes.T, replace(residual, names=names), X.copy())


def _leading(X: Numbers, k: int) -> tuple[Floats, Gaussian]:
    """The k largest eigenvalues of the correlation matrix, and the Gaussian that ignores their axes."""
    fit, varies = most_likely(X)
    variances = fit.variances * (varies @ fit.axes**2)  # a constant column is no component
    top = np.argsort(-variances)[:k]
    ignored = np.full(len(top), np.inf)
    return variances[top], Gaussian(fit.mean, fit.scale, fit.axes[:, top], ignored)
