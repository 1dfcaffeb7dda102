"""An instructor's own kinds of question: values, text, choices, tables and data files."""

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from course.errors import CourseError
from course.grading.authoring import Lab, Mistake
from course.grading.reading.notebooks import Cell, Notebook
from course.grading.releasing.copies import copies_of
from course.grading.releasing.masters import load_master
from course.grading.releasing.release import release_lab
from course.grading.running.grader import mark
from course.grading.running.sandbox import Limits
from lib.labs import SelfCheck, plain
from lib.labs.calling import Attempt
from lib.labs.judging import judge
from lib.labs.questions import Outcome, pack, unpack
from tests.grading.classroom import master, namespace_of

SETUP = (
    "# IGNORE\nfrom course.grading.authoring import Lab\nlab = Lab({})\ncheck = lab.check"
)


def own_master(folder, questions, given="import numpy as np", options=""):
    """A master whose questions are each an answer's cell and its definition."""
    cells = [new_code_cell(given), new_code_cell(SETUP.format(options))]
    for name, (answer, definition) in questions.items():
        cells += [
            new_raw_cell(f"# BEGIN QUESTION\nname: {name}"),
            new_markdown_cell(f"## {name}"),
            new_raw_cell("# BEGIN SOLUTION"),
            new_code_cell(answer),
            new_raw_cell("# END SOLUTION"),
            new_code_cell(f"# IGNORE\n{definition}"),
            new_raw_cell("# END QUESTION"),
        ]
    nbformat.write(new_notebook(cells=cells), folder / "exam.ipynb")
    return load_master("exam", folder)


def setup_of(lab, is_exam=False):
    cells = copies_of(lab, is_exam=is_exam).student.cells
    return next(cell.source for cell in cells if "self_check(" in cell.source)


def choices(folder, number, word):
    return own_master(
        folder,
        {
            "best_k": (f"best_k = {number}  # SOLUTION", "lab.question(best_k, marks=1)"),
            "method": (
                f"def method():\n    return {word!r}  # SOLUTION",
                "lab.question(method, lambda rng: [()], marks=2)",
            ),
        },
        given="k = 3",
    )


def test_the_students_notebook_is_the_same_whatever_the_right_choices(tmp_path):
    first, second = choices(tmp_path, 3, "lasso"), choices(tmp_path, 1, "elastic net")
    assert setup_of(first) == setup_of(second)
    verdicts = [
        namespace_of(setup_of(first), f"best_k = {answer}")["check"]
        .verdict("best_k")
        .status
        for answer in ("3", "2", "...", "'three'")
    ]
    assert verdicts == ["answered", "answered", "not attempted", "wrong"]


@pytest.mark.parametrize(
    ("cells", "shares"),
    [
        (["best_k = np.int64(3)", "method = ' Lasso'"], [1, 1]),
        (["def best_k():\n    return 3.0", "def method():\n    return 'ridge'"], [1, 0]),
        (["best_k = 3", "best_k = 2", "method = ['ridge', 'lasso', 'ridge', 'x']"], [0, 0]),
    ],
)
def test_the_grader_marks_one_value_for_each_question(tmp_path, cells, shares):
    cells = ["import numpy as np", *cells]
    ran_backwards = [Cell("code", one, count=9 - i) for i, one in enumerate(cells)]
    key = choices(tmp_path, 3, "lasso").key("tests")
    verdicts = mark(key, Notebook(ran_backwards), Limits()).verdicts
    assert [verdict.share for verdict in verdicts.values()] == shares


def test_an_unsealed_value_is_judged_and_can_have_known_mistakes():
    lab = Lab()
    slip = Mistake("biased", "Divide by n - 1.", "a/b: C", 2.0, credit=0.5)
    lab.question(2.5, None, slip, name="spread", marks=2, sealed=False)
    verdicts = [
        SelfCheck({"spread": x}, lab.practice).verdict("spread") for x in (2.5, 2, 7)
    ]
    assert [verdict.share for verdict in verdicts] == [1, 0.5, 0] and not lab.sealed
    assert "2.5" not in verdicts[2].message


