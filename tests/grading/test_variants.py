"""Each student's own variant of a lab, and how it is graded."""

import csv
import itertools
import json
import shutil
import zipfile

import pytest

from course.errors import CourseError
from course.grading.batch import grade_class
from course.grading.exporting.outputs import republish
from course.grading.reading.rosters import read_roster
from course.grading.releasing.copies import copies_of
from course.grading.releasing.masters import load_master
from course.grading.releasing.release import release_lab
from course.grading.releasing.variants import Recipients, variant_of
from course.grading.running import autograder
from course.grading.running.sandbox import Limits
from lib.labs.calling import Attempt, call
from lib.labs.judging import judge
from tests.grading.classroom import CANVAS, LABS, as_bytes, filled, master

ANN, BO, CY = "leeann_11", "rossbo_12", "wucy_13"


@pytest.mark.parametrize("lab", LABS)
def test_a_classmates_answers_earn_nothing_on_a_third_of_the_marks(lab):
    variants = [variant_of(master(lab), "tests", f"id {i}") for i in range(12)]
    for source, own in itertools.pairwise(variants):
        assert sum(own.marks[name] for name in own.personal) >= 13  # beside 25 shared
        # The copier has their own data, and the classmate's cells.
        pasted = dict(own.lab.check.namespace)
        for cell in source.notebook.cells:
            if any(f"def {name}(" in cell.source for name in own.personal):
                exec(cell.source, pasted)
        for name in own.personal:
            question = own.lab.practice[name]
            tried = Attempt([call(pasted[name], one) for one in question.inputs])
            assert not any(outcome.error for outcome in tried.outcomes)
            assert judge(question, tried).share == 0


@pytest.mark.parametrize("lab", LABS)
def test_a_variant_is_repeatable_and_holds_no_draw_or_solution(lab):
    first, again = (variant_of(master(lab), "tests", "id 1") for _ in range(2))
    assert first.digest == again.digest != variant_of(master(lab), "b", "id 1").digest
    text = "\n".join(cell.source for cell in copies_of(first).student.cells)
    assert not any(word in text for word in ("{{", "lab.rng", "SOLUTION", "VARIANT"))
    assert all(f"def {name}(" in text for name in first.personal)
    assert not first.personal & master(lab).marks.keys()


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A copy of a master, and the folder of its release to three students."""
    root = tmp_path_factory.mktemp("course")
    (root / "instructor").mkdir()
    shutil.copy(master("regularization").path, root / "instructor")
    (root / "roster.csv").write_text(CANVAS)
    lab = load_master("regularization", root / "instructor")
    release_lab(lab, root, "tests", roster=read_roster(root / "roster.csv", lab.name))
    return lab, root


def solved(root, student):
    return (root / f"solution/regularization/{student}.ipynb").read_bytes()


def test_a_hand_in_is_graded_on_the_variant_of_whoever_handed_it_in(released, tmp_path):
    lab, root = released
    last_year, out = as_bytes(filled("regularization")), tmp_path / "out"
    files = {ANN: solved(root, ANN), BO: solved(root, ANN), CY: last_year}
    files |= {"guest": last_year, "stranger": solved(root, ANN)}
    (tmp_path / "in").mkdir()
    for student, data in files.items():
        (tmp_path / f"in/{student}.ipynb").write_bytes(data)
    grade_class(lab, tmp_path / "in", out, seed="tests")
    lines = (out / "grades.csv").read_text("utf-8").splitlines()
    rows = {row["student"]: row for row in csv.DictReader(lines)}
    lost = {
        student: float(row["max_total"]) - float(row["total"]) - lab.marks["interpretation"]
        for student, row in rows.items()
        if row["total"]
    }
    assert lost == {ANN: 0, BO: 13, CY: 13, "guest": 0}
    assert "lacks the questions" in rows[CY]["reason"]
    assert f"the same variant's data as {ANN}" in rows[BO]["reason"]
    assert "same variant" not in rows[CY]["reason"]
    assert "answers a variant" in rows["stranger"]["reason"]
    again = {grade.student: grade.max_total for grade in republish(lab, out).grades}
    assert again[ANN] == again[CY] == again["guest"] + 13


def test_what_was_graded_before_the_variants_keeps_its_questions(released, tmp_path):
    lab, _ = released
    shutil.copy(lab.path, tmp_path)
    (tmp_path / f"{ANN}.ipynb").write_bytes(as_bytes(filled("regularization")))
    before, out = load_master(lab.name, tmp_path), tmp_path / "out"
    grade_class(before, tmp_path / f"{ANN}.ipynb", out, seed="tests")
    grades = (out / "grades.csv").read_bytes()
    grade_class(lab, None, out, seed="tests", limits=Limits(seconds=9))
    assert (out / "grades.csv").read_bytes() == grades


def test_variants_are_never_graded_with_another_seed(released):
    with pytest.raises(CourseError, match="another seed"):
        Recipients.read(released[0], "other")


def test_gradescope_takes_the_variant_from_the_sender(released, tmp_path, monkeypatch):
    lab, root = released
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(autograder, "LIMITS", Limits())
    with zipfile.ZipFile(root / "gradescope/regularization.zip") as package:
        package.extract(autograder.KEY_FILE, "source")
    (tmp_path / "submission").mkdir()
    (tmp_path / "submission/lab.ipynb").write_bytes(solved(root, ANN))
    common = sum(question.marks for question in lab.lab.practice.values())
    for email, more in [("alee@example.org", 13), ("bross@example.org", 0), ("x@y.z", 0)]:
        sender = {"users": [{"email": email, "id": 12, "name": "Someone"}]}
        (tmp_path / "submission_metadata.json").write_text(json.dumps(sender))
        autograder.main()
        results = json.loads((tmp_path / "results/results.json").read_bytes())
        assert results["score"] == common + more
        assert ("No variant" in results["output"]) == (email == "x@y.z")
