"""Links to a page's sections. JupyterLab and the site spell a heading's address differently."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode

from course.book import read_notebook

LINK = re.compile(
    r"(?<!!)\[(?P<text>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
    r"\(<?(?P<file>[^():#<>]+\.ipynb|(?=#))(?:#(?P<fragment>[^()\s>]*))?>?(?: \"[^\"]*\")?\)"
)
# JupyterLab does not undo the escapes that a browser puts into an address.
UNESCAPED = re.compile(r"[\w ,.:;?!'+/-]+", re.ASCII)
MARKDOWN = MarkdownIt().use(dollarmath_plugin)


@dataclass(frozen=True)
class Heading:
    """A heading's text, and what follows the `#` in a link to it."""

    title: str
    slug: str
    """For MyST and the PDF."""
    in_jupyter: str


@dataclass(frozen=True)
class Link:
    """A Markdown link to a notebook. It has no heading if it names none, or one that is not there."""

    text: str
    page: Path
    fragment: str
    heading: Heading | None


def headings_of(page: Path) -> tuple[Heading, ...]:
    """A notebook's headings, in order. A file that does not exist has none."""
    return _headings(page, page.read_bytes()) if page.is_file() else ()


@lru_cache(maxsize=128)
def _headings(page: Path, _version: bytes) -> tuple[Heading, ...]:
    found: list[Heading] = []
    for cell in read_notebook(page).cells:
        if cell.cell_type != "markdown" or "#" not in cell.source:
            continue
        tokens = MARKDOWN.parse(cell.source)
        starts = [i for i, token in enumerate(tokens) if token.type == "heading_open"]
        for i in starts:
            parts = tokens[i + 1].children or []
            title = "".join(
                f"${part.content}$" if part.type == "math_inline" else part.content
                for part in parts
            )
            words = (part.content for part in parts if part.type in ("text", "code_inline"))
            slug = re.sub(r"[^\w-]", "", "".join(words).lower().replace(" ", "-"))
            address = title.replace(" ", "-")
            if repeats := sum(heading.title == title for heading in found):
                slug = f"{slug}-{repeats}"
            is_reached = not repeats and UNESCAPED.fullmatch(title)
            if not is_reached and i == starts[0] and "id" in cell:
                address = f"cell-id={cell.id}"
            found.append(Heading(title, slug, address))
    return tuple(found)


def link_of(match: re.Match[str], page: Path) -> Link:
    """What a match of `LINK` on a page points at. Either spelling of a heading is understood."""
    target = (page.parent / unquote(match["file"])).resolve() if match["file"] else page
    fragment = unquote(match["fragment"] or "")
    named = (
        heading
        for heading in (headings_of(target) if fragment else ())
        if fragment in (heading.slug, heading.in_jupyter, heading.title.replace(" ", "-"))
    )
    return Link(match["text"], target, fragment, next(named, None))


def change_markdown(notebook: NotebookNode, change: Callable[[str], str]) -> None:
    """Apply a change to the notebook's prose, and to the Markdown that its cells display."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = change(cell.source)
        for output in cell.get("outputs", []):
            if text := output.get("data", {}).get("text/markdown"):
                output.data["text/markdown"] = change(text)


def spell_for_site(page: Path, notebook: NotebookNode) -> None:
    """Rewrite the links to sections as MyST and the PDF need them."""
    _respell(page, notebook, lambda heading: heading.slug)


def spell_for_jupyter(page: Path, notebook: NotebookNode) -> None:
    """Rewrite the links to sections as JupyterLab needs them."""
    _respell(page, notebook, lambda heading: heading.in_jupyter)


def _respell(page: Path, notebook: NotebookNode, spell: Callable[[Heading], str]) -> None:
    def respelled(match: re.Match[str]) -> str:
        heading = link_of(match, page).heading
        if not heading:  # the build reports one that is missing
            return match[0]
        start, end = (place - match.start() for place in match.span("fragment"))
        return match[0][:start] + spell(heading) + match[0][end:]

    change_markdown(notebook, lambda text: LINK.sub(respelled, text))
