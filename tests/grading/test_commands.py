"""`course grade`, as an instructor uses it."""

import shutil
import signal
import subprocess
import sys
import time

import pytest

from course.errors import CourseError
from course.grading import batch
from course.grading.batch import grade_class
from course.grading.rosters import read_roster
from tests.grading.classroom import (
    CANVAS,
    MOODLE,
    as_bytes,
    filled,
    master,
    mixed_class,
    rows_of,
    zipped,
)
from tests.support import ROOT, run

pytestmark = pytest.mark.skipif(
    not shutil.which("bwrap"), reason="bubblewrap is not installed"
)


def hand_in(folder, **notebooks):
    folder.mkdir(exist_ok=True)
    for student, notebook in notebooks.items():
        (folder / f"{student}.ipynb").write_bytes(as_bytes(notebook))
    return folder


def grade(source, out, **options):
    remarks = grade_class(master("kmeans"), source, out, **{"seed": "tests", **options})
    return {row["student"]: row for row in rows_of(out / "grades.csv")}, "\n".join(remarks)


def summary(row):
    return row["status"], row["total"], row["max_total"]


def test_a_mixed_class_is_graded_interrupted_and_resumed(tmp_path):
    students, out = mixed_class("kmeans", 10), tmp_path / "out"
    source = hand_in(tmp_path / "in", **{name: pair[0] for name, pair in students.items()})
    (source / "torn.ipynb").write_text('{"cells": [')
    arguments = [
        "course",
        "grade",
        "kmeans",
        source,
        "--out",
        out,
        "--seed",
        "s",
        "--jobs",
        "1",
    ]

    first = subprocess.Popen(
        [sys.executable, "-m", *arguments], cwd=ROOT, stderr=subprocess.PIPE
    )
    while first.poll() is None and len(list(out.glob("results/*.json"))) < 3:
        time.sleep(0.02)
    first.send_signal(signal.SIGINT)
    assert b"resumes" in first.communicate()[1] and not (out / "grades.csv").exists()
    second = run(*arguments)
    assert second.returncode == 0 and "kept from an earlier run" in second.stdout, (
        second.stdout
    )

    rows = {row["student"]: row for row in rows_of(out / "grades.csv")}
    for student, (_, marks) in students.items():
        assert {name: float(rows[student][name]) for name in marks} == marks
        assert summary(rows[student]) == ("graded", f"{sum(marks.values()):g}", "20")
    assert (
        summary(rows["torn"]) == ("needs-review", "", "20")
        and "JSON" in rows["torn"]["reason"]
    )
    assert len(list(out.glob("feedback/*.html"))) == 11


def test_overrides_count_and_a_regrade_keeps_them(tmp_path, monkeypatch):
    source, out = (
        hand_in(tmp_path / "in", ann=filled(absorb=None), bo=filled()),
        tmp_path / "out",
    )
    (source / "cy.ipynb").write_text("")
    rows, _ = grade(source, out)
    assert (
        summary(rows["ann"]) == ("graded", "16", "20")
        and rows["ann"]["interpretation"] == ""
    )
    assert [row["student"] for row in rows_of(out / "overrides.csv")] == ["ann", "bo", "cy"]

    first_grades = (out / "grades.csv").read_bytes()
    marks = "student,question,mark,comment\nann,interpretation,4,Clear.\nann,absorb,1.5,\ncy,total,7,\n"
    (out / "overrides.csv").write_text(marks)
    with monkeypatch.context() as patch:
        patch.setattr(batch, "mark", lambda *_: pytest.fail("Nothing needed to run."))
        rows, remarks = grade(source, out)
    assert [summary(row)[1:] for row in rows.values()] == [
        ("21.5", "25"),
        ("20", "20"),
        ("7", "25"),
    ]
    assert "Clear." in (out / "feedback/ann.html").read_text("utf-8")
    assert (
        "previous" in remarks
        and (out / "previous/1/grades.csv").read_bytes() == first_grades
    )

    rows, remarks = grade(hand_in(source, ann=filled(assign=None)), out)
    assert rows["ann"]["total"] == "20.5" and "ann has a new notebook" in remarks
    assert "seed has changed" in grade(source, out, seed="other")[1]
    with pytest.raises(CourseError, match="kmeans lab's results"):
        grade_class(master("spectral"), source, out, seed="tests")


def test_from_canvas_and_back(tmp_path):
    files = {
        "leeann_LATE_11_5_k.ipynb": as_bytes(filled(absorb=None)),
        "rossbo_12_6_k.ipynb": b"{",
    }
    (tmp_path / "roster.csv").write_text(CANVAS)
    roster = read_roster(tmp_path / "roster.csv", "kmeans")
    rows, remarks = grade(
        zipped(tmp_path / "in.zip", files), tmp_path / "out", roster=roster
    )
    assert [(row["status"], row["total"], row["late"]) for row in rows.values()] == [
        ("graded", "16", "late"),
        ("needs-review", "", ""),
        ("missing", "", ""),
    ]
    assert "missing: wucy_13" in remarks
    imported = rows_of(tmp_path / "out/canvas-import.csv")
    assert [(row["ID"], row["K-means lab (72)"]) for row in imported] == [
        ("", "50"),
        ("11", "40"),
    ]


def test_from_moodle_and_back(tmp_path):
    files = {"Ann Lee_11_assignsubmission_file/k.ipynb": as_bytes(filled(absorb=None))}
    (tmp_path / "roster.csv").write_text(MOODLE)
    roster = read_roster(tmp_path / "roster.csv", "kmeans")
    rows, _ = grade(zipped(tmp_path / "in.zip", files), tmp_path / "out", roster=roster)
    assert (
        rows["Ann Lee_11"]["late"] == "late" and rows["Bo Ross_12"]["status"] == "missing"
    )
    imported = rows_of(tmp_path / "out/moodle-import.csv")
    assert [(row["Identifier"], row["Grade"]) for row in imported] == [
        ("Participant 11", "80")
    ]


def test_students_text_stays_text(tmp_path):
    raising = "def absorb(*_): raise ValueError('<b>bold')"
    notebook = filled(
        absorb=raising, assign="L1 distance", written="<b>bold and {{ 7 * 7 }}"
    )
    rows, _ = grade(hand_in(tmp_path / "in", **{"=1+1<b>": notebook}), tmp_path / "out")
    assert list(rows) == ["'=1+1<b>"] and rows["'=1+1<b>"]["file"][0] == "'"
    pages = {
        path.stem: path.read_text("utf-8") for path in (tmp_path / "out").rglob("*.html")
    }
    assert len(pages) == 3 and all(
        "<b>" not in p and "&lt;b&gt;" in p for p in pages.values()
    )
    assert "{{ 7 * 7 }}" in pages["marking"] and "L1 distance" in pages["report"]
