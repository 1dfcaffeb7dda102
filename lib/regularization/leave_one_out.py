"""Exact leave-one-out errors of ridge regression, for many λ from one decomposition.

Row i's residual under a fit to the other rows is rᵢ / (1 − hᵢ): its residual under the fit to all
rows, over one minus its leverage.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lib.checks import Floats, Numbers
from lib.fast.blocks import row_blocks, squared_norms
from lib.fast.gram import on_own_threads, sum_about
from lib.preprocessing.scaling import centred
from lib.regularization.inputs import as_lams, as_unread_examples
from lib.regularization.least_squares import Solution, by_normal_equation, by_svd
from lib.regularization.models import LinearModel
from lib.regularization.moments import moments, row_eigenvectors, row_products
from lib.regularization.spectrum import spectrum

# The largest factor by which rounding errors may grow: it leaves eight digits.
MOST_GROWTH = 1e8


@dataclass(frozen=True, eq=False)
class RidgeCV:
    """The best λ, the mean squared leave-one-out error of each λ, and the fit with the best."""

    lam: float
    errors: Floats
    model: LinearModel

    def predict(self, X: ArrayLike) -> Floats:
        """The best fit's predictions, so that `ridge_cv` can itself be cross-validated."""
        return self.model.predict(X)


@on_own_threads
def ridge_cv(X: ArrayLike, y: ArrayLike, lams: ArrayLike) -> RidgeCV:
    """Choose among `lams` by leaving out each row in turn. X is used as given, unscaled."""
    X, y = as_unread_examples(X, y)
    lams = as_lams(lams)
    if len(X) < 2:
        raise ValueError("X has one row, and leaving one out needs at least two.")
    y, y_mean = centred(y)
    quick = _from_columns if len(X) > X.shape[1] + 1 else _from_rows
    errors, (mean, coef) = quick(X, y, lams) or _from_svd(X, y, lams)
    model = LinearModel(float(y_mean - mean @ coef), coef)
    return RidgeCV(float(lams[errors.argmin()]), errors, model)


def residuals_and_slack(
    scores: Floats, y: Floats, coefs: Floats, weights: Floats, n: int
) -> tuple[Floats, Floats]:
    """r and 1 − h for some rows (down) and each λ (across).

    `scores` holds the rows of XV, `weights` is 1 / (s² + λ), and `coefs` is Vᵀθ.
    """
    ones = np.ones((len(y), 1))
    # An extra column folds each subtraction into the matrix product.
    residuals = np.hstack([scores, y[:, None]]) @ np.vstack(
        [-coefs, np.ones(coefs.shape[1])]
    )
    slack = np.hstack([scores**2, ones]) @ np.vstack(
        [-weights, np.full(weights.shape[1], 1 - 1 / n)]
    )
    return residuals, slack


def _from_columns(X: Numbers, y: Floats, lams: Floats) -> tuple[Floats, Solution] | None:
    """By the eigenvectors of XᵀX, unless that would lose too many digits."""
    sums = moments(X, y)
    squares, V = np.linalg.eigh(sums.gram)
    lowest, highest = squares[[0, -1]] + lams.min()
    if lowest * MOST_GROWTH <= highest:
        return None
    weights = 1 / (squares[:, None] + lams)
    coefs = weights * (sums.cross @ V)[:, None]

    def squared_misses(rows: slice, block: Floats) -> Floats:
        scores, targets, totals = block @ V, y[rows], np.zeros(len(lams))
        for part in row_blocks(len(scores), 2 * len(lams)):
            residuals, slack = residuals_and_slack(
                scores[part], targets[part], coefs, weights, len(X)
            )
            if slack[:, lams.argmin()].min() * lowest * MOST_GROWTH <= highest:
                return totals + np.inf
            residuals /= slack
            totals += squared_norms(residuals.T)
        return totals

    totals = sum_about(X, sums.mean, squared_misses)
    if np.isinf(totals).any():
        return None
    best = lams[totals.argmin()]
    return totals / len(X), by_normal_equation(X, y, best, sums) or by_svd(X, y, best)


def _from_rows(X: Numbers, y: Floats, lams: Floats) -> tuple[Floats, Solution] | None:
    """By the eigenvectors of XXᵀ, unless that would lose too many digits."""
    Z, mean, products = row_products(X)
    squares, U = row_eigenvectors(products)
    if (squares[0] + lams.min()) * MOST_GROWTH <= squares[-1] + lams.min():
        return None
    errors = np.mean(_free_misses(U, y @ U, 1 / (squares[:, None] + lams)) ** 2, axis=0)
    weights = U @ (U.T @ y / (squares + lams[errors.argmin()]))
    return errors, (mean, (weights - weights.mean()) @ Z)


def _from_svd(X: Numbers, y: Floats, lams: Floats) -> tuple[Floats, Solution]:
    parts, n = spectrum(X), len(X)
    weights, along = 1 / (parts.s[:, None] ** 2 + lams), y @ parts.U
    is_free = _fitted_freely(parts.U)
    totals = squared_norms(_free_misses(parts.U[is_free], along, weights).T)
    others, coefs = np.flatnonzero(~is_free), weights * (parts.s * along)[:, None]
    for block in row_blocks(len(others), 2 * len(lams)):
        rows = others[block]
        residuals, slack = residuals_and_slack(
            parts.U[rows] * parts.s, y[rows], coefs, weights, n
        )
        # With a leverage of 1 the shortcut is 0 / 0.
        for i in np.flatnonzero(slack.min(axis=1) * MOST_GROWTH < 1):
            residuals[i], slack[i] = _by_refitting(X, y, lams, rows[i]), 1
        totals += squared_norms((residuals / slack).T)
    return totals / n, (parts.mean, parts.ridge_coefs(y, lams[[totals.argmin()]])[:, 0])


def _fitted_freely(U: Floats) -> NDArray[np.bool_]:
    """Rows that least squares fits whatever their target. Tall data has few, and is not searched."""
    n, rank = U.shape
    if n > 2 * rank + 1:
        return np.zeros(n, bool)
    out_of_reach = np.linalg.qr(np.column_stack([np.ones(n), U]), "complete")[0][
        :, rank + 1 :
    ]
    return squared_norms(out_of_reach) < 1e-24


def _free_misses(U: Floats, along: Floats, weights: Floats) -> Floats:
    """r / (1 − h) for such rows of U, where `along` is Uᵀy. Both have a factor λ, which cancels."""
    return U @ (weights * along[:, None]) / (U**2 @ weights)


def _by_refitting(X: Numbers, y: Floats, lams: Floats, row: int) -> Floats:
    parts = spectrum(np.delete(X, row, axis=0))
    others, y_mean = centred(np.delete(y, row))
    return y[row] - y_mean - (X[row] - parts.mean) @ parts.ridge_coefs(others, lams)
