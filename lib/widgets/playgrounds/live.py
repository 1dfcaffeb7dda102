"""The kernel's front end of a playground."""

import io
from contextlib import redirect_stdout
from typing import Any

import anywidget
import traitlets

from lib.widgets.playgrounds.definition import Playground
from lib.widgets.playgrounds.markup import HERE, playground_html


class LivePlayground(anywidget.AnyWidget):
    """Answers each state that the browser sends with its pictures and its caption."""

    _esm = (HERE / "playground.js").read_text("utf-8")
    html = traitlets.Unicode().tag(sync=True)

    def __init__(self, playground: Playground) -> None:
        super().__init__(html=playground_html(playground, strict=False))
        self.playground = playground
        self.on_msg(self._answer)

    def _answer(self, _widget: object, request: dict[str, Any], _buffers: object) -> None:
        with redirect_stdout(io.StringIO()):  # a reader's functions may print at every move
            self.send({"id": request["id"], **self.playground.respond(request["state"])})
