"""The file that Canvas or Moodle imports. It holds only grades that are final."""

from collections.abc import Sequence
from datetime import UTC, datetime

from course.grading.exporting.files import Folder
from course.grading.marking.gradebook import Grade
from course.grading.reading.naming import ANONYMOUS
from course.grading.reading.rosters import Person, Roster
from course.grading.reading.submissions import listed
from course.grading.reading.tables import Row, as_text, csv_text, number, read_table

STAMP_ENDING = "+00:00"
IGNORE_MODIFIED = "Allow updating records that have been modified more recently"


def write_import(
    folder: Folder, grades: Sequence[Grade], roster: Roster | None
) -> list[str]:
    """Write the roster's import file, retire any other, and return what to tell the user."""
    is_anonymous = all(grade.submission.lms_name == ANONYMOUS for grade in grades)
    name = f"{roster.system}-import.csv" if roster and not is_anonymous else ""
    remarks = []
    for stale in sorted(folder.root.glob("*-import.csv")):
        if stale.name != name:
            folder.retire(stale.name)
            remarks.append(f"{stale.name} was out of date. --roster writes it again.")
    if is_anonymous:
        remarks.append(
            "Canvas imports no grades while an assignment is anonymous. Once the names show, "
            "grade a new download into this folder, which keeps your marks."
        )
    if roster is None or is_anonymous:
        return remarks

    maximum = roster.maximum or grades[0].max_total
    final = [
        (person, round(grade.total / grade.max_total * maximum, 2))
        for grade in grades
        if grade.total is not None and grade.is_final
        for person in grade.people
    ]
    earlier = _earlier_rows(folder, name, roster)
    rows = [roster.header]
    if roster.system == "canvas":
        rows.append(["Points Possible", *[""] * (roster.grade_column - 1), f"{maximum:g}"])
    rows += [_row(roster, person, points, earlier) for person, points in final]
    folder.write(name, csv_text(rows))

    remarks.append(
        f"{name} has {len(final)} grades for “{roster.header[roster.grade_column]}”, "
        f"scaled to {maximum:g} points."
    )
    if roster.maximum is None:
        remarks.append(
            "That is a new assignment. To fill an existing one, name it with --column."
        )
    return remarks + _cautions(grades, roster, final, earlier)


def _row(roster: Roster, person: Person, points: float, earlier: dict[str, Row]) -> Row:
    row, stamp = person.cells.copy(), roster.modified_column
    row[roster.grade_column] = as_text(points).replace(".", roster.decimal_mark)
    # Moodle skips a row if the grade changed there after the row's date, as it did with our
    # own last upload. So a regrade carries its own date, and only a later change is protected.
    if stamp is not None and (before := earlier.get(_key(roster, row))):
        if number(before[roster.grade_column]) != points:
            row[stamp] = datetime.now(UTC).isoformat(timespec="seconds")
        elif before[stamp].endswith(STAMP_ENDING):
            row[stamp] = before[stamp]
    return row


def _cautions(
    grades: Sequence[Grade],
    roster: Roster,
    final: list[tuple[Person, float]],
    earlier: dict[str, Row],
) -> list[str]:
    sent, is_moodle = {person.lms_id for person, _ in final}, roster.system == "moodle"
    students = {
        "left out, though an earlier import file had a grade for them": [
            person.student
            for person in roster.people
            if person.lms_id not in sent and _key(roster, person.cells) in earlier
        ],
        "replaces another grade in the roster": [
            f"{person.student} ({person.grade} → {points:g})"
            for person, points in final
            if number(person.grade) not in (None, points)
        ],
        "the newest Moodle does not import a 0, so check and enter it by hand": [
            person.student for person, points in final if is_moodle and not points
        ],
    }
    cautions = [f"  {what}: {', '.join(who)}" for what, who in students.items() if who]
    if waiting := [grade.student for grade in grades if grade.unmarked]:
        cautions.insert(
            0, f"  left out until their written answers are marked: {listed(waiting)}"
        )
    if is_moodle and earlier and roster.modified_column is None:
        cautions.append(f"  For a second upload, tick Moodle's “{IGNORE_MODIFIED}”.")
    return cautions


def _earlier_rows(folder: Folder, name: str, roster: Roster) -> dict[str, Row]:
    """Each person's last row in any import file that was written here."""
    rows: dict[str, Row] = {}
    for path in folder.versions(name):
        if table := read_table(path, lambda row, _: row == roster.header):
            rows |= {_key(roster, row): row for row in table.rows.values()}
    return rows


def _key(roster: Roster, row: Row) -> str:
    return row[1 if roster.system == "canvas" else 0]
