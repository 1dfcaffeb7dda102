import pytest

from course.grading import batch
from course.grading.reading.notebooks import defined_in
from course.grading.releasing.masters import Master
from course.grading.running.grader import Key, Result
from lib.labs.judging import BLANK, RIGHT, Verdict


@pytest.fixture
def unrun(monkeypatch):
    """Judges without running: an answer is right if it is filled in."""

    def judged(key, notebook, *_):
        done = defined_in(notebook.code)
        names = (question.name for question in key.practice)
        return Result({n: Verdict(RIGHT if n in done else BLANK, "") for n in names}, [])

    monkeypatch.setattr(batch, "mark", judged)
    monkeypatch.setattr(batch, "require_sandbox", lambda *_: None)
    monkeypatch.setattr(
        Master, "key", lambda self, _: Key([], [*self.lab.practice.values()], [])
    )
