"""Linear and logistic models, with a penalty on their coefficients θ and none on the intercept b."""

from lib.preprocessing.pipelines import Pipeline, pipeline  # noqa: I001

from .descent import LinearCost, LogisticCost, descent_states, gradient_descent
from .lasso import (
    coordinate_states, elastic_net, lasso, lasso_lam_max, lasso_path, soft_threshold,
)  # fmt: skip
from .logistic import logistic, newton_states
from .models import LinearModel, LogisticModel, State, log_loss, sigmoid
from .ridge import RidgeCV, ridge, ridge_cv
from .validation import (
    BiasVariance, Errors, bias_variance, cross_validate, error_rate, learning_curve,
    mean_log_loss, mean_squared_error, validation_curve,
)  # fmt: skip

__all__ = [
    "BiasVariance", "Errors", "LinearCost", "LinearModel", "LogisticCost", "LogisticModel",
    "Pipeline", "RidgeCV", "State", "bias_variance", "coordinate_states", "cross_validate",
    "descent_states", "elastic_net", "error_rate", "gradient_descent", "lasso",
    "lasso_lam_max", "lasso_path", "learning_curve", "log_loss", "logistic", "mean_log_loss",
    "mean_squared_error", "newton_states", "pipeline", "ridge", "ridge_cv", "sigmoid",
    "soft_threshold", "validation_curve",
]  # fmt: skip
