"""Show a figure, with or without controls."""

from collections.abc import Callable

from lib.widgets.controls import Control
from lib.widgets.output import building_site, show_widget


def explore(draw: Callable[..., str], /, **controls: Control) -> None:
    """Show a figure that follows its controls, in a kernel and on the static site alike.

    Each control's value goes to the parameter of `draw` with the same name. Every other parameter without a
    default gets a matplotlib Axes, one panel each. `draw` returns a sentence with the frame's key numbers,
    which becomes the caption and the alt text::

        def wave(ax, frequency):
            ax.plot(t, np.sin(frequency * t))
            return f"A sine wave of frequency {frequency:.1f}."

        explore(wave, frequency=Slider("frequency", np.linspace(1, 5, 21), default=2))
    """
    from lib.widgets.drawing import Drawing
    from lib.widgets.live import LiveFigure
    from lib.widgets.static import show_static

    drawing = Drawing(draw, controls)
    if building_site():
        show_static(drawing)
    else:
        live = LiveFigure(drawing)
        show_widget(live, live.text, drawing.summary())


def figure(draw: Callable[..., str], /) -> None:
    """Show a figure without controls. `draw` takes an Axes for each panel and returns the caption."""
    explore(draw)
