"""A row of equal panels, and its pixels.

Margins are fixed rather than fitted. That is three times faster, the axes stay put from frame to frame, and
a narrow screen can cut the picture into its panels and stack them.
"""

import pickle
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager

from lib.figures.garbage import no_collecting
from lib.figures.painting import paint
from lib.figures.style import FONT_FILES, STYLE

DPI = 160
LEFT, BOTTOM, RIGHT, TOP = 0.76, 0.56, 0.18, 0.34  # inches
# JupyterLab moves widgets on a thread of their own, and the style and the painter are shared.
_ONE_AT_A_TIME = threading.RLock()


def panel_size(panels: int) -> tuple[float, float]:
    """Width and height in inches: small enough that a panel's text can be read on a phone."""
    return (4.8, 3.6) if panels == 1 else (3.8, 3.3)


@dataclass(frozen=True)
class Canvas:
    """A figure and its panels' axes, from left to right."""

    figure: Figure
    axes: list[Axes]

    def pixels(self) -> np.ndarray:
        """The figure as (height, width, 4) bytes of RGBA."""
        if not _departures_from_style():
            return paint(self.figure)
        agg = FigureCanvasAgg(self.figure)
        agg.draw()
        return np.asarray(agg.buffer_rgba())


@contextmanager
def canvas(panels: int) -> Iterator[Canvas]:
    """Empty panels in the course's style, which holds until the block ends."""
    with _ONE_AT_A_TIME, no_collecting(), matplotlib.rc_context(_departures_from_style()):
        sheet = pickle.loads(_blank(panels)[0])
        FigureCanvasAgg(sheet.figure)
        yield sheet


def lay_out(figure: Figure, panels: int) -> Canvas:
    """Give an empty figure its size and its panels."""
    width, height = panel_size(panels)
    box = (
        LEFT / width,
        BOTTOM / height,
        1 - (LEFT + RIGHT) / width,
        1 - (BOTTOM + TOP) / height,
    )
    figure.set_size_inches(panels * width, height)
    grid = figure.add_gridspec(1, panels)
    return Canvas(
        figure, [figure.add_subfigure(grid[i]).add_axes(box) for i in range(panels)]
    )


@cache
def _blank(panels: int) -> tuple[bytes, Canvas]:
    """A pickle, which loads four times faster than panels are built, and its original.

    The original must stay alive: a copy's transforms know each other by the original's `id`s, and a new
    transform that got one of those would cut a link.
    """
    sheet = lay_out(Figure(dpi=DPI), panels)
    return pickle.dumps(sheet), sheet


def _departures_from_style() -> dict[Any, Any]:
    """The style's value for each of the rcParams that now has another."""
    now: Any = matplotlib.rcParams
    return {name: value for name, value in _full_style().items() if now[name] != value}


@cache
def _full_style() -> dict[Any, Any]:
    # First in the list, so that they win over a machine's own fonts of the same name.
    fontManager.ttflist[:0] = [
        FontEntry(str(file), name=family, weight=weight, size="scalable")
        for (family, weight), file in FONT_FILES.items()
    ]
    with matplotlib.style.context(["default", STYLE]):
        now = matplotlib.rcParams
        return {name: now[name] for name in now if name not in ("backend", "interactive")}
