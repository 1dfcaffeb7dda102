"""`course grade`, as an instructor uses it."""

import shutil
import signal
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import pytest

from course.errors import CourseError
from course.grading import batch
from course.grading.batch import grade_class
from tests.grading.classroom import (
    CANVAS,
    MOODLE,
    as_bytes,
    course_folder,
    filled,
    master,
    mixed_class,
    rows_of,
    zipped,
)
from tests.grading.office import (
    CODE,
    FULL,
    MARKS,
    canvas_grades,
    give,
    grade,
    hand_in,
    summary,
    with_roster,
)
from tests.support import run

pytestmark = pytest.mark.skipif(
    not shutil.which("bwrap"), reason="bubblewrap is not installed"
)


WITHOUT_ABSORB = CODE - MARKS["absorb"]
FORMAT_1 = Path(__file__).with_name("format-1-gradebook")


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
        [sys.executable, "-m", *arguments],
        cwd=course_folder(),
        stderr=subprocess.PIPE,
        # A shell's background job would pass on that it ignores Ctrl+C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while first.poll() is None and len(list(out.glob("results/*.json"))) < 3:
        time.sleep(0.02)
    first.send_signal(signal.SIGINT)
    assert b"resumes" in first.communicate()[1] and not (out / "grades.csv").exists()
    second = run(*arguments, cwd=course_folder())
    assert second.returncode == 0 and "kept from an earlier run" in second.stdout, (
        second.stdout
    )

    rows = {row["student"]: row for row in rows_of(out / "grades.csv")}
    for student, (_, marks) in students.items():
        assert {name: float(rows[student][name]) for name in marks} == marks
        assert summary(rows[student]) == ("graded", sum(marks.values()), FULL)
    assert (
        summary(rows["torn"]) == ("needs-review", None, FULL)
        and "JSON" in rows["torn"]["reason"]
    )
    assert len(list(out.glob("feedback/*.html"))) == 11


def test_overrides_count_and_a_regrade_keeps_them(tmp_path, monkeypatch, unrun):
    source, out = (
        hand_in(tmp_path / "in", ann=filled(absorb=None), bo=filled()),
        tmp_path / "out",
    )
    (source / "cy.ipynb").write_text("")
    rows, _ = grade(source, out)
    assert summary(rows["ann"]) == ("graded", WITHOUT_ABSORB, FULL)
    assert rows["ann"]["interpretation"] == ""
    assert [row["student"] for row in rows_of(out / "overrides.csv")] == ["ann", "bo", "cy"]

    first_grades = (out / "grades.csv").read_bytes()
    give(out, "ann,interpretation,4,Clear.", "ann,absorb,1.5,", "cy,total,7,")
    with monkeypatch.context() as patch:
        patch.setattr(batch, "mark", lambda *_: pytest.fail("Nothing needed to run."))
        rows, remarks = grade(source, out)
    assert [summary(row)[1] for row in rows.values()] == [WITHOUT_ABSORB + 5.5, CODE, 7]
    assert "Clear." in (out / "feedback/ann.html").read_text("utf-8")
    mean = f"mean is {(WITHOUT_ABSORB + 1.5 + CODE) / 2:g} of {CODE:g} for code"
    assert mean in (out / "report.html").read_text("utf-8")
    assert "previous" in remarks
    assert (out / "previous/1/grades.csv").read_bytes() == first_grades

    rows, remarks = grade(hand_in(source, ann=filled(absorb=None, assign=None)), out)
    assert summary(rows["ann"])[1] == WITHOUT_ABSORB + 5.5 - MARKS["assign"]
    assert (
        "ann has a new notebook" in remarks and f"assign {MARKS['assign']:g} → 0" in remarks
    )
    assert "seed has changed" in grade(source, out, seed="other")[1]
    with pytest.raises(CourseError, match="kmeans lab's results"):
        grade_class(master("spectral"), source, out, seed="tests")


