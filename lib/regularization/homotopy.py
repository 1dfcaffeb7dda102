"""The lasso, exactly: follow its solution as λ falls from the value at which every coefficient is zero.

While the non-zero coefficients and their signs stay the same, the solution is a straight line in λ.
It bends only where a column joins or leaves, and the next such kink can be calculated.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Numbers, as_points
from lib.fast.gram import on_own_threads
from lib.preprocessing.scaling import centred
from lib.progress import counted
from lib.regularization.active_set import ActiveSet
from lib.regularization.inputs import as_examples, as_lam, as_lams, as_unread_examples
from lib.regularization.models import LinearModel
from lib.regularization.moments import WELL_CONDITIONED, Cholesky, moments

NOISE = 1e-14  # in a product of two unit vectors
TIE = 1 - 1e-11
KINKS_A_COLUMN = 200


@on_own_threads
def lasso(X: ArrayLike, y: ArrayLike, lam: float) -> LinearModel:
    """Minimize RSS / 2n + λ‖θ‖₁. Coefficients that the penalty removes are exactly zero."""
    X, y = as_unread_examples(X, y)
    y, y_mean = centred(y)
    mean, (coef,) = _follow(X, y, np.array([as_lam(lam)]))
    return LinearModel(float(y_mean - mean @ coef), coef)


@on_own_threads
def lasso_path(X: ArrayLike, y: ArrayLike, lams: ArrayLike) -> Floats:
    """The lasso's coefficients for each λ, in the order given: shape (len(lams), d)."""
    X, y = as_unread_examples(X, y)
    return _follow(X, centred(y)[0], as_lams(lams))[1]


def lasso_lam_max(X: ArrayLike, y: ArrayLike) -> float:
    """The smallest λ at which every coefficient is zero: the largest |Xᵀy| / n after centring."""
    X, y = as_examples(X, y)
    return float(np.abs(centred(y)[0] @ centred(X)[0]).max() / len(X))


def kinks(active: ActiveSet) -> Iterator[float]:
    """Each t = nλ, falling to 0, down to which `active` holds. It changes when the next is asked for."""
    noise = NOISE * active.lengths * np.linalg.norm(active.y)
    floor, t = noise.copy(), np.inf  # a pull below its floor does not count
    for _ in range(KINKS_A_COLUMN * min(active.columns.shape) + len(noise)):
        # A column joins when its pull reaches ±t, and leaves when its coefficient reaches 0.
        pulls, rates = active.pulls
        signs, sizes = np.sign(pulls), np.abs(pulls)
        room = 1 - signs * rates
        room[(sizes <= floor) | (room <= 0)] = np.inf
        times = sizes / room
        at_zero, rate = active.coefs * active.signs
        rate[rate <= 0] = np.inf
        times[active.members] = np.maximum(-at_zero, 0) / rate
        t = min(t, times[times.argmax()])
        yield t
        # Settling ties in favour of the lowest column rules out going round in circles.
        column = int((times >= TIE * t).argmax())
        if active.has[column]:
            active.remove(column)
            floor[:] = noise
        elif not active.add(column, signs[column]):
            floor[column] = np.inf
    raise ValueError(
        "The columns of X are too nearly dependent to follow the lasso down to this lam. Raise it."
    )


def _follow(X: Numbers, y: Floats, lams: Floats) -> tuple[Floats, Floats]:
    """The column means, and the coefficients at each λ."""
    mean, columns, target = _with_fewer_rows(X, y)
    active, path = ActiveSet(columns, target), np.zeros((len(lams), X.shape[1]))
    order = np.argsort(-lams)
    wanted, done = len(X) * lams[order], 0
    for t in counted(kinks(active), "kink"):
        if wanted[done] >= TIE * t:
            reached = int(np.count_nonzero(wanted >= TIE * t))
            at_zero, rate = active.coefs
            coefs = at_zero + wanted[done:reached, None] * rate
            coefs[coefs * active.signs <= NOISE * np.abs(at_zero)] = 0
            path[order[done:reached, None], active.members] = coefs
            if (done := reached) == len(lams):
                break
    return mean, path


def _with_fewer_rows(X: Numbers, y: Floats) -> tuple[Floats, Floats, Floats]:
    """The means, and short columns and a target with the same dot products as centred X and y."""
    n, d = X.shape
    if n <= 2 * d:
        Z, mean = centred(as_points(X))
        return mean, Z.T, y
    sums = moments(X, y)
    system = Cholesky(sums.gram)
    if system.condition <= 100 * WELL_CONDITIONED:
        R = system.upper * system.scale
        return sums.mean, np.ascontiguousarray(R.T), R @ system.solve(sums.cross)
    R = np.asarray(np.linalg.qr(np.column_stack([centred(X)[0], y]), mode="r"))
    return sums.mean, np.ascontiguousarray(R[:, :d].T), R[:, d]
