import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.covariance import ledoit_wolf

from lib import anomaly
from tests.support import ROOT

seeds = st.integers(0, 10_000)


def correlated(n, d, seed=0):
    rng = np.random.default_rng(seed)
    return (
        rng.normal(size=(n, d)) @ (np.eye(d) + rng.normal(size=(d, d)) / (2 * d**0.5)) + 3
    )


@given(seeds, st.integers(1, 15), st.booleans())
def test_the_fit_agrees_with_scipy(seed, d, diagonal):
    X, new = np.split(correlated(70, d, seed), [60])
    cov = np.diag(X.var(axis=0)) if diagonal else np.atleast_2d(np.cov(X.T, bias=True))
    model = anomaly.fit_gaussian(X, diagonal)
    assert_allclose(model.cov, cov, atol=1e-12)
    expected = stats.multivariate_normal(X.mean(axis=0), cov).logpdf(new)
    assert_allclose(model.log_density(new), expected)
    assert_allclose(anomaly.gaussian_from(model.mean, cov).log_density(new), expected)


DENSITIES = {
    "full": anomaly.fit_gaussian,
    "diagonal": lambda X: anomaly.fit_gaussian(X, diagonal=True),
    "shrunk": anomaly.fit_shrunk_gaussian,
    "robust": anomaly.fit_robust_gaussian,
    "mixture": lambda X: anomaly.fit_mixture(X, 2),
    "kernel": anomaly.fit_kde,
}
every_density = pytest.mark.parametrize("fit", DENSITIES.values(), ids=DENSITIES)


@every_density
def test_units_and_offsets_change_only_the_jacobian(fit):
    X, units = correlated(200, 3), np.array([1e-30, 1, 1e20])
    X[:80] += 6
    moved = (X + np.array([0, 1e7, 0])) * units
    expected = fit(X).log_density(X) - np.log(units).sum()
    assert_allclose(fit(moved).log_density(moved), expected, atol=1e-4)


@every_density
@pytest.mark.parametrize("value", [0, 0.1, 1.7e9])
def test_a_stuck_sensor_that_moves_is_flagged(fit, value):
    X = np.insert(correlated(100, 2), 1, value, axis=1)
    model = fit(X)
    assert np.isfinite(model.log_density(X)).all()
    assert (
        model.log_density(X[:1] + np.array([0, 1, 0]))[0] < model.log_density(X).min() - 100
    )


@every_density
def test_a_broken_sum_is_flagged_and_the_input_is_left_alone(fit):
    X = correlated(100, 2) @ np.array([[1, 0, 1], [0, 1, 1]])
    X.flags.writeable = False
    model = fit(X)
    assert model.log_density(X[:1] + np.array([0, 0, 30]))[0] < model.log_density(X).min()


@every_density
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_narrow_types_give_what_float64_gives(fit, dtype):
    X = np.random.default_rng(0).integers(0, 256, (120, 2)).astype(dtype)
    assert_allclose(fit(X).log_density(X), fit(1.0 * X.astype(int)).log_density(X))


@every_density
def test_a_score_is_the_log_density_with_columns_matched_by_name(fit):
    X = correlated(80, 3) * [1, 10, 100]
    table = pd.DataFrame(X, columns=["load", "heat", "speed"])
    model = pickle.loads(pickle.dumps(fit(table)))
    assert_allclose(model.score(table[["speed", "load", "heat"]]), fit(X).log_density(X))
    with pytest.raises(ValueError, match="heat"):
        model.score(table.drop(columns="heat"))


@pytest.mark.parametrize("n", [3, 50])
def test_blame_matches_columns_by_name(n):
    table = pd.DataFrame(correlated(n, 4), columns=list("abcd"))
    model = anomaly.fit_gaussian(table)
    assert_allclose(model.blame(table[list("dcba")]), model.blame(table.to_numpy()))


@pytest.mark.parametrize("offset", [-3, 1e6])
@pytest.mark.parametrize(("n", "diagonal"), [(300, False), (300, True), (5, False)])
def test_the_fast_path_agrees_with_the_plain_one(n, diagonal, offset, monkeypatch):
    X, new = np.split(correlated(n + 50, 8) + offset, [n])
    X[:, 0] = new[:, 0] = 0.1
    plain = anomaly.fit_gaussian(X, diagonal)
    expected = plain.log_density(new)
    monkeypatch.setattr(anomaly.gaussian, "LARGE_TABLE", 0)
    fast = anomaly.fit_gaussian(X, diagonal)
    assert_allclose(fast.log_density(new), expected, atol=1e-6)
    assert fast.rank == plain.rank


