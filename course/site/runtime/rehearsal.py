"""Find out which cells can run in the browser, by running them here with NumPy alone.

It reads {"cells": [...], "visible": [...]} as JSON, and prints the obstacle for each visible cell.
"""

import json
import sys
import threading

# These load before the platform is changed, since they must suit the real one.
import numpy.random  # noqa: F401

import lib.labs.timing  # noqa: F401
from course.site.runtime.session import IN_THE_BROWSER
from course.site.runtime.starting import start


class OtherPackages:
    """An import hook that refuses what the browser does not have."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name.partition(".")[0] not in IN_THE_BROWSER and not name.startswith("_"):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def refuse_thread(thread: threading.Thread) -> None:
    """The browser has no threads, which is reported like a missing package."""
    raise ImportError(name="threads")


if __name__ == "__main__":
    page = json.load(sys.stdin)
    sys.meta_path.insert(0, OtherPackages)
    vars(sys).update(platform="emscripten")  # `lib` takes the path that it takes there
    threading.Thread.start = refuse_thread  # type: ignore[method-assign, assignment]
    session = start(lambda kind, text: None)
    print(json.dumps([session.run(page["cells"], index) for index in page["visible"]]))
