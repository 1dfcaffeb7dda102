"""Find each student's notebook in a folder, or in a Canvas or Moodle download."""

import io
import lzma
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath

from course.errors import CourseError
from course.grading.reading.naming import MOODLE, is_from_canvas, owner_of
from course.grading.reading.notebooks import PICTURE, Notebook, Ungradable, parse_notebook

MB = 2**20
NOTEBOOK_BYTES, CODE_CHARACTERS, ZIP_BYTES, ZIP_FILES = 50 * MB, MB, 2048 * MB, 20_000
LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
DAMAGED = (
    OSError,
    UnicodeDecodeError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)


@dataclass(frozen=True)
class Submission:
    """A student's notebook, or the reason why there is none to grade."""

    student: str
    file: str
    lms_id: str = ""
    late: bool = False
    notebook: Notebook | None = None
    reason: str = ""
    passed_over: list[str] = field(default_factory=list)
    """The student's other files."""
    lms_name: str = ""
    upload: str = ""
    source: str = ""
    """The folder or download that it came in."""
    replaced: list[str] = field(default_factory=list)
    """Fingerprints of the student's earlier hand-ins."""
    recovered: dict[str, str] | None = None
    """Only from a gradebook of format 1, which kept no notebooks: the written answers."""


@dataclass(frozen=True)
class _File:
    path: PurePosixPath
    size: int
    read: Callable[[], bytes] | None
    """None for a link, which could point at a master."""


def read_submissions(
    source: Path,
    lab: str,
    answers: Collection[str],
    canvas_names: bool = False,
    leave_out: Collection[Path] = (),
    students: Collection[str] = (),
) -> list[Submission]:
    """One submission a student. `students` are those of the roster and of earlier runs.

    Canvas's naming rule may hold in a zip, or if `canvas_names`.
    """
    if not source.exists():
        raise CourseError(f"{source} does not exist.")
    with ExitStack() as stack:
        if source.is_dir():
            files = list(_in_folder(source, [path.resolve() for path in leave_out]))
        elif source.suffix.lower() == ".ipynb":
            files = [
                _File(PurePosixPath(source.name), source.stat().st_size, source.read_bytes)
            ]
        else:
            archive = stack.enter_context(_open_zip(source))
            files, canvas_names = _without_top_folder(_in_zip(archive, str(source))), True
        from_canvas = is_from_canvas([file.path for file in files], students, canvas_names)
        groups: dict[str, list[Submission]] = {}
        for file in sorted(files, key=lambda file: file.path):
            owner = owner_of(_readable(file.path), from_canvas)
            blank = Submission(file="", source=str(source.resolve()), **asdict(owner))
            groups.setdefault(owner.student, []).extend(_opened(blank, file, answers))
    if not groups:
        raise CourseError(f"{source} holds no submissions.")
    chosen = [_choose(group, lab) for group in groups.values()]
    return sorted(chosen, key=lambda one: one.student.casefold())


def read_upload(folder: Path, lab: str, answers: Collection[str]) -> Submission:
    """The submission in a folder whose files are all one student's."""
    blank = Submission("", "", reason="no file was handed in")
    files = sorted(_in_folder(folder, []), key=lambda file: file.path)
    opened = [one for file in files for one in _opened(blank, file, answers)]
    return _choose(opened, lab) if opened else blank


