"""EM for many rows, with Anderson's acceleration (1965; for EM, Henderson and Varadhan, 2019).

The starts run on a sample. On all the rows, an E step and the sums of the next M step share one pass,
and the last few steps are extrapolated to where they were heading.
"""

from collections.abc import Callable
from itertools import count

import numpy as np

from lib.anomaly.gaussian import LOG_2PI, ROUNDING, Gaussian
from lib.anomaly.mixture import Mixture, best_start, floors, raised_to, whitening, widths
from lib.checks import Floats, Numbers
from lib.fast.blocks import for_blocks, squared_norms, sum_of_blocks
from lib.fast.distances import middle
from lib.fast.threads import one_blas_thread
from lib.progress import counted

Parameters = tuple[Floats, Floats, Floats]  # weights, means and covariances

FEWEST_SAMPLED = 600
REMEMBERED = 5  # steps
# While steps gain more than this a row, an extrapolation might reach another maximum.
NEAR_THE_TOP = 3e-3


@one_blas_thread()
def accelerated_fit(
    X: Numbers, k: int, rng: np.random.Generator, max_iter: int, tol: float
) -> Mixture:
    """What `fit_mixture` returns."""
    sample = _sample(X, k, rng)
    wide, narrow = floors(sample, len(X))
    start = best_start(sample, k, wide, rng)
    now = start.weights, start.means, start.covs
    fit, moments = _one_pass(X, now)
    history: list[Floats] = []
    rise = np.inf  # a row, at the last plain step
    for n_iter in counted(count(), "EM step"):
        following = _floored(moments, wide)
        # The plain step is sure to gain this much, and an extrapolation must gain as much.
        if min(gain := _divergence(now, following), rise) <= tol or n_iter == max_iter:
            break
        if gain < NEAR_THE_TOP:
            history = [*history[-REMEMBERED:], np.array([_flat(now), _flat(following)])]
        guess = _extrapolate(history, following, wide) if len(history) > 1 else following
        reached, after = _one_pass(X, guess)
        if guess is following:
            rise = float(reached - fit) / len(X)
        if guess is following or reached >= fit + gain * len(X):
            now, fit, moments = guess, reached, after
        else:
            history = []
    if _divergence(now, last := _floored(moments, narrow)) > tol:
        now, fit = last, blocked_e_step(X, *last)[0].sum()
    return Mixture(*now, float(fit), n_iter, min(gain, rise) <= tol)


def blocked_e_step(
    X: Numbers, weights: Floats, means: Floats, covs: Floats
) -> tuple[Floats, Floats]:
    """ln p(xᵢ), and the responsibilities as a (k, n) array."""
    log_p, r = np.empty(len(X)), np.empty((len(weights), len(X)))
    e_step = _e_stepper((weights, means, covs))

    def fill(block: slice) -> None:
        log_p[block], r[:, block], _ = e_step(X[block])

    for_blocks(fill, len(X), _width(means), 4 * means.size)
    return log_p, r


def _one_pass(X: Numbers, now: Parameters) -> tuple[float, Parameters]:
    """The log likelihood, and the M step's result before its floor."""
    (k, d), e_step = now[1].shape, _e_stepper(now)

    def sums(block: slice) -> Floats:
        log_p, r, gaps = e_step(X[block])
        gaps *= np.sqrt(r, out=r)[:, None]
        parts = log_p.sum(), squared_norms(r), gaps @ r[:, :, None], gaps @ gaps.mT
        return np.concatenate(parts, axis=None)

    total = sum_of_blocks(sums, len(X), _width(now[1]), 4 * k * d)
    counts, firsts, seconds = _unflat(total[1:], k, d)
    moves = firsts / counts[:, None]
    covs = seconds / counts[:, None, None] - moves[:, None] * moves[:, :, None]
    return total[0], (counts / len(X), now[1] + moves, covs)


