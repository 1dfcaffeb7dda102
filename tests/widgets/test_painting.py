"""Whatever was painted before, a frame has the pixels that plain matplotlib gives a new figure."""

import gc
import random
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pytest
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.patheffects import withStroke

from lib.figures import painting
from lib.figures.canvas import DPI, canvas, lay_out
from lib.figures.style import STYLE

X = np.linspace(0.1, 0.9, 9)
GRID = np.outer(X, X)


def spine_in_data(ax, i):
    ax.set_ylim(0, 1)
    ax.set_yscale(
        "function", functions=(lambda y: y ** (1 + i), lambda y: y ** (1 / (1 + i)))
    )
    ax.spines["bottom"].set_position(("data", 0.5))


def aligned(ax, i):
    upper, lower = ax.figure.subplots(2)
    upper.set(ylabel="upper")
    lower.set(ylabel="lower", ylim=(0, 1000**i))
    ax.figure.align_ylabels()


def clipped_text(ax, i):
    text = ax.text(0.3, 0.5, "clipped words", clip_on=True)
    text.set_clip_path(Circle((0.3, 0.5), 0.1 + 0.1 * i, transform=ax.transAxes))
    text.set_clip_box(ax.bbox.shrunk(0.4 + 0.1 * i, 1))


# Each changes one thing by i = 0, 1 or 2, so a fingerprint that missed it would show an old picture.
CHANGES = {
    "data under the axes": lambda ax, i: ax.axhspan(-1, 0.3 * i, color="red", zorder=0),
    "limits, same ticks": lambda ax, i: ax.set(xticks=[0.5], xlim=(0, 1 + 0.01 * i)),
    "reversed": lambda ax, i: i % 2 and ax.invert_yaxis(),
    "offset": lambda ax, i: ax.set_ylim(1e6 * (i + 1), 1e6 * (i + 1) + 1),
    "scale": lambda ax, i: ax.set_yscale(["linear", "log", "logit"][i]),
    "symlog": lambda ax, i: ax.set_xscale("symlog", linthresh=0.2 + 0.1 * i),
    "label": lambda ax, i: ax.set_xlabel("abc"[i]),
    "label's look": lambda ax, i: ax.set_ylabel("y", color=f"C{i}"),
    "label's pad": lambda ax, i: ax.set_ylabel("y", labelpad=3 * i),
    "label's place": lambda ax, i: ax.xaxis.set_label_coords(0.2 * i, -0.1),
    "tick places": lambda ax, i: ax.set_xticks([0.3 + 0.1 * i], ["here"]),
    "tick words": lambda ax, i: ax.xaxis.set_major_formatter(lambda x, _: f"{x:.{i}f}"),
    "tick look": lambda ax, i: ax.tick_params(length=2 + 3 * i),
    "one tick": lambda ax, i: ax.get_yticklabels()[1 + i].set_color("red"),
    "ticks' side": lambda ax, i: i % 2 and ax.yaxis.tick_right(),
    "minor ticks": lambda ax, i: ax.set_xticks([0.25 + 0.2 * i], minor=True),
    "minor look": lambda ax, i: (
        ax.minorticks_on(),
        ax.xaxis.minorTicks[0].tick1line.set_markersize(2 + 3 * i),
    ),
    "minor words": lambda ax, i: ax.set_xticks([0.25], ["abc"[i]], minor=True),
    "grid": lambda ax, i: ax.grid(linestyle=["-", "--", ":"][i], gapcolor="blue"),
    "grid's depth": lambda ax, i: (ax.grid(), ax.set_axisbelow([True, False, "line"][i])),
    "hidden": lambda ax, i: [ax.set_axis_on, ax.set_axis_off, ax.clear][i](),
    "position": lambda ax, i: ax.set_position((0.2, 0.2, 0.6, 0.5 + 0.1 * i)),
    "equal aspect": lambda ax, i: ax.set(aspect="equal", ylim=(0, 1 + i)),
    "aspect by limits": lambda ax, i: ax.set_aspect(1 + i, adjustable="datalim"),
    "spine": lambda ax, i: ax.spines["left"].set_position(("outward", 4 * i)),
    "spine in data": spine_in_data,
    "twin": lambda ax, i: ax.twinx().plot(X, X * 10**i),
    "secondary": lambda ax, i: ax.secondary_xaxis(
        "top", (lambda x: x + i, lambda x: x - i)
    ),
    "inset": lambda ax, i: ax.inset_axes((0.2 + 0.1 * i, 0.5, 0.3, 0.3)).plot(X),
    "colour bar": lambda ax, i: ax.figure.colorbar(ax.imshow(GRID * 3**i), ax=ax),
    "log colours": lambda ax, i: ax.figure.colorbar(ax.pcolormesh(GRID + i, norm="log")),
    "categories": lambda ax, i: ax.bar(["a", "bcd"[i]], [1, 2]),
    "dates": lambda ax, i: ax.plot(np.datetime64(f"202{i}-01") + np.arange(3), X[:3]),
    "polar": lambda ax, i: ax.figure.add_axes((0.3, 0.3, 0.4, 0.4), polar=True).set_rmax(
        1 + i
    ),
    "aligned labels": aligned,
    "legend": lambda ax, i: ax.legend(["abc"[i]]),
    "title": lambda ax, i: ax.set_title("title", fontsize=9 + i),
    "maths": lambda ax, i: ax.set_xlabel(rf"$\frac{{x^{i}}}{{2}}$"),
    "faint text": lambda ax, i: ax.text(0.5, 0.5, "two\nlines", alpha=0.3 + 0.3 * i),
    "turned text": lambda ax, i: ax.text(0.5, 0.5, "x", rotation=40 * i),
    "clipped text": clipped_text,
    "outline": lambda ax, i: ax.xaxis.label.set_path_effects([withStroke(linewidth=1 + i)]),
    "filter": lambda ax, i: ax.xaxis.label.set_agg_filter(lambda rgba, _: (rgba, 5 * i, 0)),
    "on a label": lambda ax, i: ax.annotate("!", (1 + i, 0), xycoords=ax.xaxis.label),
    "rcParams": lambda ax, i: matplotlib.rcParams.update(
        {"text.hinting": ["default", "none", "auto"][i]}
    ),
    "size": lambda ax, i: ax.get_figure(root=True).set_size_inches(4 + 0.333 * i, 3),
}


