"""`marks.json`: the marks that people gave on the marking page, on any machine.

A judgement lists those that its marker saw and replaced. So files merge in any order, an old
file undoes nothing, and judgements that were made without sight of each other both remain.
"""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from course.errors import CourseError
from course.files import write_whole
from course.grading.releasing.masters import digest_of

NAME, FORMAT, MOST_BYTES = "marks.json", 1, 50 * 2**20

Rubric = Sequence[tuple[float, str]]


@dataclass(frozen=True)
class Subject:
    """What is judged: one student's answer, or every answer that has one diagnosis."""

    id: str
    question: str
    most: float
    rubric: Rubric = ()
    work: str = ""
    """Changes when the student's answer does."""


@dataclass(frozen=True)
class Judgement:
    """One marker's word on a subject."""

    id: str
    subject: str
    work: str
    marker: str
    criteria: list[str]
    shares: list[float] | None
    """Of each criterion's marks. None if no mark was given."""
    adjustment: float
    comment: str
    replaces: list[str]


@dataclass(frozen=True)
class Ruling:
    """What all the judgements on a subject come to."""

    mark: float | None = None
    earned: Sequence[float] = ()
    """The marks for each item of the rubric."""
    comment: str = ""
    problem: str = ""


def subject_id(*names: str) -> str:
    """An id that does not show whose answer it is."""
    return digest_of(list(names))[:16]


class Judgements:
    """A graded folder's file."""

    def __init__(self, out: Path, lab: str) -> None:
        self.path, self.lab = out / NAME, lab
        self._load()

    def on(self, subject: Subject) -> list[Judgement]:
        """Those that still stand, fitted to today's rubric if they can be."""
        return [_fitted(one, subject) for one in self._standing.get(subject.id, [])]

    def ruling(self, subject: Subject) -> Ruling:
        """There is a mark only if all who judged this answer by this rubric agree."""
        standing, criteria = self.on(subject), [words for _, words in subject.rubric]
        current = [j for j in standing if (j.work, j.criteria) == (subject.work, criteria)]
        if standing and not current:
            return Ruling(problem="was marked before the answer or the rubric changed")
        comment = "\n".join(dict.fromkeys(j.comment for j in current if j.comment))
        given = {(*j.shares, j.adjustment) for j in current if j.shares is not None}
        if len(given) > 1:
            markers = " and ".join(sorted({j.marker for j in current}))
            return Ruling(problem=f"has conflicting marks from {markers}")
        if not given:
            return Ruling(comment=comment)
        *shares, adjustment = given.pop()
        earned = [s * marks for s, (marks, _) in zip(shares, subject.rubric, strict=True)]
        mark = round(min(max(sum(earned) + adjustment, 0.0), subject.most), 6)
        return Ruling(float(mark), earned, comment)

    def add(self, judgements: Iterable[Judgement]) -> int:
        """Save these with the others. Returns how many were new, and not already replaced."""
        with FileLock(self.path.parent / "results/.marks.lock"):
            self._load()
            before = {j.id: j for group in self._standing.values() for j in group}
            known = {j.id: j for j in judgements} | before
            replaced = {old for j in known.values() for old in j.replaces}
            standing = [known[one] for one in sorted(known.keys() - replaced)]
            stored = {"format": FORMAT, "lab": self.lab}
            stored["judgements"] = [asdict(one) for one in standing]
            write_whole(self.path, json.dumps(stored).encode())
            self._index(standing)
        return sum(one.id not in before for one in standing)

    def _load(self) -> None:
        self._index(read_judgements(self.path, self.lab) if self.path.exists() else [])

    def _index(self, judgements: list[Judgement]) -> None:
        self._standing: dict[str, list[Judgement]] = {}
        for one in judgements:
            self._standing.setdefault(one.subject, []).append(one)


def read_judgements(path: Path, lab: str) -> list[Judgement]:
    """Those in a file of marks."""
    if path.stat().st_size > MOST_BYTES:
        raise CourseError(f"{path} is larger than {MOST_BYTES // 2**20} MB.")
    return parse_judgements(path.read_bytes(), lab, str(path))


def parse_judgements(data: bytes, lab: str, name: str) -> list[Judgement]:
    """The same, from the file's bytes. `name` is for messages."""
    try:
        stored = json.loads(data)
        if stored["format"] != FORMAT:
            raise CourseError(f"{name} was written by a newer version. Upgrade the course.")
        if stored["lab"] != lab:
            raise CourseError(f"{name} has marks for the {stored['lab']!r} lab, not {lab}.")
        return [_checked(Judgement(**one)) for one in stored["judgements"]]
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise CourseError(
            f"{name} is damaged, or is not a file from the marking page's “Download marks”."
        ) from None


def _checked(one: Judgement) -> Judgement:
    shares: Any = [0] * len(one.criteria) if one.shares is None else one.shares
    texts = [one.id, one.subject, one.work, one.marker, one.comment]
    if not (
        all(isinstance(part, list) for part in (one.criteria, one.replaces, shares))
        and all(isinstance(text, str) for text in texts + one.criteria + one.replaces)
        and len(shares) == len(one.criteria)
        and all(0 <= share <= 1 for share in shares)
        and math.isfinite(one.adjustment)
    ):
        raise ValueError(one.id)
    return one


def _fitted(one: Judgement, subject: Subject) -> Judgement:
    """Items may be moved, removed, or reworded in place. A new item needs a new look."""
    criteria, places = [words for _, words in subject.rubric], []
    if criteria == one.criteria:
        return one
    for place, words in enumerate(criteria):
        if words in one.criteria:
            places.append(one.criteria.index(words))
        elif len(criteria) == len(one.criteria) and one.criteria[place] not in criteria:
            places.append(place)
        else:
            return one
    shares = None if one.shares is None else [one.shares[place] for place in places]
    return replace(one, criteria=criteria, shares=shares)
