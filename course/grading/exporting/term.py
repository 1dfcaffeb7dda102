"""`course gradebook`: one table over all the labs, and the file that Canvas or Moodle imports."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import combinations
from pathlib import Path

from course.errors import CourseError
from course.grading.exporting.files import Folder
from course.grading.exporting.outputs import GradedLab, republish
from course.grading.marking.gradebook import FORMAT, Grade, read_gradebook
from course.grading.marking.policy import Policy, read_policy
from course.grading.marking.store import stored_about
from course.grading.reading.rosters import Person, Roster
from course.grading.reading.submissions import listed
from course.grading.reading.tables import BOM, as_text, csv_text, number, simplified
from course.grading.releasing.masters import instructor_folder, load_master

NAME = "gradebook.csv"


@dataclass(frozen=True)
class Standing:
    """A student's share of one lab's marks. Without one they are excused, or it is not final."""

    share: float | None = None
    note: str = ""
    is_excused: bool = False


@dataclass
class Student:
    """A row of the table."""

    name: str
    person: Person | None
    labs: dict[str, Standing] = field(default_factory=dict)


def write_gradebook(folders: Sequence[Path], out: Path) -> list[str]:
    """Bring each lab's folder up to date, and combine them. Returns what to tell the user."""
    policy, places = read_policy(instructor_folder()), _by_lab(folders)
    if stored_about(out):
        raise CourseError(f"{out} holds one lab's results. Use another --out.")
    if policy.labs and (unlisted := places.keys() - policy.labs.keys()):
        raise CourseError(
            f"policy.yml does not list {min(unlisted)} under labs. Add it, with weight: 0 "
            "if it does not count."
        )
    order = [name for name in policy.labs or places if name in places]
    before = {name: read_gradebook(places[name]) for name in order}
    labs = [republish(load_master(name), places[name]) for name in order]
    roster, folder = (
        next((lab.roster for lab in labs[::-1] if lab.roster), None),
        Folder(out),
    )
    students = _students(labs, roster, policy)
    rows: list[list[object]] = [
        ["student", *order, "percent", "dropped", "notes", "format"]
    ]
    final, waiting = [], []
    for student in students:
        percent, dropped = course_percent(student.labs, policy)
        marks = [_cell(student.labs[name]) for name in order]
        notes = "; ".join(
            f"{n}: {one.note}" for n in order if (one := student.labs[n]).note
        )
        rows.append([student.name, *marks, percent, " ".join(dropped), notes, FORMAT])
        if percent is None:
            waiting.append(f"  {student.name} ({notes or 'no lab counts'})")
        elif student.person:
            final.append((student.person, percent))
    folder.write(NAME, BOM + csv_text(rows))

    remarks = [
        f"{out / NAME} has {len(students)} students and the labs {', '.join(order)}."
    ]
    if changed := [name for name in order if read_gradebook(places[name]) != before[name]]:
        remarks.append(
            f"Brought up to date, so upload their own files again: {', '.join(changed)}."
        )
    to_come = [
        name for name, lab in policy.labs.items() if lab.weight and name not in places
    ]
    if to_come:
        remarks.append(f"Not graded yet, and so not counted: {', '.join(to_come)}.")
    if waiting:
        remarks += [f"Without a percentage, and not imported: {len(waiting)}.", *waiting]
    title = "Labs so far" if to_come else "Labs total"
    return remarks + _write_import(folder, roster, title, final) + folder.remarks()


def course_percent(
    labs: dict[str, Standing], policy: Policy
) -> tuple[float | None, list[str]]:
    """The weighted mean, without the labs whose dropping helps most. One droppable lab stays."""
    weights = {n: policy.of(n).weight for n in labs if not labs[n].is_excused}
    shares = {name: labs[name].share for name, weight in weights.items() if weight}
    if not shares or None in shares.values():
        return None, []

    def mean_without(dropped: Sequence[str]) -> float:
        kept = [name for name in shares if name not in dropped]
        earned = sum(weights[name] * (shares[name] or 0) for name in kept)
        return 100 * earned / sum(weights[name] for name in kept)

    droppable = [name for name in shares if not policy.of(name).never_dropped]
    most = min(policy.drop_lowest, max(len(droppable) - 1, 0))
    # Dropping fewer can be better: beside a poor exam that must stay, every lab raises the mean.
    choices = (
        one for count in range(most, -1, -1) for one in combinations(droppable, count)
    )
    best = max(choices, key=lambda dropped: round(mean_without(dropped), 9))
    return round(mean_without(best), 2), list(best)


def _by_lab(folders: Sequence[Path]) -> dict[str, Path]:
    places: dict[str, Path] = {}
    for folder in folders:
        found = [one for one in (folder, *sorted(folder.glob("*"))) if stored_about(one)]
        if not found:
            raise CourseError(f"{folder} holds no results of `course grade`.")
        for path in found:
            lab = stored_about(path)["lab"]
            if not places.setdefault(lab, path).samefile(path):
                raise CourseError(
                    f"Both {places[lab]} and {path} hold the {lab} lab. Name one folder a lab."
                )
    return places


