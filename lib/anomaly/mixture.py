"""A mixture of Gaussians, fitted by expectation–maximization from several starts."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count, islice

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lib import checks
from lib.anomaly.gaussian import LOG_2PI, ROUNDING, Density
from lib.checks import Floats, Indices, Names, Numbers, Seed
from lib.distances import whitening, widths
from lib.kmeans import lloyd, seed_plus_plus
from lib.progress import counted

Expectation = tuple[Floats, Floats]  # what `e_step` returns
LARGE_MIXTURE = 2**15  # rows × columns × components
TRIAL_STEPS, TRIAL_TOLERANCE = 15, 1e-3  # for the short run of EM from each start


@dataclass(frozen=True, eq=False)
class Mixture(Density):
    """p(x) = Σⱼ πⱼ N(x; μⱼ, Σⱼ), with π (k,), μ (k, d) and Σ (k, d, d).

    Lesson: chapters/anomaly/beyond.ipynb
    >>> fit_mixture([[0], [1], [8], [9]], 2).responsibilities([[4.5]]).round(2)
    array([[0.5, 0.5]])
    """

    weights: Floats = field(repr=False)
    means: Floats = field(repr=False)
    covs: Floats = field(repr=False)
    log_likelihood: float  # Σᵢ ln p(xᵢ) over the training rows
    n_iter: int
    converged: bool
    names: Names = field(default=None, kw_only=True)

    def log_density(self, X: ArrayLike) -> Floats:
        """ln p(x) for each row."""
        return self._e_step(X)[0]

    def responsibilities(self, X: ArrayLike) -> Floats:
        """(n, k): the probability that each row came from each component."""
        return self._e_step(X)[1].T

    def predict(self, X: ArrayLike) -> Indices:
        """Each row's most probable component."""
        return self.responsibilities(X).argmax(axis=1)

    def bic(self, X: ArrayLike) -> float:
        """−2ℓ + (number of parameters) ln n, for the training rows. Lower is better."""
        (k, d), log_p = self.means.shape, self.log_density(X)
        parameters = (k - 1) + k * d + k * d * (d + 1) // 2
        return float(-2 * log_p.sum() + parameters * np.log(len(log_p)))

    def _e_step(self, X: ArrayLike) -> Expectation:
        X = checks.as_points(X, columns=self.means.shape[1], names=self.names)
        if X.size * len(self.means) > 8 * LARGE_MIXTURE:
            from lib.fast.anderson_em import blocked_e_step

            return blocked_e_step(X, self.weights, self.means, self.covs)
        return e_step(X, self.weights, self.means, self.covs)


def e_step(X: Numbers, weights: Floats, means: Floats, covs: Floats) -> Expectation:
    """ln p(xᵢ), and the responsibilities as a (k, n) array: the transpose of the lesson's γ."""
    return posterior(X.T.copy() - means[:, :, None], *factored(weights, covs))


def factored(weights: Floats, covs: Floats) -> tuple[Floats, Floats]:
    """For each component, the A⁻¹ that whitens it, and ln(πⱼ × its density at its own mean)."""
    whiteners, log_dets = whitening(covs)
    return whiteners, np.log(weights) - (covs.shape[1] * LOG_2PI + log_dets) / 2


def posterior(gaps: Floats, whiteners: Floats, log_peaks: Floats) -> Expectation:
    """Bayes' rule, for the differences xᵢ − μⱼ as a (k, d, n) array."""
    white = whiteners @ gaps
    log_a = log_peaks[:, None] - np.einsum("kdn,kdn->kn", white, white) / 2  # Δ² / 2
    # As in `log_sum_exp`, take the largest term out. The limit of −500 keeps every count nⱼ above zero.
    a = np.exp(np.maximum(log_a - (largest := log_a.max(axis=0)), -500))
    return largest + np.log(total := a.sum(axis=0)), a / total


def m_step(X: Numbers, resp: Floats, floor: Floats) -> tuple[Floats, Floats, Floats]:
    """Weights, means and covariances, if row i has the share resp[j, i] in j."""
    counts = resp.sum(axis=1)
    means = resp @ X / counts[:, None]
    gaps = X.T.copy() - means[:, :, None]  # (k, d, n)
    covs = (resp[:, None] * gaps) @ gaps.mT / counts[:, None, None]
    return counts / counts.sum(), means, raised_to(floor, means, covs)


def em(X: Numbers, resp: Floats, floor: Floats, tol: float) -> Iterator[Mixture]:
    """The mixture after each M step, until ℓ rises by no more than `tol` a row."""
    previous = -np.inf
    for n_iter in counted(count(), "EM step"):
        parameters = m_step(X, resp, floor)
        log_p, resp = e_step(X, *parameters)
        converged = bool(log_p.mean() - previous <= tol)
        yield Mixture(*parameters, float(log_p.sum()), n_iter, converged)
        if converged:
            return
        previous = log_p.mean()


def em_states(X: ArrayLike, labels: ArrayLike, tol: float = 1e-6) -> Iterator[Mixture]:
    """Each mixture that EM visits, from γᵢⱼ = 1 if row i has label j, and 0 otherwise.

    Lesson: chapters/anomaly/beyond.ipynb
    >>> list(em_states([[0], [1], [8], [9]], [0, 1, 1, 1]))[-1].weights.round(2)
    array([0.25, 0.75])
    """
    names, X = checks.column_names(X), checks.as_matrix(X)
    labels = checks.as_labels(labels, rows=len(X))
    resp, tol = np.unique(labels)[:, None] == labels, checks.as_positive(tol, "tol", True)
    fits = em(X, 1.0 * resp, floors(X, len(X))[1], tol)
    return (replace(fit, names=names) for fit in fits)


