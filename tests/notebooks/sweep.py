"""Runs inside a page's kernel, after its last cell."""

import gc
import re

from lib.labs.calling import Attempt
from lib.labs.exercises import Exercises
from lib.labs.judging import judge
from lib.widgets.live import LiveFigure
from lib.widgets.playgrounds.showing import SHOWN


def sweep(stored_summaries):
    """Move every live control through its range, as a reader would after Run All."""
    figures = [thing for thing in gc.get_objects() if type(thing) is LiveFigure]
    drawings = [*(figure.drawing for figure in figures), *SHOWN.values()]
    now = sorted(drawing.summary() for drawing in drawings)
    assert now == sorted(stored_summaries), (
        "A later cell changes a variable that a figure uses."
    )
    for figure in figures:
        name = figure.drawing.draw.__name__
        _assert_nothing_is_cut_off(figure)
        for widget in figure.inputs:
            start, pictures = widget.index, set()
            for index in range(len(widget.options)):
                widget.index = index
                pictures.add(tuple(re.findall('src="(.*?)"', figure.picture.value)))
                if index in (0, len(widget.options) - 1):
                    _assert_nothing_is_cut_off(figure)
            widget.index = start
            assert len(pictures) > 1, (
                f"{name}: {widget.description} does not change the picture."
            )


def assert_solved(page):
    """The worked solutions pass the exercises' checks, and each listed mistake gets its name."""
    check = page.get("check")
    for name, question in check.questions.items() if isinstance(check, Exercises) else ():
        assert check.verdict(name).right, f"{name}: {check.verdict(name).message}"
        for mistake in question.mistakes:
            assert judge(question, Attempt(mistake.variants[0])).mistake == mistake.name


def _assert_nothing_is_cut_off(figure):
    setting = tuple(widget.index for widget in figure.inputs)
    with figure.drawing.drawn(setting) as (sheet, _):
        sheet.figure.draw_without_rendering()
        for panel in sheet.figure.subfigs:
            room = panel.bbox.padded(2)
            for ax in panel.axes:
                box = ax.get_tightbbox()
                fits = room.contains(box.x0, box.y0) and room.contains(box.x1, box.y1)
                assert fits, (
                    f"{figure.drawing.draw.__name__}{setting}: a label leaves its panel."
                )