def _e_stepper(now: Parameters) -> Callable[[Numbers], tuple[Floats, Floats, Floats]]:
    """A function from rows to ln p(x), the responsibilities, and x − μ as (k, d, rows)."""
    whiteners, log_peaks = _factored(now)

    def e_step(rows: Numbers) -> tuple[Floats, Floats, Floats]:
        gaps = np.ascontiguousarray(rows.T, np.float64) - now[1][:, :, None]
        white = whiteners @ gaps
        r = log_peaks[:, None] - np.einsum("kdn,kdn->kn", white, white) / 2
        r -= (top := r.max(axis=0))
        np.exp(np.maximum(r, -500, out=r), out=r)
        r /= (total := r.sum(axis=0))
        return top + np.log(total), r, gaps

    return e_step


def _factored(now: Parameters) -> tuple[Floats, Floats]:
    """A⁻¹ for each Σ = A Aᵀ, and ln πⱼ N(μⱼ; μⱼ, Σⱼ)."""
    whiteners, log_dets = whitening(now[2])
    return whiteners, np.log(now[0]) - (now[1].shape[1] * LOG_2PI + log_dets) / 2


def _divergence(old: Parameters, new: Parameters) -> float:
    """KL(new ‖ old), which is what an M step adds to the lower bound for each row."""
    (whiteners, old_peaks), new_peaks = _factored(old), _factored(new)[1]
    spans = np.concatenate([np.linalg.cholesky(new[2]), (new[1] - old[1])[..., None]], 2)
    each = (np.sum((whiteners @ spans) ** 2, axis=(1, 2)) - old[1].shape[1]) / 2
    return float(new[0] @ (each + new_peaks - old_peaks))


def _extrapolate(history: list[Floats], plain: Parameters, floor: Floats) -> Parameters:
    """The blend of recent steps whose moves come closest to cancelling."""
    before, after = np.array(history).swapaxes(0, 1)
    spreads = np.sqrt(plain[2].diagonal(axis1=1, axis2=2))
    units = np.ones(len(spreads)), spreads, spreads[:, None] * spreads[:, :, None]
    moves = (after - before) / _flat(units)
    blend = np.linalg.lstsq((moves[:-1] - moves[-1]).T, -moves[-1], rcond=1e-5)[0]
    guess = _unflat(after[-1] + blend @ (after[:-1] - after[-1]), *spreads.shape)
    # A guess that starves or flattens a component could win by collapsing it.
    whiteners = _factored(plain)[0]
    variances = np.linalg.eigvalsh(whiteners @ guess[2] @ whiteners.mT)
    is_sound = (guess[0] > plain[0] / 2).all() and variances.min() > 1 / 2
    return _floored(guess, floor) if is_sound else plain


def _sample(X: Numbers, k: int, rng: np.random.Generator) -> Numbers:
    """Enough random rows to fit k Gaussians, and the remote rows that chance would miss."""
    n, d = X.shape
    if n <= (size := max(3 * k * (d + 30), FEWEST_SAMPLED, n // 100)):
        return X
    chosen = rng.choice(n, size, replace=False)
    # A fill value among the chosen rows must not hide the others, so the units are robust.
    extent, step, _ = widths(X[chosen])
    centre, scale = middle(X[chosen]), np.hypot(extent / 3, step) + ROUNDING * (extent == 0)
    remoteness = Gaussian(centre, scale, np.eye(d, 0), np.empty(0)).squared_distance(X)
    remote = np.flatnonzero(remoteness > 4 * np.quantile(remoteness[chosen], 0.99))
    sample = X[np.union1d(chosen, remote[np.argsort(-remoteness[remote])[: size // 4]])]
    # Where nearly all rows are alike, a sample may lack the k different ones that k-means needs.
    return sample if len({row.tobytes() for row in sample}) >= 2 * k else X


def _floored(moments: Parameters, floor: Floats) -> Parameters:
    return *moments[:2], raised_to(floor, *moments[1:])


def _flat(parameters: Parameters) -> Floats:
    return np.concatenate(parameters, axis=None)


def _unflat(flat: Floats, k: int, d: int) -> Parameters:
    return flat[:k], flat[k : k + k * d].reshape(k, d), flat[k + k * d :].reshape(k, d, d)


def _width(means: Floats) -> int:
    """Blocks are sized as if no wider than this, since a matrix product needs many rows."""
    return min(means.size, 128)
