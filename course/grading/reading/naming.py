"""Whose a file is, from the name that Canvas, Moodle or the student gave it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from course.grading.reading.tables import simplified

ANONYMOUS = "anon"
CANVAS_ENDING = r"_(?:(?P<upload>[1-9]\d*)_.+|(?:text|link)\.html)"
CANVAS_NAMED = re.compile(
    r"(?P<name>.+?)(?P<late>_(?i:late))?_(?P<id>[1-9]\d*)" + CANVAS_ENDING
)
CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)" + CANVAS_ENDING
)
# The folder of the students who are in no team has no number.
MOODLE = re.compile(r"(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+")
TITLE_OF_WORK = re.compile(
    r"(.*[\W_\d])?(lab|hw|homework|assignment|exam)[\W\d_]*", re.IGNORECASE
)


@dataclass(frozen=True)
class Owner:
    """What a file's name says."""

    student: str
    lms_name: str = ""
    """A person's name or a group's."""
    lms_id: str = ""
    late: bool = False
    upload: str = ""
    """Canvas's number for the file, which stays when an anonymous assignment gets its names."""


def owner_of(path: PurePosixPath, from_canvas: bool) -> Owner:
    """A file that neither system named belongs to the student of the same name."""
    for part in path.parts:
        if found := MOODLE.match(part):
            name, lms_id = found["name"], found["id"] or ""
            return Owner(f"{name}_{lms_id}" if lms_id else name, name, lms_id)
    if from_canvas and (found := canvas_name(path.name)):
        name, lms_id = found["name"], found["id"]
        user = "" if name == ANONYMOUS else lms_id
        late, upload = bool(found["late"]), found["upload"] or ""
        return Owner(f"{name}_{lms_id}", name, user, late, upload)
    return Owner(re.sub(r"\.ipynb$", "", str(path.with_suffix("")), flags=re.IGNORECASE))


def is_from_canvas(
    paths: Sequence[PurePosixPath], students: Collection[str], could_be: bool
) -> bool:
    """Whether Canvas named these files. `lab_2_20231001_a.ipynb` only has the same form.

    One of the known `students` settles it. Otherwise, where the source `could_be` a download,
    the names must be those of several people, and not of the work.
    """
    names = [found for path in paths if (found := canvas_name(path.name))]
    known = {
        (simplified(name), lms_id)
        for name, _, lms_id in (s.rpartition("_") for s in students)
    }
    if any((simplified(one["name"]), one["id"]) in known for one in names):
        return True
    if not could_be or any(canvas_name(f"{student}.ipynb") for student in students):
        return False
    if any("LATE" in (one["late"] or "") or one["name"] == ANONYMOUS for one in names):
        return True
    people = {one["id"] for one in names if not TITLE_OF_WORK.fullmatch(one["name"])}
    enrolled = {one["id"] for one in names} & {lms_id for _, lms_id in known}
    if people & enrolled or len(enrolled) > 2:
        return True
    has_several_names = len({one["name"].casefold() for one in names}) > 1
    uploads = sum(path.suffix.lower() in (".ipynb", ".zip") for path in paths)
    return len(people) >= max(uploads, 1) or (len(people) > 1 and has_several_names)


def canvas_name(name: str) -> re.Match[str] | None:
    """The parts of a file's name, if it has the form of Canvas's."""
    return CANVAS_ANONYMOUS.fullmatch(name) or CANVAS_NAMED.fullmatch(name)
