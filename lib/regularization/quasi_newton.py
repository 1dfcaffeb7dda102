"""Logistic regression on large data by L-BFGS, which learns the curvature from its own steps.

A Newton step costs nd², and one of these costs nd. A sample of the rows supplies the start, and a first
guess at the curvature.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from lib.checks import Floats, Numbers
from lib.fast.blocks import sum_of_blocks, take_rows
from lib.fast.gram import WIDEST, effort, rough_centre, sum_about
from lib.progress import counted
from lib.regularization.costs import log_loss, log_loss_curvature, log_loss_slope
from lib.regularization.models import LogisticModel
from lib.regularization.moments import Cholesky, plus_diagonal
from lib.regularization.newton import ILL_CONDITIONED, ROUNDING, constant_start

# The share of the cost that may be left to gain: in the end, and in a fit that is only a start.
FINISHED, ROUGH = 1e-13, 1e-3
MOST_STEPS, MEMORY, MOST_HALVINGS = 500, 30, 30
THINNING, ROWS_A_COLUMN, FEWEST_ROWS = 10, 12, 1500
# A Hessian of m rows takes about as long as md / (n × this) steps.
HESSIAN_SPEED = 60
MOST_STEPS_A_HESSIAN = 25

Solve = Callable[[Floats], Floats]
History = deque[tuple[Floats, Floats]]
"""Recent steps, each with the change that it made to the gradient."""


def quasi_newton(X: Numbers, y: Floats, lam: float) -> LogisticModel | None:
    """The fit for λ > 0, or None if it cannot be reached this way."""
    origin = rough_centre(X)
    w = _minimize(_Problem(X, y, lam, origin), FINISHED)
    return None if w is None else LogisticModel(float(w[0] - origin @ w[1:]), w[1:])


class _Problem:
    """n times the cost, as a function of w = (b, θ), with X measured from `origin`."""

    def __init__(self, X: Numbers, y: Floats, lam: float, origin: Floats) -> None:
        self.X, self.y, self.lam, self.origin = X, y, lam, origin
        n, d = X.shape
        self.lams, self.constant = constant_start(y, lam, d)
        self.sample_size = min(n, max(n // THINNING, ROWS_A_COLUMN * d, FEWEST_ROWS))
        self.z = np.empty(n)
        self.rng = np.random.default_rng(0)

    def evaluate(self, w: Floats) -> tuple[float, Floats]:
        """The value and the gradient, in one pass over X. The scores are kept."""

        def of_block(rows: slice, block: Floats) -> Floats:
            z = self.z[rows] = block @ w[1:] + w[0]
            slopes = log_loss_slope(z, self.y[rows])
            value = log_loss(z, self.y[rows]).sum()
            return np.concatenate([(value, slopes.sum()), slopes @ block])

        sums = sum_about(self.X, self.origin, of_block, widest=len(w) // 4 + 1)
        return float(sums[0] + self.lams @ w**2 / 2), sums[1:] + self.lams * w

    def start(self) -> Floats:
        """A rough fit to a sample of the rows, or else the best constant model."""
        share = self.sample_size / len(self.y)
        rows = np.flatnonzero(self.rng.random(len(self.y)) < share)
        if share > 0.25 or np.ptp(self.y[rows]) == 0:
            return self.constant
        sample = _Problem(
            take_rows(self.X, rows), self.y[rows], self.lam * share, self.origin
        )
        w = _minimize(sample, ROUGH)
        return self.constant if w is None else w

    def curvature(self) -> Solve | None:
        """Solve with the Hessian at the last scores, estimated from the rows that weigh most in it."""
        weights = log_loss_curvature(self.z)
        floor = weights.sum() / self.sample_size
        # A row below the floor is kept by chance, and then stands in for those that are not.
        rows = np.flatnonzero(self.rng.random(len(weights)) * floor < weights)
        if len(rows) == 0:
            return None
        roots, d = np.sqrt(np.maximum(weights[rows], floor))[:, None], self.X.shape[1]

        def of_block(block: slice) -> Floats:
            A = np.ones((len(roots[block]), d + 1))
            np.subtract(take_rows(self.X, rows[block]), self.origin, out=A[:, 1:])
            A *= roots[block]
            return A.T @ A

        hessian = sum_of_blocks(of_block, len(rows), WIDEST, effort(*self.X.shape))
        system = Cholesky(plus_diagonal(hessian, self.lams))
        return system.solve if system.condition <= ILL_CONDITIONED else None


def _minimize(problem: _Problem, tolerance: float) -> Floats | None:
    n, d = problem.X.shape
    price = (problem.sample_size + d) * d / (n * HESSIAN_SPEED)
    w = problem.start()
    value, gradient = problem.evaluate(w)
    history: History = deque(maxlen=MEMORY)
    solve, gain, is_slow, age = None, np.inf, True, np.inf
    for _ in counted(iter(range(MOST_STEPS)), "step"):
        # Buy a new Hessian once slow steps have cost about as much as it would.
        if is_slow and age > price / 2 and price <= MOST_STEPS_A_HESSIAN:
            if (solve := problem.curvature()) is None:
                return None
            history.clear()
            age = 0
        step = -_two_loops(gradient, history, solve or _guess(problem.lam, history))
        last_gain, gain = gain, float(-gradient @ step)
        is_slow, age = gain > last_gain / 8, age + 1
        # Without a Hessian, only the penalty's curvature is certain.
        if gain <= tolerance * value and (
            solve or gradient @ gradient <= 100 * tolerance * value * problem.lam
        ):
            return w + step
        for _ in range(MOST_HALVINGS):
            lower, new_gradient = problem.evaluate(w + step)
            if lower <= value * (1 + ROUNDING):
                break
            step /= 2
        else:
            return None
        if step @ (new_gradient - gradient) > 0:
            history.append((step, new_gradient - gradient))
        w, value, gradient = w + step, lower, new_gradient
    return None


def _guess(lam: float, history: History) -> Solve:
    """One curvature for all directions: that along the last step."""
    if not history:
        return lambda gradient: gradient / (np.linalg.norm(gradient) + lam)
    step, change = history[-1]
    return lambda gradient: gradient * (step @ change) / (change @ change)


def _two_loops(gradient: Floats, history: History, solve: Solve) -> Floats:
    """H⁻¹g, where H is `solve`'s matrix, corrected to fit the history."""
    shares = []
    for step, change in reversed(history):
        shares.append(step @ gradient / (step @ change))
        gradient = gradient - shares[-1] * change
    direction = solve(gradient)
    for (step, change), share in zip(history, reversed(shares), strict=True):
        direction = direction + (share - change @ direction / (step @ change)) * step
    return direction