@pytest.mark.parametrize("is_applied_first", [True, False])
def test_a_mark_for_an_earlier_answer_must_be_confirmed(tmp_path, unrun, is_applied_first):
    first = filled(absorb=None, written="My first words.")
    source, out = hand_in(tmp_path / "in", ann=first, bo=first, cy=first), tmp_path / "out"
    grade(source, out)
    given = [
        "ann,absorb,1,",
        "bo,interpretation,2,",
        "cy,interpretation,3,",
        "cy,absorb,,4",
    ]
    give(out, *given)
    if is_applied_first:
        grade(None, out)
    mended = filled(written="My first words.")
    hand_in(source, ann=mended, bo=filled(absorb=None, written="Other words."), cy=mended)
    for again in (source, None):
        rows, _ = grade(again, out)
        assert [summary(row)[1] for row in rows.values()] == [None, None, CODE + 3]
        assert "absorb in an earlier hand-in" in rows["ann"]["reason"]
    assert "4 as the comment on absorb" in rows["cy"]["reason"]
    give(out, "bo,interpretation,2,Read again.", given[2])
    totals = [summary(row)[1] for row in grade(None, out)[0].values()]
    assert totals == [CODE, WITHOUT_ABSORB + 2, CODE + 3]


def test_a_total_holds_only_over_the_marks_that_it_replaced(tmp_path, unrun):
    source, out = hand_in(tmp_path / "in", ann=filled(absorb=None)), tmp_path / "out"
    grade(source, out)
    give(out, "ann,total,10,Late.")
    assert summary(grade(source, out)[0]["ann"]) == ("graded", 10, FULL)
    give(out, "ann,total,10,Late.", "ann,absorb,2,")
    for _ in range(2):
        row = grade(source, out)[0]["ann"]
        assert summary(row) == ("needs-review", None, FULL)
        assert f"from {WITHOUT_ABSORB:g} to {WITHOUT_ABSORB + 2:g}" in row["reason"]
    give(out, "ann,total,12,Late.", "ann,absorb,2,")
    assert summary(grade(source, out)[0]["ann"]) == ("graded", 12, FULL)


def test_canvas_gets_only_final_grades_and_late_work_joins_them(tmp_path, unrun):
    files = {
        "leeann_11_5_k.ipynb": as_bytes(filled(absorb=None, written="Ann's words.")),
        "rossbo_12_6_k.ipynb": b"{",
    }
    first, out = zipped(tmp_path / "in.zip", files), tmp_path / "out"
    rows, _ = grade(first, out, **with_roster(tmp_path, CANVAS))
    assert [row["status"] for row in rows.values()] == ["graded", "needs-review", "missing"]
    assert canvas_grades(out) == {}

    give(out, *(f"{student},interpretation,4," for student in rows))
    late = {name: as_bytes(filled()) for name in ("wucy_LATE_13_7_k.ipynb", "bross.ipynb")}
    expected = {"11": WITHOUT_ABSORB + 4, "12": CODE + 4, "13": CODE + 4}
    for source in (zipped(tmp_path / "late.zip", late), first):
        rows, remarks = grade(source, out)
        assert [row["late"] for row in rows.values()] == ["", "", "late"]
        assert canvas_grades(out) == {
            k: round(v / FULL * 50, 2) for k, v in expected.items()
        }
        assert "Ann&#39;s words." in (out / "marking.html").read_text("utf-8")
        assert len(list(out.glob("feedback/*.html"))) == 3
    assert "bross.ipynb from" in remarks
    rows, remarks = grade(first, out, forget=["rossbo_12", "wucy_13"])
    assert [row["status"] for row in rows.values()] == ["graded", "needs-review", "missing"]
    assert "had a grade for them: rossbo_12, wucy_13" in remarks


def test_canvas_groups_and_excuses(tmp_path, unrun):
    files = {
        name: as_bytes(filled()) for name in ("team1_11_5_k.ipynb", "rossbo_12_6_k.ipynb")
    }
    out, roster = tmp_path / "out", with_roster(tmp_path, CANVAS.replace("9.00", "EX"))
    out.mkdir()
    give(out, f"team1_11,total,{FULL},", "rossbo_12,total,9,")
    rows, _ = grade(zipped(tmp_path / "in.zip", files), out, **roster)
    assert canvas_grades(out) == {"11": 50}
    assert summary(rows["rossbo_12"])[:2] == ("excused", None)
    assert "group" in rows["team1_11"]["reason"] and "group" in rows["wucy_13"]["reason"]


