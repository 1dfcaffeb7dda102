"""The solver for large graphs loses no eigenvalue that LAPACK finds."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, sparse
from scipy.sparse import csgraph

from lib import adjacency, datasets, spectral
from lib.adjacency import as_array, eigenpairs
from lib.datasets import shapes
from lib.fast import lanczos
from lib.spectral import spectral_clustering
from tests.algorithms.graphs import cycle, ring_of_cliques


@pytest.fixture(autouse=True)
def every_graph_is_large(monkeypatch):
    monkeypatch.setattr(adjacency, "LARGE_GRAPH", 40)


def long_tails(rng):
    X = rng.lognormal(size=(150, 2)) + 3 * rng.integers(0, 2, (150, 1))
    return spectral.gaussian_graph(X, 10 ** rng.uniform(-1.2, 0.5))


def faint_weights(rng):
    W = np.triu(10 ** rng.uniform(-30, 0, (150, 150)) * (rng.random((150, 150)) < 0.04), 1)
    return W + W.T


def equal_parts(rng):
    return ring_of_cliques(rng.integers(8, 14), 14, 10 ** rng.uniform(-16, 0))


def small_rings(rng):
    large = spectral.scaled_graph(rng.normal(size=(130, 20)), dense=True)
    W = linalg.block_diag(large, *map(cycle, rng.integers(3, 25, 3)))
    W[0, -1] = W[-1, 0] = 10 ** rng.uniform(-14, 0)
    return W


def nearly_a_torus(rng):
    W = np.kron(cycle(12), np.eye(12)) + np.kron(np.eye(12), cycle(12))
    W *= 1 + 10 ** rng.uniform(-12, -1) * rng.random(W.shape)
    return W + W.T


@pytest.mark.parametrize(
    "make", [long_tails, faint_weights, equal_parts, small_rings, nearly_a_torus]
)
@pytest.mark.parametrize(
    ("form", "flat"), [(np.array, 0), (sparse.csr_array, 0), (sparse.csr_array, np.inf)]
)
def test_each_method_agrees_with_lapack_on_harsh_graphs(monkeypatch, make, form, flat):
    monkeypatch.setattr(lanczos, "FLAT", flat)
    for seed in range(8):
        W, count = make(np.random.default_rng(seed)), 3 + seed
        truth = linalg.eigvalsh(csgraph.laplacian(W, normed=True))[:count]
        assert_allclose(eigenpairs(form(W), count)[0], truth, 1e-5, 1e-13)


@pytest.mark.parametrize("seed", range(8))
def test_multigrid_agrees_with_lapack_on_the_default_graph(monkeypatch, seed):
    rng, columns = np.random.default_rng(seed), 2 + seed % 2
    X, _ = datasets.blobs(rng.normal(0, 4, (4, columns)), [600, 300, 200, 100], seed=seed)
    W = spectral.scaled_graph(X)
    truth = linalg.eigvalsh(csgraph.laplacian(W.toarray(), normed=True))[:6]
    monkeypatch.setattr(lanczos, "MULTIGRID_ROWS", 0)
    monkeypatch.setattr(lanczos, "FLAT", 0)
    monkeypatch.setattr(lanczos, "SOLID", 1)
    monkeypatch.delattr(lanczos, "eigsh")  # so that no other solver can answer
    assert_allclose(eigenpairs(W, 6, tolerance=1e-3)[0], truth, atol=0.01 * truth[-1])


def test_an_eigenvalue_that_the_coarse_graph_hides_is_found(monkeypatch):
    rng = np.random.default_rng(55)
    columns, groups = rng.choice([1, 2, 2, 3, 3, 5]), rng.integers(1, 7)
    k, n = int(rng.integers(2, 11)), rng.choice([2000, 4500])
    group = rng.choice(groups, n, p=rng.dirichlet(np.ones(groups)))
    X = rng.standard_t(rng.choice([2, 4, 30]), (n, columns))
    X *= rng.uniform(0.2, 1, groups)[group, None]
    X += rng.normal(0, rng.uniform(1, 5), (groups, columns))[group]
    by_lanczos = spectral_clustering(X, k).eigenvalues
    for name, value in {"MULTIGRID_ROWS": 0, "FLAT": 0, "SOLID": 1}.items():
        monkeypatch.setattr(lanczos, name, value)
    assert_allclose(spectral_clustering(X, k).eigenvalues, by_lanczos, atol=1e-4)


@pytest.mark.parametrize(
    "W",
    [
        spectral.gaussian_graph(shapes.moons(350, 0.08)[0], 0.2),
        ring_of_cliques(4, 150, 30),
    ],
    ids=["moons", "repeated eigenvalues"],
)
def test_block_lanczos_agrees_with_lapack_on_a_full_graph(monkeypatch, W):
    truth = linalg.eigvalsh(csgraph.laplacian(W, normed=True))[:4]
    monkeypatch.delattr(lanczos, "eigsh")  # so that no other solver can answer
    assert_allclose(eigenpairs(W, 4)[0], truth, atol=1e-5 * truth[-1])


@pytest.mark.parametrize("sigma", [1e-200, 0.05, 3])
def test_a_full_graph_built_in_tiles_is_the_same(monkeypatch, sigma):
    X = shapes.moons(300)[0]
    X[7], X[400, 1] = X[500], 9999
    tiled = spectral.gaussian_graph(X, sigma)
    monkeypatch.setattr(adjacency, "LARGE_GRAPH", 600)
    assert (tiled == tiled.T).all()
    assert_allclose(tiled, spectral.gaussian_graph(X, sigma), 1e-7, 1e-300)


def cube(dimensions):
    corners = np.arange(2**dimensions)
    return sparse.csr_array(np.bitwise_count(corners[:, None] ^ corners) == 1, dtype=float)


def with_loose_pairs(bridge):
    W = sparse.block_diag(
        [spectral.scaled_graph(shapes.moons(400, 0.2)[0]), *[cycle(2)] * 4], "lil"
    )
    for pair in range(4):
        W[100 * pair, 800 + 2 * pair] = W[800 + 2 * pair, 100 * pair] = bridge * 3**pair
    return W.tocsr()


def chain_of_pairs(count, bridge):
    W = np.diag(np.tile([1, bridge], count)[:-1], 1)
    return W + W.T


HARD_SPECTRA = {
    "very many pieces": lambda: chain_of_pairs(200, 1e-30),
    "loose pairs": lambda: with_loose_pairs(1e-4),
    "pairs lost in rounding": lambda: with_loose_pairs(1e-14),
    "star": lambda: sparse.csr_array(np.minimum(*np.indices((400, 400))) == 0, dtype=float),
    "cycle": lambda: cycle(500),
    "cube": lambda: cube(10),
    "complete": lambda: 1 - np.eye(300),
    "faint bridges": lambda: ring_of_cliques(8, 50, 1e-9),
    "equal islands": lambda: sparse.block_diag([cycle(100)] * 4, "csr"),
    "narrow sigma": lambda: spectral.gaussian_graph(shapes.moons(300)[0], 0.03),
    "wide sigma": lambda: spectral.gaussian_graph(shapes.moons(300)[0], 2),
    "remote pairs": lambda: spectral.gaussian_graph(
        datasets.blobs(
            [[0, 0], [9, 0], [0, 9], [-9, 0]], [600, 2, 2, 2], [1, 0.1, 0.1, 0.1]
        )[0],
        1,
    ),
    "many dimensions": lambda: spectral.scaled_graph(
        datasets.blobs(4 * np.eye(4, 20), 300)[0]
    ),
}


@pytest.mark.parametrize("name", HARD_SPECTRA)
def test_every_copy_of_an_eigenvalue_is_found(name):
    W = HARD_SPECTRA[name]()
    L = csgraph.laplacian(as_array(W), normed=True)
    values, vectors = spectral.spectrum(W, 12)
    assert_allclose(values, linalg.eigvalsh(L)[:12], atol=1e-12)
    assert_allclose(L @ vectors, vectors * values, atol=1e-8)
    assert_allclose(vectors.T @ vectors, np.eye(12), atol=1e-10)


@pytest.mark.parametrize("seed", range(6))
def test_weights_over_thirty_orders_of_magnitude_do_not_stall_the_solver(seed):
    rng = np.random.default_rng(seed)
    W = 10 ** rng.uniform(-30, 0, (400, 400)) * (rng.random((400, 400)) < 0.005)
    W += W.T + 1e-33 * cycle(400)
    values = spectral.spectrum(sparse.csr_array(W), 12).values
    truth = linalg.eigvalsh(csgraph.laplacian(W * (1 - np.eye(400)), normed=True))
    assert_allclose(values, truth[:12], atol=1e-13)


@pytest.mark.parametrize(
    ("rows", "columns", "ring"), [(700, 40, 9), (700, 40, 14), (1500, 2, 80)]
)
@pytest.mark.parametrize("link", [0, 1e-6])
def test_the_eigenvalues_of_a_small_separate_group_are_not_overlooked(
    rows, columns, ring, link
):
    large = spectral.scaled_graph(np.random.default_rng(0).normal(size=(rows, columns)))
    W = sparse.block_diag([large, cycle(ring)], "lil")
    W[0, rows] = W[rows, 0] = link
    truth = linalg.eigvalsh(csgraph.laplacian(W.toarray(), normed=True))
    for count in (3, 5, 7):
        assert_allclose(spectral.spectrum(W, count).values, truth[:count], atol=1e-10)


@pytest.mark.parametrize("sigma", [2.2, 5.5])
@pytest.mark.parametrize("seed", range(4))
def test_a_full_graph_overlooks_no_eigenvalue_of_a_small_cluster(sigma, seed):
    X = datasets.blobs(15 * np.eye(2, 30), [1000, 30], seed=seed)[0]
    L = csgraph.laplacian(spectral.gaussian_graph(X, sigma), normed=True)
    truth = linalg.eigvalsh(L, subset_by_index=(0, 4))
    assert_allclose(spectral_clustering(X, 4, sigma).eigenvalues, truth, atol=1e-4)


@pytest.mark.parametrize("seed", [23, 33, 89])
def test_a_full_graph_of_scattered_points_overlooks_no_eigenvalue(seed):
    X = np.random.default_rng(seed).normal(size=(1000, 5))
    L = csgraph.laplacian(spectral.gaussian_graph(X, 0.3), normed=True)
    truth = linalg.eigvalsh(L, subset_by_index=(0, 2))
    assert_allclose(spectral_clustering(X, 2, 0.3).eigenvalues, truth, atol=1e-6)


@pytest.mark.parametrize("seed", [150, 536, 651, 1213])
def test_a_narrow_kernel_on_long_tails_overlooks_no_eigenvalue(seed):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(size=(600, 2)) + 3 * rng.integers(0, 2, (600, 1))
    L = csgraph.laplacian(spectral.gaussian_graph(X, 0.4), normed=True)
    truth = linalg.eigvalsh(L, subset_by_index=(0, 8))
    assert_allclose(spectral_clustering(X, 8, 0.4).eigenvalues, truth, atol=1e-6)


def test_a_full_graph_whose_eigenvalues_crowd_near_one_is_still_solved():
    X = np.random.default_rng(0).standard_t(3, (800, 1))
    W = spectral.gaussian_graph(X, 20)
    truth = linalg.eigvalsh(csgraph.laplacian(W, normed=True), subset_by_index=(0, 11))
    assert_allclose(spectral.spectrum(W, 12).values, truth, atol=1e-10)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("bridge", [1e-16, 1e-15, 1e-14])
def test_eigenvalues_lost_in_rounding_are_not_taken_for_a_gap(form, bridge):
    rng = np.random.default_rng(0)
    for count in range(5, 13):
        W = ring_of_cliques(count, 20, bridge) * rng.random((20 * count, 20 * count))
        with pytest.raises(ValueError, match="pieces"):
            spectral.cluster_graph(form(W + W.T), 2)
