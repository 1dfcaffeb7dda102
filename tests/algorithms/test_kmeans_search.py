from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chisquare
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler

from lib import datasets
from lib import kmeans as km
from lib.kmeans.search import LARGE_CLUSTER, merge_cheapest


def test_box_seeds_fill_the_box():
    X = np.tile([[0, 10], [1, 30]], (500, 1))
    seeds = km.seed_box(X, 1000)
    assert_allclose([seeds.min(axis=0), seeds.max(axis=0)], X[:2], atol=0.1)


@pytest.mark.parametrize("seeding", [km.seed_points, km.seed_plus_plus])
def test_point_seeds_are_drawn_without_replacement(seeding):
    X = np.arange(12)[:, None]
    assert_array_equal(np.sort(seeding(X, 12), axis=0), X)


def test_plus_plus_draws_in_proportion_to_squared_distance():
    x, rng = np.array([0, 1, 3]), np.random.default_rng(0)
    pairs = [
        km.seed_plus_plus(x[:, None], 2, rng, candidates=1).ravel() for _ in range(3000)
    ]
    seen = np.unique(pairs, axis=0, return_counts=True)[1]
    expected = np.array([1 / 10, 9 / 10, 1 / 5, 4 / 5, 9 / 13, 4 / 13]) * 1000
    assert chisquare(seen, expected).pvalue > 0.01


def test_restarts_differ_and_the_best_is_kept():
    X = datasets.grid_of_blobs()[0]
    costs = [fit.inertia for fit in km.restarts(X, 9, 8, km.seed_points)]
    assert len(set(costs)) > 3
    assert km.best_of_restarts(X, 9, 8, km.seed_points).inertia == min(costs)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "sample",
    [
        datasets.grid_of_blobs(10, 30, 0.18),
        datasets.blobs([[x, x % 3] for x in range(9)], [3000] * 3 + [40] * 6, 0.1),
        datasets.blobs(np.random.default_rng(0).normal(0, 3, (30, 16)), 50),
    ],
    ids=["grid", "unbalanced", "wide"],
)
def test_defaults_do_as_well_as_starting_from_the_truth(sample, seed):
    X, groups = sample
    k = groups.max() + 1
    assert (
        km.kmeans(X, k, seed).inertia
        <= 1.001 * km.lloyd(X, km.update(X, groups, k)).inertia
    )


@pytest.mark.parametrize("k", [4, 7, 12])
def test_heavy_tails_end_no_worse_than_ten_restarts_of_scikit_learn(k):
    readings = datasets.shuttle().drop(columns="state")
    X = StandardScaler().fit_transform(readings)
    ours = [km.kmeans(X, k, seed).inertia for seed in range(20)]
    theirs = [KMeans(k, n_init=10, random_state=seed).fit(X).inertia_ for seed in range(20)]
    assert np.median(ours) <= 1.001 * np.median(theirs)


@pytest.mark.parametrize("seed", range(10))
def test_the_published_optimum_of_iris(seed):
    assert_allclose(km.kmeans(datasets.iris()[0], 3, seed).inertia, 78.851441)


def test_small_problems_on_a_line_are_solved_exactly():
    for seed in range(20):
        x = np.sort(np.random.default_rng(seed).normal(size=14))
        splits = (np.split(x, cuts) for cuts in combinations(range(1, 14), 2))
        best = min(sum(len(part) * part.var() for part in parts) for parts in splits)
        assert_allclose(km.kmeans(x[:, None], 3).inertia, best)


@given(
    st.lists(st.tuples(*[st.integers(0, 3)] * 2), min_size=1, max_size=30),
    st.integers(1, 16),
)
def test_duplicates_give_a_finished_clustering_or_a_clear_error(rows, k):
    X, k = 0.1 * np.array(rows), min(k, len(rows))
    if k > len(set(rows)):
        with pytest.raises(ValueError, match="distinct"):
            km.kmeans(X, k)
        return
    fit = km.kmeans(X, k)
    assert fit.converged and len(set(fit.labels)) == k
    assert_array_equal(fit.labels, fit.predict(X))
    assert_allclose(fit.centroids, [X[fit.labels == j].mean(axis=0) for j in range(k)])
    assert (fit.inertia == 0) == (k == len(set(rows)))


def test_the_same_seed_gives_the_same_labels_in_any_unit():
    X = np.random.default_rng(0).random((800, 3))
    labels = km.kmeans(X, 12, seed=5).labels
    for unit in (1, 2.0**-100, 2.0**100):
        assert_array_equal(km.kmeans(X * unit, 12, seed=5).labels, labels)


def test_breaths_escape_and_never_lose_the_best():
    X, groups = datasets.grid_of_blobs()
    stuck = km.lloyd(X, km.seed_points(X, 9, seed=4))
    best = [stuck.inertia] + [breath.best.inertia for breath in km.breaths(X, stuck)]
    assert all(after <= before for before, after in pairwise(best))
    assert_allclose(best[-1], km.inertia(X, km.update(X, groups, 9), groups))
    assert best[0] > 2 * best[-1]


def test_a_race_beats_the_typical_restart():
    X = datasets.grid_of_blobs()[0] + 1e9
    costs = [fit.inertia for fit in km.restarts(X, 9, 20, km.seed_points)]
    winner = km.lloyd(X, km.racing.race(X, 9, np.random.default_rng(0)))
    assert_allclose(winner.inertia, min(costs))
    assert np.median(costs) > 2 * winner.inertia


def test_moving_a_point_beats_a_fixed_point_of_lloyd():
    X = [[0], [4], [7]]
    assert km.move_points(X, km.lloyd(X, [[2], [7]])).inertia == 4.5