def test_marks_given_anonymously_reach_canvas_once_the_names_show(tmp_path, unrun):
    out, roster = tmp_path / "out", with_roster(tmp_path, CANVAS)
    hidden = zipped(tmp_path / "hidden.zip", {"anon_x7Yz1_5_k.ipynb": as_bytes(filled())})
    rows, remarks = grade(hidden, out, **roster)
    assert list(rows) == ["anon_x7Yz1"] and "is anonymous" in remarks
    assert not (out / "canvas-import.csv").exists()
    give(out, f"anon_x7Yz1,interpretation,{FULL - CODE},")
    for _ in range(2):
        grade(
            zipped(tmp_path / "named.zip", {"leeann_11_5_k.ipynb": as_bytes(filled())}), out
        )
        assert canvas_grades(out) == {"11": 50}


def test_moodle_takes_a_regrade_in_a_second_upload(tmp_path, unrun):
    folders = ("Ann Lee_11", "Bo Ross_12")
    files = {
        f"{name}_assignsubmission_file/k.ipynb": as_bytes(filled()) for name in folders
    }
    source, out = zipped(tmp_path / "in.zip", files), tmp_path / "out"
    out.mkdir()
    give(out, f"Ann Lee_11,total,{FULL / 2},", "Bo Ross_12,total,0,")
    rows, remarks = grade(source, out, **with_roster(tmp_path, MOODLE))
    assert rows["Ann Lee_11"]["late"] == "late" and "by hand: Bo Ross_12" in remarks
    assert [[*row.values()] for row in rows_of(out / "moodle-import.csv")] == [
        ["Participant 11", "Ann Lee", "50", "100.00", "-"],
        ["Participant 12", "Bo Ross", "0", "100.00", "-"],
    ]
    uploaded = time.time()
    give(out, f"Ann Lee_11,total,{FULL},", "Bo Ross_12,total,0,")
    for _ in range(2):
        grade(source, out)
        ann, bo = (
            row["Last modified (grade)"] for row in rows_of(out / "moodle-import.csv")
        )
        # Moodle skips a row whose date is over a minute older than the last upload.
        assert datetime.fromisoformat(ann).timestamp() + 60 >= uploaded and bo == "-"


def test_a_gradebook_of_format_1_opens_whole(tmp_path, unrun):
    out = shutil.copytree(FORMAT_1, tmp_path / "out")
    late = zipped(tmp_path / "late.zip", {"wucy_LATE_13_7_k.ipynb": as_bytes(filled())})
    for _ in range(2):
        rows, _ = grade(late, out, **with_roster(tmp_path, CANVAS))
        assert [summary(row)[1] for row in rows.values()] == [20, None, CODE]
        assert "not valid JSON" in rows["rossbo_12"]["reason"]
        assert canvas_grades(out) == {"11": round(20 / FULL * 50, 2)}
        page = (out / "feedback/leeann_11.html").read_text("utf-8")
        assert (
            "birds &amp; &lt;less&gt; evidence.<br><br>Second" in page and "Clear." in page
        )

    _, remarks = grade(
        zipped(tmp_path / "all.zip", {"leeann_11_5_k.ipynb": as_bytes(filled())}), out
    )
    assert f"leeann_11: 16 → {CODE:g} for code (absorb 0 → " in remarks


def test_an_answer_in_markdown_is_run(tmp_path):
    notebook = filled(absorb=None)
    right = next(
        c["source"] for c in filled()["cells"] if "def absorb(" in "".join(c["source"])
    )
    text = f"Here is mine:\n\n```python\n{right}\n```\n\nIt's short."
    notebook["cells"].insert(0, {"cell_type": "markdown", "source": text})
    rows, _ = grade(hand_in(tmp_path / "in", ann=notebook), tmp_path / "out")
    assert (
        summary(rows["ann"])[1] == CODE
        and "absorb was in a text cell" in rows["ann"]["reason"]
    )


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
