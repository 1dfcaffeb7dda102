"""Serve the site on loopback, and rebuild it when its sources change."""

import subprocess
import sys
import threading
from collections.abc import Sequence
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from os import PathLike
from pathlib import Path
from typing import Any

from watchfiles import watch

from course.book import Book
from course.errors import CourseError
from course.grading.marking import policy
from course.site.building import default_site


class FreshFiles(SimpleHTTPRequestHandler):
    """Serves quietly, and has the browser check for a newer build each time."""

    def guess_type(self, path: str | PathLike[str]) -> str:
        # Windows' registry may call a script plain text, which a browser refuses as a module.
        return "text/javascript" if str(path).endswith(".js") else super().guess_type(path)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass


def start_server(folder: Path, port: int = 0) -> ThreadingHTTPServer:
    """Serve `folder` from a background thread until the server is shut down."""
    try:
        server = ThreadingHTTPServer(
            ("127.0.0.1", port), partial(FreshFiles, directory=str(folder))
        )
    except OSError as error:
        raise CourseError(
            f"Port {port} cannot be used ({error.strerror}). Choose another with --port."
        ) from None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def serve_site(book: Book, port: int, only: Sequence[Path]) -> None:
    """Build, serve and rebuild until interrupted. A failed build leaves the last good one in place."""
    server = start_server(default_site(book, only), port)
    # A process of its own for each build sees the present code of `lib` and of the extension.
    command = [
        sys.executable,
        "-m",
        "course",
        "build",
        *(f"--only={path}" for path in only),
    ]
    sources = [
        book.root / name for name in ("_config.yml", "_toc.yml", "index.ipynb", "chapters")
    ]
    sources += [book.root / "instructor" / policy.NAME, book.lib, Path(__file__).parent]

    def is_source(_change: object, path: str) -> bool:
        is_scratch = {"__pycache__", ".ipynb_checkpoints"} & set(Path(path).parts) or Path(
            path
        ).name[0] == "."
        return not is_scratch and any(map(Path(path).is_relative_to, sources))

    # Editors save by replacing a file, which ends a watch on the file itself; so the folders are watched.
    folders = {book.root, book.lib, Path(__file__).parent}
    is_first = True
    try:
        # The first timeout starts the first build, by when the watch is on and no edit can be missed.
        for changes in watch(
            *folders, watch_filter=is_source, yield_on_timeout=True, rust_timeout=200
        ):
            if changes or is_first:
                failed = subprocess.run(command).returncode
                state = "The build failed; fix the error and save" if failed else "Serving"
                print(
                    f"{state}: http://127.0.0.1:{server.server_port}/ (Ctrl+C stops)",
                    flush=True,
                )
                is_first = False
    finally:
        server.shutdown()
