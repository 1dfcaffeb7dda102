"""The agreement between a page's kernel, the site build and nbval."""

import os
from html import escape
from typing import Any

SITE_VARIABLE = "COURSE_STATIC_SITE"
FRAME_PREFIX = (
    "course-frame:"  # the site build replaces this with the path to its folder of frames
)
FRAMES_TYPE = "application/x-course-frames+json"
SUMMARY_TYPE = "text/x-figure-summary"  # nbval compares it; no front end shows it
WIDGET_TYPE = "application/vnd.jupyter.widget-view+json"
HOW_TO_RUN = "Choose Run > Run All Cells to show this page's figures and quizzes."
# A saved notebook keeps a reference to each widget, which dies with its kernel. JupyterLab then puts
# "model not found" into an output of the class `jupyter-widgets`, and this note takes its place.
NOTE = """<style>
.jp-OutputArea:has(.course-rerun) .jp-OutputArea-output.jupyter-widgets,
.jp-OutputArea-child:not(:has(.jp-OutputArea-output.jupyter-widgets, .jupyter-widgets-disconnected))
  + .jp-OutputArea-child:has(.course-rerun) {display: none}
.jp-OutputArea .course-rerun {display: block !important; white-space: pre-line}
</style><p class="course-rerun" style="display: none">%s</p>"""


def building_site() -> bool:
    """Whether this kernel runs for the static site rather than for a reader."""
    return os.environ.get(SITE_VARIABLE) == "1"


def show(bundle: dict[str, Any]) -> None:
    """Display one output, given in each of its formats."""
    from IPython.display import display

    display(bundle, raw=True)


def show_widget(widget: Any, text: str, summary: str | None = None) -> None:
    """Display a widget, with the text that a stored notebook keeps in its place."""
    text = f"{text}\n{HOW_TO_RUN}"
    bundle = {WIDGET_TYPE: widget.get_view_spec(), "text/plain": text}
    show(bundle if summary is None else {**bundle, SUMMARY_TYPE: summary})
    if has_reader():
        show({"text/html": NOTE % escape(text)})


def has_reader() -> bool:
    """A front end offers to answer `input()`. nbval and the build do not."""
    from IPython import get_ipython

    kernel = getattr(get_ipython(), "kernel", None)
    return bool(kernel and kernel.get_parent().get("content", {}).get("allow_stdin"))
