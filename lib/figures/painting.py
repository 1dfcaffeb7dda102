"""Paint a figure, and reuse the picture of each axis that has not changed.

Most of a frame's time goes to placing ticks and shaping their digits, and they are usually those of the
frame before. So an axis is painted on a transparent layer, which is kept under a fingerprint of its state.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis, YAxis
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from PIL import Image

from lib.figures.fingerprints import axis_fingerprint

MOST_LAYERS = 64  # of about 0.2 MB each, or 1.5 MB with grid lines


@dataclass(frozen=True)
class Layer:
    """An axis's pixels from the bottom row up, their place, and where painting left its label."""

    pixels: np.ndarray
    corner: tuple[int, int]
    label_position: tuple[float, float]


_layers: dict[bytes, Layer] = {}


@lru_cache(maxsize=4)
def _renderers(width: int, height: int, dpi: float) -> tuple[RendererAgg, RendererAgg]:
    """One for frames and one for layers. matplotlib keeps a text's size while its renderer lives."""
    return RendererAgg(width, height, dpi), RendererAgg(width, height, dpi)


def paint(figure: Figure) -> np.ndarray:
    """The figure's RGBA pixels. The rcParams must be the same in every call."""
    renderer, spare = _renderers(*figure.canvas.get_width_height(), figure.dpi)
    axes = list(_independent_axes(figure.axes))
    for axis in axes:
        axis.draw = partial(_draw_axis, axis, spare)  # type: ignore[method-assign]
    try:
        renderer.clear()
        figure.draw(renderer)
    finally:
        for axis in axes:
            del axis.draw
    return np.array(renderer.buffer_rgba())


def _draw_axis(axis: Axis, spare: RendererAgg, renderer: RendererAgg) -> None:
    key = axis_fingerprint(axis)
    if key is None:
        type(axis).draw(axis, renderer)
        return
    layer = _layers.pop(key) if key in _layers else _layer(axis, spare)
    _layers[key] = layer
    if len(_layers) > MOST_LAYERS:
        del _layers[next(iter(_layers))]  # the longest unused
    renderer.draw_image(renderer.new_gc(), *layer.corner, layer.pixels)
    # An annotation may hang on the label, which finds its place only when it is drawn.
    axis.label.set_position(layer.label_position)


def _layer(axis: Axis, renderer: RendererAgg) -> Layer:
    renderer.clear()
    type(axis).draw(axis, renderer)
    pixels = np.asarray(renderer.buffer_rgba())
    left, top, right, bottom = Image.fromarray(pixels).getbbox() or (0, 0, 1, 1)
    cropped = pixels[top:bottom, left:right][::-1].copy()
    return Layer(cropped, (left, len(pixels) - bottom), axis.label.get_position())


def _independent_axes(panels: Iterable[Any]) -> Iterator[Axis]:
    """Each axis that depends on its own panel alone. Those in a grid may align their labels."""
    for ax in panels:
        if isinstance(ax, Axes) and ax.get_subplotspec() is None:
            yield from (
                axis for axis in (ax.xaxis, ax.yaxis) if type(axis) in (XAxis, YAxis)
            )
            yield from _independent_axes(ax.child_axes)
