import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse
from scipy.sparse import csgraph
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_moons
from threadpoolctl import threadpool_limits

from lib import adjacency, datasets, spectral
from lib.datasets import shapes
from lib.metrics import adjusted_rand_index
from lib.preprocessing import fit_scaler
from lib.spectral import cluster_graph, spectral_clustering
from lib.spectral.clustering import k_means
from tests.algorithms.graphs import ring_of_cliques


@pytest.mark.parametrize("seed", range(3))
def test_defaults_recover_the_gallery(seed):
    for name, (X, groups) in shapes.gallery(seed).items():
        score = adjusted_rand_index(groups, spectral_clustering(X, groups.max() + 1).labels)
        assert score > (0.6 if name == "touching" else 0.95), name


def test_the_result_depends_on_neither_unit_nor_order():
    X, _ = shapes.gallery()["touching"]
    fit, order = spectral_clustering(X, 3), np.random.default_rng(0).permutation(len(X))
    for unit in (1e-9, 1e9):
        other = spectral_clustering(unit * X[order], 3)
        assert adjusted_rand_index(fit.labels[order], other.labels) == 1
        assert_allclose(other.embedding, fit.embedding[order], atol=1e-6)


def test_the_full_graph_agrees_with_scikit_learn_and_the_definition():
    X, _ = shapes.rings(3)
    fit = spectral_clustering(X, 3, sigma=0.2)
    theirs = SpectralClustering(3, gamma=12.5, random_state=0).fit_predict(X)
    assert adjusted_rand_index(theirs, fit.labels) == 1
    values, vectors = linalg.eigh(
        csgraph.laplacian(spectral.gaussian_graph(X, 0.2), normed=True)
    )
    rows = vectors[:, :3] / np.linalg.norm(vectors[:, :3], axis=1, keepdims=True)
    assert_allclose(fit.eigenvalues, values[:4], atol=1e-9)
    assert_allclose(fit.embedding @ fit.embedding.T, rows @ rows.T, atol=1e-3)


@pytest.mark.parametrize("form", [np.array, sparse.csc_matrix])
def test_a_given_graph_and_its_eigengap(form):
    W = form(ring_of_cliques(6, 50, 0.1))
    assert_array_equal(cluster_graph(W, 6).labels, np.repeat(range(6), 50))
    assert spectral.eigengap(spectral.spectrum(W, 10).values) == 6


def test_a_tie_gives_one_of_the_best_answers_or_an_error():
    with pytest.warns(spectral.TieWarning):
        labels = cluster_graph(ring_of_cliques(3, 5, 0.1), 2).labels
    assert np.ptp(labels.reshape(3, 5), axis=1).max() == 0
    with pytest.raises(ValueError, match="repeated eigenvalue"):
        cluster_graph(np.ones((20, 20)), 2)


@pytest.mark.parametrize("sigma", [1e-200, 1e-3, 0.008, 1e12])
def test_a_hopeless_sigma_is_named(sigma):
    with pytest.raises(ValueError, match="sigma"):
        spectral_clustering(shapes.moons(200)[0], 2, sigma)


@pytest.mark.parametrize("sigma", [0.02, 0.025, 0.03, 0.04])
def test_an_eigenvalue_lost_in_rounding_still_parts_the_moons(sigma):
    X, groups = shapes.moons(200)
    assert_array_equal(spectral_clustering(X, 2, sigma).labels, groups)
    assert_array_equal(spectral.fiedler_split(spectral.gaussian_graph(X, sigma)), groups)


@pytest.mark.parametrize("sigma", [0.0197, 0.0253])
def test_many_eigenvalues_lost_in_rounding_do_not_stall_the_solver(sigma):
    W = spectral.gaussian_graph(shapes.rings(3)[0], sigma)
    values, vectors = spectral.spectrum(W, 5)
    assert_allclose(values, 0, atol=1e-13)
    assert_allclose(spectral.normalized_laplacian(W) @ vectors, 0, atol=1e-6)


def test_a_given_graph_with_too_many_islands_is_named():
    with pytest.raises(ValueError, match="more than 2 pieces"):
        cluster_graph(ring_of_cliques(3, 5, 0), 2)


