"""A worker for machines without bubblewrap: the site's Python, in a Chromium with no network.

This process runs no student's code. It passes each request and reply between the grader and a page.
"""

import base64
import gzip
import importlib.util
import io
import json
import os
import re
import sys
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from course.grading.running.sandbox import (
    BROWSER_SLOWDOWN,
    OBSTACLE_FILE,
    OWN_PACKAGES,
    REPLY,
    TOO_SLOW,
)
from course.handouts.chromium import find_chromium
from course.site.packages import BROWSER, packed_python

ORIGIN = "https://grader.invalid/"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src blob: 'unsafe-eval'",
    # These two allow shared memory, through which the worker reads its processor time.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
}
NO_NETWORK = "--host-resolver-rules=MAP * ~NOTFOUND"  # which covers numeric addresses too
SCRIPT = Path(__file__).with_suffix(".js")
MISSING_MODULE = re.compile(r"ModuleNotFoundError: [^']{0,40}'(\w+)")
OTHER_OBSTACLES = {
    "can't start new thread": "threads",
    "emscripten does not support processes": "processes",
    "from dtype('int64') to dtype('int32')": "64-bit indices",
}


class Page:
    """One Python in one Chromium."""

    def __init__(self, playwright: Any) -> None:
        program = find_chromium(playwright)
        if program is None:
            sys.exit("Chromium is not installed.")
        # Chromium refuses to start its sandbox as root.
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        browser = playwright.chromium.launch(
            executable_path=program,
            chromium_sandbox=not is_root,
            args=[NO_NETWORK, "--disable-gpu"],
            timeout=0,
        )
        self.tab = browser.new_page(
            offline=True, accept_downloads=False, service_workers="block"
        )
        self.tab.route(ORIGIN, lambda route: route.fulfill(body="", headers=HEADERS))
        self.tab.goto(ORIGIN, timeout=0)
        self.tab.unroute_all()
        self.renderers = [
            psutil.Process(one["id"])
            for one in browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")[
                "processInfo"
            ]
            if one["type"] == "renderer"
        ]
        self.script = self.tab.evaluate_handle(SCRIPT.read_text("utf-8"))
        parts = {path.stem: path.read_bytes() for path in packed_python().glob("*.gz")}
        parts["course.zip"] = gzip.compress(_sources(), 1)
        encoded = {name: base64.b64encode(data).decode() for name, data in parts.items()}
        self._call("start", (BROWSER / "worker.js").read_text("utf-8"), encoded, ORIGIN)
        self._reply(0)

    def answer(self, request: str) -> str:
        """The worker's reply. If it crashes or passes its time, this process ends."""
        self._call("ask", request, self._seconds())
        return self._reply(json.loads(request)[-1])

    def _reply(self, seconds: float) -> str:
        start = self._seconds()
        while True:
            now = self._seconds()
            if seconds and now - start > seconds:
                sys.exit(TOO_SLOW)
            for kind, text in self._call("messages", now, REPLY):
                if obstacle := _obstacle(kind, text):
                    Path(OBSTACLE_FILE).write_text(obstacle, "utf-8")
                if kind == "crash":
                    sys.exit(text)
                if kind == "reply":
                    return text

    def _seconds(self) -> float:
        """Processor time, counted as if at the speed of an ordinary Python."""
        total = 0.0
        for renderer in self.renderers:
            with suppress(psutil.Error):
                total += sum(renderer.cpu_times()[:2])
        return total / BROWSER_SLOWDOWN

    def _call(self, name: str, *arguments: Any) -> Any:
        return self.script.evaluate(f"(script, all) => script.{name}(...all)", arguments)


def _obstacle(kind: str, text: str) -> str:
    """What the code lacked in the browser, and would have had under bubblewrap."""
    modules = MISSING_MODULE.findall(text)
    # The standard library tries to import modules that it can do without.
    if kind == "missing" and text.isidentifier() and text not in sys.stdlib_module_names:
        modules = [text]
    lacking = [
        name for name in modules if name != "__main__" and importlib.util.find_spec(name)
    ]
    lacking += [what for sign, what in OTHER_OBSTACLES.items() if sign in text]
    return next(iter(lacking), "")


def _sources() -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, folder in OWN_PACKAGES.items():
            for path in [*folder.rglob("*.py"), *folder.glob("datasets/files/*")]:
                archive.writestr(
                    f"{name}/{path.relative_to(folder).as_posix()}", path.read_bytes()
                )
    return buffer.getvalue()


def main() -> None:
    """Serve requests until the grader hangs up."""
    try:
        from playwright.sync_api import Error, sync_playwright
    except ModuleNotFoundError:
        sys.exit("Playwright is not installed.")
    with sync_playwright() as playwright:
        try:
            page = Page(playwright)
        except Error as error:
            is_sandbox = "sandboxing failed" in error.message
            sys.exit(
                "its sandbox is not allowed."
                if is_sandbox
                else error.message.splitlines()[0]
            )
        for line in sys.stdin:
            print(page.answer(line).replace("\n", " "), flush=True)
