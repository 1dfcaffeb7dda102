"""The course's data: files that ship with it, and seeded generators. `files/CREDITS.md` names the sources."""

from lib.datasets.clusters import (
    blobs,
    grid_of_blobs,
    hard_for_kmeans,
    three_boxes,
    two_gaussians,
)
from lib.datasets.shipped import (
    ames,
    arrays,
    breast_cancer,
    coffee,
    columns,
    digits,
    iris,
    karate,
    penguins,
    process_yield,
    shuttle,
)

__all__ = [
    "ames",
    "arrays",
    "blobs",
    "breast_cancer",
    "coffee",
    "columns",
    "digits",
    "grid_of_blobs",
    "hard_for_kmeans",
    "iris",
    "karate",
    "penguins",
    "process_yield",
    "shuttle",
    "three_boxes",
    "two_gaussians",
]
