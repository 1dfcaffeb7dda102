"""The agreement between a page's kernel, the site build and nbval."""

import os
from typing import Any

SITE_VARIABLE = "COURSE_STATIC_SITE"
FRAME_PREFIX = (
    "course-frame:"  # the site build replaces this with the path to its folder of frames
)
FRAMES_TYPE = "application/x-course-frames+json"
SUMMARY_TYPE = "text/x-figure-summary"  # nbval compares it; no front end shows it
WIDGET_TYPE = "application/vnd.jupyter.widget-view+json"


def building_site() -> bool:
    """Whether this kernel runs for the static site rather than for a reader."""
    return os.environ.get(SITE_VARIABLE) == "1"


def show(bundle: dict[str, Any]) -> None:
    """Display one output, given in each of its formats."""
    from IPython.display import display

    display(bundle, raw=True)


def show_widget(widget: Any, text: str, summary: str | None = None) -> None:
    """Display a widget, with the text that a stored notebook keeps in its place."""
    bundle = {WIDGET_TYPE: widget.get_view_spec(), "text/plain": text}
    show(bundle if summary is None else {**bundle, SUMMARY_TYPE: summary})
