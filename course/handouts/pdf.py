"""The whole book as one HTML file, printed by Chromium."""

import io
import json
import posixpath
import re
import shutil
from collections.abc import Mapping
from html import escape
from pathlib import Path
from urllib.parse import quote, unquote

import matplotlib
from nbformat import NotebookNode

from course.book import Book, title_of
from course.errors import CourseError
from course.handouts.chromium import find_chromium
from course.handouts.rendering import (
    MARKDOWN,
    cell_html,
    copy_assets,
    credits_html,
    document,
    with_pictures,
)
from course.publishing import cache_folder, work_folder, workshop
from course.site.cache import PageCache
from lib.figures.style import HANGUL

COVER_NOTE = (
    "This is the printed form of an interactive course. Where the text asks you to move a "
    "control, the figure is shown at a few of its settings. Proofs and solutions are unfolded, "
    "and each quiz is followed by its answers."
)


def write_pdf(book: Book, out: Path | None = None) -> Path:
    """Print the book to `out`, and return that path."""
    try:
        from playwright.sync_api import Error, sync_playwright
        from pypdf import PdfReader
    except ModuleNotFoundError:
        raise CourseError(
            "The PDF needs the `pdf` extra. Run `make pdf`, or: pip install playwright pypdf"
        ) from None
    out = (out or work_folder(book) / "course.pdf").resolve()
    if out.suffix.lower() != ".pdf":
        raise CourseError(f"--out must name a .pdf file, but is {out}.")
    with sync_playwright() as playwright:
        chromium = find_chromium(playwright)
    if chromium is None:
        raise CourseError(
            "The PDF needs Chromium. Put it on PATH, or run: playwright install chromium"
        )

    with workshop(book) as scratch:
        write_printable(book, scratch)
        with sync_playwright() as playwright:
            tab = playwright.chromium.launch(executable_path=chromium).new_page()
            tab.goto((scratch / "book.html").as_uri(), timeout=0)
            try:
                tab.evaluate("readyToPrint()")
            except Error as error:
                cause = error.message.splitlines()[0].removeprefix("Page.evaluate: Error: ")
                raise CourseError(cause) from None
            # Chromium cannot put a page number on a link, so a first print finds out where each page falls.
            draft = PdfReader(io.BytesIO(tab.pdf(prefer_css_page_size=True)))
            numbers = {
                name.lstrip("/"): (draft.get_destination_page_number(place) or 0) + 1
                for name, place in draft.named_destinations.items()
            }
            tab.evaluate("numberLinks", numbers)
            content = tab.pdf(
                prefer_css_page_size=True, print_background=True, outline=True, tagged=True
            )
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(content)
    return out


def write_printable(book: Book, folder: Path) -> None:
    """`book.html` and its assets."""
    book.require_pages()
    parts = {"": book.pages()[:1], **book.parts()}
    pages = [page for part in parts.values() for page in part]
    cache = PageCache(book, cache_folder(book))
    cache.update(pages)
    copy_assets(folder, cache, pages)
    _copy_fonts(folder / "_static/fonts")
    titles, articles = {}, []
    for caption, part in parts.items():
        for page in part:
            notebook, name = cache.executed(page), book.name(page)
            titles[page] = title_of(notebook)
            html = f'<p class="part">{escape(caption)}</p>'
            html += "".join(_printed(name, cell) for cell in notebook.cells)
            footer = " · ".join(filter(None, [caption, titles[page]]))
            articles += [
                _footer(name, footer),
                _article(name, with_pictures(html, page.parent)),
            ]
    title = book.settings()["title"]
    body = _cover(title, list(parts)[1:], credits_html(book)) + _contents(
        book, parts, titles
    )
    html = document(
        title,
        body + "".join(articles),
        ["figure.css", "handout.css", "print.css"],
        ["print.js"],
    )
    (folder / "book.html").write_text(html, encoding="utf-8")


def _printed(page: str, cell: NotebookNode) -> str:
    if page.endswith("/lab.ipynb"):  # its outputs only say that nothing is answered yet
        cell.outputs = []
    html, settings = cell_html(cell), cell.metadata.get("print")
    if settings is None:
        return html
    if not isinstance(settings, list) or {type(one) for one in settings} != {str}:
        raise CourseError(f'{page}: a cell\'s `print` must be a list such as ["1", "10"].')
    attributes = f'data-page="{escape(page)}" data-print="{escape(json.dumps(settings))}"'
    return f'<div class="chosen" {attributes}>{html}</div>'


def _copy_fonts(folder: Path) -> None:
    """The figures' typeface, which comes with matplotlib, and their Hangul."""
    shutil.copytree(HANGUL.parent, folder)
    for font in Path(matplotlib.get_data_path(), "fonts/ttf").glob("DejaVuSans*.ttf"):
        shutil.copy(font, folder)


def _cover(title: str, parts: list[str], credits: str) -> str:
    return (
        f'<header><p class="title">{escape(title)}</p>'
        f'<p class="parts">{"<br>".join(map(escape, parts))}</p>'
        f'{credits}<p class="note">{COVER_NOTE}</p></header>'
    )


def _footer(name: str, text: str) -> str:
    """A style that puts the text at the foot of each sheet of one page of the site."""
    sheet = "sheet-" + name.encode().hex()
    escaped = "".join(f"\\{ord(character):06x}" for character in text)
    return (
        f'<style>[id="{_anchor(name)}"] {{ page: {sheet} }}'
        f'@page {sheet} {{ @bottom-left {{ content: "{escaped}" }} }}</style>'
    )


def _contents(
    book: Book, parts: Mapping[str, list[Path]], titles: Mapping[Path, str]
) -> str:
    rows = []
    for caption, pages in parts.items():
        rows.append(f'<p class="part">{escape(caption)}</p>')
        rows += [
            f'<a href="#{_anchor(book.name(page))}">{MARKDOWN.renderInline(titles[page])}</a>'
            for page in pages
        ]
    return f"<nav><h1>Contents</h1>{''.join(rows)}</nav>"


def _article(name: str, html: str) -> str:
    """One page, with its ids made unique and its links to other pages turned into links within the file."""

    def inward(link: re.Match[str]) -> str:
        target = (
            posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(link[1])))
            if link[1]
            else name
        )
        return f'href="#{_anchor(target, unquote(link[2] or ""))}"'

    html = re.sub(
        r'(?<=<h[123] id=")[^"]+', lambda heading: _anchor(name, heading[0]), html
    )
    html = re.sub(r'href="([^":#]+\.ipynb)?(?:#([^"]*))?"', inward, html)
    return f'<article id="{_anchor(name)}">{html}</article>'


def _anchor(page: str, heading: str = "") -> str:
    """In ASCII, so that a link and the PDF spell it alike."""
    name = page.removesuffix(".ipynb").replace("/", "-")
    return quote(f"{name}--{heading}" if heading else name).replace("%", "_")
