"""A playground's Python side. `tests/site/test_playgrounds.py` drags them in a browser."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from lib.widgets import Choice, Handles, Panel
from lib.widgets.playgrounds.definition import Playground
from lib.widgets.playgrounds.markup import playground_html
from lib.widgets.playgrounds.panel import GRID, SIDE


def plane():
    panel = Panel()
    panel.axes((0, 10), (-5, 5))
    return panel


def numbers(mark):
    steps = ElementTree.fromstring(mark).get("d")
    return np.array(re.findall(r"-?[\d.]+", steps), float)


def centre(panel, points, average):
    panel.axes((0, 10), (0, 10), title="<b>")
    panel.points(points)
    panel.crosses(average(points, axis=0), label="<i>")
    return f"<u> {1 / (len(points) - 2):.1f} {average(points[:, 0]):.1f}"


def example():
    points = Handles([[1, 1], [2, 2], [9, 3]], "point", fewest=2, most=5)
    average = Choice("average", {"mean": np.mean, "median": np.median})
    return Playground(centre, "Drag <em>.", {"points": points, "average": average})


def test_the_limits_are_the_corners_and_y_points_up():
    panel = plane()
    panel.line([0, np.nan, 5, 10, np.inf], [-5, 0, 0, 5, 1])
    assert numbers(panel.marks[0]).tolist() == [0, SIDE, SIDE / 2, SIDE / 2, SIDE, 0]


def test_an_ellipse_lies_at_its_mahalanobis_distance():
    panel, covariance = plane(), np.array([[2, 1], [1, 3.0]])
    panel.ellipse([5, 0], covariance, 2)
    offsets = panel.plotted[0] - [5, 0]
    np.testing.assert_allclose((offsets @ np.linalg.inv(covariance) * offsets).sum(1), 4)


def test_regions_cover_just_their_share_of_the_plane():
    panel = plane()
    panel.regions(lambda X: np.where((X[:, 0] < 2) & (X[:, 1] > 1), 0, -1))
    left, row, right, _, _ = numbers(*panel.marks).reshape(-1, 5).T
    assert set(left) == {0} and set(right) == {0.2 * GRID} and row.max() == 0.4 * GRID - 1


def test_the_state_reaches_the_drawing_function():
    playground = example()
    assert playground.respond(playground.start)["caption"].endswith("4.0")
    assert playground.respond(playground.start | {"average": 1})["caption"].endswith("2.0")
    first, moved = (line for line in playground.summary().splitlines() if "<u>" in line)
    assert first != moved


def test_an_error_is_a_caption_for_the_reader_and_an_error_for_the_build():
    playground = example()
    too_few = playground.start | {"points": [[1, 1], [2, 2]]}
    reply = playground.respond(too_few)
    assert "ZeroDivisionError" in reply["caption"] and "<path" in reply["pictures"][0]
    with pytest.raises(ZeroDivisionError):
        playground.drawn(too_few, strict=True)


def test_words_stay_text():
    html = playground_html(example(), strict=True)
    assert not re.search("<(b|i|u|em)>", html)
    assert all(f"&lt;{tag}&gt;" in html for tag in ("b", "i", "u", "em"))


def test_a_wrong_definition_is_refused():
    with pytest.raises(ValueError, match="dots must be"):
        Playground(centre, "", {"dots": Handles([[0, 0]], "dot")})
    with pytest.raises(ValueError, match="outside fewest and most"):
        Handles([[0, 0]], "dot", fewest=2, most=3)


def test_a_playground_needs_numpy_alone():
    blocked = [
        "matplotlib",
        "cycler",
        "ipywidgets",
        "IPython",
        "anywidget",
        "markdown_it",
        "pygments",
    ]
    code = f"import sys; sys.modules.update(dict.fromkeys({blocked}))\n"
    code += "from lib.widgets import *"
    subprocess.run([sys.executable, "-c", code], check=True)
