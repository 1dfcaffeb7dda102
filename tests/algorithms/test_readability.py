"""On a lesson's data, a fit runs no fast code, and few enough files for a student to read."""

import sys
from pathlib import Path

import numpy as np
import pytest

import lib
from lib import anomaly, clustering, datasets, kmeans, regularization, spectral

X, SPECIES = datasets.iris()
FITS = {
    "ridge": lambda: regularization.ridge(X, SPECIES, 1),
    "ridge_cv": lambda: regularization.ridge_cv(X, SPECIES, np.logspace(-2, 2, 9)),
    "lasso_path": lambda: regularization.lasso_path(X, SPECIES, np.logspace(-2, 0, 9)),
    "elastic_net": lambda: regularization.elastic_net(X, SPECIES, 0.1, 0.5),
    "logistic": lambda: regularization.logistic(X, SPECIES == 1, 1),
    "kmeans": lambda: kmeans.kmeans(X, 3),
    "dbscan": lambda: clustering.dbscan(X, 0.5, 5),
    "agglomerate": lambda: clustering.agglomerate(X, "ward"),
    "default graph": lambda: spectral.spectral_clustering(X, 3),
    "Gaussian graph": lambda: spectral.spectral_clustering(X, 3, sigma=1),
    "Gaussian": lambda: anomaly.fit_gaussian(X).log_epsilon(0.01),
    "mixture": lambda: anomaly.fit_mixture(X, 3).log_density(X),
    "kernel density": lambda: anomaly.fit_kde(X).log_density(X),
    "robust fit": lambda: anomaly.fit_robust_gaussian(X).log_density(X),
    "LOF": lambda: anomaly.fit_lof(X).score(X),
    "isolation forest": lambda: anomaly.fit_isolation_forest(X).score(X),
    "PCA monitor": lambda: anomaly.fit_pca_monitor(X, 2).spe(X),
}


@pytest.mark.parametrize("name", FITS)
def test_a_fit_passes_through_at_most_6_files_and_900_lines(name):
    called, folder = set(), Path(lib.__file__).parent
    sys.setprofile(lambda frame, *_: called.add(frame.f_code.co_filename))
    try:
        FITS[name]()
    finally:
        sys.setprofile(None)
    files = [file for file in map(Path, called) if file.is_relative_to(folder)]
    assert 1 <= len(files) <= 6
    assert sum(file.read_bytes().count(b"\n") for file in files) <= 900
    assert folder / "fast" not in {file.parent for file in files}
