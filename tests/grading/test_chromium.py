"""Grading without bubblewrap, in the site's Python inside Chromium."""

import socket
from contextlib import closing
from dataclasses import replace

import pytest

from course.errors import CourseError
from course.grading.reading.notebooks import Ungradable, parse_notebook
from course.grading.running import sandbox
from course.grading.running.grader import mark
from course.grading.running.sandbox import Limits, Stopped, Worker, require_sandbox
from instructor.answers import answers_to
from tests.grading.classroom import as_bytes, filled, key

pytestmark = pytest.mark.usefixtures("browser")
CHROMIUM = Limits(seconds=1, in_chromium=True)
ORDINARY = Limits(seconds=1, sandboxed=False)


def verdicts(notebook, limits):
    result = mark(key("kmeans"), parse_notebook(as_bytes(notebook)), limits)
    return {name: (one.status, one.share) for name, one in result.verdicts.items()}


def test_the_marks_are_those_of_an_ordinary_python():
    answers = answers_to("kmeans")
    changes = {name: next(iter(one.mistakes)) for name, one in list(answers.items())[::2]}
    endless = "def assign(X, centres):\n    while True: pass"
    notebook = filled(**changes | {"assign": endless})
    expected = verdicts(notebook, ORDINARY)
    assert len({share for _, share in expected.values()}) > 2
    assert verdicts(notebook, CHROMIUM) == expected


def test_an_answer_that_needs_scipy_goes_to_a_person():
    answer = (
        "from scipy.spatial.distance import cdist\n"
        "def assign(X, centres):\n    return cdist(X, centres).argmin(axis=1)"
    )
    with pytest.raises(Ungradable, match="assign needs scipy"):
        verdicts(filled(assign=answer), CHROMIUM)


def test_the_code_has_no_files_no_network_and_limited_time(tmp_path):
    (tmp_path / "key.txt").write_text("the key")
    with (
        socket.create_server(("127.0.0.1", 0)) as ours,
        closing(Worker(CHROMIUM)) as worker,
    ):

        def error_of(code):
            cells = {"cell 1": code}
            worker.ask("load", given={}, cells=cells, counts={}, files={})
            ((statement, _),) = worker.ask("plan", name="x", program=0)
            return worker.ask("run", 1, name="x", program=0, statement=statement)

        def fetching(address):
            return (
                "x = (r := __import__('js').XMLHttpRequest.new(), "
                f"r.open('GET', {address!r}, False), r.send())"
            )

        assert error_of("x = 1") == ""
        assert "FileNotFoundError" in error_of(f"x = open({str(tmp_path / 'key.txt')!r})")
        assert "NetworkError" in error_of(fetching((tmp_path / "key.txt").as_uri()))
        assert "NetworkError" in error_of(
            fetching(f"http://127.0.0.1:{ours.getsockname()[1]}")
        )
        ours.setblocking(False)
        with pytest.raises(BlockingIOError):
            ours.accept()
        with pytest.raises(Stopped, match="stopped after 1 seconds"):
            error_of("x = sum(__import__('itertools').repeat(1))")


@pytest.fixture
def on_ubuntu(monkeypatch, tmp_path):
    def refused():
        raise sandbox.CannotStart("bwrap: setting up uid map: Permission denied")

    (tmp_path / "setting").write_text("1\n")
    monkeypatch.setattr(sandbox, "APPARMOR_SETTING", tmp_path / "setting")
    monkeypatch.setattr(sandbox, "_bubblewrap", refused)


def test_chromium_takes_the_place_of_bubblewrap(on_ubuntu, capsys):
    assert require_sandbox(Limits()) == replace(Limits(), in_chromium=True)
    assert "apparmor_parser -r" in capsys.readouterr().err


def test_with_neither_the_steps_are_named(on_ubuntu, monkeypatch):
    monkeypatch.setenv("COURSE_CHROMIUM", "no-such-browser")
    with pytest.raises(
        CourseError, match=r"(?s)Chromium is not installed.*apparmor_parser"
    ):
        require_sandbox(Limits())
