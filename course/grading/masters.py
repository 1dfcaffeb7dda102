"""Find a lab's master in `instructor/`, and run it to learn its questions."""

import hashlib
import io
import linecache
import re
import secrets
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course.errors import CourseError
from course.grading.authoring import Lab
from course.grading.markers import IGNORED, placed_cells, without_ignored
from course.grading.marking import Key
from course.grading.notebooks import Notebook, Ungradable, parse_notebook
from course.grading.statements import without_magics
from lib.labs.calling import describe

USES_CHECK = re.compile(r"\bcheck(\(|\.(ready|result)\()")


@dataclass(frozen=True)
class Master:
    """A master notebook, and the questions that it defines."""

    path: Path
    notebook: Notebook
    lab: Lab

    @property
    def name(self) -> str:
        """The lab's name."""
        return self.path.stem

    @property
    def digest(self) -> str:
        """Changes whenever a cell's text does."""
        return digest_of([cell.source for cell in self.notebook.cells])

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
        return Key(given, list(self.lab.practice.values()), self.lab.graded(seed))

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
    path = folder / f"{name}.ipynb"
    try:
        notebook = parse_notebook(path.read_bytes())
        places = [(name, block) for _, name, block in placed_cells(notebook) if name]
    except Ungradable as error:
        raise CourseError(f"{path} is {error}.") from None
    except CourseError as error:
        raise CourseError(f"{path}: {error}") from None
    labs = [value for value in _run(path, notebook).values() if isinstance(value, Lab)]
    if len(labs) != 1 or not labs[0].practice:
        raise CourseError(f"{path} must create one Lab, with at least one question.")
    master = Master(path, notebook, labs[0])
    solved = {question for question, block in places if block == "solution"}
    if unmatched := {*dict(places), *master.marks} - (solved & set(master.marks)):
        raise CourseError(
            f"{path}: {', '.join(sorted(unmatched))} needs both a definition and a "
            "BEGIN QUESTION block of the same name, with a BEGIN SOLUTION block inside."
        )
    return master


def _run(path: Path, notebook: Notebook) -> dict[str, Any]:
    namespace: dict[str, Any] = {"__name__": "__master__"}
    for number, source in enumerate(notebook.code, 1):
        if USES_CHECK.search(source) and not IGNORED.match(source):
            continue
        place = f"<{path}, code cell {number}>"
        try:
            source = without_magics(source)
            linecache.cache[place] = len(source), None, source.splitlines(True), place
            with redirect_stdout(io.StringIO()):
                exec(compile(source, place, "exec"), namespace)
        except Exception as error:
            cause = error if isinstance(error, CourseError) else describe(error, namespace)
            raise CourseError(f"{place[1:-1]}: {cause}") from None
    return namespace
