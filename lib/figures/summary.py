"""A few rounded numbers that change when the plotted data does. nbval compares these instead of pixels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.quiver import Quiver
from matplotlib.text import Annotation

DIGITS = 4


def summarize(figure: Figure) -> list[str]:
    """A line for each kind of mark in each axes: how many, and each coordinate's mean, spread and trend."""
    lines = []
    everywhere: list[Any] = [
        inner for outer in figure.axes for inner in (outer, *outer.child_axes)
    ]
    for number, ax in enumerate(everywhere, 1):
        tables: dict[str, list[np.ndarray]] = {}
        for kind, values, columns in _marks(ax):
            table: np.ndarray = np.ma.filled(
                np.ma.asarray(values, dtype=float), np.nan
            ).reshape(-1, columns)
            tables.setdefault(kind, []).append(table[np.isfinite(table).all(axis=1)])
        for kind, parts in tables.items():
            if len(table := np.concatenate(parts)):
                lines.append(
                    f"axes {number}, {len(table)} {kind}: "
                    + " | ".join(map(statistics, table.T))
                )
    return lines


def _marks(ax: Axes) -> Iterator[tuple[str, Any, int]]:
    for line in ax.lines:
        yield "line points", line.get_xydata(), 2
    for image in ax.images:
        yield "pixels", image.get_array(), 1
    for collection in ax.collections:
        if isinstance(collection, PathCollection):
            yield "markers", collection.get_offsets(), 2
            yield "marker sizes", collection.get_sizes(), 1
        elif isinstance(collection, Quiver):
            yield (
                "arrows",
                np.column_stack([collection.X, collection.Y, collection.U, collection.V]),
                4,
            )
        elif not isinstance(collection, QuadMesh):
            yield from (
                ("outline points", path.vertices, 2) for path in collection.get_paths()
            )
        if collection.get_array() is not None:
            yield "shades", collection.get_array(), 1
        else:
            for colours in (collection.get_facecolor(), collection.get_edgecolor()):
                if len(colours) > 1:
                    yield "shades", np.dot(colours, [1, 2, 4, 8]), 1
    for patch in ax.patches:
        outline = patch.get_patch_transform().transform(patch.get_path().vertices)
        yield (
            "outline points",
            outline[:1] if isinstance(patch, FancyArrowPatch) else outline,
            2,
        )
        yield "shades", np.dot(to_rgba(patch.get_facecolor()), [1, 2, 4, 8]), 1
    for text in ax.texts:
        yield "label positions", text.get_unitless_position(), 2
        if isinstance(text, Annotation):
            yield "label positions", text.xy, 2


def statistics(values: np.ndarray) -> str:
    """The mean, spread and trend of some values, rounded."""
    size = np.abs(values).max()
    if size < 1e-290:
        return "0 0 0"
    unit = 10.0 ** np.floor(np.log10(size) + 1e-6)
    scaled = values / unit
    trend = np.mean(
        scaled * np.linspace(-1, 1, len(values))
    )  # tells one order of the values from another
    # Rounding twice keeps a value such as 0.125 from falling either way on its last bit.
    rounded = np.round(np.round([scaled.mean(), scaled.std(), trend], 9), DIGITS) + 0.0
    return " ".join(f"{value * unit:.6g}" for value in rounded)
