"""Two ways to cluster that need no k in advance: read `hierarchy.py` and `dbscan.py`."""

from lib.clustering.dbscan import DensityClustering, dbscan
from lib.clustering.hierarchy import Hierarchy, agglomerate

__all__ = ["DensityClustering", "Hierarchy", "agglomerate", "dbscan"]
