"""The smallest eigenpairs of a full Laplacian, by the block Lanczos method (Golub and Underwood, 1977).

A product with sixteen vectors in float32 costs about as much as three with one in float64. The start is
random, and has more vectors than are wanted, so every copy of a repeated eigenvalue is within reach.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import linalg

from lib.checks import Floats, Numbers
from lib.fast.threads import in_parallel
from lib.progress import counted

STRIP = 128  # rows, which stay in the cache between their two uses
MOST_STEPS = 24  # by then a factorization would have been quicker
RESIDUAL = 2e-3  # as a share of an eigenvalue, whose own error is about the square of this
SMALLEST = 3e-4  # below this eigenvalue, float32 cannot reach that residual


def by_block_lanczos(
    strip: Callable[[int], Floats], null: Floats, wanted: int
) -> Floats | None:
    """Rows that span the first eigenvectors of L beyond the `null` rows, or None on failure."""
    n, block, next_test = null.shape[1], max(16, wanted + 6), 4
    strips = in_parallel(lambda start: strip(start).astype("f4"), range(0, n, STRIP))
    basis, images = null.astype("f4"), np.empty((0, n), "f4")
    new = np.random.default_rng(0).standard_normal((block, n), "f4")
    steps = min(MOST_STEPS, n // block // 3)
    for step in counted(range(steps), "eigensolver step"):
        for _ in range(2):  # a second pass removes the first one's rounding errors
            new = linalg.qr((new - new @ basis.T @ basis).T, mode="economic")[0].T
        basis = np.vstack([basis, new])
        new = sum(in_parallel(partial(_times, new), strips), np.zeros_like(new))
        V, images = basis[len(null) :], np.vstack([images, new])
        if step < min(next_test, steps - 1):
            continue
        values, mixes = linalg.eigh(images @ V.T, subset_by_index=(0, block - 1))
        mixes, last = mixes.T[:wanted], values[wanted - 1]
        if last < SMALLEST:
            break
        errors = np.linalg.norm(mixes @ images - values[:wanted, None] * mixes @ V, axis=1)
        # An eigenvalue's error is about residual² / gap, and they may crowd together near 1.
        enough = RESIDUAL * max(min(last, 3 * (values[-1] - last)), 1e-20)
        if errors.max() < enough:
            return (mixes @ V).astype(float)
        next_test = step + np.log10(errors.max() / enough)  # a step gains about a digit
    return None


def _times(rows: Numbers, strip: Numbers) -> Numbers:
    """What a strip, and its mirror image below the diagonal, add to the product of the rows and L."""
    start = rows.shape[1] - strip.shape[1]
    product, end = np.zeros_like(rows), start + len(strip)
    product[:, start:end] = rows[:, start:] @ strip.T
    product[:, end:] = rows[:, start:end] @ strip[:, len(strip) :]
    return product
