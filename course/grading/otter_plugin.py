"""The otter plugin in the Gradescope package.

otter would run the whole notebook in one kernel, where a stray loop or a crash costs every
mark. The plugin grades it as `course grade` does, and leaves otter's tests the verdicts.
"""

import json
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook
from otter.plugins import AbstractOtterPlugin
from otter.run.run_autograder.utils import OtterRuntimeError

from course.grading.marking import Key, mark
from course.grading.notebooks import Ungradable, parse_notebook
from course.grading.sandbox import CannotStart, Limits
from lib.labs.judging import Verdict, section_link
from lib.labs.questions import pack, unpack

KEY_FILE = "key.json"
TEST = """\
def test_{name}(verdicts):
    assert not verdicts["{name}"], verdicts["{name}"]"""


def key_text(key: Key, site: str) -> str:
    """The key as the package stores it."""
    questions = {"practice": pack(key.practice), "graded": pack(key.graded)}
    return json.dumps({"given": key.given, "site": site, **questions})


class Grader(AbstractOtterPlugin):
    """Replaces the student's notebook with one that only sets `verdicts`."""

    def before_execution(self, submission: Any) -> NotebookNode:
        """Grade the submission, in a sandbox if one can start."""
        path = Path(self.submission_path)
        stored = json.loads((path.parents[1] / "source" / KEY_FILE).read_bytes())
        key = Key(stored["given"], unpack(stored["practice"]), unpack(stored["graded"]))
        try:
            notebook = parse_notebook(path.read_bytes())
            try:
                result = mark(key, notebook, Limits())
            except CannotStart:  # as on Gradescope, whose own container is the only wall
                result = mark(key, notebook, Limits(sandboxed=False))
        except Ungradable as error:
            raise OtterRuntimeError(f"This could not be graded: {error}.") from None
        complaints = {
            name: _complaint(verdict, stored["site"])
            for name, verdict in result.verdicts.items()
        }
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        cell = new_code_cell(f"verdicts = {complaints!a}")
        return new_notebook(cells=[cell], metadata={"kernelspec": kernel})


def _complaint(verdict: Verdict, site: str) -> str:
    if verdict.right:
        return ""
    if not verdict.page:
        return verdict.message
    where = section_link(verdict.page, verdict.section, site) if site else verdict.page
    return f"{verdict.message}\nSee “{verdict.section}”: {where}"