def look_alike(first, second):
    """A layer's colours are rounded to bytes before they are blended with what lies below."""
    first, second = np.asarray(first, int), np.asarray(second, int)
    return first.shape == second.shape and np.abs(first - second).max() <= 2


def draw(sheet, changes):
    for ax in sheet.axes:
        ax.plot(X, X**2)
        ax.set(xlabel="x", ylabel="y")
    for number, (name, i) in enumerate(changes):
        CHANGES[name](sheet.axes[number % len(sheet.axes)], i)


def ours(changes, panels=1):
    with canvas(panels) as sheet:
        draw(sheet, changes)
        return sheet.pixels()


def plain(changes, panels=1):
    with matplotlib.style.context(["default", STYLE]):
        sheet = lay_out(Figure(dpi=DPI), panels)
        agg = FigureCanvasAgg(sheet.figure)
        draw(sheet, changes)
        agg.draw()
        return np.asarray(agg.buffer_rgba())


@pytest.mark.parametrize("name", CHANGES)
def test_no_change_is_missed(name):
    expected = [plain([(name, i)]) for i in range(3)]
    assert not look_alike(expected[0], expected[1])
    for i in (0, 1, 2, 1, 0):
        assert look_alike(ours([(name, i)]), expected[i])


@pytest.mark.parametrize("seed", range(6))
def test_random_walks_through_mixed_changes(seed, monkeypatch):
    monkeypatch.setattr(painting, "MOST_LAYERS", [64, 5][seed % 2])
    rng = random.Random(seed)
    setting = dict.fromkeys(rng.sample(sorted(CHANGES), 4), 0)
    for _ in range(6):
        setting[rng.choice(list(setting))] = rng.randrange(3)
        assert look_alike(ours(setting.items(), 2), plain(setting.items(), 2)), setting


def test_unchanged_axes_are_not_drawn_again(monkeypatch):
    kept = [("legend", 0), ("title", 0), ("twin", 0), ("one tick", 0), ("scale", 1)]
    ours([*kept, ("data under the axes", 1)], 2)
    monkeypatch.setattr(Axis, "draw", lambda *_: pytest.fail("axis"))
    ours([*kept, ("data under the axes", 2)], 2)


def test_a_failed_frame_leaves_no_trace():
    with pytest.raises(ValueError, match="frac"), canvas(1) as sheet:
        sheet.axes[0].set_xlabel(r"$\frac$")
        sheet.pixels()
    assert gc.isenabled()
    assert look_alike(ours([]), plain([]))


def test_the_readers_own_style_neither_enters_nor_changes():
    expected = plain([])
    with matplotlib.rc_context({"font.size": 30, "axes.grid": True}):
        assert look_alike(ours([]), expected)
        assert matplotlib.rcParams["font.size"] == 30


def test_threads_do_not_paint_over_each_other():
    settings = [[("label", i)] for i in range(3)]
    expected = [plain(setting) for setting in settings]
    with ThreadPoolExecutor(3) as pool:
        assert look_alike(list(pool.map(ours, settings * 3)), expected * 3)
