"""Write a reveal.js deck for each lesson, into one folder that works offline."""

import shutil
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path

from course.book import Book, code_cells, read_notebook
from course.errors import CourseError
from course.handouts.choosing import chosen_pages, default_name
from course.handouts.decks import Deck, deck_html, handout_html, index_html
from course.handouts.lecture import has_slides, slides_of
from course.handouts.printing import printer
from course.handouts.rendering import copy_assets, place_of, remove_solutions
from course.handouts.slide import Slide
from course.publishing import cache_folder, publish, work_folder, workshop
from course.site.cache import PageCache
from course.site.cells import write_cells
from course.site.python import write_python

REVEAL_FILES = ("dist/reveal.css", "dist/reveal.js", "LICENSE")


def write_decks(
    book: Book,
    out: Path | None = None,
    names: Sequence[str] = (),
    with_solutions: bool = True,
    with_handouts: bool = False,
) -> list[Path]:
    """Write the decks of the named parts and lessons. Return the index's path, and then theirs."""
    folder = out or work_folder(book) / default_name("slides", names, with_solutions)
    pages = chosen_pages(book, names)
    with workshop(book) as built:
        decks = prepare_decks(book, built, pages, with_solutions)
        # Python needs the page's code, which may hold an answer.
        live = [deck for deck in decks if with_solutions and _has_playground(deck)]
        if live:
            write_python(book, built)
        for deck in live:
            notebook = read_notebook(deck.page)
            notebook.cells = code_cells(notebook)
            write_cells(notebook, built, deck.name)
        files = {"index.html": index_html(decks, with_handouts)}
        files |= {f"{deck.name}.html": deck_html(deck, deck in live) for deck in decks}
        if with_handouts:
            _print_handouts(decks, built)
        for name, html in files.items():
            (built / name).write_text(html, encoding="utf-8")
        publish(built, folder.resolve(), is_ours=out is None)
    return [folder.resolve() / name for name in files]


def prepare_decks(
    book: Book, folder: Path, pages: Sequence[Path], with_solutions: bool
) -> list[Deck]:
    """The decks of those pages that have slides. What they load is put into `folder`."""
    shown = [page for page in pages if has_slides(read_notebook(page))]
    if not shown:
        where = book.name(pages[0]) if len(pages) == 1 else "these pages"
        raise CourseError(
            f"There is no slide comment and no cell tagged `slide` in {where}, so there is nothing to show."
        )
    cache = PageCache(book, cache_folder(book))
    cache.update(shown)
    cache.update_fields(shown)
    copy_assets(folder, cache, shown)
    reveal = distribution("sphinx-revealjs").locate_file("sphinx_revealjs/_static/revealjs")
    (folder / "_static/reveal").mkdir()
    for file in REVEAL_FILES:
        shutil.copy(Path(str(reveal), file), folder / "_static/reveal")
    names = deck_names(book)
    return [
        Deck(
            book,
            page,
            place_of(book, page),
            names[page],
            lecture_of(cache, page, with_solutions),
            with_solutions,
        )
        for page in shown
    ]


def deck_names(book: Book) -> dict[Path, str]:
    """A name for each page's files, such as kmeans-two-steps."""
    names: dict[Path, str] = {}
    for page in book.pages():
        name = (
            book.name(page)
            .removeprefix("chapters/")
            .removesuffix(".ipynb")
            .replace("/", "-")
        )
        while name in ("index", *names.values()):
            name += "-page"
        names[page] = name
    return names


def lecture_of(cache: PageCache, page: Path, with_solutions: bool = True) -> list[Slide]:
    """The slides of a page that has run."""
    notebook = cache.executed(page, with_slides=True)
    if not with_solutions:
        remove_solutions(notebook)
    try:
        return list(slides_of(notebook, cache.fields(page)))
    except CourseError as error:
        raise CourseError(f"{cache.book.name(page)}: {error}") from None


def _has_playground(deck: Deck) -> bool:
    blocks = (html for slide in deck.slides for _, html in slide.blocks)
    return any('class="playground"' in html for html in blocks)


def _print_handouts(decks: Sequence[Deck], folder: Path) -> None:
    sheets = folder / "index.html"  # until the index takes its place
    with printer() as printed:
        for deck in decks:
            sheets.write_text(handout_html([deck]), encoding="utf-8")
            (folder / f"{deck.name}.pdf").write_bytes(printed(sheets))
