"""A square plot, drawn as SVG. It takes matplotlib's place where only NumPy is at hand."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats
from lib.figures.style import GREY, INK, colour

WIDTH, HEIGHT, LEFT, TOP, SIDE = 360, 370, 48, 28, 300
GRID = 75
# A marker of radius about 1 for each group, so that colour is never the only difference.
MARKERS = (
    "m-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
    "m-.9-.9h1.8v1.8h-1.8z",
    "m0-1.2l1.15 2h-2.3z",
    "m0-1.25l1.25 1.25l-1.25 1.25l-1.25-1.25z",
    "m0 1.2l1.15-2h-2.3z",
)
CROSS = "m-1-1l2 2m0-2l-2 2"


class Panel:
    """Marks are given in the data's units, after a call of `axes`. What is not finite is left out.

    A `colour` is a CSS colour, or a group's number. A mark with a `label` is listed in the legend.
    """

    def __init__(self) -> None:
        self.marks: list[str] = []
        self.plotted: list[Floats] = []
        self.legend: dict[str, str] = {}
        self.axes((0, 1), (0, 1), "", "")

    def axes(
        self,
        xlim: Sequence[float],
        ylim: Sequence[float],
        xlabel: str = "x₁",
        ylabel: str = "x₂",
        title: str = "",
    ) -> None:
        """Set the limits and the words. Ranges of equal length give equal scales."""
        self.low, self.high = np.array([xlim, ylim], float).T
        self.xlabel, self.ylabel, self.title = xlabel, ylabel, title

    def points(
        self,
        X: ArrayLike,
        groups: ArrayLike | None = None,
        colour: Any = 0,
        size: float = 4.5,
        hollow: bool = False,
        label: str = "",
    ) -> None:
        """A marker for each row. Each of the `groups` has its own look, and a negative one is grey."""
        X = np.reshape(X, (-1, 2))
        if groups is None:
            marker = MARKERS[0 if isinstance(colour, str) else colour % len(MARKERS)]
            ink = self._ink(colour, label)
            paint = (
                f'fill="none" stroke="{ink}"' if hollow else f'fill="{ink}" stroke="#fff"'
            )
            width = (1.6 if hollow else 0.6) / size
            self._markers(X, marker, size, f'{paint} stroke-width="{width:.2f}"')
            return
        for group in np.unique(groups):
            own = X[np.asarray(groups) == group]
            self.points(own, None, int(group) if group >= 0 else GREY, size, hollow)

    def crosses(self, X: ArrayLike, colour: Any = None, label: str = "") -> None:
        """A large cross for each row, such as a centroid. Without a colour, row j has group j's."""
        for j, row in enumerate(np.reshape(X, (-1, 2))):
            ink = self._ink(j if colour is None else colour, label)
            for stroke, width in (("#fff", 1.1), (ink, 0.6)):
                paint = f'stroke="{stroke}" stroke-width="{width}" stroke-linecap="round"'
                self._markers(row[None], CROSS, 6, paint)

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: Any = INK,
        width: float = 2,
        dashed: bool = False,
        label: str = "",
    ) -> None:
        """A line through the points (x, y)."""
        dashes = ' stroke-dasharray="6 4"' * dashed
        paint = f'stroke="{self._ink(colour, label)}" stroke-width="{width}"{dashes}'
        self._path(_through(self._place(np.c_[x, y])), f'fill="none" {paint}')

    def segments(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        colour: Any = GREY,
        width: float = 1,
        label: str = "",
    ) -> None:
        """A straight line from each start to its end, such as a graph's edges."""
        pairs = np.stack([np.reshape(starts, (-1, 2)), np.reshape(ends, (-1, 2))], axis=1)
        paint = f'stroke="{self._ink(colour, label)}" stroke-width="{width:.2f}"'
        self._path("".join(map(_through, self._place(pairs))), paint)

    def polygon(self, corners: ArrayLike, colour: Any = 0, label: str = "") -> None:
        """A lightly filled shape."""
        ink = self._ink(colour, label)
        paint = f'fill="{ink}" fill-opacity=".15" stroke="{ink}" stroke-width="1.5"'
        if outline := _through(self._place(np.reshape(corners, (-1, 2)))):
            self._path(f"{outline}z", paint)

    def ellipse(
        self, centre: ArrayLike, covariance: ArrayLike, radius: float, **style: Any
    ) -> None:
        """The points at a Mahalanobis distance of `radius`. The style is that of `line`."""
        variances, directions = np.linalg.eigh(np.asarray(covariance, float))
        angles = np.linspace(0, 2 * np.pi, 73)
        circle = radius * np.c_[np.cos(angles), np.sin(angles)]
        ring = centre + (circle * np.sqrt(np.maximum(variances, 0))) @ directions.T
        self.line(ring[:, 0], ring[:, 1], **style)

    def regions(self, group_of: Callable[[Floats], ArrayLike]) -> None:
        """Tint the plane by the group that a function gives each row. A negative one stays white."""
        middles = (np.arange(GRID) + 0.5) / GRID
        shares = np.stack(np.meshgrid(middles, middles[::-1]), axis=-1).reshape(-1, 2)
        groups = np.asarray(group_of(self.low + shares * (self.high - self.low)), int)
        for group in np.unique(groups[groups >= 0]):
            is_own = np.pad(groups.reshape(GRID, GRID) == group, ((0, 0), (1, 1)))
            rows, edges = np.nonzero(np.diff(is_own))
            runs = zip(rows[::2], edges[::2], edges[1::2], strict=True)
            self._path(
                "".join(f"M{start} {row}H{end}v1H{start}z" for row, start, end in runs),
                f'fill="{colour(group)}" opacity=".14" transform="scale({SIDE / GRID})"',
            )

    def text(self, x: float, y: float, words: str, colour: Any = INK) -> None:
        """Words, centred on a point."""
        for left, top in _finite(self._place(np.array([[x, y]]))):
            self.marks.append(_text(left, top, words, fill=self._ink(colour, "")))

    def svg(self) -> str:
        """The marks, cut off at the limits, with the axes around them."""
        parts = [
            f'<svg x="{LEFT}" y="{TOP}" width="{SIDE}" height="{SIDE}">',
            *self.marks,
            *self._legend(),
            f'</svg><path d="M{LEFT} {TOP}h{SIDE}v{SIDE}H{LEFT}z" fill="none" stroke="{GREY}"/>',
            _text(LEFT, TOP - 13, self.title, "start"),
            _text(LEFT + SIDE / 2, HEIGHT - 11, self.xlabel),
            f'<g transform="rotate(-90)">{_text(-TOP - SIDE / 2, 9, self.ylabel)}</g>',
        ]
        for share, name in _ticks(self.low[0], self.high[0]):
            parts.append(_text(LEFT + share * SIDE, TOP + SIDE + 12, name))
        for share, name in _ticks(self.low[1], self.high[1]):
            parts.append(_text(LEFT - 5, TOP + (1 - share) * SIDE, name, "end"))
        return (
            f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" aria-hidden="true">{"".join(parts)}</svg>'
        )

    def _place(self, points: Any) -> Floats:
        """Pixels from the top left corner. Far places are brought in, since SVG has few digits."""
        points = np.asarray(points, float)
        self.plotted.append(_finite(points.reshape(-1, 2)))
        shares = (points - self.low) / (self.high - self.low)
        shares = np.where(np.isinf(shares), np.nan, np.clip(shares, -1e3, 1e3))
        return SIDE * (shares * [1, -1] + [0, 1])

    def _ink(self, chosen: Any, label: str) -> str:
        ink = escape(chosen) if isinstance(chosen, str) else colour(chosen)
        if label:
            self.legend.setdefault(label, ink)
        return ink

    def _markers(self, X: Any, marker: str, size: float, paint: str) -> None:
        places = (_finite(self._place(X)) / size).tolist()
        steps = "".join(f"M{x:.2f} {y:.2f}{marker}" for x, y in places)
        self._path(steps, f'{paint} transform="scale({size})"')

    def _path(self, steps: str, paint: str) -> None:
        if steps:
            self.marks.append(f'<path d="{steps}" {paint}/>')

    def _legend(self) -> list[str]:
        return [
            f'<rect x="7" y="{7 + 17 * i}" width="10" height="10" fill="{ink}"/>'
            + _text(22, 12 + 17 * i, label, "start")
            for i, (label, ink) in enumerate(self.legend.items())
        ]


def _finite(points: Floats) -> Floats:
    return points[np.isfinite(points).all(axis=1)]


def _through(places: Floats) -> str:
    corners = [f"{x:.1f} {y:.1f}" for x, y in _finite(places).tolist()]
    return "M" + "L".join(corners) if len(corners) > 1 else ""


def _text(x: float, y: float, words: str, anchor: str = "middle", fill: str = INK) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" dy=".35em" text-anchor="{anchor}"'
    return f'<text {place} fill="{fill}">{escape(words)}</text>'


def _ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Up to seven round values, each with its share of the way along the axis."""
    least = (high - low) / 6
    unit = 10.0 ** np.floor(np.log10(least))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= least)
    values = step * np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1)
    return [((v - low) / (high - low), f"{v:zg}".replace("-", "−")) for v in values]
