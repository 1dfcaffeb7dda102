"""Ridge's leave-one-out errors for every λ from one eigendecomposition (Rifkin and Lippert, 2007)."""

import numpy as np

from lib.checks import Floats, Numbers
from lib.fast.blocks import row_blocks, squared_norms
from lib.fast.gram import centred_products, own_threads, sum_about
from lib.fast.normal_equations import refined_solution
from lib.linalg import WELL_CONDITIONED, condition
from lib.preprocessing.scaling import centred
from lib.regularization.ridge import leave_one_out_errors

MOST_GROWTH = 1e9  # of rounding errors: it leaves seven digits


def eigenvector_cv(
    X: Numbers, y: Floats, lams: Floats
) -> tuple[Floats, tuple[float, Floats] | None]:
    """The mean squared errors, and b and θ for the best λ unless its system is ill-conditioned."""
    with own_threads(X):
        target = centred(y)[0]
        moments = centred_products(X, target) if len(X) > X.shape[1] + 1 else ()
        errors = _tall(X, target, lams, moments) if moments else _wide(X, target, lams)
        if errors is None:  # the eigenvectors would lose too many digits
            return leave_one_out_errors(X, y, lams), None
        return errors, refined_solution(X, y, lams[errors.argmin()], moments)


def _tall(X: Numbers, y: Floats, lams: Floats, sums: tuple[Floats, ...]) -> Floats | None:
    (mean, gram, cross), n = sums, len(X)
    if not (parts := _inverses(gram, lams)):
        return None
    V, weights = parts
    # An extra row here, and an extra column below, fold each subtraction into a matrix product.
    to_residuals = np.vstack([-weights * (cross @ V)[:, None], np.ones(len(lams))])
    to_slack = np.vstack([-weights, np.full(len(lams), 1 - 1 / n)])
    is_isolated = np.zeros(n, bool)

    def squared_errors(rows: slice, block: Floats) -> Floats:
        scores = np.column_stack([block @ V, y[rows]])
        squares, totals = scores**2, np.zeros(len(lams))
        squares[:, -1] = 1
        slack = squares @ to_slack[:, lams.argmin()]
        is_isolated[rows] = lone = slack < 1 / WELL_CONDITIONED
        scores[lone], squares[lone, :-1] = 0, 0
        for part in row_blocks(len(scores), 2 * len(lams)):
            residuals = scores[part] @ to_residuals
            residuals /= squares[part] @ to_slack
            totals += squared_norms(residuals.T)
        return totals

    totals = sum_about(X, mean, squared_errors)
    for i in np.flatnonzero(is_isolated):  # its leverage is 1, so it is really left out
        others, y_mean = centred(np.delete(y, i))
        mean, gram, cross = centred_products(np.delete(X, i, axis=0), others)
        if not (parts := _inverses(gram, lams)):
            return None
        V, weights = parts
        totals += (y[i] - y_mean - ((X[i] - mean) @ V * (cross @ V)) @ weights) ** 2
    return totals / n


def _inverses(gram: Floats, lams: Floats) -> tuple[Floats, Floats] | None:
    """V and weights with (XᵀX + λₖI)⁻¹ = V diag(weights[:, k]) Vᵀ, whatever the columns' units."""
    lowest = gram + lams.min() * np.eye(len(gram))
    if condition(lowest) > MOST_GROWTH:
        return None
    scale = np.sqrt(lowest.diagonal())
    root = np.linalg.inv(np.linalg.cholesky(lowest) / scale[:, None]) / scale
    values, vectors = np.linalg.eigh(root @ root.T)
    if values[-1] * np.ptp(lams) > MOST_GROWTH * (1 + values[0] * np.ptp(lams)):
        return None
    return root.T @ vectors, 1 / (1 + np.outer(values, lams - lams.min()))


def _wide(X: Numbers, y: Floats, lams: Floats) -> Floats | None:
    """Here I − (the hat matrix) is λ(XXᵀ + λI)⁻¹, and the factor λ cancels in r / (1 − h)."""
    Z = centred(X)[0]
    # Centring leaves nothing along (1, …, 1). A negative eigenvalue puts it first, to be dropped.
    products = Z @ Z.T
    values, vectors = np.linalg.eigh(products - (products.trace() or 1) / len(X) ** 2)
    if (values[1] + lams.min()) * MOST_GROWTH <= values[-1]:
        return None
    U, weights = vectors[:, 1:], 1 / (values[1:, None] + lams)
    return np.mean((U @ (weights * (y @ U)[:, None]) / (U**2 @ weights)) ** 2, axis=0)
