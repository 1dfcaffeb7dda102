"""Upper quantiles of a squared distance, from the F distribution. A browser has no SciPy to ask."""

import numpy as np

from lib.checks import Floats, as_count, as_positive


def as_rate(false_alarm_rate: float) -> float:
    """A share strictly between 0 and 1."""
    if as_positive(false_alarm_rate, "false_alarm_rate") >= 1:
        raise ValueError(
            f"false_alarm_rate must be below 1, but is {false_alarm_rate!r}. For 1%, pass 0.01."
        )
    return float(false_alarm_rate)


def chi_square_cut(false_alarm_rate: float, d: int) -> float:
    """With μ and Σ known, Δ² follows the chi-square distribution with d degrees of freedom.

    Lesson: chapters/anomaly/threshold.ipynb
    >>> round(chi_square_cut(0.05, d=2), 2)
    5.99
    """
    return as_count(d, "d") * f_quantile(false_alarm_rate, d, 1e18)  # χ² = d F(d, ∞)


def f_cut(false_alarm_rate: float, n: int, d: int) -> float:
    """With both fitted to n other rows, Δ² = (n + 1) d / (n − d) times an F(d, n − d).

    Lesson: chapters/anomaly/threshold.ipynb
    >>> round(f_cut(0.05, n=20, d=2), 2)
    8.29
    """
    as_count(n, "n", minimum=as_count(d, "d") + 1)
    return (n + 1) * d / (n - d) * f_quantile(false_alarm_rate, d, n - d)


def f_quantile(rate: float, first: float, second: float) -> float:
    """The value that this share of F(first, second) exceeds."""
    # An integral from 0 to ∞ becomes a sum over these steps: the trapezoid rule in their logarithm.
    logs, shift = np.arange(-40, 7, 1 / 16), np.log(first / second)
    steps = np.exp(logs)

    def log_density(u: Floats | float) -> Floats:  # of u = ln F, less a constant
        return first / 2 * u - (first + second) / 2 * np.logaddexp(0, u + shift)

    def log_area(u: float, side: int) -> Floats:
        return np.logaddexp.reduce(log_density(u + side * steps) + logs) - np.log(16)

    side, share = (1, rate) if as_rate(rate) < 0.5 else (-1, 1 - rate)  # the smaller tail
    target = np.log(share) + np.logaddexp(log_area(0, 1), log_area(0, -1))
    # ln F is roughly Gaussian, with this variance, which gives a first guess.
    u = side * min(np.sqrt(-np.log(2 * share) * (2 / first + 2 / second)), 1)
    for _ in range(700):  # Newton's method, in steps of at most 1, while exp(u) is a float
        tail = log_area(u, side)
        u += side * (step := min((tail - target) * np.exp(tail - log_density(u)), 1))
        if abs(step) < 1e-7:
            break
    return float(np.exp(u))


def quadratic_form_quantile(rate: float, n: int, sample: Floats) -> float:
    """About the ‖z‖² that this share of new Gaussian rows exceed, once n others have standardized them.

    ‖z‖² is a sum of chi-squares, weighted by the eigenvalues of the correlation matrix of `sample`. One
    shifted chi-square matches three of its moments, and an F distribution allows for the fitted variances.
    """
    if (d := sample.shape[1]) < 2:
        return (n + 1) / (n - 1) * f_quantile(rate, 1, n - 1)
    squares, cubes = _eigenvalue_sums(sample)
    freedom, varying = squares**3 / cubes**2, squares**2 / cubes
    # This gives the F distribution the mean and variance of a sum of `freedom` squared t variables.
    second = max(4 + (freedom + 2) * (n - 5) / 3, n - 1)
    centring = (second - 2) / second * (n - 1) / (n - 3) if n > 5 else 1
    steady = (d - varying) * ((n - 1) / (n - 3) if n > 3 else 1)
    tail = varying * centring * f_quantile(rate, freedom, second)
    return (n + 1) / (n - 1) * (steady + tail)


def _eigenvalue_sums(sample: Floats) -> tuple[float, float]:
    """Σν² and Σν³ for the true correlation matrix, less what chance adds in a sample."""
    m, d = len(sample) - 1, sample.shape[1]
    if m < 3:
        return d, d
    centred = sample - sample.mean(axis=0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    values = np.linalg.svd(unit, compute_uv=False) ** 2
    second, third = np.sum(values**2), np.sum(values**3)
    squares = np.clip((second - d * d / m) * m / (m - 1), d, d * d)
    cubes = (third - 3 * second * d / m + 2 * d**3 / m**2) * m * m / ((m - 1) * (m - 2))
    return float(squares), float(np.clip(cubes, squares**2 / d, squares**1.5))
