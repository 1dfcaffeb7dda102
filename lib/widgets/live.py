"""The kernel's front end: ipywidgets that redraw the figure as they move."""

from html import escape

import ipywidgets as widgets
import numpy as np

from lib.figures.encoding import data_url
from lib.widgets.controls import Choice, Control, Steps
from lib.widgets.drawing import Drawing
from lib.widgets.markup import picture


class LiveFigure(widgets.VBox):
    """The picture, a row for each control, and the caption."""

    def __init__(self, drawing: Drawing) -> None:
        self.drawing = drawing
        self.picture, self.caption, self.text = widgets.HTML(), widgets.HTML(), ""
        controls = drawing.controls.values()
        self.inputs = [_input(control) for control in controls]
        rows = [
            _row(control, widget)
            for control, widget in zip(controls, self.inputs, strict=True)
        ]
        super().__init__([self.picture, *rows, self.caption], layout={"max_width": "830px"})
        self.redraw()
        for widget in self.inputs:
            widget.observe(self.redraw, "index")

    def redraw(self, _change: object = None) -> None:
        """Show the frame for the controls' present setting."""
        setting = tuple(widget.index for widget in self.inputs)
        try:
            with self.drawing.drawn(setting) as (sheet, caption):
                panels = np.array_split(sheet.pixels(), len(sheet.axes), axis=1)
        except Exception as error:
            # Jupyter sends a callback's errors to a log, where a reader would never see why nothing moved.
            self._describe(
                f"This setting could not be drawn. {type(error).__name__}: {error}"
            )
            raise
        urls = [
            data_url(pixels, any(len(image.get_shape()) == 3 for image in ax.images))
            for pixels, ax in zip(panels, sheet.axes, strict=True)
        ]
        self.picture.value = picture(urls, caption)
        self._describe(caption)

    def _describe(self, text: str) -> None:
        self.text = text
        self.caption.value = (
            f'<p style="line-height:1.5;min-height:4.5em;margin:0">{escape(text)}</p>'
        )


def _input(control: Control) -> widgets.Widget:
    shared = {
        "options": control.names,
        "index": control.start,
        "description": control.label,
    }
    if isinstance(control, Choice):
        return widgets.ToggleButtons(
            **shared, style={"description_width": "initial", "button_width": "auto"}
        )
    return widgets.SelectionSlider(
        **shared, style={"description_width": "initial"}, layout={"flex": "1 1 320px"}
    )


def _row(control: Control, widget: widgets.Widget) -> widgets.Widget:
    buttons = _buttons(control, widget) if isinstance(control, Steps) else []
    return widgets.HBox([widget, *buttons], layout={"flex_flow": "row wrap"})


def _buttons(steps: Steps, slider: widgets.SelectionSlider) -> list[widgets.Widget]:
    last = len(steps.values) - 1

    def stepper(text: str, step: int) -> widgets.Button:
        button = widgets.Button(description=text, layout={"width": "auto"})
        button.on_click(
            lambda _: setattr(slider, "index", min(max(slider.index + step, 0), last))
        )
        return button

    play = widgets.Play(
        value=steps.start, max=last, interval=steps.milliseconds, show_repeat=False
    )
    widgets.link((slider, "index"), (play, "value"))
    return [stepper("Back", -1), play, stepper("Next", 1)]
