"""Late work, feedback for upload, and the gradebook over all the labs."""

import io
import zipfile
from datetime import datetime

import nbformat
import pytest

from course.errors import CourseError
from course.grading.batch import grade_class
from course.grading.exporting import term
from course.grading.exporting.term import Standing, course_percent
from course.grading.marking.policy import LabPolicy, Policy, read_policy
from course.grading.reading.rosters import read_roster
from tests.grading.classroom import CANVAS, as_bytes, filled, master, rows_of, zipped
from tests.grading.office import (
    CODE,
    FULL,
    MARKS,
    canvas_grades,
    give,
    grade,
    hand_in,
    own_master,
    set_policy,
    summary,
    with_roster,
)

pytestmark = pytest.mark.usefixtures("unrun")

DAILY = """\
late: {percent_per_day: 10%, at_most_percent: 50, grace_minutes: 5}
labs:
  kmeans:
    due: 2020-02-12 17:00
"""
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade)
Participant {0}1,Ann Lee,alee@example.org,Submitted for grading,,100.00,Yes,"{1}",-
Participant {0}2,Bo_Ross,bross@example.org,{2},,100.00,Yes,"Friday, February 14, 2020, 9:00 AM",-
"""
ON_TIME = "Wednesday, 12 February 2020, 4:59 PM"
WRITTEN = FULL - CODE


def download(folder, *names):
    return zipped(folder / "in.zip", {name: as_bytes(filled()) for name in names})


def from_moodle(folder, assignment=1):
    names = (f"Ann Lee_{assignment}1", f"Bo_Ross_{assignment}2")
    return download(folder, *(f"{name}_assignsubmission_file/k.ipynb" for name in names))


def mark_all(out):
    given = (
        f"{r['student']},{r['question']},{WRITTEN}," for r in rows_of(out / "overrides.csv")
    )
    give(out, *given)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("labs: {kmeans: {dew: 2020-02-12}}", "labs: kmeans: 'dew' is not one of"),
        ("labs: {kmeans: {due: 12/02/2020}}", "due: '12/02/2020' is not like"),
        ("labs: {kmeans: {due: 2020-02-30}}", "due: day "),
        ("labs: {kmean: {weight: 1}}", "no master kmean.ipynb"),
        ("labs: {kmeans: {weight: -1}}", "weight: '-1' is not a number"),
        ("labs: [kmeans]", "should be indented lines"),
        ("late: {percent: 101}", "more than 100"),
        ("drop_lowest: 1\ndrop_lowest: 2", "line 2 repeats"),
        (DAILY + "    extensions: {ann: 2020-02-11}", "ends before it is due"),
        ("term: [", "line 1"),
    ],
)
def test_a_faulty_policy_is_refused_with_its_cause(tmp_path, text, cause):
    set_policy(tmp_path, text)
    with pytest.raises(CourseError, match=cause):
        read_policy(tmp_path / "instructor")


def test_a_policy_is_read_as_people_write_it(tmp_path):
    text = "\ufeffLabs:\r\n  kmeans:\r\n    Due: 2020-02-12\r\n    excused: [0123, no]\r\n    extensions:\r\n"
    set_policy(tmp_path, text)
    assert read_policy(tmp_path / "instructor").of("kmeans") == LabPolicy(
        due=datetime(2020, 2, 12, 23, 59), excused=["0123", "no"]
    )


def test_the_penalty_follows_the_clock(tmp_path):
    times = {
        "a": ("2020-02-12 17:05", 0),
        "b": ("2020-02-12 17:06", 10),
        "c": ("2020-02-13 17:00", 10),
        "d": ("2020-02-13 17:01", 20),
        "e": ("2020-03-01 00:00", 50),
        "f": ("on time", 0),
    }
    stated = "".join(f"      {who}: {time}\n" for who, (time, _) in times.items())
    set_policy(tmp_path, f"{DAILY}    handed_in:\n{stated}      g: 2020-02-20\n")
    blank = filled(**dict.fromkeys(master("kmeans").lab.practice))
    source = hand_in(tmp_path / "in", **dict.fromkeys(times, filled()), g=blank)
    rows, _ = grade(source, tmp_path / "out")
    expected = [CODE - FULL * percent / 100 for _, percent in times.values()]
    assert [summary(row)[1] for row in rows.values()] == pytest.approx([*expected, 0])


def test_late_work_from_canvas_waits_for_its_time(tmp_path):
    set_policy(tmp_path, DAILY + "    extensions: {bross: 2020-02-15}\n")
    source = download(tmp_path, "leeann_LATE_11_5_k.ipynb", "rossbo_LATE_12_6_k.ipynb")
    out = tmp_path / "out"
    grade(source, out, **with_roster(tmp_path, CANVAS))
    hand_in(tmp_path / "email", cwu=filled())
    grade(tmp_path / "email/cwu.ipynb", out)
    mark_all(out)
    rows, _ = grade(None, out)
    assert all("handed_in" in row["reason"] for row in rows.values())
    assert canvas_grades(out) == {} and not (out / "feedback.zip").exists()

    stated = (
        "    handed_in: {Ann Lee: 2020-02-14 09:00, 12: 2020-02-15 20:00, cwu: on time}"
    )
    set_policy(tmp_path, DAILY + "    extensions: {bross: 2020-02-15}\n" + stated)
    with (out / "overrides.csv").open("a") as file:
        file.write(f"\nleeann_11,absorb,{MARKS['absorb'] - 1},Regraded.")
    rows, remarks = grade(None, out)
    ann = round((0.8 * FULL - 1) / FULL * 50, 2)
    assert canvas_grades(out) == {"11": ann, "12": 50, "13": 50}
    assert (rows["leeann_11"]["days-late"], rows["rossbo_12"]["late"]) == ("2", "")
    assert "yourself: cwu" in remarks
    with zipfile.ZipFile(out / "feedback.zip") as archive:
        # Canvas takes the first two numbers for the user and the attachment.
        numbers = [
            [p for p in name.split("_") if p.isdigit()] for name in archive.namelist()
        ]
        assert numbers == [["11", "5"], ["12", "6"]]
        notebook = nbformat.reads(archive.read(archive.namelist()[0]).decode(), 4)
    nbformat.validate(notebook)
    text = notebook.cells[0].source
    assert f"late penalty of {0.2 * FULL:g}" in text and "14 February 2020 at 09:00" in text
    assert "1. The assignment step" in text and "Regraded." in text

    set_policy(tmp_path, DAILY + "    extensions: {bros: 2020-02-15}\n")
    with pytest.raises(CourseError, match="'bros' is not in the roster"):
        grade(None, out)


def test_a_flat_penalty_needs_no_time_and_a_zip_is_answered_with_a_zip(tmp_path):
    set_policy(tmp_path, "late: {percent: 20}")
    inner = zipped(tmp_path / "k.zip", {"k.ipynb": as_bytes(filled())}).read_bytes()
    source, out = (
        zipped(tmp_path / "in.zip", {"leeann_LATE_11_5_k.zip": inner}),
        tmp_path / "out",
    )
    grade(source, out)
    mark_all(out)
    assert summary(grade(None, out)[0]["leeann_11"])[1] == pytest.approx(0.8 * FULL)
    sent = zipfile.ZipFile(out / "feedback.zip").read("leeann_LATE_11_5_k.zip")
    assert b"late penalty" in zipfile.ZipFile(io.BytesIO(sent)).read("feedback.html")


def test_moodle_gives_the_times_and_takes_the_feedback(tmp_path):
    set_policy(tmp_path, DAILY)
    source, out = from_moodle(tmp_path), tmp_path / "out"
    extended = with_roster(
        tmp_path, WORKSHEET.format(1, ON_TIME, "Extension granted until")
    )
    assert "extension that" in grade(source, out, **extended)[0]["Bo_Ross_12"]["reason"]
    mark_all(out)
    grade(source, out, **with_roster(tmp_path, WORKSHEET.format(1, ON_TIME, "Submitted")))
    assert [row["Grade"] for row in rows_of(out / "moodle-import.csv")] == ["100", "80"]
    folders = [
        name.split("/")[0] for name in zipfile.ZipFile(out / "feedback.zip").namelist()
    ]
    assert [folder.split("_")[1:4] for folder in folders] == [
        [participant, "assignsubmission", "file"] for participant in ("11", "12")
    ]


@pytest.mark.parametrize(
    ("shares", "drop", "expected"),
    [
        ({"a": 1, "b": 0.5, "big": 0.6}, 0, (65, [])),
        ({"a": 1, "b": 0.5, "big": 0.6}, 1, (75, ["big"])),
        ({"a": 1, "b": 0.9, "exam": 0.2}, 1, (57.5, [])),
        ({"a": 1, "b": 0, "exam": 0.7}, 1, (80, ["b"])),
        ({"a": 0.4, "b": 0.8}, 5, (80, ["a"])),
        ({"a": 0.1, "exam": 1}, 1, (70, [])),
        ({"a": 0.1, "b": 0, "exam": 1}, 2, (70, ["b"])),
        ({"exam": 0.5}, 1, (50, [])),
        ({"a": 1, "b": None}, 1, (None, [])),
        ({"a": 0.5, "practice": None}, 0, (50, [])),
    ],
)
def test_the_labs_that_are_dropped_are_those_that_help_most(shares, drop, expected):
    labs = {
        "big": LabPolicy(weight=4),
        "exam": LabPolicy(weight=2, never_dropped=True),
        "practice": LabPolicy(weight=0),
    }
    standings = {name: Standing(share) for name, share in shares.items()}
    standings["ill"] = Standing(is_excused=True)
    assert course_percent(standings, Policy(drop_lowest=drop, labs=labs)) == expected


@pytest.fixture
def two_labs(tmp_path, monkeypatch):
    """Grades a download as either lab, and combines what has been graded."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(term, "load_master", lambda lab: own_master(tmp_path, lab))
    own_master(tmp_path, "spectral")

    def graded(lab, names, roster, **percents):
        source = zipped(
            tmp_path / "in.zip", {name: as_bytes(filled(lab)) for name in names}
        )
        (tmp_path / "roster.csv").write_text(roster)
        out, people = tmp_path / "graded" / lab, read_roster(tmp_path / "roster.csv", lab)
        grade_class(own_master(tmp_path, lab), source, out, roster=people, seed="tests")
        full = sum(master(lab).marks.values())
        give(out, *(f"{who},total,{full * p / 100}," for who, p in percents.items()))
        term.write_gradebook([tmp_path / "graded"], tmp_path / "graded/gradebook")
        return [
            [*row.values()] for row in rows_of(tmp_path / "graded/gradebook/gradebook.csv")
        ]

    return graded


