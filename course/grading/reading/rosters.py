"""Canvas's gradebook and Moodle's grading worksheet: who is in the class, and whose a hand-in is."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from course.errors import CourseError
from course.grading.reading.naming import ANONYMOUS
from course.grading.reading.submissions import Submission
from course.grading.reading.tables import Row, Table, number, read_table, simplified

CANVAS_IDENTITY = [
    "Student",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Section",
]
CANVAS_ASSIGNMENT = re.compile(r"(.+) \(\d+\)")
GROUP_WORD = re.compile(r"team|group|\d")
EMAIL = re.compile(r"[^\s@]+@[^\s@]+")
# "Participant 12", in any language.
MOODLE_IDENTIFIER = re.compile(r"[^\d,;\t|]+?(\d+)")
# As Moodle's British and American English write it, after the day of the week.
MOODLE_TIMES = [
    f"%A, {day}, {clock}"
    for day in ("%d %B %Y", "%B %d, %Y")
    for clock in ("%I:%M %p", "%H:%M")
]
MOODLE_MAXIMUM = re.compile(r"\d+[.,]\d+")


@dataclass(frozen=True)
class Person:
    """A row of the roster."""

    lms_id: str
    name: str
    student: str
    aliases: frozenset[str]
    """Simplified names, logins and numbers, by which a plain file may be called."""
    cells: Row
    """The row as it goes into the import file, before its grade is filled in."""
    grade: str = ""
    """What the system had when the roster was downloaded."""
    late: bool = False
    team: str = ""
    is_in_moodle: bool = False
    email: str = ""
    """Moodle numbers its participants anew for each assignment, so this is who they are."""
    submitted: datetime | None = None
    has_extension: bool = False

    @property
    def is_excused(self) -> bool:
        """Canvas's EX, which any imported number would overwrite."""
        return self.grade.casefold() in ("ex", "excused")


@dataclass(frozen=True)
class Roster:
    """The class, and the shape of the file that its system imports."""

    path: Path
    system: str
    people: list[Person]
    header: Row
    grade_column: int
    maximum: float | None
    """What the assignment is out of. None if the import will create it."""
    decimal_mark: str = "."
    modified_column: int | None = None
    """Moodle's “Last modified (grade)”, if the worksheet is in English."""
    column: str | None = None
    """The grade's column, as the user named it."""

    def owners(self, one: Submission) -> list[Person]:
        """The person behind a submission, a Moodle team's members, or nobody if it is unclear."""
        if not one.lms_name:  # a plain file, or else the folder that it is in
            for name in (one.student, one.student.partition("/")[0]):
                if len(found := self._index.get(simplified(name), [])) == 1:
                    return found
            return []
        # A team's folder has the group's number, which may also be some participant's.
        if team := self._index.get(f"team {simplified(one.lms_name)}"):
            return team
        found = self._index.get(f"#{one.lms_id}", [])
        if self.system == "moodle":
            return [person for person in found if _is_called(person, one.lms_name)]
        return found

    def is_canvas_group(self, one: Submission) -> bool:
        """Canvas gives a group's file the group's name, and the id of one member."""
        return self.system == "canvas" and any(
            one.lms_name not in ("", ANONYMOUS) and not _may_be_called(person, one.lms_name)
            for person in self.owners(one)
        )

    @cached_property
    def _index(self) -> dict[str, list[Person]]:
        index: dict[str, list[Person]] = {}
        for person in self.people:
            team = [f"team {simplified(person.team)}"] if simplified(person.team) else []
            for key in {
                f"#{person.lms_id}",
                simplified(person.student),
                *person.aliases,
                *team,
            }:
                index.setdefault(key, []).append(person)
        return index


def _is_called(person: Person, name: str) -> bool:
    """A site may add a login or a group to the name in a file's name, or leave out a part."""
    theirs, ours = (set(re.findall(r"\w+", one.casefold())) for one in (name, person.name))
    return simplified(name) in person.aliases or theirs <= ours or ours <= theirs


