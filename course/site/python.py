"""Add to a built site what Python in the page needs: our scripts, `lib`, and the locked packages."""

import gzip
import hashlib
import io
import json
import shutil
import zipfile
from pathlib import Path

from course.book import Book
from course.site.cells import RUNTIME
from course.site.packages import BROWSER, bundled_scripts, disk_script, packed_python

DATA = "lib/datasets/files"
NOT_PUBLISHED = shutil.ignore_patterns("deno.*", "packing", "vendor", "node_modules")


def write_python(book: Book, site: Path) -> None:
    """Files are named by their hash, so that a browser fetches each once, however often the site is built."""
    shutil.copytree(BROWSER, site / "_static/browser", ignore=NOT_PUBLISHED)
    shutil.copytree(bundled_scripts(), site / "_static/browser/vendor")
    shutil.copy(disk_script(), site / "_static/browser")
    shutil.copy(book.lib / "widgets/playgrounds/playground.js", site / "_static/browser")
    folder = site / "_python"
    folder.mkdir()

    def publish(name: str, data: bytes) -> dict[str, str | int]:
        file = f"{hashlib.sha256(data).hexdigest()[:16]}-{name}"
        (folder / file).write_bytes(data)
        return {"file": file, "bytes": len(data)}

    # The ending .bin stops a server from declaring them compressed; the page unpacks them itself.
    parts = {path.stem: path.read_bytes() for path in packed_python().glob("*.gz")}
    parts["course.zip"] = gzip.compress(_sources(book), mtime=0)
    tables = sorted(path for path in (book.lib.parent / DATA).glob("*") if path.is_file())
    manifest = {
        "parts": {name: publish(f"{name}.bin", data) for name, data in parts.items()},
        "data": {
            f"{DATA}/{p.name}": publish(p.name, p.read_bytes())["file"] for p in tables
        },
    }
    (folder / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")


def _sources(book: Book) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for folder, package in ((book.lib, "lib"), (RUNTIME, "course/site/runtime")):
            for path in sorted(folder.rglob("*.py")):
                name = f"{package}/{path.relative_to(folder).as_posix()}"
                archive.writestr(
                    zipfile.ZipInfo(name), path.read_bytes()
                )  # with a fixed date
    return buffer.getvalue()
