import sys
import tracemalloc
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from lib import datasets
from lib.checks import ConvergenceWarning
from lib.kmeans import (
    assign,
    best_of_restarts,
    breaths,
    inertia,
    kmeans,
    lloyd,
    lloyd_states,
    move_points,
    seed_box,
    seed_points,
    update,
)

LLOYD = sys.modules["lib.kmeans.lloyd"]


@pytest.fixture(autouse=True, scope="module", params=["by size", "fast, in shares"])
def both_paths(request):
    """Small inputs also go the way of large ones."""
    with pytest.MonkeyPatch.context() as patch, threadpool_limits(2):
        if request.param != "by size":
            patch.setattr(LLOYD, "LARGE_STEP", 0)
            patch.setattr(LLOYD, "LARGE_JOB", 0)
            patch.setattr("lib.fast.blocks.SHARED_ENTRIES", 2**14)
        yield


def column(values, dtype=float):
    return np.array(values, dtype)[:, None]


def test_the_two_steps_by_hand():
    X = [[0, 0], [0, 2], [5, 0], [7, 4]]
    assert_array_equal(assign(X, [[6, 0], [0, 0]]), [1, 1, 0, 0])
    assert_array_equal(update(X, [1, 1, 0, 0], 2), [[6, 2], [0, 1]])
    assert inertia(X, [[6, 2], [0, 1]], [1, 1, 0, 0]) == 12


@given(
    seed=st.integers(0, 999),
    n=st.sampled_from([60, 2500]),
    d=st.sampled_from([1, 2, 15]),
    k=st.sampled_from([1, 2, 9, 40]),
    seeding=st.sampled_from([seed_box, seed_points]),
)
def test_every_state_is_what_the_plain_steps_give(seed, n, d, k, seeding):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)) + 6 * rng.normal(size=(12, d))[rng.integers(0, 12, n)]
    states = list(lloyd_states(X, seeding(X, k, seed)))
    for state in states:
        assert_array_equal(state.labels, cdist(X, state.centroids).argmin(axis=1))
    for before, after in pairwise(states):
        for j in np.unique(before.labels):
            assert_allclose(
                after.centroids[j], X[before.labels == j].mean(axis=0), atol=1e-10
            )
    costs = [inertia(X, state.centroids, state.labels) for state in states]
    assert (np.diff(costs) <= 1e-9).all()
    assert_array_equal(states[-1].labels, states[-2].labels)
    assert len(set(states[-1].labels)) == k


@pytest.mark.parametrize(("n", "d", "k"), [(200, 2, 3), (8000, 3, 25), (3000, 50, 8)])
def test_lloyd_agrees_with_scikit_learn(n, d, k):
    X = np.random.default_rng(1).normal(size=(n, d))
    ours, theirs = lloyd(X, X[:k], 2000), KMeans(k, init=X[:k], tol=0, max_iter=2000).fit(X)
    assert_array_equal(ours.labels, theirs.labels_)
    assert_allclose(ours.centroids, theirs.cluster_centers_, atol=1e-10)
    assert_allclose(ours.inertia, theirs.inertia_)
    assert_array_equal(ours.predict(X + 0.1), theirs.predict(X + 0.1))


def test_empty_clusters_take_different_far_points():
    centroids = update(column([0, 1, 2, 20, 20, -5]), [0] * 6, 3)
    assert_allclose(centroids, column([38 / 6, 20, -5]))


def test_too_few_distinct_points_are_named():
    with pytest.raises(ValueError, match="only 2 distinct"):
        lloyd(column([0.1, 0.1, 0.1, 0.7, 0.7]), column([0, 1, 2]))


@pytest.mark.parametrize(
    "dtype", [np.uint8, np.int8, np.int64, np.float16, np.float32, bool]
)
@pytest.mark.parametrize("d", [8, 20])
def test_any_numeric_type_gives_the_float64_answer(dtype, d):
    X = np.random.default_rng(0).integers(0, 256, (5000, d)).astype(dtype)
    start = np.unique(X, axis=0)[::37][:5]
    narrow, wide = lloyd(X, start), lloyd(X.astype(float), start.astype(float))
    assert_array_equal(narrow.labels, wide.labels)
    assert_allclose(narrow.centroids, wide.centroids)


def test_a_large_offset_changes_nothing():
    X = np.random.default_rng(0).integers(0, 1000, (20_000, 2)) / 64
    near, far = lloyd(X, X[:6]), lloyd(X + 2.0**31, X[:6] + 2.0**31)
    assert_array_equal(near.labels, far.labels)
    assert_allclose(near.inertia, far.inertia, rtol=1e-9)


def test_an_outlier_passing_through_a_cluster_leaves_no_trace():
    X = np.vstack([datasets.two_gaussians()[0]] * 10 + [[[1e17, 0]]])
    fit = lloyd(X, [[0, 0], [3, 1], [-50, 0]])
    for j in range(3):
        assert_allclose(fit.centroids[j], X[fit.labels == j].mean(axis=0), atol=1e-12)
    assert sorted(np.bincount(fit.labels))[0] == 1


def test_running_out_of_iterations_is_reported():
    X = np.random.default_rng(0).normal(size=(500, 2))
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        fit = lloyd(X, X[:8], max_iter=2)
    assert (fit.n_iter, fit.converged) == (2, False)
    assert_array_equal(fit.labels, assign(X, fit.centroids))
    assert_allclose(fit.inertia, cdist(X, fit.centroids, "sqeuclidean").min(axis=1).sum())


