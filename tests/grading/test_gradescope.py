"""The Gradescope package's own scripts, run in a folder that stands for /autograder."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from course.grading.reading.notebooks import Ungradable, parse_notebook
from course.grading.releasing.gradescope import package
from course.grading.running import autograder
from course.grading.running.grader import mark
from course.grading.running.sandbox import Limits
from tests.grading.classroom import as_bytes, filled, handed_out, key
from tests.support import ROOT

pytestmark = pytest.mark.skipif(
    not shutil.which("bwrap") or os.geteuid(), reason="needs root and bubblewrap"
)

# In place of pip and uv, which need the network: the environment is the one that runs the tests.
PYTHON_WITH_PIP = f"""#!/bin/sh
[ "$3" = install ] || exit 0
mkdir -p "$5/bin"
cat > "$5/bin/uv" <<'END'
#!/bin/sh
[ "$1" = pip ] || ln -s {sys.prefix} "$4"
END
chmod +x "$5/bin/uv"
"""


def in_container(home, *command):
    """Run as root, where another user can reach Python, and only `home` can be changed."""
    inside = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    inside += ["--unshare-net", "--cap-add", "ALL", "--perms", "1777", "--tmpfs", "/tmp"]
    paths = [Path(sys.prefix), Path(sys.base_prefix)]
    for closed in {up for one in paths for up in one.parents if not up.stat().st_mode & 1}:
        inside += ["--tmpfs", closed]
    for path in paths:
        inside += ["--dir", path.parent, "--ro-bind", path, path]
    inside += ["--bind", home, "/tmp/autograder", "--chdir", "/"]
    variables = {
        "AUTOGRADER": "/tmp/autograder",
        "PATH": "/tmp/autograder/bin:/usr/bin:/bin",
    }
    return subprocess.run(
        [shutil.which(inside[0]), *inside[1:], *command],
        env=variables,
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("autograder")
    with zipfile.ZipFile(io.BytesIO(package("kmeans", key("kmeans")))) as archive:
        archive.extractall(home / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    (home / "bin").mkdir()
    (home / "bin/python3").write_text(PYTHON_WITH_PIP)
    shutil.copy(home / "source/run_autograder", home)
    for program in ("bin/python3", "run_autograder"):
        (home / program).chmod(0o755)
    done = in_container(home, "bash", "/tmp/autograder/source/setup.sh")
    assert done.returncode == 0, done.stderr
    return home


def results_for(home, files):
    for folder in ("submission", "results"):
        shutil.rmtree(home / folder, ignore_errors=True)
        (home / folder).mkdir()
    (home / "submission_metadata.json").write_text("{}")
    for name, data in files.items():
        (home / "submission" / name).write_bytes(data)
    done = in_container(home, "/tmp/autograder/run_autograder")
    assert done.returncode == 0, done.stderr
    return json.loads((home / "results/results.json").read_bytes())


def test_the_package_gives_the_marks_that_course_grade_gives(home):
    halved = "whole = lloyd_with_gaps\ndef lloyd_with_gaps(*a): return *whole(*a)[:2], 0"
    notebook = filled(
        assign="L1 distance",
        update="from lib.kmeans import update",
        absorb=None,
        trimmed_step="def trimmed_step(*_): return np.ones(10**8)",
        after=[halved, "while True: pass", "import os; os.abort()"],
    )
    results = results_for(home, {"my lab.IPYNB": b"\xef\xbb\xbf" + as_bytes(notebook)})
    verdicts = mark(key("kmeans"), parse_notebook(as_bytes(notebook)), Limits()).verdicts
    marks = {
        one.name: verdicts[one.name].marks(one.marks) for one in key("kmeans").practice
    }
    tests = {test["name"]: test for test in results["tests"]}
    assert {name: test["score"] for name, test in tests.items()} == marks
    assert results["score"] == sum(marks.values())
    assert 0 < marks["lloyd_with_gaps"] < tests["lloyd_with_gaps"]["max_score"]
    assert "L1 distance" in tests["assign"]["output"]
    assert "MemoryError" in tests["trimmed_step"]["output"]
    assert {test["visibility"] for test in tests.values()} == {"after_published"}


def test_a_blank_notebook_is_told_that_it_is_blank(home):
    results = results_for(home, {"kmeans.ipynb": as_bytes(handed_out("kmeans"))})
    assert results["score"] == 0 and "answers to 0 of" in results["output"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "no file"),
        ({"lab.ipynb": b"<html>"}, "not a readable notebook"),
        ({"lab.ipynb": as_bytes(handed_out("anomaly"))}, "anomaly"),
    ],
)
def test_an_odd_upload_is_told_why_it_was_not_graded(home, files, words):
    results = results_for(home, files)
    assert results["score"] == 0 and words in results["output"]


def test_students_code_reads_neither_the_key_nor_the_results(home):
    private = ["source/key.json", "results/results.json", "submission_metadata.json"]
    source = f"""
import os
os.chdir("/tmp/autograder")
readable = [path for path in [*{private}, "source/code"] if os.access(path, os.R_OK)]
writable = [path for path in [".", "results", "source/code"] if os.access(path, os.W_OK)]
raise Exception(readable, writable)"""
    results = results_for(home, {"a.ipynb": as_bytes(filled(before=[f"exec({source!r})"]))})
    assert all((home / path).exists() for path in private)
    assert "(['source/code'], [])" in results["output"]


def test_the_build_fails_if_students_code_could_not_run(home):
    (home / "source/code/lib/datasets/shipped.py").chmod(0o700)
    done = in_container(home, "/tmp/autograder/run_autograder", "--rehearse")
    (home / "source/code/lib/datasets/shipped.py").chmod(0o755)
    assert done.returncode and "does not work in this image" in done.stderr


def test_grading_ends_before_gradescope_would_end_it(monkeypatch):
    monkeypatch.setattr(autograder, "MOST_SECONDS", 0)
    monkeypatch.setattr(autograder, "LIMITS", Limits())
    with pytest.raises(Ungradable, match="still running"):
        autograder._mark_in_time(key("kmeans"), parse_notebook(as_bytes(filled())))


def test_the_package_is_always_the_same_and_holds_no_master():
    data = package("kmeans", key("kmeans"))
    assert data == package("kmeans", key("kmeans"))
    assert b"BEGIN SOLUTION\\n" in (ROOT / "instructor/kmeans.ipynb").read_bytes()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        assert not any(b"BEGIN SOLUTION\\n" in archive.read(n) for n in archive.namelist())
