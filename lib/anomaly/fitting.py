"""Estimate a Gaussian from rows: by maximum likelihood, or with its correlations shrunk."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from lib.anomaly.gaussian import Gaussian, diagonal_gaussian
from lib.anomaly.laws import chi_square_cut, diagonal_cut, f_cut
from lib.anomaly.moments import Moments, evenly_spaced, moments
from lib.checks import (
    Floats,
    Numbers,
    as_matrix,
    as_points,
    as_positive,
    as_unread_points,
    as_vector,
)
from lib.fast.blocks import row_blocks, squared_norms
from lib.fast.gram import on_own_threads

# The least variance of standardized rows in any direction. Anything below is lost in rounding.
FLOOR = 1e-12
ROWS_FOR_THE_LAW = 1000


@on_own_threads
def fit_gaussian(X: ArrayLike, diagonal: bool = False) -> Gaussian:
    """The most likely Gaussian: μ is the mean of x, and Σ that of (x − μ)(x − μ)ᵀ.

    With no more rows than varying columns, no full Σ is the most likely one, and the
    result is that of `fit_shrunk_gaussian`.
    """
    X = as_training_rows(X, read=False)
    if diagonal:
        return _fit_diagonal(X)
    columns, variances, axes = _principal_axes(X)
    if len(X) <= columns.moving.sum():
        return fit_shrunk_gaussian(X)
    model = _gaussian(columns, variances, axes, shrinkage=0)
    return replace(model, cut=partial(f_cut, n=len(X), d=max(model.rank, 1)))


@on_own_threads
def fit_shrunk_gaussian(X: ArrayLike, shrinkage: float | None = None) -> Gaussian:
    """The Gaussian with covariance (1 − γ) Σ + γ diag(Σ). Ledoit and Wolf's rule gives γ by default."""
    X = as_training_rows(X)
    if shrinkage is not None and as_positive(shrinkage, "shrinkage", allow_zero=True) > 1:
        raise ValueError(f"shrinkage must be between 0 and 1, but is {shrinkage!r}.")
    columns, variances, axes = _principal_axes(X)
    if shrinkage is None:
        shrinkage = _ledoit_wolf(X, columns, variances)
    return _gaussian(columns, variances, axes, shrinkage)


def gaussian_from(mean: ArrayLike, cov: ArrayLike) -> Gaussian:
    """The Gaussian with a known mean and covariance."""
    mean = as_vector(mean, "mean")
    cov = as_matrix(cov, "cov", columns=len(mean))
    if len(cov) == len(mean) and (cov.diagonal() > 0).all():
        scale = np.sqrt(cov.diagonal())
        correlation = cov / np.outer(scale, scale)
        variances, axes = np.linalg.eigh(correlation)
        if variances[0] > 0 and np.allclose(correlation, correlation.T):
            cut = partial(chi_square_cut, d=len(mean))
            return Gaussian(mean.copy(), scale, axes, variances, rank=len(mean), cut=cut)
    raise ValueError("cov must be square and symmetric, with every eigenvalue above zero.")


def as_training_rows(X: ArrayLike, read: bool = True) -> Numbers:
    """X as points, with enough of them to show a spread. `moments` checks what is not `read` here."""
    X = as_points(X) if read else as_unread_points(X)
    if len(X) < 2:
        raise ValueError(
            "X has one row, and a spread takes at least two. If these are readings of a single "
            "feature, pass np.reshape(X, (-1, 1))."
        )
    return X


def _fit_diagonal(X: Numbers) -> Gaussian:
    columns = moments(X)
    sample = columns.standardize(evenly_spaced(X, ROWS_FOR_THE_LAW))[:, columns.moving]
    return replace(
        diagonal_gaussian(columns.mean, columns.scale),
        rank=sample.shape[1],
        cut=partial(diagonal_cut, n=len(X), sample=sample),
    )


def _principal_axes(X: Numbers) -> tuple[Moments, Floats, Floats]:
    """The columns' moments, and the eigenvalues and eigenvectors of their correlations."""
    n, d = X.shape
    columns = moments(X, correlations=n >= d)
    if n >= d:
        return columns, *np.linalg.eigh(columns.correlation)
    # Few rows span few directions, and the SVD finds those without any d × d matrix.
    Z = columns.standardize(X) * columns.moving
    axes, lengths, _ = np.linalg.svd(Z.T, full_matrices=False)
    return columns, lengths**2 / n, axes


def _gaussian(
    columns: Moments, variances: Floats, axes: Floats, shrinkage: float
) -> Gaussian:
    stuck_axes = _stuck_axes(columns, variances)
    return Gaussian(
        columns.mean,
        columns.scale,
        axes,
        np.maximum((1 - shrinkage) * variances + shrinkage, FLOOR),
        rest=max(shrinkage, FLOOR) if len(variances) < len(axes) else 1.0,
        shrinkage=shrinkage,
        rank=int(np.sum(variances > FLOOR)) - stuck_axes,
    )


def _stuck_axes(columns: Moments, variances: Floats) -> int:
    """In a whole correlation matrix, each constant column adds an eigenvalue of 1."""
    return int(np.sum(~columns.moving)) if len(variances) == len(columns.mean) else 0


def _ledoit_wolf(X: Numbers, columns: Moments, variances: Floats) -> float:
    """γ = the sampling variance of the correlation matrix R, over its squared distance from I."""
    n = len(X)
    size = np.sum(variances**2) - _stuck_axes(columns, variances)  # ‖R‖²
    fourth_powers = sum(
        np.sum(squared_norms(columns.standardize(X[block]) * columns.moving) ** 2)
        for block in row_blocks(*X.shape)
    )
    noise, distance = (fourth_powers / n - size) / n, size - columns.moving.sum()
    # Two rows lie on a line whatever the truth is, so they show no noise and no correlation either.
    return float(max(noise, 0) / distance) if n > 2 and distance > max(noise, 0) else 1.0
