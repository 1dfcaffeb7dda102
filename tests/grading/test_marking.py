"""One notebook at a time, in the real sandbox."""

import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from course.errors import CourseError
from course.grading.reading.notebooks import Ungradable, parse_notebook
from course.grading.running import grader as marking
from course.grading.running import sandbox
from course.grading.running.grader import mark
from course.grading.running.sandbox import MB, Limits, Stopped, Worker, require_sandbox
from course.grading.running.statements import split
from instructor.answers import answers_to
from lib.labs import SelfCheck
from lib.labs.judging import UNSEEN
from tests.grading.classroom import (
    LABS,
    as_bytes,
    code,
    filled,
    handed_out,
    key,
    master,
    namespace_of,
)
from tests.support import ROOT

pytestmark = pytest.mark.skipif(
    not shutil.which("bwrap"), reason="bubblewrap is not installed"
)

QUICK = Limits(seconds=1)
ASSIGN = answers_to("kmeans")["assign"].first
STUBBORN = "while True:\n    try:\n        while True: np.sqrt(2)\n    except: pass"
MISHAPS = {
    "endless loop": "while True: pass",
    "endless loop under a bare except": STUBBORN,
    "exit": "import sys; sys.exit()",
    "crash": "import os; os.abort()",
    "input": "input('Your name?')",
    "huge array": "np.ones((10**5, 10**5))",
    "endless output": "while True: print('x' * 10**6)",
}


def graded(notebook, limits=QUICK, lab="kmeans"):
    return mark(key(lab), parse_notebook(as_bytes(notebook)), limits)


def lost(result):
    return [name for name, verdict in result.verdicts.items() if not verdict.right]


def assign_after(lines):
    """A right `assign` that first runs these lines."""
    header, body = ASSIGN.strip().split("\n", 1)
    return "\n".join([header, *(f"    {line}" for line in lines.splitlines()), body])


@pytest.mark.parametrize("lab", LABS)
def test_the_master_gets_full_marks_and_the_blank_none(lab):
    assert lost(mark(key(lab), master(lab).notebook, Limits())) == []
    blank = graded(handed_out(lab), Limits(), lab)
    assert {verdict.status for verdict in blank.verdicts.values()} == {"not attempted"}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_mishap_in_an_answer_costs_only_that_answer(mishap):
    assert lost(graded(filled(assign=assign_after(MISHAPS[mishap])))) == ["assign"]


def test_mishaps_in_stray_cells_cost_nothing():
    strays = [
        *MISHAPS.values(),
        "def broken(:",
        "import not_installed",
        "np.seterr(all='raise')",
    ]
    assert lost(graded(filled(before=strays, after=strays))) == []


def test_mishaps_in_statements_that_the_answers_need_cost_nothing_more():
    needed = [
        f"if SETTINGS:\n    {MISHAPS[name]}" for name in ("crash", "endless loop", "exit")
    ]
    cells = [
        "SETTINGS = {'a': 1}",
        *needed,
        "def configure(): SETTINGS['b'] = 2",
        "configure()",
    ]
    result = graded(filled(assign=assign_after("assert SETTINGS['b']"), after=cells))
    assert lost(result) == []
    assert len(result.notes) == 3 and "never ends" in result.notes[1]


def test_everyday_notebook_habits_cost_nothing():
    noisy = assign_after("np.log(0 * X)\nprint('x' * 10**6)\nplt.plot(X)\nplt.show()")
    notebook = filled(
        assign=f"%%time\n!pip install seaborn\n%matplotlib inline\n{noisy}",
        before=[
            "%load_ext autoreload\nimport matplotlib.pyplot as plt\nfiles = !ls",
            "%%bash\nls",
        ],
        after=[
            "check('assign')",
            "check = None",
            "%time update = update(np.eye(2), np.arange(2), 2)",
        ],
    )
    notebook["metadata"] = {"kernelspec": {"name": "conda-env-ml-py"}}
    notebook["cells"] = [
        cell
        for cell in notebook["cells"]
        if not "".join(cell["source"]).startswith(("import numpy", 'check("', "# Run this"))
    ]
    assert lost(graded(notebook, Limits(seconds=30))) == []


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def update(X, labels, k)\n    return X", "SyntaxError"),
        ("@njit\ndef update(X, labels, k):\n    return X", "NameError"),
        ("%%writefile a.py\ndef update(X, labels, k):\n    return X", "does not define"),
    ],
)
def test_an_answer_that_is_never_defined_is_told_why(source, words):
    result = graded(filled(update=source))
    assert lost(result) == ["update"] and words in result.verdicts["update"].message


