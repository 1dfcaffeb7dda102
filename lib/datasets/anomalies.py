"""Normal rows and faults: made-up machines, and the Shuttle data split for a fair test."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lib.checks import Floats, Indices, Seed, as_generator
from lib.datasets.shipped import arrays

MOTOR_MEAN, MOTOR_COV = (50, 70), ((64, 43.2), (43.2, 36))


def motor(n: int = 300, seed: Seed = 0) -> Floats:
    """A healthy motor's load (%) and temperature (°C): Gaussian, with a correlation of 0.9."""
    return _gaussian_rows(MOTOR_MEAN, MOTOR_COV, n, as_generator(seed))


def motor_with_faults(faults: int, n: int = 200, seed: Seed = 0) -> Floats:
    """The same n rows, of which the first `faults` come from an overheating motor instead."""
    rng = as_generator(seed)
    healthy, hot = motor(n, rng), _gaussian_rows((44, 88), ((12, 0), (0, 6)), n, rng)
    return np.vstack([hot[:faults], healthy[faults:]])


def three_modes(n: int = 300, seed: Seed = 0) -> tuple[Floats, Indices]:
    """Load and temperature of a motor that idles, works or runs with its fan on; and the mode."""
    rng = as_generator(seed)
    shapes = [
        ((20, 45), ((16, 4), (4, 16))),
        ((42, 76), ((81, 48), (48, 36))),
        ((72, 56), ((25, -21), (-21, 49))),
    ]
    modes = rng.choice(3, n, p=[0.25, 0.45, 0.3])
    rows = np.array([_gaussian_rows(mean, cov, n, rng) for mean, cov in shapes])
    return rows[modes, np.arange(n)], modes


def shared_causes(n: int, d: int = 30, seed: Seed = 0) -> Floats:
    """d Gaussian sensors in three equal groups. Two in a group have a correlation of 0.6."""
    rng = as_generator(seed)
    causes = rng.normal(size=(n, 3))[:, np.arange(d) * 3 // d]
    return 0.6**0.5 * causes + 0.4**0.5 * rng.normal(size=(n, d))


@dataclass(frozen=True, eq=False)
class Labelled:
    """Rows, and which of them are anomalies."""

    X: Floats
    is_anomaly: NDArray[np.bool_]


def shuttle_split(seed: Seed = 0) -> tuple[Floats, Labelled, Labelled]:
    """5,478 normal training rows; then validation and test sets of 3,000 normal rows and 60 faults."""
    readings, state, _ = arrays("shuttle")
    is_normal, rng = state == "Rad.Flow", as_generator(seed)
    normal, faults = (rng.permutation(readings[rows]) for rows in (is_normal, ~is_normal))
    train, first, second = np.split(normal, [-6000, -3000])
    is_anomaly = np.arange(3060) >= 3000
    return (
        train,
        Labelled(np.vstack([first, faults[:60]]), is_anomaly),
        Labelled(np.vstack([second, faults[60:120]]), is_anomaly),
    )


def _gaussian_rows(mean: object, cov: object, n: int, rng: np.random.Generator) -> Floats:
    # Cholesky's factor is unique, so every machine draws the same rows.
    root = np.linalg.cholesky(np.asarray(cov, float))
    return np.asarray(mean) + rng.normal(size=(n, len(root))) @ root.T
