from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.linalg import block_diag
from sklearn.datasets import load_wine
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from lib import anomaly, datasets, metrics
from lib.checks import ConvergenceWarning


@pytest.mark.filterwarnings("ignore:Best performing initialization")
def test_each_step_agrees_with_scikit_learn():
    X = datasets.iris()[0]
    first, *_, fifth = islice(anomaly.em_states(X, np.arange(150) // 51), 6)
    start = {
        "weights_init": first.weights,
        "means_init": first.means,
        "precisions_init": np.linalg.inv(first.covs),
    }
    theirs = GaussianMixture(3, max_iter=5, tol=0, reg_covar=0, **start).fit(X)
    assert_allclose(fifth.means, theirs.means_)
    assert_allclose(fifth.covs, theirs.covariances_)
    assert_allclose(fifth.log_density(3 * X), theirs.score_samples(3 * X))
    assert_allclose(fifth.responsibilities(X), theirs.predict_proba(X), atol=1e-9)
    assert_allclose(fifth.bic(X), theirs.bic(X))
    assert_allclose(fifth.log_likelihood, 150 * theirs.score(X))


@given(st.integers(0, 10_000), st.integers(1, 4), st.integers(1, 5))
def test_the_likelihood_never_falls_even_as_components_collapse(seed, d, k):
    X = np.random.default_rng(seed).integers(0, 3, (20, d))
    states = list(islice(anomaly.em_states(X, np.arange(20) % k, tol=0), 60))
    history = np.array([state.log_likelihood for state in states])
    assert np.isfinite(history).all() and (np.diff(history) > -1e-6).all()


@pytest.mark.parametrize("seed", range(4))
def test_iris_reaches_the_best_of_many_starts(seed):
    X = datasets.iris()[0]
    best = GaussianMixture(3, n_init=5, tol=1e-7, random_state=0).fit(X).score(X)
    assert_allclose(anomaly.fit_mixture(X, 3, seed).log_likelihood / 150, best, atol=1e-4)


def test_tight_groups_far_apart_keep_their_own_spread():
    X, group = datasets.blobs([[0, 0], [1e8, 1e8]], 100)
    fit = anomaly.fit_mixture(X, 2)
    for j, label in enumerate(fit.predict(X[[0, -1]])):
        assert_allclose(fit.covs[label], np.cov(X[group == j].T, bias=True), atol=1e-6)


def test_long_groups_that_lie_aslant_are_parted():
    X, group = datasets.hard_for_kmeans()["long"]
    X = (X * [3, 1]) @ np.array([[1, 1], [-1, 1]])
    assert metrics.adjusted_rand_index(group, anomaly.fit_mixture(X, 2).predict(X)) == 1


def test_a_rare_remote_group_survives_sampling():
    X, group = datasets.blobs([[0, 0], [8, 0], [300, 300]], [20_000, 20_000, 6])
    assert metrics.contingency(group, anomaly.fit_mixture(X, 3).predict(X))[2].max() == 6
    assert_allclose(anomaly.fit_mixture(X, 3).weights.min(), 6 / len(X))


def test_long_tails_do_not_take_the_components_of_a_sampled_fit():
    X = datasets.blobs(4 * np.eye(5)[:3], 4000)[0]
    X += np.random.default_rng(0).standard_t(3, X.shape)
    theirs = GaussianMixture(3, random_state=0).fit(X).score(X)
    ours = [anomaly.fit_mixture(X, 3, seed, tol=1e-4).log_likelihood for seed in range(3)]
    assert np.median(ours) / len(X) > theirs


def test_running_out_of_steps_is_reported():
    with pytest.warns(ConvergenceWarning, match="max_iter=1") as caught:
        assert not anomaly.fit_mixture(
            datasets.iris()[0], 3, max_iter=1, tol=1e-12
        ).converged
    assert caught[0].filename == __file__


def arm(degrees, d=2):
    """The map from a round Gaussian to a long one at this angle."""
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return block_diag([[3 * c, 3 * s], [-s / 4, c / 4]], np.eye(d - 2))


ROUND = np.eye(2)
# For each group: its rows, centre and shape.
DEFEAT_KMEANS = {
    "crossing": [(200, 0, arm(20)), (200, 0, arm(110))],
    "crossing narrowly": [(300, 0, arm(0)), (300, 0, arm(30))],
    "crossing in ten columns": [(500, 0, arm(0, 10)), (500, 0, arm(90, 10))],
    "a star": [(200, 0, arm(angle)) for angle in (10, 70, 130)],
    "two crosses": [(200, at, arm(angle)) for at in (0, [16, 5]) for angle in (15, 105)],
    "nested": [(300, 0, width * ROUND) for width in (0.3, 1.5, 7)],
}


@pytest.mark.parametrize("groups", DEFEAT_KMEANS.values(), ids=DEFEAT_KMEANS)
def test_the_fit_is_as_likely_as_the_mixture_that_made_the_rows(groups):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X = np.vstack([rng.normal(size=(n, len(A))) @ A + at for n, at, A in groups])
        truth = sum(
            n / len(X) * stats.multivariate_normal(cov=A.T @ A).pdf(X - at)
            for n, at, A in groups
        )
        assert (
            anomaly.fit_mixture(X, len(groups), seed).log_likelihood > np.log(truth).sum()
        )


@given(st.integers(0, 10_000), st.integers(1, 4), st.integers(2, 5), st.integers(8, 80))
def test_the_fit_survives_ties_and_flat_groups(seed, d, k, n):
    X = np.random.default_rng(seed).integers(0, 3, (n, d))
    X[:k, 0] = np.arange(k)
    fit = anomaly.fit_mixture(X, k, seed)
    assert len(fit.weights) == k
    assert_allclose(fit.log_likelihood, fit.log_density(X).sum())


def test_the_number_of_threads_changes_no_digit():
    X = np.random.default_rng(0).standard_t(5, size=(20_000, 4))

    def densities():
        models = anomaly.fit_mixture(X, 3), anomaly.fit_kde(X[:2000], 0.2)
        return [model.log_density(X[:3000]) for model in models]

    with threadpool_limits(1):
        alone = densities()
    assert_array_equal(densities(), alone)


@pytest.fixture(params=[0, np.inf], ids=["fast", "plain"])
def either_path(request, monkeypatch):
    monkeypatch.setattr(anomaly.mixture, "LARGE_MIXTURE", request.param)


def three_groups(n):
    return datasets.blobs([[0, 0, 0, 0], [7, 0, 0, 0], [0, 7, 0, 0]], n // 3)


UNRELATED = {
    "two one-hot": lambda rng, n: np.eye(2)[rng.integers(2, size=n)],
    "five one-hot": lambda rng, n: np.eye(5)[rng.integers(5, size=n)],
    "0/1": lambda rng, n: rng.random((n, 3)) < [0.5, 0.1, 0.02],
    "a rating": lambda rng, n: rng.integers(5, size=n),
    "often zero": lambda rng, n: (rng.random(n) > 0.6) * rng.gamma(2, size=n),
}


@pytest.mark.parametrize("draw", UNRELATED.values(), ids=UNRELATED)
def test_unrelated_coarse_columns_do_not_capture_the_groups(draw, either_path):
    X, group = three_groups(1200)
    X = np.column_stack([X, draw(np.random.default_rng(0), 1200)])
    assert metrics.adjusted_rand_index(group, anomaly.fit_mixture(X, 3).predict(X)) > 0.98


def test_a_switch_in_the_wrong_mode_is_flagged(either_path):
    X, group = three_groups(1200)
    X = np.column_stack([X, group == 1])
    fit = anomaly.fit_mixture(X, 3)
    assert fit.score([[0, 0, 0, 0, 1]])[0] < fit.score(X).min()


@pytest.mark.parametrize("fill", [9999, -9.97e36])
@pytest.mark.parametrize("cells", [([5], [2]), ([5, 9, 11, 11], [2, 3, 0, 2])])
def test_fill_values_blind_it_to_no_column(cells, fill, either_path):
    clean, group = three_groups(1500)
    X = clean.copy()
    X[cells] = fill
    fit = anomaly.fit_mixture(X, 4)
    assert metrics.adjusted_rand_index(group, fit.predict(X)) > 0.98
    for fault in 30 * np.eye(4):
        assert fit.score(clean + fault).max() < np.quantile(fit.score(clean), 0.01)


@pytest.mark.parametrize("seed", range(4))
def test_real_tables_get_their_known_groups(seed):
    wine, cancer = load_wine(return_X_y=True), datasets.arrays("breast_cancer")[:2]
    for (X, y), k, least in (wine, 3, 0.85), (cancer, 2, 0.75):
        found = anomaly.fit_mixture(X, k, seed).predict(X)
        assert metrics.adjusted_rand_index(y, found) > least


def test_the_fast_path_reaches_the_maximum_of_the_plain_one(monkeypatch):
    X = datasets.blobs([[0, 0], [3, 0], [0, 4]], 700)[0] * [1e-3, 1e5] + [1000, 0]
    plain = anomaly.fit_mixture(X, 3, tol=1e-10)
    log_p, r = plain.log_density(X), plain.responsibilities(X)
    monkeypatch.setattr(anomaly.mixture, "LARGE_MIXTURE", 0)
    assert_allclose(plain.log_density(X), log_p)
    assert_allclose(plain.responsibilities(X), r, atol=1e-12)
    fast = anomaly.fit_mixture(X, 3, tol=1e-10)
    assert_allclose(fast.log_density(X), log_p, atol=5e-3)
    assert_allclose(fast.log_likelihood, plain.log_likelihood)
    assert fast.n_iter < plain.n_iter / 2
