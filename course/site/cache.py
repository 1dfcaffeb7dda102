"""Pages as they ran for the site, kept until something that they depend on changes.

A page depends on its code, the files beside it, the installed packages, `lib`'s data, and those modules of
`lib` that it imported. Prose is not part of that, so editing it runs nothing. The values of the
slides' fields are recorded along the way, and only a deck asks for one that is missing.
"""

import ast
import base64
import hashlib
import json
import shutil
import sys
import time
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from course.book import Book, code_cells, read_notebook
from course.execution import (
    KERNEL_METADATA,
    for_each_page,
    needs_tensorflow,
    run_with_fields,
)
from course.files import write_whole
from course.fitting import fitted
from course.site.cells import RUNTIME, is_visible, rehearse
from course.slide_comments import FieldValues, fields_of, remove_comments
from lib.widgets.output import FRAMES_TYPE, SITE_VARIABLE

LIST_IMPORTS = """\
import sys
print([getattr(m, "__file__", None) for name, m in sys.modules.items() if name.split(".")[0] == "lib"])
"""


class PageCache:
    """A record for each page in `folder`, and all their frames in `folder/frames`."""

    def __init__(self, book: Book, folder: Path) -> None:
        self.book, self.folder, self.frames = book, folder, folder / "frames"
        self.frames.mkdir(parents=True, exist_ok=True)
        # Read before anything runs: an edit during the build must make the next build run again.
        self._lib = _digests(book.lib, book.lib.rglob("*"))
        self._packages = {
            f"{package.name} {package.version}" for package in distributions()
        }
        data = {name: sha for name, sha in self._lib.items() if not name.endswith(".py")}
        self._shared = [
            sys.version,
            data,
            _digests(Path(__file__).parent, [Path(__file__), *RUNTIME.glob("*.py")]),
        ]

    def is_fresh(self, page: Path) -> bool:
        """Whether running the page now would give what is recorded."""
        record = self._record(page)
        return (
            record.get("key") == self._key(page, read_notebook(page))
            and record["imports"].items() <= self._lib.items()
            and self._packages.issuperset(
                record["packages"]
            )  # installing more changes nothing
            and all((self.frames / name).exists() for name in record["frames"])
        )

    def update(self, pages: Iterable[Path]) -> None:
        """Run those of the pages that are stale: the slowest first, so that the cores finish together."""
        stale = [page for page in pages if not self.is_fresh(page)]
        for_each_page(self.book, sorted(stale, key=self.seconds, reverse=True), self.run)

    def seconds(self, page: Path) -> float:
        """How long the page took when it last ran, or 0."""
        return self._record(page).get("seconds", 0)

    def run(self, page: Path) -> None:
        """Run the page, and record its outputs, frames and imports."""
        notebook = read_notebook(page)
        key, start = self._key(page, notebook), time.perf_counter()
        obstacles = rehearse(self.book, notebook)
        notebook.cells.append(nbformat.v4.new_code_cell(LIST_IMPORTS))
        ran, fields = run_with_fields(self.book, page, notebook, {SITE_VARIABLE: "1"})
        *cells, listing = code_cells(ran)
        files = [
            Path(file).resolve()
            for file in ast.literal_eval(listing.outputs[0].text)
            if file
        ]
        imported = [file.relative_to(self.book.lib).as_posix() for file in files]
        frames = [
            name
            for cell in cells
            for output in cell.outputs
            for name in self._store_frames(output)
        ]
        record = {
            "key": key,
            "imports": {name: self._lib.get(name) for name in imported},
            "packages": sorted(self._packages),
            "frames": frames,
            "seconds": time.perf_counter() - start,
            "obstacles": obstacles,
            "fields": fields,
            "outputs": [cell.outputs for cell in cells],
        }
        write_whole(self._path(page), json.dumps(record).encode())

    def update_fields(self, pages: Iterable[Path]) -> None:
        """Evaluate the fields that are new on fresh pages. That needs no frames, so it is quick."""

        def lacks_a_field(page: Path) -> bool:
            known = self.fields(page)
            return any(
                field not in known.get(str(after), {})
                for after, fields in fields_of(read_notebook(page).cells).items()
                for field in fields
            )

        def evaluate(page: Path) -> None:
            _, fields = run_with_fields(self.book, page, read_notebook(page))
            record = {**self._record(page), "fields": fields}
            write_whole(self._path(page), json.dumps(record).encode())

        for_each_page(self.book, list(filter(lacks_a_field, pages)), evaluate)

    def fields(self, page: Path) -> FieldValues:
        """The recorded values of the fields on the page's slides."""
        return self._record(page).get("fields", {})

    def executed(self, page: Path, with_slides: bool = False) -> NotebookNode:
        """The page with today's prose and the recorded outputs."""
        notebook = read_notebook(page)
        if not with_slides:
            remove_comments(notebook.cells)
        notebook.metadata.update(KERNEL_METADATA)
        for cell, outputs in zip(
            code_cells(notebook), self._record(page)["outputs"], strict=True
        ):
            cell.outputs = nbformat.from_dict(outputs)
        return fitted(self.book, page, notebook)

    def obstacles(self, page: Path) -> list[str]:
        """For each code cell, why it cannot run in the browser, or else ""."""
        return self._record(page)["obstacles"]

    def frames_of(self, pages: Iterable[Path]) -> set[str]:
        """The names of the image files that these pages use."""
        return {name for page in pages for name in self._record(page).get("frames", [])}

    def copy_frames(self, pages: Iterable[Path], folder: Path) -> None:
        """Put those files into `folder`."""
        folder.mkdir(exist_ok=True)
        for name in self.frames_of(pages):
            shutil.copyfile(self.frames / name, folder / name)

    def prune(self) -> None:
        """Delete the frames that no page uses any more."""
        used = self.frames_of(self.book.pages())
        for frame in self.frames.iterdir():
            if frame.name not in used:
                frame.unlink()

    def _store_frames(self, output: NotebookNode) -> list[str]:
        frames = output.get("data", {}).pop(FRAMES_TYPE, {})
        for name, encoded in frames.items():
            (self.frames / name).write_bytes(base64.b64decode(encoded))
        return list(frames)

    def _key(self, page: Path, notebook: NotebookNode) -> str:
        code = [
            [cell.source, is_visible(cell), needs_tensorflow(cell) and cell.outputs]
            for cell in code_cells(notebook)
        ]
        beside = [] if page.parent == self.book.root else page.parent.rglob("*")
        files = _digests(page.parent, (path for path in beside if path.suffix != ".ipynb"))
        return hashlib.sha256(
            json.dumps([code, files, self._shared], sort_keys=True).encode()
        ).hexdigest()

    def _path(self, page: Path) -> Path:
        return (self.folder / self.book.name(page)).with_suffix(".json")

    def _record(self, page: Path) -> dict[str, Any]:
        path = self._path(page)
        return json.loads(path.read_bytes()) if path.exists() else {}


def _digests(root: Path, paths: Iterable[Path]) -> dict[str, str]:
    return {
        path.relative_to(root).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in paths
        if path.is_file() and not {"__pycache__", ".ipynb_checkpoints"} & set(path.parts)
    }
