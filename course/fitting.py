"""Fit a page's links, its "Next" line and its schedule to `_toc.yml`. Its file stays as written."""

import re
from pathlib import Path

from nbformat import NotebookNode

from course.book import Book
from course.links import LINK, link_of, spell_for_site
from course.schedule import fill_in_schedule, link_to

NEXT_LINE = re.compile(r"(?m)^Next(?::| is) .*\.ipynb.*$")


def fitted(book: Book, page: Path, notebook: NotebookNode) -> NotebookNode:
    """Change the notebook to how it is published, and return it."""
    pages = book.pages()
    later = pages[pages.index(page) + 1 :] if page in pages else []

    def target(link: re.Match[str]) -> Path:
        return link_of(link, page).page

    def in_prose(link: re.Match[str]) -> str:
        """A link to no file at all is left for the build to report."""
        is_dropped = target(link) not in [*pages, page] and target(link).exists()
        return link["text"] if is_dropped else link[0]

    def in_output(link: re.Match[str]) -> str:
        """`lib` names lessons that the students' copy may not have."""
        return link[0] if target(link) in pages else link["text"]

    def next_line(line: re.Match[str]) -> str:
        named = [target(link) for link in LINK.finditer(line[0])]
        if named[:1] == later[:1] and named == [one for one in later if one in named]:
            return line[0]
        return f"Next: {link_to(later[0], page)}." if later else ""

    fill_in_schedule(book, page, notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = LINK.sub(in_prose, NEXT_LINE.sub(next_line, cell.source))
        for output in cell.get("outputs", []):
            if text := output.get("data", {}).get("text/markdown"):
                output.data["text/markdown"] = LINK.sub(in_output, text)
    spell_for_site(page, notebook)
    return notebook
