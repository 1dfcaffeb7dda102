"""`course grade`: from a pile of submissions to a gradebook."""

import threading
from collections import Counter
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue

from filelock import FileLock, Timeout
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from course.cores import usable_cores
from course.errors import CourseError
from course.grading import gradebook
from course.grading import overrides as overriding
from course.grading.enrolment import Entry, enrol, merged
from course.grading.exports import write_import
from course.grading.files import Folder
from course.grading.gradebook import GRADED, STATUSES, Grade
from course.grading.marking import Key, Result, mark
from course.grading.masters import Master
from course.grading.notebooks import Ungradable
from course.grading.reports import write_pages
from course.grading.rosters import Person, Roster
from course.grading.sandbox import CannotStart, Limits, require_sandbox
from course.grading.store import Store
from course.grading.submissions import Submission, read_submissions
from course.grading.tables import csv_text

BOM = "\ufeff"  # without it, Excel misreads accented names


def grade_class(
    master: Master,
    source: Path,
    out: Path,
    *,
    roster: Roster | None = None,
    forget: Collection[str] = (),
    seed: str | None = None,
    site: str = "",
    limits: Limits = Limits(),  # noqa: B008  (it is frozen)
    jobs: int | None = None,
) -> list[str]:
    """Add `source` to the class in `out`, grade what has no result, and write all the outputs.

    Returns what to tell the user.
    """
    if out.resolve() == source.resolve():
        raise CourseError("--out must not be the folder of submissions itself.")
    require_sandbox(limits, [master.path, source, out])
    seed = master.seed(seed)
    (out / "results").mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / "results/.lock", timeout=0):
            store = Store(out, master, seed, limits)
            remarks = store.remarks
            if not roster and (roster := store.roster()):
                remarks.append("The roster is the one that was last given with --roster.")
            entries = _take_in(master, source, out, store, roster, forget, remarks)
            submissions = [entry.submission for entry in entries]
            before = gradebook.stored_marks(
                master, out, {one.student: store.outdated(one) for one in submissions}
            )
            results = {one.student: store.load(one) for one in submissions}
            waiting = [
                one for one in submissions if one.notebook and not results[one.student]
            ]
            if reused := sum(map(bool, results.values())):
                remarks.append(f"Results kept from an earlier run: {reused}.")
            if waiting:
                failures = _mark_all(master.key(seed), waiting, store, limits, jobs, out)
                results |= {one.student: store.load(one) for one in waiting}
                entries = [
                    replace(e, submission=failures.get(e.submission.student, e.submission))
                    for e in entries
                ]
            folder = Folder(out)
            grades = _with_overrides(master, entries, results, store, folder)
            changes = gradebook.changes(master, before, grades)
            return remarks + _publish(master, grades, changes, folder, site, roster)
    except Timeout:
        raise CourseError(
            f"Another run is grading into {out}. Wait for it to end."
        ) from None


def _take_in(
    master: Master,
    source: Path,
    out: Path,
    store: Store,
    roster: Roster | None,
    forget: Collection[str],
    remarks: list[str],
) -> list[Entry]:
    """The whole class. Nothing is stored until the roster and overrides.csv have been checked."""
    earlier = store.hand_ins()
    if unknown := set(forget) - {one.student for one in earlier}:
        raise CourseError(f"--forget: {out} has no hand-in from {min(unknown)!r}.")
    earlier = [one for one in earlier if one.student not in forget]
    canvas = roster if roster and roster.system == "canvas" else None
    known: list[Submission | Person] = [*earlier, *(canvas.people if canvas else [])]
    new = read_submissions(
        source,
        master.name,
        master.lab.practice,
        canvas_names=bool(canvas),
        leave_out=[out, roster.path] if roster else [out],
        students=[one.student for one in known],
    )
    submissions = merged(earlier, new, roster, remarks)
    entries = enrol(submissions, roster)
    given = overriding.Overrides(out, [e.submission.student for e in entries], master.marks)
    for one in filter(store.is_resubmitted, submissions):
        is_marked = any(o.mark is not None for o in given.by_student[one.student].values())
        advice = ": look again at their rows in overrides.csv" if is_marked else ""
        remarks.append(f"{one.student} has a new notebook{advice}.")
    store.keep(submissions, roster)
    return entries


