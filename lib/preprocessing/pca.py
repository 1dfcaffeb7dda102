"""Principal component analysis: the directions along which the rows vary most."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Names, as_count, as_matrix, column_names
from lib.numerics import with_fixed_signs
from lib.preprocessing.scaling import centred


@dataclass(frozen=True, eq=False)
class PCA:
    """k directions as rows (k, d), the variance along each, and its share of the total."""

    mean: Floats
    components: Floats
    variances: Floats
    shares: Floats
    names: Names = field(default=None, kw_only=True)

    def transform(self, X: ArrayLike) -> Floats:
        """Each row's k scores: its coordinates along the components."""
        X = as_matrix(X, columns=len(self.mean), names=self.names)
        return (X - self.mean) @ self.components.T

    def inverse_transform(self, Z: ArrayLike) -> Floats:
        """The rows that these scores stand for."""
        return as_matrix(Z, "Z", columns=len(self.components)) @ self.components + self.mean


def fit_pca(X: ArrayLike, k: int | None = None) -> PCA:
    """The k leading eigenvectors of the covariance XᵀX / n of centred X, or all of them."""
    names = column_names(X)
    X, mean = centred(as_matrix(X))
    k = _component_count(k, X)
    # The SVD gives the eigenvectors of XᵀX without forming it, which would lose digits.
    _, singular_values, directions = np.linalg.svd(X, full_matrices=False)
    variances = singular_values**2 / len(X)
    shares = variances / (variances.sum() or 1)
    return PCA(
        mean, with_fixed_signs(directions[:k]), variances[:k], shares[:k], names=names
    )


def _component_count(k: int | None, X: Floats) -> int:
    most = min(X.shape)
    if k is not None and as_count(k, "k") > most:
        raise ValueError(
            f"k is {k}, but X has shape {X.shape}. Ask for at most {most} components."
        )
    return k or most