def test_an_exams_notebook_holds_no_result_and_still_finds_faults():
    lab = master("kmeans")
    for answer, status in [
        ("np.zeros(len(X))", "answered"),
        ("np.zeros(99)", "wrong"),
        ("1 / 0", "wrong"),
    ]:
        source = f"import numpy as np\ndef assign(X, centroids):\n    return {answer}"
        check = namespace_of(setup_of(lab, is_exam=True), source)["check"]
        assert check.verdict("assign").status == status
    for question in check.questions.values():
        assert not (question.mistakes or question.stand_in or question.view)
        for result in question.expected:
            assert not any(map(np.any, result if isinstance(result, list) else [result]))


def tables(rng):
    for n in (4, 6, 9):
        days = pd.date_range("2024-01-01", periods=n)
        yield (
            pd.DataFrame(
                {"펌프": list("ab" * n)[:n], "y": rng.normal(size=n), "day": days}
            ),
        )


def summary(table):
    return table.groupby("펌프").agg(mean=("y", "mean"), last=("day", "max"))


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [
        (summary, True),
        (lambda t: summary(t)[["last", "mean"]], True),
        (lambda t: summary(t).rename(columns={"mean": "y"}), False),
        (lambda t: summary(t).set_axis(["b", "a"]), False),
        (lambda t: summary(t).assign(mean=0.0), False),
        (lambda t: summary(t).assign(mean="x"), False),
        (lambda t: summary(t).assign(last=t["day"].min()), False),
        (lambda t: summary(t)["mean"], False),
        (lambda t: (summary(t), t.__setitem__("y", 0))[0], False),
        (lambda t: None, False),
    ],
)
def test_a_table_is_compared_by_its_labels_and_values(answer, is_right):
    lab = Lab()
    lab.question(summary, tables, marks=2)
    (question,) = unpack(pack([lab.practice["summary"]]))
    verdict = SelfCheck({"summary": answer}, {"summary": question}).verdict("summary")
    assert verdict.right == is_right, verdict.message


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"a": [1, 2], 3: [0.5, np.nan], "c": ["x", None], "d": [True, False]}),
        pd.DataFrame({"a": [1, 1], "b": ["x", "y"], "c": [1.0, 2]}).set_index(["a", "b"]),
        pd.Series([1.5, 2], index=pd.Index(["p", "q"], name="pump"), name="y"),
        pd.DataFrame({"a": np.zeros(0)}),
    ],
)
def test_a_table_survives_its_journey_as_json(table):
    after = plain.loads(plain.dumps(table))
    assert after.equals(table) and after.index.names == table.index.names


def test_a_result_that_cannot_be_compared_is_refused():
    with pytest.raises(CourseError, match="gives <dict>"):
        Lab().question({"a": 1}, name="counts", marks=1)


def test_only_the_data_that_students_need_goes_with_the_notebook(tmp_path):
    (tmp_path / "data").mkdir()
    for name in ("data/a.txt", "listed.txt", "secret.txt", "seed.txt"):
        (tmp_path / name).write_text("2")
    exam = own_master(
        tmp_path,
        {
            "scaled": (
                "def scaled(x):\n    return A * x * np.loadtxt('listed.txt')  # SOLUTION",
                "open('secret.txt').close()\n"
                "lab.question(scaled, lambda rng: rng.normal(size=(4, 1)), marks=1)",
            )
        },
        given="import numpy as np\nA = np.loadtxt('./data/a.txt')  # not 'seed.txt'",
        options="files=['listed.txt']",
    )
    release_lab(exam, tmp_path / "out", "tests")  # it grades the solution in the sandbox
    student = tmp_path / "out/student"
    assert {path.name for path in student.rglob("*.txt")} == {"a.txt", "listed.txt"}
    (tmp_path / "listed.txt").write_text("3")
    assert load_master("exam", tmp_path).digest != exam.digest


def test_a_values_mistakes_need_no_inputs_before_them():
    lab = Lab()
    squared = Mistake("variance", "Take the root.", "a/b: C", 9.0)
    lab.question(3.0, squared, marks=4, name="spread")
    named, other = (
        judge(lab.practice["spread"], Attempt([Outcome(value)])) for value in (9.0, 5.0)
    )
    assert named.mistake == "variance"
    assert other.message.splitlines()[0] == "Not right yet."
