from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import ElasticNet, Lasso

from lib.regularization import (
    coordinate_states,
    elastic_net,
    lasso,
    lasso_lam_max,
    lasso_path,
    ridge,
    soft_threshold,
)
from tests.algorithms.regression import each_size  # noqa: F401

pytestmark = pytest.mark.usefixtures("each_size")


def correlated(n, d, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(2, 1, (n, d)) + rng.normal(size=(n, 1))
    return X, X[:, :3] @ [3, -2, 1] + rng.normal(size=n)


def assert_optimal(X, y, lams):
    """The KKT conditions: no |xᵀr| / n exceeds λ, and it is λ sign(θ) where θ is not zero."""
    Z, target = X - X.mean(axis=0), y - y.mean()
    noise = 1e-8 * X.std(axis=0) * y.std() + 1e-300
    for lam, coef in zip(lams, lasso_path(X, y, lams), strict=True):
        pulls = Z.T @ (target - Z @ coef) / len(y)
        misses = np.where(
            coef == 0, np.abs(pulls) - lam, np.abs(pulls - lam * np.sign(coef))
        )
        assert np.all(misses <= 1e-7 * lam + noise)


@pytest.mark.parametrize("shape", [(60, 8), (12, 10), (15, 40)])
def test_the_lasso_coordinate_descent_and_scikit_learn_agree(shape):
    X, y = correlated(*shape)
    ours, theirs = lasso(X, y, 0.2), Lasso(0.2, tol=1e-13, max_iter=10**5).fit(X, y)
    states = list(islice(coordinate_states(X, y, 0.2), 400 * shape[1]))
    for fit in (ours, states[-1]):
        assert_allclose(fit.coef, theirs.coef_, atol=1e-7)
        assert_allclose(fit.intercept, theirs.intercept_, atol=1e-6)
        assert_array_equal(fit.coef == 0, theirs.coef_ == 0)
    assert np.diff([state.cost for state in states]).max() < 1e-12


@given(
    st.integers(0, 10**6),
    st.integers(2, 30),
    st.integers(3, 30),
    st.sampled_from(["plain", "ties", "units", "twins", "near twins"]),
)
def test_the_path_is_optimal(seed, n, d, kind):
    X, y = correlated(n, d, seed)
    rng = np.random.default_rng(seed)
    if kind == "ties":
        X, y = rng.integers(0, 2, (n, d)) * 1.0, rng.integers(0, 3, n) * 1.0
    elif kind == "units":
        X *= 10.0 ** rng.integers(-6, 6, d)
    elif kind == "twins":
        X[:, 1], X[:, 2] = -X[:, 0], (X[:, 0] + X[:, -1]) / 2
    elif kind == "near twins":
        X[:, 1] = X[:, 0] + 10.0 ** -rng.integers(4, 15) * rng.normal(size=n)
    assert_optimal(X, y, lasso_lam_max(X, y) * rng.permutation(np.logspace(0.1, -6, 25)))


def test_the_path_of_high_powers_is_optimal():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, (50, 1))
    y = np.sin(6 * x[:, 0]) + rng.normal(0, 0.2, 50)
    assert_optimal(x ** np.arange(1, 16), y, np.logspace(0, -8, 30))


@pytest.mark.parametrize(("d", "count"), [(100, 1), (101, 1), (15, 100), (15, 101)])
def test_both_sides_of_the_limits_on_coordinate_descent(d, count):
    X, y = correlated(60, d)
    assert_optimal(X, y, np.geomspace(0.1, 2, count))


def test_the_ends_of_the_path():
    X, y = correlated(40, 5)
    top = lasso_lam_max(X, y)
    assert [np.count_nonzero(c) for c in lasso_path(X, y, [top, 0.999 * top])] == [0, 1]
    assert_allclose(lasso(X, y, 0).coef, ridge(X, y, 0).coef)
    assert_array_equal(lasso(X, np.full(40, 0.1), 0).coef, 0)


def test_soft_threshold():
    assert_array_equal(soft_threshold([-3, -1, 0.5, 2], 1), [-2, 0, 0, 1])


@pytest.mark.parametrize("shape", [(30, 3), (5, 9)])
def test_a_missing_value_is_named(shape):
    X, y = correlated(*shape)
    X[3, 1] = np.nan
    with pytest.raises(ValueError, match=r"missing value .* row 3, column 1"):
        lasso(X, y, 1)


def test_a_negative_penalty_is_refused():
    with pytest.raises(ValueError, match="lam must be"):
        lasso(*correlated(10, 3), -0.1)


def test_a_negative_threshold_is_refused():
    with pytest.raises(ValueError, match="lam must be"):
        soft_threshold([1, -3], -1)


@pytest.mark.parametrize("shape", [(60, 8), (15, 40)])
@pytest.mark.parametrize("share", [0.05, 0.5, 0.99])
def test_the_elastic_net_agrees_with_scikit_learn(shape, share):
    X, y = correlated(*shape)
    ours = elastic_net(X, y, 0.2, share)
    theirs = ElasticNet(0.2, l1_ratio=share, tol=1e-13, max_iter=10**5).fit(X, y)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-7)
    assert_array_equal(ours.coef == 0, theirs.coef_ == 0)
    assert_allclose(elastic_net(X, y, 0.2, 0).coef, ridge(X, y, 0.2 * len(y)).coef)


@given(
    st.integers(0, 10**6),
    st.integers(2, 30),
    st.integers(3, 30),
    st.sampled_from(["plain", "units", "copies", "fill value"]),
    st.sampled_from([0, 0.01, 0.5, 1 - 1e-9]),
    st.sampled_from([1e-6, 1e-2, 1, 100]),
)
def test_the_elastic_net_meets_its_kkt_conditions(seed, n, d, kind, share, lam):
    X, y = correlated(n, d, seed)
    if kind == "units":
        X *= np.logspace(-4, 4, d)
    elif kind == "copies":
        X[:, 1], X[:, 2] = X[:, 0], 7
    elif kind == "fill value":
        X[0, 0] = 1e20
    coef = elastic_net(X, y, lam, share).coef
    Z, l1 = X - X.mean(axis=0), lam * share
    g = Z.T @ (y - y.mean() - Z @ coef) / n - (lam - l1) * coef
    misses = np.where(coef == 0, np.abs(g) - l1, np.abs(g - l1 * np.sign(coef)))
    assert np.all(misses <= 1e-7 * (lam + X.std(axis=0) * y.std()))


@pytest.mark.parametrize("share", [-0.1, 1.1, np.nan, "half"])
def test_a_bad_l1_share_is_named(share):
    with pytest.raises(ValueError, match="l1_share"):
        elastic_net(*correlated(10, 3), 1, share)
