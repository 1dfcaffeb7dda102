"""Graphs in SciPy's compressed sparse row format, which stores only the edges.

Y. Saad, Iterative Methods for Sparse Linear Systems, 2003, section 3.4.
"""

from typing import Any

import numpy as np
from scipy import sparse

from lib.checks import Floats, Indices


def from_rows(columns: Indices, weights: Floats) -> sparse.csr_array:
    """The square matrix that has `weights[i]` at `columns[i]` in row i."""
    n, count = columns.shape
    # SciPy's solvers and scikit-learn want 32-bit indices.
    starts = np.arange(0, columns.size + 1, count, dtype=np.int32)
    entries = weights.ravel(), columns.astype(np.int32).ravel(), starts
    return sparse.csr_array(entries, (n, n)).tocsc().tocsr()  # the quickest way to sort


def as_csr(W: Any) -> sparse.csr_array:
    """A finite float64 copy of any sparse matrix."""
    if W.ndim != 2 or 0 in W.shape:
        raise ValueError(f"W must be square and not empty, but is {W.shape}.")
    W = sparse.csr_array(W, copy=True)
    W.sum_duplicates()
    if W.dtype.kind == "c" or not np.isfinite(W.data).all():
        raise ValueError("W has a NaN, infinite or complex weight. Replace or drop it.")
    return W.astype(np.float64)
