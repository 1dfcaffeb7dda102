"""The lasso path by least angle regression (Efron, Hastie, Johnstone and Tibshirani, 2004).

While the non-zero coefficients and their signs stay the same, the solution is a straight line in λ.
It bends only where a column joins or leaves, and the next such kink can be calculated.
"""

import math
from collections.abc import Iterator

import numpy as np

from lib.checks import Floats, Numbers
from lib.fast.gram import centred_products
from lib.fast.semismooth_newton import semismooth_newton
from lib.preprocessing.scaling import centred
from lib.progress import counted
from lib.regularization.conditioning import condition, solve
from lib.regularization.lasso import ROUNDING, require_distinct_columns

# The share by which two kinks, or a column and its projection on others, may differ and count as equal.
TIE = 1e-11
KINKS_A_COLUMN = 200


def lars_path(X: Numbers, y: Floats, lams: Floats, l2: float) -> tuple[Floats, Floats]:
    """The column means, and θ for each λ, for a centred y and the further penalty l2 ‖θ‖² / 2."""
    (n, d), (mean, columns, target) = X.shape, _with_fewer_rows(X, y)
    if l2 > 0:
        fits = [semismooth_newton(columns, target, n * lam, n * l2) for lam in lams]
        if all(fit is not None for fit in fits):
            return mean, np.array(fits)
        # The elastic net is a lasso with one more row for each column (Zou and Hastie, 2005).
        columns = np.hstack([columns, np.sqrt(n * l2) * np.eye(d)])
        target = np.r_[target, np.zeros(d)]
    active, path = ActiveSet(columns, target), np.zeros((len(lams), d))
    waiting = list(np.argsort(lams))
    for t in counted(_kinks(active), "kink"):
        while waiting and (wanted := n * lams[waiting[-1]]) >= (1 - TIE) * t:
            at_zero, rate = active.coefs
            coef = at_zero + wanted * rate
            coef[coef * active.signs <= ROUNDING * np.abs(at_zero)] = 0
            path[waiting.pop(), active.members] = coef
        if not waiting:
            return mean, path
    raise ValueError("The columns of X are too nearly dependent for this lam. Raise it.")


class ActiveSet:
    """The solution for every t = nλ, supposing that these are its non-zero coefficients and signs.

    They are `coefs[0] + t * coefs[1]`, and Xᵀ(residuals) is `pulls[0] + t * pulls[1]`. The rows of
    `basis` are an orthonormal basis of the members' columns, and equal `inverse` times those columns.
    """

    coefs: Floats
    pulls: Floats

    def __init__(self, columns: Floats, y: Floats) -> None:
        most = min(columns.shape)
        self.columns, self.y, self.lengths = columns, y, np.linalg.norm(columns, axis=1)
        self.members, self.signs = np.empty(0, np.intp), np.empty(0)
        self.basis, self.inverse = np.empty((most, len(y))), np.zeros((most, most))
        self._recompute()

    def add(self, column: int, sign: float) -> bool:
        """Take a column in by Gram–Schmidt. False if it depends on the members."""
        k, rest, shares = len(self.members), self.columns[column], 0.0
        for _ in range(2):  # a second pass removes the first one's rounding errors
            more = self.basis[:k] @ rest
            rest, shares = rest - more @ self.basis[:k], shares + more
        length = math.sqrt(rest @ rest)
        if k == len(self.basis) or length <= TIE * self.lengths[column]:
            return False
        self.basis[k], row = rest / length, self.inverse[k, : k + 1]
        row[:k], row[k] = shares @ self.inverse[:k, :k] / -length, 1 / length
        self.members = np.append(self.members, column)
        self.signs = np.append(self.signs, sign)
        amounts = np.array([[self.basis[k] @ self.y], [-row @ self.signs]])
        self.coefs = np.hstack([self.coefs, np.zeros((2, 1))]) + amounts * row
        self.pulls -= amounts * (self.columns @ self.basis[k])
        return True

    def remove(self, column: int) -> None:
        """Reflect the basis (Householder) until only its last row uses this column, and drop that row."""
        k, stays = len(self.members), self.members != column
        normal = self.inverse[:k, stays.argmin()].copy()
        normal[-1] += np.copysign(np.linalg.norm(normal), normal[-1])
        normal *= np.sqrt(2 / (normal @ normal))
        for rows in (self.basis[:k], self.inverse[:k, :k]):
            rows -= np.outer(normal, normal @ rows)
        self.inverse[:k, : k - 1] = self.inverse[:k, :k][:, stays]
        self.inverse[:k, k - 1] = 0
        self.members, self.signs = self.members[stays], self.signs[stays]
        self._recompute()

    def _recompute(self) -> None:
        k = len(self.members)
        basis, inverse = self.basis[:k], self.inverse[:k, :k]
        amounts = np.array([basis @ self.y, -inverse @ self.signs])
        self.coefs, (fitted, rate) = amounts @ inverse, amounts @ basis
        self.pulls = np.array([self.columns @ (self.y - fitted), self.columns @ -rate])


def _kinks(active: ActiveSet) -> Iterator[float]:
    """Each t, falling to 0, down to which `active` holds. It changes when the next is asked for."""
    noise = ROUNDING * active.lengths * np.linalg.norm(active.y)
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
        yield (t := min(t, times.max()))
        # Settling ties in favour of the lowest column rules out a cycle.
        if (column := int((times >= (1 - TIE) * t).argmax())) in active.members:
            active.remove(column)
            floor[:] = noise
        elif not active.add(column, signs[column]):
            floor[column] = np.inf


def _with_fewer_rows(X: Numbers, y: Floats) -> tuple[Floats, Floats, Floats]:
    """The means, and short columns (as rows) and a target with the dot products of centred X and y."""
    n, d = X.shape
    if n > d:
        mean, gram, cross = centred_products(X, y)
        if condition(gram) < 1e7:  # nine digits are left
            lower = np.asarray(np.linalg.cholesky(gram), np.float64)
            return mean, lower, solve(gram, cross) @ lower
    require_distinct_columns(X)
    Z, mean = centred(X)
    if n <= d:
        return mean, Z.T, y
    R = np.asarray(np.linalg.qr(np.column_stack([Z, y]), mode="r"))
    return mean, np.ascontiguousarray(R[:, :d].T), R[:, d]