def _mark_all(
    key: Key,
    waiting: list[Submission],
    store: Store,
    limits: Limits,
    jobs: int | None,
    out: Path,
) -> dict[str, Submission]:
    """Save a result for each submission. Those that get none come back with the reason."""
    cancelled, failures = threading.Event(), {}

    def work(submission: Submission) -> None:
        assert submission.notebook
        try:
            store.save(submission, mark(key, submission.notebook, limits, cancelled))
            return
        except Ungradable as error:
            reason = str(error)
        except CannotStart as error:
            reason = f"its sandbox did not start ({error}); grade again"
        except (
            ArithmeticError,
            LookupError,
            RecursionError,
            TypeError,
            ValueError,
        ) as error:
            reason = f"the grader failed on it with {type(error).__name__}"
        failures[submission.student] = replace(submission, reason=reason)

    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    pool = ThreadPoolExecutor(jobs or usable_cores())
    # Ctrl-C inside `as_completed` can surface as a RuntimeError from its lock.
    finished: SimpleQueue[Future[None]] = SimpleQueue()
    try:
        with Progress(*columns, console=console) as progress:
            task = progress.add_task("Grading", total=len(waiting))
            for one in waiting:
                pool.submit(work, one).add_done_callback(finished.put)
            for _ in waiting:
                finished.get().result()
                progress.advance(task)
    except KeyboardInterrupt:
        raise CourseError(
            f"Interrupted. What was graded is saved in {out}: the same command resumes."
        ) from None
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
    return failures


def _with_overrides(
    master: Master,
    entries: list[Entry],
    results: dict[str, Result | None],
    store: Store,
    folder: Folder,
) -> list[Grade]:
    # Read afresh: the instructor may have been marking while the code ran.
    overrides = overriding.Overrides(folder.root, list(results), master.marks)
    to_mark = [
        (entry.submission.student, name)
        for entry in entries
        if entry.submission.file
        for name in master.lab.written_questions
    ]
    if rows := overrides.with_rows_for(to_mark):
        folder.write(overriding.NAME, BOM + csv_text(rows))
    grades = [
        gradebook.combine(master, entry, results[student], overrides.by_student[student])
        for entry, student in zip(entries, results, strict=True)
    ]
    grades, totals = gradebook.with_totals(grades, store.totals())
    store.save_totals(totals)
    return grades


def _publish(
    master: Master,
    grades: list[Grade],
    changes: list[str],
    folder: Folder,
    site: str,
    roster: Roster | None,
) -> list[str]:
    folder.write(gradebook.NAME, csv_text(gradebook.gradebook_rows(master, grades)))
    write_pages(folder, master, grades, changes, site)

    counts = Counter(grade.status for grade in grades)
    remarks = [", ".join(f"{counts[s]} {s}" for s in STATUSES if counts[s]) + "."]
    remarks += [
        f"  {grade.status}: {grade.student} ({grade.reason})"
        for grade in sorted(grades, key=lambda grade: grade.status == GRADED)
        if grade.reason
    ]
    if changes:
        remarks += [
            f"Marks that changed: {len(changes)}.",
            *(f"  {one}" for one in changes),
        ]
    if unmarked := sum(len(grade.unmarked) for grade in grades):
        remarks.append(
            f"Written answers without a mark: {unmarked}. Read them in marking.html, "
            "put the marks in overrides.csv, and run this command again."
        )
    remarks += write_import(folder, grades, roster)
    report = (folder.root / "report.html").resolve().as_uri()
    return [*remarks, *folder.remarks(), f"Open {report}"]
