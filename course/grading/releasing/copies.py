"""Make the students' notebook and the solved one from a master."""

import copy
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course.book import Book, code_cells, read_notebook
from course.errors import CourseError
from course.grading.reading.notebooks import METADATA_KEY
from course.grading.releasing import markers
from course.grading.releasing.masters import Master, digest_of
from course.standalone import stand_alone
from lib.labs.questions import FORMAT, pack
from lib.labs.sealing import sealed

CHECK_CELL = '''\
# Run this cell to set up `check`. It holds the practice inputs{results}.
from lib.labs import self_check

check = self_check(
    """
{recorded}
""",
    site={site},
)'''
EXAM_NOTE = (
    "**In this copy, `check` does not say whether an answer is right.** It says only whether "
    "the answer runs, and whether its result has the right shape."
)
ANSWER_TAG = "otter_answer_cell"


@dataclass(frozen=True)
class Copies:
    """A lab without its answers, and with them."""

    student: NotebookNode
    solution: NotebookNode


def copies_of(master: Master, site: str | None = None, is_exam: bool = False) -> Copies:
    """Both notebooks: for the book, or to hand out, given the address of the `site` or else ""."""
    try:
        stored = read_notebook(master.path)
        student = _copy(master, stored, site, _setup(master, site or "", is_exam), False)
        solution = _copy(master, stored, site, _setup(master, site or "", False), True)
        _require_stripped(master, student)
    except CourseError as error:
        raise CourseError(f"{master.path}: {error}") from None
    return Copies(student, solution)


def is_edited(notebook: NotebookNode) -> bool:
    """Whether a copy's text has changed since it was made."""
    return notebook.metadata.get(METADATA_KEY, {}).get("released") != _digest(notebook)


def _copy(
    master: Master,
    stored: NotebookNode,
    site: str | None,
    setup: list[NotebookNode],
    is_solved: bool,
) -> NotebookNode:
    cells = [cell for cell in _cells(master, stored, setup, is_solved) if cell.source]
    notebook = new_notebook(metadata=copy.deepcopy(stored.metadata))
    notebook.cells = cells
    if site is not None:
        _hand_out(master, notebook, site)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    notebook.metadata.pop("widgets", None)  # their saved state is the master's output
    notebook.metadata[METADATA_KEY] = {
        "format": FORMAT,
        "lab": master.name,
        "master": master.digest,
        "released": _digest(notebook),
    }
    return notebook


def _cells(
    master: Master, stored: NotebookNode, setup: list[NotebookNode], is_solved: bool
) -> Iterator[NotebookNode]:
    has_prompt, follows_written = set(), False
    runs = groupby(markers.places(master.notebook), lambda place: place[1:])
    for (question, block), run in runs:
        cells = [
            NotebookNode(copy.deepcopy(stored.cells[number]), source=source)
            for number, _, _ in run
            if (source := master.notebook.cells[number].source)
        ]
        if block == "prompt":
            has_prompt.add(question)
        needs_space = question in master.lab.written_questions.keys() - has_prompt
        has_prose = any(cell.cell_type == "markdown" for cell in cells)
        if block == "solution" and needs_space and has_prose:
            yield new_markdown_cell(markers.PLACEHOLDER, metadata={"tags": [ANSWER_TAG]})
        for cell in cells:
            if cell.cell_type == "code" and "= lab.check" in cell.source:
                yield from setup
            if block == "tests" or markers.IGNORED.match(cell.source):
                continue
            cell.source = markers.without_ignored(cell.source).strip("\n")
            if cell.cell_type == "markdown" and question:
                cell.source = master.with_marks(cell.source, question)
            if block == "solution" and not is_solved:
                is_code = cell.cell_type == "code"
                cell.source = markers.without_solution(cell.source) if is_code else ""
            if block:
                cell.metadata.tags = sorted({*cell.metadata.get("tags", []), ANSWER_TAG})
            elif question or follows_written:  # locked cells enclose an answer's space
                cell.metadata.deletable = False
                if cell.cell_type != "code":  # students may experiment in any code cell
                    cell.metadata.editable = False
            follows_written = question in master.lab.written_questions
            yield cell


def _hand_out(master: Master, notebook: NotebookNode, site: str) -> None:
    """The master's links start from the lab's place in the book. Any lab's page can open it."""
    root = master.path.resolve().parents[1]
    page = root / "chapters" / master.name / "lab.ipynb"
    listed = Book(root).pages() if (root / "_toc.yml").exists() else []
    labs = [one for one in listed if one.name == page.name]
    stand_alone(
        notebook, root, page, site, page if page in labs else next(iter(labs), None)
    )


def _setup(master: Master, site: str, is_exam: bool) -> list[NotebookNode]:
    """The cells that take the place of `check = lab.check`."""
    questions = master.lab.practice
    hidden = questions if is_exam else master.lab.sealed
    recorded = pack([sealed(q) if name in hidden else q for name, q in questions.items()])
    metadata = {"tags": ["remove-input"], "jupyter": {"source_hidden": True}}
    metadata["cellView"] = "form"  # which is how Colab folds a cell
    source = CHECK_CELL.format(
        recorded=recorded,
        site=json.dumps(site),
        results="" if is_exam else " and their results",
    )
    note = [new_markdown_cell(EXAM_NOTE)] if is_exam else []
    return [*note, new_code_cell(source, metadata=metadata)]


def _digest(notebook: NotebookNode) -> str:
    return digest_of([cell.source for cell in notebook.cells])


def _require_stripped(master: Master, student: NotebookNode) -> None:
    """A forgotten marker would hand out a solution, or the mistakes that are made from it."""
    handed_out = [cell.source.strip() for cell in code_cells(student)]
    if not any("self_check(" in code for code in handed_out):
        raise CourseError("it needs an IGNORE cell with `check = lab.check`.")
    if any("lab.question(" in code or "lab.written(" in code for code in handed_out):
        raise CourseError("start each definition's cell with # IGNORE.")
    for name in master.lab.practice:
        for source in master.notebook.code:
            if f"def {name}(" in source and source.strip() in handed_out:
                raise CourseError(
                    f"it would hand out the solution to {name}. "
                    "Put it between # BEGIN SOLUTION and # END SOLUTION."
                )
