"""Does a group of rows look like one Gaussian, and if not, which two fit it best?

Rows come as columns, as `Components` takes them.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import special

from lib.anomaly.components import Weighted, normalize
from lib.anomaly.em import FLOOR, maximize
from lib.checks import Floats, Indices
from lib.distances import squared_distances
from lib.fast.blocks import row_blocks, squared_norms

# In each lap, so many of the best splits take so many EM steps.
LAPS = ((None, 3), (3, 7))
REMOTE_PROBES, RANDOM_PROBES, CLUMP = 16, 64, 10


class Group:
    """Some rows, measured from their mean, and their own Gaussian."""

    def __init__(self, rows: Floats) -> None:
        self.size, self.mean = rows.shape[1], rows[:-1].mean(axis=1)
        self.rows = rows - np.append(self.mean, 0)[:, None]
        gaussian = maximize(_weighted(self.rows, np.ones((1, self.size))))
        self.log_density, white = gaussian.joint(self.rows)
        self.white = white[0, gaussian.variances[0] > FLOOR]
        self.radii = squared_norms(self.white.T)

    @cached_property
    def skew(self) -> Floats:
        """The mean of ‖w‖² w over the whitened rows w. For a Gaussian it is zero."""
        return self.white @ self.radii / self.size

    @cached_property
    def kurtosis(self) -> Floats:
        """The mean of ‖w‖² w wᵀ, less the (d + 2) I of a Gaussian."""
        d = len(self.white)
        return (self.white * self.radii) @ self.white.T / self.size - (d + 2) * np.eye(d)

    @cached_property
    def misfit(self) -> float:
        """Skew and kurtosis together, in about the standard deviations that chance gives them."""
        d = len(self.white)
        squares = np.sum(self.skew**2) / (2 * d + 4) + np.sum(self.kurtosis**2) / (
            4 * d + 16
        )
        freedom = max(d * (d + 3) / 2, 1)
        return float((self.size * squares - freedom) / np.sqrt(2 * freedom))

    def split(self, cost: float, rng: np.random.Generator) -> Weighted | None:
        """The best of several cuts, improved by EM, if it gains more log likelihood than `cost`."""
        if not len(self.white) or self.size < 2 * self._fewest:
            return None
        cuts = self._cuts(rng)
        shares = np.stack([cuts, ~cuts]).astype(np.float64) + 1e-9  # (2, cuts, rows)
        for runners, steps in LAPS:
            shares = shares[:, :runners]
            parts = [
                self._improve(shares[:, block], steps)
                for block in row_blocks(shares.shape[1], 2 * self.rows.size)
            ]
            gains = np.concatenate([gains for gains, _ in parts])
            order = np.argsort(-gains.round(6), kind="stable")
            shares = np.concatenate([shares for _, shares in parts], axis=1)[:, order]
        counts, means, covs = _weighted(self.rows, shares[:, 0])
        return Weighted(counts, means + self.mean, covs) if gains.max() > cost else None

    @property
    def _fewest(self) -> int:
        return 2 * len(self.white) + 2

    def _cuts(self, rng: np.random.Generator) -> NDArray[np.bool_]:
        """(cuts, rows): which rows fall on one side."""
        remote = np.argsort(-self.radii.round(9), kind="stable")[:REMOTE_PROBES]
        axes = np.linalg.eigh(self.kurtosis)[1].T
        along = np.vstack([axes[[0, -1]], self.skew, self.white.T[remote[:2]]]) @ self.white
        alignment = along**2 / (self.radii + FLOOR)
        return np.vstack(
            [
                along[:3] * along[:3, :1] > 0,  # side by side
                alignment > alignment.mean(axis=1, keepdims=True),  # crossing
                self.radii > len(self.white),  # one inside the other
                self._clumps(remote, rng),  # a few rows among many
            ]
        )

    def _clumps(self, remote: Indices, rng: np.random.Generator) -> NDArray[np.bool_]:
        """The two balls of a few rows, around a remote and a random row, that are least expected."""
        probes = np.concatenate([remote, rng.integers(self.size, size=RANDOM_PROBES)])
        distances = squared_distances(self.white.T[probes], self.white.T)
        count = min(max(CLUMP, self._fewest), self.size // 2)
        reach = np.partition(distances, count, axis=1)[:, count] * (1 + 1e-6)
        expected = special.chndtr(reach, len(self.white), self.radii[probes])
        best = [
            expected[: len(remote)].argmin(),
            len(remote) + expected[len(remote) :].argmin(),
        ]
        return distances[best] <= reach[best, None]

    def _improve(self, shares: Floats, steps: int) -> tuple[Floats, Floats]:
        """EM on many pairs at once. A pair that starves or flattens a component gains nothing."""
        pairs = shares.shape[1]
        for _ in range(steps):
            both = maximize(_weighted(self.rows, shares.reshape(2 * pairs, -1)))
            log_density, shares = normalize(both.joint(self.rows)[0].reshape(2, -1))
        shares = shares.reshape(2, pairs, -1)
        # `maximize` made the weights of all the pairs sum to 1.
        gains = (log_density.reshape(pairs, -1) + np.log(pairs) - self.log_density).sum(
            axis=1
        )
        round_enough = (both.variances > FLOOR).sum(axis=1) >= len(self.white)
        sound = round_enough.reshape(2, pairs) & (shares.sum(axis=2) > self._fewest - 0.5)
        return np.where(sound.all(axis=0), gains, -np.inf), shares


def _weighted(rows: Floats, shares: Floats) -> Weighted:
    """The moments of rows near the origin, under each row of `shares`."""
    sums = (shares[:, None, :] * rows).reshape(-1, rows.shape[1]) @ rows.T
    sums = sums.reshape(len(shares), len(rows), len(rows))
    counts = sums[:, -1, -1]
    means = sums[:, :-1, -1] / counts[:, None]
    covs = sums[:, :-1, :-1] / counts[:, None, None] - means[:, :, None] * means[:, None]
    return Weighted(counts, means, covs)
