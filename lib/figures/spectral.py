"""Marks for the spectral clustering pages."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from lib.adjacency import Graph, as_array
from lib.checks import Floats, Indices
from lib.figures.common import plane, points
from lib.figures.style import BLUE, GREY, INK, ORANGE, PALE, RED, colour, marker

SIGNED = LinearSegmentedColormap.from_list("signed", [ORANGE, "white", BLUE])
FAINTEST_EDGE = 0.02
CLOSEST = 0.42  # between two vertices of a layout, in hops


def edges(
    ax: Axes, X: Floats, W: Graph, labels: Indices | None = None, width: float = 1
) -> None:
    """A line for each visible edge, stronger if heavier. Those that `labels` cuts are red."""
    W = as_array(W)
    i, j = np.nonzero(np.triu(W, 1) > FAINTEST_EDGE)
    shades = np.tile(to_rgba(GREY), (len(i), 1))
    shades[:, 3] = np.minimum(W[i, j], 1) ** 0.7
    if labels is not None:
        is_cut = labels[i] != labels[j]
        shades[is_cut, :3] = to_rgba(RED)[:3]
        shades[is_cut, 3] = np.maximum(shades[is_cut, 3], 0.6)
    segments = list(np.stack([X[i], X[j]], axis=1))
    ax.add_collection(LineCollection(segments, colors=shades, linewidths=width, zorder=0.5))


def clustered(ax: Axes, X: Floats, labels: Indices | None, title: str = "") -> None:
    """The points by cluster, in a view that fits them."""
    plane(ax, X)
    points(ax, X, labels)
    ax.set_title(title)


def network(
    ax: Axes, X: Floats, W: Graph, labels: Indices | None = None, cuts: bool = True
) -> None:
    """A small graph without axes: its edges, and its vertices with their numbers."""
    ax.set_position((0.02, 0.02, 0.96, 0.88))
    ax.set_axis_off()
    plane(ax, X)
    edges(ax, X, W, labels if cuts else None, 1.5)
    groups = np.zeros(len(X), int) if labels is None else labels
    for group in np.unique(groups):
        x, y = X[groups == group].T
        shade = PALE if labels is None else colour(group)
        ax.scatter(x, y, 190, shade, marker=marker(group), linewidths=0, clip_on=False)
    for number, (x, y) in enumerate(X):
        ink = "white" if labels is not None and labels[number] == 0 else INK
        ax.text(x, y, str(number), ha="center", va="center_baseline", color=ink, fontsize=9)


def layout(W: Graph, seed: int = 0) -> Floats:
    """Positions for a connected graph whose distances resemble the numbers of hops (stress majorization)."""
    hops = np.where(as_array(W) > 0, 1, np.inf)
    for via in range(len(hops)):  # Floyd and Warshall's shortest paths
        hops = np.minimum(hops, hops[:, [via]] + hops[via])
    np.fill_diagonal(hops, 1)
    stiffness = hops**-2 - np.eye(len(hops))
    X = np.random.default_rng(seed).normal(size=(len(hops), 2))
    for _ in range(500):
        offsets = X[:, None] - X
        lengths = np.linalg.norm(offsets, axis=2) + np.eye(len(X))
        wishes = X + offsets * (hops / lengths)[:, :, None]
        X = np.einsum("ij,ijd->id", stiffness, wishes) / stiffness.sum(axis=1)[:, None]
    for _ in range(50):  # vertices with the same neighbours would cover each other
        offsets = X[:, None] - X
        lengths = np.linalg.norm(offsets, axis=2, keepdims=True) + np.eye(len(X))[..., None]
        X += (offsets * np.maximum(CLOSEST / lengths - 1, 0) / 2).sum(axis=1)
    X -= X.mean(axis=0)
    (xx, xy), (_, yy) = X.T @ X
    turned = (X[:, 0] + 1j * X[:, 1]) * np.exp(-0.5j * np.arctan2(2 * xy, xx - yy))
    return np.column_stack([turned.real, turned.imag])


def matrix(ax: Axes, W: Graph, title: str = "W: from 0 (white) to 1 (dark)") -> None:
    """The weights as a square of shades."""
    ax.imshow(as_array(W), cmap="Blues", vmin=0, vmax=1)
    ax.set(xlabel="point j", ylabel="point i", title=title)
    ax.spines[:].set_visible(True)


def shaded(ax: Axes, X: Floats, values: Floats, title: str = "") -> None:
    """A value at each point: blue if positive and orange if negative, stronger if larger."""
    plane(ax, X)
    x, y = X.T
    shades = values / np.abs(values).max()
    ax.scatter(
        x, y, 26, shades, cmap=SIGNED, vmin=-1, vmax=1, edgecolors=GREY, linewidths=0.4
    )
    ax.set_title(title)


def entries(ax: Axes, vector: Floats, groups: Indices, xlabel: str = "point i") -> None:
    """A vector's entries in order, marked by group."""
    ax.axhline(0, color=PALE, linewidth=1, zorder=0)
    points(ax, np.column_stack([np.arange(len(vector)), vector]), groups)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    ax.set(xlabel=xlabel, ylabel="entry")


def eigenvalues(
    ax: Axes, values: ArrayLike, top: float, gap_after: int | None = None
) -> None:
    """ν₁, ν₂, … as dots, with a band across one gap."""
    values = np.asarray(values)
    ranks = np.arange(1, len(values) + 1)
    ax.axhline(0, color=PALE, linewidth=1, zorder=0)
    ax.plot(ranks, values, "o", color=BLUE)
    if gap_after is not None:
        ax.axhspan(
            values[gap_after - 1], values[gap_after], color=ORANGE, alpha=0.25, linewidth=0
        )
    ax.set(xticks=ranks, xlabel="j", ylabel="eigenvalue νⱼ", ylim=(-0.05 * top, top))


def log_eigenvalues(ax: Axes, values: Floats, gap_after: int) -> None:
    """The same on a logarithmic axis, whose lowest tick stands for 0."""
    floor = 1e-7
    eigenvalues(ax, np.maximum(values, floor), 1, gap_after)
    ax.set(ylim=(floor / 3, 1), yscale="log")
    ax.set_yticks([floor, 1e-4, 1e-2, 1], ["≈ 0", "10⁻⁴", "10⁻²", "1"])
    ax.minorticks_off()


def scores(ax: Axes, x: ArrayLike, curves: dict[str, ArrayLike], xlabel: str) -> None:
    """An adjusted Rand index along x, for each of up to three named curves."""
    for (name, curve), style in zip(curves.items(), ("o-", "s--", "^:"), strict=False):
        ax.plot(x, curve, style, label=name)
    ax.set(xlabel=xlabel, ylabel="ARI", ylim=(-0.05, 1.25), yticks=[0, 0.5, 1])
    ax.legend(loc="upper center", ncols=len(curves), framealpha=1, columnspacing=1)


def segments(image: Floats, labels: Indices) -> Floats:
    """An (h, w, 3) image from 0 to 1, in grey and tinted by each pixel's segment."""
    tints = np.array([to_rgba(colour(j))[:3] for j in range(labels.max() + 1)])
    return 0.65 * tints[labels.reshape(image.shape[:2])] + 0.35 * image.mean(
        axis=2, keepdims=True
    )
