"""Decide which of a page's cells run in the browser, and give them the markup that the scripts use."""

import copy
import hashlib
import json
import re
import subprocess
import sys
import tempfile
from html import escape
from pathlib import Path

from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx

from course.book import Book, code_cells
from course.errors import CourseError
from course.execution import needs_tensorflow, page_environment
from course.files import write_whole

RUNTIME = Path(__file__).parent / "runtime"
HIDING_TAGS = {"hide-input", "remove-input", "hide-cell", "remove-cell"}
ANSWER_TAG = "otter_answer_cell"
CHECK = re.compile(r"""\bcheck\(["'](\w+)["']\)""")  # as in browser/notebook.js
BUTTONS = """\
<div class="run-bar" data-key="{key}" data-checks="{checks}">\
<button type="button" class="run">{label}</button>\
<button type="button" class="stop" hidden>Stop</button>\
<button type="button" class="reset" hidden>Reset</button>\
<span class="run-status" role="status"></span></div>"""
CANNOT_RUN = """\
<p class="cannot-run">This cell {why}, which Python in the browser does not have. To run it, \
open <a href="{file}" download>this page's notebook</a> in Jupyter, with <code>make lab</code> or \
a launch button.</p>"""
WRITTEN = """\
<div class="written" data-key="{key}">\
<textarea readonly rows="8" aria-label="Your written answer" placeholder="Type your answer here."></textarea>\
</div>"""
LAB_BAR = f"""\
<div class="lab-bar">\
<button type="button" class="download">Download your notebook</button>\
<button type="button" class="open">Open a notebook from your disk</button>\
<span class="run-status" role="status"></span>\
<template>{BUTTONS.format(key="", checks="", label="Run")}{WRITTEN.format(key="")}</template></div>"""


def is_visible(cell: NotebookNode) -> bool:
    """Whether the site shows a cell's code unfolded."""
    return not HIDING_TAGS.intersection(cell.metadata.get("tags", []))


def rehearse(book: Book, notebook: NotebookNode) -> list[str]:
    """For each code cell, what stops it with NumPy alone: "needs SciPy", an error's name, or ""."""
    cells = code_cells(notebook)
    visible = [i for i, cell in enumerate(cells) if is_visible(cell)]
    if not visible or _is_lab(notebook):
        return [""] * len(cells)
    with tempfile.TemporaryDirectory() as empty:  # the browser has none of the page's files
        result = subprocess.run(
            [sys.executable, "-m", "course.site.runtime.rehearsal"],
            input=json.dumps(
                {"cells": [cell.source for cell in cells], "visible": visible}
            ),
            capture_output=True,
            encoding="utf-8",
            cwd=empty,
            env=page_environment(book),
        )
    if result.returncode:
        raise CourseError(
            f"A page's cells ended Python when run with NumPy alone.\n{result.stderr}"
        )
    found = dict(zip(visible, json.loads(result.stdout.splitlines()[-1]), strict=True))
    return [
        "needs TensorFlow" if needs_tensorflow(cell) else found.get(i, "")
        for i, cell in enumerate(cells)
    ]


def keys_of(notebook: NotebookNode) -> list[str]:
    """The name under which the browser keeps each cell's edits. It must outlast a new build.

    A lab's ids are only positions, so its answers go by their function, or their order.
    """
    keys: list[str] = []
    for cell in notebook.cells:
        function = re.search(r"^def (\w+)", cell.source, re.MULTILINE)
        if _is_answer(cell):
            key = function[1] if function and cell.cell_type == "code" else "written"
        elif "id" in cell and not _is_lab(notebook):
            key = cell.id
        else:
            key = hashlib.sha256(cell.source.encode()).hexdigest()[:12]
        while key in keys:
            key += "+"
        keys.append(key)
    return keys


def write_cells(notebook: NotebookNode, site: Path, docname: str) -> None:
    """Publish the notebook without its outputs, for the page's scripts."""
    bare = copy.deepcopy(notebook)
    for cell in code_cells(bare):
        cell.update(outputs=[], execution_count=None)
    data = json.dumps({"notebook": bare, "keys": keys_of(notebook)})
    write_whole(site / f"_cells/{docname}.json", data.encode())


def mark_cells(notebook: NotebookNode, obstacles: list[str]) -> None:
    """Note in each visible cell whether it runs, and give a lab its answer box and its buttons."""
    remaining, shown = iter(obstacles), list[NotebookNode]()
    follows_answer = False
    for cell, key in zip(notebook.cells, keys_of(notebook), strict=True):
        if cell.cell_type == "code":
            obstacle = next(remaining)
            if follows_answer and CHECK.fullmatch(cell.source.strip()):
                shown[-1].metadata["in_browser"]["checks"] += CHECK.findall(cell.source)
                continue  # the answer's own button runs it
            if is_visible(cell):
                label = "Run and check" if _is_answer(cell) else "Run"
                cell.metadata["in_browser"] = {
                    "key": key,
                    "obstacle": obstacle,
                    "label": label,
                    "checks": CHECK.findall(cell.source),
                }
        elif _is_answer(cell):
            cell.source = WRITTEN.format(key=escape(key))
        follows_answer = cell.cell_type == "code" and _is_answer(cell)
        shown.append(cell)
    notebook.cells = shown
    if _is_lab(notebook):
        for cell in (shown[0], shown[-1]):
            bar = NotebookNode(
                cell_type="markdown", source=LAB_BAR, metadata={}, id=f"{cell.id}-bar"
            )
            shown.insert(shown.index(cell) + 1, bar)


def add_buttons(app: Sphinx, doctree: nodes.document) -> None:
    """Put a Run button under each cell that can run, and the reason under each that cannot."""
    docname = app.env.docname
    for cell in doctree.findall(nodes.container):
        if not (marked := cell.get("cell_metadata", {}).get("in_browser")):
            continue
        if obstacle := marked["obstacle"]:
            why = obstacle if obstacle.startswith("needs ") else "needs a file or a service"
            file = f"{'../' * docname.count('/')}_sources/{docname}.ipynb"
            html = CANNOT_RUN.format(why=escape(why), file=escape(file))
        else:
            cell["classes"].append("runnable")
            html = BUTTONS.format(
                key=escape(marked["key"]),
                checks=" ".join(marked["checks"]),
                label=marked["label"],
            )
        cell.insert(1, nodes.raw("", html, format="html"))


def _is_lab(notebook: NotebookNode) -> bool:
    return "course_lab" in notebook.metadata


def _is_answer(cell: NotebookNode) -> bool:
    return ANSWER_TAG in cell.metadata.get("tags", [])
