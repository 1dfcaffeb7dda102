"""Fit a logistic regression, by whichever method suits the size of the data."""

import warnings
from collections import deque
from itertools import islice

from numpy.typing import ArrayLike

from lib.checks import ConvergenceWarning, as_count
from lib.fast.gram import on_own_threads
from lib.progress import counted
from lib.regularization.inputs import as_labelled, as_lam
from lib.regularization.models import LogisticModel
from lib.regularization.newton import newton_states
from lib.regularization.quasi_newton import quasi_newton


@on_own_threads
def logistic(X: ArrayLike, y: ArrayLike, lam: float, max_iter: int = 200) -> LogisticModel:
    """Minimize the mean log loss + λ‖θ‖² / 2n, for y of 0 and 1, in at most `max_iter` Newton steps.

    With λ = 0, separable classes have no minimum, and raise a ValueError.
    """
    (X, y), lam, steps = as_labelled(X, y), as_lam(lam), as_count(max_iter, "max_iter")
    if lam > 0 and not _suits_newton(*X.shape) and (model := quasi_newton(X, y, lam)):
        return model
    states = newton_states(X, y, lam)
    last = deque(counted(islice(states, steps + 1), "Newton step"), maxlen=1).pop()
    if next(states, None):
        message = f"The fit had not settled after max_iter={steps} steps. Raise it, or lam."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)  # past the decorator
    return LogisticModel(last.intercept, last.coef)


def _suits_newton(n: int, d: int) -> bool:
    """Its few steps beat many cheap ones on small data, and on few rows of many columns."""
    return n * (d + 10) ** 2 < 1e7 or (n <= d and n**2 < 60 * min(d, 50_000))
