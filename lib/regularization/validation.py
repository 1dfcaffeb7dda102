"""Measure a way of fitting on rows that it has not seen. No error here includes the penalty."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Seed, as_count, as_generator, as_vector
from lib.preprocessing import Split
from lib.preprocessing.filling import as_matrix_with_gaps
from lib.preprocessing.pipelines import Fit, Pipeline
from lib.regularization.inputs import as_classes
from lib.regularization.models import LogisticModel, log_loss

Error = Callable[[Any, ArrayLike, ArrayLike], float]
Splits = Iterable[Split]


def mean_squared_error(model: Any, X: ArrayLike, y: ArrayLike) -> float:
    """MSE = RSS / n on these rows.

    Lesson: chapters/regularization/review.ipynb
    >>> from lib.regularization import LinearModel
    >>> mean_squared_error(LinearModel(0, np.ones(1)), [[1], [2]], [1, 4])
    2.0
    """
    predictions = model.predict(X)
    return float(np.mean((predictions - as_vector(y, rows=len(predictions))) ** 2))


def mean_log_loss(model: LogisticModel | Pipeline, X: ArrayLike, y: ArrayLike) -> float:
    """Σ ℓᵢ / n, where ℓ = −ln(the probability given to the true class).

    Lesson: chapters/regularization/logistic.ipynb
    >>> round(mean_log_loss(LogisticModel(0, np.ones(1)), [[0]], [1]), 3)
    0.693
    """
    scores = model.scores(X)
    return float(log_loss(scores, as_classes(y, len(scores))).mean())


def error_rate(model: LogisticModel | Pipeline, X: ArrayLike, y: ArrayLike) -> float:
    """Error = (rows put in the wrong class) / n.

    Lesson: chapters/regularization/logistic.ipynb
    >>> error_rate(LogisticModel(0, np.ones(1)), [[-1], [1]], [1, 1])
    0.5
    """
    predictions = model.predict(X)
    return float(np.mean(predictions != as_classes(y, len(predictions))))


@dataclass(frozen=True, eq=False)
class Errors:
    """Errors on the training rows and on the held-out rows. The last axis runs over the splits."""

    training: Floats
    validation: Floats


def cross_validate(
    fit: Fit, X: ArrayLike, y: ArrayLike, splits: Splits, error: Error = mean_squared_error
) -> Errors:
    """Measure model = fit(training rows) afresh on both sides of each split.

    Lesson: chapters/regularization/bias-variance.ipynb
    >>> from lib.regularization import ridge
    >>> cross_validate(lambda X, y: ridge(X, y, 0), [[0], [1]], [0, 3], [([0], [1])])
    Errors(training=array([0.]), validation=array([9.]))
    """
    X = as_matrix_with_gaps(X)
    y, errors = as_vector(y, rows=len(X)), []
    for train, held_out in _as_splits(splits, len(X)):
        model = fit(X[train], y[train])
        errors.append([error(model, X[rows], y[rows]) for rows in (train, held_out)])
    return Errors(*np.transpose(errors))


def validation_curve(
    fit: Fit, X: ArrayLike, y: ArrayLike, settings: Iterable[Any], splits: Splits,
    error: Error = mean_squared_error,
) -> Errors:  # fmt: skip
    """errors[i, k] = the error of fit(X, y, settings[i]) on split k.

    Lesson: chapters/regularization/bias-variance.ipynb
    >>> from lib.regularization import ridge
    >>> curve = validation_curve(ridge, [[-1], [1], [3]], [0, 4, 8], [0, 2], [([0, 1], [2])])
    >>> curve.validation.round(6).tolist()
    [[0.0], [9.0]]
    """
    splits, fits = list(splits), (lambda X, y, s=s: fit(X, y, s) for s in settings)
    return _stacked((cross_validate(one, X, y, splits, error) for one in fits), "settings")


def learning_curve(
    fit: Fit, X: ArrayLike, y: ArrayLike, sizes: Iterable[int], splits: Splits,
    error: Error = mean_squared_error, seed: Seed = 0,
) -> Errors:  # fmt: skip
    """errors[i, k] = the error of fit(X, y) on sizes[i] random training rows of split k.

    Lesson: chapters/regularization/bias-variance.ipynb
    >>> from lib.regularization import ridge
    >>> fit, splits = lambda X, y: ridge(X, y, 0), [([0, 2], [1])]
    >>> learning_curve(fit, [[0], [1], [2]], [0, 3, 6], [1, 2], splits).validation.round(6).T
    array([[9., 0.]])
    """
    rng, X = as_generator(seed), as_matrix_with_gaps(X)
    pairs = [(rng.permutation(train), rest) for train, rest in _as_splits(splits, len(X))]
    sizes = [as_count(size, "each of sizes") for size in sizes]
    if max(sizes, default=0) > (most := min(len(train) for train, _ in pairs)):
        raise ValueError(f"sizes is too large: a split has only {most} training rows.")
    smaller = ([(train[:size], rest) for train, rest in pairs] for size in sizes)
    return _stacked((cross_validate(fit, X, y, some, error) for some in smaller), "sizes")


@dataclass(frozen=True, eq=False)
class BiasVariance:
    """Each refit's predictions (refits, points), and two means over the points."""

    predictions: Floats
    squared_bias: float
    variance: float


def bias_variance(
    fit: Fit, samples: Iterable[tuple[ArrayLike, ArrayLike]], X: ArrayLike, truth: ArrayLike
) -> BiasVariance:
    """Fit each sample (X, y). At X, bias = mean ŷ − truth, and variance = mean (ŷ − mean ŷ)².

    Lesson: chapters/regularization/bias-variance.ipynb
    >>> from lib.regularization import ridge
    >>> samples = [([[0]], [1]), ([[0]], [3])]
    >>> bias_variance(lambda X, y: ridge(X, y, 0), samples, [[0]], [0]).squared_bias
    4.0
    """
    predictions = np.array([fit(*sample).predict(X) for sample in samples])
    if len(predictions) < 2:
        raise ValueError("samples must hold at least two training sets.")
    bias = predictions.mean(axis=0) - as_vector(truth, "truth", predictions.shape[1])
    variance = predictions.var(axis=0)
    return BiasVariance(predictions, float(np.mean(bias**2)), float(variance.mean()))


def _stacked(results: Iterable[Errors], name: str) -> Errors:
    rows = [(errors.training, errors.validation) for errors in results]
    if not rows:
        raise ValueError(f"{name} is empty. Give at least one value.")
    return Errors(*np.swapaxes(rows, 0, 1))


def _as_splits(splits: Splits, n: int) -> list[Split]:
    try:
        pairs = [(np.arange(n)[np.array(a)], np.arange(n)[np.array(b)]) for a, b in splits]
    except (IndexError, TypeError, ValueError):
        pairs = []
    if not pairs or not all(a.ndim == b.ndim == 1 and a.size and b.size for a, b in pairs):
        raise ValueError(
            f"splits must be a list of pairs (training rows, held-out rows), numbered below {n}. "
            f"Pass k_folds({n}) or [split_rows({n})]."
        )
    if any(np.isin(rest, train).any() for train, rest in pairs):
        raise ValueError("splits holds out a row that it also trains on. Keep them apart.")
    return pairs
