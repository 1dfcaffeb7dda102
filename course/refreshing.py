"""Store in each notebook the outputs that nbval will expect."""

from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course.book import Book, code_cells, read_notebook
from course.errors import CourseError
from course.execution import (
    KERNEL_METADATA,
    for_each_page,
    needs_tensorflow,
    run_notebook,
    tensorflow_python,
)
from course.files import write_whole
from course.links import spell_for_jupyter
from course.schedule import fill_in_schedule
from lib.widgets.output import SUMMARY_TYPE, WIDGET_TYPE

STORED_TYPES = {"text/plain", SUMMARY_TYPE}


def refresh(book: Book, pages: Sequence[Path]) -> None:
    """Rerun the notebooks and overwrite their outputs. One that fails is left as it was."""
    for_each_page(book, pages, lambda page: _refresh_page(book, page))


def _refresh_page(book: Book, page: Path) -> None:
    before = read_notebook(page)
    python = tensorflow_python(book) if any(map(needs_tensorflow, before.cells)) else None
    notebook = run_notebook(book, page, before, tensorflow=python)
    fill_in_schedule(book, page, notebook)
    spell_for_jupyter(page, notebook)
    notebook.metadata.pop("widgets", None)
    notebook.metadata.update(KERNEL_METADATA)
    for cell in code_cells(notebook):
        _tidy(cell, book.name(page))
    if read_notebook(page) != before:
        raise CourseError(
            f"{book.name(page)} was edited while it ran, so it was left alone. Refresh it again."
        )
    write_whole(page, (nbformat.writes(notebook) + "\n").encode())


def _tidy(cell: NotebookNode, page: str) -> None:
    # nbval checks only cells that have a count. One count for all keeps a new cell from renumbering the rest.
    cell.execution_count = 1
    for noise in ("execution", "collapsed", "scrolled", "jupyter"):
        cell.metadata.pop(noise, None)
    if {"hide-input", "remove-input"} & set(cell.metadata.get("tags", [])):
        cell.metadata.jupyter = {"source_hidden": True}
    for output in cell.outputs:
        if "execution_count" in output:
            output.execution_count = 1
        if "data" in output:
            if unchecked := set(output.data) - STORED_TYPES - {WIDGET_TYPE}:
                raise CourseError(
                    f"{page} shows {', '.join(sorted(unchecked))}, which is not stored as text. "
                    "Draw with lib.widgets.figure, and print tables."
                )
            output.data.pop(WIDGET_TYPE, None)
            output.metadata = {}
