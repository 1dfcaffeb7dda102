"""The elastic net by semismooth Newton steps on its dual (Boschi, Reimherr and Chiaromonte, 2020).

The residuals r minimize ‖r − y‖² / 2 + ‖S(Xᵀr, l1)‖² / (2 l2), and θ = S(Xᵀr, l1) / l2. That function
is quadratic while the signs of θ stay the same, so a step that keeps them ends at the minimum.
"""

import numpy as np

from lib.checks import Floats
from lib.linalg import ILL_CONDITIONED, condition, solve
from lib.regularization.lasso import soft_threshold
from lib.regularization.logistic import step_length

MOST_STEPS = 200


def semismooth_newton(columns: Floats, y: Floats, l1: float, l2: float) -> Floats | None:
    """The θ that minimizes RSS / 2 + l1 ‖θ‖₁ + l2 ‖θ‖² / 2, or None if rounding hides it."""
    residuals, products = y, columns @ y
    # A small l2 gives the function sharp bends, so the steps begin with a larger one.
    ridge = max(l2, float(np.median(np.einsum("ij,ij->i", columns, columns))))

    def slope(t: float) -> float:
        by_penalty = soft_threshold(products + t * change, l1) @ change / ridge
        return float((residuals + t * step - y) @ step + by_penalty)

    for _ in range(MOST_STEPS):
        signs = np.sign(soft_threshold(products, l1))
        A, shifts, coef = columns[signs != 0], l1 * signs[signs != 0], np.zeros(len(signs))
        system = A @ A.T if len(A) <= len(y) else A.T @ A
        system += ridge * np.eye(len(system))
        if ridge < 1e-6 * system.trace() and condition(system) > ILL_CONDITIONED:
            return None
        if len(A) <= len(y):
            coef[signs != 0] = solve(system, A @ y - shifts)
        else:
            coef[signs != 0] = (A @ solve(system, ridge * y + shifts @ A) - shifts) / ridge
        change = columns @ (step := y - coef[signs != 0] @ A - residuals)
        if ridge == l2 and np.all(np.sign(soft_threshold(products + change, l1)) == signs):
            return coef
        if (t := step_length(slope)) < 1e-9:
            break
        residuals, products = residuals + t * step, products + t * change
        ridge = max(l2, ridge / 4) if t >= 0.5 else ridge
    return None
