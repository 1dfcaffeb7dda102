"""Build the site in a scratch folder, and publish it only if nothing went wrong."""

import glob
import io
from collections.abc import Sequence
from pathlib import Path

from jupyter_book.config import get_final_config
from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util.console import nocolor
from sphinx.util.docutils import docutils_namespace, patch_docutils

from course.book import Book, notebooks_in
from course.errors import CourseError
from course.publishing import cache_folder, publish, work_folder, workshop
from course.site.cache import PageCache
from course.site.downloads import write_downloads
from course.site.extension import FRAMES_FOLDER, Pages
from course.site.python import write_python
from lib.figures.garbage import no_collecting


def default_site(book: Book, only: Sequence[Path]) -> Path:
    """A preview has a folder of its own, so that it cannot be mistaken for the whole site."""
    return work_folder(book) / ("preview" if only else "html")


def build_site(book: Book, out: Path | None = None, only: Sequence[Path] = ()) -> Path:
    """Build the book into `out`, and return that folder."""
    site = (out or default_site(book, only)).resolve()
    listed = book.pages()
    pages = [page for page in notebooks_in(only) if page in listed] if only else listed
    if only and not pages:
        raise CourseError(f"{only[0]} is not in _toc.yml. List it there first.")
    with workshop(book) as scratch:
        built = scratch / "html"
        cache = PageCache(book, cache_folder(book))
        cache.update(pages)
        _run_sphinx(book, built, Pages(cache, pages))
        cache.copy_frames(pages, built / FRAMES_FOLDER)
        cache.prune()
        write_python(book, built)
        write_downloads(book, built)
        publish(built, site, is_ours=out is None)
    return site


def _run_sphinx(book: Book, out: Path, pages: Pages) -> None:
    overrides = {
        "external_toc_path": str(book.contents),
        "latex_individualpages": False,
        "course_pages_ran": True,
    }
    config, _ = get_final_config(
        user_yaml=book.root / "_config.yml", cli_config=overrides, sourcedir=book.root
    )
    dropped = set(notebooks_in([book.root / "chapters"])).difference(book.pages())
    config["exclude_patterns"] += [glob.escape(book.name(page)) for page in dropped]
    warnings = io.StringIO()
    nocolor()
    try:
        with patch_docutils(), docutils_namespace():
            sphinx = Sphinx(
                book.root,
                None,
                out,
                out.parent / "doctrees",
                "html",
                config,
                None,
                warnings,
            )
            sphinx.connect("source-read", pages.substitute)
            with no_collecting():
                sphinx.build()
    except SphinxError as error:
        cause = getattr(error, "orig_exc", None)
        raise cause if isinstance(cause, CourseError) else CourseError(str(error)) from None
    if warnings.getvalue():
        raise CourseError(
            f"The book has warnings, so it was not published.\n{warnings.getvalue()}"
        )
    # GitHub Pages would otherwise hide the folders that start with "_".
    (out / ".nojekyll").touch()
