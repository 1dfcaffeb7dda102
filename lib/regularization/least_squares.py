"""Ridge regression, by the cheapest route that the data's conditioning allows."""

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Numbers
from lib.fast.gram import on_own_threads, sum_about
from lib.preprocessing.scaling import centred
from lib.regularization.inputs import as_lam, as_unread_examples
from lib.regularization.models import LinearModel
from lib.regularization.moments import (
    WELL_CONDITIONED,
    Cholesky,
    Moments,
    moments,
    plus_diagonal,
    row_products,
)
from lib.regularization.spectrum import spectrum

# Up to this condition number, one correction from the residuals wins back the lost digits.
REPAIRABLE = 1e7

# When float32 pays: from this many columns, with sums of squares well inside its range.
SINGLE_COLUMNS, SINGLE_RANGE, MOST_CORRECTIONS = 80, 1e25, 4

Solution = tuple[Floats, Floats]
"""The column means, and θ."""


@on_own_threads
def ridge(X: ArrayLike, y: ArrayLike, lam: float) -> LinearModel:
    """Minimize (RSS + λ‖θ‖²) / 2n. If λ = 0 leaves a choice, take the shortest θ."""
    X, y = as_unread_examples(X, y)
    lam = as_lam(lam)
    y, y_mean = centred(y)
    if len(X) > X.shape[1]:
        solution = in_single_precision(X, y, lam)
        solution = solution or by_normal_equation(X, y, lam, moments(X, y))
    else:
        solution = by_row_products(X, y, lam)
    mean, coef = solution or by_svd(X, y, lam)
    return LinearModel(float(y_mean - mean @ coef), coef)


def by_normal_equation(X: Numbers, y: Floats, lam: float, sums: Moments) -> Solution | None:
    """Solve (XᵀX + λI) θ = Xᵀy, unless that would lose too many digits."""
    system = Cholesky(plus_diagonal(sums.gram, lam))
    if system.condition > REPAIRABLE:
        return None
    coef = system.solve(sums.cross)
    if system.condition > WELL_CONDITIONED:
        coef += system.solve(_pulls(X, y, coef, sums)[1] - lam * coef)
    return sums.mean, coef


def in_single_precision(X: Numbers, y: Floats, lam: float) -> Solution | None:
    """For a large float32 X: form XᵀX in float32, at twice the speed, and correct θ in float64."""
    if X.dtype != np.float32 or X.shape[1] < SINGLE_COLUMNS:
        return None
    sums = moments(X, y, np.float32)
    sizes = np.r_[sums.gram.diagonal(), y @ y]
    if not np.all((sizes > 1 / SINGLE_RANGE) & (sizes < SINGLE_RANGE)):
        return None
    system = Cholesky(plus_diagonal(sums.gram, lam))
    if system.condition > WELL_CONDITIONED:
        return None
    coef = system.solve(sums.cross)
    for _ in range(MOST_CORRECTIONS):
        mean, pulls = _pulls(X, y, coef, sums)
        coef += (change := system.solve(pulls - lam * coef))
        # The share of θ that is still wrong is about the square of the share just corrected.
        if np.linalg.norm(change * system.scale) <= 3e-5 * np.linalg.norm(
            coef * system.scale
        ):
            return mean, coef
    return None


def by_row_products(X: Numbers, y: Floats, lam: float) -> Solution | None:
    """θ = Xᵀ(XXᵀ + λI)⁻¹y: the same θ from an n × n system, for more columns than rows."""
    Z, mean, products = row_products(X)
    # Centring makes XXᵀ singular along (1, …, 1). y has no part there, so any value will do.
    system = Cholesky(plus_diagonal(products + products.trace() / len(X) ** 2, lam))
    if system.condition > REPAIRABLE:
        return None
    coef, weights = np.zeros(X.shape[1]), np.zeros(len(X))
    for _ in range(1 + (system.condition > WELL_CONDITIONED)):
        residuals = y - Z @ coef - lam * weights
        change = system.solve(residuals - residuals.mean())
        weights += change
        coef += (change - change.mean()) @ Z
    return mean, coef


def by_svd(X: Numbers, y: Floats, lam: float) -> Solution:
    """Never forms XᵀX, so it works for any X, at several times the cost."""
    parts = spectrum(X)
    return parts.mean, parts.ridge_coefs(y, np.array([lam]))[:, 0]


def _pulls(X: Numbers, y: Floats, coef: Floats, sums: Moments) -> tuple[Floats, Floats]:
    """The column means, and Xᵀ(y − Xθ) after centring, from a fresh pass in float64."""
    targets = y + (sums.mean - sums.origin) @ coef

    def of_block(rows: slice, block: Floats) -> Floats:
        residuals = targets[rows] - block @ coef
        return np.array([np.ones(len(block)) @ block, residuals @ block])

    totals, pulls = sum_about(X, sums.origin, of_block)
    shift = totals / len(X)
    return sums.origin + shift, pulls - shift * (targets.sum() - totals @ coef)