def test_the_inertia_of_an_interval_follows_the_closed_form():
    curve = km.inertia_curve(np.linspace(0, 1, 1200)[:, None], 4)
    assert_allclose(curve / 1200, 1 / (12 * np.arange(1, 5) ** 2), rtol=0.005)


def test_the_elbow_is_the_bend():
    assert km.elbow([100, 60, 10, 9, 8, 7]) == 3
    with pytest.raises(ValueError, match="three values"):
        km.elbow([2, 1])


@pytest.mark.parametrize(
    ("X", "k"),
    [
        (datasets.blobs([[0, 0], [8, 0], [20, 3]], 50)[0], 3),
        (np.random.default_rng(0).random((200, 4)), 1),
        (np.random.default_rng(0).random((200, 2)) @ [[10, 10], [-1, 1]], 1),
    ],
    ids=["three groups", "uniform", "a slanting strip"],
)
def test_the_gap_statistic_counts_groups(X, k):
    assert km.gap_statistic(X, 5).k == k


@pytest.mark.parametrize(
    "escape", [km.move_points, lambda X, fit: next(km.breaths(X, fit))]
)
def test_an_escape_refuses_other_data_than_the_fits(escape):
    X, _ = datasets.three_boxes()
    with pytest.raises(ValueError, match="same data"):
        escape(X[:50], km.kmeans(X, 3))


def best_with_outliers(groups, outliers, k):
    """The best fit over every choice of the outliers that get a centroid of their own."""
    X, ends = np.vstack([groups, outliers]), []
    for count in range(min(len(outliers), k - 1) + 1):
        rest = KMeans(k - count, n_init=5, random_state=0).fit(groups).cluster_centers_
        for alone in combinations(outliers, count):
            ends.append(km.lloyd(X, [*rest, *alone]))
    return min(ends, key=lambda fit: fit.inertia)


@pytest.mark.parametrize("k", [2, 3, 6])
@pytest.mark.parametrize(
    "distances",
    [[0.9], [1.1], [1e35], [0.9, 1.1], [1.2, 1.3, 0.8], [0.92, 0.95, 1.06]],
    ids=str,
)
@pytest.mark.parametrize("size", [50, 3100], ids=["plain", "from a sample"])
def test_outliers_get_centroids_exactly_when_that_is_best(k, distances, size):
    groups = datasets.blobs([[0, 7 * j] for j in range(k)], size)[0]
    # At a distance of 1, a centroid saves as much as it costs to merge two groups.
    directions = np.array([[1, 0], [-1, 0], [0, -1]])[: len(distances)]
    outliers = 7 * np.sqrt(size / 2) * directions * np.array(distances)[:, None]
    best, X = best_with_outliers(groups, outliers, k), np.vstack([groups, outliers])

    def are_alone(fit):
        return np.bincount(fit.labels)[fit.labels[len(groups) :]] == 1

    for seed in range(4):
        fit = km.kmeans(X, k, seed)
        assert_array_equal(are_alone(fit), are_alone(best))
        assert fit.inertia <= 1.001 * best.inertia


@pytest.mark.parametrize("k", [3, 5])
@pytest.mark.parametrize("distance", [0.9, 1.1])
def test_an_outlier_competes_with_the_clusters_of_one_long_group(k, distance):
    # Here a merge costs far more than the loss of a centroid does once the rest have moved.
    line = np.linspace(0, 1, 300)[:, None]
    with_all, with_one_less = 300 / (12 * np.array([k, k - 1]) ** 2)
    outlier = 1 - 0.5 / k + distance * np.sqrt(with_one_less - with_all)
    for seed in range(5):
        sizes = np.bincount(km.kmeans([*line, [outlier]], k, seed).labels)
        assert (sizes.min() == 1) == (distance > 1)


@pytest.mark.parametrize("rows", [0, 1])
def test_the_search_and_the_sample_agree_at_the_threshold(rows):
    X, groups = datasets.blobs([[0, 0], [4, 0], [0, 5], [9, 9]], 2000)
    kept = np.random.default_rng(0).permutation(8000)[: 14 * LARGE_CLUSTER + rows]
    best = km.lloyd(X[kept], km.update(X, groups, 4))
    assert_allclose(km.kmeans(X[kept], 4).inertia, best.inertia, rtol=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_a_sample_does_not_settle_a_close_choice_of_groups_to_merge(seed):
    X, groups = datasets.blobs([[0, 0], [8, 0], [0, 8.15]], 4000)
    best = km.lloyd(X, km.update(X, groups // 2, 2))
    assert_allclose(km.kmeans(X, 2, seed).inertia, best.inertia)


def test_rare_rows_that_a_sample_lacks_still_get_their_clusters():
    X = np.zeros((20_000, 3))
    X[[5, 77, 19_000], [0, 1, 2]] = 1
    assert km.kmeans(X, 4).inertia == 0
    with pytest.raises(ValueError, match="only 4 distinct"):
        km.kmeans(X, 5)


def test_a_merge_costs_what_the_inertia_rises_by():
    X = np.random.default_rng(0).normal(size=(60, 3))
    fit = km.lloyd(X, X[:6])

    def after_merging(i, j):
        labels = np.unique(np.where(fit.labels == j, i, fit.labels), return_inverse=True)[1]
        return km.inertia(X, km.update(X, labels, 5), labels), km.update(X, labels, 5)

    _, i, j = min(
        ((after_merging(i, j)[0] - fit.inertia) * (1.5 if j == 5 else 1), i, j)
        for i, j in combinations(range(6), 2)
    )
    centroids, removed = merge_cheapest(fit, 5, np.array([1, 1, 1, 1, 1, 1.5]))
    assert_allclose(centroids, after_merging(i, j)[1])
    assert_array_equal(removed, [j])
