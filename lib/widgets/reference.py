"""Reference pages that are made from `lib` itself, and so cannot drift from it."""

import inspect
import re
import textwrap
from pathlib import Path
from types import ModuleType
from typing import Any

from lib.widgets.output import building_site, has_reader, show

LESSON = re.compile(r"Lesson: chapters/(\S+\.ipynb)\.?")


def api(module: ModuleType) -> None:
    """Show the call and the docstring of each of a module's public names."""
    things = [getattr(module, name) for name in module.__all__]
    functions: list[Any] = list(filter(inspect.isfunction, things))
    classes: list[Any] = list(filter(inspect.isclass, things))
    entries = [
        f'<span id="{module.__name__}.{thing.__name__}"></span>\n\n'
        + _entry(thing)
        + (_origin(thing, module) if thing in classes else "")
        for thing in functions + classes
    ]
    _show_markdown("\n\n".join(entries), f"the reference of {module.__name__}")


def data_credits() -> None:
    """Show where the data comes from."""
    credits = (Path(__file__).parents[1] / "datasets/files/CREDITS.md").read_text(
        encoding="utf-8"
    )
    _show_markdown(credits.partition("\n")[2], "the data credits")


def _origin(thing: Any, module: ModuleType) -> str:
    """Links to the functions that return a class."""
    links = [
        f'<a href="#{module.__name__}.{name}"><code>{name}</code></a>'
        for name in module.__all__
        if inspect.isfunction(function := getattr(module, name))
        and re.search(rf"\b{thing.__name__}\b", str(function.__annotations__.get("return")))
    ]
    return f"\n\nIt comes from {', '.join(links)}." if links else ""


def _entry(thing: Any) -> str:
    prose, prompt, example = (inspect.getdoc(thing) or "").partition(">>>")
    lesson = LESSON.search(prose)
    link = f" [Read the lesson](../{lesson[1]})." if lesson else ""
    parts = [
        f"```python\n{_call(thing)}\n```",
        _prose(LESSON.sub("", prose).strip()) + link,
    ]
    if prompt:
        parts.append(f"```pycon\n{prompt}{example}\n```")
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


def _fields(thing: Any) -> list[str]:
    """Of a dataclass or a named tuple."""
    names = getattr(thing, "__dataclass_fields__", None) or getattr(thing, "_fields", ())
    return [name for name in names if not name.startswith("_")]


class _Written(str):
    """A default that a signature prints as it is."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def _call(thing: Any) -> str:
    """The signature without its types, which the docstring gives in words."""
    name = f"class {thing.__name__}" if inspect.isclass(thing) else thing.__name__
    if inspect.isclass(thing) and issubclass(thing, BaseException):
        return name
    parameters = [
        one.replace(annotation=one.empty, default=_default(one))
        for one in inspect.signature(thing).parameters.values()
        if one.name != "self"
    ]
    return textwrap.fill(
        f"{name}{inspect.Signature(parameters)}", 88, subsequent_indent="    "
    )


def _default(parameter: inspect.Parameter) -> Any:
    is_named = parameter.default is not parameter.empty and callable(parameter.default)
    return _Written(parameter.default.__name__) if is_named else parameter.default


def _prose(docstring: str) -> str:
    """Docstrings mark code with backticks; outside them, * and < are mathematics rather than markup."""
    pieces = docstring.split("`")
    pieces[::2] = [
        piece.translate({ord(mark): "\\" + mark for mark in "*_<["})
        for piece in pieces[::2]
    ]
    return "`".join(pieces)


def _show_markdown(markdown: str, what: str) -> None:
    """JupyterLab follows the links of Markdown, but not those of a widget. A notebook stores text."""
    text = {"text/plain": f"Choose Run > Run All Cells to see {what}."}
    show({"text/markdown": markdown} if building_site() or has_reader() else text)
