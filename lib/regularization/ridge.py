"""Ridge regression by the normal equation, and its exact leave-one-out errors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Numbers
from lib.linalg import WELL_CONDITIONED, solve, well_conditioned
from lib.preprocessing.scaling import centred
from lib.regularization.inputs import as_examples, as_lam, as_lams, is_large
from lib.regularization.models import LinearModel


def normal_equation(X: Floats, y: Floats, lam: float) -> tuple[float, Floats]:
    """b and θ from (XᵀX + λI) θ = Xᵀy, after centring."""
    (X, x_mean), (y, y_mean) = centred(X), centred(y)
    coef = solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)
    return float(y_mean - x_mean @ coef), coef


def ridge(X: ArrayLike, y: ArrayLike, lam: float) -> LinearModel:
    """Minimize J = (RSS + λ‖θ‖²) / 2n. Among ties, take the shortest θ.

    Lesson: chapters/regularization/ridge.ipynb
    >>> ridge([[-1], [1]], [0, 4], lam=2).coef.round(6)
    array([1.])
    """
    (X, y, names), lam = as_examples(X, y), as_lam(lam)
    if is_large(X):
        from lib.fast.normal_equations import refined_solution

        if solution := refined_solution(X, y, lam):
            return LinearModel(*solution, names=names)
    columns = well_conditioned(X, lam)  # Z is X shifted, and rotated if nearly dependent
    return LinearModel(*columns.restore(*normal_equation(columns.Z, y, lam)), names=names)


@dataclass(frozen=True, eq=False)
class RidgeCV:
    """The best λ, the mean squared leave-one-out error of each λ, and the fit with the best."""

    lam: float
    errors: Floats
    model: LinearModel

    def predict(self, X: ArrayLike) -> Floats:
        """The best fit's predictions, so that `ridge_cv` can itself be cross-validated."""
        return self.model.predict(X)


def ridge_cv(X: ArrayLike, y: ArrayLike, lams: ArrayLike) -> RidgeCV:
    """Choose λ by error = mean of (rᵢ / (1 − hᵢ))², from the residuals r and leverages h of one fit.

    Lesson: chapters/regularization/bias-variance.ipynb
    >>> ridge_cv([[0], [1], [2]], [0, 2, 4], [0, 0.5]).errors.round(6)
    array([0. , 1.5])
    """
    (points, y, names), lams = as_examples(X, y), as_lams(lams)
    n, d = points.shape
    if n < 2:
        raise ValueError("X has one row, and leaving one out needs at least two.")
    # Eight values of λ count as one fit. With n ≤ d + 1, every row may need a fit of its own.
    if is_large(points, fits=max(len(lams) // 8, 1) if n > d + 1 else n):
        from lib.fast.leave_one_out import eigenvector_cv

        errors, fit = eigenvector_cv(points, y, lams)
    else:
        errors, fit = leave_one_out_errors(points, y, lams), None
    best = float(lams[errors.argmin()])
    model = LinearModel(*fit, names=names) if fit else ridge(X, y, best)
    return RidgeCV(best, errors, model)


def leave_one_out_errors(X: Numbers, y: Floats, lams: Floats) -> Floats:
    """For each λ, the mean squared error on a row of the fit to all the other rows."""
    Z, target = centred(well_conditioned(X, lams.min()).Z)[0], centred(y)[0]
    gram, identity = Z.T @ Z, np.eye(Z.shape[1])
    residuals, leverages = np.empty((2, len(lams), len(y)))
    for k, lam in enumerate(lams):
        solved = Z @ solve(gram + lam * identity, identity)  # row i is (ZᵀZ + λI)⁻¹ zᵢ
        residuals[k] = target - Z @ (target @ solved)  # y − Zθ
        leverages[k] = 1 / len(y) + np.einsum("ij,ij->i", solved, Z)  # row by row products
    # Near a leverage of 1 the formula is 0 / 0. Such a row gets its residual from a fit without it.
    for i in np.flatnonzero(leverages.max(axis=0) > 1 - 1 / WELL_CONDITIONED):
        rest, targets = well_conditioned(np.delete(X, i, 0), lams.min()), np.delete(y, i)
        fits = [rest.restore(*normal_equation(rest.Z, targets, lam)) for lam in lams]
        residuals[:, i], leverages[:, i] = [y[i] - b - X[i] @ coef for b, coef in fits], 0
    return np.mean((residuals / (1 - leverages)) ** 2, axis=1)
