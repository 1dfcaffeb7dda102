"""A drawing function together with its controls: what both front ends draw from."""

import inspect
import math
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product

from lib.figures.canvas import Canvas, canvas
from lib.figures.encoding import webp
from lib.figures.summary import summarize
from lib.widgets.controls import Control, Slider

MOST_FRAMES = 400
ENCODERS = 3
FEWEST_STOPS_ALONE, FEWEST_STOPS_COMBINED = 20, 10

Setting = tuple[int, ...]
"""The index of each control's stop."""


@dataclass(frozen=True)
class Frame:
    """The picture for one setting, and the sentence that describes it."""

    webp: bytes
    caption: str
    has_shades: bool
    """Whether it holds a photo or a colour map, whose light and dark a theme must not exchange."""


class Drawing:
    """Calls `draw` with an Axes for each parameter that has neither a control nor a default."""

    def __init__(self, draw: Callable[..., str], controls: dict[str, Control]) -> None:
        parameters = inspect.signature(draw).parameters
        self.draw, self.controls = draw, controls
        self.panels = [
            name
            for name, p in parameters.items()
            if name not in controls and p.default is p.empty
        ]
        for name, control in controls.items():
            if name not in parameters:
                raise ValueError(
                    f"The control {name!r} matches no parameter of the drawing function."
                )
            _check_control(name, control, alone=len(controls) == 1)
        if not self.panels:
            raise ValueError(
                "The drawing function needs a parameter for each panel, such as `ax`."
            )
        if (frames := math.prod(self.shape)) > MOST_FRAMES:
            raise ValueError(
                f"These controls make {frames} frames; the limit is {MOST_FRAMES}. Drop some stops."
            )

    @property
    def shape(self) -> tuple[int, ...]:
        """How many stops each control has."""
        return tuple(len(control.values) for control in self.controls.values())

    @property
    def start(self) -> Setting:
        """The setting that the reader sees first."""
        return tuple(control.start for control in self.controls.values())

    def settings(self) -> list[Setting]:
        """Every setting, with the last control changing fastest."""
        return list(product(*map(range, self.shape)))

    @contextmanager
    def drawn(self, setting: Setting) -> Iterator[tuple[Canvas, str]]:
        """The canvas and the caption for one setting."""
        values = {
            name: c.values[i]
            for (name, c), i in zip(self.controls.items(), setting, strict=True)
        }
        with canvas(len(self.panels)) as sheet:
            caption = self.draw(**dict(zip(self.panels, sheet.axes, strict=True)), **values)
            if not isinstance(caption, str) or not caption.strip():
                raise ValueError(
                    "The drawing function must return its caption: a sentence with the key numbers."
                )
            yield sheet, caption

    def frames(self) -> list[Frame]:
        """Every setting's frame. Other cores encode the last few while the next is drawn."""
        files: list[Future[bytes]] = []
        captions, shaded = [], []
        with ThreadPoolExecutor(ENCODERS) as pool:
            for setting in self.settings():
                with self.drawn(setting) as (sheet, caption):
                    images = [image for ax in sheet.axes for image in ax.images]
                    files.append(pool.submit(webp, sheet.pixels(), bool(images)))
                captions.append(caption)
                # A translucent image only tints the ground.
                shaded.append(any(image.get_alpha() is None for image in images))
                wait(files[:-ENCODERS][-1:])  # or pixels would pile up in memory
        return list(map(Frame, (file.result() for file in files), captions, shaded))

    def summary(self) -> str:
        """What nbval compares: the first setting shown, and all controls at either end."""
        lines = []
        for setting in dict.fromkeys(
            [self.start, (0,) * len(self.shape), tuple(n - 1 for n in self.shape)]
        ):
            with self.drawn(setting) as (sheet, caption):
                lines += [f"{list(setting)} {caption}", *summarize(sheet.figure)]
        return "\n".join(lines)


def _check_control(name: str, control: Control, alone: bool) -> None:
    if not isinstance(control, Control):
        raise ValueError(f"{name} must be a Slider, Choice or Steps, but is {control!r}.")
    fewest = FEWEST_STOPS_ALONE if alone else FEWEST_STOPS_COMBINED
    if (
        isinstance(control, Slider)
        and control.is_continuous
        and len(control.values) < fewest
    ):
        raise ValueError(
            f"The slider {name!r} has {len(control.values)} stops, and needs {fewest} to feel smooth."
        )
