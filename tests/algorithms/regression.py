"""What the tests of lib.regularization share."""

from fractions import Fraction

import numpy as np
import pytest

from lib import linalg
from lib.regularization import inputs


@pytest.fixture(scope="module", params=[np.inf, 0], ids=["plain", "fast"])
def each_size(request):
    """Run a test as if its input were small, and again as if it were large."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inputs, "LARGE_FIT", request.param)
        patch.setattr(linalg, "LARGE_ELIMINATION", request.param)
        yield


def exact_ridge(X, y, lam):
    """A vanishing λ stands for the shortest solution."""
    l2 = (Fraction(lam) or Fraction(1, 10**150)) / len(y)
    return exact_for_signs(X, y, np.ones(X.shape[1]), 0, l2)[1]


def exact_for_signs(X, y, signs, l1, l2):
    """The elastic net's b, θ and Xᵀr / n − l2 θ for these signs, by Gauss–Jordan in rational numbers."""
    table = np.vectorize(Fraction, otypes=[object])(np.column_stack([X, y]))
    table = table - (mean := table.sum(axis=0) / len(table))
    products, used = table[:, :-1].T @ table / len(y), np.flatnonzero(signs)
    products[range(len(signs)), range(len(signs))] += Fraction(l2)
    system, coef = products[used][:, [*used, -1]], np.zeros(len(signs), object)
    system[:, -1] -= [Fraction(l1 * sign) for sign in signs[used]]
    for j in range(len(system)):
        pivot = system[j] / system[j, j]
        system -= np.outer(system[:, j], pivot)
        system[j] = pivot
    coef[used] = system[:, -1]
    pulls = products[:, -1] - products[:, :-1] @ coef
    return float(mean[-1] - mean[:-1] @ coef), coef.astype(float), pulls.astype(float)
