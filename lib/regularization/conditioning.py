"""Keep the digits that XᵀX would lose when columns are nearly dependent, or hold huge values."""

from dataclasses import dataclass

import numpy as np

from lib.checks import Floats, Numbers
from lib.regularization.inputs import is_large

# Solving a system loses log₁₀(condition) of 16 digits. A method that corrects itself can lose more.
WELL_CONDITIONED, ILL_CONDITIONED = 1e5, 1e10


@dataclass(frozen=True, eq=False)
class Rotation:
    """New columns Z = (X − origin) V. V is orthonormal, so a fit to Z has the same cost as one to X."""

    Z: Floats
    V: Floats
    origin: Floats

    def restore(self, intercept: float, coef: Floats) -> tuple[float, Floats]:
        """The b and θ for X, from those for Z."""
        return float(intercept - self.origin @ (self.V @ coef)), self.V @ coef

    def then(self, other: "Rotation") -> "Rotation":
        """This one, followed by a rotation of its Z."""
        return Rotation(other.Z, self.V @ other.V, self.origin + self.V @ other.origin)


def solve(A: Floats, b: Floats) -> Floats:
    """A⁻¹b for a positive definite A, scaled to a unit diagonal so that no column's unit matters."""
    scale = np.sqrt(A.diagonal())
    return (np.linalg.solve(A / scale / scale[:, None], (b.T / scale).T).T / scale).T


def condition(A: Floats) -> float:
    """By how much `solve` magnifies errors, estimated from a random right-hand side."""
    errors = np.random.default_rng(0).normal(size=len(A))
    try:
        with np.errstate(divide="raise", invalid="raise"):
            scale = np.sqrt(A.diagonal())
            return float(np.linalg.norm(solve(A, errors * scale) * scale))
    except (np.linalg.LinAlgError, FloatingPointError):
        return np.inf


def small_entries(X: Numbers) -> Floats:
    """One of each column's smallest entries, to subtract. Subtracting a huge mean would erase the rest."""
    sample = X[:: len(X) // 256 + 1].astype(np.float64)
    return sample[np.abs(sample).argmin(axis=0), np.arange(X.shape[1])]


def remoteness(X: Numbers, share: float = 0.5) -> Floats:
    """Each entry's distance from a small one, over this quantile of its column's non-zero distances."""
    sizes = np.abs(X - small_entries(X))
    larger = (np.count_nonzero(sizes, axis=0) * (1 - share)).astype(int)
    usual = np.sort(sizes, axis=0)[-1 - larger, np.arange(X.shape[1])]
    return sizes / np.where(usual > 0, usual, 1)


def well_conditioned(X: Numbers, lam: float) -> Rotation:
    """X's own columns if their normal equation is safe to solve, and otherwise rotated ones."""
    (n, d), origin = X.shape, small_entries(X)
    C = (Z := X - origin) - Z.mean(axis=0)
    if n > d and condition(C.T @ C + lam * np.eye(d)) < WELL_CONDITIONED:
        return Rotation(Z, np.eye(d), origin)
    return rotated(X, np.ones(n))


def rotated(X: Numbers, weights: Floats) -> Rotation:
    """Well-conditioned columns, one for each direction in which the weighted rows vary.

    An SVD would treat all that is far below the largest entry as rounding error. Elimination keeps it.
    """
    sizes = np.abs(X, dtype=np.float64)
    lengths = sizes.sum(axis=1)
    origin = X[((lengths + np.median(lengths)) / weights).argmin()].astype(np.float64)
    if is_large(X) and np.ptp(weights) == 0:
        from lib.fast.householder import eliminate_after_qr

        return Rotation(*eliminate_after_qr(X - origin, sizes + np.abs(origin)), origin)
    return Rotation(*eliminate(X - origin, sizes + np.abs(origin), weights), origin)


def eliminate(A: Floats, sizes: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """A = ZVᵀ, from A = LU by complete pivoting on the weighted rows (Demmel and others, 1999).

    Each entry's rounding error goes with `sizes`, those of the numbers that it was computed from.
    """
    noise, L, U = sizes * (16 * np.finfo(float).eps * np.sqrt(sum(A.shape))), [], []
    while (signal := np.abs(A) * (np.abs(A) > noise)).any():
        i = (signal.max(axis=1) * weights).argmax()
        j = signal[i].argmax()
        is_usable = (signal[:, j] > 0) | (noise[:, j] * weights < signal[i, j] * weights[i])
        L.append(A[:, j] * is_usable)
        U.append(A[i] * (signal[i] > 0) / A[i, j])
        np.maximum(noise, np.outer(np.abs(L[-1] / A[i, j]), noise[i]), out=noise)
        np.maximum(noise, np.outer(noise[:, j], np.abs(U[-1])), out=noise)
        A -= np.outer(L[-1], U[-1])
        A[i], A[:, j] = 0, 0
        noise *= A != 0  # equal fill values cancel exactly
    lower, upper = np.reshape(L, (-1, len(A))).T, np.reshape(U, (-1, A.shape[1]))
    factor = np.linalg.cholesky(upper @ upper.T)
    return lower @ factor, np.linalg.solve(factor, upper).T
