"""Prepare a notebook that leaves the book, as a download or a released lab: nothing lies beside it."""

import re
from pathlib import Path
from urllib.parse import quote

from docutils.nodes import make_id
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from course.links import LINK, Link, change_markdown, headings_of, link_of

LIBRARY = "lib.zip"
"""The site's copy of `lib`, which pip can install."""
NOTE_START = "> **To run this notebook in Jupyter**"
REST_OF_NOTE = re.compile(rf"(?<=^{re.escape(NOTE_START)}).*")
IN_WORDS = re.compile(r" \(see “[^”]{0,200}”(?:, section “[^”]{0,200}”)?\)")
LINK_MARKS = re.compile(r"\]\([^)]{0,500}\)|[\[\]]")


def stand_alone(
    notebook: NotebookNode, root: Path, page: Path, site: str, online: Path | None
) -> None:
    """Point the links at `site`, or put them into words, and say how to get `lib`.

    `online` is the page of the site on which the notebook runs without an installation.
    """
    site = site.rstrip("/")

    def address(target: Path) -> str:
        return f"{site}/{quote(target.relative_to(root).with_suffix('.html').as_posix())}"

    def changed(match: re.Match[str]) -> str:
        link = link_of(match, page)
        if link.page == page and link.heading:
            return f"[{link.text}](#{link.heading.in_jupyter})"
        if not site or not link.page.is_relative_to(root):
            return _in_words(link)
        anchor = make_id(link.heading.title if link.heading else link.fragment)
        return f"[{link.text}]({address(link.page)}{anchor and '#'}{anchor})"

    change_markdown(notebook, lambda text: LINK.sub(changed, text))
    place = "a lab's page" if _is_lab(online) else "its page"
    if site and online:
        place = f"[{place}]({address(online)})"
    note = f"{NOTE_START} you need the course's package `lib`. {_how_to_install(site)}"
    if online:
        action = "press **Open a notebook from your disk**" if _is_lab(online) else "work"
        note += f" Or install nothing, and {action} on {place} of the course's site."
    cell = new_markdown_cell(note, id="how-to-run")
    notebook.cells.insert(sum(c.cell_type == "markdown" for c in notebook.cells[:1]), cell)


def without_changes(line: str) -> str:
    """What a line has in common with every form that `stand_alone` can give it."""
    return LINK_MARKS.sub("", IN_WORDS.sub("", REST_OF_NOTE.sub("", line)))


def _is_lab(page: Path | None) -> bool:
    return page is not None and page.stem == "lab"


def _how_to_install(site: str) -> str:
    if site:
        return f"Run `%pip install {site}/{LIBRARY}` once, in a cell."
    return (
        "`make lab` in the course's folder starts a Jupyter that has it. Elsewhere, download "
        f"`{LIBRARY}` from the site's page “The library”, and run `%pip install {LIBRARY}` once."
    )


def _in_words(link: Link) -> str:
    headings = headings_of(link.page)
    if not headings:
        return link.text
    title = headings[0].title
    if link.heading and link.heading != headings[0]:
        return f"{link.text} (see “{title}”, section “{link.heading.title}”)"
    is_named = title.casefold() in link.text.casefold()
    return link.text if is_named else f"{link.text} (see “{title}”)"
