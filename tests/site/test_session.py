"""The browser's runtime, run here in ordinary Python."""

import json

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from course.site.cells import rehearse
from course.site.runtime.session import MOST_CHARACTERS, Session
from tests.support import BOOK

RNG = "import numpy as np\nrng, n = np.random.default_rng(0), 2"


class Page:
    def __init__(self, *cells):
        self.cells, self.shown = list(cells), []
        self.session = Session(lambda kind, text: self.shown.append(text))

    def run(self, index=-1):
        self.shown.clear()
        self.failure = self.session.run(self.cells, index % len(self.cells))
        return "".join(self.shown)


@pytest.mark.parametrize(
    "cells",
    [
        ["x = 1", "y = x + 1", "x = 5", "print(x, y)", "x = 9"],
        ["def f(): return x", "x = 1", "print(f())", "x = 2", "print(f())"],
        ["def f(): return x", "table = {'f': f}", "x = 3", "print(table['f']())"],
        [RNG, "print(rng.random(n))", "def draw(): return rng.random()", "print(draw())"]
        * 2,
        [
            "a = [3, 1]",
            "a.append(2)",
            "b = a.pop()",
            "a[0] += 1",
            "a.sort()",
            "print(a, b)",
        ],
        ["import numpy as np\nW = np.ones((2, 2))", "np.fill_diagonal(W, 0)", "print(W)"],
        ["import numpy as np", "np.random.seed(1)", "print(np.random.rand())"],
        ["def grow(v): v.append(1)", "a = []", "grow(a)", "print(a)"],
        ["seen = []\ndef note(): seen.append(1)", "x = note()", "print(seen)"],
        ["x = 1", "if x > 1:\n    x = 2", "for i in range(3):\n    x += i", "print(x, i)"],
        ["steps = iter(range(5))", "print(next(steps))", "print(next(steps))"],
        ["from math import *", "print(floor(pi))"],
        [
            "k = 2",
            "class A:\n    def f(self): return k",
            "a = A()",
            "print([a.f() for _ in 'ab'])",
        ],
    ],
)
def test_a_cell_prints_what_it_would_from_the_top_in_any_order(cells, capsys):
    namespace, expected = {}, []
    for cell in cells:
        exec(cell, namespace)
        expected.append(capsys.readouterr().out)
    page, order = Page(*cells), list(range(len(cells)))
    for index in order[::-1] + order + order[::2]:
        assert page.run(index) == expected[index]


def test_only_what_is_needed_runs_and_only_once():
    page = Page(
        "import absent\nfrom itertools import count",
        "1 / 0",
        "x = object()",
        "id(x), count",
    )
    assert page.run() == page.run() and not page.failure


def test_drawing_an_array_does_not_count_as_changing_it():
    page = Page("x = [1]", "def draw(ax): ax.plot(x)", "explore(draw)", "x")
    assert page.run() == "[1]\n"


def test_an_edit_above_reaches_the_cell_and_a_deletion_does_too():
    page = Page("x = 1", "y = x + 1", "y")
    assert page.run() == "2\n"
    page.cells[0] = "x = 10"
    assert page.run() == "11\n"
    page.cells[0] = "z = 10"
    assert "Line 1: y = x + 1\nNameError" in page.run()


def test_a_check_finds_the_functions_that_it_names():
    check = "def check(*names): print([globals()[name]() for name in names or 'fg'])"
    cells = check, "def f(): return 1", "def g(): return f() + 1"
    assert Page(*cells, "check('g')").run() == "[2]\n"
    assert Page(*cells, "check()").run() == "[1, 2]\n"
    assert Page(*cells, "def draw(): check('f')", "draw()").run() == "[1]\n"


@pytest.mark.parametrize(
    ("cell", "message", "failure"),
    [
        ("x = 1\nx +", "Line 2:", "SyntaxError"),
        (
            "def f():\n    return 1 / 0\nf()",
            "Line 2 in f: return 1 / 0",
            "ZeroDivisionError",
        ),
        ("import absent.part", "only NumPy", "needs absent"),
        ("from math import absent", "cannot import name", "ImportError"),
        ("display(ModuleNotFoundError())", "only NumPy", ""),
        ("raise SystemExit", "SystemExit", "SystemExit"),
        ("%matplotlib inline\n!pip install x\n1 + 1", "2", ""),
        ("print('x' * 10**6)", "Only the first 20,000 characters", ""),
    ],
)
def test_trouble_is_explained(cell, message, failure):
    page = Page(cell)
    output = page.run()
    assert message in output and len(output) < MOST_CHARACTERS + 100
    assert page.failure == failure


def test_a_call_takes_and_gives_json():
    page = Page("import numpy as np\nX = np.eye(2)")
    page.run()

    def call(*arguments):
        return json.loads(page.session.answer(json.dumps(["call", arguments])))

    assert call("X.sum", [0]) == {"value": [1, 1]}
    assert call("math:sqrt", [4]) == {"value": 2}
    assert "ValueError" in call("math:sqrt", [-1])["error"]


def test_the_rehearsal_names_what_the_browser_lacks():
    cells = {
        "from lib.labs.timing import time_limit\nwith time_limit(9): x = 1": "",
        "import scipy": "needs SciPy",
        "scipy.pi": "needs SciPy",
        "import threading\nthreading.Thread().start()": "needs threads",
        "open('README.md')": "FileNotFoundError",
        "x + 1": "",
    }
    notebook = new_notebook(cells=[new_code_cell(cell) for cell in cells])
    assert rehearse(BOOK, notebook) == list(cells.values())


def test_only_the_wanted_name_of_an_import_is_imported():
    assert (
        Page("import math, absent\nfrom math import pi, absent", "math.sin(0 * pi)")
        .run()
        .strip()
        == "0.0"
    )


def test_a_bare_check_reads_the_variables_that_were_checked_by_name():
    check = 'check = eval("lambda name=None: print(best_k)")'
    assert Page(check, "best_k = 3", "check('best_k')", "check()").run() == "3\n"
