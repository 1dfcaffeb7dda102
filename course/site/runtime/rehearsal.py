"""Find out which cells can run in the browser, by running them here with NumPy alone.

It reads {"cells": [...], "visible": [...]} as JSON, and prints the obstacle for each visible cell.
"""

import json
import sys

from course.site.runtime.session import IN_THE_BROWSER, Session


class OtherPackages:
    """An import hook that refuses what the browser does not have."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name.partition(".")[0] not in IN_THE_BROWSER and not name.startswith("_"):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


if __name__ == "__main__":
    page = json.load(sys.stdin)
    sys.meta_path.insert(0, OtherPackages)
    session = Session(lambda kind, text: None)
    print(json.dumps([session.run(page["cells"], index) for index in page["visible"]]))