def _students(
    labs: list[GradedLab], roster: Roster | None, policy: Policy
) -> list[Student]:
    """Someone who is in one lab's class and not in another's is in the table too."""
    students: dict[str, Student] = {}
    for lab in labs:
        name = lab.master.name
        of_groups = {
            g.student
            for g in lab.grades
            if lab.roster and lab.roster.is_canvas_group(g.submission)
        }
        stated = policy.of(name).groups
        has_groups = bool(of_groups) if stated is None else stated
        for grade in lab.grades:
            people: Sequence[Person | None] = grade.people or _guessed(grade, lab, roster)
            for person in people or [None]:
                key = _identity(person) if person else f"file {grade.student.casefold()}"
                called = person.student if person else grade.student
                student = students.setdefault(key, Student(called, person))
                if person and person.is_in_moodle:
                    student.name = person.name
                elif grade.people and grade.submission.lms_name and not has_groups:
                    student.name = grade.student  # as in the lab's own files
                standing = _standing(grade, lab, has_groups)
                if name in student.labs:
                    standing = Standing(
                        note="two rows of its grades.csv could be this student"
                    )
                student.labs[name] = standing
    for lab in labs:
        rules = policy.of(lab.master.name)
        excused = set(map(simplified, rules.excused))
        for student in students.values():
            person = student.person
            names = {simplified(student.name)}
            names |= {simplified(person.student), *person.aliases} if person else set()
            absent = Standing(note="not in this lab's roster: grade it with a newer one")
            if names & excused:
                student.labs[lab.master.name] = Standing(is_excused=True)
            elif not lab.roster:
                ends = [
                    t for who, t in rules.extensions.items() if simplified(who) in names
                ]
                absent = _missing(max(ends, default=rules.due))
            student.labs.setdefault(lab.master.name, absent)
    return sorted(students.values(), key=lambda student: student.name.casefold())


def _guessed(grade: Grade, lab: GradedLab, roster: Roster | None) -> list[Person]:
    """For a lab that had no roster. Another Moodle assignment's numbers are of no use here."""
    work = grade.submission
    if lab.roster or not roster:
        return []
    if roster.system == "moodle" and work.lms_name:
        work = replace(work, student=work.lms_name, lms_name="")
    return roster.owners(work)


def _identity(person: Person) -> str:
    if person.is_in_moodle:
        return f"moodle {(person.email or person.name).casefold()}"
    return f"canvas {person.lms_id}"


def _standing(grade: Grade, lab: GradedLab, has_groups: bool) -> Standing:
    if grade.is_excused:
        return Standing(is_excused=True)
    if grade.total is not None and grade.is_final:
        note = f"late penalty of {grade.penalty:g}" if grade.penalty else ""
        return Standing(grade.total / grade.max_total, note)
    if grade.total is not None:
        return Standing(note=f"{listed(grade.unmarked)} has no mark")
    if grade.submission.file:
        return Standing(note=f"needs review, {grade.reason}")
    recorded = number(grade.people[0].grade) if grade.people else None
    if has_groups and recorded is not None and lab.roster and lab.roster.maximum:
        return Standing(recorded / lab.roster.maximum, "their group's grade, from Canvas")
    if has_groups:
        return Standing(
            note="may be in a group: import the lab, and grade with a new export, "
            "or give it groups: false in policy.yml"
        )
    if recorded:
        return Standing(
            note="no hand-in, but a grade in the roster: give a total in overrides.csv"
        )
    return _missing(grade.lateness.due)


def _missing(due: datetime | None) -> Standing:
    if due and due > datetime.now():
        return Standing(note=f"not due until {due:%Y-%m-%d %H:%M}")
    return Standing(0.0, "missing")


def _cell(standing: Standing) -> object:
    if standing.share is None:
        return "excused" if standing.is_excused else ""
    return 100 * standing.share


def _write_import(
    folder: Folder, roster: Roster | None, title: str, final: list[tuple[Person, float]]
) -> list[str]:
    """Both make a new column out of 100. Moodle's gradebook knows a student by their email."""
    name = f"{roster.system}-import.csv" if roster else ""
    for stale in {"canvas-import.csv", "moodle-import.csv"} - {name}:
        folder.retire(stale)
    if roster is None:
        return ["No lab was graded with --roster, so there is no file to import."]
    is_moodle = roster.system == "moodle"
    final = [pair for pair in final if pair[0].is_in_moodle == is_moodle]
    rows: list[list[str]]
    if is_moodle:
        rows = [["Email address", "Full name", title]]
        rows += [
            [person.email, person.name, as_text(percent).replace(".", roster.decimal_mark)]
            for person, percent in final
            if person.email
        ]
    else:
        identity = roster.header[:-1]
        rows = [[*identity, title], ["Points Possible", *[""] * (len(identity) - 1), "100"]]
        current = {person.lms_id: person.cells[:-1] for person in roster.people}
        rows += [
            [*current[person.lms_id], as_text(percent)]
            for person, percent in final
            if person.lms_id in current
        ]
    folder.write(name, csv_text(rows))
    count = len(rows) - (1 if is_moodle else 2)
    remarks = [f"{folder.root / name} has {count} grades for “{title}”, out of 100."]
    if count < len(final):
        cause = "no email in the worksheet" if is_moodle else "left the newest roster"
        remarks.append(f"  left out ({cause}): {len(final) - count}")
    return remarks
