"""The lab's own numbers and words for its questions, and anyone's Markdown as safe HTML."""

import re
from dataclasses import dataclass
from html import escape

from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from course.grading.releasing.markers import placed_cells, without_ignored
from course.grading.releasing.masters import Master

HEADING = re.compile(r"^#+ +(.+)\n?", re.MULTILINE)
LINK = re.compile(r"\[([^\]]*)\]\([^)]*\)")


@dataclass(frozen=True)
class Wording:
    """A question's heading as plain text, and the Markdown below it."""

    title: str
    prompt: str


def wordings(master: Master) -> dict[str, Wording]:
    """Each question's, in the lab's order. One without a heading goes by its name."""
    texts: dict[str, str] = {}
    for cell, name, block in placed_cells(master.notebook):
        if name:
            is_prompt = cell.kind == "markdown" and not block
            text = (
                master.with_marks(without_ignored(cell.source), name) if is_prompt else ""
            )
            texts[name] = texts.get(name, "") + LINK.sub(r"\1", text) + "\n\n"
    return {
        name: Wording(
            re.sub("[`*]", "", found[1]) if (found := HEADING.search(text)) else name,
            HEADING.sub("", text, count=1).strip(),
        )
        for name, text in texts.items()
    }


def _formula(source: str, options: dict[str, bool]) -> str:
    """It keeps its dollars, for a page that does not typeset it."""
    dollars = "$$" if options["display_mode"] else "$"
    return dollars + escape(source) + dollars


# HTML, links and pictures stay as the text that was typed, so nothing runs or is fetched.
MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .disable(["link", "image", "autolink", "reference"])
    .use(dollarmath_plugin, renderer=_formula, allow_labels=False, double_inline=True)
)


def safe_html(markdown: str) -> Markup:
    """Each formula is left as TeX, in an element of the class `math`."""
    return Markup(MARKDOWN.render(markdown))
