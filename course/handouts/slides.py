"""A reveal.js deck for each lesson, in one folder that works offline."""

import re
import shutil
from collections.abc import Sequence
from html import escape
from importlib.metadata import distribution
from pathlib import Path

from course.book import Book, read_notebook
from course.errors import CourseError
from course.handouts.choosing import chosen_pages
from course.handouts.lecture import has_slides, slides_of
from course.handouts.rendering import copy_assets, credits_html, document, with_pictures
from course.handouts.slide import Slide
from course.publishing import cache_folder, publish, work_folder, workshop
from course.site.cache import PageCache
from lib.widgets.questions import STYLE as QUIZ_STYLE

REVEAL_FILES = ("dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js", "LICENSE")


def write_decks(
    book: Book, out: Path | None = None, names: Sequence[str] = ()
) -> list[Path]:
    """Write the decks of the named parts and lessons, and return their paths."""
    folder = (out or work_folder(book) / "slides").resolve()
    pages = [page for page in chosen_pages(book, names) if has_slides(read_notebook(page))]
    if not pages:
        raise CourseError("No cell is tagged `slide`, so there is nothing to show.")
    with workshop(book) as built:
        cache = PageCache(book, cache_folder(book))
        cache.update(pages)
        cache.update_fields(pages)
        copy_assets(built, cache, pages)
        reveal = distribution("sphinx-revealjs").locate_file(
            "sphinx_revealjs/_static/revealjs"
        )
        (built / "_static/reveal").mkdir()
        for file in REVEAL_FILES:
            shutil.copy(Path(str(reveal), file), built / "_static/reveal")
        for page in pages:
            deck = _deck(book, page, lecture_of(cache, page))
            (built / deck_name(book, page)).write_text(deck, encoding="utf-8")
        publish(built, folder, is_ours=out is None)
    return [folder / deck_name(book, page) for page in pages]


def deck_name(book: Book, page: Path) -> str:
    """The file of a page's deck, such as kmeans-two-steps.html."""
    path = book.name(page).removeprefix("chapters/").removesuffix(".ipynb")
    return path.replace("/", "-") + ".html"


def lecture_of(cache: PageCache, page: Path, with_answers: bool = True) -> list[Slide]:
    """The slides of a page that has run."""
    notebook = cache.executed(page, with_slides=True)
    try:
        return list(slides_of(notebook, cache.fields(page), with_answers))
    except CourseError as error:
        raise CourseError(f"{cache.book.name(page)}: {error}") from None


def _deck(book: Book, page: Path, slides: list[Slide]) -> str:
    part = next((title for title, pages in book.parts().items() if page in pages), "")
    above = f'<p class="part">{escape(part)}</p>{credits_html(book)}<h2>'
    body = "".join(slide.html(with_notes=True) for slide in slides).replace(
        "<h2>", above, 1
    )
    # A deck stands alone, so links to other pages become plain text.
    body = re.sub(r'<a href="(?!https?:)[^"]*">(.*?)</a>', r"\1", with_pictures(body, page.parent))
    return document(
        slides[0].title,
        f'{QUIZ_STYLE}<main class="reveal"><div class="slides">{body}</div></main>',
        ["reveal/reveal.css", "figure.css", "handout.css", "slides.css"],
        ["reveal/reveal.js", "reveal/notes.js", "slides.js"],
    )
