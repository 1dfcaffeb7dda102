"""Find a page's running text, in which the build adds links."""

import re
from collections.abc import Callable, Iterator
from html import escape
from typing import TypeVar

from docutils import nodes

Node = TypeVar("Node", bound=nodes.Node)
NOT_PROSE = (
    *(nodes.title, nodes.thead, nodes.reference, nodes.raw),
    *(nodes.literal, nodes.literal_block, nodes.math, nodes.math_block),
)


def in_prose(doctree: nodes.document, kind: type[Node]) -> list[Node]:
    """The nodes of one kind outside headings, links, code, formulas and cells' outputs."""
    return [
        node
        for node in doctree.findall(kind)
        if not any(
            isinstance(outer, NOT_PROSE) or "cell" in outer["classes"]
            for outer in ancestors(node)
        )
    ]


def ancestors(node: nodes.Node) -> Iterator[nodes.Element]:
    """From the parent outwards."""
    while node := node.parent:
        yield node


def section_of(node: nodes.Node) -> str:
    """The id of the innermost section."""
    sections = (outer for outer in ancestors(node) if isinstance(outer, nodes.section))
    return next((section["ids"][0] for section in sections), "")


def link_matches(
    text: nodes.Text,
    pattern: re.Pattern[str],
    attributes_of: Callable[[re.Match[str]], dict[str, str] | None],
) -> None:
    """Make a link of each match for which there are attributes."""
    parts: list[nodes.Node] = []
    done = 0
    for match in pattern.finditer(text):
        if attributes := attributes_of(match):
            written = " ".join(f'{key}="{escape(one)}"' for key, one in attributes.items())
            link = nodes.raw("", f"<a {written}>{escape(match[0])}</a>", format="html")
            parts += [nodes.Text(text[done : match.start()]), link]
            done = match.end()
    if parts:
        text.parent.replace(text, [*parts, nodes.Text(text[done:])])
