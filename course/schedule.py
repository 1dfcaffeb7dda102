"""The schedule, from the contents, each lesson's length and the term's dates.

Of the policy, only the term and the dates of labs that the contents list are published.
"""

import os
import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode

from course.book import Book, prose_of, read_notebook, title_of
from course.errors import CourseError
from course.grading.marking.policy import LabPolicy, Policy

TAG = "schedule"
USUAL_WEEKS, MOST_WEEKS = 12, 60
USUAL_MINUTES, MINUTES_A_DAY = 60, 240
LENGTH = re.compile(r"\*\*Time:\*\*\D{0,20}(\d+(?:\.\d+)?) (minute|hour)")


def fill_in_schedule(book: Book, page: Path, notebook: NotebookNode) -> None:
    """Rewrite each cell that is tagged `schedule`."""
    for cell in notebook.cells:
        if TAG in cell.metadata.get("tags", []):
            policy = book.policy()
            cell.source = _weekly(book, page, policy)
            if not policy.starts:
                cell.source += f"\n\n{_daily(book, page)}"


def link_to(page: Path, source: Path) -> str:
    """A Markdown link from one page to another, under its title."""
    path = Path(os.path.relpath(page, source.parent)).as_posix()
    return f"[{title_of(read_notebook(page))}]({quote(path)})"


def _weekly(book: Book, here: Path, policy: Policy) -> str:
    pages = _taught(book, book.pages())
    week_of, count = _weeks(pages, policy)
    rows = []
    for week in range(count):
        chosen = [page for page in pages if week_of[page] == week]
        read = [link_to(page, here) for page in chosen if not _is_lab(page)]
        labs = [
            link_to(page, here) + _dates(policy.of(page.parent.name))
            for page in filter(_is_lab, chosen)
        ]
        first_day = policy.starts and policy.starts + timedelta(weeks=week)
        label = f"{week + 1} ({_day(first_day)})" if first_day else str(week + 1)
        rows.append([label, " · ".join(read), " · ".join(labs)])
    term = re.sub(r"([^\w\s])", r"\\\1", book.term())
    heading = term if policy.starts and term else f"A course of {count} weeks"
    return f"## {heading}\n\n{_table(['Week', 'Read', 'Hand in'], rows)}"


def _daily(book: Book, here: Path) -> str:
    rows: list[list[str]] = []
    for part in book.parts().values():
        minutes, read = 0.0, []
        for page in _taught(book, part):
            minutes += _minutes(page)
            if not _is_lab(page) and minutes <= MINUTES_A_DAY:
                read.append(link_to(page, here))
        if read:
            rows.append([str(len(rows) + 1), " · ".join(read)])
    return (
        "## A short course\n\nEach day has the opening lessons of one part, and takes "
        f"{MINUTES_A_DAY // 60} hours at most.\n\n{_table(['Day', 'Read'], rows)}"
    )


def _weeks(pages: list[Path], policy: Policy) -> tuple[dict[Path, int], int]:
    """Each page's week, from 0, and the number of weeks.

    A lab's lessons end in the week of its release, or else in the week before it is due.
    """

    def week(day: date) -> int:
        assert policy.starts
        if not 0 <= (number := (day - policy.starts).days // 7) < MOST_WEEKS:
            raise CourseError(
                f"policy.yml: {day} is not within {MOST_WEEKS} weeks after `starts`."
            )
        return number

    due, ready = dict[Path, int](), dict[int, int]()
    for i, page in enumerate(pages):
        if _is_lab(page) and policy.starts:
            lab = policy.of(page.parent.name)
            if lab.due:
                due[page] = week(lab.due.date())
                ready[i] = max(due[page] - 1, 0)
            if lab.released:
                ready[i] = week(max(lab.released, policy.starts))
    last = week(policy.ends) if policy.starts and policy.ends else USUAL_WEEKS - 1
    ready[len(pages)] = max([last, *ready.values()])
    week_of, start, first = dict[Path, int](), 0, 0
    for end in ready:
        until = min(number for i, number in ready.items() if i >= end)
        week_of.update(_spread(pages[start : end + 1], min(first, until), until))
        start, first = end + 1, until + 1
    for before, page in zip(pages, pages[1:], strict=False):  # noqa: RUF007
        if _is_lab(page):
            week_of[page] = min(week_of[before] + 1, ready[len(pages)])
    return week_of | due, 1 + max([ready[len(pages)], *due.values()])


def _spread(pages: list[Path], first: int, last: int) -> Iterator[tuple[Path, int]]:
    """About as many minutes in each week."""
    lengths = list(map(_minutes, pages))
    for i, page in enumerate(pages):
        share = (sum(lengths[:i]) + lengths[i] / 2) / (sum(lengths) or 1)
        yield page, min(first + int(share * (last - first + 1)), last)


def _taught(book: Book, pages: Iterable[Path]) -> list[Path]:
    folders = (book.root, book.root / "chapters/reference")
    return [page for page in pages if page.parent not in folders]


def _is_lab(page: Path) -> bool:
    return page.stem == "lab"


def _minutes(page: Path) -> float:
    """A lab is done beside the next lessons, so it takes none of their time."""
    if _is_lab(page):
        return 0
    stated = LENGTH.search(prose_of(read_notebook(page)))
    return (
        float(stated[1]) * (60 if stated[2] == "hour" else 1) if stated else USUAL_MINUTES
    )


def _dates(lab: LabPolicy) -> str:
    released = f", released {_day(lab.released)}" if lab.released else ""
    return released + (f", **due {_day(lab.due)}, {lab.due:%H:%M}**" if lab.due else "")


def _day(day: date) -> str:
    return f"{day.day}\N{NO-BREAK SPACE}{day:%b}"


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
        for row in [header, ["---"] * len(header), *rows]
    )
