import base64
import html
import io
import json
import re

import numpy as np
import pytest
from PIL import Image

from lib import datasets
from lib.widgets import (
    Choice,
    Question,
    Slider,
    Steps,
    explore,
    figure,
    output,
    quiz,
    right,
    wrong,
)
from lib.widgets.drawing import Drawing
from lib.widgets.live import LiveFigure


def line(ax, slope, power=1, offset=0):
    ax.plot(np.arange(4), offset + slope * np.arange(4) ** power)
    ax.set_ylim(0, 30)
    return f"Slope {slope}, power {power}, offset {offset}."


def three_controls():
    return {
        "slope": Slider("slope", [1, 2, 3], default=2),
        "power": Choice("shape", {"straight": 1, "curved": 2}),
        "offset": Steps("step", range(2)),
    }


def decoded(text):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(text))).convert("RGB"))


@pytest.fixture
def on_site(monkeypatch):
    shown = []
    monkeypatch.setenv(output.SITE_VARIABLE, "1")
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: shown.append(bundle))
    return shown


def pair(left, right, slope, power, offset):
    right.bar(["a", "b"], [slope, power])
    return line(left, slope, power, offset)


@pytest.mark.parametrize("draw", [line, pair])
def test_both_front_ends_show_the_same_frames(on_site, draw):
    explore(draw, **three_controls())
    files, page = on_site[0][output.FRAMES_TYPE], on_site[0]["text/html"]
    frames = json.loads(html.unescape(re.search('data-frames="(.*?)"', page)[1]))
    live = LiveFigure(Drawing(draw, three_controls()))
    assert live.text == "Slope 2, power 1, offset 0."
    assert len(frames) == 12
    for setting, (name, caption) in zip(np.ndindex(3, 2, 2), frames, strict=True):
        for widget, index in zip(live.inputs, setting, strict=True):
            widget.index = index
        assert live.text == caption
        panels = re.findall('base64,(.*?)"', live.picture.value)
        assert np.array_equal(np.hstack([*map(decoded, panels)]), decoded(files[name]))
        assert base64.b64decode(files[name])[8:12] == b"WEBP"


def test_only_a_photo_is_sent_lossy():
    def draw(left, right):
        left.imshow(datasets.coffee())
        right.imshow(np.eye(5))
        return "A photo and a table."

    html = LiveFigure(Drawing(draw, {})).picture.value
    assert re.findall("data:image/(.*?);", html) == ["jpeg", "webp"]
    assert len(html) < 200_000


def test_live_buttons_step_and_play():
    live = LiveFigure(Drawing(line, {"slope": Steps("step", range(3))}))
    slider, back, play, forward = live.children[1].children
    back.click()
    forward.click()
    assert slider.index == play.value == 1
    play.value = 2
    forward.click()
    assert live.text.startswith("Slope 2")


def test_a_live_failure_is_shown_to_the_reader():
    live = LiveFigure(Drawing(lambda ax, x: f"{1 / x}", {"x": Slider("x", [1, 0])}))
    with pytest.raises(ZeroDivisionError):
        live.inputs[0].index = 1
    assert "ZeroDivisionError" in live.caption.value


def test_text_stays_text(on_site):
    hostile = '"><script>alert(1)</script>'
    figure(lambda ax: hostile)
    explore(lambda ax, x: hostile, x=Choice(hostile, [hostile, "b"]))
    quiz(Question(hostile, right(hostile, hostile), wrong("$a<b$", hostile)))
    assert not any("<script" in bundle["text/html"] for bundle in on_site)
    assert r"\(a&lt;b\)" in on_site[2]["text/html"]
    assert 'aria-label="a&lt;b"' in on_site[2]["text/html"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: explore(line, slop=Slider("s", [1, 2])), "matches no parameter"),
        (lambda: explore(line, slope=(0, 1)), "must be a Slider"),
        (lambda: explore(line, slope=Slider("s", np.linspace(0, 1, 19))), "needs 20"),
        (lambda: explore(line, slope=Steps("s", range(401))), "limit is 400"),
        (lambda: figure(lambda ax: None), "return its caption"),
        (lambda: figure(lambda: "No panel."), "each panel"),
        (lambda: Slider("s", [1]), "at least two"),
        (lambda: Slider("s", [1, 2], default=3), "no stop"),
        (lambda: Slider("s", [1.0001, 1.0002]), "read the same"),
        (lambda: Choice("c", "ab", default="z"), "no option"),
        (lambda: Question("q", wrong("a", "no"), wrong("b", "no")), "one right option"),
        (lambda: Question("q", right("a", ""), wrong("b", "no")), "needs feedback"),
    ],
)
def test_an_authors_mistake_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