def _may_be_called(person: Person, name: str) -> bool:
    """Canvas joins a name's parts. One may have changed, or lost its accents or accented letters."""
    if _is_called(person, name):
        return True
    joined, parts = _unaccented(name), re.split(r"[\s,-]+", person.name)
    forms = {
        form
        for part in parts
        for form in (_unaccented(part), simplified(part.encode("ascii", "ignore").decode()))
        if len(form) > 1
    }
    return not GROUP_WORD.search(joined) and any(
        joined.startswith(form) or joined.endswith(form) for form in forms
    )


def _unaccented(text: str) -> str:
    return simplified(unicodedata.normalize("NFKD", text))


def read_roster(path: Path, lab: str, column: str | None = None) -> Roster:
    """Either kind of roster. `column` names the one that takes the grade."""
    if table := read_table(path, _is_canvas_header, _is_canvas_row):
        roster = _canvas(path, table, lab, column)
    elif table := read_table(path, _is_moodle_header, _is_moodle_row):
        roster = _moodle(path, table, column)
    else:
        raise CourseError(
            f"{path} is neither Canvas's gradebook (with the columns Student and ID) nor "
            "Moodle's grading worksheet (with Identifier). Moodle's gradebook export will not "
            "do: download the worksheet from the assignment."
        )
    if not roster.people:
        raise CourseError(f"{path} lists no students.")
    lms_id, count = Counter(person.lms_id for person in roster.people).most_common(1)[0]
    if count > 1:
        raise CourseError(f"{path} lists the id {lms_id} {count} times.")
    return replace(roster, column=column)


def _is_canvas_header(row: Row, _: Row) -> bool:
    names = set(map(simplified, row))
    return "id" in names and bool(names & {"student", "lastname", "sisloginid"})


def _is_canvas_row(row: Row) -> bool:
    return len(row) >= 6 and any(cell.isdigit() for cell in row[1:3])


def _is_moodle_row(row: Row) -> bool:
    return len(row) >= 6 and bool(re.fullmatch(r"Participant \d+", row[0]))


def _is_moodle_header(row: Row, below: Row) -> bool:
    if "identifier" in map(simplified, row):
        return True
    return (
        sum(map(bool, row)) >= 6
        and not any(map(MOODLE_MAXIMUM.fullmatch, row))
        and any(map(MOODLE_MAXIMUM.fullmatch, below))
        and bool(MOODLE_IDENTIFIER.fullmatch(below[0]))
    )


def _canvas(path: Path, table: Table, lab: str, column: str | None) -> Roster:
    spellings = ["LastName", "FirstName", *CANVAS_IDENTITY]
    places = {name: i for name in spellings if (i := table.column(name)) is not None}
    naming = [places[name] for name in spellings[:3] if name in places] or [0]
    identity = {name: places[name] for name in CANVAS_IDENTITY[1:] if name in places}
    target = _canvas_assignment(path, table, lab, column)
    people, maximum = [], None
    for line, row in table.rows.items():
        name, lms_id = ", ".join(row[i] for i in naming), row[places["ID"]]
        if simplified(name) == "pointspossible":
            maximum = None if target is None else number(row[target])
        elif re.fullmatch(r"\d+(\.0+)?", lms_id):
            lms_id = lms_id.partition(".")[0]
            others = [lms_id, *(row[i] for key, i in identity.items() if "ID" in key)]
            cells = [name, lms_id, *[row[i] for i in identity.values()][1:], ""]
            if simplified(name) not in ("studenttest", "teststudent"):
                student = f"{simplified(name)}_{lms_id}"
                grade, aliases = (
                    "" if target is None else row[target],
                    _aliases(name, others),
                )
                people.append(Person(lms_id, name, student, aliases, cells, grade))
        elif lms_id:
            raise CourseError(
                f"{path}, row {line}: the ID {lms_id!r} is not a whole number."
            )
    if target is not None and not maximum:
        raise CourseError(
            f"{path} gives no Points Possible for {table.header[target]!r}. "
            "Set the assignment's points in Canvas, and export the gradebook again."
        )
    title = f"{lab} lab" if target is None else table.header[target]
    header = ["Student", *identity, title]
    return Roster(path, "canvas", people, header, len(header) - 1, maximum)