@pytest.mark.parametrize("sigma", [None, 0.15])
def test_a_barely_attached_point_joins_its_neighbours(sigma):
    X, groups = shapes.moons(200, 0.08)
    labels = spectral_clustering(np.vstack([X, [-4, 0], [5, 0.5]]), 2, sigma).labels
    assert adjusted_rand_index([*groups, 0, 1], labels) > 0.97
    assert labels[-2:].tolist() == [0, 1]


def test_an_isolated_point_is_a_cluster():
    assert spectral_clustering([[0], [1], [7], [8], [900]], 3, 1).labels.tolist() == [
        0,
        0,
        1,
        1,
        2,
    ]


def test_an_isolated_point_is_a_cluster_beside_a_single_pair():
    assert spectral_clustering([[0], [0.1], [100]], 2, 1).labels.tolist() == [0, 0, 1]


def test_spare_islands_join_across_the_narrowest_gaps():
    X, groups = shapes.stripes(2, 400, 0.01)
    kept = np.arange(len(X)) % 100 < 70
    assert spectral.islands(spectral.scaled_graph(X[kept])).max() == 7
    assert_array_equal(spectral_clustering(X[kept], 2).labels, groups[kept])


@pytest.mark.parametrize("jitter", [0, 1e-7])
def test_repeated_rows_change_nothing(jitter):
    X, _ = shapes.gallery()["touching"]
    repeated = np.repeat(X, 15, axis=0) + np.random.default_rng(0).normal(
        0, jitter, (4500, 2)
    )
    assert_array_equal(
        spectral_clustering(repeated, 3).labels,
        np.repeat(spectral_clustering(X, 3).labels, 15),
    )


@pytest.mark.filterwarnings("ignore::lib.spectral.TieWarning")
@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    arrays(
        int, st.tuples(st.integers(1, 14), st.integers(1, 2)), elements=st.integers(-4, 4)
    ),
    st.integers(1, 5),
    st.sampled_from([None, 0.1, 2]),
)
def test_tiny_tables_give_k_clusters_or_a_reason(X, k, sigma):
    try:
        fit = spectral_clustering(X, k, sigma)
    except ValueError as error:
        assert any(
            cause in str(error) for cause in ("rows", "pieces", "repeated eigenvalue")
        )
        return
    assert set(fit.labels) == set(range(k))
    assert_allclose(np.linalg.norm(fit.embedding, axis=1), 1)
    assert len(np.unique(np.column_stack([X, fit.labels]), axis=0)) == len(
        np.unique(X, axis=0)
    )


def test_the_default_path_stays_sparse():
    X, groups = shapes.moons(10_000, 0.08)
    tracemalloc.start()
    labels = spectral_clustering(X, 2).labels
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert adjusted_rand_index(groups, labels) > 0.99
    assert peak < 2000 * len(X)


@pytest.mark.parametrize("seed", range(4))
def test_strays_do_not_take_a_cluster_that_a_real_group_needs(seed):
    X, groups = datasets.blobs([[0, 0], [5, 0]], 150, seed=seed)
    strays = np.random.default_rng(seed).uniform(-25, 25, (10, 2))
    labels = spectral_clustering(np.vstack([X, strays]), 2).labels
    assert adjusted_rand_index(groups, labels[:300]) > 0.9


@pytest.mark.parametrize("sizes", [[400, 400, 3], [4000, 4000, 4]])
def test_a_few_remote_points_take_a_cluster_that_is_spare(sizes):
    X, groups = datasets.blobs([[0, 0], [9, 0], [0, 30]], sizes, [1, 1, 0.1])
    assert_array_equal(spectral_clustering(X, 3).labels, groups)


def test_one_column_is_cut_in_its_valley():
    X, groups = datasets.blobs([[0], [5]], 3000, seed=1)
    assert adjusted_rand_index(groups, spectral_clustering(X, 2).labels) > 0.95


@pytest.mark.parametrize(("reach", "seed"), [(25, 1), (25, 5), (100, 0)])
def test_a_thin_background_does_not_take_a_cluster(reach, seed):
    X, groups = datasets.blobs([[0, 0], [5, 0]], 150, seed=seed)
    strays = np.random.default_rng(seed).uniform(-reach, reach, (50, 2))
    labels = spectral_clustering(np.vstack([X, strays]), 2).labels
    assert adjusted_rand_index(groups, labels[:300]) > 0.9


def test_a_sparse_group_keeps_its_cluster():
    X, groups = datasets.blobs([[0, 0], [40, 0]], [300, 50], [0.2, 5])
    assert_array_equal(spectral_clustering(X, 2).labels, groups)


