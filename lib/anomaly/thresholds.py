"""Choose a threshold from held-out rows. Those from the distribution of Δ² are in `lib/distributions.py`."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import as_positive
from lib.distributions import as_rate
from lib.metrics.detection import DetectionCurve, as_log_densities, detection_curve


@dataclass(frozen=True)
class Threshold:
    """A threshold, and how it does on the rows that chose it: F1 = 2 P R / (P + R).

    Lesson: chapters/anomaly/threshold.ipynb
    >>> best_threshold([-9, -2, -1], [1, 0, 0]).recall
    1.0
    """

    log_epsilon: float
    f1: float
    precision: float
    recall: float


def quantile_threshold(log_density: ArrayLike, false_alarm_rate: float) -> float:
    """Split conformal: the k-th lowest of m scores, for a rate = k / (m + 1).

    Lesson: chapters/anomaly/threshold.ipynb
    >>> quantile_threshold([-1, -7, -3, -2], 0.4)
    -3.0
    """
    scores, rate = as_log_densities(log_density), as_rate(false_alarm_rate)
    k = math.floor(round(rate * (len(scores) + 1), 9))
    if k == 0:
        raise ValueError(
            f"log_density has {len(scores)} rows, and a false_alarm_rate of {rate:g} "
            f"takes {math.ceil(1 / rate) - 1}. Hold out more, or allow a higher rate."
        )
    return float(np.sort(scores)[:k][-1])


def best_threshold(log_density: ArrayLike, is_anomaly: ArrayLike) -> Threshold:
    """The highest F1 = 2 TP / (2 TP + FP + FN). Of equals, the fewest alarms win.

    Lesson: chapters/anomaly/threshold.ipynb
    >>> best_threshold([-9, -5, -4, -1], [1, 0, 1, 0]).f1
    0.8
    """
    curve = detection_curve(log_density, is_anomaly)
    return _threshold(curve, curve.f1.argmax())


def cheapest_threshold(
    log_density: ArrayLike, is_anomaly: ArrayLike, miss_cost: float
) -> Threshold:
    """The threshold with the lowest cost = FP + `miss_cost` × FN.

    Lesson: chapters/anomaly/threshold.ipynb
    >>> cheapest_threshold([-9, -5, -4, -1], [1, 0, 1, 0], miss_cost=0.5).recall
    0.5
    """
    curve = detection_curve(log_density, is_anomaly)
    misses = as_positive(miss_cost, "miss_cost") * curve.false_negatives
    return _threshold(curve, np.argmin(curve.false_positives + misses))


def _threshold(curve: DetectionCurve, index: np.intp) -> Threshold:
    columns = curve.log_epsilons, curve.f1, curve.precision, curve.recall
    return Threshold(*(float(column[index]) for column in columns))
