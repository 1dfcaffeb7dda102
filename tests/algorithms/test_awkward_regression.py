"""Fill values and named columns, by the textbook methods and by those for large inputs."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from lib import regularization as reg
from lib.preprocessing import fit_filler, fit_scaler
from tests.algorithms.regression import each_size, exact_for_signs, exact_ridge  # noqa: F401

FILLS = [9999, 1e13, 9.97e36, -1e30]
PLACES = {
    "one": ([0], [0]),
    "one column": ([0, 1, 2], [0, 0, 0]),
    "three columns": ([0, 1, 2], [0, 1, 2]),
    "a row": np.s_[0],
    "parts of rows": np.s_[:3, :2],
    "overlapping": ([0, 0, 1, 1, 2, 2, 3, 3], [0, 1, 2, 3, 0, 2, 1, 3]),
}
every_fill = pytest.mark.parametrize("fill", FILLS)
every_place = pytest.mark.parametrize("place", PLACES)
pytestmark = pytest.mark.usefixtures("each_size")


def sample(n, d=4, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X, X[:, :3] @ [1, -1, 0.5] + rng.normal(size=n)


def filled(X, place, fill):
    X = X.copy()
    X[PLACES[place]] = fill
    return X


@every_fill
@every_place
@pytest.mark.parametrize("shape", [(15, 4), (6, 8)])
def test_ridge_is_exact_beside_fill_values(shape, place, fill):
    X, y = sample(*shape)
    X = filled(X, place, fill)
    assert_allclose(reg.ridge(X, y, 1).coef, exact_ridge(X, y, 1), atol=1e-9)


@every_fill
@pytest.mark.parametrize("place", ["one", "one column", "three columns"])
def test_leave_one_out_beside_fill_values(place, fill):
    X, y = sample(9)
    X = filled(X, place, fill)

    def miss(i, lam):
        rest, targets = np.delete(X, i, 0), np.delete(y, i)
        coef = exact_ridge(rest, targets, lam)
        return targets.mean() + (X[i] - rest.mean(axis=0)) @ coef - y[i]

    expected = [np.mean([miss(i, lam) ** 2 for i in range(9)]) for lam in (0.1, 10)]
    assert_allclose(reg.ridge_cv(X, y, [0.1, 10]).errors, expected, rtol=1e-6)


@pytest.mark.parametrize("fill", FILLS[1:])
@pytest.mark.parametrize("columns", [1, 3])
def test_a_lone_fill_value_takes_its_row_and_column_out_of_the_lasso(columns, fill):
    X, y = sample(40, 6)
    rest = reg.lasso(X[columns:, columns:], y[columns:], 0.05 * 40 / (40 - columns))
    X[range(columns), range(columns)] = fill
    model = reg.lasso(X, y, 0.05)
    assert_allclose(model.predict(X[columns:]), rest.predict(X[columns:, columns:]), 1e-8)


@every_fill
@every_place
@pytest.mark.parametrize(("shape", "share"), [((30, 5), 1), ((30, 5), 0.5), ((7, 8), 1)])
def test_the_lasso_is_exact_beside_fill_values(shape, share, place, fill):
    X, y = sample(*shape)
    X = filled(X, place, fill)
    model, l1 = reg.elastic_net(X, y, 0.05, share), 0.05 * share
    intercept, coef, pulls = exact_for_signs(X, y, np.sign(model.coef), l1, 0.05 - l1)
    assert_allclose([model.intercept, *model.coef], [intercept, *coef], atol=1e-8)
    assert np.abs(pulls).max() <= l1 * (1 + 1e-6)


@pytest.mark.parametrize("fill", [1e9, 9.97e36])
@pytest.mark.parametrize("units", [[1, 0, 1, 1, 1], [1e3, 1e-3, 1, 1e2, 1]])
def test_overlapping_fill_values_in_constant_or_unscaled_columns(units, fill):
    X, y = sample(30, 5)
    X = filled(X * units, "overlapping", fill)
    assert_allclose(reg.ridge(X, y, 1).coef, exact_ridge(X, y, 1), atol=1e-9)
    coef = reg.lasso(X, y, 0.05).coef
    _, exact, pulls = exact_for_signs(X, y, np.sign(coef), 0.05, 0)
    assert_allclose(coef, exact, atol=1e-9)
    assert np.abs(pulls).max() <= 0.05 * (1 + 1e-6)


@pytest.mark.parametrize("fill", FILLS[1:])
def test_logistic_keeps_the_ordinary_entries_of_overlapping_fill_values(fill):
    # No θ puts all four rows far on their own sides, so their ordinary entries matter.
    X, target = sample(150, 6)
    y = np.r_[1, 1, 0, 0, target[4:] > 0]
    model = reg.logistic(filled(X, "overlapping", fill), y, 1)
    limit = reg.logistic(filled(X, "overlapping", np.sign(fill) * 1e6), y, 1)
    assert_allclose(
        [model.intercept, *model.coef], [limit.intercept, *limit.coef], atol=1e-4
    )


@pytest.mark.parametrize("fill", FILLS[1:])
@pytest.mark.parametrize("place", list(PLACES)[:-1])
@pytest.mark.parametrize("classes", [(0, 0, 0), (1, 1, 1), (0, 1, 0)])
@pytest.mark.parametrize("lam", [0, 1])
def test_a_fill_value_only_keeps_its_row_on_the_right_side(lam, classes, place, fill):
    X, target = sample(150)
    y, X = np.r_[classes, target[3:] > 0], filled(X, place, fill)
    is_huge = (fill == X).any(axis=1)
    sides = (fill == X)[is_huge] * np.sign(fill) * (2 * y[is_huge, None] - 1)
    if len(np.unique(sides, axis=0)) > len(np.unique(np.abs(sides), axis=0)):
        # Rows of both classes share their fill values, so they still have a loss.
        limit = reg.logistic(np.where(fill == X, np.sign(fill) * 1e6, X), y, lam)
        expected = [limit.intercept, *limit.coef]
    else:
        cost = reg.LogisticCost(X[~is_huge], y[~is_huge], lam)
        expected = minimize(
            lambda w: cost.value(w[0], w[1:]),
            np.zeros(5),
            constraints={"type": "ineq", "fun": lambda w: sides @ w[1:]},
            tol=1e-13,
        ).x
    model = reg.logistic(X, y, lam, max_iter=40)
    assert_allclose([model.intercept, *model.coef], expected, atol=1e-4)


@pytest.mark.parametrize("lam", [0, 1])
def test_a_fill_value_in_most_rows_of_one_class(lam):
    X, target = sample(400)
    y, X[100:, 0] = np.r_[target[:100] > 0, np.ones(300)], 9.97e36
    assert_allclose(
        reg.logistic(X, y, lam).coef, reg.logistic(X[:100], y[:100], lam).coef, 1e-5
    )


def test_many_9999s_take_few_steps():
    X, target = sample(2000, 20)
    X[range(40), np.arange(40) % 20] = 9999
    model = reg.logistic(X, target > 0, 1, max_iter=25)
    gradient = reg.LogisticCost(X, target > 0, 1).gradient(model.intercept, model.coef)
    assert np.abs(np.hstack(gradient)).max() < 1e-5


FITS = {
    "ridge": lambda X, y: reg.ridge(X, y, 1),
    "ridge_cv": lambda X, y: reg.ridge_cv(X, y, [1, 2]),
    "lasso": lambda X, y: reg.lasso(X, y, 0.1),
    "logistic": lambda X, y: reg.logistic(X, y > 0, 1),
    "descent": lambda X, y: reg.gradient_descent(reg.LinearCost(X, y), 0.5),
    "pipeline": lambda X, y: reg.pipeline(fit_filler, fit_scaler, reg.ridge)(X, y, 1),
}


@pytest.mark.parametrize("name", FITS)
def test_columns_are_matched_by_name(name):
    X, y = sample(30)
    table = pd.DataFrame(X, columns=list("abcd"))
    model, backwards = FITS[name](table, y), table[list("dcba")]
    assert_allclose(model.predict(backwards), model.predict(X))
    assert_allclose(
        reg.mean_squared_error(model, backwards, y), reg.mean_squared_error(model, X, y)
    )
    result = reg.bias_variance(FITS[name], [(table, y), (backwards, y)], backwards, y)
    assert result.variance < 1e-12
    with pytest.raises(ValueError, match="'b'"):
        model.predict(table.rename(columns={"b": "e"}))


def test_states_and_a_start_are_matched_by_name():
    X, y = sample(30)
    table = pd.DataFrame(X, columns=list("abcd"))
    start, backwards = reg.ridge(table, y, 1), table[list("dcba")]
    first = next(reg.descent_states(reg.LinearCost(backwards, y), 0.1, start))
    assert_allclose(first.scores(table), start.scores(table))
    for states in (reg.coordinate_states(table, y, 0), reg.newton_states(table, y > 0, 1)):
        _, state = next(states), next(states)
        assert_allclose(state.scores(backwards), state.scores(X))