@pytest.mark.parametrize(
    "sample",
    [
        lambda: shapes.moons(5000, 0.12),
        lambda: shapes.spirals(2, 5000, 0.11),
        lambda: datasets.blobs([[0, 0], [5, 0], [0, 6]], [8000, 800, 2000]),
    ],
)
def test_a_large_sample_is_cut_in_the_valleys_that_it_has_filled(sample):
    X, groups = sample()
    labels = spectral_clustering(X, groups.max() + 1).labels
    assert adjusted_rand_index(groups, labels) > 0.95


def test_the_default_graph_is_solved_to_its_stated_accuracy():
    X, _ = datasets.grid_of_blobs(3, 150, 0.2)
    fit = spectral_clustering(X, 9)
    L = csgraph.laplacian(spectral.scaled_graph(X).toarray(), normed=True)
    values, vectors = linalg.eigh(L, subset_by_index=(0, 9))
    rows = vectors[:, :9] / np.linalg.norm(vectors[:, :9], axis=1, keepdims=True)
    assert_allclose(fit.eigenvalues[:9], values[:9], atol=2e-4 * values[9])
    assert_allclose(fit.eigenvalues[9], values[9], rtol=0.02)
    assert_allclose(fit.embedding @ fit.embedding.T, rows @ rows.T, atol=0.05)


@pytest.mark.parametrize(
    ("sigma", "stray"),
    [(0.07, 1), (0.2, 1), (3, 1), (0.02, 1), (0.04, 1), (1000, 1), (0.1, 4)],
)
def test_a_large_full_graph_agrees_with_the_definition(sigma, stray):
    X = np.vstack([shapes.moons(500, 0.07)[0], [stray, 0]]) + 1e6
    W = spectral.gaussian_graph(X, sigma)
    fit = spectral_clustering(X, 2, sigma)
    values = linalg.eigvalsh(csgraph.laplacian(W, normed=True), subset_by_index=(0, 2))
    assert_allclose(fit.eigenvalues, values, atol=1e-5 * values[2])
    assert_array_equal(fit.labels, cluster_graph(W, 2).labels)


@pytest.mark.parametrize("size", [100, 300])
def test_rows_without_an_edge_to_the_rest_keep_their_eigenvalues(size):
    X = np.vstack([shapes.moons(size, 0.07)[0], [[99, 0], [99, 0.1], [99, 0.6], [99, 0.7]]])
    L = csgraph.laplacian(spectral.gaussian_graph(X, 0.12), normed=True)
    values = linalg.eigvalsh(L, subset_by_index=(0, 4))
    assert_allclose(spectral_clustering(X, 4, 0.12).eigenvalues, values, atol=1e-7)


def test_too_many_pieces_of_a_large_full_graph_are_named():
    X, _ = datasets.blobs(14 * np.eye(3), 400, 0.5)
    with pytest.raises(ValueError, match="pieces"):
        spectral_clustering(X, 2, sigma=1)


@pytest.mark.parametrize(("size", "sigma"), [(2000, None), (300, 0.1)])
def test_the_number_of_threads_changes_only_the_rounding(size, sigma):
    X, _ = shapes.moons(size, 0.1)
    fits = []
    for threads in (1, 3):
        with threadpool_limits(threads):
            fits.append(spectral_clustering(X, 6, sigma))
    assert_array_equal(fits[0].labels, fits[1].labels)
    assert_allclose(fits[0].eigenvalues, fits[1].eigenvalues, atol=1e-12)


@pytest.mark.parametrize("k", [4, 5, 6])
def test_the_basis_that_the_solver_chooses_does_not_change_the_clusters(k):
    """The penguins' graph has two components, whose rows are at right angles but for rounding."""
    body = datasets.arrays("penguins")[0]
    X, rng = fit_scaler(body).transform(body), np.random.default_rng(0)
    for _ in range(40):
        rows = spectral_clustering(rng.permutation(X)[:171], k).embedding
        rotated = rows @ np.linalg.qr(rng.normal(size=(k, k)))[0]
        labels = [k_means(U, k, np.random.default_rng(0)) for U in (rows, rotated)]
        assert adjusted_rand_index(*labels) == 1


def test_a_bad_seed_is_named():
    with pytest.raises(ValueError, match="seed must be"):
        spectral_clustering(shapes.moons()[0], 2, seed=-1)