def test_the_robust_fit_and_its_threshold_need_no_scipy():
    code = (
        "import sys; sys.modules['scipy'] = sys.modules['threadpoolctl'] = None\n"
        "from lib import anomaly; from lib.datasets.anomalies import motor\n"
        "anomaly.fit_robust_gaussian(motor()).log_epsilon(0.01)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_a_dependent_column_changes_no_distance_and_no_cut():
    X = correlated(50, 3)
    wider = np.column_stack([X, X[:, 0] - 2 * X[:, 2], np.full(50, 0.3)])
    plain, model = anomaly.fit_gaussian(X), anomaly.fit_gaussian(wider)
    assert_allclose(model.squared_distance(wider), plain.squared_distance(X), atol=1e-6)
    assert model.rank == 3 and model.cut(0.01) == plain.cut(0.01)


@pytest.mark.parametrize(("n", "d"), [(40, 6), (12, 12), (10, 40)])
def test_shrinkage_agrees_with_scikit_learn(n, d):
    X, new = np.split(correlated(n + 5, d), [n])
    spread = X.std(axis=0)
    correlation, shrinkage = ledoit_wolf(X / spread)
    model = anomaly.fit_shrunk_gaussian(X) if n > d else anomaly.fit_gaussian(X)
    assert_allclose(model.shrinkage, shrinkage)
    truth = stats.multivariate_normal(
        X.mean(axis=0), correlation * np.outer(spread, spread)
    )
    assert_allclose(model.cov, truth.cov, atol=1e-12)
    assert_allclose(model.log_density(new), truth.logpdf(new))


def test_very_wide_rows_need_no_square_matrix():
    X = np.random.default_rng(0).normal(size=(12, 20_000))
    tracemalloc.start()
    scores = anomaly.fit_gaussian(X[:10]).log_density([X[10], 2 * X[11]])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert -np.inf < scores[1] < scores[0] and peak < 20 * X.nbytes


@pytest.mark.parametrize(("n", "diagonal"), [(50, False), (50, True), (4, False)])
def test_blame_is_the_fall_in_distance_without_that_column(n, diagonal):
    model, row = anomaly.fit_gaussian(correlated(n, 6), diagonal), correlated(1, 6, 1)
    for j in range(6):
        rest = np.arange(6) != j
        gap = (row[0] - model.mean)[rest]
        without = gap @ np.linalg.solve(model.cov[np.ix_(rest, rest)], gap)
        assert_allclose(model.blame(row)[0, j], model.squared_distance(row)[0] - without)


@pytest.mark.parametrize(
    ("n", "d", "shared", "diagonal"),
    [
        (30, 20, 0.5, False),
        (8, 1, 0, False),
        (20, 10, 0, True),
        (30, 100, 0, True),
        (100, 30, 1, True),
        (1500, 5, 3, True),
    ],
)
def test_the_false_alarm_rate_holds_on_new_rows(n, d, shared, diagonal):
    rng, rates = np.random.default_rng(0), []
    for _ in range(200):
        X = rng.normal(size=(n + 300, d)) + shared * rng.normal(size=(n + 300, 1))
        model = anomaly.fit_gaussian(X[:n], diagonal)
        rates.append(np.mean(model.log_density(X[n:]) < model.log_epsilon(0.02)))
    assert 0.014 < np.mean(rates) < 0.028


@pytest.mark.parametrize("rate", [1e-100, 1e-20, 1e-4, 0.025, 0.5, 0.99, 0.999999])
@pytest.mark.parametrize("d", [1, 2, 5, 57, 3000, 100_000])
def test_the_cuts_agree_with_scipy(rate, d):
    assert_allclose(anomaly.chi_square_cut(rate, d), stats.chi2.isf(rate, d))
    for n in d + np.array([1, 2, 15, 10**7]):
        F = anomaly.f_cut(rate, n, d) * (n - d) / (n + 1) / d
        assert_allclose(stats.f.sf(F, d, n - d), rate, rtol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: anomaly.fit_gaussian([[1, 2]]), "one row"),
        (lambda: anomaly.fit_gaussian(np.eye(3)).log_density([[1, 2]]), "needs 3"),
        (lambda: anomaly.fit_gaussian(np.eye(3)).log_epsilon(0.01), "quantile_threshold"),
        (lambda: anomaly.fit_gaussian([[1], [2]]).log_epsilon(5), "pass 0.01"),
        (lambda: anomaly.fit_shrunk_gaussian(np.eye(3), 2), "between 0 and 1"),
        (lambda: anomaly.gaussian_from([0, 0], [[1, 2], [2, 1]]), "eigenvalue"),
        (lambda: anomaly.fit_kde([[1]], 0), "bandwidth"),
        (lambda: anomaly.fit_mixture(np.eye(3), 4), "only 3 rows"),
        (lambda: anomaly.fit_mixture(np.ones((9, 2)), 2), "distinct"),
        (lambda: anomaly.fit_robust_gaussian(np.eye(3)), "more rows than columns"),
        (lambda: anomaly.fit_robust_gaussian(correlated(9, 2), 0.2), "between 0.5 and 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("value", "cause"), [(np.nan, "missing"), (np.inf, "infinite"), (1e308, "magnitude")]
)
def test_a_bad_last_row_is_named_without_a_warning(value, cause):
    X = correlated(500, 3) / 100
    model = anomaly.fit_gaussian(X)
    X[-1, -1] = value
    for call in (model.log_density, anomaly.fit_gaussian):
        with pytest.raises(ValueError, match=cause):
            call(X)
