"""CSV files as spreadsheets save them, and as they can safely open them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from course.errors import CourseError

BOM = "\ufeff"  # without it, Excel misreads accented names
MOST_BYTES = 20 * 2**20
NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d\d?)?")

Row = list[str]


@dataclass(frozen=True)
class Table:
    """A header, and the rows below it by their row numbers. All have the same length."""

    header: Row
    rows: dict[int, Row]
    separator: str = ","

    def column(self, name: str) -> int | None:
        """Where a column is, whatever its letter case and spacing."""
        names = list(map(simplified, self.header))
        return names.index(simplified(name)) if simplified(name) in names else None

    def cell(self, row: Row, name: str) -> str:
        """A row's cell in the named column. It is empty if there is no such column."""
        column = self.column(name)
        return "" if column is None else row[column]


def read_table(
    path: Path,
    is_header: Callable[[Row, Row], bool],
    is_row: Callable[[Row], bool] = lambda _: False,
) -> Table | None:
    """The table below the first row for which `is_header(row, next row)`, if there is one.

    A cell may have several lines. If one of them `is_row`, a quote was left open above it.
    """
    if path.stat().st_size > MOST_BYTES:
        raise CourseError(f"{path} is larger than {MOST_BYTES // 2**20} MB.")
    try:
        text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise CourseError(f"{path} is not UTF-8 text. Save it as “CSV UTF-8”.") from None
    lines = io.StringIO(text + "\n").readlines()
    csv.field_size_limit(MOST_BYTES + 1)
    for separator in ",;\t|":
        records = [record for record in _records(lines, separator) if any(record.cells)]
        for i, header in enumerate(record.cells for record in records[:20]):
            if is_header(header, records[i + 1].cells if i + 1 < len(records) else []):
                for record in records[i:]:
                    _require_closed_quotes(path, record, separator, is_row)
                below = {r.number: r.cells for r in records[i + 1 :] if r.cells != header}
                return Table(header, _fitted(path, below, len(header)), separator)
    return None


class _Record(NamedTuple):
    number: int
    first_line: int
    lines: list[str]
    cells: Row


def _records(lines: list[str], separator: str) -> Iterator[_Record]:
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    for count, row in enumerate(reader, 1):
        own, first_line, start = lines[start : reader.line_num], start + 1, reader.line_num
        # An open quote on the last line takes in only that line's end.
        if len(own) == 1 and row and row[-1].endswith("\n"):
            own.append("")
        yield _Record(count, first_line, own, [cell.strip() for cell in row])


def _require_closed_quotes(
    path: Path, record: _Record, separator: str, is_row: Callable[[Row], bool]
) -> None:
    if len(record.lines) == 1:
        return
    try:
        list(
            csv.reader(
                record.lines, delimiter=separator, skipinitialspace=True, strict=True
            )
        )
    except csv.Error:
        pass
    else:
        inside = (line.split(separator) for line in record.lines[1:])
        if not any(is_row([cell.strip('" \n') for cell in row]) for row in inside):
            return
    raise CourseError(
        f"{path}, line {record.first_line}: a quote opens here, and is not closed before the "
        "next row. Close it, or delete it."
    )


def _fitted(path: Path, rows: dict[int, Row], width: int) -> dict[int, Row]:
    for line, row in rows.items():
        if any(row[width:]):
            raise CourseError(
                f"{path}, row {line}, has more cells than the header. "
                "Put quotes around a cell that holds the separator, and write 3,5 as 3.5."
            )
    return {line: (row + [""] * width)[:width] for line, row in rows.items()}


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Rows as CSV, with every text still text."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows([as_text(cell) for cell in row] for row in rows)
    return buffer.getvalue()


def as_text(cell: object) -> str:
    """A cell's content. What a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(cell, float):
        return f"{round(cell, 2):g}"
    text = "" if cell is None else str(cell)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] in ("\t", "\r")
    return f"'{text}" if is_formula and text != "-" and not NUMBER.fullmatch(text) else text


def number(text: str) -> float | None:
    """A number with a decimal point or comma, or None."""
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


def simplified(text: str) -> str:
    """Only the letters and digits, in lower case."""
    return "".join(filter(str.isalnum, text.casefold()))
