"""Each lab's playground shows the student's own functions, and takes no part in grading."""

import sys

import pytest

from course.grading.reading.notebooks import parse_notebook
from course.grading.running.grader import mark
from course.grading.running.sandbox import Limits
from course.site.runtime.session import Session
from lib.widgets.playgrounds import showing
from tests.grading.classroom import as_bytes, filled, key


@pytest.fixture
def picture(monkeypatch):
    """What the page draws, from only the statements that the playground needs."""
    monkeypatch.setattr(showing, "sys", type(sys)("in the browser"))
    showing.sys.platform = "emscripten"

    def draw(lab, **changes):
        cells = filled(lab, **changes)["cells"]
        code = ["".join(c["source"]) if c["cell_type"] == "code" else "" for c in cells]
        place = next(i for i, source in enumerate(code) if "\nplayground(" in source)
        monkeypatch.setattr(showing, "SHOWN", {})
        assert Session(print).run(code, place) == ""
        (shown,) = showing.SHOWN.values()
        return shown.respond(shown.start)

    return draw


@pytest.mark.parametrize(
    ("lab", "name"),
    [
        ("kmeans", "update"),
        ("regularization", "fit_ridge"),
        ("spectral", "affinity"),
        ("anomaly", "fit_gaussian"),
    ],
)
def test_a_playground_follows_the_answer(picture, lab, name):
    right, blank = picture(lab), picture(lab, **{name: None})
    assert right["caption"] == picture(lab, way=1)["caption"]
    assert blank["caption"].startswith(f"Write {name} above")
    assert "scale(3)" in blank["pictures"][0] or "scale(4.5)" in blank["pictures"][0]
    for body, words in [
        ("1 / 0", "raised ZeroDivisionError"),
        ("np.ones(99)", "not (99,)"),
    ]:
        source = f"def {name}(*given):\n    return {body}"
        assert words in picture(lab, **{name: source})["caption"]


def test_a_wrong_update_is_drawn_without_a_stand_in(picture):
    right, wrong = picture("kmeans"), picture("kmeans", update="median for mean")
    assert "J = " in wrong["caption"] and wrong["caption"] != right["caption"]
    assert wrong["pictures"] != right["pictures"]


def test_the_grader_never_runs_a_playground():
    looks_up = "def assign(X, c):\n    globals()\n    return ((X[:, None] - c) ** 2).sum(2).argmin(1)"
    notebook = filled(assign=looks_up)
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"]).replace("range(7)", "1 / 0")
    result = mark(key("kmeans"), parse_notebook(as_bytes(notebook)), Limits())
    assert result.verdicts["assign"].right and "ZeroDivision" not in str(result.notes)
    assert not any("playground" in source for source in key("kmeans").given)
