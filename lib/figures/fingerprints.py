"""Bytes that are equal only if two axes would be painted alike.

They are a pickle of every attribute rather than a list of chosen ones, so no setting can be overlooked.
"""

import io
import pickle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, Ticker
from matplotlib.backend_bases import RendererBase
from matplotlib.category import UnitData
from matplotlib.cbook import CallbackRegistry
from matplotlib.figure import FigureBase
from matplotlib.scale import ScaleBase
from matplotlib.transforms import BboxBase, Transform, TransformedPath

# What these do to an axis is in its fingerprint already: where it lies, and its ticks' places and words.
SURROUNDINGS = Axes, FigureBase, RendererBase, CallbackRegistry, Ticker, ScaleBase, UnitData
SCALES = {"linear", "log", "symlog", "logit", "asinh"}  # the others hold a function


def axis_fingerprint(axis: Axis) -> bytes | None:
    """The axis with its ticks and labels, and what it takes from its panel.

    None if it holds an author's function, whose effect cannot be known.
    """
    ax = axis.axes
    if not {ax.get_xscale(), ax.get_yscale()} <= SCALES:
        return None
    major: Any = axis.get_majorticklocs()
    minor: Any = axis.get_minorticklocs() if len(axis.get_minor_locator()()) else []
    formatter = axis.get_major_formatter()
    left_out = ("draw", "stale_callback", "minorTicks")
    state = (
        {name: value for name, value in vars(axis).items() if name not in left_out},
        [spine for spine in ax.spines.values() if spine.axis in (axis, None)],
        (ax.bbox, axis.get_view_interval(), ax.figure.canvas.get_width_height()),
        # A spine may stand at a value of the other axis, whose scale then matters too.
        ax.transScale.transform(np.full((1, 2), 0.3)),
        (major, formatter.format_ticks(major), formatter.get_offset()),
        axis.get_transform().transform(np.r_[major, minor, axis.get_view_interval()]),
        (minor, axis.get_minor_formatter().format_ticks(minor)),
        axis.minorTicks if len(minor) else None,
    )
    file = io.BytesIO()
    try:
        _Pickler(file).dump(state)
    except (pickle.PicklingError, TypeError, AttributeError):
        return None
    return file.getvalue()


class _Pickler(pickle.Pickler):
    """Writes a transform as its matrix, without its ties to the rest of the figure."""

    def reducer_override(self, thing: Any) -> Any:
        if type(thing) is np.ndarray:
            return tuple, (thing.dtype.char, thing.shape, thing.tobytes())
        if isinstance(thing, (*SURROUNDINGS, Axis)):
            return tuple, ()
        if isinstance(thing, Transform):
            return tuple, (thing.get_affine().get_matrix().tobytes(),)
        if isinstance(thing, BboxBase):
            return tuple, (thing.get_points().tobytes(),)
        if isinstance(thing, TransformedPath):
            return tuple, thing.get_transformed_path_and_affine()
        if callable(thing) and not _is_from_a_library(thing):
            raise pickle.PicklingError
        return NotImplemented


def _is_from_a_library(function: Any) -> bool:
    package = str(getattr(function, "__module__", None)).partition(".")[0]
    return package in ("matplotlib", "numpy", "builtins", "copyreg")
