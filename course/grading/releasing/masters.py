"""Find a lab's master in `instructor/`, and run it to learn its questions."""

import hashlib
import io
import linecache
import re
import secrets
from collections.abc import Mapping
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from course.errors import CourseError
from course.grading.authoring import Lab
from course.grading.reading.notebooks import Cell, Notebook, Ungradable, parse_notebook
from course.grading.releasing.markers import (
    IGNORED,
    placed_cells,
    without_ignored,
    without_solution,
    without_variant,
)
from course.grading.running.grader import Key
from course.grading.running.statements import without_magics
from lib.labs.calling import describe

USES_CHECK = re.compile(r"\bcheck(\(|\.(ready|result)\()")
TEXT_IN_CODE = re.compile(r"""(?=["']([^"'\n]{1,200})["'])""")
NEVER_HANDED_OUT = ("seed.txt", "policy.yml", "*.ipynb", "variants/*", "answers/*")
MOST_FILE_BYTES = 20 * 2**20


@dataclass(frozen=True)
class Master:
    """A master notebook, and the questions that it defines."""

    path: Path
    notebook: Notebook
    lab: Lab
    files: dict[str, bytes] = field(default_factory=dict)
    """The data that goes wherever the notebook does."""
    held_back: dict[int, Cell] = field(default_factory=dict)
    """The cells that only a variant has, by their number."""
    common: "Master | None" = None
    """In a variant, the lab without those cells."""

    @property
    def personal(self) -> set[str]:
        """The questions that a variant adds."""
        return self.marks.keys() - self.common.marks.keys() if self.common else set()

    @property
    def name(self) -> str:
        """The lab's name."""
        return self.path.stem

    @property
    def digest(self) -> str:
        """Changes whenever a cell's text or a data file does."""
        texts = [cell.source for cell in (*self.notebook.cells, *self.held_back.values())]
        return digest_of(
            texts + [hashlib.sha256(x).hexdigest() for x in self.files.values()]
        )

    @property
    def marks(self) -> dict[str, float]:
        """Every question's marks: the code first, and then the written ones."""
        code = {name: one.marks for name, one in self.lab.practice.items()}
        return code | {name: one.marks for name, one in self.lab.written_questions.items()}

    def key(self, seed: str) -> Key:
        """All that grading needs. It holds no solution."""
        given = [
            without_ignored(cell.source)
            for cell, _, block in placed_cells(self.notebook)
            if cell.kind == "code"
            and block not in ("solution", "tests")
            and not (IGNORED.match(cell.source) or USES_CHECK.search(cell.source))
        ]
        with chdir(self.path.parent):
            graded = self.lab.graded(seed)
        return Key(given, list(self.lab.practice.values()), graded, self.files)

    def seed(self, chosen: str | None = None) -> str:
        """The instructor's secret, which is made the first time that it is needed."""
        if chosen:
            return chosen
        path = self.path.with_name("seed.txt")
        if not path.exists():
            path.touch(0o600)
            path.write_text(secrets.token_hex(16) + "\n", encoding="utf-8")
        if seed := path.read_text(encoding="utf-8-sig").strip():
            return seed
        raise CourseError(f"{path} is empty. Restore it, or delete it to get a new seed.")

    def with_marks(self, text: str, question: str) -> str:
        """A question's prompt, with its marks filled in."""
        marks = self.marks[question]
        return text.replace("{marks}", f"{marks:g} mark{'' if marks == 1 else 's'}")


def digest_of(texts: list[str]) -> str:
    """A fingerprint of some texts."""
    return hashlib.sha256(ascii(texts).encode()).hexdigest()


def instructor_folder() -> Path:
    """`instructor/` in or above the current folder."""
    for root in (Path.cwd(), *Path.cwd().parents):
        if any((root / "instructor").glob("*.ipynb")):
            return root / "instructor"
    raise CourseError(
        "No lab masters here. Change to the folder that holds instructor/, "
        "which comes with the course's repository but not with its package."
    )