def _canvas_assignment(
    path: Path, table: Table, lab: str, column: str | None
) -> int | None:
    """The lab's column, or None if it has none. A guess could overwrite other grades."""
    titles = {
        i: simplified(found[1])
        for i, name in enumerate(table.header)
        if (found := CANVAS_ASSIGNMENT.fullmatch(name))
    }
    if column:
        wanted = simplified(column)
        fits = [i for i in titles if wanted in (titles[i], simplified(table.header[i]))]
    else:
        wanted = simplified(lab)
        fits = [i for i, t in titles.items() if t == wanted or (wanted in t and "lab" in t)]
    if len(fits) > 1 or (column and not fits):
        choices = ", ".join(repr(table.header[i]) for i in fits or titles)
        raise CourseError(
            f"Name one of the assignments in {path} with --column: {choices}."
        )
    return fits[0] if fits else None


def _moodle(path: Path, table: Table, column: str | None) -> Roster:
    identifier, status = table.column("Identifier") or 0, table.column("Status")
    named = table.column("Full name") or identifier + 1
    grade, most = _moodle_grade_columns(path, table, column)
    modified = table.column("Last modified (grade)")
    if modified is None and table.column("Identifier") is not None:
        raise CourseError(
            f"{path} lacks “Last modified (grade)”, which Moodle's import needs."
        )
    # In another language the needed columns are unknown, so all are kept.
    kept = list(range(len(table.header)))
    if modified is not None:
        kept = sorted({identifier, named, grade, most, modified})
    people, maximum = [], ""
    for line, row in table.rows.items():
        found = MOODLE_IDENTIFIER.fullmatch(row[identifier])
        if found is None:
            raise CourseError(
                f"{path}, row {line}: {row[identifier]!r} is not like “Participant 12”."
            )
        # With blind marking there are no names, and the folders are called as the identifiers are.
        hidden = row[identifier].removesuffix(found[1]).strip()
        maximum, name = row[most], row[named] if named != status else hidden
        if not number(maximum):
            raise CourseError(
                f"{path}, row {line}: the maximum grade {maximum!r} is not a number. "
                "The assignment must be graded in points."
            )
        said = "" if status is None else row[status].lower()
        late = bool(re.search(r"\blate\b", said))
        aliases = _aliases(name, [found[1], hidden, *row[named + 1 : status or grade - 1]])
        # In any language, a team's name comes just before the grade.
        team = table.cell(row, "Group") if modified is not None else row[grade - 1]
        student, cells = f"{name}_{found[1]}", [row[i] for i in kept]
        person = Person(found[1], name, student, aliases, cells, row[grade], late, team)
        people.append(
            replace(
                person,
                is_in_moodle=True,
                email=next(filter(EMAIL.fullmatch, row[:grade]), ""),
                submitted=_moodle_time(table.cell(row, "Last modified (submission)")),
                has_extension="extension" in said,
            )
        )
    header, mark = [table.header[i] for i in kept], "," if "," in maximum else "."
    stamp = None if modified is None else kept.index(modified)
    return Roster(
        path, "moodle", people, header, kept.index(grade), number(maximum), mark, stamp
    )


def _moodle_time(text: str) -> datetime | None:
    for form in MOODLE_TIMES:
        with suppress(ValueError):
            return datetime.strptime(text, form)
    return None


def _moodle_grade_columns(path: Path, table: Table, column: str | None) -> tuple[int, int]:
    """The grade and its maximum. In any language the second follows the first, and is constant."""
    grade, most = table.column(column or "Grade"), table.column("Maximum grade")
    if grade is not None and (most is not None or grade + 1 < len(table.header)):
        return grade, grade + 1 if most is None else most
    constant = [
        i
        for i, cells in enumerate(zip(*table.rows.values(), strict=True))
        if len(set(cells)) == 1 and MOODLE_MAXIMUM.fullmatch(cells[0])
    ]
    if column or not constant:
        raise CourseError(
            f"Name the grade's column in {path} with --column. It has: {', '.join(table.header)}."
        )
    return constant[-1] - 1, constant[-1]


def _aliases(name: str, others: list[str]) -> frozenset[str]:
    last, _, first = name.partition(",")
    logins = [other.partition("@")[0] for other in others]
    return frozenset(map(simplified, [name, first + last, *others, *logins])) - {""}
