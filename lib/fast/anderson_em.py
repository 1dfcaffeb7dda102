"""EM for many rows, with Anderson's acceleration (1965; for EM, Henderson and Varadhan, 2019).

The starts run on a sample. On all the rows, an E step and the sums of the next M step share one pass,
and the last few steps are extrapolated to where they were heading.
"""

from itertools import count

import numpy as np

from lib.anomaly import mixture
from lib.anomaly.gaussian import ROUNDING, Gaussian
from lib.anomaly.mixture import Expectation, Mixture, factored, posterior
from lib.checks import Floats, Numbers
from lib.distances import widths
from lib.fast.blocks import row_blocks, squared_norms, sum_of_blocks
from lib.fast.distances import middle
from lib.fast.threads import in_parallel, one_blas_thread
from lib.progress import counted

Parameters = tuple[Floats, Floats, Floats]  # weights, means and covariances

FEWEST_SAMPLED = 600
WIDEST = 128  # blocks are sized as if no wider, since a matrix product needs many rows
GAP = 4  # in a tail with ν degrees of freedom, the spacings of `_sample` average 2 / ν
REMEMBERED = 5  # steps
# While steps gain more than this a row, an extrapolation might reach another maximum.
NEAR_THE_TOP = 3e-3


@one_blas_thread()
def accelerated_fit(
    X: Numbers, k: int, rng: np.random.Generator, max_iter: int, tol: float
) -> Mixture:
    """What `fit_mixture` returns."""
    sample = _sample(X, k, rng)
    wide, narrow = mixture.floors(sample, len(X))
    start = mixture.best_start(sample, k, wide, rng)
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
            pair = [np.concatenate(each, axis=None) for each in (now, following)]
            history = [*history[-REMEMBERED:], np.array(pair)]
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


def blocked_e_step(X: Numbers, weights: Floats, means: Floats, covs: Floats) -> Expectation:
    """ln p(xᵢ), and the responsibilities as a (k, n) array."""
    factors, blocks = factored(weights, covs), row_blocks(len(X), min(means.size, WIDEST))
    parts = in_parallel(lambda block: posterior(_gaps(X[block], means), *factors), blocks)
    log_p, r = map(np.hstack, zip(*parts, strict=True))
    return log_p, r


def _one_pass(X: Numbers, now: Parameters) -> tuple[float, Parameters]:
    """The log likelihood, and the M step's result before its floor."""
    (k, d), factors = now[1].shape, factored(now[0], now[2])

    def sums(block: slice) -> Floats:
        log_p, r = posterior(gaps := _gaps(X[block], now[1]), *factors)
        gaps *= np.sqrt(r, out=r)[:, None]
        parts = np.einsum("kdn,kn->kd", gaps, r), *map(np.dot, gaps, gaps.mT)
        return np.concatenate([log_p.sum(), squared_norms(r), *parts], axis=None)

    total = sum_of_blocks(sums, len(X), min(k * d, WIDEST), 4 * k * d)
    counts, firsts, seconds = _unflat(total[1:], k, d)
    moves = firsts / counts[:, None]
    covs = seconds / counts[:, None, None] - moves[:, None] * moves[:, :, None]
    return total[0], (counts / len(X), now[1] + moves, covs)


def _gaps(rows: Numbers, means: Floats) -> Floats:
    return np.ascontiguousarray(rows.T, np.float64) - means[:, :, None]


def _divergence(old: Parameters, new: Parameters) -> float:
    """KL(new ‖ old), which is what an M step adds to the lower bound for each row."""
    whiteners, old_peaks = factored(old[0], old[2])
    spans = np.concatenate([np.linalg.cholesky(new[2]), (new[1] - old[1])[..., None]], 2)
    each = (np.sum((whiteners @ spans) ** 2, axis=(1, 2)) - old[1].shape[1]) / 2
    return float(new[0] @ (each + factored(new[0], new[2])[1] - old_peaks))


def _extrapolate(history: list[Floats], plain: Parameters, floor: Floats) -> Parameters:
    """The blend of recent steps whose moves come closest to cancelling."""
    before, after = np.array(history).swapaxes(0, 1)
    spreads = np.sqrt(plain[2].diagonal(axis1=1, axis2=2))
    units = np.ones(len(spreads)), spreads, spreads[:, None] * spreads[:, :, None]
    moves = (after - before) / (unit := np.concatenate(units, axis=None))
    blend = np.linalg.lstsq((moves[:-1] - moves[-1]).T, -moves[-1], rcond=1e-5)[0]
    jump = blend @ (after[:-1] - after[-1])
    # Near a saddle point the blend leads back to it, so the opposite way is taken.
    jump *= np.sign(jump / unit @ moves[-1])
    guess = _unflat(after[-1] + jump, *spreads.shape)
    # A guess that starves or flattens a component could win by collapsing it.
    whiteners = factored(plain[0], plain[2])[0]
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
    edge = 2 * np.quantile(remoteness[chosen], 0.99) + ROUNDING
    far = np.flatnonzero(remoteness > edge)
    far = far[np.argsort(-remoteness[far])]
    # Rows beyond a gap are a group. Extra rows of a long tail would only mislead the starts.
    spacings = -np.diff(np.log(np.r_[remoteness[far], edge])) * (1 + np.arange(len(far)))
    beyond = np.flatnonzero(spacings > GAP).max(initial=-1) + 1
    sample = X[np.union1d(chosen, far[: min(beyond, size // 4)])]
    # Where nearly all rows are alike, a sample may lack the k different ones that k-means needs.
    return sample if len({row.tobytes() for row in sample}) >= 2 * k else X


def _floored(moments: Parameters, floor: Floats) -> Parameters:
    return *moments[:2], mixture.raised_to(floor, *moments[1:])


def _unflat(flat: Floats, k: int, d: int) -> Parameters:
    return flat[:k], flat[k : k + k * d].reshape(k, d), flat[k + k * d :].reshape(k, d, d)
