"""Marks for the regularization pages."""

from collections.abc import Callable, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from lib.checks import Floats
from lib.datasets.regression import LARGEST_AREA, SMALLEST_AREA, typical_price
from lib.figures.style import BLUE, GREY, INK, ORANGE, PALE, RED, colour
from lib.regularization import sigmoid

AREAS = np.linspace(SMALLEST_AREA, LARGEST_AREA, 201)[:, None]
"""The floor areas at which a curve of prices is drawn."""

Surface = Callable[[Floats], Floats]
"""Takes points (m, 2) and gives a height for each."""

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
DASHES = ("-", "--", "-.", ":")
CLASS_TINTS = LinearSegmentedColormap.from_list("classes", [colour(0), "white", colour(1)])


def houses(ax: Axes, area: ArrayLike, price: ArrayLike, truth: bool = False) -> None:
    """Houses as dots in a fixed view, and if asked the curve that they were made from."""
    if truth:
        ax.plot(AREAS, typical_price(AREAS), "--", color=INK, linewidth=1.2, label="truth")
    ax.scatter(area, price, 22, INK, linewidths=0, zorder=4)
    ax.set(xlim=(45, 255), ylim=(0, 520), xlabel="area (m²)", ylabel="price (thousands)")


def fan(ax: Axes, x: ArrayLike, curves: Floats, shade: str = BLUE) -> None:
    """Many thin curves over the same x, one for each row."""
    segments = np.stack(np.broadcast_arrays(np.ravel(x), curves), axis=-1)
    ax.add_collection(
        LineCollection(list(segments), colors=shade, linewidths=0.8, alpha=0.35)
    )


def contours(
    ax: Axes, height: Surface, levels: ArrayLike, shade: str = GREY, steps: int = 70
) -> None:
    """Lines of equal height across the present view."""
    ax.contour(
        *_over_view(ax, height, steps), levels, colors=shade, linewidths=0.9, linestyles="-"
    )


def spot(ax: Axes, position: ArrayLike, label: str = "", best: bool = False) -> None:
    """A red dot where things stand now, or a star at the minimum."""
    x, y = np.asarray(position)
    look, shade, size = ("*", INK, 12) if best else ("o", RED, 8)
    ax.plot(x, y, look, color=shade, markersize=size, label=label, zorder=6 - best)


def arrow(ax: Axes, start: Floats, end: Floats, shade: str) -> None:
    """An arrow that ends exactly at its end."""
    (x, y), (u, v) = start, end - start
    ax.quiver(
        x,
        y,
        u,
        v,
        color=shade,
        angles="xy",
        scale_units="xy",
        scale=1,
        width=0.011,
        zorder=7,
    )


def log_axis(ax: Axes, label: str, which: str = "x") -> None:
    """A logarithmic axis with plain-text labels, which draw several times faster than TeX."""
    ax.set(**{f"{which}scale": "log", f"{which}label": label})
    axis = ax.xaxis if which == "x" else ax.yaxis
    axis.set_major_formatter(lambda value, _: number(value))
    axis.set_minor_locator(NullLocator())


def number(value: float) -> str:
    """Two significant digits, with a power of ten for the very large and the very small."""
    rounded = float(f"{value:.2g}")
    if rounded == 0 or 0.001 <= abs(rounded) < 1e4:
        return f"{rounded:g}"
    digits, power = f"{rounded:.1e}".split("e")
    factor = "" if digits == "1.0" else f"{float(digits):g} × "
    return f"{factor}10{str(int(power)).translate(SUPERSCRIPTS)}"


def curves(
    ax: Axes,
    settings: ArrayLike,
    values: dict[str, ArrayLike],
    now: float | None,
    xlabel: str,
    ylabel: str,
    log: bool = False,
) -> None:
    """Named curves over a setting, each with a dash of its own, and a line at the present setting."""
    for (name, heights), dash in zip(values.items(), DASHES, strict=False):
        ax.plot(settings, heights, dash, label=name)
    _setting_axis(ax, now, xlabel, log)
    ax.set_ylabel(ylabel)
    if len(values) > 1:
        ax.legend()


def paths(
    ax: Axes, lams: ArrayLike, coefs: Floats, now: float, picked: Sequence[int] = ()
) -> None:
    """Each coefficient against λ: the picked columns in a colour and dash each, the rest in grey."""
    fan(ax, lams, np.delete(coefs, picked, axis=1).T, GREY)
    for column, dash in zip(picked, cycle(DASHES)):
        ax.plot(lams, coefs[:, column], dash)
    _setting_axis(ax, now, "λ", log=True)
    ax.set_ylabel("coefficient")


def bars(
    ax: Axes, coef: Floats, picked: Sequence[int] = (), xlabel: str = "column"
) -> None:
    """A bar for each coefficient, numbered from 1, in the colours of `paths`."""
    shades = [GREY if len(picked) else BLUE] * len(coef)
    for rank, column in enumerate(picked):
        shades[column] = colour(rank)
    ax.axhline(0, color=PALE, linewidth=1, zorder=0)
    width = min(12, 140 / len(coef))
    ax.vlines(np.arange(len(coef)) + 1, 0, coef, shades, linewidth=width)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    ax.set(xlim=(0.3, len(coef) + 0.7), xlabel=xlabel, ylabel="coefficient")


def folds(ax: Axes, splits: Sequence[tuple[ArrayLike, ArrayLike]]) -> None:
    """A line of squares for each split: grey for training rows, and orange for held-out ones."""
    for place, sides in enumerate(splits, 1):
        for rows, shade in zip(sides, (PALE, ORANGE), strict=True):
            ax.scatter(
                np.add(rows, 1), np.full(np.size(rows), place), 30, shade, marker="s"
            )
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="row", ylabel="round", ylim=(len(splits) + 0.6, 0.4))


def decision(ax: Axes, scores: Surface) -> None:
    """Tint the present view by the probability of class 1, and draw the boundary."""
    x, y, z = _over_view(ax, scores, 110)
    extent = (*ax.get_xlim(), *ax.get_ylim())
    look = {"alpha": 0.3, "origin": "lower", "aspect": "auto", "interpolation": "bilinear"}
    ax.imshow(sigmoid(z), CLASS_TINTS, vmin=0, vmax=1, extent=extent, **look)  # type: ignore[arg-type]
    if z.min() < 0 < z.max():
        ax.contour(x, y, z, [0], colors=INK, linewidths=1.5)


def _over_view(ax: Axes, height: Surface, steps: int) -> tuple[Floats, Floats, Floats]:
    x, y = np.meshgrid(
        np.linspace(*ax.get_xlim(), steps), np.linspace(*ax.get_ylim(), steps)
    )
    return x, y, height(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)


def _setting_axis(ax: Axes, now: float | None, label: str, log: bool) -> None:
    if now is not None:
        ax.axvline(now, color=RED, linewidth=1.2)
    if log:
        log_axis(ax, label)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(7, integer=True))
        ax.set_xlabel(label)
