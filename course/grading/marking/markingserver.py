"""`course mark`: serve the marking page to one user of this machine, and take in assistants' marks."""

import secrets
import threading
import webbrowser
from collections.abc import Callable, Sequence
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from course.errors import CourseError
from course.grading.exporting.outputs import GradedLab
from course.grading.marking.judgements import (
    MOST_BYTES,
    Judgements,
    parse_judgements,
    read_judgements,
)
from course.grading.marking.markingpage import marking_page

HOST = "127.0.0.1"


class MarkingServer(ThreadingHTTPServer):
    """Any user of the machine can reach a port, so the address holds a secret."""

    def __init__(self, lab: GradedLab, out: Path, marker: str, port: int = 0) -> None:
        super().__init__((HOST, port), _Handler)
        self.lab, self.out, self.marker = lab, out, marker
        self.secret_path = f"/{secrets.token_urlsafe(24)}/"
        self.url = f"http://{HOST}:{self.server_port}{self.secret_path}"


class _Handler(BaseHTTPRequestHandler):
    server: MarkingServer
    timeout = 30

    def do_GET(self) -> None:
        """The page, with the marks as they are now."""
        if self._is_allowed(""):
            page = marking_page(self.server.lab, self.server.out, self.server.marker)
            self._reply(HTTPStatus.OK, page, "text/html")

    def do_POST(self) -> None:
        """Judgements to save, or word that the marker has finished."""
        if not self._is_allowed("marks", "finish"):
            return
        length = self.headers.get("Content-Length", "0")
        if self.path.endswith("/finish"):
            self._reply(HTTPStatus.OK, "Finished.")
            self.server.shutdown()
        elif not length.isdecimal() or int(length) > MOST_BYTES:
            self._reply(HTTPStatus.BAD_REQUEST, "The file is too large.")
        else:
            self._save(self.rfile.read(int(length)))

    def _save(self, data: bytes) -> None:
        lab = self.server.lab.master.name
        try:
            Judgements(self.server.out, lab).add(parse_judgements(data, lab, "The file"))
        except (CourseError, OSError) as error:
            self._reply(HTTPStatus.BAD_REQUEST, str(error))
        else:
            self._reply(HTTPStatus.OK, "Saved.")

    def _is_allowed(self, *names: str) -> bool:
        """Host and Origin keep out other sites' pages, even one whose name leads to this machine."""
        host, origin = self.headers.get("Host", ""), self.headers.get("Origin")
        paths = [(self.server.secret_path + name).encode() for name in names]
        is_allowed = (
            host.partition(":")[0] in (HOST, "localhost")
            and (origin == f"http://{host}" or (origin is None and self.command == "GET"))
            and any(secrets.compare_digest(self.path.encode(), path) for path in paths)
        )
        if not is_allowed:
            self._reply(
                HTTPStatus.FORBIDDEN, "Open the address that `course mark` printed."
            )
        return is_allowed

    def _reply(self, status: HTTPStatus, text: str, kind: str = "text/plain") -> None:
        body = text.encode(errors="replace")
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", "frame-ancestors 'none'")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        """Requests are not logged."""


def serve(server: MarkingServer, say: Callable[[list[str]], None], show: bool) -> None:
    """Returns when the marker presses Finish, or Ctrl-C."""
    # A browser's arguments are visible to other users, so it gets a private file that leads on.
    opener = server.out / f"results/open-{server.server_port}.html"
    say(
        [
            f"Mark at {server.url}",
            "Each mark is saved at once. To stop, press Finish or Ctrl-C.",
        ]
    )
    try:
        if show:
            opener.touch(0o600)
            opener.write_text(f'<meta http-equiv="refresh" content="0; url={server.url}">')
            address = opener.resolve().as_uri()
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with server, suppress(KeyboardInterrupt):
            server.serve_forever()
    finally:
        opener.unlink(missing_ok=True)


def merge(lab: GradedLab, out: Path, files: Sequence[Path]) -> list[str]:
    """Take in files of marks. If one cannot be read, none is taken in."""
    name, remarks = lab.master.name, []
    known = {one.id for grade in lab.grades for one in grade.subjects.values()}
    for path, judgements in [(path, read_judgements(path, name)) for path in files]:
        ours = [one for one in judgements if one.subject in known]
        remarks.append(f"{path}: {Judgements(out, name).add(ours)} new marks or comments.")
        if strangers := len(judgements) - len(ours):
            remarks.append(f"  left out, since {out} has no such answers: {strangers}")
    return remarks