def test_the_gradebook_counts_only_what_is_final(tmp_path, two_labs):
    policy = "labs: {kmeans: {weight: 3}, spectral: {due: 2020-01-01, %s}}"
    set_policy(tmp_path, policy % "")
    names = ["leeann_11_5_k.ipynb", "rossbo_12_6_k.ipynb", "wucy_13_7_k.ipynb"]
    two_labs("kmeans", names, CANVAS, leeann_11=80, rossbo_12=60)
    imported = tmp_path / "graded/gradebook/canvas-import.csv"
    assert [row["Labs so far"] for row in rows_of(imported)] == ["100", "80", "60"]
    for rules, bo in [
        ("", ["0", "45"]),
        ("excused: bross", ["excused", "60"]),
        ("extensions: {bross: 2999-01-01}", ["", ""]),
    ]:
        set_policy(tmp_path, policy % rules)
        rows = two_labs("spectral", names[:1], CANVAS, leeann_11=40)
        assert [row[1:4] for row in rows] == [
            ["80", "40", "70"],
            ["60", *bo],
            ["", "0", ""],
        ]
    assert [(row["ID"], row["Labs total"]) for row in rows_of(imported)[1:]] == [
        ("11", "70")
    ]


@pytest.mark.parametrize(
    ("name", "rule", "absent"),
    [
        ("garciazoe", "", "0"),
        ("garcazo", "", "0"),
        ("smithzoe", "", "0"),
        ("owls", "", ""),
        ("teamzoe", "", ""),
        ("owls", "groups: false", "0"),
        ("garciazoe", "groups: true", ""),
    ],
)
def test_another_spelling_of_a_name_is_not_a_group(tmp_path, two_labs, name, rule, absent):
    set_policy(tmp_path, f"labs: {{kmeans: {{{rule}}}}}")
    roster, key = CANVAS.replace("Lee, Ann", "García, Zoë"), f"{name}_11"
    rows = two_labs("kmeans", [f"{key}_5_k.ipynb"], roster, **{key: 80})
    percents = {row[0]: row[2] for row in rows}
    assert percents["wucy_13"] == absent
    assert percents[key if absent else "garcíazoë_11"] == "80"


def test_moodle_students_are_known_by_email_across_labs(tmp_path, two_labs):
    for assignment, lab in enumerate(["kmeans", "spectral"], 1):
        names = {f"Ann Lee_{assignment}1": 40 * assignment, f"Bo_Ross_{assignment}2": 20}
        files = [f"{name}_assignsubmission_file/k.ipynb" for name in names]
        two_labs(lab, files, WORKSHEET.format(assignment, ON_TIME, ""), **names)
    rows = rows_of(tmp_path / "graded/gradebook/moodle-import.csv")
    assert [(row["Email address"], row["Labs total"]) for row in rows] == [
        ("alee@example.org", "60"),
        ("bross@example.org", "20"),
    ]
