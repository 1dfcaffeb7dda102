"""What a reader takes away from the site: each page's notebook, and `lib` to run it with."""

import copy
import json
import re
import zipfile
from importlib.metadata import requires, version
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course.book import Book, read_notebook
from course.files import write_whole
from course.fitting import fitted
from course.grading.releasing.gradescope import REQUIREMENTS
from course.slide_comments import remove_comments
from course.standalone import LIBRARY, stand_alone

DISTRIBUTION = "unsupervised-course"
PROJECT = """\
[project]
name = "{name}-lib"
version = "{version}"
requires-python = ">=3.11"
dependencies = {dependencies}

[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[tool.hatch.build.targets.wheel]
packages = ["lib"]
"""


def for_download(book: Book, page: Path, notebook: NotebookNode) -> NotebookNode:
    """A copy of a fitted page that works on its own."""
    alone, site = copy.deepcopy(notebook), book.site_address()
    stand_alone(alone, book.root, page, site, online=page)
    for cell in alone.cells:
        if "self_check(" in cell.source:  # a lab's hints link to the site too
            cell.source = cell.source.replace('site="",', f"site={json.dumps(site)},")
    return alone


def write_downloads(book: Book, site: Path) -> None:
    """Replace the notebooks that Sphinx has copied, and add `lib`."""
    for page in book.pages():
        notebook = fitted(book, page, read_notebook(page))
        remove_comments(notebook.cells)
        text = nbformat.writes(for_download(book, page, notebook)) + "\n"
        write_whole(site / "_sources" / book.name(page), text.encode())
    _write_library(book.lib, site / LIBRARY)


def _write_library(lib: Path, path: Path) -> None:
    needed = [
        one
        for one in requires(DISTRIBUTION) or []
        if re.split(r"[^\w-]", one)[0] in REQUIREMENTS
    ]
    project = PROJECT.format(
        name=DISTRIBUTION, version=version(DISTRIBUTION), dependencies=json.dumps(needed)
    )
    files = {"pyproject.toml": project.encode()} | {
        f"lib/{file.relative_to(lib).as_posix()}": file.read_bytes()
        for file in sorted(lib.rglob("*"))
        if file.is_file()
        and not re.search(r"__pycache__|(^|/)\.", file.relative_to(lib).as_posix())
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():  # with a fixed date
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
