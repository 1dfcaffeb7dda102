"""Read the reader's own CSV file into numbers, and say in plain words what was done to it."""

import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from lib.checks import Floats
from lib.datasets.column_kinds import (
    oldest_first,
    one_hot,
    readings_as_dates,
    serial_numbers,
)
from lib.datasets.totals import unlabelled_totals

SEPARATORS = ",;\t|"
MISSING = {"", "-", "–", "—", "?", ".", "na", "n/a", "#n/a", "nan", "null", "none"}
TOTAL = r"(grand |sub-?)?totals?\b.*"
STATISTIC = r"(sum|mean|average):?"
# 1,5 and 0,125 can only be fractions, whereas 1,250 might be a thousand and more.
DECIMAL_COMMA = r"[-+]?(\d*,(\d{1,2}|\d{4,})|(0|\d{4,}),\d+)([eE][-+]?\d+)?"
DIGITS_AND_MARKS = r"[-+]?\d{1,3}([,.'\s]\d{3})+([,.]\d+)?|[-+]?\d*[,.]\d+"
MOST_NAMED, TITLE_LINES = 5, 20


@dataclass(frozen=True, eq=False)
class Table:
    """Readings (n, d) with NaN in the gaps, their names, the target (n,), and each row's line.

    `is_measured` is False for the columns of 0s and 1s that stand for text.
    """

    X: Floats
    names: list[str]
    y: Floats
    lines: list[int]
    notes: list[str]
    is_measured: list[bool]


