"""A playground: a drawing function, the points that a reader may move, and any other controls."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import as_matrix
from lib.widgets.controls import Control
from lib.widgets.playgrounds.panel import Panel

State = dict[str, Any]
"""For each parameter, the rows of its handles or the index of its control's stop."""


class Handles:
    """Points to drag. The reader may remove them down to `fewest`, and add them up to `most`.

    `noun` names one of them, as in "Add a centroid".
    """

    def __init__(
        self,
        points: ArrayLike,
        noun: str,
        fewest: int | None = None,
        most: int | None = None,
    ) -> None:
        self.points, self.noun = as_matrix(points, "points", columns=2), noun
        count = len(self.points)
        self.fewest, self.most = count if fewest is None else fewest, most or count
        if not self.fewest <= count <= self.most:
            raise ValueError(f"There are {count} of {noun!r}, outside fewest and most.")


class Playground:
    """Calls `draw` with a Panel for each parameter that has neither an input nor a default."""

    def __init__(
        self, draw: Callable[..., str], task: str, inputs: Mapping[str, Handles | Control]
    ) -> None:
        self.draw, self.task = draw, task
        self.handles = {k: one for k, one in inputs.items() if isinstance(one, Handles)}
        self.controls = {k: one for k, one in inputs.items() if isinstance(one, Control)}
        parameters = inspect.signature(draw).parameters
        self.panels = [
            name
            for name, p in parameters.items()
            if name not in inputs and p.default is p.empty
        ]
        if stray := inputs.keys() - ({*self.handles, *self.controls} & parameters.keys()):
            raise ValueError(
                f"{min(stray)} must be Handles, a Slider or a Choice, "
                "and a parameter of the drawing function."
            )
        if not self.handles or len(self.panels) not in (1, 2):
            raise ValueError("A playground needs some Handles, and one or two panels.")

    @property
    def start(self) -> State:
        """What the reader sees first."""
        points = {name: one.points.tolist() for name, one in self.handles.items()}
        return points | {name: one.start for name, one in self.controls.items()}

    def drawn(self, state: State, strict: bool = False) -> tuple[list[Panel], str]:
        """The panels and the caption. Unless `strict`, an error becomes the caption.

        A reader can drag the data to where a method refuses it, and their own functions can fail.
        """
        panels = {name: Panel() for name in self.panels}
        points = {
            name: np.array(state[name], float).reshape(-1, 2) for name in self.handles
        }
        values = {name: one.values[state[name]] for name, one in self.controls.items()}
        try:
            with np.errstate(all="ignore"):
                caption = self.draw(**panels, **points, **values)
            if not isinstance(caption, str) or not caption.strip():
                raise ValueError("The drawing function must return its caption.")
        except Exception as error:
            if strict:
                raise
            caption = f"This could not be drawn. {type(error).__name__}: {str(error)[:300]}"
        return list(panels.values()), caption

    def respond(self, state: State) -> dict[str, Any]:
        """What a front end shows for a state."""
        panels, caption = self.drawn(state)
        return {"pictures": [panel.svg() for panel in panels], "caption": caption}

    def summary(self) -> str:
        """What nbval compares: the start, and the same with each group's first handle moved."""
        from lib.figures.summary import statistics

        lines, moved = [], self.start
        plane = self.drawn(self.start)[0][0]
        for number, name in enumerate(self.handles, 2):
            moved[name][0] = plane.low + (plane.high - plane.low) / [number + 0.1, 1.3]
        for state in (self.start, moved):
            panels, caption = self.drawn(state)
            lines.append(caption)
            for panel in panels:
                if len(table := np.concatenate([np.empty((0, 2)), *panel.plotted])):
                    lines.append(
                        f"{len(table)} points: {' | '.join(map(statistics, table.T))}"
                    )
        return "\n".join(lines)
