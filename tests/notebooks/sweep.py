"""Runs inside a page's kernel, after its last cell."""

import gc
import re

import nbformat
from IPython import get_ipython
from IPython.utils.capture import capture_output

from lib.labs.calling import Attempt
from lib.labs.exercises import Exercises
from lib.labs.judging import judge
from lib.widgets.live import LiveFigure
from lib.widgets.output import SUMMARY_TYPE
from lib.widgets.playgrounds.showing import SHOWN


def examine(path, page):
    """What a reader does after Run All: move the controls, and run the worked solutions."""
    cells = nbformat.read(path, 4).cells
    outputs = [one.get("data", {}) for cell in cells for one in cell.get("outputs", [])]
    sweep([data[SUMMARY_TYPE] for data in outputs if SUMMARY_TYPE in data])
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    folded = "\n".join(re.findall("<details>.*?</details>", prose, re.DOTALL))
    for solution in re.findall("```python\n(.*?)```", folded, re.DOTALL):
        with capture_output(stderr=False):
            # As a cell, since `tf.function` reads a function's source.
            get_ipython().run_cell(solution, silent=True).raise_error()
    assert_solved(page)


def sweep(stored_summaries):
    """Move every live control to both ends. The site's build draws the settings between."""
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
            start, last = widget.index, len(widget.options) - 1
            first = _picture_at(start, widget, figure)
            for end in {0, last} - {start}:
                _picture_at(end, widget, figure)
                _assert_nothing_is_cut_off(figure)
            others = (_picture_at(index, widget, figure) for index in range(last, -1, -1))
            assert any(picture != first for picture in others), (
                f"{name}: {widget.description} does not change the picture."
            )
            widget.index = start


def _picture_at(index, widget, figure):
    widget.index = index
    assert "could not be drawn" not in figure.text, figure.text
    return re.findall('src="(.*?)"', figure.picture.value)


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
