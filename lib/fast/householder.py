"""Shorten a large table by Householder QR before it is rotated (Chan, 1982).

Rows or columns with far values are left as they are, since QR would round the others away beside them.
"""

import numpy as np

from lib.checks import Floats
from lib.linalg import eliminate, remoteness

FAR = 1e3  # times the usual size


def eliminate_after_qr(A: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Z and V with A = ZVᵀ, as `eliminate` gives for rows of equal weight."""
    (n, d), is_far = A.shape, remoteness(A) > FAR
    if n > d:
        kept = is_far.any(axis=1)
        R = np.asarray(np.linalg.qr(A[~kept], mode="r"))
        bounds = np.vstack([0 * R + np.linalg.norm(sizes[~kept], axis=0), sizes[kept]])
        short, V = eliminate(np.vstack([R, A[kept]]), bounds, np.ones(len(bounds)))
        Z = A @ V
        Z[kept] = short[len(R) :]
        return Z, V
    lengths = np.linalg.norm(sizes, axis=0)
    is_usual = (lengths < FAR * np.median(lengths)) & (FAR * lengths > np.median(lengths))
    kept = is_far.any(axis=0) | ~is_usual
    Q, R = np.linalg.qr(A[:, ~kept].T)
    bounds = np.vstack([0 * R + np.linalg.norm(sizes[:, ~kept], axis=1), sizes[:, kept].T])
    Z, short = eliminate(np.hstack([R.T, A[:, kept]]), bounds.T, np.ones(n))
    V = np.empty((d, Z.shape[1]))
    V[~kept], V[kept] = Q @ short[: len(R)], short[len(R) :]
    return Z, V
