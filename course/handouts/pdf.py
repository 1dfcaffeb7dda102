"""The book, or some of its pages, as one HTML file that Chromium prints."""

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote, unquote

from course.book import Book, code_cells, title_of
from course.errors import CourseError
from course.files import write_whole
from course.handouts.choosing import chosen_pages, default_name
from course.handouts.decks import handout_html
from course.handouts.paper import on_paper
from course.handouts.printing import printer
from course.handouts.rendering import (
    MARKDOWN,
    copy_assets,
    credits_html,
    document,
    place_of,
    remove_solutions,
    with_pictures,
)
from course.handouts.slides import prepare_decks
from course.publishing import cache_folder, work_folder, workshop
from course.site.cache import PageCache

LINK = re.compile(
    r'<a href="(?P<file>[^":#]+\.ipynb)?(?:#(?P<heading>[^"]*))?"[^>]*>(?P<text>.*?)</a>',
    re.DOTALL,
)
ID = re.compile(r'(?P<tag><(?:h[123]|span) id=")(?P<id>[^"]+)')
COVER_NOTE = (
    "This is the printed form of an interactive course. Where the text asks you to move a "
    "control, the figure is shown at a few of its settings. "
)
WITH_SOLUTIONS = (
    "Proofs and solutions are unfolded, and each quiz is followed by its answers."
)
WITHOUT_SOLUTIONS = "This copy leaves out the solutions, and the answers to the quizzes."


def write_pdf(
    book: Book,
    out: Path | None = None,
    names: Sequence[str] = (),
    with_solutions: bool = True,
    is_handout: bool = False,
) -> Path:
    """Print the named parts and lessons, or the handout of their decks. Return the file's path."""
    name = default_name("handout" if is_handout else "course", names, with_solutions)
    out = (out or work_folder(book) / f"{name}.pdf").resolve()
    if out.suffix.lower() != ".pdf":
        raise CourseError(f"--out must name a .pdf file, but is {out}.")
    pages = chosen_pages(book, names)
    with printer() as printed, workshop(book) as scratch:
        if is_handout:
            html = handout_html(prepare_decks(book, scratch, pages, with_solutions))
        else:
            html = printable(book, scratch, pages, with_solutions)
        (scratch / "book.html").write_text(html, encoding="utf-8")
        write_whole(out, printed(scratch / "book.html"))
    return out


def printable(book: Book, folder: Path, pages: Sequence[Path], with_solutions: bool) -> str:
    """The HTML to print. What it loads is put into `folder`. A single page has no cover."""
    cache = PageCache(book, cache_folder(book))
    cache.update(pages)
    copy_assets(folder, cache, pages)
    names = [book.name(page) for page in pages]
    parts: dict[str, dict[str, str]] = {}
    body = ""
    for page, name in zip(pages, names, strict=True):
        notebook, place = cache.executed(page), place_of(book, page)
        if not with_solutions:
            remove_solutions(notebook)
        for cell in code_cells(notebook) if page.stem == "lab" else []:
            cell.outputs = []  # they only say that nothing is answered yet
        try:
            html = "".join(map(on_paper, notebook.cells))
        except CourseError as error:
            raise CourseError(f"{name}: {error}") from None
        part, number = place.part, place.number
        title = parts.setdefault(part, {})[name] = f"{number} {title_of(notebook)}".strip()
        html = re.sub("<h1[^>]*>", rf"\g<0>{place.badge}", html, count=1)
        above = f'<p class="part">{escape(part)}</p>' + credits_html(book) * (
            len(pages) == 1
        )
        html = above + _linked(name, with_pictures(html, page.parent), names)
        body += _footer(name, " · ".join(filter(None, [part, title])))
        body += f'<article id="{_anchor(name)}" style="{place.colour}">{html}</article>'
    if len(pages) > 1:
        title = book.settings()["title"]
        note = COVER_NOTE + (WITH_SOLUTIONS if with_solutions else WITHOUT_SOLUTIONS)
        body = _cover(title, parts, credits_html(book), note) + _contents(parts) + body
    return document(title, body, ["print.css"], ["print.js"], maths_scale=1.06)


def _cover(title: str, parts: Collection[str], credits: str, note: str) -> str:
    return (
        f'<header><p class="title">{escape(title)}</p>'
        f'<p class="parts">{"<br>".join(map(escape, filter(None, parts)))}</p>'
        f'{credits}<p class="note">{note}</p></header>'
    )


def _footer(name: str, text: str) -> str:
    """A style that puts the text at the foot of each sheet of one page of the site."""
    sheet = "sheet-" + name.encode().hex()
    escaped = "".join(f"\\{ord(character):06x}" for character in text)
    return (
        f'<style>[id="{_anchor(name)}"] {{ page: {sheet} }}'
        f'@page {sheet} {{ @bottom-left {{ content: "{escaped}" }} }}</style>'
    )


def _contents(parts: Mapping[str, Mapping[str, str]]) -> str:
    rows = []
    for caption, titles in parts.items():
        rows.append(f'<p class="part">{escape(caption)}</p>')
        rows += [
            f'<a href="#{_anchor(name)}">{MARKDOWN.renderInline(title)}</a>'
            for name, title in titles.items()
        ]
    return f"<nav><h1>Contents</h1>{''.join(rows)}</nav>"


def _linked(name: str, html: str, printed: Collection[str]) -> str:
    """A page's ids are made unique. Its links lead within the file, or else become plain text."""

    def inward(link: re.Match[str]) -> str:
        file = unquote(link["file"] or posixpath.basename(name))
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), file))
        if target not in printed:
            return link["text"]
        return f'<a href="#{_anchor(target, unquote(link["heading"] or ""))}">{link["text"]}</a>'

    html = ID.sub(lambda found: found["tag"] + _anchor(name, found["id"]), html)
    return LINK.sub(inward, html)


def _anchor(page: str, heading: str = "") -> str:
    """In ASCII, so that a link and the PDF spell it alike."""
    name = page.removesuffix(".ipynb").replace("/", "-")
    return quote(f"{name}--{heading}" if heading else name).replace("%", "_")
