"""Reference pages that are made from `lib` itself, and so cannot drift from it."""

import inspect
import re
from pathlib import Path
from types import ModuleType
from typing import Any

from ipywidgets import HTML
from markdown_it import MarkdownIt

from lib.widgets.output import building_site, show, show_widget

LESSON = re.compile(r"Lesson: chapters/(\S+\.ipynb)\.?")


def api(module: ModuleType) -> None:
    """Show the call and the docstring of each of a module's public names."""
    things = [getattr(module, name) for name in module.__all__]
    entries = [_entry(thing) for thing in things if inspect.isfunction(thing)]
    entries += [_entry(thing) for thing in things if inspect.isclass(thing)]
    _show_markdown("\n\n".join(entries), f"the reference of {module.__name__}")


def data_credits() -> None:
    """Show where the data comes from."""
    credits = (Path(__file__).parents[1] / "datasets/files/CREDITS.md").read_text(
        encoding="utf-8"
    )
    _show_markdown(credits.partition("\n")[2], "the data credits")


def _entry(thing: Any) -> str:
    parts = [f"```python\n{_call(thing)}\n```", *_description(inspect.getdoc(thing) or "")]
    if inspect.isclass(thing):
        members = [f"- `.{field}`" for field in _fields(thing)]
        for name, member in inspect.getmembers(thing):
            if not name.startswith("_") and (
                inspect.isfunction(member) or isinstance(member, property)
            ):
                call = name if isinstance(member, property) else _call(member)
                summary = (inspect.getdoc(member) or "").partition("\n\n")[0]
                members.append(
                    f"- `.{call}`"
                    + (f": {_prose(' '.join(summary.split()))}" if summary else "")
                )
        parts.append("\n".join(members))
    return "\n\n".join(parts)


def _description(docstring: str) -> list[str]:
    """The docstring's prose, a link to its lesson, and its example as code."""
    prose, prompt, example = docstring.partition(">>>")
    prose = LESSON.sub(r"[Read the lesson](../\1).", _prose(prose.strip()))
    return [prose, f"```pycon\n{prompt}{example}\n```"] if prompt else [prose]


def _fields(thing: Any) -> list[str]:
    """Of a dataclass or a named tuple."""
    names = getattr(thing, "__dataclass_fields__", None) or getattr(thing, "_fields", ())
    return [name for name in names if not name.startswith("_")]


def _call(thing: Any) -> str:
    """The signature without its types, which the docstring gives in words."""
    if inspect.isclass(thing):
        return f"class {thing.__name__}"
    arguments = [
        str(p.replace(annotation=p.empty))
        if p.default is p.empty
        else f"{name}={getattr(p.default, '__name__', None) or repr(p.default)}"
        for name, p in inspect.signature(thing).parameters.items()
        if name != "self"
    ]
    line = f"{thing.__name__}({', '.join(arguments)})"
    return line if len(line) <= 90 else line.replace(", ", ",\n    ")


def _prose(docstring: str) -> str:
    """Docstrings mark code with backticks; outside them, * and < are mathematics rather than markup."""
    pieces = docstring.split("`")
    pieces[::2] = [
        piece.translate({ord(mark): "\\" + mark for mark in "*_<["})
        for piece in pieces[::2]
    ]
    return "`".join(pieces)


def _show_markdown(markdown: str, what: str) -> None:
    if building_site():
        show({"text/markdown": markdown})
    else:
        show_widget(
            HTML(MarkdownIt("js-default").render(markdown)), f"Run this cell to see {what}."
        )
