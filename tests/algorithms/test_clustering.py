import subprocess
import sys

import numpy as np
import pytest
from scipy.cluster import hierarchy
from sklearn.cluster import DBSCAN

from lib import clustering, kmeans
from lib.clustering.hierarchy import LARGE_TREE, LINKAGES
from tests.support import ROOT


def cloud(n, d, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) + 3 * rng.integers(3, size=(n, 1))


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("n", [2, 3, 40, LARGE_TREE, LARGE_TREE + 1])
def test_merges_and_labels_are_scipys(linkage, n):
    X = cloud(n, 3, n) + 1e6
    tree, expected = clustering.agglomerate(X, linkage), hierarchy.linkage(X, linkage)
    assert np.allclose(tree.merges, expected)
    for k in {1, 2, n // 2}:
        assert np.array_equal(tree.cut(k), hierarchy.cut_tree(expected, k).ravel())
    assert np.array_equal(tree.cut(n), np.arange(n))


@pytest.mark.parametrize("linkage", LINKAGES)
def test_wide_data_with_fill_values_has_scipys_merges(linkage):
    X = cloud(600, 20) + 1e6
    X[::7, 0] = 1e12
    assert np.allclose(
        clustering.agglomerate(X, linkage).merges, hierarchy.linkage(X, linkage)
    )


def test_wards_heights_add_up_to_the_inertia():
    X = cloud(50, 2)
    tree = clustering.agglomerate(X, "ward")
    inertia = kmeans.inertia(X, kmeans.update(X, tree.cut(4), 4), tree.cut(4))
    assert np.isclose((tree.merges[:-3, 2] ** 2).sum() / 2, inertia)


@pytest.mark.parametrize("linkage", LINKAGES)
def test_ties_and_repeated_rows_give_a_valid_tree_and_exactly_k_clusters(linkage):
    tree = clustering.agglomerate(cloud(60, 2).round(), linkage)
    assert hierarchy.is_valid_linkage(tree.merges)
    assert all(len(set(tree.cut(k))) == k for k in range(1, 61))


def test_one_row_is_one_cluster():
    assert clustering.agglomerate([[1, 2]]).cut(1).tolist() == [0]
    assert clustering.dbscan([[1, 2]], 1, 1).labels.tolist() == [0]


@pytest.mark.parametrize("min_points", [1, 4, 12, 5000])
@pytest.mark.parametrize(
    ("n", "d", "radius"),
    [
        (60, 1, 0.2),
        (1024, 2, 0.2),
        (1025, 2, 0.2),
        (900, 4, 1),
        (1600, 12, 2),
        (1100, 2, 1e-9),
    ],
)
@pytest.mark.parametrize("whole", [False, True], ids=["floats", "ties"])
def test_dbscan_gives_scikit_learns_labels(n, d, radius, min_points, whole):
    X = cloud(n, d)
    if whole:
        X, radius = (3 * X).round(), np.ceil(3 * radius)
    ours = clustering.dbscan(X, radius, min_points)
    theirs = DBSCAN(eps=radius, min_samples=min_points).fit(X)
    assert np.array_equal(ours.labels, theirs.labels_)
    assert np.array_equal(np.flatnonzero(ours.is_core), theirs.core_sample_indices_)


def test_fill_values_do_not_disturb_wide_data():
    X = cloud(600, 12)
    X[::7, 0] = 1e12
    expected = DBSCAN(eps=3, algorithm="kd_tree").fit_predict(X)
    assert np.array_equal(clustering.dbscan(X, 3).labels, expected)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: clustering.agglomerate([[0], [1]], "median"), "linkage must be one of"),
        (lambda: clustering.agglomerate(np.zeros((30_001, 1))), "at most 30,000"),
        (lambda: clustering.agglomerate([[0], [1]]).cut(3), "k is 3"),
        (lambda: clustering.dbscan([[0], [np.nan]], 1), "missing"),
        (lambda: clustering.dbscan([[0], [1]], 0), "radius"),
        (lambda: clustering.dbscan([[0], [1]], 1, 0), "min_points"),
        (lambda: clustering.dbscan(cloud(50_000, 2), 100), "Lower the radius"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_small_data_needs_numpy_alone():
    program = (
        "import sys; sys.modules['scipy'] = None; import numpy as np; from lib import clustering\n"
        "X = np.random.default_rng(0).random((300, 2))\n"
        "clustering.dbscan(X, 0.1); clustering.agglomerate(X).cut(3)"
    )
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT).returncode == 0
