"""`course release` and `course sync-labs`: write a lab's notebooks and its Gradescope package."""

import itertools
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course.book import Book, read_notebook
from course.errors import CourseError
from course.grading.exporting.files import Folder, file_names
from course.grading.reading.notebooks import Ungradable, parse_notebook
from course.grading.reading.rosters import Roster
from course.grading.releasing.copies import Copies, copies_of, is_edited
from course.grading.releasing.gradescope import package
from course.grading.releasing.masters import Master, instructor_folder, lab_names
from course.grading.releasing.variants import Recipients, record_path
from course.grading.running.grader import Key, Result, mark
from course.grading.running.sandbox import CannotStart, Limits

KINDS = "student", "solution"


def release_lab(
    master: Master,
    out: Path,
    seed: str | None = None,
    site: str = "",
    force: bool = False,
    roster: Roster | None = None,
    is_exam: bool = False,
) -> list[str]:
    """Write the notebooks and the Gradescope package, and return what to tell the user."""
    seed, name = master.seed(seed), master.name
    recipients, labs = _labs(master, seed, roster)
    for kind, stem in itertools.product(KINDS, labs):
        _require_unedited(out / f"{kind}/{stem}.ipynb", force)
    copies = {stem: copies_of(lab, site, is_exam) for stem, lab in labs.items()}
    first = next(iter(labs))  # the variants differ only in what was drawn
    _require_fair(labs[first], copies[first], labs[first].key(seed))
    people = recipients.roster.people if recipients else []
    variants = [
        (sorted(person.aliases), lab.key(seed))
        for person, lab in zip(people, labs.values(), strict=False)
    ]
    autograder = package(name, master.key(seed), site, variants)

    folder, within = Folder(out), f"{name}/" if roster else ""
    if recipients:
        recipients.save()
    for kind in KINDS:
        for stem, both in copies.items():
            folder.write(f"{kind}/{stem}.ipynb", _text(getattr(both, kind)))
        for file, content in master.files.items():
            folder.write(f"{kind}/{within}{file}", content)
    folder.write(f"gradescope/{name}.zip", autograder)

    student, solution = (out / kind / (within or f"{name}.ipynb") for kind in KINDS)
    data = f", with {', '.join(master.files)} beside it" if master.files else ""
    remarks = [
        "The solution earns full marks, and the blank notebook none.",
        f"Give each student their own notebook from {student}{data}."
        if roster
        else f"Hand out {student}{data}.",
        f"Keep {solution} and {out / f'gradescope/{name}.zip'} to yourself.",
    ]
    if roster:
        remarks.append(f"Grading needs your seed and {record_path(master)}. Keep both.")
    elif record_path(master).exists():
        remarks.append(
            f"Those listed in {record_path(master)} are still graded on their own variants. "
            "If they are to use this notebook instead, delete that file."
        )
    return remarks + folder.remarks()


def _labs(
    master: Master, seed: str, roster: Roster | None
) -> tuple[Recipients | None, dict[str, Master]]:
    """All who have a variant, and the lab for each file that is to be written."""
    if roster is None:
        if not master.lab.practice:
            raise CourseError(
                f"{master.path} has only personal questions. Give a --roster."
            )
        return None, {master.name: master}
    if not master.held_back:
        raise CourseError(
            f"{master.path} has no # BEGIN VARIANT block, so all students would get the same "
            "notebook. Add one (docs/exams.md), or leave out --roster."
        )
    recipients = Recipients.read(master, seed).joined_by(roster)
    people = recipients.roster.people
    names = file_names([one.student for one in people])
    labs = {
        f"{master.name}/{names[one.student]}": recipients.variant(one) for one in people
    }
    return recipients, labs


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
    for file, data in master.files.items():
        folder.write(f"chapters/{master.name}/{file}", data)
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
