"""Show `lib`'s real source on a page, so that the two cannot drift apart."""

import inspect
import re
import textwrap
from collections.abc import Callable
from typing import Any

from lib.widgets.output import building_site, show, show_widget

# The end of a docstring, from the name of its lesson to its example.
REFERENCE_PART = re.compile(r'\n\s*Lesson: .*?(\n *""")', re.DOTALL)


def source(*definitions: Callable[..., Any]) -> None:
    """Show functions or classes as they are written, under the name of their file."""
    from ipywidgets import HTML
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import PythonLexer

    parts, previous = [], None
    for definition in definitions:
        path = definition.__module__.replace(".", "/") + ".py"
        heading = f"# {path}\n" if path != previous else ""
        parts.append(heading + textwrap.dedent(_listing(definition)))
        previous = path
    code = "\n\n".join(parts)
    if building_site():
        show({"text/markdown": f"````python\n{code}````"})
        return
    style = "color:#1f2328;line-height:1.35;margin:0;padding:0.6em;overflow-x:auto"
    html = highlight(code, PythonLexer(), HtmlFormatter(noclasses=True, prestyles=style))
    names = ", ".join(definition.__qualname__ for definition in definitions)
    show_widget(HTML(html), f"Run this cell to see the source of {names}.")


def _listing(definition: Callable[..., Any]) -> str:
    """The source without the docstring's lesson and example, since the page is both."""
    code = REFERENCE_PART.sub(r"\1", inspect.getsource(definition))
    return re.sub(r'(?m)^( *""".+)\n *"""$', r'\1"""', code)