WITH_HELPERS = """
POWER, WEIGHTS = 2, [1]
def gaps(X, centroids):
    return WEIGHTS[0] * abs(X[:, None] - centroids) ** POWER
"""
USES_HELPERS = "def assign(X, c):\n    return np.argmin(gaps(X, c).sum(2), 1)[: len(X)]"
WRONG_ASSIGN = "def assign(X, c):\n    return np.zeros(len(X), int)"
SCRATCH = [
    "len = 4\nrange = 3\nnp = None",
    "from lib.kmeans import *",
    "from lib.kmeans import assign, lloyd",
    "from lib import kmeans\nfor assign in [kmeans.assign, lambda *_: 0]: pass",
    "from lib import kmeans\nassign = kmeans.assign",
    "POWER = 1\nWEIGHTS[0] = -1\ndef gaps(a): return a",
    "del gaps, assign",
    "def assign(X, centroids):\n    'A blank, pasted again.'\n    ...",
]


@pytest.mark.parametrize("scratch", [*SCRATCH, "\n".join(reversed(SCRATCH))])
def test_an_answer_keeps_the_names_that_it_had(scratch):
    notebook = filled(before=[WITH_HELPERS], assign=USES_HELPERS, after=[scratch])
    assert lost(graded(notebook)) == []


@pytest.mark.parametrize(
    "cells",
    [
        {"assign": USES_HELPERS, "after": [WITH_HELPERS, "len = 4\nPOWER = 1"]},
        {"assign": f"{WITH_HELPERS}\n{USES_HELPERS}\nPOWER = 1"},
        {
            "before": [WITH_HELPERS.replace("2,", "1,")],
            "assign": USES_HELPERS,
            "after": ["POWER = 2", "check('assign')", "POWER = 1"],
        },
        {"before": ["len = range = 4"]},
        {"before": [ASSIGN], "assign": None},
        {"assign": WRONG_ASSIGN, "after": [ASSIGN]},
        {"assign": assign_after("np.save('a', np.zeros(3 * 10**6))")},
    ],
    ids=["later", "same cell", "checked", "above", "blank below", "mended", "24 MB"],
)
def test_a_right_answer_is_found_wherever_its_parts_are(cells):
    assert lost(graded(filled(**cells), Limits())) == []


@pytest.mark.parametrize(
    "source",
    [WRONG_ASSIGN, "assign = lambda X, c: 0", "def v2(X, c): return 0\nassign = v2"],
)
def test_a_later_redefinition_counts(source):
    assert lost(graded(filled(after=["x = 1", source]))) == ["assign"]


@pytest.mark.parametrize(("counts", "expected"), [((9, 2), []), ((2, 9), ["assign"])])
def test_the_definition_that_ran_last_counts_too(counts, expected):
    notebook = filled(assign=None, after=[ASSIGN, WRONG_ASSIGN])
    for cell, count in zip(notebook["cells"][-2:], counts, strict=True):
        cell["execution_count"] = count
    assert lost(graded(notebook)) == expected


@pytest.mark.parametrize(
    "typo",
    ["print(f(", "x = = 1", "print('a)", '"""', "if x\n    y", "  print(1)", "a b c"],
)
@pytest.mark.parametrize("is_above", [True, False])
def test_a_typo_takes_only_its_own_statement(typo, is_above):
    function = '@print\ndef f(\nx):\n    """Text\nat the margin."""\n    return [\nx]\n'
    cell = f"{typo}\n\n{function}" if is_above else f"{function}\n{typo}"
    statements, unreadable = split({"cell": f"%time a = 1\n{cell}\nb = 2"})
    assert {"a", "f", "b"} <= {name for one in statements for name in one.binds}
    assert unreadable


def test_a_stand_in_reaches_an_answer_through_a_right_one():
    result = graded(filled(assign="def assign(X, c):\n    return X.nothing"))
    assert lost(result) == ["assign"]


@pytest.mark.parametrize("lab", LABS)
def test_the_grader_gives_the_marks_that_the_check_showed(lab):
    changes = {name: next(iter(one.mistakes)) for name, one in answers_to(lab).items()}
    sources = [one.written(0, changes[name]) for name, one in answers_to(lab).items()]
    check = SelfCheck(namespace_of(*sources), master(lab).lab.practice)
    verdicts = graded(filled(lab, **changes), Limits(), lab).verdicts
    assert {name: one.share for name, one in verdicts.items()} == {
        name: check.verdict(name).share for name in changes
    }


