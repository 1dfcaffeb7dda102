import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from lib.distances import squared_distances
from lib.fast.exhaustive_search import CentredPoints
from lib.kmeans import assign


@st.composite
def awkward(draw):
    """Points and centres in any unit, far from zero, in islands far apart, or on a grid full of ties."""
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    n, d = draw(st.sampled_from([5, 300, 3000])), draw(st.sampled_from([1, 2, 3, 20]))
    k = draw(st.sampled_from([1, 2, 7, 300]))
    X = (
        rng.integers(0, 4, (n + k, d))
        if draw(st.booleans())
        else rng.normal(size=(n + k, d))
    )
    X = X + draw(st.sampled_from([0, 1e4, 1e9])) * rng.integers(0, 2, (n + k, 1))
    X = (X + draw(st.sampled_from([0, 1.7e9]))) * 2.0 ** draw(
        st.sampled_from([-200, -70, 0, 62, 200])
    )
    return X[:n], X[n:]


@given(awkward())
def test_squared_distances_keep_their_digits(case):
    X, centres = case
    assert_allclose(
        squared_distances(centres, X), cdist(centres, X, "sqeuclidean"), rtol=1e-8
    )


@given(awkward())
def test_nearest_agrees_with_brute_force_and_its_bounds_hold(case):
    X, centres = case
    exact = cdist(X, centres, "sqeuclidean")
    labels, own, others = CentredPoints(X, centres).nearest(centres, slice(0, len(X)))
    assert_allclose(exact[np.arange(len(X)), labels], exact.min(axis=1), rtol=1e-14)
    ordered = np.sort(np.column_stack([exact, np.full(len(X), np.inf)]), axis=1)
    assert (own >= np.sqrt(ordered[:, 0]) * (1 - 1e-14)).all()
    assert (others <= np.sqrt(ordered[:, 1]) * (1 + 1e-14)).all()


@pytest.mark.parametrize(
    "offset", [0, 2, 1000]
)  # the first two are measured without a copy
def test_float32_rows_get_their_nearest_centroid_beside_a_fill_value(offset):
    rng = np.random.default_rng(0)
    X = (rng.integers(-30, 30, (40_000, 3)) / 10 + offset).astype(np.float32)
    X[5, 0] = 1e12
    assert_array_equal(assign(X, X[:30]), cdist(X, X[:30], "sqeuclidean").argmin(axis=1))


@pytest.mark.parametrize("n", [10, 50_000])
def test_ties_go_to_the_lowest_index(n):
    rng = np.random.default_rng(0)
    X, centres = rng.integers(0, 5, (n, 3)), rng.integers(0, 5, (30, 3)).astype(float)
    assert_array_equal(assign(X, centres), cdist(X, centres).argmin(axis=1))