@pytest.mark.parametrize("columns", [10, 50])
def test_the_last_eigenvalue_has_two_digits_in_many_dimensions(columns):
    X, _ = datasets.blobs(5 * np.eye(3, columns), 400)
    L = csgraph.laplacian(spectral.scaled_graph(X).toarray(), normed=True)
    values = linalg.eigvalsh(L, subset_by_index=(0, 3))
    assert_allclose(spectral_clustering(X, 3).eigenvalues[3], values[3], rtol=0.01)


def test_very_many_pieces_lost_in_rounding_are_named():
    X = np.cumsum(np.tile([10, 0.1], 200))[:, None]
    with pytest.raises(ValueError, match="more than 2 pieces"):
        spectral_clustering(X, 2, sigma=1)


def test_very_many_barely_attached_points_join_their_neighbours():
    X, groups = shapes.moons(200)
    X = np.block([[X, np.zeros((400, 200))], [X[:200], 0.7 * np.eye(200)]])
    labels = spectral_clustering(X, 2, sigma=0.04).labels
    assert_array_equal(labels, np.append(groups, groups[:200]))


REMOTE = [[30, 30], [-40, 5], [60, 60], [0.5, 9.97e36], [3, -4]]


@pytest.mark.parametrize("size", [150, 400])  # on both sides of LARGE_GRAPH
@pytest.mark.parametrize(("noise", "sigma"), [(0.05, None), (0.1, None), (0.05, 0.1)])
@pytest.mark.parametrize(
    ("count", "spare"), [(1, 0), (1, 1), (2, 2), (5, 0), (5, 2), (5, 5)]
)
def test_remote_points_get_the_spare_clusters_and_no_others(
    size, noise, sigma, count, spare
):
    X, _ = make_moons(2 * size, noise=noise, random_state=1)
    fit = spectral_clustering(np.vstack([X, REMOTE[:count]]), 2 + spare, sigma)
    alone = spectral_clustering(X, 2, sigma).labels
    assert adjusted_rand_index(alone, fit.labels[: len(X)]) > 0.98
    assert set(fit.labels[len(X) :]) - {0, 1} == set(range(2, 2 + spare))
    assert fit.embedding.shape[1] == len(fit.eigenvalues) - 1 == 2 + spare
    assert_allclose(np.linalg.norm(fit.embedding, axis=1), 1)


@pytest.mark.parametrize("sigma", [None, 0.1])
@pytest.mark.parametrize("count", [2, 10, 14])
def test_a_small_remote_group_gets_one_spare_cluster_or_none(sigma, count):
    X, moon = make_moons(300, noise=0.05, random_state=0)
    X = np.vstack([X, np.random.default_rng(0).normal(30, 0.05, (count, 2))])
    assert adjusted_rand_index(moon, spectral_clustering(X, 2, sigma).labels[:300]) == 1
    labels = spectral_clustering(X, 3, sigma).labels
    assert adjusted_rand_index([*moon, *[2] * count], labels) == 1


def test_a_remote_point_takes_only_one_of_two_spare_clusters():
    labels = spectral_clustering(np.vstack([shapes.moons()[0], [30, 30]]), 4).labels
    assert np.bincount(labels).tolist()[3:] == [1]


def test_one_round_cluster_leaves_the_others_spare():
    X = np.vstack([np.random.default_rng(0).normal(size=(300, 2)), REMOTE[:2]])
    assert np.bincount(spectral_clustering(X, 3).labels).tolist() == [300, 1, 1]


@pytest.mark.parametrize("sigma", [None, 0.7])
@pytest.mark.parametrize("columns", [3, 12])
def test_the_plain_and_the_fast_path_agree(monkeypatch, sigma, columns):
    X, _ = datasets.blobs(2.5 * np.eye(3, columns), 167, 0.6)
    assert len(X) == adjacency.LARGE_GRAPH + 1
    fast = spectral_clustering(X, 3, sigma)
    monkeypatch.setattr(adjacency, "LARGE_GRAPH", len(X))
    plain = spectral_clustering(X, 3, sigma)
    assert_array_equal(fast.labels, plain.labels)
    assert_allclose(fast.eigenvalues, plain.eigenvalues, rtol=1e-3, atol=1e-12)
    assert_allclose(fast.embedding, plain.embedding, atol=0.01)
