from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse

from lib import datasets, spectral

COSTS = {
    "cut": spectral.cut,
    "ratio": spectral.ratio_cut,
    "normalized": spectral.normalized_cut,
}
both_forms = pytest.mark.parametrize("form", [np.array, sparse.csr_array])
quickly = settings(derandomize=True, max_examples=20, deadline=None)


@st.composite
def graphs(draw):
    n, rng = draw(st.integers(2, 7)), np.random.default_rng(draw(st.integers(0, 999)))
    W = np.triu(rng.random((n, n)) * (rng.random((n, n)) < 0.7), 1)
    return W + W.T


def path(weights):
    return sparse.diags_array([weights, weights], offsets=[1, -1], dtype=float).tocsr()


@both_forms
def test_costs_by_hand(form):
    W, labels = form(path([1, 2, 3]).toarray()), ["a", "b", "b", "c"]
    assert spectral.cut(W, labels) == 4
    assert spectral.ratio_cut(W, labels) == 1 + 4 / 2 + 3
    assert spectral.normalized_cut(W, labels) == 1 + 4 / 8 + 1


@quickly
@given(graphs(), st.sampled_from(list(COSTS)))
def test_the_best_cut_beats_every_other(W, objective):
    splits = [(0, *rest) for rest in product([0, 1], repeat=len(W) - 1) if any(rest)]
    best = spectral.best_cut(W, objective)
    assert_allclose(best.value, min(COSTS[objective](W, split) for split in splits))
    assert_allclose(best.value, COSTS[objective](W, best.labels))


@quickly
@given(graphs())
def test_the_minimum_cut_agrees_with_brute_force(W):
    found = spectral.minimum_cut(W)
    assert_allclose(
        [found.value, spectral.cut(W, found.labels)], spectral.best_cut(W, "cut").value
    )


@quickly
@given(graphs(), st.sampled_from(list(COSTS)))
def test_a_sweep_prices_each_threshold(W, objective):
    x = np.cos(np.arange(len(W)))
    sweep = spectral.sweep_cut(sparse.csr_array(W), x, objective)
    truth = [COSTS[objective](W, x <= threshold) for threshold in np.sort(x)[:-1]]
    assert_allclose(sweep.values, truth, atol=1e-12)
    assert_allclose(COSTS[objective](W, sweep.labels), min(truth))


@quickly
@given(graphs())
def test_the_fiedler_value_is_an_eigenvalue_below_every_ratio_cut(W):
    value, vector = spectral.fiedler(W)
    L = np.diag(W.sum(axis=1)) - W
    assert_allclose(value, np.linalg.eigvalsh(L)[1], atol=1e-12)
    assert_allclose(L @ vector, value * vector, atol=1e-12)
    assert_allclose([vector.sum(), vector @ vector], [0, 1], atol=1e-12)
    assert value <= spectral.best_cut(W).value + 1e-12


@pytest.mark.parametrize("n", [5, 400, 100_000])
def test_the_fiedler_vector_of_a_path_is_a_cosine(n):
    value, vector = spectral.fiedler(path(np.ones(n - 1)))
    assert_allclose(value, 4 * np.sin(np.pi / 2 / n) ** 2, rtol=1e-6)
    assert_allclose(
        vector * np.sqrt(n / 2), np.cos(np.pi * (np.arange(n) + 0.5) / n), atol=1e-5
    )


@pytest.mark.parametrize(("n", "lightest"), [(60, -8), (60, -40), (600, -20), (2100, -6)])
def test_widely_spread_weights_keep_their_digits(n, lightest):
    weights = np.logspace(lightest, 0, n - 1)
    # A path's non-zero eigenvalues are the squared singular values of a bidiagonal matrix,
    # which bisection finds to full relative accuracy.
    beside = np.repeat(np.sqrt(weights), 2)
    root = linalg.eigvalsh_tridiagonal(np.zeros(2 * n - 1), beside, "i", (n, n), tol=1e-300)
    assert_allclose(spectral.fiedler(path(weights)).value, root[0] ** 2, rtol=1e-6)


def test_a_faint_bridge_is_found_or_named():
    W = path([1] * 9 + [1e-30] + [1] * 9)
    assert_allclose(spectral.fiedler(W).value, 2e-31)
    assert_array_equal(spectral.fiedler_split(W), np.repeat([0, 1], 10))
    with pytest.raises(ValueError, match="widely spread"):
        spectral.fiedler(path([1] * 1500 + [1e-30] + [1] * 1500))


def test_a_repeated_fiedler_value_is_reported():
    cycle = np.roll(np.eye(8), 1, 0) + np.roll(np.eye(8), -1, 0)
    with pytest.warns(spectral.TieWarning):
        assert spectral.sweep_cut(cycle).value == 1


@pytest.mark.parametrize("bridge", [1e-12, 1e-30])
def test_a_repeated_faint_fiedler_value_is_reported(bridge):
    W = path([1, bridge] * 3 + [1]).toarray()
    W[0, -1] = W[-1, 0] = bridge
    with pytest.warns(spectral.TieWarning):
        spectral.fiedler_split(W)


def test_the_karate_club():
    ties, members = datasets.karate()
    W = sparse.coo_array((np.ones(78), (ties.source, ties.target)), (34, 34))
    misplaced = spectral.fiedler_split(W + W.T) != (members.club != "Mr. Hi")
    assert np.flatnonzero(misplaced).tolist() == [2, 8]


@both_forms
@pytest.mark.parametrize("sizes", [(4, 4, 4), (150, 120, 5)])
def test_cliques_are_peeled_off_one_at_a_time(form, sizes):
    W = form(linalg.block_diag(*(np.ones((size, size)) for size in sizes)))
    assert_allclose([peel.value for peel in spectral.peels(W)], np.subtract(sizes, 1))
    assert_array_equal(spectral.affinity_clusters(W, 3), np.repeat([0, 1, 2], sizes))
    with pytest.raises(ValueError, match="no path"):
        spectral.affinity_clusters(W, 2)
    with pytest.raises(ValueError, match="took every vertex"):
        spectral.affinity_clusters(W, 4)


def test_the_fringe_joins_its_cluster():
    X, groups = datasets.blobs([[0, 0], [9, 0]], [60, 30])
    assert_array_equal(
        spectral.affinity_clusters(spectral.gaussian_graph(X, 1.5), 2, 0.3), groups
    )


def test_impossible_requests_are_named():
    with pytest.raises(ValueError, match="limit is 24"):
        spectral.best_cut(np.ones((25, 25)))
    with pytest.raises(ValueError, match="objective"):
        spectral.best_cut(np.ones((3, 3)), "ncut")
    with pytest.raises(ValueError, match="one vertex"):
        spectral.fiedler([[0]])
