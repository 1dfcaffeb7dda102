"""Read the markers that divide a master into questions and solutions. Most are otter-grader's."""

import re
from collections.abc import Iterator

from course.errors import CourseError
from course.grading.reading.notebooks import Cell, Notebook

PLACEHOLDER = "_Type your answer here, replacing this text._"
BOUNDARY = re.compile(r"#\s+(begin|end)\s+(question|solution|prompt|tests)\b", re.I)
IGNORED = re.compile(r"##?\s*ignore|#\s+assignment\s+config", re.I)
VARIANT = re.compile(r"#\s+(begin|end)\s+variant\b", re.I)
DRAWN = re.compile(r"# DRAW\b")
LEFT_OUT_LINE = re.compile(r"# (SOLUTION NO PROMPT|BEGIN PROMPT|END PROMPT|SEED)\s*$")
SOLUTION_LINE = re.compile(r"(\s*)([\w.,\[\]'\" ]+=(?!=))?.*# ?SOLUTION")


def places(notebook: Notebook) -> Iterator[tuple[int, str, str]]:
    """The number of each cell that is not a marker, with the question and the block that it is in."""
    question, open_blocks = "", list[str]()
    for number, cell in enumerate(notebook.cells):
        marker = BOUNDARY.match(cell.source) if cell.kind == "raw" else None
        if marker is None:
            yield number, question, "".join(open_blocks[1:])
            continue
        begins, block = marker[1].lower() == "begin", marker[2].lower()
        if begins and open_blocks == ([] if block == "question" else ["question"]):
            open_blocks.append(block)
        elif not begins and open_blocks[-1:] == [block]:
            open_blocks.pop()
        else:
            due = f"END {open_blocks[-1].upper()}" if open_blocks else "BEGIN QUESTION"
            raise CourseError(f"cell {number + 1} is {marker[0]}, where # {due} is needed.")
        if block == "question":
            name = re.search(r"^name:\s*[\"']?(\w+)", cell.source, re.MULTILINE)
            question = name[1] if begins and name else ""
    if open_blocks:
        raise CourseError(
            f"the question {question} has no # END {open_blocks[-1].upper()}."
        )


def placed_cells(notebook: Notebook) -> Iterator[tuple[Cell, str, str]]:
    """The same, with each cell in place of its number."""
    for number, question, block in places(notebook):
        yield notebook.cells[number], question, block


def without_variant(notebook: Notebook) -> tuple[Notebook, dict[int, Cell]]:
    """The notebook with its VARIANT blocks emptied, and their cells by number."""
    common, held_back, is_inside = [], {}, False
    for number, cell in enumerate(notebook.cells):
        marker = VARIANT.match(cell.source) if cell.kind == "raw" else None
        if marker and (marker[1].lower() == "begin") == is_inside:
            raise CourseError("# BEGIN VARIANT and # END VARIANT do not alternate.")
        if marker:
            is_inside = not is_inside
        elif is_inside:
            held_back[number] = cell
        elif cell.kind == "code" and DRAWN.match(cell.source):
            raise CourseError(f"cell {number + 1} is a # DRAW outside any VARIANT block.")
        common.append(Cell("raw", "") if marker or is_inside else cell)
    if is_inside:
        raise CourseError("# BEGIN VARIANT has no # END VARIANT.")
    return Notebook(common), held_back


def without_ignored(source: str) -> str:
    """A cell's text without the lines that are for the instructor alone."""
    lines = _without_blocks(source.split("\n"), "IGNORE", stub="")
    return "\n".join(line for line in lines if not line.rstrip().endswith("# IGNORE"))


def without_solution(source: str) -> str:
    """An answer's code as students get it, with `...` where they are to write."""
    kept = []
    for line in _without_blocks(source.split("\n"), "SOLUTION", stub="..."):
        if LEFT_OUT_LINE.search(line):
            continue
        if solved := SOLUTION_LINE.match(line):
            line = solved[1] + (f"{solved[2]} ..." if solved[2] else "...")
        kept.append(line)
    return "\n".join(kept)


def _without_blocks(lines: list[str], name: str, stub: str) -> Iterator[str]:
    is_inside = False
    for line in lines:
        begin = re.match(rf"(\s*)#\s*BEGIN\s*{name}\b( NO PROMPT)?", line, re.I)
        if begin or re.search(rf"#\s*END\s*{name}\s*$", line, re.I):
            if bool(begin) == is_inside:
                raise CourseError(f"# BEGIN {name} and # END {name} do not alternate.")
            is_inside = not is_inside
            if begin and stub and not begin[2]:
                yield begin[1] + stub
        elif not is_inside:
            yield line
    if is_inside:
        raise CourseError(f"# BEGIN {name} has no # END {name}.")
