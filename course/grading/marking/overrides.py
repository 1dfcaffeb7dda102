"""`overrides.csv`: the instructor's own marks, which every regrade keeps."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from course.errors import CourseError
from course.grading.reading.tables import (
    Row,
    Table,
    as_text,
    number,
    read_table,
    simplified,
)

NAME = "overrides.csv"
COLUMNS = ["student", "question", "mark", "comment", "format"]
FORMAT = "v1"
TOTAL = "total"
# What is left in the next cell by 3,5 or by 3,5 good.
DECIMALS = re.compile(r"\d+$|(5|25|75)\b")


@dataclass(frozen=True)
class Override:
    """A mark, a comment for the student, or both."""

    mark: float | None = None
    comment: str = ""


class Overrides:
    """The file's rows, checked against the class and the lab."""

    def __init__(
        self, folder: Path, students: Collection[str], marks: Mapping[str, float]
    ) -> None:
        self.path = folder / NAME
        self.by_student: dict[str, dict[str, Override]] = {one: {} for one in students}
        self._spellings = {
            spelling: student
            for spell in (lambda s: s.casefold().strip(), as_text, str)
            for student in students
            for spelling in [spell(student)]
        }
        self._marks = {**marks, TOTAL: sum(marks.values())}
        self.table = self._read()
        for line, row in self.table.rows.items():
            self._require_whole_mark(line, row)
            self._take(line, *(self.table.cell(row, name) for name in COLUMNS))

    def with_rows_for(self, wanted: list[tuple[str, str]]) -> list[Row] | None:
        """The file with an empty row for each new (student, question); None if it needs none."""
        new = [
            {"student": student, "question": question, "format": FORMAT}
            for student, question in wanted
            if question not in self.by_student[student]
        ]
        if not new and self.path.exists():
            return None
        header = self.table.header
        added = [[entry.get(simplified(name), "") for name in header] for entry in new]
        return [header, *self.table.rows.values(), *added]

    def _read(self) -> Table:
        if not self.path.exists():
            return Table(COLUMNS, {})
        table = read_table(
            self.path,
            lambda row, _: {*COLUMNS[:3]} <= {*map(simplified, row)},
            self._is_row,
        )
        if table is None:
            raise CourseError(f"{self.path} needs the columns student, question and mark.")
        return table

    def _is_row(self, cells: Row) -> bool:
        """Whether a line inside a quoted cell was meant as a row of its own."""
        is_question = any(cell.lower() in self._marks for cell in cells[:3])
        has_mark = any(not cell or number(cell) is not None for cell in cells[:3])
        return len(cells) >= 3 and (
            cells[0].casefold() in self._spellings or (is_question and has_mark)
        )

    def _require_whole_mark(self, line: int, row: Row) -> None:
        """Between commas, a decimal comma splits a mark over two cells."""
        mark, following, *_ = [*row[self.table.column("mark") :], ""]
        if (
            self.table.separator == ","
            and mark.isdigit()
            and (found := DECIMALS.match(following))
        ):
            raise CourseError(
                f"{self.path}, row {line}: is the mark {mark},{found[0]}? If so, write "
                f"{mark}.{found[0]}. If not, start the comment with a word."
            )

    def _take(
        self, line: int, who: str, question: str, text: str, comment: str, version: str
    ) -> None:
        place, question = f"{self.path}, row {line}", question.lower()
        if version.lower() not in ("", FORMAT):
            raise CourseError(f"{place} has the format {version!r}. Upgrade the course.")
        student = self._spellings.get(who) or self._spellings.get(who.casefold())
        if not text and not comment:
            if student:
                self.by_student[student].setdefault(question, Override())
            return
        if student is None:
            raise CourseError(
                f"{place}: {who!r} is not among the students. Spell them as in grades.csv, "
                "or delete the row."
            )
        if question not in self._marks:
            raise CourseError(
                f"{place}: the question {question!r} is not one of {', '.join(self._marks)}."
            )
        mark, most = number(text), self._marks[question]
        if text and (mark is None or not 0 <= mark <= most):
            raise CourseError(
                f"{place}: the mark {text!r} is not a number from 0 to {most:g}."
            )
        entry = Override(mark, comment.removeprefix("'"))
        if self.by_student[student].get(question, entry) not in (entry, Override()):
            raise CourseError(
                f"{place} is a second entry for {who} and {question}. Keep one."
            )
        self.by_student[student][question] = entry
