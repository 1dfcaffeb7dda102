"""XᵀX and Xᵀy of centred data, in one pass and without a copy of X; and solving with them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike
from scipy.linalg import lapack

from lib.checks import Floats, Numbers, require_sound
from lib.fast.blocks import shifted
from lib.fast.gram import centred_products, rough_centre

# Solving with XᵀX loses log₁₀(condition) of a float's 16 digits.
WELL_CONDITIONED = 1e5


@dataclass(frozen=True, eq=False)
class Moments:
    """The point that sums were taken about, the column means, and XᵀX and Xᵀy after centring."""

    origin: Floats
    mean: Floats
    gram: Floats
    cross: Floats


def moments(X: Numbers, y: Floats, dtype: DTypeLike = np.float64) -> Moments:
    """The moments of X with a y that is already centred, each block multiplied out in `dtype`."""
    origin = rough_centre(X)
    return Moments(origin, *centred_products(X, origin, y, dtype))


@np.errstate(invalid="ignore", over="ignore")
def row_products(X: Numbers) -> tuple[Floats, Floats, Floats]:
    """X moved near to the origin, the column means, and XXᵀ after centring."""
    origin = rough_centre(X)
    Z = shifted(X, origin) if origin.any() else np.asarray(X, float)
    products = Z @ Z.T
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    mean = origin + np.ones(len(Z)) @ Z / len(Z)
    require_sound(X, mean, products.diagonal())
    return Z, mean, products


def row_eigenvectors(products: Floats) -> tuple[Floats, Floats]:
    """The s², rising, and the U of centred X, from XXᵀ: n − 1 of each."""
    # Centring leaves nothing along (1, …, 1). A negative eigenvalue puts it first, to be dropped.
    squares, U = np.linalg.eigh(products - (products.trace() or 1) / len(products) ** 2)
    return squares[1:], U[:, 1:]


class Cholesky:
    """A symmetric A as D RᵀR D, where R is triangular and the diagonal D takes out the units.

    `condition` estimates the condition number of RᵀR. It is infinite unless A is positive definite.
    """

    def __init__(self, A: Floats) -> None:
        self.condition = np.inf
        if A.diagonal().min() <= 0:
            return
        self.scale = np.sqrt(A.diagonal())
        unitless = A / self.scale / self.scale[:, None]
        try:
            # NumPy's own LAPACK: SciPy's threads would compete with those of the last product.
            self.upper = np.linalg.cholesky(unitless).T
        except np.linalg.LinAlgError:
            return
        reciprocal, _ = lapack.dpocon(self.upper, np.abs(unitless).sum(axis=0).max())
        self.condition = 1 / reciprocal if reciprocal > 0 else np.inf

    def solve(self, b: Floats) -> Floats:
        """A⁻¹b."""
        return lapack.dpotrs(self.upper, b / self.scale)[0] / self.scale


def plus_diagonal(A: Floats, amount: float | Floats) -> Floats:
    """A + λI, as a new array."""
    total = A.copy()
    total.flat[:: len(A) + 1] += amount
    return total
