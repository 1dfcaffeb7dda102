"""Kernel density: a small Gaussian on every training row, p(x) = Σᵢ N(x; xᵢ, H) / n."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from lib.anomaly.fitting import as_training_rows, fit_gaussian
from lib.anomaly.gaussian import Gaussian, diagonal_gaussian
from lib.anomaly.moments import moments
from lib.anomaly.tiles import in_tiles
from lib.checks import Floats, as_points, as_positive
from lib.fast.distances import distance_blocks

# exp of less than this is lost in rounding when added to 1, so it is not worth computing.
NEGLIGIBLE = -37.0


@dataclass(frozen=True, eq=False)
class KernelDensity:
    """The kernel, whose `cov` is H, and the training rows in its whitened coordinates."""

    kernel: Gaussian
    centres: Floats = field(repr=False)

    def log_density(self, X: ArrayLike) -> Floats:
        """ln p(x) for each row, however far it is from the training rows."""
        points = self.kernel.whiten(as_points(X, columns=self.centres.shape[1]))
        sums = in_tiles(log_kernel_sum, points, self.centres)
        return sums + self.kernel.log_peak - np.log(len(self.centres))


def fit_kde(X: ArrayLike, bandwidth: float | None = None) -> KernelDensity:
    """A round kernel whose standard deviation is `bandwidth`, in the units of X.

    By default the kernel has the data's own shape, narrowed by Scott's factor
    n^(−1 / (d + 4)), so that the columns' units do not matter.
    """
    if bandwidth is None:
        X = as_training_rows(X)
        n, shape = len(X), fit_gaussian(X)
        d = X.shape[1] if shape.shrinkage else shape.rank
        factor = n ** (-1 / (d + 4)) * np.sqrt(n / (n - 1))
        kernel = replace(shape, scale=factor * shape.scale, cut=None)
    else:
        X = as_points(X)
        widths = np.full(X.shape[1], as_positive(bandwidth, "bandwidth"))
        kernel = diagonal_gaussian(moments(X).mean, widths)
    return KernelDensity(kernel, kernel.whiten(X))


def log_kernel_sum(points: Floats, centres: Floats) -> Floats:
    """ln Σᵢ exp(−½ ‖x − cᵢ‖²) for each point x, a block of centres at a time."""
    total = np.full(len(points), -np.inf)
    for _, terms in distance_blocks(points, centres):
        terms *= -0.5
        top = terms.max(axis=1)
        terms -= top[:, None]  # the largest term becomes exp(0), and cannot underflow
        kernels = np.exp(terms, out=np.zeros_like(terms), where=terms > NEGLIGIBLE)
        total = np.logaddexp(total, top + np.log(kernels.sum(axis=1)))
    return total
