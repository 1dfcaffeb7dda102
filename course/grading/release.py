"""`course release` and `course sync-labs`: write a lab's notebooks and its Gradescope package."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course.book import Book, read_notebook
from course.errors import CourseError
from course.grading.copies import Copies, copies_of, is_edited
from course.grading.files import Folder
from course.grading.gradescope import package
from course.grading.marking import Key, Result, mark
from course.grading.masters import Master, instructor_folder, lab_names
from course.grading.notebooks import Ungradable, parse_notebook
from course.grading.sandbox import CannotStart, Limits


def release_lab(
    master: Master, out: Path, seed: str | None = None, site: str = "", force: bool = False
) -> list[str]:
    """Write the three files, and return what to tell the user."""
    student, solution = (f"{kind}/{master.name}.ipynb" for kind in ("student", "solution"))
    autograder = f"gradescope/{master.name}.zip"
    for name in (student, solution):
        _require_unedited(out / name, force)
    copies, key = copies_of(master, site), master.key(master.seed(seed))
    _require_fair(master, copies, key)
    folder = Folder(out)
    folder.write(student, _text(copies.student))
    folder.write(solution, _text(copies.solution))
    folder.write(autograder, package(master.name, key, site))
    return [
        "The solution earns full marks, and the blank notebook none.",
        f"Hand out {out / student}.",
        f"Keep {out / solution} and {out / autograder} to yourself.",
        *folder.remarks(),
    ]


def sync_book(master: Master, force: bool = False) -> list[str]:
    """Rewrite the book's copy of a lab, with the outputs that nbval expects."""
    from course.refreshing import refresh

    root, name = master.path.parents[1], f"chapters/{master.name}/lab.ipynb"
    if master.name not in labs_in_book(master.path.parent):
        raise CourseError(
            f"_toc.yml does not list {name}, so {master.name} stays private. "
            "To publish it in the book, list it there first."
        )
    _require_unedited(root / name, force)
    folder = Folder(root, archive=root / "_build/previous")
    folder.write(name, _text(copies_of(master).student))
    refresh(Book(root), [root / name])
    return folder.remarks()


def labs_in_book(folder: Path | None = None) -> list[str]:
    """The labs that the contents list. Any other master, such as an exam, is private."""
    folder = folder or instructor_folder()
    listed = (
        Book(folder.parent).listed_files() if (folder.parent / "_toc.yml").exists() else ()
    )
    return [
        name
        for name in lab_names(folder)
        if folder.parent / "chapters" / name / "lab.ipynb" in listed
    ]


def _text(notebook: NotebookNode) -> str:
    return nbformat.writes(notebook) + "\n"


def _require_unedited(path: Path, force: bool) -> None:
    if not force and path.exists() and is_edited(read_notebook(path)):
        raise CourseError(
            f"{path} was edited after its release, so nothing was written. "
            "Move it away, or pass --force to replace it and keep a copy."
        )


def _require_fair(master: Master, copies: Copies, key: Key) -> None:
    """Grade both copies as hand-ins: a master can depend on something that no student will have."""
    refusal = f"{master.path} was not released, because"
    try:
        solved, blank = _graded(copies.solution, key), _graded(copies.student, key)
    except Ungradable as error:
        raise CourseError(f"{refusal} it cannot be graded: {error}.") from None
    if lost := [f"{q}: {v.message}" for q, v in solved.verdicts.items() if not v.right]:
        causes = "\n".join([*solved.notes, *lost])
        raise CourseError(f"{refusal} its own solution loses marks as a hand-in.\n{causes}")
    if free := [name for name, verdict in blank.verdicts.items() if verdict.share]:
        raise CourseError(
            f"{refusal} the blank notebook earns marks for {', '.join(free)}. "
            "Put the whole answer between # BEGIN SOLUTION and # END SOLUTION."
        )


def _graded(notebook: NotebookNode, key: Key) -> Result:
    hand_in = parse_notebook(_text(notebook).encode())
    try:
        return mark(key, hand_in, Limits())
    except CannotStart:  # releasing needs no sandbox: this is the instructor's own code
        return mark(key, hand_in, Limits(sandboxed=False))
