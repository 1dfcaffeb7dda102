"""Process monitoring by PCA: T² within the k leading components, and SPE outside them."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from lib.anomaly.gaussian import ROUNDING, Gaussian, fit_gaussian
from lib.anomaly.laws import chi_square_cut, f_cut
from lib.checks import Floats, as_count, as_matrix


@dataclass(frozen=True, eq=False)
class PCAMonitor:
    """What `fit_pca_monitor` returns. `components` has a row for each of the `variances`."""

    variances: Floats
    components: Floats = field(repr=False)
    Z: Floats = field(repr=False)  # the training rows, standardized
    columns: Gaussian = field(repr=False)  # their means, standard deviations and names

    def t2(self, X: ArrayLike) -> Floats:
        """Hotelling's T² = Σⱼ (vⱼᵀz)² / νⱼ for each row."""
        return (_standard(X, self.columns) @ self.components.T) ** 2 @ (1 / self.variances)

    def contributions(self, X: ArrayLike) -> Floats:
        """(n, d): the squared residual of each reading."""
        return _residuals(_standard(X, self.columns), self.components) ** 2

    def spe(self, X: ArrayLike) -> Floats:
        """The squared prediction error of each row: the sum of its contributions."""
        return self.contributions(X).sum(axis=1)

    def limits(self, false_alarm_rate: float) -> tuple[float, float]:
        """For T², by the F distribution. For SPE, by a scaled χ² fitted to held-out rows."""
        Z, (k, d), spe = self.Z, self.components.shape, np.full(len(self.Z), ROUNDING)
        for fold in np.array_split(np.arange(len(Z)), 5):
            fit = fit_gaussian(np.delete(Z, fold, axis=0), diagonal=True)
            rows = (Z - fit.mean) / np.where(
                fit.scale > 1e-6, fit.scale, 1
            )  # 1 if constant
            components = _leading(np.delete(rows, fold, axis=0), k)[1]
            spe[fold] += (_residuals(rows[fold], components) ** 2).sum(axis=1)
        h = max(round(2 / max(np.var(spe / spe.mean()), 2 / d)), 1)
        spe_limit = float(spe.mean()) * chi_square_cut(false_alarm_rate, h) / h
        return f_cut(false_alarm_rate, len(Z), k), spe_limit


def fit_pca_monitor(X: ArrayLike, k: int) -> PCAMonitor:
    """PCA of the standardized rows z, with SPE = ‖z − Σⱼ (vⱼᵀz) vⱼ‖² over k components.

    Lesson: chapters/anomaly/process.ipynb
    >>> fit_pca_monitor([[1, 1], [-1, -1]] * 3, k=1).spe([[3, 3], [1, -1]]).round(2)
    array([0., 2.])
    """
    Z = _standard(X, columns := fit_gaussian(X, diagonal=True))
    variances, components = _leading(Z, as_count(k, "k"))
    if k >= min(Z.shape[1], 0.8 * len(Z) - 1) or variances[-1] < ROUNDING:
        raise ValueError(f"k is {k}, which leaves no residual in these rows. Lower it.")
    return PCAMonitor(variances, components, Z, columns)


def _standard(X: ArrayLike, fit: Gaussian) -> Floats:
    return (as_matrix(X, columns=len(fit.mean), names=fit.names) - fit.mean) / fit.scale


def _leading(Z: Floats, k: int) -> tuple[Floats, Floats]:
    """The k largest eigenvalues of ZᵀZ / n, and their eigenvectors as rows."""
    is_tall = len(Z) > Z.shape[1]
    _, values, vectors = np.linalg.svd(Z.T @ Z if is_tall else Z, False, hermitian=is_tall)
    return (values if is_tall else values**2)[:k] / len(Z), vectors[:k]


def _residuals(Z: Floats, components: Floats) -> Floats:
    return Z - Z @ components.T @ components
