"""When each hand-in came, and what the policy takes off for it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar

from course.errors import CourseError
from course.grading.marking.policy import NAME, ON_TIME, LabPolicy
from course.grading.reading.enrolment import Entry
from course.grading.reading.tables import simplified

Value = TypeVar("Value")


@dataclass(frozen=True)
class Lateness:
    """One student's deadline, and how they met it."""

    due: datetime | None = None
    is_extended: bool = False
    is_excused: bool = False
    handed_in: datetime | None = None
    is_late: bool = False
    days: int | None = None
    """A day that has begun counts. None if the time is not known."""
    percent: float = 0
    doubt: str = ""
    """Why the penalty cannot be worked out. Until it can, there is no grade."""


def lateness_of(
    entries: Sequence[Entry], rules: LabPolicy, remarks: list[str]
) -> list[Lateness]:
    """The time is the policy's, or else the Moodle worksheet's. Canvas says only LATE."""
    extensions = _by_student(rules.extensions, entries, remarks)
    stated = _by_student(rules.handed_in, entries, remarks)
    excused = _by_student(dict.fromkeys(rules.excused, True), entries, remarks)
    has_penalty = bool(rules.late.percent or rules.late.percent_per_day)
    has_record = any(map(_is_on_record, entries))
    if has_penalty and rules.due and not has_record:
        remarks.append(
            f"These files carry no times, so they count as on time unless {NAME} has them "
            "under handed_in."
        )
    found = []
    for entry in entries:
        student, is_late = entry.submission.student, entry.submission.late
        due, time = extensions.get(student, rules.due), stated.get(student, _time(entry))
        days, doubt = None, ""
        if due and time and entry.submission.file:
            is_late = time - due > timedelta(minutes=rules.late.grace_minutes)
            days = math.ceil((time - due) / timedelta(days=1)) if is_late else 0
        if has_penalty and entry.submission.file and student not in stated:
            doubt = _doubt(entry, rules, days, student in extensions, has_record)
        percent = rules.late.percent + rules.late.percent_per_day * (days or 0)
        percent = min(percent, rules.late.at_most_percent) if is_late else 0
        # One member's excuse is not the team's. The gradebook over all labs applies it.
        flags = student in extensions, student in excused and len(entry.people) < 2
        found.append(Lateness(due, *flags, time, is_late, days, percent, doubt))
    return found


def _time(entry: Entry) -> datetime | None:
    return max(filter(None, (person.submitted for person in entry.people)), default=None)


def _is_on_record(entry: Entry) -> bool:
    """Whether Canvas or Moodle has said if this student was late."""
    work = entry.submission
    from_canvas = work.lms_name and any(not one.is_in_moodle for one in entry.people)
    return bool(_time(entry) or work.upload or from_canvas)


def _doubt(
    entry: Entry, rules: LabPolicy, days: int | None, is_extended: bool, has_record: bool
) -> str:
    give = f"give the time, or “{ON_TIME}”, under handed_in in {NAME}"
    if days and not is_extended and any(person.has_extension for person in entry.people):
        return f"Moodle shows an extension that {NAME} lacks: add it under extensions"
    if days is None and entry.submission.late:
        if not rules.due and rules.late.percent_per_day:
            return f"late, and {NAME} has no due date for this lab"
        if rules.late.percent_per_day or rules.late.grace_minutes or is_extended:
            return f"late, but the download does not say by how much: {give}"
    if rules.due and has_record and not _is_on_record(entry):
        return f"unlike the others, this hand-in has no time on record: {give}"
    return ""


def _by_student(
    values: Mapping[str, Value], entries: Sequence[Entry], remarks: list[str]
) -> dict[str, Value]:
    """The policy may use a student's name in grades.csv, or any that the roster has for them."""
    found: dict[str, Value] = {}
    for who, value in values.items():
        students = [e.submission.student for e in entries if e.submission.student == who]
        students = students or [
            entry.submission.student
            for entry in entries
            if simplified(who) in _names(entry)
        ]
        if len(students) > 1:
            raise CourseError(f"{NAME}: {who!r} could be {' or '.join(students)}.")
        if not students and any(entry.people for entry in entries):
            raise CourseError(
                f"{NAME}: {who!r} is not in the roster. Use their login, email, id or name."
            )
        if not students:
            remarks.append(f"{NAME} names {who!r}, but no hand-in has that name.")
        elif found.setdefault(students[0], value) != value:
            raise CourseError(f"{NAME} has two different entries for {students[0]}.")
    return found


def _names(entry: Entry) -> set[str]:
    work = entry.submission
    names = {work.student, work.lms_name, work.lms_id}
    for person in entry.people:
        names |= {person.student, *person.aliases}
    return set(map(simplified, names)) - {""}
