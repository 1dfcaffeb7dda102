"""Combine the grader's verdicts with the instructor's marks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from course.grading.marking.judgements import Judgements, Ruling, Subject, subject_id
from course.grading.marking.lateness import Lateness
from course.grading.marking.overrides import TOTAL, Override
from course.grading.reading.enrolment import Entry
from course.grading.reading.notebooks import definitions_of, with_helpers
from course.grading.reading.rosters import Person
from course.grading.reading.submissions import Submission, listed
from course.grading.reading.tables import as_text, number, read_table
from course.grading.reading.written import Reading, read_prose
from course.grading.releasing.masters import Master, digest_of
from course.grading.running.grader import Result
from lib.labs.judging import BLANK, MISTAKE, WRONG

NAME, FORMAT = "grades.csv", "v1"
STATUSES = GRADED, NEEDS_REVIEW, MISSING, EXCUSED = (
    "graded",
    "needs-review",
    "missing",
    "excused",
)

Marks = dict[str, float | None]


@dataclass(frozen=True)
class Grade:
    """One student's row. A mark of None was not given, which is not the same as zero."""

    submission: Submission
    people: list[Person]
    total: float | None
    max_total: float
    marks: Marks
    unmarked: list[str]
    """The written questions that the total still waits for."""
    result: Result | None
    reading: Reading
    overrides: dict[str, Override]
    remarks: list[str]
    subjects: dict[str, Subject]
    """For each question that the marking page can mark."""
    rulings: dict[str, Ruling]
    lateness: Lateness
    penalty: float = 0
    """The marks that were taken off the total."""

    @property
    def is_final(self) -> bool:
        """Whether the total may be sent out."""
        return self.total is not None and not self.unmarked

    @property
    def zeros(self) -> dict[str, str]:
        """The code of each attempt that earned nothing, with or without a diagnosis."""
        code = self.submission.notebook.code if self.submission.notebook else []
        return {
            name: "\n\n".join(with_helpers(name, code, self.marks))
            for name in _zeros(self.submission, self.result)
        }

    @property
    def is_excused(self) -> bool:
        """By the policy, or in Canvas."""
        return self.lateness.is_excused or any(one.is_excused for one in self.people)

    @property
    def student(self) -> str:
        """The student, as the gradebook names them."""
        return self.submission.student

    @property
    def status(self) -> str:
        """One of STATUSES."""
        if self.total is not None:
            return GRADED
        if self.is_excused:
            return EXCUSED
        return NEEDS_REVIEW if self.submission.file else MISSING

    @property
    def reason(self) -> str:
        """Why there is no total, and anything else that the instructor should know."""
        return "; ".join(filter(None, [self.submission.reason, *self.remarks]))


def combine(
    master: Master,
    entry: Entry,
    result: Result | None,
    overrides: dict[str, Override],
    judgements: Judgements,
    lateness: Lateness,
) -> Grade:
    """The total is the sum of the marks given so far, and is always out of the lab's full marks."""
    verdicts = result.verdicts if result else {}
    if result and master.common and not master.personal & verdicts.keys():
        master = master.common  # this student was given no variant
    work, code = entry.submission, master.lab.practice
    reading = read_prose(master, work, [n for n in verdicts if verdicts[n].status == BLANK])
    subjects = _subjects(master, work, result, reading)
    rulings = {name: judgements.ruling(subject) for name, subject in subjects.items()}
    marks: Marks = dict.fromkeys(master.marks) | _code_marks(master, result)
    marks |= {n: one.mark for n, one in rulings.items() if one.mark is not None}
    marks |= {
        name: one.mark
        for name, one in overrides.items()
        if one.mark is not None and name in master.marks
    }
    total, unmarked = None, []
    if all(marks[name] is not None for name in code):
        total = _sum(marks)
        unmarked = [name for name, mark in marks.items() if mark is None]
    remarks = [*entry.remarks, *reading.remarks]
    for name, ruling in rulings.items():
        if ruling.problem and overrides.get(name, Override()).mark is None:
            total = None
            remarks.append(f"{name} {ruling.problem}: see `course mark`")
        elif ruling.mark not in (None, marks[name]):
            remarks.append(
                f"overrides.csv sets {name}, in place of the {ruling.mark:g} in marks.json"
            )
    remarks += [
        f"overrides.csv has {row.comment} as the comment on {name}, and no mark"
        for name, row in overrides.items()
        if row.mark is None and number(row.comment) is not None
    ]
    if work.notebook and not result and not work.reason:
        remarks.append("its run did not finish: see `course grade`")
    text = "".join(cell.source for cell in work.notebook.cells) if work.notebook else ""
    if text and result and master.personal and not any(n in text for n in master.personal):
        remarks.append("lacks the questions of the variant that this student was given")
    if lateness.is_excused:
        remarks.append("excused by the policy")
    if others := [name for name in work.passed_over if name not in work.reason]:
        remarks.append(f"also handed in, and not graded: {listed(others)}")
    if work.recovered is not None:
        remarks.append("graded by an earlier version: give its file again to regrade it")
    full = float(sum(master.marks.values()))
    return Grade(
        work,
        entry.people,
        total,
        full,
        marks,
        unmarked,
        result,
        reading,
        overrides,
        remarks,
        subjects,
        rulings,
        lateness,
    )