def listed(names: list[str], most: int = 10) -> str:
    """Some names for a message."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def _readable(path: PurePosixPath) -> PurePosixPath:
    text = unicodedata.normalize("NFC", str(path))
    return PurePosixPath(text.encode(errors="replace").decode())


def _is_litter(path: PurePosixPath) -> bool:
    return any(part.startswith(".") or part.lower() in LITTER for part in path.parts)


def _in_folder(folder: Path, leave_out: list[Path]) -> Iterator[_File]:
    for path in folder.rglob("*"):
        name = PurePosixPath(path.relative_to(folder).as_posix())
        if _is_litter(name) or any(
            map((folder.resolve() / name).is_relative_to, leave_out)
        ):
            continue
        if path.is_symlink():
            yield _File(name, 0, None)
        elif path.is_file():
            yield _File(name, path.stat().st_size, path.read_bytes)


def _open_zip(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, UnicodeDecodeError, NotImplementedError):
        raise CourseError(f"{path} is neither a folder nor a complete zip file.") from None


def _in_zip(
    archive: zipfile.ZipFile, name: str, most_bytes: int | None = None
) -> list[_File]:
    """Nothing is ever unpacked to disk, and reading stops at the size that an entry declares."""
    entries, files = archive.infolist(), []
    most_bytes = most_bytes or ZIP_BYTES
    if len(entries) > ZIP_FILES or sum(entry.file_size for entry in entries) > most_bytes:
        raise CourseError(
            f"{name} is refused: a zip may hold at most {ZIP_FILES:,} files "
            f"and {most_bytes // MB:,} MB when unpacked."
        )
    for entry in entries:
        path = PurePosixPath(entry.filename.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:/", str(path)):
            raise CourseError(
                f"{name} is refused: the path {entry.filename!r} leads out of it."
            )
        if path.parts and not entry.is_dir() and not _is_litter(path):
            is_link = stat.S_ISLNK(entry.external_attr >> 16)
            read = None if is_link else partial(archive.read, entry)
            files.append(_File(path, entry.file_size, read))
    return files


def _without_top_folder(files: list[_File]) -> list[_File]:
    tops = {file.path.parts[0] if len(file.path.parts) > 1 else "" for file in files}
    if len(tops) == 1 and (top := tops.pop()) and not MOODLE.match(top):
        files = [replace(file, path=file.path.relative_to(top)) for file in files]
    return files


def _opened(
    blank: Submission, file: _File, answers: Collection[str], may_be_zip: bool = True
) -> list[Submission]:
    """The file, or each file in a student's zip, with its notebook or the reason for none."""
    found = replace(blank, file=str(_readable(file.path)), reason="")
    try:
        if file.read is None:
            raise Ungradable("a link, not a file")
        if file.size > NOTEBOOK_BYTES:
            raise Ungradable(f"larger than {NOTEBOOK_BYTES // MB} MB")
        if file.path.suffix.lower() != ".zip":
            return [replace(found, notebook=_notebook(file.read(), answers))]
        if not may_be_zip:
            raise Ungradable("a zip inside a zip")
        with zipfile.ZipFile(io.BytesIO(file.read())) as archive:
            entries = _in_zip(archive, found.file, 4 * NOTEBOOK_BYTES)
            if not entries:
                raise Ungradable("an empty zip")
            inner = (replace(entry, path=file.path / entry.path) for entry in entries)
            return [one for entry in inner for one in _opened(blank, entry, answers, False)]
    except Ungradable as error:
        reason = f"{found.file} is {error if _may_hold_work(found) else 'not a notebook'}"
    except CourseError as error:
        reason = str(error)
    except DAMAGED as error:
        reason = f"{found.file} cannot be read: {error}"
    return [replace(found, reason=reason)]


def _notebook(data: bytes, answers: Collection[str]) -> Notebook:
    notebook = parse_notebook(data, answers)
    texts = (PICTURE.sub("", cell.source) for cell in notebook.cells)
    if sum(map(len, texts)) > 8 * CODE_CHARACTERS:
        raise Ungradable(f"too long: over {8 * CODE_CHARACTERS // MB} MB of text")
    if sum(map(len, notebook.code)) > CODE_CHARACTERS:
        raise Ungradable(f"too long: over {CODE_CHARACTERS // MB} MB of code")
    return notebook


def _may_hold_work(one: Submission) -> bool:
    name = PurePosixPath(one.file).name.lower()
    return bool(one.notebook) or ".ipynb" in name or name.endswith(".zip")


def _choose(group: list[Submission], lab: str) -> Submission:
    """The one notebook with answers in it. Both systems give one attempt, so none is the latest."""
    possible = [one for one in group if _may_hold_work(one)]
    attempted = [one for one in possible if one.notebook and one.notebook.is_attempted]
    unreadable = [one for one in possible if not one.notebook]
    blank = [one for one in possible if one.notebook and one.notebook.lab == lab]
    # Beside a notebook with answers, a zip that cannot be read is taken for data.
    damaged = [one for one in unreadable if not one.file.lower().endswith(".zip")]
    chosen, *rivals = damaged + attempted or unreadable or blank or possible or group
    chosen = replace(chosen, passed_over=[one.file for one in group if one is not chosen])
    if any(rival.notebook != chosen.notebook for rival in rivals) and chosen.notebook:
        names = listed([one.file for one in [chosen, *rivals]])
        return replace(
            chosen, notebook=None, reason=f"several different notebooks: {names}"
        )
    if not attempted and chosen.notebook and chosen.notebook.lab not in ("", lab):
        reason = f"{chosen.file} is the {chosen.notebook.lab} lab"
        return replace(chosen, notebook=None, reason=reason)
    return chosen
