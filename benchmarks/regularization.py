"""Ridge, its leave-one-out errors, the lasso path, the elastic net and logistic regression."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn import linear_model

from benchmarks.measuring import Case, Job
from lib import datasets
from lib import regularization as reg
from lib.checks import Floats, Numbers
from lib.preprocessing import fit_filler, fit_scaler

LAM = 1.0
Fitted = tuple[float, Floats]
"""An intercept and coefficients."""


def cases() -> Iterator[Case]:
    """Course-sized, large, wide, float32, real and awkward inputs."""
    for name, X, y in _inputs():
        data = f"{name}, {len(X):,} × {X.shape[1]:,}"
        yield _ridge(data, X, y)
        yield _ridge_cv(data, X, y)
        yield _lasso_path(data, X, y)
        yield _elastic_net(data, X, y)
        yield _logistic(data, X, (y > np.median(y)).astype(np.float64))


def _inputs() -> Iterator[tuple[str, Numbers, Floats]]:
    for name, table, target in [
        ("process yield", datasets.process_yield(), "yield"),
        ("Ames", datasets.ames().select_dtypes("number"), "Sale_Price"),
    ]:
        y = table.pop(target).to_numpy(float)
        X = fit_filler(table).transform(table)
        yield name, fit_scaler(X).transform(X), y
    yield "tall", *_correlated(100_000, 50)
    X, y = _correlated(50_000, 100)
    yield "tall float32", X.astype(np.float32), y
    yield "many columns", *_correlated(10_000, 400)
    yield "wide", *_correlated(300, 4000)
    grey = datasets.coffee().mean(axis=2) / 255
    squares = sliding_window_view(grey, (5, 5))[::2].reshape(-1, 25)
    yield "a pixel from its neighbours", np.delete(squares, 12, axis=1), squares[:, 12]
    rng = np.random.default_rng(0)
    X, y = _correlated(50_000, 60)
    yield "heavy tails", X * np.abs(rng.standard_t(2, (len(X), 1))), y
    yield "rare 0/1 columns", np.hstack([X[:, :30], rng.random((len(X), 30)) < 2e-4]), y
    X[rng.integers(len(X), size=10), rng.integers(60, size=10)] = 9999
    yield "ten 9999s", X, y


def _correlated(n: int, d: int) -> tuple[Floats, Floats]:
    """Columns that share some hidden factors. Twenty of them matter, and explain 80% of y."""
    rng = np.random.default_rng(d)
    factors = rng.normal(size=(n, 20)) / np.arange(1, 21)
    X = factors @ rng.normal(size=(20, d)) + 0.5 * rng.normal(size=(n, d))
    signal = X[:, :20] @ rng.normal(size=20)
    return X, signal + rng.normal(0, signal.std() / 2, n)


def _ours(fit: Any, X: Numbers, y: Floats) -> Fitted:
    model = fit(X, y, LAM)
    return model.intercept, model.coef


def _theirs(kind: Any, X: Numbers, y: Floats, **settings: Any) -> Fitted:
    model = kind(**settings).fit(X, y)
    return float(np.squeeze(model.intercept_)), model.coef_.ravel()


def _ridge(data: str, X: Numbers, y: Floats) -> Case:
    theirs = partial(_theirs, linear_model.Ridge, X, y, alpha=LAM)
    peers = {"cholesky": partial(theirs, solver="cholesky")} | {
        f"{solver}, tol {tol:g}": partial(theirs, solver=solver, tol=tol)
        for solver in ("lsqr", "sparse_cg")
        for tol in (1e-4, 1e-6)
    }
    ours, cost = partial(_ours, reg.ridge, X, y), reg.LinearCost(X, y, LAM)
    return Case("ridge", data, ours, peers, lambda fitted: cost.value(*fitted))


def _ridge_cv(data: str, X: Numbers, y: Floats) -> Case:
    lams = np.logspace(-2, 5, 100)

    def ours() -> float:
        return reg.ridge_cv(X, y, lams).errors.min()

    def theirs() -> float:
        return -linear_model.RidgeCV(lams).fit(X, y).best_score_

    return Case("ridge_cv", data, ours, {"RidgeCV": theirs}, float, 1e-5)


def _lasso_path(data: str, X: Numbers, y: Floats) -> Case:
    lams = reg.lasso_lam_max(X, y) * np.logspace(0, -3 if len(X) > X.shape[1] else -2, 100)

    # scikit-learn's paths fit no intercept, so centring is part of their job.
    def by_coordinates(tol: float) -> Floats:
        Z, target = X - X.mean(axis=0), (y - y.mean()).astype(X.dtype)
        return linear_model.lasso_path(Z, target, alphas=lams, tol=tol, max_iter=10**4)[1].T

    def by_lars() -> Floats:
        Z, target = X - X.mean(axis=0), y - y.mean()
        kinks, _, coefs = linear_model.lars_path(
            Z, target, Gram="auto", method="lasso", alpha_min=lams[-1], max_iter=10**4
        )
        return np.transpose([np.interp(-lams, -kinks, coef) for coef in coefs])

    def mean_cost(path: Floats) -> float:
        residuals = y - np.asarray(path, float) @ X.T
        return np.mean(residuals.var(axis=1) / 2 + lams * np.abs(path).sum(axis=1))

    peers: dict[str, Job] = {
        "lars_path": by_lars,
        "lasso_path": partial(by_coordinates, 1e-4),
    }
    return Case("lasso_path", data, partial(reg.lasso_path, X, y, lams), peers, mean_cost)


def _elastic_net(data: str, X: Numbers, y: Floats) -> Case:
    lam = reg.lasso_lam_max(X, y) / 50

    def cost(fitted: Fitted) -> float:
        intercept, coef = fitted[0], fitted[1].astype(float)
        penalty = np.abs(coef).sum() / 2 + coef @ coef / 4
        return np.mean((y - intercept - X @ coef) ** 2) / 2 + lam * penalty

    theirs = partial(_theirs, linear_model.ElasticNet, X, y, alpha=lam, max_iter=10**4)
    peers: dict[str, Job] = {"coordinate descent": theirs}
    if len(X) > X.shape[1]:
        peers["precompute"] = partial(theirs, precompute=True)
    ours = partial(_ours, lambda X, y, _: reg.elastic_net(X, y, lam, 0.5), X, y)
    return Case("elastic_net", data, ours, peers, cost)


def _logistic(data: str, X: Numbers, y: Floats) -> Case:
    theirs = partial(
        _theirs, linear_model.LogisticRegression, X, y, C=1 / LAM, max_iter=5000
    )
    solvers = ["lbfgs", "newton-cg"] + ["newton-cholesky"] * (len(X) > X.shape[1])
    peers = {
        f"{solver}, tol {tol:g}": partial(theirs, solver=solver, tol=tol)
        for solver in solvers
        for tol in (1e-4, 1e-6)
    }
    ours, cost = partial(_ours, reg.logistic, X, y), reg.LogisticCost(X, y, LAM)
    return Case("logistic", data, ours, peers, lambda fitted: cost.value(*fitted))