def _subjects(
    master: Master, work: Submission, result: Result | None, reading: Reading
) -> dict[str, Subject]:
    subjects = {
        name: Subject(subject_id("diagnosis", name, one.mistake), name, master.marks[name])
        for name, one in (result.verdicts if result else {}).items()
        if one.status == MISTAKE and name in master.lab.practice
    }
    for name, code in _zeros(work, result).items():
        if name in master.lab.practice and name not in subjects:
            hidden, text = (
                subject_id(master.name, name, work.student),
                digest_of([code])[:16],
            )
            subjects[name] = Subject(hidden, name, master.marks[name], work=text)
    for name, question in master.lab.written_questions.items():
        if (answer := reading.answers.get(name)) is not None:
            hidden = subject_id(master.name, name, work.student)
            subjects[name] = Subject(
                hidden, name, question.marks, question.rubric, answer.digest
            )
    return subjects


def _zeros(work: Submission, result: Result | None) -> dict[str, str]:
    if work.notebook is None or result is None:
        return {}
    return {
        name: "\n\n".join(definitions_of(name, work.notebook.code))
        for name, one in result.verdicts.items()
        if one.status in (WRONG, MISTAKE) and not one.share
    }


def under_policy(grade: Grade) -> Grade:
    """Excuse a student, or take off the late penalty unless overrides.csv gives a `total`."""
    if grade.is_excused:
        return replace(grade, total=None, unmarked=[])
    late = grade.lateness
    if grade.total is None or not (late.doubt or late.percent):
        return grade
    if grade.overrides.get(TOTAL, Override()).mark is not None:
        remark = "no late penalty is taken from a total in overrides.csv"
        return replace(grade, remarks=[*grade.remarks, remark])
    if late.doubt:
        return replace(grade, total=None, remarks=[*grade.remarks, late.doubt])
    penalty = min(round(grade.max_total * late.percent / 100, 2), grade.total)
    return replace(grade, total=round(grade.total - penalty, 6), penalty=penalty)


def with_totals(
    grades: Sequence[Grade], seen: Mapping[str, list]
) -> tuple[list[Grade], dict[str, list]]:
    """Apply the `total` rows. One holds only while the marks are those that it was set over.

    `seen` has each row as it was first read, with the sum of the marks then. It is returned anew.
    """
    settled, now_seen = [], {}
    for grade in grades:
        row = grade.overrides.get(TOTAL, Override())
        if row.mark is None:
            settled.append(grade)
            continue
        now = _sum(grade.marks)
        *row_then, then = seen.get(grade.student, [None, None, None])
        if row_then != [row.mark, row.comment]:
            then = now
        now_seen[grade.student] = [row.mark, row.comment, then]
        total = row.mark if then == now else None
        remark = f"overrides.csv sets the total, in place of {now:g}"
        if total is None:
            remark = (
                f"the marks went from {then:g} to {now:g} after overrides.csv set the total to "
                f"{row.mark:g}: change that row's mark or comment, or delete it"
            )
        settled.append(
            replace(grade, total=total, unmarked=[], remarks=[*grade.remarks, remark])
        )
    return settled, now_seen


def gradebook_rows(master: Master, grades: Sequence[Grade]) -> list[list[object]]:
    """The contents of grades.csv."""
    ending = ["late", "days-late", "late-penalty", "reason", "file", "format"]
    rows: list[list[object]] = [
        ["student", "status", "total", "max_total", *master.marks, *ending]
    ]
    for grade in grades:
        work = grade.submission
        start = [grade.student, grade.status, grade.total, grade.max_total]
        late = (
            ["late", grade.lateness.days, grade.penalty]
            if grade.lateness.is_late
            else [""] * 3
        )
        rows.append(
            [
                *start,
                *map(grade.marks.get, master.marks),
                *late,
                grade.reason,
                work.file,
                FORMAT,
            ]
        )
    return rows


def read_gradebook(out: Path) -> dict[str, dict[str, str]]:
    """Each student's row in the grades.csv of the last run."""
    path, needed = out / NAME, {"student", "late", "reason", "file"}
    table = read_table(path, lambda row, _: needed <= set(row)) if path.exists() else None
    rows = (
        [dict(zip(table.header, row, strict=True)) for row in table.rows.values()]
        if table
        else []
    )
    return {re.sub(r"^'(?=\s*[=+@-])", "", row["student"]): row for row in rows}


def stored_marks(
    master: Master, out: Path, results: Mapping[str, Result | None]
) -> dict[str, Marks]:
    """The marks for code as last published, or else as last saved."""
    saved = {student: _code_marks(master, result) for student, result in results.items()}
    published = {
        student: {name: number(row.get(name, "")) for name in master.lab.practice}
        for student, row in read_gradebook(out).items()
    }
    return saved | published


def changes(
    master: Master, before: Mapping[str, Marks], grades: Sequence[Grade]
) -> list[str]:
    """A line for each student who had a mark for code, and now has another."""
    lines = []
    for grade in grades:
        old = before.get(grade.student, {})
        new = {name: grade.marks.get(name) for name in [*master.lab.practice, *old]}
        if changed := [n for n in old if as_text(old[n]) not in ("", as_text(new[n]))]:
            details = (
                f"{n} {as_text(old[n])} → {as_text(new[n]) or 'none'}" for n in changed
            )
            lines.append(
                f"{grade.student}: {_sum(old):g} → {_sum(new):g} for code ({', '.join(details)})"
            )
    return lines


def _code_marks(master: Master, result: Result | None) -> Marks:
    verdicts = result.verdicts if result else {}
    return {
        name: float(verdicts[name].marks(question.marks))
        for name, question in master.lab.practice.items()
        if name in verdicts
    }


def _sum(marks: Marks) -> float:
    return round(float(sum(mark or 0 for mark in marks.values())), 6)
