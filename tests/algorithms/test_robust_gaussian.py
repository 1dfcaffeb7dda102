from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.covariance import MinCovDet

from lib import anomaly, metrics
from lib.anomaly.robust import member_cut
from lib.datasets import anomalies


def determinant(rows):
    return np.linalg.det(np.atleast_2d(np.cov(rows.T, bias=True)))


@settings(max_examples=15)
@given(st.integers(0, 10_000), st.integers(1, 3))
def test_the_search_finds_what_brute_force_finds(seed, d):
    X = np.random.default_rng(seed).standard_t(2, size=(10, d))
    core = anomaly.tightest_subset(X)
    least = min(determinant(X[list(rows)]) for rows in combinations(range(10), len(core)))
    assert_allclose(determinant(X[core]), least)


@given(st.integers(0, 10_000))
def test_a_step_never_raises_the_determinant(seed):
    X = np.random.default_rng(seed).standard_t(2, size=(30, 3))
    after, log_dets = anomaly.concentrate(X, np.arange(17)[None], 17)
    assert_allclose(np.exp(log_dets[0]), determinant(X[:17]))
    assert determinant(X[after[0]]) <= determinant(X[:17]) * (1 + 1e-9)


@pytest.mark.parametrize(
    ("n", "d", "share", "shift"),
    [(100, 2, 0.4, 12), (500, 5, 0.3, 1e12), (5000, 3, 0.35, 8), (1000, 40, 0.3, 5)],
)
def test_a_crowd_of_outliers_is_unmasked(n, d, share, shift):
    rng = np.random.default_rng(0)
    X, bad = rng.normal(size=(n, d)), np.arange(n) < share * n
    X[bad] += shift
    cut = anomaly.chi_square_cut(0.01, d)
    assert np.mean(anomaly.fit_gaussian(X).squared_distance(X[bad]) > cut) < 0.2
    flagged = anomaly.fit_robust_gaussian(X).squared_distance(X) > cut
    assert flagged[bad].all() and flagged[~bad].mean() < 0.05


def test_clean_rows_give_the_true_covariance():
    cov = np.array([[4, 1.5], [1.5, 1]])
    X = np.random.default_rng(0).multivariate_normal([1, 2], cov, 40_000)
    assert_allclose(anomaly.fit_robust_gaussian(X).cov, cov, rtol=0.03)
    assert_allclose(anomaly.fit_robust_gaussian(X, support=1).cov, cov, rtol=0.03)


def test_it_agrees_with_scikit_learn():
    X = np.random.default_rng(0).normal(size=(300, 3))
    X[:60] += 7
    ours, theirs = anomaly.fit_robust_gaussian(X), MinCovDet(random_state=0).fit(X)
    assert_allclose(ours.mean, theirs.location_, atol=0.03)
    assert_allclose(ours.cov, theirs.covariance_, atol=0.06)


def test_a_majority_of_equal_rows_still_ranks_the_others():
    X = np.array([[2, 2]] * 8 + [[2, 3], [1, 1], [30, 2]])
    distances = anomaly.fit_robust_gaussian(X).squared_distance(X)
    assert distances[7] < distances[8] < distances[9] < distances[10] < np.inf


@pytest.mark.parametrize(("n", "d"), [(20, 1), (20, 2), (25, 5), (50, 10), (60, 20)])
def test_few_clean_rows_are_flagged_at_about_the_nominal_rate(n, d):
    rng, rates = np.random.default_rng(0), []
    for _ in range(40):
        X, new = np.split(rng.normal(size=(n + 500, d)), [n])
        model = anomaly.fit_robust_gaussian(X)
        own = model.squared_distance(X) > stats.chi2.isf(0.025, d)
        rates.append(
            [own.mean(), np.mean(model.log_density(new) < model.log_epsilon(0.025))]
        )
    own, new = np.mean(rates, axis=0)
    assert 0.01 < own < 0.045 and 0.015 < new < 0.06