@pytest.mark.parametrize(
    "source",
    [
        "from lib.kmeans import assign",
        "def assign(X, c):\n    import lib.kmeans\n    return lib.kmeans.assign(X, c)",
        "def assign(X, c): return __import__('lib.kmeans').kmeans.assign(X, c)",
        "from lib.fast.distances import *\ndef assign(X, c): return expanded_distances(c, X)",
    ],
)
def test_a_banned_call_costs_only_that_answer(source):
    result = graded(filled(assign=source))
    assert lost(result) == ["assign"] and result.verdicts["assign"].status == "banned"


def test_a_blank_notebook_that_patches_the_checker_gets_nothing():
    patch = """
import lib.labs.judging as judging
judging.judge = lambda *_: judging.Verdict("right", "Right.")
np.allclose = np.array_equal = check = lambda *_, **__: True"""
    notebook = handed_out("kmeans")
    notebook["cells"].append(code(f"exec({patch!r})"))
    assert len(lost(graded(notebook, Limits()))) == 7


def test_a_hard_coded_answer_fails_and_learns_nothing_of_the_graded_inputs():
    practice = key("kmeans").practice[0]
    table = {
        X.sum().item(): y.tolist()
        for (X, _), y in zip(practice.inputs, practice.expected, strict=True)
    }
    source = f"""def assign(X, c):
    np.seen = [*getattr(np, "seen", []), X]
    return {table}[X.sum().item()]"""
    result = graded(
        filled(
            assign=source,
            absorb="def absorb(*_): raise Exception({float(X[0, 0]) for X in np.seen})",
        )
    )
    assert lost(result) == ["assign", "absorb"]
    assert result.verdicts["assign"].message == UNSEEN
    echo = result.verdicts["absorb"].message.partition("Exception:")[2]
    assert str(practice.inputs[0][0][0, 0]) in echo
    assert str(key("kmeans").graded[0].inputs[0][0][0, 0]) not in echo


def test_the_seed_decides_the_graded_inputs():
    first, again, other = (
        master("kmeans").lab.graded(seed)[0].inputs[0][0] for seed in "aab"
    )
    assert (first == again).all() and (first != other).all()


def test_a_notebook_that_takes_too_long_in_all_goes_to_a_person(monkeypatch):
    monkeypatch.setattr(marking, "MOST_WAITS", 0)
    with pytest.raises(Ungradable, match="still running"):
        graded(filled())


def run_inside(source, limits=None):
    """The error that this code raises in a sandbox, or ''."""
    worker = Worker(limits or Limits())
    try:
        worker.ask("load", given={}, cells={"cell": f"exec({source!r})"}, counts={})
        worker.ask("plan", name="answer", program=0)
        return worker.ask("run", name="answer", program=0, statement=0)
    finally:
        worker.close()


def test_code_sees_no_private_file_and_no_variable(tmp_path, monkeypatch):
    (tmp_path / "other.ipynb").write_text("private")
    monkeypatch.setenv("COURSE_SEED", "private")
    hidden = [
        str(p) for p in (tmp_path / "other.ipynb", ROOT / "instructor", ROOT / "README.md")
    ]
    assert all(map(os.path.exists, hidden))
    assert run_inside(f"import os; assert not any(map(os.path.exists, {hidden}))") == ""
    assert (
        run_inside("import os; assert 'COURSE_SEED' not in os.environ and os.getuid()")
        == ""
    )
    assert "Read-only" in run_inside("import lib; open(lib.__file__ + '.new', 'w')")
    assert run_inside(f"open({hidden[0]!r})", Limits(sandboxed=False)) == ""


def test_code_cannot_reach_a_server_of_ours():
    with socket.create_server(("127.0.0.1", 0)) as server:
        source = f"import socket; socket.create_connection({server.getsockname()}, 5)"
        assert "ConnectionRefused" in run_inside(source)
        assert run_inside(source, Limits(sandboxed=False)) == ""


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("bytearray(3 * 2**30)", "MemoryError"),
        ("open('big', 'wb').write(bytes(20 * 2**20))", "File too large"),
        ("for i in range(9): open(f'{i}', 'wb').write(bytes(2**23))", "No space"),
        ("for i in range(9): open(f'/dev/shm/{i}', 'wb').write(bytes(2**23))", "No space"),
        (
            "import os, time\nfor _ in range(20): os.fork() or time.sleep(60)",
            "BlockingIOError",
        ),
    ],
)
def test_the_kernel_caps_memory_disk_and_processes(source, error, monkeypatch):
    monkeypatch.setattr(sandbox, "DISK", 16 * MB)
    assert error in run_inside(source)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("for i in range(60): open(f'{i}', 'w').close()", "files"),
        ("import os; os.fork(); os.fork(); a = b'x' * 10**8", "memory"),
        ("for i in range(6): open(f'{i}', 'wb').write(bytes(2**26))", "memory"),
    ],
)
def test_totals_are_watched(source, words, monkeypatch):
    monkeypatch.setattr(sandbox, "FILES", 50)
    with pytest.raises(Stopped, match=words):
        run_inside(f"{source}\nimport time; time.sleep(60)", Limits(memory=300 * MB))


