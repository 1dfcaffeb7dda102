"""The program inside Chromium, which answers the same requests as `worker.py`."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from course.grading.running.worker import Session
from lib.labs import calling, plain, timing


def start(send: Callable[[str, str], None]) -> SimpleNamespace:
    """Called by the site's `worker.js`, which passes each request to `answer`."""
    from js import clock

    # A page's own clock would also count the wait for a core.
    timing.clock = calling.clock = lambda: clock[0]

    def report_missing(name: str, *_: Any) -> None:
        send("missing", name)

    def answer(request: str) -> str:
        action, details, _ = plain.loads(request)
        return plain.dumps(getattr(session, action)(**details))

    session = Session()
    sys.stdin = sys.stdout = sys.stderr = Path(os.devnull).open("r+")  # noqa: SIM115
    sys.meta_path.append(SimpleNamespace(find_spec=report_missing))
    return SimpleNamespace(answer=answer)
