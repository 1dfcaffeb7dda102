"""Write results so that an interruption leaves no half file, and nothing is lost by a rewrite."""

import hashlib
import itertools
import re
import sys
from functools import cached_property
from pathlib import Path

from course.files import write_whole

WINDOWS_DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


class Folder:
    """An output folder. A file that is replaced by a different one moves to `previous/`."""

    def __init__(self, root: Path, archive: Path | None = None) -> None:
        self.root, self.archive, self.replaced = root, archive or root / "previous", 0

    def write(self, name: str, content: str | bytes) -> None:
        """Write one file, unless it is already so."""
        data = content.encode(errors="replace") if isinstance(content, str) else content
        path = self.root / name
        if path.exists():
            if path.read_bytes() == data:
                return
            self._keep(name)
        write_whole(path, data)

    def retire(self, name: str) -> None:
        """Move a file that no longer applies to `previous/`."""
        if (self.root / name).exists():
            self._keep(name)
            (self.root / name).unlink()

    def versions(self, name: str) -> list[Path]:
        """A file's earlier versions and then the file itself, as far as they exist."""
        numbered = (path for path in self.archive.glob("*") if path.name.isdecimal())
        folders = [*sorted(numbered, key=lambda path: int(path.name)), self.root]
        return [folder / name for folder in folders if (folder / name).exists()]

    def remarks(self) -> list[str]:
        """Where the replaced files went, if there were any."""
        if not self.replaced:
            return []
        return [
            f"Files changed: {self.replaced}. The earlier versions are in {self._backup}."
        ]

    def _keep(self, name: str) -> None:
        write_whole(self._backup / name, (self.root / name).read_bytes())
        self.replaced += 1

    @cached_property
    def _backup(self) -> Path:
        numbered = (self.archive / str(number) for number in itertools.count(1))
        return next(folder for folder in numbered if not folder.exists())


def file_names(students: list[str]) -> dict[str, str]:
    """A safe file name for each student, distinct even where letter case is ignored."""
    names, taken, encoding = {}, set(), sys.getfilesystemencoding()
    for student in sorted(students):
        writable = student.encode(encoding, "replace").decode(encoding)
        name = re.sub(r"[^\w .,@()'-]", "_", writable).lstrip(". ")
        name = WINDOWS_DEVICE.sub(r"_\g<0>", name)
        if name != student or name.casefold() in taken or len(name.encode()) > 150:
            name = f"{name[:40]}-{hashlib.sha256(ascii(student).encode()).hexdigest()[:8]}"
        names[student] = name
        taken.add(name.casefold())
    return names
