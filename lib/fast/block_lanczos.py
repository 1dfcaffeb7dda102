"""The smallest eigenpairs of a full Laplacian, by the block Lanczos method (Golub and Underwood, 1977).

A product with sixteen vectors in float32 costs about as much as three with one in float64. The start is
random, and has more vectors than are wanted, so every copy of a repeated eigenvalue is within reach.
"""

import numpy as np
from scipy import linalg

from lib.checks import Floats, Numbers
from lib.fast.blocks import shares
from lib.fast.threads import in_parallel
from lib.progress import counted

MOST_STEPS = 24  # by then a factorization would have been quicker
RESIDUAL = 2e-3  # as a share of an eigenvalue, whose own error is about the square of this
SMALLEST = 3e-4  # below this eigenvalue, float32 cannot reach that residual


def by_block_lanczos(L: Numbers, null: Floats, wanted: int) -> Floats | None:
    """Rows that span the first eigenvectors of L beyond the `null` rows, or None on failure."""
    n, block = len(L), max(16, wanted + 6)
    columns = [L[share].T for share in shares(n, n)]  # L is symmetric
    basis, images = null.astype(L.dtype), np.empty((0, n), L.dtype)
    new = np.random.default_rng(0).standard_normal((block, n), L.dtype)
    for _ in counted(range(min(MOST_STEPS, n // block // 3)), "eigensolver step"):
        for _ in range(2):  # a second pass removes the first one's rounding errors
            new = linalg.qr((new - new @ basis.T @ basis).T, mode="economic")[0].T
        basis, new = np.vstack([basis, new]), np.hstack(in_parallel(new.dot, columns))
        V, images = basis[len(null) :], np.vstack([images, new])
        values, mixes = linalg.eigh(images @ V.T, subset_by_index=(0, block - 1))
        mixes, last = mixes.T[:wanted], values[wanted - 1]
        if last < SMALLEST:
            break
        residuals = mixes @ images - values[:wanted, None] * mixes @ V
        # An eigenvalue's error is about residual² / gap, and they may crowd together near 1.
        scale = min(last, 3 * (values[-1] - last))
        if np.linalg.norm(residuals, axis=1).max() < RESIDUAL * scale:
            return (mixes @ V).astype(float)
    return None
