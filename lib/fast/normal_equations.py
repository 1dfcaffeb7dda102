"""Ridge by the normal equations with iterative refinement (Björck, 1996), without a copy of X.

With more columns than rows, their dual form θ = Xᵀ(XXᵀ + λI)⁻¹y is the smaller system.
"""

import numpy as np

from lib.checks import Floats, Numbers
from lib.fast.gram import centred_products, own_threads, sum_about
from lib.linalg import ILL_CONDITIONED, WELL_CONDITIONED, condition, solve
from lib.preprocessing.scaling import centred


def refined_solution(
    X: Numbers, y: Floats, lam: float, moments: tuple[Floats, ...] = ()
) -> tuple[float, Floats] | None:
    """b and θ, or None if the system is too ill-conditioned to be corrected from its residuals."""
    with own_threads(X):
        (n, d), (y, y_mean) = X.shape, centred(y)
        if n > d:
            mean, products, left = moments or centred_products(X, y)
        else:
            (Z, mean), left = centred(X), y
            # Centring makes XXᵀ singular along (1, …, 1). y has no part there, so any value will do.
            products = Z @ Z.T
            products += products.trace() / n**2
        system = products + lam * np.eye(len(products))
        if (growth := condition(system)) > ILL_CONDITIONED:
            return None
        solution, coef = np.zeros(len(system)), np.zeros(d)
        for remaining in (0,) if growth < WELL_CONDITIONED else (2, 1, 0):
            solution += (change := solve(system, left))
            coef[:] += change if n > d else change @ Z
            if remaining and n > d:
                left = sum_about(X, mean, lambda rows, B: (y[rows] - B @ coef) @ B)
                left -= lam * coef
            elif remaining:
                left = centred(y - Z @ coef - lam * solution)[0]
        return float(y_mean - mean @ coef), coef