def lab_names(folder: Path | None = None) -> list[str]:
    """The labs that have a master."""
    return sorted(path.stem for path in (folder or instructor_folder()).glob("*.ipynb"))


def load_master(name: str, folder: Path | None = None) -> Master:
    """Run a master's code, apart from the cells that use `check`."""
    folder = folder or instructor_folder()
    if name not in (names := lab_names(folder)):
        raise CourseError(f"There is no lab {name!r}. The labs are: {', '.join(names)}.")
    path = (folder / f"{name}.ipynb").absolute()
    try:
        notebook, held_back = without_variant(parse_notebook(path.read_bytes()))
        list(placed_cells(notebook))
    except Ungradable as error:
        raise CourseError(f"{path} is {error}.") from None
    except CourseError as error:
        raise CourseError(f"{path}: {error}") from None
    namespace: dict[str, Any] = {"__name__": "__master__"}
    run_cells(path, dict(enumerate(notebook.cells)), namespace)
    labs = [value for value in namespace.values() if isinstance(value, Lab)]
    if len(labs) != 1 or not (labs[0].practice or held_back):
        raise CourseError(f"{path} must create one Lab, with at least one question.")
    master = Master(path, notebook, labs[0], held_back=held_back)
    require_complete(master)
    return replace(master, files=_data_files(master))


def require_complete(master: Master) -> None:
    """Each question must be both marked out in the cells and defined."""
    places = [(name, block) for _, name, block in placed_cells(master.notebook) if name]
    solved = {question for question, block in places if block == "solution"}
    if unmatched := {*dict(places), *master.marks} - (solved & set(master.marks)):
        raise CourseError(
            f"{master.path}: {', '.join(sorted(unmatched))} needs both a definition and a "
            "BEGIN QUESTION block of the same name, with a BEGIN SOLUTION block inside."
        )


def run_cells(path: Path, cells: Mapping[int, Cell], namespace: dict[str, Any]) -> None:
    """Run some of a master's numbered cells in its own folder, as Jupyter does."""
    for number, cell in cells.items():
        source = cell.source
        if cell.kind != "code" or (USES_CHECK.search(source) and not IGNORED.match(source)):
            continue
        if "matplotlib" in source:
            import matplotlib

            matplotlib.use("agg")  # or plt.show() would wait for a window to be closed
        place = f"<{path}, cell {number + 1}>"
        try:
            source = without_magics(source)
            linecache.cache[place] = len(source), None, source.splitlines(True), place
            with redirect_stdout(io.StringIO()), chdir(path.parent):
                exec(compile(source, place, "exec"), namespace)
        except Exception as error:
            cause = error if isinstance(error, CourseError) else describe(error, namespace)
            raise CourseError(f"{place[1:-1]}: {cause}") from None


def _data_files(master: Master) -> dict[str, bytes]:
    """The files that the Lab lists, and those that the students' code cells name."""
    folder = master.path.parent
    handed_out = [
        without_solution(without_ignored(cell.source))
        for cell, _, block in placed_cells(master.notebook)
        if cell.kind == "code" and block != "tests" and not IGNORED.match(cell.source)
    ]
    present = {
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.is_file() and not any(map(path.relative_to(folder).match, NEVER_HANDED_OUT))
    }
    if absent := [name for name in master.lab.files if Path(name) not in present]:
        raise CourseError(
            f"{master.path} lists {absent[0]}, which is no data file in {folder}."
        )
    named = [*master.lab.files, *TEXT_IN_CODE.findall("\n".join(handed_out))]
    paths = sorted(present.intersection(map(Path, named)))
    if sum((folder / path).stat().st_size for path in paths) > MOST_FILE_BYTES:
        raise CourseError(
            f"The data files of {master.path} exceed {MOST_FILE_BYTES // 2**20} MB in all."
        )
    return {path.as_posix(): (folder / path).read_bytes() for path in paths}
