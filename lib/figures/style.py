"""One look for every figure."""

from pathlib import Path
from typing import Any

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#F0E442",
)
INK, GREY, PALE = "#1F2328", "#7A828C", "#D5D9DE"
# Four darker ones from Paul Tol's muted palette follow, for up to ten clusters.
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, "#332288", "#999933", "#882255", "#117733")
MARKERS = ("o", "s", "^", "D", "v", "P", "p")

HANGUL = Path(__file__).parent / "fonts/hangul.otf"
"""The 2,350 common Korean syllables, which matplotlib's own font lacks."""
FONT_FILES = {
    ("Inter", 400): HANGUL.with_name("inter.otf"),
    ("Inter", 700): HANGUL.with_name("inter-bold.otf"),
    # Under both weights, since matplotlib warns if a bold label's fallback is not bold.
    ("Noto Sans CJK KR", 400): HANGUL,
    ("Noto Sans CJK KR", 700): HANGUL,
}

STYLE: dict[str, Any] = {
    "font.family": ["Inter", "DejaVu Sans", "Noto Sans CJK KR"],
    "font.size": 11.5,
    "axes.titlesize": 12,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # a fixed height spares matplotlib from measuring every label
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "xtick.labelsize": 10.5,
    "ytick.labelsize": 10.5,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "text.color": INK,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "legend.fontsize": 10.5,
    "legend.edgecolor": "none",
    "legend.handletextpad": 0.5,
    "legend.borderaxespad": 0.2,
    "image.cmap": "cividis",
    "image.interpolation": "nearest",
}


def colour(group: int) -> str:
    """The colour of a cluster or class."""
    return COLOURS[group % len(COLOURS)]


def marker(group: int) -> str:
    """Its marker. Ten colours against seven markers give 70 groups a look of their own."""
    return MARKERS[group % len(MARKERS)]
