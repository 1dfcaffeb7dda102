import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

from lib import spectral
from lib.adjacency import as_array, nearest_neighbours

both_forms = pytest.mark.parametrize("form", [np.array, sparse.coo_matrix])


def cloud(n, d, seed=0):
    return np.random.default_rng(seed).normal(size=(n, d))


@pytest.mark.parametrize("offset", [0, 1e7])
@pytest.mark.parametrize("n", [500, 501])
def test_the_gaussian_graph_follows_its_formula(offset, n):
    X = cloud(n, 3) + offset
    W = spectral.gaussian_graph(X, 0.7)
    assert_allclose(W, np.exp(-cdist(X, X, "sqeuclidean") / 0.98) - np.eye(n), atol=1e-12)
    assert_array_equal(W, W.T)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(
    st.integers(2, 300) | st.integers(499, 600),
    st.sampled_from([1, 3, 9, 40]),
    st.sampled_from([0, 1e4, 1e9]),
    st.booleans(),
)
def test_neighbours_are_the_nearest(n, d, gap, has_ties):
    X = cloud(n, d).round(0 if has_ties else 12)
    X[::2] += gap
    count = min(n - 1, 5)
    truth = cdist(X, X) + np.diag(np.full(n, np.inf))
    distances, rows = nearest_neighbours(X, count)
    assert_allclose(distances, np.sort(truth)[:, :count])
    assert_allclose(distances, np.take_along_axis(truth, rows, axis=1))


@pytest.mark.parametrize(("d", "count"), [(2, 10), (7, 10), (30, 10), (30, 400)])
def test_neighbours_are_the_nearest_across_blocks(d, count):
    X = cloud(1501, d)
    truth = np.argsort(cdist(X, X))[:, 1 : count + 1]
    assert_array_equal(nearest_neighbours(X, count)[1], truth)


def test_a_large_scaled_graph_also_weighs_the_density():
    X = cloud(4000, 2)
    distances, rows = NearestNeighbors(n_neighbors=10).fit(X).kneighbors()
    sigma = distances.mean(axis=1)
    around = sigma[rows].mean(axis=1)
    h = np.clip(np.median(around) / around, 0.1, 2)
    i, j = 7, rows[7, 0]
    s = np.sqrt(sigma[i] * sigma[j])
    plain = np.median(sigma) / s * np.exp(-2 * distances[i, 0] ** 2 / s**2)
    truth = plain * min(h[i], h[j]) ** 2.5 * (1 + (i in rows[j])) / 2
    assert_allclose(spectral.scaled_graph(1e-9 * X)[i, j], truth)


def test_neighbour_graphs_agree_with_scikit_learn():
    X = cloud(200, 12)
    chosen = kneighbors_graph(X, 6).toarray()
    assert_array_equal(
        spectral.neighbour_graph(X, 6).toarray(), np.maximum(chosen, chosen.T)
    )
    assert_array_equal(
        spectral.neighbour_graph(X, 6, mutual=True).toarray(), chosen * chosen.T
    )


def test_the_scaled_graph_follows_its_formula_in_any_unit():
    X = cloud(100, 2)
    distances, chosen = cdist(X, X), kneighbors_graph(X, 10).toarray()
    sigma = (distances * chosen).sum(axis=1) / 10
    s = np.sqrt(np.outer(sigma, sigma))
    weights = np.median(sigma) / s * np.exp(-2 * distances**2 / s**2)
    truth = np.maximum(weights, 1e-3) * (chosen + chosen.T) / 2
    for unit in (1e-90, 1, 1e90):
        assert_allclose(spectral.scaled_graph(unit * X).toarray(), truth)


@pytest.mark.parametrize("build", [spectral.neighbour_graph, spectral.scaled_graph])
@pytest.mark.parametrize("n", [500, 501])
def test_a_dense_graph_equals_the_sparse_one(build, n):
    W = build(cloud(n, 2), dense=True)
    assert isinstance(W, np.ndarray)
    assert_array_equal(W, build(cloud(n, 2)).toarray())


def test_copies_leave_the_scaled_graph_finite():
    assert np.isfinite(
        spectral.scaled_graph(np.repeat(cloud(5, 2), [20, 1, 1, 20, 3], 0)).data
    ).all()


@both_forms
def test_laplacians_ignore_loops_and_leave_an_isolated_vertex_at_zero(form):
    W = spectral.gaussian_graph(np.vstack([cloud(8, 2), [1e3, 0]]), 1)
    looped = form(W + np.eye(9))
    L = csgraph.laplacian(W)
    assert_allclose(spectral.degrees(looped), L.diagonal())
    assert_allclose(as_array(spectral.laplacian(looped)), L)
    assert_allclose(
        as_array(spectral.normalized_laplacian(looped)), csgraph.laplacian(W, normed=True)
    )
    assert_allclose(
        as_array(spectral.random_walk_laplacian(looped)),
        np.linalg.pinv(np.diag(L.diagonal())) @ L,
        atol=1e-15,
    )
    assert_array_equal(as_array(looped), W + np.eye(9))


@both_forms
def test_any_weight_above_zero_connects(form):
    W = np.zeros((5, 5))
    W[0, 3], W[3, 4] = 1, 1e-200
    assert_array_equal(spectral.islands(form(W + W.T)), [0, 1, 2, 0, 0])


@both_forms
@pytest.mark.parametrize(
    ("W", "cause"),
    [
        ([[0, 1], [2, 0]], "not symmetric"),
        ([[0, -1], [-1, 0]], "negative"),
        ([[0, np.nan], [np.nan, 0]], "NaN"),
        ([[0, 1, 1], [1, 0, 1]], "square"),
    ],
)
def test_a_bad_graph_is_named(form, W, cause):
    with pytest.raises(ValueError, match=f"W.*{cause}"):
        spectral.laplacian(form(W))


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match="neighbours is 5"):
        spectral.neighbour_graph(cloud(5, 2), 5)
    with pytest.raises(ValueError, match="sigma"):
        spectral.gaussian_graph(cloud(5, 2), 0)
    with pytest.raises(ValueError, match=r"GB.*neighbour graph"):
        spectral.spectral_clustering(cloud(50_000, 2), 2, sigma=1)
