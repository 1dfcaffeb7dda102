"""A playground's HTML, which `playground.js` brings to life on the site and in Jupyter."""

import json
from html import escape
from pathlib import Path

from lib.widgets.playgrounds.definition import Playground
from lib.widgets.playgrounds.panel import HEIGHT, LEFT, SIDE, TOP, WIDTH
from lib.widgets.static import control_html

HERE = Path(__file__).parent


def playground_html(playground: Playground, strict: bool) -> str:
    """The task, the first picture, the tools and the caption. Without scripts it is a still figure."""
    panels, caption = playground.drawn(playground.start, strict)
    layout = {
        "low": panels[0].low.tolist(),
        "high": panels[0].high.tolist(),
        "groups": {
            name: {"noun": one.noun, "fewest": one.fewest, "most": one.most}
            for name, one in playground.handles.items()
        },
        "controls": list(playground.controls),
        "start": playground.start,
    }
    plane = (
        f'<div class="plane" style="left:{LEFT / WIDTH:.2%};top:{TOP / HEIGHT:.2%};'
        f'width:{SIDE / WIDTH:.2%};height:{SIDE / HEIGHT:.2%}"></div>'
    )
    pictures = "".join(
        f'<div class="panel"><div class="picture">{panel.svg()}</div>{"" if i else plane}</div>'
        for i, panel in enumerate(panels)
    )
    controls = "".join(map(control_html, playground.controls.values()))
    return (
        f"<style>{(HERE / 'playground.css').read_text('utf-8')}</style>"
        f'<figure class="playground" data-name="{escape(playground.draw.__name__)}" '
        f'data-layout="{escape(json.dumps(layout))}">'
        f'<p class="task"><strong>Try it:</strong> {escape(playground.task)}</p>'
        f'<div class="panels">{pictures}</div>'
        f'<form autocomplete="off">{_tools(playground)}{controls}</form>'
        f'<figcaption><span class="caption" aria-live="polite">{escape(caption)}</span>'
        '<span class="status" role="status"></span></figcaption></figure>'
    )


def _tools(playground: Playground) -> str:
    flexible = {k: one for k, one in playground.handles.items() if one.fewest < one.most}
    tools = {f"add {name}": f"Add {one.noun}" for name, one in flexible.items()}
    tools = {"move": "Move", **tools, "remove": "Remove"} if tools else {}
    options = "".join(
        f'<label><input type="radio" name="tool" value="{value}" disabled'
        f"{' checked' * (value == 'move')}><span>{escape(text)}</span></label>"
        for value, text in tools.items()
    )
    keys = "Arrow keys move the chosen point, and N and P choose the next and the previous."
    keys += " A adds one beside it, and Delete removes it." * bool(tools)
    group = f'<span class="options" role="radiogroup" aria-label="tool">{options}</span>'
    return (
        f'<div class="tools">{group * bool(tools)}<button type="reset" disabled>Reset</button></div>'
        f'<p class="keys">{keys}</p>'
    )
