"""What a page shows: ipywidgets in a kernel, and plain HTML on the static site, from one definition.

A name is imported on first use, since Python in the browser has neither matplotlib nor ipywidgets.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "controls": ["Choice", "Slider", "Steps"],
    "exploring": ["explore", "figure"],
    "listing": ["source"],
    "playgrounds.definition": ["Handles"],
    "playgrounds.panel": ["Panel"],
    "playgrounds.showing": ["playground"],
    "questions": ["Question", "quiz", "right", "wrong"],
}
__all__ = sorted(name for names in _MODULES.values() for name in names)


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
