"""`feedback.zip`: everyone's feedback, named so that Canvas or Moodle hands it back in one upload."""

import io
import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath

import nbformat

from course.grading.exporting.files import Folder
from course.grading.marking.gradebook import Grade
from course.grading.reading.naming import canvas_name
from course.grading.reading.rosters import Roster
from course.grading.reading.submissions import listed

NAME = "feedback.zip"

Render = Callable[[Grade], str]


def write_feedback_zip(
    folder: Folder,
    grades: Sequence[Grade],
    roster: Roster | None,
    page: Render,
    body: Render,
) -> list[str]:
    """Only final grades go in. `body` is the `page` without its head and style."""
    is_moodle = roster is not None and roster.system == "moodle"
    files: dict[str, bytes] = {}
    sent, by_hand = 0, []
    for grade in grades:
        if grade.is_final and grade.submission.file:
            own = _for_moodle(grade, page) if is_moodle else _for_canvas(grade, page, body)
            files |= own
            sent += bool(own)
            by_hand += [] if own else [grade.student]
    if not files:
        folder.retire(NAME)
        return []
    folder.write(NAME, _zipped(files))
    remarks = [
        f"{NAME} is for {'Moodle' if is_moodle else 'Canvas'}. Hand-ins with feedback: {sent}."
    ]
    if by_hand:
        remarks.append(
            f"  not in it, so send their pages from feedback/ yourself: {listed(by_hand)}"
        )
    return remarks


def _for_moodle(grade: Grade, page: Render) -> dict[str, bytes]:
    """Moodle splits the folder's name at underscores. A team's number is nobody's."""
    names = {p.lms_id: re.sub(r"[\W_]+", " ", p.name).strip() for p in grade.people}
    return {
        f"{name}_{participant}_assignsubmission_file_/feedback.html": _encoded(page(grade))
        for participant, name in names.items()
    }


def _for_canvas(grade: Grade, page: Render, body: Render) -> dict[str, bytes]:
    """Canvas gives the file the name of the student's upload, so it must be of the same kind."""
    parts = PurePosixPath(grade.submission.file).parts
    name = next(filter(canvas_name, parts), "")
    if not grade.submission.upload or not name:
        return {}
    if name.lower().endswith(".zip"):
        return {name: _zipped({"feedback.html": _encoded(page(grade))})}
    # On one line it is a single block of HTML, in which Markdown leaves the text alone.
    cell = nbformat.v4.new_markdown_cell(f"<div>{body(grade)}</div>".replace("\n", "&#10;"))
    cell.id = "feedback"
    return {name: _encoded(nbformat.writes(nbformat.v4.new_notebook(cells=[cell])))}


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _zipped(files: Mapping[str, bytes]) -> bytes:
    """The entries carry no time, so the same feedback makes the same file."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