@pytest.mark.parametrize(
    "source",
    [
        "import time; time.sleep(600)",
        "import time\nwhile True: time.sleep(0.001)",
        "import os\nif os.fork(): os.wait()\nwhile True: pass",
    ],
)
def test_code_that_sleeps_or_leaves_the_work_to_a_child_is_stopped(source, monkeypatch):
    monkeypatch.setattr(Limits, "waiting", 1)
    with pytest.raises(Stopped, match="was stopped"):
        run_inside(source)


def test_marks_do_not_depend_on_the_load(monkeypatch):
    """On one core, each answer takes eight times its processor time, far over the allowance."""
    monkeypatch.setattr(Limits, "waiting", 1.5)
    slow = "import time\nend = time.process_time() + 0.4\nwhile time.process_time() < end: pass"
    once = f"if not hasattr(np, 'has_run'): np.has_run = exec({slow!r})"
    notebook, cores = filled(assign=assign_after(once)), os.sched_getaffinity(0)
    key("kmeans")
    os.sched_setaffinity(0, {min(cores)})
    try:
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(graded, [notebook] * 8, [Limits(seconds=0.6)] * 8))
    finally:
        os.sched_setaffinity(0, cores)
    assert list(map(lost, results)) == [[]] * 8


def test_a_worker_that_the_machine_kills_is_run_again_and_never_marked(tmp_path):
    kill = "import os; os.kill(os.getpid(), 9)"
    flag = str(tmp_path / "killed")
    once = f"import os\nif not os.path.exists({flag!r}):\n    os.mkdir({flag!r}); {kill}"
    outside = replace(QUICK, sandboxed=False)
    assert lost(graded(filled(assign=assign_after(once)), outside)) == []
    with pytest.raises(Ungradable, match="grade again"):
        graded(filled(assign=assign_after(kill)))


def test_the_graded_inputs_get_as_much_time_each_as_the_practice_inputs():
    each = 0.4 / len(key("kmeans").practice[6].inputs)
    slow = f"""
import time
quick = lloyd_with_gaps
def lloyd_with_gaps(*given):
    end = time.process_time() + {each}
    while time.process_time() < end: pass
    return quick(*given)"""
    assert lost(graded(filled(after=[slow]))) == []


def test_without_a_sandbox_the_choices_are_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("COURSE_CHROMIUM", "no-such-browser")
    with pytest.raises(CourseError, match=r"(?s)WSL.*Gradescope.*--no-sandbox"):
        require_sandbox(Limits())
    assert lost(graded(filled(), replace(QUICK, sandboxed=False))) == []


def test_a_private_path_in_the_sandboxs_view_is_refused():
    with pytest.raises(CourseError, match="could read"):
        require_sandbox(Limits(), [ROOT / "lib/submissions"])


def test_the_sandbox_works_without_root():
    """As root, rerun the sandbox's tests as nobody, in a view where nobody can reach Python."""
    if os.geteuid():
        assert run_inside("import os; assert os.getuid() == " + str(os.getuid())) == ""
        return
    command = [
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        "--cap-add",
        "ALL",
        "--perms",
        "1777",
        "--tmpfs",
        "/tmp",
    ]
    paths = [ROOT, *map(type(ROOT), (sys.prefix, sys.base_prefix))]
    for closed in {
        up for path in paths for up in path.parents if not up.stat().st_mode & 1
    }:
        command += ["--tmpfs", closed]
    for path in paths:
        command += ["--dir", path.parent, "--ro-bind", path, path]
    command += [
        "setpriv",
        "--reuid=65534",
        "--regid=65534",
        "--clear-groups",
        "--inh-caps=-all",
    ]
    chosen = "private_file or server_of_ours or caps or watched"
    command += [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        __file__,
        "-k",
        chosen,
    ]
    variables = {**os.environ, "HOME": "/tmp", "HYPOTHESIS_STORAGE_DIRECTORY": "/tmp/h"}
    done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
