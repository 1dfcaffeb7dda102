"""Marks for the k-means pages."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from lib.checks import Floats, Indices
from lib.figures.common import points
from lib.figures.style import BLUE, COLOURS, GREY, INK, PALE, RED, colour
from lib.kmeans import assign


def centroids(ax: Axes, positions: ArrayLike, shade: str = INK) -> None:
    """A cross for each centroid."""
    x, y = np.reshape(positions, (-1, 2)).T
    ax.scatter(x, y, 120, shade, marker="X", edgecolors="white", linewidths=1, zorder=5)


def rings(ax: Axes, positions: ArrayLike) -> None:
    """Circle the positions that the caption talks about."""
    x, y = np.reshape(positions, (-1, 2)).T
    ax.scatter(
        x, y, 380, facecolors="none", edgecolors=RED, linewidths=2, zorder=6, clip_on=False
    )


def by_cluster(ax: Axes, X: Floats, labels: Indices) -> None:
    """A colour for each cluster. When the colours run out the rest are grey, so none repeats."""
    has_colour = labels < len(COLOURS)
    if has_colour.any():
        points(ax, X[has_colour], labels[has_colour])
    if not has_colour.all():
        points(ax, X[~has_colour])


def clusters(ax: Axes, X: Floats, positions: Floats, labels: Indices | None) -> None:
    """The points by cluster, and the centroids."""
    if labels is None:
        points(ax, X)
    else:
        by_cluster(ax, X, labels)
    centroids(ax, positions)


def with_noise(ax: Axes, X: Floats, labels: Indices) -> None:
    """The points by cluster, and a grey cross for each one with a negative label."""
    by_cluster(ax, X[labels >= 0], labels[labels >= 0])
    x, y = X[labels < 0, :2].T
    ax.scatter(x, y, 14, GREY, marker="x", linewidths=0.9)


def matched(frames: Iterable[Indices]) -> list[Indices]:
    """Renumber each frame's clusters so that most points keep the colour of the frame before."""
    done: list[Indices] = []
    for labels in frames:
        before = done[-1] if done else labels
        size, both = max(labels.max(), before.max()) + 1, (labels >= 0) & (before >= 0)
        shared = np.zeros((size, size))
        np.add.at(shared, (labels[both], before[both]), 1)
        # Less than one point in all: it only gives the larger new clusters the lower numbers.
        sizes = np.bincount(labels[labels >= 0], minlength=size)
        shared -= np.outer(sizes, range(size)) / (len(labels) * size)
        numbers = linear_sum_assignment(shared, maximize=True)[1]
        done.append(np.append(numbers, -1)[labels])  # noise stays −1
    return done


def like(groups: Indices, labels: Indices) -> Indices:
    """Renumber the clusters so that most points have the colour of their group."""
    return matched([groups, labels])[1]


def territories(ax: Axes, positions: Floats) -> None:
    """Tint the Voronoi cell of each centroid, within the present view."""
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    x, y = np.meshgrid(np.linspace(left, right, 320), np.linspace(bottom, top, 260))
    owner = assign(np.column_stack([x.ravel(), y.ravel()]), positions).reshape(x.shape)
    k = len(positions)
    tints = ListedColormap([colour(j) for j in range(k)])
    extent = left, right, bottom, top
    ax.imshow(
        owner,
        tints,
        vmin=-0.5,
        vmax=k - 0.5,
        alpha=0.13,
        extent=extent,
        origin="lower",
        aspect="auto",
    )


def spokes(ax: Axes, X: Floats, ends: ArrayLike) -> None:
    """A thin line from each point to its centroid. The inertia is the sum of their squared lengths."""
    segments = np.stack([X, np.broadcast_to(ends, X.shape)], axis=1)
    ax.add_collection(
        LineCollection(list(segments), colors=GREY, linewidths=0.5, alpha=0.55, zorder=0.5)
    )


def trails(ax: Axes, history: Sequence[Floats]) -> None:
    """The path of each centroid through a list of (k, 2) positions."""
    for path in np.swapaxes(np.array(history), 0, 1):
        ax.plot(*path.T, ".-", color=INK, linewidth=1, markersize=4, zorder=4)


def progress(
    ax: Axes, values: ArrayLike, now: int, xlabel: str, ylabel: str, first: int = 0
) -> None:
    """A curve over first, first + 1, …, pale beyond `now`, with a dot there."""
    values = np.asarray(values)
    steps = first + np.arange(len(values))
    ax.plot(steps, values, ".-", color=PALE)
    ax.plot(steps[steps <= now], values[steps <= now], ".-", color=BLUE)
    ax.plot(steps[steps == now], values[steps == now], "o", color=RED, markersize=8)
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    ax.set(xlabel=xlabel, ylabel=ylabel)


def silhouettes(ax: Axes, values: Floats, labels: Indices) -> None:
    """Each cluster's silhouette values as sorted bars, and their mean as a dashed line."""
    bottom, middles = 0, []
    for j in range(labels.max() + 1):
        bars = np.sort(values[labels == j])
        ax.fill_betweenx(
            bottom + np.arange(len(bars)), bars, color=colour(j), linewidth=0, step="mid"
        )
        middles.append(bottom + len(bars) / 2)
        bottom += len(bars) + len(values) // 50
    ax.axvline(values.mean(), color=INK, linestyle="--", linewidth=1)
    ax.set_yticks(middles, [str(j) for j in range(len(middles))])
    ax.set(xlim=(-0.2, 1), xlabel="silhouette value s", ylabel="cluster")


def palette(ax: Axes, colours: Floats, shares: Floats) -> None:
    """Colours (0 to 255) as bars from dark to light, each as tall as its share of the pixels."""
    order = np.argsort(colours.sum(axis=1))
    ax.bar(
        range(len(order)),
        100 * shares[order],
        1,
        color=colours[order] / 255,
        edgecolor=GREY,
        linewidth=0.4,
    )
    ax.set(xticks=[], xlabel="the palette, dark to light", ylabel="share of pixels (%)")


def mosaic(images: Floats, columns: int) -> Floats:
    """Rows of 8 × 8 pixels laid out as one image, with a gap around each."""
    tiles = np.zeros((-(-len(images) // columns) * columns, 10, 10))
    tiles[: len(images), 1:-1, 1:-1] = images.reshape(-1, 8, 8)
    return tiles.reshape(-1, columns, 10, 10).swapaxes(1, 2).reshape(-1, 10 * columns)
