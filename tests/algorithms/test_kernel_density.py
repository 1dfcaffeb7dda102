import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats
from scipy.spatial.distance import cdist

from lib import anomaly, datasets


@pytest.mark.parametrize(
    ("n", "d", "bandwidth"),
    [
        (1, 1, 1),
        (30, 2, 0.5),
        (3000, 1, 0.01),
        (3000, 2, 0.05),
        (3000, 4, 2),
        (900, 30, 0.1),
    ],
)
def test_it_is_the_sum_over_all_rows_near_and_far(n, d, bandwidth):
    rng = np.random.default_rng(0)
    X, new = 1e6 + rng.normal(size=(n, d)), 1e6 + rng.standard_t(1.5, size=(800, d))
    sums = special.logsumexp(-cdist(new, X, "sqeuclidean") / (2 * bandwidth**2), axis=1)
    expected = sums - np.log(n) - d * np.log(2 * np.pi * bandwidth**2) / 2
    assert_allclose(anomaly.fit_kde(X, bandwidth).log_density(new), expected, 1e-8, 1e-8)


def test_the_default_kernel_is_scipys():
    X = datasets.iris()[0]
    expected = stats.gaussian_kde(X.T).logpdf(1.1 * X.T)
    assert_allclose(anomaly.fit_kde(X).log_density(1.1 * X), expected)


def test_memory_does_not_grow_with_the_number_of_pairs():
    X = np.random.default_rng(0).normal(size=(4000, 3))
    tracemalloc.start()
    anomaly.fit_kde(X).log_density(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 20


@pytest.mark.parametrize("large_job", [0, np.inf], ids=["fast", "plain"])
@pytest.mark.parametrize("fill", [-9999, 1e13, 9.97e36])
@pytest.mark.parametrize(("filled", "d"), [(1, 2), (350, 2), (20, 12)])
def test_it_is_exact_beside_fill_values(filled, d, fill, large_job, monkeypatch):
    monkeypatch.setattr(anomaly.kde, "LARGE_JOB", large_job)
    X, new = np.random.default_rng(0).normal(size=(2, 500, d))
    X[:filled, 1] = new[:filled, 1] = fill
    new[-1, 1], new[-2, 0] = 30, fill
    sums = special.logsumexp(-cdist(new, X, "sqeuclidean") / 0.18, axis=1)
    expected = sums - np.log(500) - d * np.log(2 * np.pi * 0.09) / 2
    assert_allclose(anomaly.fit_kde(X, 0.3).log_density(new), expected, 1e-8, 1e-8)


@pytest.mark.parametrize("fill", [-999, 9999, 9.97e36])
@pytest.mark.parametrize("cells", [([5], [1]), (range(12), [0, 1, 2] * 4)])
def test_fill_values_do_not_widen_the_default_kernel(cells, fill):
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(2, 500, 3)) * [1, 10, 0.1]
    X[:, 2], new[:, 2] = rng.random((2, 500)) < 0.1
    clean = anomaly.fit_kde(X).log_density(new)
    X[cells] = fill
    assert np.median(np.abs(anomaly.fit_kde(X).log_density(new) - clean)) < 0.05
