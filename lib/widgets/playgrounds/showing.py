"""Show a playground in whichever front end is there."""

import sys
from collections.abc import Callable
from typing import Any

from lib.widgets.controls import Control
from lib.widgets.output import building_site, show, show_widget
from lib.widgets.playgrounds.definition import Handles, Playground, State

SHOWN: dict[str, Playground] = {}
"""The page's playgrounds, by the names of their drawing functions."""


def playground(draw: Callable[..., str], task: str, /, **inputs: Handles | Control) -> None:
    """Show a figure whose data the reader drags, with a task for them to try.

    The points of each `Handles` go to the parameter of `draw` with the same name, as an (n, 2)
    array, and so does the value of each Slider or Choice. Every other parameter gets a `Panel`. The
    handles lie on the first, whose limits must not change. `draw` returns the caption.
    """
    shown = SHOWN[draw.__name__] = Playground(draw, task, inputs)
    if sys.platform == "emscripten":  # the page has the figure already, and calls `respond`
        return
    from lib.widgets.playgrounds.markup import playground_html

    if building_site():
        show({"text/html": playground_html(shown, strict=True)})
    else:
        from lib.widgets.playgrounds.live import LivePlayground

        show_widget(LivePlayground(shown), f"Try it: {task}", shown.summary())


def respond(name: str, state: State) -> dict[str, Any]:
    """The pictures and the caption of one of the page's playgrounds."""
    return SHOWN[name].respond(state)
