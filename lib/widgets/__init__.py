"""What a page shows: ipywidgets in a kernel, and plain HTML on the static site, from one definition.

Importing this needs NumPy alone, as in the browser. Each function imports the rest when it is called.
"""

from lib.widgets.controls import Choice, Slider, Steps
from lib.widgets.exploring import explore, figure
from lib.widgets.listing import source
from lib.widgets.playgrounds.definition import Handles
from lib.widgets.playgrounds.panel import Panel
from lib.widgets.playgrounds.showing import playground
from lib.widgets.questions import Question, quiz, right, wrong

__all__ = [
    "Choice",
    "Handles",
    "Panel",
    "Question",
    "Slider",
    "Steps",
    "explore",
    "figure",
    "playground",
    "quiz",
    "right",
    "source",
    "wrong",
]
