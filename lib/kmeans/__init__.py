"""k-means: read `lloyd.py`, `seeding.py`, `search.py` and `choosing.py`."""

from lib.kmeans import search as racing  # noqa: F401  (the docs give `race` this name)
from lib.kmeans.choosing import Gap, elbow, gap_statistic, inertia_curve
from lib.kmeans.lloyd import Clustering, assign, inertia, lloyd, lloyd_states, update
from lib.kmeans.search import (
    Breath,
    best_of_restarts,
    breaths,
    kmeans,
    move_points,
    restarts,
)
from lib.kmeans.seeding import seed_box, seed_plus_plus, seed_points

__all__ = [
    "Breath", "Clustering", "Gap", "assign", "best_of_restarts", "breaths", "elbow",
    "gap_statistic", "inertia", "inertia_curve", "kmeans", "lloyd", "lloyd_states",
    "move_points", "restarts", "seed_box", "seed_plus_plus", "seed_points", "update",
]  # fmt: skip
