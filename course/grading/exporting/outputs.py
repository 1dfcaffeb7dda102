"""From results, people's marks and the policy to grades, and all the files that show them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from course.errors import CourseError
from course.grading.exporting.exports import write_import
from course.grading.exporting.files import Folder
from course.grading.exporting.reports import write_pages
from course.grading.marking import gradebook
from course.grading.marking import overrides as overriding
from course.grading.marking.gradebook import GRADED, STATUSES, Grade
from course.grading.marking.judgements import Judgements
from course.grading.marking.lateness import lateness_of
from course.grading.marking.policy import read_policy
from course.grading.marking.resubmissions import first_seen, held_if_changed
from course.grading.marking.store import Store, stored_about
from course.grading.reading.enrolment import Entry, enrol
from course.grading.reading.rosters import Roster
from course.grading.reading.tables import BOM, csv_text
from course.grading.releasing.masters import Master
from course.grading.releasing.variants import covering, with_shared_variants
from course.grading.running.grader import Result


@dataclass(frozen=True)
class GradedLab:
    """A class's grades, and what to tell the user about them."""

    master: Master
    grades: list[Grade]
    roster: Roster | None
    remarks: list[str]


@contextmanager
def sole_use(out: Path) -> Iterator[None]:
    """Only one command at a time writes a graded folder."""
    (out / "results").mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / "results/.lock", timeout=0):
            yield
    except Timeout:
        raise CourseError(
            f"Another run is grading into {out}. Wait for it to end."
        ) from None


def require_graded(master: Master, out: Path) -> None:
    """A folder of format 1 has no hand-ins until `course grade` has converted it."""
    if stored_about(out).get("format", 1) == 1:
        raise CourseError(
            f"{out} has no hand-ins that this version has graded. "
            f"First run: course grade {master.name} SUBMISSIONS --out {out}"
        )


def republish(master: Master, out: Path) -> GradedLab:
    """Bring a graded folder up to date with the marks and the policy. It runs no notebook."""
    require_graded(master, out)
    with sole_use(out):
        store = Store(out, master)
        roster = store.roster()
        entries = enrol(store.hand_ins(), roster)
        results = {e.submission.student: store.load(e.submission) for e in entries}
        before = gradebook.stored_marks(covering(master, results.values()), out, {})
        return publish(master, store, entries, results, before, roster)


def publish(
    master: Master,
    store: Store,
    entries: list[Entry],
    results: Mapping[str, Result | None],
    before: Mapping[str, gradebook.Marks],
    roster: Roster | None,
) -> GradedLab:
    """Write the gradebook, the pages and the uploads. `before` has the earlier marks for code."""
    master = covering(master, results.values())
    folder, remarks = Folder(store.folder.parent), list[str]()
    entries = with_shared_variants(entries)
    grades = _grades(master, store, entries, results, folder, remarks)
    changes = gradebook.changes(master, before, grades)
    folder.write(gradebook.NAME, csv_text(gradebook.gradebook_rows(master, grades)))
    feedback = write_pages(folder, master, grades, changes, store.about["site"], roster)
    remarks += _summary(master, grades, changes, folder.root)
    remarks += write_import(folder, grades, roster) + feedback + folder.remarks()
    report = (folder.root / "report.html").resolve().as_uri()
    return GradedLab(master, grades, roster, [*remarks, f"Open {report}"])


def _grades(
    master: Master,
    store: Store,
    entries: list[Entry],
    results: Mapping[str, Result | None],
    folder: Folder,
    remarks: list[str],
) -> list[Grade]:
    """The grader's marks, then the markers', then overrides.csv, and only then the late penalty."""
    # Read afresh: the instructor may have been marking while the code ran.
    overrides = overriding.Overrides(folder.root, list(results), master.marks)
    judgements = Judgements(folder.root, master.name)
    rules = read_policy(master.path.parent).of(master.name)
    grades = [
        gradebook.combine(
            master,
            entry,
            results[entry.submission.student],
            overrides.by_student[entry.submission.student],
            judgements,
            lateness,
        )
        for entry, lateness in zip(
            entries, lateness_of(entries, rules, remarks), strict=True
        )
    ]
    to_mark = [
        (grade.student, name)
        for grade in grades
        if grade.submission.file
        for name in master.lab.written_questions
    ]
    if rows := overrides.with_rows_for(to_mark):
        folder.write(overriding.NAME, BOM + csv_text(rows))
    grades, totals = gradebook.with_totals(grades, store.totals())
    store.save_totals(totals)
    before = store.overridden()
    seen = {
        g.student: first_seen(
            before.get(g.student, {}), g.overrides, g.submission, g.result, g.reading
        )
        for g in grades
    }
    store.save_overridden(seen)
    return [gradebook.under_policy(held_if_changed(g, seen[g.student])) for g in grades]


def _summary(
    master: Master, grades: Sequence[Grade], changes: list[str], out: Path
) -> list[str]:
    counts = Counter(grade.status for grade in grades)
    remarks = [", ".join(f"{counts[s]} {s}" for s in STATUSES if counts[s]) + "."]
    remarks += [
        f"  {grade.status}: {grade.student} ({grade.reason})"
        for grade in sorted(grades, key=lambda grade: grade.status == GRADED)
        if grade.reason
    ]
    if late := [f"  {g.student}: −{g.penalty:g}" for g in grades if g.penalty]:
        remarks += [f"Late penalties: {len(late)}.", *late]
    if changes:
        remarks += [f"Marks that changed: {len(changes)}.", *(f"  {c}" for c in changes)]
    if zeros := sum(
        grade.marks.get(name) == 0 and not master.lab.practice[name].is_value
        for grade in grades
        for name in grade.zeros
    ):
        remarks.append(
            f"Attempts that earned nothing: {zeros}. One may be a single slip: "
            "report.html shows them, and `course mark` can re-mark them."
        )
    if unmarked := sum(len(grade.unmarked) for grade in grades):
        remarks.append(
            f"Written answers without a mark: {unmarked}. "
            f"Mark them with: course mark {master.name} --out {out}"
        )
    return remarks
