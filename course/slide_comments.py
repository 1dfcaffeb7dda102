"""A slide's own words: a comment in a Markdown cell, whose fields the page's kernel fills in.

That kernel imports this module, so it needs the standard library alone.
"""

import json
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

# A comment inside a fenced block is an example, which the first alternative passes over.
COMMENT = re.compile(
    r"^(?P<fence>`{3,}).*?^(?P=fence)"
    r"|\n*^<!-- *slide:(?P<title>[^\n]*?)(?:\n(?P<body>.*?))??(?P<end>-->|\Z)",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
FIELD = re.compile(r"\{\{ (.+?) \}\}")  # TeX has no need of the spaces
NEXT_CELL = re.compile(r"(?m)^ *\[next cell\b.*\] *$")

FieldValues = dict[str, dict[str, dict[str, str]]]
"""By the number of code cells before it, and by its source: a field's "text" or its "error"."""


@dataclass(frozen=True)
class Comment:
    """One slide as it is written."""

    title: str
    body: str
    is_closed: bool
    position: int
    """The index of its Markdown cell."""
    shown: list[int]
    """The indices of the code cells that its `[next cell]` lines take."""
    after: int
    """How many code cells have run when its fields are evaluated."""

    @property
    def fields(self) -> list[str]:
        """What stands between double braces."""
        return FIELD.findall(f"{self.title}\n{self.body}")


def comments_of(cells: Sequence[Any]) -> Iterator[Comment]:
    """A page's slide comments, in order."""
    taken = 0
    for position, cell in enumerate(cells):
        for found in COMMENT.finditer(cell.source if cell.cell_type == "markdown" else ""):
            if found["fence"]:
                continue
            body, taken = found["body"] or "", max(taken, position)
            later = [i for i in range(taken + 1, len(cells)) if _can_be_shown(cells[i])]
            shown = later[: len(NEXT_CELL.findall(body))]
            taken = max([taken, *shown])
            after = sum(one.cell_type == "code" for one in cells[: taken + 1])
            title = found["title"].strip()
            yield Comment(title, body, bool(found["end"]), position, shown, after)


def _can_be_shown(cell: Any) -> bool:
    return cell.cell_type == "code" and "slide" in cell.metadata.get("tags", [])


def without_comments(markdown: str) -> str:
    """The text that a reader of the page gets."""
    return COMMENT.sub(lambda found: found[0] if found["fence"] else "", markdown)


def remove_comments(cells: Sequence[Any]) -> None:
    """Take the slides' words out of a page's cells."""
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = without_comments(cell.source)


def fields_of(cells: Sequence[Any]) -> dict[int, list[str]]:
    """The fields to evaluate after so many code cells."""
    fields: dict[int, list[str]] = {}
    for comment in comments_of(cells):
        if comment.fields:
            fields.setdefault(comment.after, []).extend(comment.fields)
    return fields


def evaluating(fields: list[str]) -> str:
    """The code of a cell that prints the fields' values, and leaves no name behind."""
    return f"__import__('importlib').import_module({__name__!r}).print_values({fields!r}, globals())"


def print_values(fields: list[str], variables: dict[str, Any]) -> None:
    """A failure is only recorded, so that it stops the deck and not the site."""
    values = {}
    for field in fields:
        try:
            with warnings.catch_warnings(action="error"):
                values[field] = {"text": eval("f'''{" + field + "}'''", dict(variables))}
        except Exception as error:
            values[field] = {"error": f"{type(error).__name__}: {error}"}
    print("\n" + json.dumps(values))
