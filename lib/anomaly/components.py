"""k Gaussians handled as one, so that a block of rows meets them all in one matrix product.

Rows come as the columns of a (d + 1, n) array whose last row is all ones. Subtracting a mean
and whitening is then a single linear map.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple, TypeVar

import numpy as np

from lib.anomaly.gaussian import LOG_2PI
from lib.checks import Floats, Numbers
from lib.fast.blocks import row_blocks
from lib.fast.threads import in_parallel

Result = TypeVar("Result")

# A share of exp(−200) changes no sum, and arithmetic on far smaller numbers is slow.
NEGLIGIBLE = -200.0


class Weighted(NamedTuple):
    """Each component's responsibility-weighted count (k,), mean (k, d) and covariance (k, d, d)."""

    counts: Floats
    means: Floats
    covs: Floats


@dataclass(frozen=True, eq=False)
class Components:
    """Weights (k,) and means (k, d), and each covariance as eigenvalues and eigenvectors."""

    weights: Floats
    means: Floats
    variances: Floats
    axes: Floats

    def joint(self, rows: Floats) -> tuple[Floats, Floats]:
        """ln πⱼ pⱼ(x), (k, n), and the rows as each component whitens them, (k, d, n)."""
        white = (self._whiteners @ rows).reshape(*self.means.shape, -1)
        joint = np.einsum("kdn,kdn->kn", white, white)
        joint *= -0.5
        joint += self.log_peaks[:, None]
        return joint, white

    def log_density(self, rows: Floats) -> Floats:
        """ln p(x), (n,)."""
        return np.hstack(
            self._in_blocks(lambda part: normalize(self.joint(part)[0])[0], rows)
        )

    def responsibilities(self, rows: Floats) -> Floats:
        """πⱼ pⱼ(x) / p(x), (k, n)."""
        return np.hstack(
            self._in_blocks(lambda part: normalize(self.joint(part)[0])[1], rows)
        )

    def expect(self, rows: Floats) -> tuple[float, Weighted]:
        """The E step: the log likelihood, and the weighted moments that the M step needs."""
        k, d = self.means.shape

        def sums(part: Floats) -> tuple[float, Floats, Floats]:
            joint, white = self.joint(part)
            log_density, responsibilities = normalize(joint)
            white *= responsibilities[:, None, :]
            cross = white.reshape(k * d, -1) @ part.T
            return log_density.sum(), responsibilities.sum(axis=1), cross

        parts = zip(*self._in_blocks(sums, rows), strict=True)
        log_likelihood, counts, cross = (reduce(np.add, each) for each in parts)
        # With the whitening undone, this is the weighted mean of (x − μ)(xᵀ, 1).
        about_old = self.roots @ cross.reshape(k, d, d + 1) / counts[:, None, None]
        moves = about_old[:, :, d]
        means = self.means + moves
        covs = about_old[:, :, :d] - moves[:, :, None] * means[:, None, :]
        return float(log_likelihood), Weighted(counts, means, (covs + covs.mT) / 2)

    def divergence(self, other: "Components") -> float:
        """KL(other ‖ self). If `other` is the next EM step, it gains at least this much a row."""
        k, d = self.means.shape
        linear = self._whiteners.reshape(k, d, d + 1)[:, :, :d]
        moves = (other.means - self.means)[:, :, None]
        white = linear @ np.concatenate([other.roots, moves], axis=2)
        each = (np.einsum("kij,kij->k", white, white) - d) / 2
        return float(other.weights @ (each + other.log_peaks - self.log_peaks))

    @cached_property
    def roots(self) -> Floats:
        """A matrix L for each component, with Σ = L Lᵀ."""
        return self.axes * np.sqrt(self.variances)[:, None, :]

    @cached_property
    def covs(self) -> Floats:
        """Σ, (k, d, d)."""
        return self.roots @ self.roots.mT

    @cached_property
    def log_peaks(self) -> Floats:
        """ln πⱼ pⱼ(μⱼ) for each component."""
        return np.log(self.weights) - (np.log(self.variances) + LOG_2PI).sum(axis=1) / 2

    def _in_blocks(self, work: Callable[[Floats], Result], rows: Floats) -> list[Result]:
        blocks = row_blocks(rows.shape[1], min(self.means.size // 2 + 1, 128))
        return in_parallel(work, (rows[:, block] for block in blocks))

    @cached_property
    def _whiteners(self) -> Floats:
        linear = self.axes.mT / np.sqrt(self.variances)[:, :, None]
        affine = np.concatenate([linear, -linear @ self.means[:, :, None]], axis=2)
        return affine.reshape(self.means.size, -1)


def normalize(joint: Floats) -> tuple[Floats, Floats]:
    """From ln πⱼ pⱼ(x), (k, n), to ln p(x) and the responsibilities. Overwrites `joint`."""
    top = joint.max(axis=0)
    joint -= top  # now the largest term is exp(0), so the sum cannot underflow
    np.exp(np.maximum(joint, NEGLIGIBLE, out=joint), out=joint)
    total = joint.sum(axis=0)
    joint /= total
    return top + np.log(total), joint


def as_columns(X: Numbers, origin: Floats, scale: Floats) -> Floats:
    """(X − origin) / scale, laid out as `Components` takes it."""
    rows = np.ones((X.shape[1] + 1, len(X)))
    for block in row_blocks(len(X), 4 * X.shape[1]):
        np.subtract(X[block].T, origin[:, None], out=rows[:-1, block])
    rows[:-1] /= scale[:, None]
    return rows
