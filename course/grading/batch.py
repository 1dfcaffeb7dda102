"""`course grade`: from a pile of submissions to a gradebook."""

import threading
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from course.cores import usable_cores
from course.errors import CourseError
from course.grading.exporting.outputs import publish, sole_use
from course.grading.marking import gradebook
from course.grading.marking import overrides as overriding
from course.grading.marking.judgements import Judgements
from course.grading.marking.lateness import lateness_of
from course.grading.marking.policy import read_policy
from course.grading.marking.resubmissions import first_seen
from course.grading.marking.store import Store, stored_about
from course.grading.reading.enrolment import Entry, enrol, merged
from course.grading.reading.notebooks import Ungradable
from course.grading.reading.rosters import Person, Roster
from course.grading.reading.submissions import Submission, read_submissions
from course.grading.reading.written import read_prose
from course.grading.releasing.masters import Master
from course.grading.releasing.variants import Recipients, covering, with_all_questions
from course.grading.running.grader import Key, mark
from course.grading.running.sandbox import CannotStart, Limits, require_sandbox


def grade_class(
    master: Master,
    source: Path | None,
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
    if source is None and not stored_about(out):
        raise CourseError(f"Nothing has been graded into {out} yet. Name the submissions.")
    if source and out.resolve() == source.resolve():
        raise CourseError("--out must not be the folder of submissions itself.")
    limits = require_sandbox(limits, [master.path, source or out, out])
    seed = master.seed(seed)
    recipients = Recipients.read(master, seed)
    with sole_use(out):
        store = Store(out, master)
        store.start_run(seed, limits, site)
        remarks = store.remarks
        if not roster and (roster := store.roster()):
            remarks.append("The roster is the one that was last given with --roster.")
        asked = with_all_questions(master) if recipients.roster.people else master
        entries = _take_in(asked, source, out, store, roster, forget, remarks)
        submissions = [entry.submission for entry in entries]
        outdated = {one.student: store.outdated(one) for one in submissions}
        before = gradebook.stored_marks(covering(master, outdated.values()), out, outdated)
        results = {one.student: store.load(one) for one in submissions}
        waiting = [one for one in submissions if one.notebook and not results[one.student]]
        if reused := sum(map(bool, results.values())):
            remarks.append(f"Results kept from an earlier run: {reused}.")
        if waiting:
            failures = _mark_all(recipients, waiting, store, limits, jobs, out)
            results |= {one.student: store.load(one) for one in waiting}
            entries = [
                replace(e, submission=failures.get(e.submission.student, e.submission))
                for e in entries
            ]
        return remarks + publish(master, store, entries, results, before, roster).remarks


def _take_in(
    master: Master,
    source: Path | None,
    out: Path,
    store: Store,
    roster: Roster | None,
    forget: Collection[str],
    remarks: list[str],
) -> list[Entry]:
    """The whole class. Nothing is stored until the roster, the marks and the policy are checked."""
    earlier = store.hand_ins()
    if unknown := set(forget) - {one.student for one in earlier}:
        raise CourseError(f"--forget: {out} has no hand-in from {min(unknown)!r}.")
    earlier = [one for one in earlier if one.student not in forget]
    canvas = roster if roster and roster.system == "canvas" else None
    known: list[Submission | Person] = [*earlier, *(canvas.people if canvas else [])]
    new = (
        []
        if source is None
        else read_submissions(
            source,
            master.name,
            master.lab.practice,
            canvas_names=bool(canvas),
            leave_out=[out, roster.path] if roster else [out],
            students=[one.student for one in known],
        )
    )
    submissions = merged(earlier, new, roster, remarks if source else [])
    if not submissions:
        raise CourseError(
            f"That would leave {out} with no hand-ins. Delete the folder instead."
        )
    entries = enrol(submissions, roster)
    given = overriding.Overrides(out, [e.submission.student for e in entries], master.marks)
    Judgements(out, master.name)
    rules = read_policy(master.path.parent).of(master.name)
    lateness_of(entries, rules, [])
    for one in filter(store.is_resubmitted, submissions):
        timing = " Check that its time of hand-in is the new one." if rules.due else ""
        remarks.append(f"{one.student} has a new notebook.{timing}")
    seen = store.overridden()
    for (
        old
    ) in earlier:  # a row that was typed since the last run is for the notebook of that run
        if old.notebook and old not in submissions and old.student in given.by_student:
            rows, reading = given.by_student[old.student], read_prose(master, old)
            known_rows = seen.get(old.student, {})
            seen[old.student] = first_seen(
                known_rows, rows, old, store.outdated(old), reading
            )
    store.save_overridden(seen)
    store.keep(submissions, roster)
    return entries


def _mark_all(
    recipients: Recipients,
    waiting: list[Submission],
    store: Store,
    limits: Limits,
    jobs: int | None,
    out: Path,
) -> dict[str, Submission]:
    """Save a result for each submission. Those that get none come back with the reason."""
    cancelled, failures = threading.Event(), dict[str, Submission]()
    keys: dict[str, Key] = {}
    for one in waiting:  # before any thread starts, since a master runs in its own folder
        earlier = None if store.is_resubmitted(one) else store.outdated(one)
        try:
            keys[one.student] = recipients.key_for(one, earlier)
        except Ungradable as error:
            failures[one.student] = replace(one, reason=str(error))
    waiting = [one for one in waiting if one.student in keys]

    def work(submission: Submission) -> None:
        assert submission.notebook
        key = keys[submission.student]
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
