"""Recognize the columns of a table that are not measurements: dates, identifiers and categories."""

import re

import pandas as pd

DAY_FIRST, MONTH_FIRST = ("%d-%m-%Y", "%d-%m-%y"), ("%m-%d-%Y", "%m-%d-%y")
DATE_FORMATS = ("%Y-%m-%d", "%Y%m%d", "%d-%b-%Y", "%d-%b-%y", *DAY_FIRST, *MONTH_FIRST)
DATE = (
    r"^((?:19|20)\d{6}|\d{1,4}[-/. ]+(?:\d\d?|[A-Za-z]{3})[-/. ]+\d{1,4})\.?(?:[ T](.+))?$"
)
IDENTIFIER = (
    r"(^|[\W_])(id|no|nr|batch|lot|serial|(batch|lot|run|serial)[ _]?number)\.?$|번호$"
)
MOST_CATEGORIES, ROWS_A_CATEGORY = 12, 5
# Fewer rows than this can be distinct and in order by chance.
FEWEST_FOR_A_PATTERN = 20


def readings_as_dates(text: pd.Series) -> list[pd.Series]:
    """Each way to read every written cell as a date. 03/04/2025 has two, and a measurement none."""
    parts = text[text != ""].str.extract(DATE)
    if parts.empty or parts[0].isna().any():
        return []
    days = parts[0].str.replace(r"[-/. ]+", "-", regex=True)
    clock = pd.to_datetime(
        parts[1].fillna("0:00"), format="mixed", errors="coerce", utc=True
    )
    time_of_day = (clock - clock.dt.normalize()).fillna(pd.Timedelta(0))
    readings = (pd.to_datetime(days, format=form, errors="coerce") for form in DATE_FORMATS)
    return [dates + time_of_day for dates in readings if dates.notna().all()]


def serial_numbers(text: pd.Series) -> pd.Series | None:
    """The numbers in a column that names the rows, such as B-1040 or 50140R. Otherwise None."""
    numbers = text[text != ""].str.extract(r"^\D*(\d{1,15})\D*$")[0].astype(float)
    if len(numbers) < 3 or numbers.isna().any() or numbers.nunique() < 0.9 * len(numbers):
        return None
    steps = numbers.diff().iloc[1:]
    is_in_order = abs((steps > 0).mean() - (steps < 0).mean()) > 0.9
    has_pattern = len(numbers) >= FEWEST_FOR_A_PATTERN and (
        re.search(IDENTIFIER, str(text.name), re.IGNORECASE)
        or (is_in_order and steps.abs().median() <= 5)
    )
    return numbers if has_pattern or (steps == 1).all() else None


def one_hot(text: pd.Series) -> pd.DataFrame | None:
    """A column of 0s and 1s for each value, or one for a pair of values. None if there are many."""
    folded = text.str.casefold()
    spellings = text[text != ""].groupby(folded).first()
    most = min(MOST_CATEGORIES, len(text) // ROWS_A_CATEGORY)
    if list(spellings.index) == ["false", "true"]:
        return (folded == "true").astype(float).mask(text == "").to_frame()
    if not 2 <= len(spellings) <= most:
        return None
    kept = spellings.iloc[1:] if len(spellings) == 2 else spellings
    columns = {f"{text.name} = {name}": folded == value for value, name in kept.items()}
    return pd.DataFrame(columns).astype(float).mask(text == "", axis=0)


def oldest_first(lines: pd.Index, name: str, readings: list[pd.Series]) -> pd.Index:
    """The lines sorted by a column of dates or serial numbers, of which there may be several readings."""
    orders = []
    for times in (reading.reindex(lines) for reading in readings):
        if times.isna().any():
            raise ValueError(
                f"Line {times.isna().idxmax()} has no {name!r}, so its place in time is unknown. "
                "Fill it in, or drop that column."
            )
        # Rows of the same day follow the direction of the whole file.
        times = times[::-1] if times.iloc[0] > times.iloc[-1] else times
        if times.is_monotonic_increasing:
            return times.index
        orders.append(times.sort_values(kind="stable").index)
    if any(not order.equals(orders[0]) for order in orders):
        raise ValueError(
            f"The dates in {name!r} could have the day or the month first. Write them as 2025-03-31."
        )
    return orders[0]
