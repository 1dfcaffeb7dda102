"""What the four parts share: columns by name, log-sum-exp, and the two paths of a distance job."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp
from sklearn.metrics import silhouette_samples

from lib import metrics, preprocessing
from lib.checks import as_matrix
from lib.metrics import clustering
from lib.numerics import log_sum_exp

TABLE = pd.DataFrame(
    np.random.default_rng(0).normal([0, 10, 100], size=(20, 3)), columns=["a", "b", "c"]
)


@pytest.mark.parametrize(
    "fit", [preprocessing.fit_scaler, preprocessing.fit_pca, preprocessing.fit_filler]
)
def test_columns_are_matched_by_name(fit):
    transform = fit(TABLE).transform
    expected = fit(TABLE.to_numpy()).transform(TABLE.to_numpy())
    for same in (TABLE[["c", "a", "b"]], TABLE.assign(note="text"), TABLE.to_numpy()):
        np.testing.assert_allclose(transform(same), expected, atol=1e-12)
    with pytest.raises(ValueError, match=r"lacks .*\['b'\]"):
        transform(TABLE.rename(columns={"b": "B"}))


def test_numbered_columns_are_names_only_beside_other_numbers():
    X = TABLE.to_numpy()
    numbered = pd.DataFrame(X)
    assert np.array_equal(as_matrix(numbered, names=("a", "b", "c")), X)
    assert np.array_equal(as_matrix(TABLE, names=(0, 1, 2)), X)
    assert np.array_equal(as_matrix(numbered[[2, 0, 1]], names=(0, 1, 2)), X)


def test_repeated_names_cannot_be_matched():
    with pytest.raises(ValueError, match="Several columns are called 'a'"):
        as_matrix(TABLE[["b", "a", "a"]], names=("a", "b"))


@pytest.mark.parametrize("axis", [0, 1])
def test_log_sum_exp_agrees_with_scipy(axis):
    values = np.array([[1e4, 1e4 - 1, 0], [-1e4, -np.inf, -1e4], [-np.inf] * 3])
    np.testing.assert_allclose(log_sum_exp(values, axis), logsumexp(values, axis))


@pytest.mark.parametrize("threshold", [0, np.inf])
def test_both_silhouettes_agree_with_scikit_learn(threshold, monkeypatch):
    monkeypatch.setattr(clustering, "LARGE_JOB", threshold)
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(600, 3)), np.r_[rng.integers(4, size=599), 4]
    np.testing.assert_allclose(
        metrics.silhouette_values(X, labels), silhouette_samples(X, labels), atol=1e-7
    )
