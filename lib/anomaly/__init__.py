"""Anomaly detection: give each row a score, such as ln p(x), and flag the rows that score low."""

from lib.anomaly.forest import fit_isolation_forest
from lib.anomaly.gaussian import Gaussian, fit_gaussian, fit_shrunk_gaussian, gaussian_from
from lib.anomaly.kde import KernelDensity, fit_kde
from lib.anomaly.mixture import Mixture, em_states, fit_mixture
from lib.anomaly.monitor import fit_pca_monitor
from lib.anomaly.neighbours import fit_knn, fit_lof
from lib.anomaly.robust import concentrate, fit_robust_gaussian, tightest_subset
from lib.anomaly.thresholds import (
    Threshold,
    best_threshold,
    cheapest_threshold,
    quantile_threshold,
)
from lib.distributions import chi_square_cut, f_cut

__all__ = [
    "Gaussian",
    "KernelDensity",
    "Mixture",
    "Threshold",
    "best_threshold",
    "cheapest_threshold",
    "chi_square_cut",
    "concentrate",
    "em_states",
    "f_cut",
    "fit_gaussian",
    "fit_isolation_forest",
    "fit_kde",
    "fit_knn",
    "fit_lof",
    "fit_mixture",
    "fit_pca_monitor",
    "fit_robust_gaussian",
    "fit_shrunk_gaussian",
    "gaussian_from",
    "quantile_threshold",
    "tightest_subset",
]
