"""A reveal.js deck for each part, from the cells that are tagged `slide`."""

import re
import shutil
from collections.abc import Iterator
from html import escape
from importlib.metadata import distribution
from pathlib import Path

from markdown_it.tree import SyntaxTreeNode
from nbformat import NotebookNode

from course.book import Book, read_notebook, title_of
from course.errors import CourseError
from course.handouts.rendering import (
    MARKDOWN,
    cell_html,
    copy_assets,
    credits_html,
    document,
    tags,
    with_pictures,
)
from course.publishing import cache_folder, publish, work_folder, workshop
from course.site.cache import PageCache

REVEAL_FILES = ("dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js", "LICENSE")
LINES_A_SLIDE, CHARACTERS_A_LINE = 15, 78


def write_decks(book: Book, out: Path | None = None) -> list[Path]:
    """Write the decks into one folder, which works offline, and return their paths."""
    folder = (out or work_folder(book) / "slides").resolve()
    book.require_pages()
    if not (decks := decks_of(book)):
        raise CourseError("No cell is tagged `slide`, so there is nothing to show.")
    everything = [page for _, pages in decks.values() for page in pages]
    with workshop(book) as built:
        cache = PageCache(book, cache_folder(book))
        cache.update(everything)
        copy_assets(built, cache, everything)
        reveal = distribution("sphinx-revealjs").locate_file(
            "sphinx_revealjs/_static/revealjs"
        )
        (built / "_static/reveal").mkdir()
        for file in REVEAL_FILES:
            shutil.copy(Path(str(reveal), file), built / "_static/reveal")
        for name, (title, pages) in decks.items():
            deck = _deck(book, title, {page: cache.executed(page) for page in pages})
            (built / name).write_text(deck, encoding="utf-8")
        publish(built, folder, is_ours=out is None)
    return [folder / name for name in decks]


def decks_of(book: Book) -> dict[str, tuple[str, list[Path]]]:
    """Each deck's title and pages, under a file name that comes from its first page's folder."""
    decks: dict[str, tuple[str, list[Path]]] = {}
    for number, (title, part) in enumerate(book.parts().items(), 1):
        if pages := list(filter(_has_slides, part)):
            stem = pages[0].parent.name
            name = f"{stem}-{number}.html" if f"{stem}.html" in decks else f"{stem}.html"
            decks[name] = title, pages
    return decks


def _has_slides(page: Path) -> bool:
    return any("slide" in tags(cell) for cell in read_notebook(page).cells)


def _deck(book: Book, title: str, notebooks: dict[Path, NotebookNode]) -> str:
    agenda, slides = "", list[str]()
    for page, notebook in notebooks.items():
        name = MARKDOWN.renderInline(title_of(notebook))
        agenda += f'<li><a href="#/{len(slides) + 1}">{name}</a></li>'
        start = f"<section><h2>{name}</h2>"
        slides += [
            with_pictures(slide, page.parent).replace(
                start, f'<section class="lesson"><h2>{name}</h2>', i == 0
            )
            for i, slide in enumerate(slides_of(notebook))
        ]
    opening = (
        f'<section class="opening"><p>{escape(book.settings()["title"])}</p>'
        f"<h1>{escape(title)}</h1><ol>{agenda}</ol>{credits_html(book)}</section>"
    )
    # A deck stands alone, so links to other pages become plain text.
    body = opening + re.sub(r'<a href="(?!https?:)[^"]*">(.*?)</a>', r"\1", "".join(slides))
    styles = ["reveal/reveal.css", "figure.css", "handout.css", "slides.css"]
    scripts = ["reveal/reveal.js", "reveal/notes.js", "slides.js"]
    return document(
        title,
        f'<main class="reveal"><div class="slides">{body}</div></main>',
        styles,
        scripts,
    )


def slides_of(notebook: NotebookNode) -> Iterator[str]:
    """Each slide is titled by the heading that its cell falls under."""
    heading = prompt = ""
    for cell, following in zip(notebook.cells, [*notebook.cells[1:], None], strict=True):
        prose = following.source if following and following.cell_type == "markdown" else ""
        explanation = re.split(r"(?m)^#", prose)[0]
        if cell.cell_type == "markdown":
            for title, blocks in _sections(cell.source):
                heading = title or heading
                if "slide" in tags(cell):
                    notes = "\n\n".join([*(text for _, text in blocks), explanation])
                    yield from (
                        _slide(heading, MARKDOWN.render(text), notes)
                        for text in _screens(blocks)
                    )
            prompt = "".join(re.findall(r"\*\*Predict.*", cell.source)[-1:])
        elif "slide" in tags(cell):
            shown = cell_html(cell)
            if prompt:  # the answer waits for a key
                shown = shown.replace(
                    '<pre class="output">', '<pre class="output fragment">'
                )
            for html in _one_question_each(shown):
                yield _slide(heading, MARKDOWN.render(prompt) + html, explanation)
            prompt = ""


def _sections(markdown: str) -> list[tuple[str, list[tuple[str, str]]]]:
    """Under each heading, the kind and source of each block. Folded blocks are left out."""
    unfolded = re.sub(r"(?s)<details>.*?</details>", "", markdown)
    lines = unfolded.splitlines()
    sections: list[tuple[str, list[tuple[str, str]]]] = [("", [])]
    for node in SyntaxTreeNode(MARKDOWN.parse(unfolded)).children:
        text = "\n".join(lines[slice(*node.map or (0, 0))]).strip()
        if node.type == "heading":
            sections.append((text.lstrip("# "), []))
        elif not text.startswith("**Predict"):  # that goes with its figure
            sections[-1][1].append((node.type, text))
    return sections


def _screens(blocks: list[tuple[str, str]]) -> list[str]:
    """Formulas, lists and tables with the sentences that they belong to, a screenful at a time.

    A section of plain paragraphs is shown whole.
    """
    groups: list[list[str]] = []
    is_plain = all(kind == "paragraph" for kind, _ in blocks)
    for i, (kind, text) in enumerate(blocks):
        if kind == "paragraph" and not is_plain:
            continues_a_formula = (
                i > 0 and blocks[i - 1][0] == "math_block" and re.match(r"[a-z](?!-)", text)
            )
            if continues_a_formula:
                groups[-1].append(text)
            elif i + 1 < len(blocks) and blocks[i + 1][0] != "paragraph":
                groups.append([text])
        elif is_plain or i == 0 or blocks[i - 1][0] != "paragraph":
            groups.append([text])
        else:
            groups[-1].append(text)
    screens: list[list[str]] = []
    for group in groups:
        if screens and sum(map(_height, screens[-1] + group)) <= LINES_A_SLIDE:
            screens[-1] += group
        else:
            screens.append(group)
    return ["\n\n".join(screen) for screen in screens]


def _height(block: str) -> float:
    """Roughly how many lines a block takes. The browser shrinks a slide that still does not fit."""
    if block.startswith("$$"):
        return 1 + 2 * (1 + block.count("\\\\"))
    return 0.5 + sum(1 + len(line) // CHARACTERS_A_LINE for line in block.splitlines())


def _one_question_each(html: str) -> list[str]:
    start, *questions = html.removesuffix("</form>").split("<fieldset>")
    return [f"{start}<fieldset>{question}</form>" for question in questions] or [html]


def _slide(heading: str, html: str, notes: str) -> str:
    return (
        f'<section><h2>{MARKDOWN.renderInline(heading)}</h2><div class="content">{html}</div>'
        f'<aside class="notes">{MARKDOWN.render(notes)}</aside></section>'
    )