def read_table(
    path: str | Path,
    target: str,
    decimal: str | None = None,
    drop: Iterable[str] = (),
    in_time_order: bool = False,
) -> Table:
    """The columns of a CSV file with a header row, but for those in `drop`. `decimal` is "." or ",".

    With `in_time_order`, the oldest row comes first. Whatever is changed or left out is listed in
    `notes`. Whatever could be misread raises a ValueError.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", but is {decimal!r}.')
    notes: list[str] = []
    cells = _without_summaries(_under_header(_read_cells(Path(path)), target, notes), notes)
    target = _find_column(cells, target)
    dropped = {
        _find_column(cells, name) for name in ([drop] if isinstance(drop, str) else drop)
    }
    cells = cells.drop(columns=list(dropped - {target}))
    cells = cells.mask(cells.map(str.lower).isin(MISSING), "")
    clocks = _dates_and_identifiers(cells.drop(columns=target), notes)
    cells = cells.drop(columns=list(clocks))
    numbers = _as_numbers(cells, decimal or _decimal_mark(cells))
    if len(totals := unlabelled_totals(numbers, target)):
        notes.append(f"Left out lines that sum or average the others: {_listed(totals)}.")
    numbers = numbers.drop(totals)
    if numbers[target].nunique() < 2:
        raise ValueError(
            f"The target {target!r} must hold numbers that vary, but starts with "
            f"{cells[target].iloc[0]!r}. Choose a column of measurements."
        )
    if len(unknown := numbers.index[numbers[target].isna()]):
        notes.append(f"Left out lines with no {target!r}: {_listed(unknown)}.")
    numbers = numbers.drop(unknown)
    if in_time_order:
        numbers = numbers.loc[_time_order(numbers.index, clocks, notes)]
    y = numbers.pop(target).to_numpy(float)
    readings, is_measured = _usable(numbers, cells.loc[numbers.index], notes)
    X, names = readings.to_numpy(float), list(readings)
    return Table(X, names, y, list(readings.index), notes, is_measured)


def _read_cells(path: Path) -> pd.DataFrame:
    """Every cell as stripped text, indexed by line number, without blank rows or columns."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ValueError(f"Cannot open {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ValueError(
            f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8".'
        ) from None
    # Separators inside quotes belong to the text.
    lines = re.sub(r'"[^"]*"', "", text).splitlines()
    separator = max(SEPARATORS, key=lambda mark: _regularity(lines, mark))
    width = max((line.count(separator) for line in text.splitlines()), default=0) + 1
    if width < 2:
        raise ValueError(
            f"{path.name} needs two or more columns, with commas, semicolons or tabs between."
        )
    try:
        cells = pd.read_csv(
            io.StringIO(text),
            sep=separator,
            names=range(width),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        raise ValueError(
            f"{path.name} is not valid CSV. Check its quotes. {error}"
        ) from None
    cells = cells.map(str.strip).set_axis(cells.index + 1)
    return cells.loc[(cells != "").any(axis=1), (cells != "").any()]


def _regularity(lines: list[str], mark: str) -> tuple[int, int]:
    """How many lines hold the commonest number of this mark, and that number."""
    counts = Counter(line.count(mark) for line in lines if mark in line)
    return max(((times, count) for count, times in counts.items()), default=(0, 0))


def _under_header(cells: pd.DataFrame, target: str, notes: list[str]) -> pd.DataFrame:
    """The rows below the header: the first full row that names the target, or else the first."""
    filled = (cells != "").sum(axis=1)
    full = cells[filled >= max(2, 0.7 * filled.median())].head(TITLE_LINES)
    naming = [i for i, row in full.iterrows() if _plain(target) in map(_plain, row)]
    line = [*naming, *full.index, *cells.index[:1], 0][0]
    body = cells.loc[line + 1 :]
    if len(body) < 3:
        raise ValueError("The file needs a header row, and at least three rows below it.")
    header = cells.loc[line]
    is_number = pd.to_numeric(header.str.replace(",", "."), errors="coerce").notna()
    if not naming and is_number.mean() >= 0.5:
        raise ValueError(f"Line {line} holds numbers. Put a row of column names above it.")
    if line != cells.index[0]:
        notes.append(f"Skipped the title above the header on line {line}.")
    # A first column with no name holds row labels, as pandas and R write them.
    for column in header.index[1:][header.iloc[1:] == ""]:
        if len(stray := body.index[body[column] != ""]):
            raise ValueError(
                f"Line {stray[0]} has {body.at[stray[0], column]!r} in a column with no name. "
                "Name that column, or look for an extra separator on that line."
            )
    header = header[header != ""]
    if len(twice := header[header.str.casefold().duplicated()]):
        raise ValueError(f"Two columns are called {twice.iloc[0]!r}. Rename one.")
    return body[header.index].set_axis(list(header), axis=1)


def _without_summaries(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    first = cells.to_numpy()[np.arange(len(cells)), (cells != "").to_numpy().argmax(axis=1)]
    labels = pd.Series(first, cells.index).str.casefold()
    # An "average" that recurs may be a grade, such as "good" or "poor". If the other
    # labels do not recur as well, they name cases, and it sums up each group of those.
    is_statistic = labels.str.fullmatch(STATISTIC)
    if labels[~is_statistic].duplicated().any():
        is_statistic &= ~labels.duplicated(keep=False)
    is_total = labels.str.fullmatch(TOTAL) | is_statistic
    is_extra = is_total | (cells == list(cells)).all(axis=1)
    if is_extra.any():
        notes.append(
            f"Left out totals or repeated headers: {_listed(cells.index[is_extra])}."
        )
    if is_extra.all():
        raise ValueError(
            "The file holds only totals and headers. It needs a row for each case."
        )
    return cells[~is_extra]


def _plain(name: str) -> str:
    return re.sub(r"[\s_]", "", str(name)).casefold()


def _find_column(cells: pd.DataFrame, target: str) -> str:
    alike = [name for name in cells if _plain(name) == _plain(target)]
    if target in alike or len(alike) == 1:
        return target if target in alike else alike[0]
    raise ValueError(
        f"No column is called {target!r}. The file has {_listed(cells.columns)}."
    )


def _decimal_mark(cells: pd.DataFrame) -> str:
    values = pd.Series(cells.to_numpy().ravel()).str.rstrip("% \xa0")
    commas = values.str.fullmatch(DECIMAL_COMMA).sum()
    return "," if commas > values.str.fullmatch(r"[-+]?\d*\.\d+").sum() else "."


def _as_numbers(cells: pd.DataFrame, decimal: str) -> pd.DataFrame:
    """A column of text becomes all NaN. Text within a column of numbers is an error."""
    swap = str.maketrans({"−": "-"} | ({",": ".", ".": ","} if decimal == "," else {}))
    columns = {}
    for name, text in cells.items():
        if text[text != ""].str.endswith("%").all():
            text = text.str.rstrip("% \xa0")
        numbers = pd.to_numeric(text.str.translate(swap), errors="coerce").astype(float)
        unread = text[(text != "") & ~np.isfinite(numbers)]
        like_numbers = numbers.count() + unread.str.fullmatch(DIGITS_AND_MARKS).sum()
        if len(unread) and 2 * like_numbers >= (text != "").sum():
            raise ValueError(
                f"Line {unread.index[0]} has {unread.iloc[0]!r} in the column {name!r}, which "
                f"is not a plain number with {decimal!r} as its decimal mark. Remove any units "
                'or thousands separators, empty the cell, or pass decimal="," or ".".'
            )
        columns[name] = numbers * np.nan if len(unread) else numbers
    return pd.DataFrame(columns)


def _dates_and_identifiers(
    cells: pd.DataFrame, notes: list[str]
) -> dict[str, list[pd.Series]]:
    """The columns that say which row it is, dates first. A model would mistake them for causes."""
    dates, serials = {}, {}
    for name, text in cells.items():
        if readings := readings_as_dates(text):
            dates[name] = readings
            notes.append(f"Left out {name!r}: it holds dates.")
        elif (numbers := serial_numbers(text)) is not None:
            serials[name] = [numbers]
            notes.append(f"Left out {name!r}: it only numbers the rows.")
    return dates | serials


def _time_order(
    lines: pd.Index, clocks: dict[str, list[pd.Series]], notes: list[str]
) -> pd.Index:
    if not clocks:
        notes.append("There are no dates, so the first row is taken as the oldest.")
        return lines
    name = next(iter(clocks))
    order = oldest_first(lines, name, clocks[name])
    notes.append(f"In time order by {name!r}, from line {order[0]} to line {order[-1]}.")
    return order


def _usable(
    numbers: pd.DataFrame, cells: pd.DataFrame, notes: list[str]
) -> tuple[pd.DataFrame, list[bool]]:
    kept, is_measured = [], []
    for name, column in numbers.items():
        text = cells[name]
        if (text == "").mean() >= 0.5:
            notes.append(f"Left out {name!r}: half or more of its values are missing.")
        elif column.notna().any():
            kept.append(column)
            is_measured.append(True)
        elif (indicators := one_hot(text)) is not None:
            kept.append(indicators)
            is_measured += [False] * indicators.shape[1]
        else:
            notes.append(
                f"Left out {name!r}: it holds text, such as {text[text != ''].iloc[0]!r}."
            )
    if not any(is_measured):
        raise ValueError(
            " ".join(["No column of numbers is left beside the target.", *notes])
        )
    readings = pd.concat(kept, axis=1)
    if (gaps := readings.isna()).any(axis=None):
        notes.append(
            f"Missing values, still to be filled in: {gaps.sum().sum()}, "
            f"in {_listed(gaps.columns[gaps.any()])}."
        )
    return readings, is_measured


def _listed(items: pd.Index) -> str:
    more = f" and {len(items) - MOST_NAMED} more" if len(items) > MOST_NAMED else ""
    return ", ".join(map(repr, items[:MOST_NAMED].tolist())) + more
