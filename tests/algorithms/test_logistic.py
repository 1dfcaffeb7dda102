import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression

from lib import datasets
from lib.checks import ConvergenceWarning
from lib.fast.lbfgs import quasi_newton
from lib.regularization import LogisticCost, logistic, newton_states, sigmoid
from tests.algorithms.regression import each_size  # noqa: F401

pytestmark = pytest.mark.usefixtures("each_size")


FILLS = {"9999s": 9999, "1e37s": 9.97e36}
AWKWARD = [*FILLS, "heavy tails", "rare 0/1"]


def sample(n, d, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X + 2, 1 * (rng.random(n) < sigmoid(X[:, 0] - X[:, 1] - 0.5))


def is_separable(X, y):
    """By linear programming: can no margin be negative while some are positive?"""
    signed = np.column_stack([np.ones(len(X)), X]) * (2 * y[:, None] - 1)
    best = linprog(-signed.sum(axis=0), -signed, np.zeros(len(X)), bounds=(-1, 1))
    return best.fun < -1e-7


@pytest.mark.parametrize(
    ("shape", "lam"), [((200, 4), 0), ((200, 4), 5), ((20, 50), 0.1), ((30_000, 20), 2)]
)
def test_logistic_agrees_with_scikit_learn(shape, lam):
    X, y = sample(*shape)
    ours = logistic(X, y, lam)
    theirs = LogisticRegression(C=1 / lam if lam else np.inf, solver="newton-cg", tol=1e-11)
    theirs.fit(X, y)
    assert_allclose(ours.coef, theirs.coef_[0], atol=1e-6)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X)[:, 1], atol=1e-6)
    assert_array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("lam", [1e-10, 1e-4, 1, 1e12])
def test_the_gradient_vanishes_on_raw_separable_measurements(lam):
    X, y = datasets.breast_cancer()
    states = list(newton_states(X, y, lam))
    gradient = LogisticCost(X, y, lam).gradient(states[-1].intercept, states[-1].coef)
    assert np.abs(np.hstack(gradient)).max() < 1e-8
    assert np.diff([state.cost for state in states]).max() < 1e-12


@pytest.mark.parametrize(
    ("shape", "kind"),
    [
        ((10_000, 8), kind)
        for kind in ("plain", "units", "rare", "separable", "twins", *AWKWARD)
    ]
    + [((100, 1200), "plain"), ((60, 50), "diagonal"), ((400, 320), "nearly square")],
)
def test_the_method_for_large_data_agrees_with_newton(shape, kind, monkeypatch):
    X, y = sample(*shape)
    if kind == "units":
        X = (X + 1000) * np.logspace(-5, 5, shape[1])
    elif kind == "rare":
        y[20:], X[3:, 2] = 0, 0
    elif kind == "separable":
        y = X[:, 0] > 2
    elif kind == "twins":
        X[:, 3] = X[:, 4] + 1e-3 * X[:, 3]
    elif kind in FILLS:
        X[range(10), np.arange(10) % 8] = FILLS[kind]
    elif kind == "heavy tails":
        X *= np.random.default_rng(1).standard_cauchy((len(X), 1))
    elif kind == "rare 0/1":
        X[:, 4:] = X[:, 4:] > 5
    elif kind == "diagonal":
        monkeypatch.setattr("lib.fast.lbfgs.MOST_COLUMNS", 10)
    *_, newton = newton_states(X, y, 0.1)
    w = quasi_newton(X, 1.0 * y, 0.1)
    assert_allclose(w[0] + X @ w[1:], newton.scores(X), 1e-5, 1e-4)


def test_units_offsets_and_repeated_columns_do_not_change_an_unpenalized_fit():
    X, y = sample(100, 3)
    plain, units = logistic(X, y, 0), np.array([1e-9, 1, 1e9])
    assert_allclose(logistic((X + 1e6) * units, y, 0).coef * units, plain.coef, rtol=1e-7)
    twins = logistic(np.column_stack([X, X[:, 2], np.ones(100)]), y, 0)
    assert_allclose(
        twins.coef, np.r_[plain.coef[:2], [plain.coef[2] / 2] * 2, 0], atol=1e-9
    )


@given(st.integers(0, 10**6), st.integers(4, 40), st.integers(1, 5), st.booleans())
def test_separable_classes_are_refused_and_no_others(seed, n, d, with_ties):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 3, (n, d)) if with_ties else rng.normal(size=(n, d))
    y = np.r_[0, 1, X[2:, 0] + rng.normal(0, 0.6, n - 2) > 0.7].astype(int)
    if is_separable(X, y):
        with pytest.raises(ValueError, match=r"separable.*larger lam"):
            logistic(X, y, 0)
    else:
        model = logistic(X, y, 0)
        gradient = LogisticCost(X, y).gradient(model.intercept, model.coef)
        assert np.abs(np.hstack(gradient)).max() < 1e-9


def test_a_far_row_on_its_own_side_changes_nothing():
    X, y = sample(100, 2)
    far = logistic(np.vstack([X, [1e6, -1e6]]), np.r_[y, 1], 0)
    assert_allclose(far.coef, logistic(X, y, 0).coef)
    assert_array_equal(far.predict_proba([[1e9, 0], [-1e9, 0]]), [1, 0])


def test_running_out_of_steps_warns(monkeypatch):
    monkeypatch.setattr("lib.fast.proximal_newton.MOST_PASSES", 0)
    with pytest.warns(ConvergenceWarning, match="max_iter=1") as caught:
        logistic(*sample(50, 2), 1, max_iter=1)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("y", "message"), [([-1, 1, 1], "only 0 and 1"), ([1, 1, 1], "both classes")]
)
def test_bad_classes_are_named(y, message):
    with pytest.raises(ValueError, match=message):
        logistic([[0], [1], [2]], y, 1)
