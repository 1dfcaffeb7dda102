"""Least squares on a set of columns that grows and shrinks by one at a time."""

import math

import numpy as np

from lib.checks import Floats, Indices
from lib.fast.blocks import squared_norms

# A column with less than this share of its length outside the others' span depends on them.
DEPENDENT = 1e-11
# A column that is at most this many times longer than that part magnifies no rounding error much.
MILD = 10


class ActiveSet:
    """The lasso's solution for all λ, supposing that the non-zero coefficients and signs are these.

    With t = nλ, the members' coefficients are `coefs[0] + t * coefs[1]`, and all columns' products
    with the residuals are `pulls[0] + t * pulls[1]`.

    The rows of `basis` are orthonormal and span the members' columns, and `recipes` says how to mix
    each from those columns. Coefficients and pulls are sums with a term for each such row.
    """

    def __init__(self, columns: Floats, y: Floats) -> None:
        """`columns` has a row for each column of X."""
        most = min(columns.shape)
        self.columns, self.y, self.size = columns, y, 0
        self.lengths = np.sqrt(squared_norms(columns))
        self._first_pulls = columns @ y
        self.pulls = np.stack([self._first_pulls, np.zeros(len(columns))])
        self._members, self._signs = np.empty(most, np.intp), np.empty(most)
        self.has = np.zeros(len(columns), bool)
        self._coefs = np.zeros((2, most))
        self._basis, self._recipes = np.empty((most, len(y))), np.zeros((most, most))

    @property
    def members(self) -> Indices:
        """Which columns are in the set."""
        return self._members[: self.size]

    @property
    def signs(self) -> Floats:
        """The sign of each member's coefficient."""
        return self._signs[: self.size]

    @property
    def coefs(self) -> Floats:
        """The members' coefficients at t = 0, and their rates of change."""
        return self._coefs[:, : self.size]

    def add(self, column: int, sign: float) -> bool:
        """Take a column in by Gram–Schmidt. False if it depends on the members."""
        k, basis = self.size, self._basis[: self.size]
        shares = basis @ self.columns[column]
        rest = self.columns[column] - shares @ basis
        length = math.sqrt(rest @ rest)
        if length < 0.1 * self.lengths[column]:  # cancellation: go over it again
            more = basis @ rest
            rest -= more @ basis
            shares += more
            length = math.sqrt(rest @ rest)
        if k == len(self._members) or length <= DEPENDENT * self.lengths[column]:
            return False
        self._basis[k] = rest / length
        self._recipes[k, :k] = shares @ self._recipes[:k, :k] / -length
        self._recipes[k, k] = 1 / length
        self._members[k], self._signs[k], self.size = column, sign, k + 1
        self.has[column] = True
        self._include(slice(k, k + 1))
        return True

    def remove(self, column: int) -> None:
        """Reflect the basis until only its last row uses this column, and drop that row."""
        k, place = self.size, int(np.argmax(self.members == column))
        mirror = self._recipes[:k, place].copy()
        mirror[-1] += np.copysign(np.linalg.norm(mirror), mirror[-1])
        mirror *= np.sqrt(2 / (mirror @ mirror))
        for rows in (self._basis[:k], self._recipes[:k, :k]):
            rows -= np.outer(mirror, mirror @ rows)
        # Taking back the row's share leaves its rounding errors behind. If large, start afresh.
        is_mild = abs(self._recipes[k - 1, place]) * self.lengths[column] < MILD
        if is_mild:
            self._include(slice(k - 1, k), -1)
        for table in (self._members, self._signs, self._recipes[:k], self._coefs):
            table[..., place] = table[..., k - 1]
            table[..., k - 1] = 0
        self.has[column], self.size = False, k - 1
        if not is_mild:
            self._coefs[:], self.pulls[0], self.pulls[1] = 0, self._first_pulls, 0
            self._include(slice(0, self.size))

    def _include(self, rows: slice, sign: int = 1) -> None:
        """Add these basis rows' share to the coefficients and the pulls, or take it back."""
        basis, recipes = self._basis[rows], self._recipes[rows, : self.size]
        amounts = np.array([basis @ self.y, -(recipes @ self.signs)]) * sign
        self._coefs[:, : self.size] += amounts.dot(recipes)
        if len(basis) == 1:
            self.pulls -= amounts * (self.columns @ basis[0])
        else:
            self.pulls -= [self.columns @ fitted for fitted in amounts @ basis]
