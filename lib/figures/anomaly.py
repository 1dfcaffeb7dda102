"""Marks for the anomaly detection pages."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from numpy.typing import ArrayLike

from lib.checks import Floats
from lib.figures.style import BLUE, COLOURS, GREEN, GREY, INK, RED
from lib.metrics import Confusion

LogDensity = Callable[[Floats], Floats]
MOTOR_AXES = "load (%)", "temperature (°C)"
# A blend of blue and orange looks green, so no component is.
COMPONENT_COLOURS = [shade for shade in COLOURS if shade != GREEN]


def ellipse(
    ax: Axes,
    mean: ArrayLike,
    cov: ArrayLike,
    distance: float,
    shade: str = BLUE,
    style: str = "-",
    label: str | None = None,
) -> None:
    """The points at this Mahalanobis distance from the mean."""
    angles = np.linspace(0, 2 * np.pi, 120)
    circle = distance * np.column_stack([np.cos(angles), np.sin(angles)])
    outline = np.asarray(mean) + circle @ np.linalg.cholesky(np.asarray(cov, float)).T
    ax.plot(*outline.T, style, color=shade, linewidth=1.5, label=label)


def alarms(ax: Axes, X: ArrayLike, is_flagged: bool = True) -> None:
    """Rows under discussion: red crosses if they are flagged, and large dots if they pass."""
    x, y = np.reshape(X, (-1, 2)).T
    shade, marker = (RED, "X") if is_flagged else (INK, "o")
    ax.scatter(x, y, 75, shade, marker=marker, edgecolors="white", linewidths=0.6, zorder=5)


def normal_region(ax: Axes, log_density: LogDensity, log_epsilon: float) -> None:
    """Shade the part of the present view that passes, more strongly where the density is higher."""
    x, y = np.meshgrid(np.linspace(*ax.get_xlim(), 110), np.linspace(*ax.get_ylim(), 90))
    heights = log_density(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    levels = log_epsilon + np.array([0, 1, 2, 3, 1000])
    shades = colormaps["Blues"]([0.08, 0.17, 0.27, 0.38])
    ax.contourf(x, y, heights, levels, colors=shades, zorder=0)
    ax.contour(x, y, heights, levels[:1], colors=BLUE, linewidths=1.2, linestyles="-")


def shared_points(ax: Axes, X: Floats, responsibilities: Floats) -> None:
    """Each point in a blend of the components' colours."""
    colours = to_rgba_array(COMPONENT_COLOURS[: responsibilities.shape[1]])
    ax.scatter(
        X[:, 0], X[:, 1], 14, np.clip(responsibilities @ colours, 0, 1), linewidths=0
    )


def components(ax: Axes, means: Floats, covs: Floats) -> None:
    """Each component's ellipse at distance 2, in its own colour."""
    for j, (mean, cov) in enumerate(zip(means, covs, strict=True)):
        ellipse(ax, mean, cov, 2, COMPONENT_COLOURS[j])


def correlations(ax: Axes, cov: Floats) -> None:
    """A covariance as correlations: blue for positive, white for none, red for negative."""
    spread = np.sqrt(cov.diagonal())
    ax.imshow(cov / np.outer(spread, spread), cmap="RdBu", vmin=-1, vmax=1)
    ax.set(xlabel="column", ylabel="column")


def marked_curve(
    ax: Axes, x: ArrayLike, y: ArrayLike, at: Sequence[float], xlabel: str, ylabel: str
) -> None:
    """A curve, with a dot at the present setting."""
    ax.plot(x, y, color=BLUE)
    ax.plot(*at, "o", color=RED, markersize=8, clip_on=False, zorder=5)
    ax.set(xlabel=xlabel, ylabel=ylabel)


def confusion_matrix(ax: Axes, outcomes: Confusion) -> None:
    """The four counts by name, with the two kinds of mistake tinted red."""
    cells = [
        [(outcomes.true_positives, "caught"), (outcomes.false_negatives, "missed")],
        [(outcomes.false_positives, "false alarms"), (outcomes.true_negatives, "passed")],
    ]
    ax.imshow(
        [[1, -1], [-1, 1]], cmap="RdBu", vmin=-1.5, vmax=1.5, alpha=0.22, aspect="auto"
    )
    for i, j in np.ndindex(2, 2):
        count, name = cells[i][j]
        ax.text(j, i, f"{count:,}", ha="center", va="bottom", fontsize=17)
        ax.text(j, i + 0.06, name, ha="center", va="top")
    ax.set_xticks([0, 1], ["flagged", "not flagged"])
    ax.set_yticks([0, 1], ["fault", "normal"], rotation=90, va="center")
    ax.set(xlabel="the detector", ylabel="the truth")


def column_bars(ax: Axes, values: ArrayLike, culprit: int, ylabel: str) -> None:
    """A bar for each column, with a pointer under the one that is really at fault."""
    values = np.asarray(values)
    ax.vlines(range(len(values)), 0, values, GREY, linewidth=4)
    ax.vlines(culprit, 0, values[culprit], RED, linewidth=4)
    ax.plot(culprit, 0, marker=6, color=RED, markersize=8, clip_on=False)
    ax.set(xlabel="column", ylabel=ylabel, ylim=(0, None))


def control_chart(ax: Axes, values: Floats, limits: Sequence[float], ylabel: str) -> None:
    """A statistic by the hour, in red above the last limit, or below the first of two."""
    outside = (values > limits[-1]) | ((values < limits[0]) & (len(limits) > 1))
    ax.plot(values, color=GREY, linewidth=0.8)
    ax.scatter(np.flatnonzero(outside), values[outside], 12, RED, linewidths=0, zorder=3)
    for limit in limits:
        ax.axhline(limit, color=BLUE, linestyle="--", linewidth=1.2)
    ax.set(xlabel="hour", ylabel=ylabel)
