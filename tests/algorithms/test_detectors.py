import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors
from sklearn.preprocessing import StandardScaler

from lib import anomaly

SCORES = {
    "knn": lambda X: anomaly.fit_knn(X).score,
    "lof": lambda X: anomaly.fit_lof(X).score,
    "forest": lambda X: anomaly.fit_isolation_forest(X).score,
    "T²": lambda X: anomaly.fit_pca_monitor(X, 1).t2,
    "SPE": lambda X: anomaly.fit_pca_monitor(X, 1).spe,
}


@pytest.mark.parametrize("large", [0, np.inf], ids=["fast", "plain"])
@pytest.mark.parametrize("n, d, k", [(30, 1, 1), (30, 12, 29), (203, 3, 5), (403, 14, 20)])
def test_neighbour_scores_equal_scikit_learns(monkeypatch, large, n, d, k):
    monkeypatch.setattr(anomaly.neighbours, "LARGE_JOB", large)
    X, new = np.random.default_rng(n).standard_t(3, (2, n, d))
    search = NearestNeighbors(n_neighbors=k).fit(X)
    theirs = LocalOutlierFactor(n_neighbors=k, novelty=True).fit(X)
    knn, lof = anomaly.fit_knn(X, k), anomaly.fit_lof(X, k)
    assert_allclose(knn.score(new), -search.kneighbors(new)[0][:, -1])
    assert_allclose(knn.score(), -search.kneighbors()[0][:, -1])
    assert_allclose(lof.score(new), theirs.score_samples(new), rtol=1e-4)  # it adds 1e-10
    assert_allclose(lof.score(), theirs.negative_outlier_factor_, rtol=1e-4)


def test_the_fast_search_is_exact_beside_fill_values(monkeypatch):
    X, new = np.random.default_rng(0).normal(size=(2, 300, 12))
    new[0, 0], new[1, 1], X[0, 1] = 9.97e36, 1e9, 1e9
    plain = anomaly.fit_knn(X).score(new)
    monkeypatch.setattr(anomaly.neighbours, "LARGE_JOB", 0)
    assert_allclose(anomaly.fit_knn(X).score(new), plain)


def test_copies_of_a_row_do_not_make_its_neighbours_the_worst_outliers():
    X = np.vstack([np.zeros((40, 2)), np.random.default_rng(0).normal(size=(200, 2))])
    beside, remote = anomaly.fit_lof(X).score([[0.1, 0.1], [9, 9]])
    assert remote < -5 < beside
    assert_allclose(anomaly.fit_lof(np.ones((30, 2))).score([[1, 1]]), -1)


def test_path_lengths_have_their_expected_values():
    # Of the rows 0, 1 and 10, the last is alone after one split nine times in ten.
    X = [[0, 7], [1, 7], [10, 7]]
    scores = anomaly.fit_isolation_forest(X, trees=4000).score(X)
    assert_allclose(-np.log2(-scores) * 5 / 3, [1.9, 2, 1.1], atol=0.02)
    assert_allclose(anomaly.fit_isolation_forest(np.ones((9, 2))).score([[1, 1]]), -0.5)


def test_threads_change_no_score_of_the_forest(monkeypatch):
    X = np.random.default_rng(0).normal(size=(600, 3))
    alone = anomaly.fit_isolation_forest(X).score(X)
    monkeypatch.setattr(anomaly.forest, "MANY_ROWS", 0)
    assert_array_equal(anomaly.fit_isolation_forest(X).score(X), alone)


def test_the_forest_scores_as_scikit_learns_does():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.lognormal(size=(600, 2)), rng.random((600, 3)) < 0.05])
    theirs = IsolationForest(n_estimators=300, random_state=0).fit(X).score_samples(X)
    gaps = np.abs(anomaly.fit_isolation_forest(X, 1000).score(X) - theirs)
    assert gaps.mean() < 0.008 and gaps.max() < 0.04  # two seeds of either differ as much


@pytest.mark.parametrize("n, d, k", [(500, 8, 2), (100, 50, 5), (40, 90, 3)])
def test_the_monitor_equals_pca_and_keeps_near_its_false_alarm_rate(n, d, k):
    rates = []
    for rng in map(np.random.default_rng, range(10)):
        rows = rng.normal(size=(n + 1000, k)) @ rng.normal(size=(k, d))
        X, new = np.split(rows + rng.normal(0, 0.5, rows.shape), [n])
        monitor = anomaly.fit_pca_monitor(X, k)
        t2, spe = monitor.t2(new), monitor.spe(new)
        rates.append(np.mean(np.c_[t2, spe] > monitor.limits(0.05), axis=0))
    assert_allclose(np.mean(rates, axis=0), 0.05, atol=0.025)
    scaler = StandardScaler().fit(X)
    pca, Z = PCA(k, svd_solver="full").fit(scaler.transform(X)), scaler.transform(new)
    assert_allclose(t2, pca.transform(Z) ** 2 @ (n / (n - 1) / pca.explained_variance_))
    assert_allclose(spe, ((Z - pca.inverse_transform(pca.transform(Z))) ** 2).sum(axis=1))


def test_the_monitor_flags_a_constant_column_that_moves():
    X = np.column_stack([np.random.default_rng(0).normal(size=(50, 3)), np.full(50, 0.1)])
    monitor = anomaly.fit_pca_monitor(X, 2)
    still, moved = monitor.spe([[0, 0, 0, 0.1], [0, 0, 0, 0.11]])
    assert still < monitor.limits(0.01)[1] < moved


@pytest.mark.parametrize("fit", SCORES.values(), ids=SCORES)
def test_columns_are_matched_by_name(fit):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=[*"abc"])
    score = fit(table)
    assert_array_equal(score(table[[*"cab"]]), score(table))
    with pytest.raises(ValueError, match=r"lacks these columns.*'b'"):
        score(table[[*"ac"]])
    with pytest.raises(ValueError, match="missing value"):
        score([[0, np.nan, 0]])


@pytest.mark.parametrize(
    "fit, setting, message",
    [
        (anomaly.fit_knn, 10, "neighbours is 10, but X has 10 rows"),
        (anomaly.fit_lof, 0, "neighbours must be a whole number"),
        (anomaly.fit_isolation_forest, 0, "trees must be a whole number"),
        (anomaly.fit_pca_monitor, 3, "k is 3, which leaves no residual"),
    ],
)
def test_a_bad_setting_is_named(fit, setting, message):
    with pytest.raises(ValueError, match=message):
        fit(np.random.default_rng(0).normal(size=(10, 3)), setting)
