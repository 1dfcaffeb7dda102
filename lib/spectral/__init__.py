"""Spectral clustering: read `graphs.py`, `affinity.py`, `cuts.py`, `laplacians.py` and `clustering.py`."""

# isort: off
from lib.spectral.affinity import Peel, affinity_clusters, leading_eigenpair, peels
from lib.spectral.clustering import SpectralClustering, cluster_graph, spectral_clustering
from lib.spectral.cuts import (
    Fiedler, Split, Sweep, best_cut, cut, fiedler, fiedler_split, minimum_cut,
    normalized_cut, ratio_cut, sweep_cut,
)  # fmt: skip
from lib.spectral.graphs import gaussian_graph, islands, neighbour_graph, scaled_graph
from lib.spectral.laplacians import (
    Spectrum, TieWarning, degrees, eigengap, laplacian, normalized_laplacian,
    random_walk_laplacian, spectrum,
)  # fmt: skip

__all__ = [
    "Fiedler", "Peel", "SpectralClustering", "Spectrum", "Split", "Sweep", "TieWarning",
    "affinity_clusters", "best_cut", "cluster_graph", "cut", "degrees", "eigengap",
    "fiedler", "fiedler_split", "gaussian_graph", "islands", "laplacian",
    "leading_eigenpair", "minimum_cut", "neighbour_graph", "normalized_cut",
    "normalized_laplacian", "peels", "random_walk_laplacian", "ratio_cut", "scaled_graph",
    "spectral_clustering", "spectrum", "sweep_cut",
]  # fmt: skip
