"""The lasso path by least angle regression (Efron, Hastie, Johnstone and Tibshirani, 2004).

While the non-zero coefficients and their signs stay the same, the solution is a straight line in λ.
It bends only where a column joins or leaves, and the next such kink can be calculated.
"""

from collections.abc import Iterator

import numpy as np

from lib.checks import Floats, Numbers
from lib.fast.blocks import squared_norms
from lib.fast.gram import centred_products
from lib.fast.semismooth_newton import semismooth_newton
from lib.linalg import condition, rotated, scaled_down, solve, split_huge
from lib.preprocessing.scaling import centred
from lib.progress import counted
from lib.regularization.lasso import ROUNDING

# The share by which two kinks, or a column and its projection on others, may differ and count as equal.
TIE = 1e-11
KINKS_A_COLUMN = 200


def lars_path(X: Numbers, y: Floats, lams: Floats, l2: float) -> tuple[Floats, Floats]:
    """b and θ for each λ, with the further penalty l2 ‖θ‖² / 2."""
    (n, d), (y, y_mean) = X.shape, centred(y)
    if n > d:
        mean, gram, cross = centred_products(X, y)
        if condition(gram) < 1e7:  # nine digits are left
            lower = np.asarray(np.linalg.cholesky(gram), np.float64)
            path = _path(lower, solve(gram, cross) @ lower, n * lams, n * l2)
            return y_mean - path @ mean, path
    huge, rest = split_huge(X)
    is_scaled = np.count_nonzero(huge.any(axis=0)) > 1
    Z, mean = centred(scaled_down(huge, rest) if is_scaled else X)
    # A tall table is replaced by a short one with the same dot products.
    R = np.asarray(np.linalg.qr(np.c_[Z, y], mode="r")).T if n > d else None
    rows, target = (Z.T, y) if R is None else (R[:d], R[d])
    path = _path(rows, target, n * lams, n * l2)
    intercepts = y_mean - path @ mean
    # The scaled table gave the signs. For those signs, the true one has a linear equation.
    for k in np.flatnonzero(path.any(axis=1) & is_scaled):
        columns = rotated(X[:, used := path[k] != 0], np.ones(n))
        (A, mean), signs = centred(columns.Z), np.sign(path[k, used]) @ columns.V
        w = solve(A.T @ A + n * l2 * np.eye(len(mean)), y @ A - n * lams[k] * signs)
        intercepts[k], path[k, used] = columns.restore(float(y_mean - mean @ w), w)
    return intercepts, path


def _path(columns: Floats, target: Floats, l1s: Floats, l2: float) -> Floats:
    """For each l1, the θ that minimizes RSS / 2 + l1 ‖θ‖₁ + l2 ‖θ‖² / 2. `columns` holds them as rows."""
    d = len(columns)
    if l2 > 0:
        fits = [semismooth_newton(columns, target, l1, l2) for l1 in l1s]
        if all(fit is not None for fit in fits):
            return np.array(fits)
        # The elastic net is a lasso with one more row for each column (Zou and Hastie, 2005).
        columns = np.hstack([columns, np.sqrt(l2) * np.eye(d)])
        target = np.r_[target, np.zeros(d)]
    active, path = ActiveSet(columns, target), np.zeros((len(l1s), d))
    waiting = list(np.argsort(l1s))
    for t in counted(_kinks(active), "kink"):
        while waiting and (wanted := l1s[waiting[-1]]) >= (1 - TIE) * t:
            at_zero, rate = active.coefs
            coef = at_zero + wanted * rate
            coef[coef * active.signs <= ROUNDING * np.abs(at_zero)] = 0
            path[waiting.pop(), active.members] = coef
        if not waiting:
            return path
    raise ValueError("The columns of X are too nearly dependent for this lam. Raise it.")


class ActiveSet:
    """The solution for every t = nλ, supposing that these are its non-zero coefficients and signs.

    They are `coefs[0] + t * coefs[1]`, and Xᵀ(residuals) is `pulls[0] + t * pulls[1]`. The rows of
    `basis` are an orthonormal basis of the members' columns, and equal `inverse` times those columns.
    """

    def __init__(self, columns: Floats, y: Floats) -> None:
        most = min(columns.shape)
        self.columns, self.y, self.lengths = columns, y, np.sqrt(squared_norms(columns))
        self.members, self.signs = np.empty(0, np.intp), np.empty(0)
        self.basis, self.inverse = np.empty((most, len(y))), np.zeros((most, most))
        self.coefs, self.pulls = np.zeros((2, 0)), np.outer([1, 0], columns @ y)

    def add(self, column: int, sign: float) -> bool:
        """Take a column in by Gram–Schmidt. False if it depends on the members."""
        k, rest, shares = len(self.members), self.columns[column], 0.0
        for _ in range(2):  # a second pass removes the first one's rounding errors
            more = self.basis[:k] @ rest
            rest, shares = rest - more @ self.basis[:k], shares + more
        length = (rest @ rest) ** 0.5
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
        amounts = np.array([self.basis[:k] @ self.y, -self.inverse[:k, :k] @ self.signs])
        self.pulls += amounts[:, -1:] * (self.columns @ self.basis[k - 1])
        self.inverse[:k, : k - 1] = self.inverse[:k, :k][:, stays]
        self.inverse[:k, k - 1] = 0
        self.members, self.signs = self.members[stays], self.signs[stays]
        self.coefs = amounts[:, :-1] @ self.inverse[: k - 1, : k - 1]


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