def fit_mixture(
    X: ArrayLike, k: int, seed: Seed = 0, max_iter: int = 2000, tol: float = 1e-6
) -> Mixture:
    """k Gaussians at a maximum of ℓ = Σᵢ ln p(xᵢ), by EM from the best of several starts.

    Lesson: chapters/anomaly/beyond.ipynb
    >>> np.sort(fit_mixture([[0], [1], [8], [9]], 2).means.ravel())
    array([0.5, 8.5])
    """
    names, X, rng = checks.column_names(X), checks.as_points(X), checks.as_generator(seed)
    k, tol = checks.as_cluster_count(k, len(X)), checks.as_positive(tol, "tol")
    checks.as_count(len(X), "The number of rows in X", minimum=2)
    checks.as_count(max_iter, "max_iter")
    if X.size * k > LARGE_MIXTURE:
        from lib.fast.anderson_em import accelerated_fit

        fit = accelerated_fit(X, k, rng, max_iter, tol)
    else:
        wide, narrow = floors(X, len(X))
        resp = best_start(X, k, wide, rng).responsibilities(X).T
        *_, top = islice(em(X, resp, wide, tol), max_iter + 1)
        last = next(em(X, top.responsibilities(X).T, narrow, tol))  # lowers the floor
        fit = replace(last, n_iter=top.n_iter, converged=top.converged)
    if not fit.converged:
        message = f"EM was still climbing after max_iter={max_iter} steps. Raise max_iter."
        warnings.warn(message, checks.ConvergenceWarning, stacklevel=2)
    return replace(fit, names=names)


def best_start(X: Numbers, k: int, floor: Floats, rng: Generator) -> Mixture:
    """Short runs of EM from several groupings. A later one must be clearly more likely to win."""
    winners: list[tuple[Mixture, Floats]] = []
    for resp in counted(_groupings(X, k, floor, rng), "start"):
        *_, trial = islice(em(X, resp, floor, TRIAL_TOLERANCE), TRIAL_STEPS)
        log_p, resp = e_step(X, trial.weights, trial.means, trial.covs)
        is_collapsed = resp.sum(axis=1) < X.shape[1] + 1.5  # onto d + 1 rows, or fewer
        log_p[is_collapsed[resp.argmax(axis=0)]] = log_p.min()  # such rows earn no gain
        # The mean gain must exceed three standard errors. Clipping stops a few remote rows from deciding.
        gains = np.clip(log_p - winners[-1][1], -10, 10) if winners else np.ones(1)
        if gains.mean() > 3 * gains.std() / len(X) ** 0.5 + ROUNDING:  # Vuong's test (1989)
            winners.append((trial, log_p))
    return winners[-1][0]


def _groupings(X: Numbers, k: int, floor: Floats, rng: Generator) -> Iterator[Floats]:
    """Starts for EM: k-means on standardized, robustly scaled and whitened rows, then a few random rows."""
    (n, d), gaps = X.shape, X - np.median(X, axis=0).astype(np.float64)
    cov = m_step(gaps, np.ones((1, n)), 4 * floor)[2][0]  # of one Gaussian for all rows
    standard = gaps / np.sqrt(cov.diagonal())
    robust = gaps / np.hypot(widths(X)[0] / 3, 2 * np.sqrt(floor))  # extent / 3 is about σ
    remote = np.abs(robust).max(axis=1) > 100  # rows with a fill value, such as 9999
    robust[remote] = 1e4 + standard[remote]  # in one far group, to take only one component
    white = gaps @ whitening(cov)[0].T
    for Z, tries in (standard, 4), (robust, 2), (white, 1):
        fits = (lloyd(Z, seed_plus_plus(Z, k, rng)) for _ in range(tries))
        yield np.eye(k)[:, min(fits, key=lambda fit: round(fit.inertia, 6)).labels]
    for _ in range(min(5, 30 // d)):  # with many columns, a few rows say little
        yield 1.0 * (rng.random((k, n)).argsort(axis=1) < 2 * d + 2)  # 2d + 2 rows each


def raised_to(floor: Floats, means: Floats, covs: Floats) -> Floats:
    """Widen each Σ to at least diag(floor): in units where that is I, raise each eigenvalue below 1 to 1."""
    floor = floor + ROUNDING * np.linalg.diagonal(covs) + (ROUNDING * means / 10) ** 2
    units = np.sqrt(floor[:, None]) * np.sqrt(floor[:, :, None])
    variances, axes = np.linalg.eigh(covs / units)
    return covs + (axes * np.maximum(1 - variances, 0)[:, None]) @ axes.mT * units


def floors(X: Numbers, rows: int) -> tuple[Floats, Floats]:
    """Each column's least variance in a component: for EM, and for its last step. They differ with ties."""
    extent, step, share = widths(X)
    tiny = np.where(extent > 0, extent / 3000, ROUNDING) ** 2  # against a collapse
    # With the variance of noise of ±step, a component gains little by holding one repeated value alone.
    wide = step**2 / 3 * np.minimum(2 * share, 1)  # less where ties hold few of the rows
    return tiny + wide, tiny + step**2 / max(rows, 3)
