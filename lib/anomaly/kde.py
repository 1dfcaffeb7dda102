"""Kernel density: a small Gaussian on every training row."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from lib.anomaly.gaussian import LOG_2PI, Density, Gaussian, fit_gaussian
from lib.checks import Floats, Names, as_matrix, as_positive, column_names
from lib.distances import LARGE_JOB, squared_distances, widths
from lib.numerics import log_sum_exp

REMOTE = 10  # times a column's extent (see `widths`): about 25 standard deviations


@dataclass(frozen=True, eq=False)
class KernelDensity(Density):
    """p(x) = Σᵢ N(x; xᵢ, σ² I) / n. If there is a `shape`, it whitens all rows first.

    Lesson: chapters/anomaly/kernel.ipynb
    >>> KernelDensity(np.zeros((1, 1)), bandwidth=1).log_density([[0]]).round(3)
    array([-0.919])
    """

    centres: Floats = field(repr=False)
    bandwidth: float
    shape: Gaussian | None = field(default=None, repr=False)
    names: Names = field(default=None, kw_only=True)

    def log_density(self, X: ArrayLike) -> Floats:
        """ln p(x) for each row, however far it is from the training rows."""
        n, d = self.centres.shape
        X, log_peak = as_matrix(X, columns=d, names=self.names), -d * LOG_2PI / 2
        if self.shape:
            X, log_peak = self.shape.whiten(X), self.shape.log_peak
        if len(X) * self.centres.size > LARGE_JOB:
            from lib.fast.dual_tree import pruned_kernel_sum

            sums = pruned_kernel_sum(X, self.centres, self.bandwidth)
        else:
            exponents = -squared_distances(X, self.centres) / (2 * self.bandwidth**2)
            sums = log_sum_exp(exponents, axis=1)
        return sums + log_peak - d * np.log(self.bandwidth) - np.log(n)


def fit_kde(X: ArrayLike, bandwidth: float | None = None) -> KernelDensity:
    """Kernels with σ = `bandwidth`, or else with Scott's σ = n^(−1 / (d + 4)) on the whitened rows.

    Lesson: chapters/anomaly/kernel.ipynb
    >>> fit_kde([[0], [2]], bandwidth=1).log_density([[1], [5]]).round(2)
    array([-1.42, -6.11])
    """
    names, X = column_names(X), as_matrix(X)
    if bandwidth is not None:
        return KernelDensity(X.copy(), as_positive(bandwidth, "bandwidth"), names=names)
    # A remote value, such as the fill value 9999, keeps its kernel. For the shape, the median replaces it.
    median, reach = np.median(X, axis=0), REMOTE * widths(X)[:2].max(axis=0)
    n, shape = len(X), fit_gaussian(np.where(np.abs(X - median) > reach, median, X))
    d = X.shape[1] if shape.shrinkage else shape.rank  # dependent columns do not count
    scott = n ** (-1 / (d + 4)) * (n / (n - 1)) ** 0.5  # his covariance divides by n − 1
    return KernelDensity(shape.whiten(X), scott, shape, names=names)
