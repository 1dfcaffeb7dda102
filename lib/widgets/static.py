"""The static front end: every frame drawn ahead, and native inputs that `explore.js` wires to them."""

import base64
import hashlib
import json
from html import escape

from lib.widgets.controls import Choice, Control, Steps
from lib.widgets.drawing import Drawing
from lib.widgets.markup import picture
from lib.widgets.output import FRAME_PREFIX, FRAMES_TYPE, show


def show_static(drawing: Drawing) -> None:
    """Display the figure's HTML, along with the image files for the site build to publish."""
    frames = drawing.frames()
    names = [hashlib.sha256(frame.webp).hexdigest()[:16] + ".webp" for frame in frames]
    captions = [frame.caption for frame in frames]
    start = drawing.settings().index(drawing.start)
    urls = [FRAME_PREFIX + names[start]] * len(drawing.panels)
    image = picture(urls, captions[start], loading="lazy")
    shades = " data-has-shades" * any(frame.has_shades for frame in frames)
    if drawing.controls:
        data = escape(
            json.dumps(list(zip(names, captions, strict=True)), ensure_ascii=False)
        )
        html = (
            f'<figure class="course-figure explore" data-folder="{FRAME_PREFIX}" '
            f'data-frames="{data}"{shades}>{image}'
            f'<form autocomplete="off">{"".join(map(control_html, drawing.controls.values()))}</form>'
            f'<figcaption data-room="{escape(_room_for(captions))}">'
            f'<span aria-live="polite">{escape(captions[start])}</span></figcaption></figure>'
        )
    else:
        html = (
            f'<figure class="course-figure"{shades}>{image}'
            f"<figcaption>{escape(captions[0])}</figcaption></figure>"
        )
    files = {
        name: base64.b64encode(frame.webp).decode()
        for name, frame in zip(names, frames, strict=True)
    }
    show({"text/html": html, FRAMES_TYPE: files})


def _room_for(captions: list[str]) -> str:
    """Invisible text that takes more lines than any caption, so that the page below never moves."""
    longest = max(captions, key=len)
    return longest + " 000" * (2 + len(longest) // 50)


def control_html(control: Control) -> str:
    """Inputs start disabled: without JavaScript they could not move the picture."""
    label, names = escape(control.label), control.names
    if isinstance(control, Choice):
        options = "".join(
            f'<label><input type="radio" name="{label}" value="{i}" disabled'
            f"{' checked' * (i == control.start)}><span>{escape(name)}</span></label>"
            for i, name in enumerate(names)
        )
        return (
            f'<div class="control" role="radiogroup" aria-label="{label}" data-stops="{len(names)}">'
            f'<span class="name">{label}</span><span class="options">{options}</span></div>'
        )
    shown = escape(names[control.start])
    return (
        f'<div class="control" data-stops="{len(names)}" data-names="{escape(json.dumps(names))}">'
        f'<span class="name">{label}</span>'
        f'<input type="range" min="0" max="{len(names) - 1}" value="{control.start}" disabled '
        f'aria-label="{label}" aria-valuetext="{shown}">'
        f'<span class="value" style="width:{max(map(len, names)) + 1}ch">{shown}</span>'
        f"{_buttons(control) if isinstance(control, Steps) else ''}</div>"
    )


def _buttons(steps: Steps) -> str:
    return (
        '<span class="buttons"><button type="button" data-step="-1" disabled>Back</button>'
        f'<button type="button" data-play="{steps.milliseconds}" disabled>Play</button>'
        '<button type="button" data-step="1" disabled>Next</button></span>'
    )
