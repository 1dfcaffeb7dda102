"""What the tests of lib.regularization share."""

from fractions import Fraction

import numpy as np
import pytest

from lib.regularization import inputs


@pytest.fixture(scope="module", params=[np.inf, 0], ids=["plain", "fast"])
def each_size(request):
    """Run a test as if its input were small, and again as if it were large."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inputs, "LARGE_FIT", request.param)
        yield


def exact_ridge(X, y, lam):
    """Gauss–Jordan in rational numbers. A vanishing λ stands for the shortest solution."""
    table = np.vectorize(Fraction, otypes=[object])(np.column_stack([X, y]))
    table = table - table.sum(axis=0) / len(table)
    system = table[:, :-1].T @ table
    for j in range(len(system)):
        system[j, j] += Fraction(lam) or Fraction(1, 10**150)
    for j in range(len(system)):
        pivot = system[j] / system[j, j]
        system -= np.outer(system[:, j], pivot)
        system[j] = pivot
    return system[:, -1].astype(float)
