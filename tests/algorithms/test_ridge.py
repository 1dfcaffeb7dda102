import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge, RidgeCV

from lib.regularization import inputs, ridge, ridge_cv
from tests.algorithms.regression import each_size, exact_ridge  # noqa: F401

pytestmark = pytest.mark.usefixtures("each_size")

SHAPES = [(40, 5), (9, 8), (8, 8), (6, 30), (5000, 70)]
seeds = st.integers(0, 10**6)


def sample(n, d, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(3, 1, (n, d))
    return X, X @ rng.normal(size=d) + rng.normal(size=n)


def refitted_errors(X, y, lams):
    def miss(i, lam):
        return ridge(np.delete(X, i, 0), np.delete(y, i), lam).predict(X[[i]])[0] - y[i]

    return [np.mean([miss(i, lam) ** 2 for i in range(len(y))]) for lam in lams]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("offset", [0, -3])
def test_ridge_and_its_cross_validation_agree_with_scikit_learn(shape, offset):
    X, y = sample(*shape)
    X, lams = X + offset, [30, 0.1, 2]
    ours, theirs = ridge(X, y, 2), Ridge(2).fit(X, y)
    assert_allclose(ours.coef, theirs.coef_, atol=1e-10)
    assert_allclose(ours.predict(X), theirs.predict(X))
    ours, theirs = ridge_cv(X, y, lams), RidgeCV(lams, store_cv_results=True).fit(X, y)
    assert_allclose(ours.errors, theirs.cv_results_.mean(axis=0))
    assert ours.lam == theirs.alpha_
    assert_allclose(ours.model.predict(X), theirs.predict(X))


@given(seeds, st.sampled_from([(12, 5), (5, 7)]), st.sampled_from([0, 1e-12, 1, 1e9]))
def test_columns_in_any_units(seed, shape, lam):
    X, y = sample(*shape, seed)
    X *= 10.0 ** np.random.default_rng(seed).integers(-12, 12, shape[1])
    exact, sizes = exact_ridge(X, y, lam), X.std(axis=0)
    assert_allclose(ridge(X, y, lam).coef * sizes, exact * sizes, rtol=1e-6, atol=1e-7)


@given(seeds, st.sampled_from([0, 1e-16, 1e-3]))
def test_dependent_columns_in_any_units_get_the_shortest_solution(seed, lam):
    rng = np.random.default_rng(seed)
    a, b, c, e = rng.integers(-99, 99, (4, 15)) * 1.0
    first, second, third = 2.0 ** rng.integers(-40, 40, 3)
    X = np.column_stack(
        [
            a * first,
            b * first,
            (a + b) * first,
            c * second,
            3 * c * second,
            e * third,
            0 * e + 7,
        ]
    )
    y, sizes = rng.normal(size=15), X.std(axis=0)
    # With a small λ, changing the last digit of X moves the true θ by up to 1e-6. The normal
    # equations feel that, whereas elimination takes the dependence as exact.
    atol = 1e-9 if inputs.LARGE_FIT or lam == 0 else 1e-6
    assert_allclose(
        ridge(X, y, lam).coef * sizes, exact_ridge(X, y, lam) * sizes, atol=atol
    )


@pytest.mark.parametrize("degree", [3, 5, 7, 10])
@pytest.mark.parametrize("lam", [0, 1e-6, 1])
@pytest.mark.parametrize("repeat_last", [False, True])
def test_raw_powers(degree, lam, repeat_last):
    rng = np.random.default_rng(0)
    x = rng.uniform(900, 3000, (40, 1))
    X, y = x ** np.r_[1 : degree + 1, [degree] * repeat_last], rng.normal(size=40)
    assert_allclose(ridge(X, y, lam).coef, exact_ridge(X, y, lam), rtol=1e-5)


def test_a_column_that_differs_by_a_rounded_offset_is_dependent():
    celsius = np.random.default_rng(0).normal(20, 0.1, 8)
    y = np.random.default_rng(1).normal(size=8)
    both = ridge(np.column_stack([celsius, celsius + 273.15]), y, 0)
    assert_allclose(both.coef, np.polyfit(celsius, y, 1)[0] / 2)


@pytest.mark.parametrize("dtype", [np.float32, np.uint8, np.int64, bool])
@pytest.mark.parametrize("shape", [(30, 3), (4, 9)])
def test_the_type_of_x_does_not_matter_and_x_is_not_changed(dtype, shape):
    X, y = sample(*shape)
    X = (X > 3).astype(dtype)
    X.flags.writeable = y.flags.writeable = False
    assert_allclose(ridge(X, y, 1).coef, exact_ridge(X.astype(float), y, 1), atol=1e-12)


@pytest.mark.parametrize("unit", [1e-22, 1, 1e19])
@pytest.mark.parametrize("shared", [0, 300])
def test_a_float32_table_gets_the_float64_answer(unit, shared):
    X, y = sample(100, 9)
    X = (unit * (X + shared * X[:, :1])).astype(np.float32)
    single, double = ridge(X, y, 0), ridge(X.astype(float), y, 0)
    assert_allclose(single.coef * unit, double.coef * unit, atol=1e-8)
    assert_allclose(single.predict(X), double.predict(X), atol=1e-8)


def test_with_nothing_to_learn_from_the_model_is_the_mean():
    for X, y in [([[1, 2]], [3]), ([[0.1], [0.1], [0.1]], [1, 2, 6])]:
        model = ridge(X, y, 0)
        assert model.intercept == 3
        assert_array_equal(model.coef, 0)


@pytest.mark.parametrize("shape", [(20, 4), (9, 8), (6, 15), (2, 1)])
@pytest.mark.parametrize(
    "kind", ["plain", "units", "lone row", "twin rows", "twin columns"]
)
def test_leave_one_out_equals_refitting(shape, kind):
    X, y = sample(*shape)
    if kind == "units":
        X *= np.logspace(-7, 7, shape[1])
    elif kind == "lone row":
        X[:, 0] = np.arange(len(X)) == 1
    elif kind == "twin rows":
        X[0] = X[1]
    elif kind == "twin columns":
        X[:, 0] = X[:, -1]
    for lams in ([0, 1e-9, 1], [0.01, 100]):
        assert_allclose(ridge_cv(X, y, lams).errors, refitted_errors(X, y, lams), rtol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: ridge(X, y, -1), "lam must be"),
        (lambda X, y: ridge(X, y[1:], 1), "y has 9 entries"),
        (lambda X, y: ridge(X * np.nan, y, 1), "X has a missing value"),
        (
            lambda X, y: ridge(X + np.array([0, np.inf]), y, 1),
            "infinite value at row 0, column 1",
        ),
        (lambda X, y: ridge(X[:2] * np.nan, y[:2], 1), "X has a missing value"),
        (lambda X, y: ridge_cv(X * 1e200, y, [1]), "Rescale"),
        (lambda X, y: ridge_cv(X[:2] * 1e-120, y[:2], [1]), "Rescale"),
        (lambda X, y: ridge(X, y, 1).predict(X[:, :1]), "X has 1 columns"),
        (lambda X, y: ridge_cv(X, y, [1, -1]), "lams must all be zero or more"),
        (lambda X, y: ridge_cv(X, y, []), "lams is empty"),
        (lambda X, y: ridge_cv(X[:1], y[:1], [1]), "at least two"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(*sample(10, 2))
