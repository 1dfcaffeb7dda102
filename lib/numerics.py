"""Two small computations that several methods share."""

import numpy as np

from lib.checks import Floats


def log_sum_exp(values: Floats, axis: int) -> Floats:
    """ln Σ exp(v) = m + ln Σ exp(v − m). With m the largest v, no term overflows."""
    largest = values.max(axis=axis, keepdims=True)
    largest[np.isneginf(largest)] = 0
    with np.errstate(divide="ignore"):
        return largest.squeeze(axis) + np.log(np.exp(values - largest).sum(axis=axis))


def with_fixed_signs(vectors: Floats) -> Floats:
    """Make each row's largest entry positive, since the sign of an eigenvector is arbitrary."""
    # Rounding first lets the earliest entry win a tie on every machine.
    largest = np.abs(vectors).round(9).argmax(axis=1, keepdims=True)
    return vectors * np.sign(np.take_along_axis(vectors, largest, axis=1))
