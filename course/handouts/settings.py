"""The few settings at which a figure is printed, or through which a clicker steps it."""

import json
from dataclasses import dataclass
from html import escape
from itertools import groupby

from bs4 import Tag
from nbformat import NotebookNode

from course.errors import CourseError

Setting = tuple[int, ...]
"""The stop of each control."""

MOST_STEPS = 8


@dataclass(frozen=True)
class Control:
    """A control, as the figure's HTML describes it."""

    label: str
    names: list[str]
    start: int
    kind: str
    """One of "choice", "slider" and "steps"."""

    @property
    def last(self) -> int:
        """The last stop."""
        return len(self.names) - 1

    @property
    def home(self) -> int:
        """Where it rests while another control moves. An iteration says most at its end."""
        return self.last if self.kind == "steps" else self.start

    @property
    def far_end(self) -> int:
        """The end that is further from home."""
        return 0 if self.home > self.last / 2 else self.last

    def across(self, most_steps: int) -> list[int]:
        """Stops that show its whole range."""
        if self.kind == "choice" or (self.kind == "steps" and self.last < most_steps):
            return list(range(len(self.names)))
        if self.kind == "steps":  # an iteration changes most at first
            return sorted({*range(most_steps // 2), round(self.last / 4), 0, self.last})
        ends = [end for end in (0, self.last) if abs(end - self.start) > self.last / 8]
        is_near_an_end = abs(self.far_end - self.start) > 0.75 * self.last
        return sorted({self.start, *ends, *[round(self.last / 2)] * is_near_an_end})

    def alternatives(self) -> list[int]:
        """Stops to compare with home."""
        return self.across(0) if self.kind == "choice" else [self.far_end]


@dataclass(frozen=True)
class Explorable:
    """A figure with controls."""

    panels: int
    controls: list[Control]
    frames: list[list[str]]
    """The picture's address and the caption of each setting."""

    def frame(self, setting: Setting) -> list[str]:
        """The picture's address and the caption of one setting."""
        at = 0
        for control, stop in zip(self.controls, setting, strict=True):
            at = at * len(control.names) + stop
        return self.frames[at]

    def described(self, setting: Setting) -> str:
        """Each control's label and value, as HTML."""
        return "".join(
            f"<div><b>{escape(control.label)}: </b>{escape(control.names[stop])}</div>"
            for control, stop in zip(self.controls, setting, strict=True)
        )

    def set_to(self, setting: Setting, html: Tag) -> None:
        """Change the figure's HTML, so that no other setting shows before a script has run."""
        figure = html.select(".explore")[0]
        address, caption = self.frame(setting)
        for i, image in enumerate(figure.select("img")):
            image.attrs.update(src=address, alt="" if i else caption, loading="eager")
        figure.select("figcaption span")[0].string = caption
        for tag, control, stop in zip(
            figure.select(".control"), self.controls, setting, strict=True
        ):
            if control.kind == "choice":
                del tag.select("[checked]")[0]["checked"]
                tag.select("input")[stop]["checked"] = ""
            else:
                slider, name = tag.select("input")[0], control.names[stop]
                slider["value"], slider["aria-valuetext"] = str(stop), name
                tag.select(".value")[0].string = name

    def named(self, values: str) -> Setting:
        """The setting at which the controls show these values, which have " | " between them."""
        pairs = list(zip(self.controls, values.split(" | "), strict=False))
        if values.count(" | ") + 1 == len(self.controls) and all(
            value in control.names for control, value in pairs
        ):
            return tuple(control.names.index(value) for control, value in pairs)
        stops = " | ".join(f"{one.label} ({'; '.join(one.names)})" for one in self.controls)
        raise CourseError(f'"{values}" is no setting of {stops}')

    def printed(self, cell: NotebookNode) -> list[Setting]:
        """The settings on paper, each with a picture of its own."""
        settings = self._listed_in(cell) or self._telling(most_steps=0)
        return list({self.frame(one)[0]: one for one in settings}.values())

    def stepped(self, cell: NotebookNode) -> list[Setting]:
        """The settings in a lecture, each of which changes the picture or its caption."""
        settings = self._listed_in(cell) or self._telling(MOST_STEPS)
        return [next(same) for _, same in groupby(settings, self.frame)]

    def _listed_in(self, cell: NotebookNode) -> list[Setting]:
        listed = cell.metadata.get("print", [])
        if not isinstance(listed, list) or not all(isinstance(one, str) for one in listed):
            raise CourseError('a cell\'s `print` must be a list such as ["1", "10"].')
        return [self.named(values) for values in listed]

    def _telling(self, most_steps: int) -> list[Setting]:
        """The longest control goes across its range, and then each other moves alone."""
        home = tuple(control.home for control in self.controls)
        longest = max(self.controls, key=lambda control: control.last)
        moves = [(longest, longest.across(most_steps))]
        moves += [(one, one.alternatives()) for one in self.controls if one is not longest]
        settings = [
            (*home[:i], stop, *home[i + 1 :])
            for control, stops in moves
            for i in [self.controls.index(control)]
            for stop in stops
        ]
        return list(dict.fromkeys(settings))


def explorable(html: Tag) -> Explorable | None:
    """The first figure with controls in this HTML."""
    if (figure := html.select_one(".explore")) is None:
        return None
    controls = [_control(one) for one in figure.select(".control")]
    frames = json.loads(str(figure["data-frames"]))
    return Explorable(
        len(figure.select("img")),
        controls,
        [[f"{figure['data-folder']}{name}", caption] for name, caption in frames],
    )


def _control(control: Tag) -> Control:
    label = control.select(".name")[0].text
    start = int(str(control.select("[type=range], [checked]")[0]["value"]))
    if options := control.select(".options span"):
        return Control(label, [option.text for option in options], start, "choice")
    kind = "steps" if control.select("[data-play]") else "slider"
    return Control(label, json.loads(str(control["data-names"])), start, kind)