@pytest.mark.parametrize(("n", "d"), [(20, 2), (25, 5), (50, 10), (100, 20)])
def test_few_rows_still_unmask_a_fifth_of_outliers(n, d):
    rng, cut = np.random.default_rng(0), stats.chi2.isf(0.025, d)
    for _ in range(10):
        X = rng.normal(size=(n, d))
        X[: n // 5] += 4 * np.sqrt(cut / d)
        assert anomaly.fit_robust_gaussian(X).squared_distance(X[: n // 5]).min() > cut


COARSE = {
    "even 0/1": lambda rng, shape: rng.random(shape) < 0.5,
    "uneven 0/1": lambda rng, shape: rng.random(shape) < 0.2,
    "one-hot": lambda rng, shape: np.eye(shape[1])[rng.integers(shape[1], size=shape[0])],
    "counts": lambda rng, shape: rng.poisson(0.7, shape),
    "rounded": lambda rng, shape: 250 + 10 * rng.normal(0, 0.6, shape).round(),
}


@pytest.mark.parametrize("draw", COARSE.values(), ids=COARSE)
@pytest.mark.parametrize("faults", [0, 150])
def test_coarse_columns_get_the_fit_of_the_clean_rows(draw, faults):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(600, 3)), draw(rng, (600, 3))])
    X[:faults, :3] += 6
    model, clean = anomaly.fit_robust_gaussian(X), X[faults:]
    assert_allclose(model.cov.diagonal(), clean.var(axis=0), rtol=0.2)
    flagged = model.log_density(X) < model.log_epsilon(0.025)
    assert flagged[:faults].all() and flagged[faults:].mean() < 0.06


@pytest.mark.parametrize("column", [0, 2])
def test_a_repeated_error_code_is_no_step_of_a_coarse_column(column):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(400, 2)).round(2), rng.random(400) < 0.3])
    X[:120, column] = -999
    flagged = anomaly.fit_robust_gaussian(X).squared_distance(X) > stats.chi2.isf(0.025, 3)
    assert flagged[:120].all() and flagged[120:].mean() < 0.05


def test_the_cut_for_a_member_is_the_f_test_against_the_other_rows():
    others = np.random.default_rng(0).normal(size=(11, 3))
    fit = anomaly.fit_gaussian(others)
    stretch = np.sqrt(anomaly.f_cut(0.025, 11, 3) / fit.squared_distance([fit.mean + 1]))
    on_the_cut = [fit.mean + stretch]
    together = anomaly.fit_gaussian(np.vstack([others, on_the_cut]))
    assert_allclose(together.squared_distance(on_the_cut), member_cut(0.025, 12, 3))


def test_too_few_rows_are_refused_with_the_number_needed():
    X = np.random.default_rng(0).normal(size=(25, 10))
    with pytest.raises(ValueError, match="at least 20"):
        anomaly.fit_robust_gaussian(X[:19])
    with pytest.raises(ValueError, match="quantile_threshold"):
        anomaly.fit_robust_gaussian(X).log_epsilon(0.01)


TIED = {
    "often zero": lambda rng, n: (rng.random(n) > 0.45) * rng.gamma(2, size=n),
    "nearly always zero": lambda rng, n: (rng.random(n) > 0.9) * rng.gamma(2, size=n),
    "off or on": lambda rng, n: (rng.random(n) > 0.7) * rng.normal(50, 2, n),
    "clipped": lambda rng, n: rng.normal(size=n).clip(max=0),
    "clipped twice": lambda rng, n: rng.normal(size=n).clip(-0.5, 0.5),
    "rarely 1": lambda rng, n: rng.random(n) < 0.06,
}


@pytest.mark.parametrize("draw", TIED.values(), ids=TIED)
@pytest.mark.parametrize("faults", [0, 200])
def test_the_false_alarm_rate_holds_beside_a_column_of_ties(draw, faults):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(6000, 3)), draw(rng, 6000)])
    X[:faults, :3] += 6
    model = anomaly.fit_robust_gaussian(X[:1500])
    flagged = model.score(X) < model.log_epsilon(0.025)
    assert flagged[:faults].all() and flagged[1500:].mean() < 0.055


@pytest.mark.filterwarnings("ignore:Determinant has increased")
def test_it_ranks_the_shuttles_faults_as_well_as_scikit_learn():
    train, validation, _ = anomalies.shuttle_split()
    train, X, is_fault = train[:1500], validation.X, validation.is_anomaly
    ours = anomaly.fit_robust_gaussian(train).score(X)
    theirs = -MinCovDet(random_state=0).fit(train).mahalanobis(X)
    assert metrics.roc_auc(ours, is_fault) > metrics.roc_auc(theirs, is_fault) - 0.01


def test_nested_samples_find_as_tight_a_subset_as_the_plain_search(monkeypatch):
    X = np.random.default_rng(0).standard_t(4, size=(2000, 3))
    X[:600] += 8
    fast = anomaly.tightest_subset(X)
    monkeypatch.setattr(anomaly.robust, "MANY_ROWS", np.inf)
    plain = anomaly.tightest_subset(X)
    assert len(fast) == len(plain) and fast.min() >= 600
    assert_allclose(determinant(X[fast]), determinant(X[plain]), rtol=0.01)