@pytest.mark.parametrize("gap", [10, 1e3, 1e9])
def test_an_unfinished_run_has_the_right_inertia_for_islands_far_apart(gap):
    X = np.random.default_rng(0).normal(size=(600, 2)) + gap * (np.arange(600) % 2)[:, None]
    with pytest.warns(ConvergenceWarning):
        fit = lloyd(X, X[:8], max_iter=1)
    expected = cdist(X, fit.centroids, "sqeuclidean").min(axis=1).sum()
    assert_allclose(fit.inertia, expected, rtol=1e-9)


def test_inputs_are_left_alone_and_may_be_frames():
    X = datasets.three_boxes()[0]
    X.flags.writeable = False
    assert_array_equal(lloyd(pd.DataFrame(X), X[:3]).labels, lloyd(X, X[:3]).labels)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X: assign(X, [[1, 2, 3]]), "centroids has 3 columns"),
        (lambda X: update(X, [0, 1, 2], 2), "from 0 to 1"),
        (lambda X: update(X, [0, -1, 1], 2), "from 0 to 1"),
        (lambda X: update(X, [0, 0.5, 1], 2), "whole numbers"),
        (lambda X: update(X, [0, 1], 2), "labels has 2 entries"),
        (lambda X: lloyd(X, np.zeros((4, 2))), "only 3 rows"),
        (lambda X: lloyd(X, X, max_iter=0), "max_iter"),
        (lambda X: lloyd(X, X).predict([[1]]), "X has 1 columns"),
        (lambda X: kmeans(X, 4), "only 3 rows"),
        (lambda X: kmeans(X, 2, seed=-1), "seed must be a whole number"),
        (
            lambda X: lloyd(X + np.array([0, np.inf]), X),
            "infinite value at row 0, column 1",
        ),
        (lambda X: lloyd(X + np.array([[0], [np.nan], [0]]), X), "NaN.* row 1"),
        (lambda X: lloyd(X * 1e200, X), "Rescale"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(np.arange(6).reshape(3, 2))


def test_no_array_of_all_the_distances_is_built():
    n, k = 40_000, 196
    X = datasets.grid_of_blobs(14, n // k)[0]
    tracemalloc.start()
    lloyd(X, X[:: n // k]).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n * k * 2


def test_the_search_copies_neither_float32_data_nor_all_its_distances():
    n, d, k = 40_000, 100, 100
    X = datasets.blobs(30 * np.eye(k, d), n // k)[0].astype(np.float32)
    tracemalloc.start()
    kmeans(X, k)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n * min(k, d) * 4


def test_columns_are_matched_by_name():
    X = pd.DataFrame(datasets.iris()[0], columns=list("abcd"))
    turned, start = X[list("dcba")], X.iloc[[0, 60, 120]]
    assert_array_equal(assign(turned, start), assign(X, start))
    fit = lloyd(X, start[list("badc")])
    assert_array_equal(fit.labels, lloyd(X, start).labels)
    later = [kmeans(X, 3), move_points(turned, fit), next(breaths(turned, fit)).shrunk]
    for each in [fit, best_of_restarts(X, 3, 2), *later]:
        assert_array_equal(each.predict(turned), each.labels)
        with pytest.raises(ValueError, match=r"lacks.*'b'"):
            each.predict(X.drop(columns="b"))


@pytest.mark.parametrize("fill", [9999, 1e13, 9.97e36])
@pytest.mark.parametrize("d", [2, 20])
def test_the_fast_path_takes_the_plain_steps_beside_fill_values(fill, d):
    X = np.random.default_rng(d).normal(size=(1500, d))
    X[20::100, 0], X[33, 1] = fill, -fill
    for before, after in pairwise(lloyd_states(X, X[:6])):
        assert_allclose(after.centroids, update(X, before.labels, 6), 1e-9, 1e-9)
        distances = cdist(X, after.centroids)
        assert_allclose(distances[range(1500), after.labels], distances.min(axis=1), 1e-14)
    assert after.centroids[after.labels[20], 0] == fill


@pytest.mark.parametrize("copies", [700, 20_000])
def test_rows_that_differ_in_the_last_digit_do_not_cycle(copies):
    X = np.repeat(column([0.3, 0.1 + 0.2, 1]), copies, axis=0)
    fit = lloyd(X, X[::copies], max_iter=5)
    assert fit.converged
    assert fit.inertia == 0


def test_nanosecond_timestamps_cluster_as_they_do_without_the_offset():
    X, _ = datasets.grid_of_blobs(3, 200)
    near_zero = np.round(X * 30) * 256  # the spacing of float64 at this offset
    fit = kmeans(near_zero.astype(np.int64) + 17 * 10**17, 9)
    assert fit.converged
    assert_allclose(fit.inertia, kmeans(near_zero, 9).inertia, rtol=0.01)


def test_long_doubles_are_accepted():
    assert_allclose(
        kmeans(column([0, 1, 4, 5], np.longdouble), 2).centroids, [[0.5], [4.5]]
    )


def test_rows_too_close_to_tell_apart_are_not_called_equal():
    with pytest.raises(ValueError, match="differ by too little"):
        kmeans(column([0, 1e-200, 1]), 3)


def test_long_doubles_get_their_nearest_centroid():
    X = np.random.default_rng(0).normal(size=(600, 1))
    assert_array_equal(assign(X.astype(np.longdouble), X[:8]), cdist(X, X[:8]).argmin(1))
