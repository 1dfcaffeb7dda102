"""Submissions, rosters and overrides, without running any notebook."""

import zipfile

import pytest

from course.errors import CourseError
from course.grading.exporting.files import file_names
from course.grading.marking.overrides import Override, Overrides
from course.grading.reading import submissions
from course.grading.reading.rosters import read_roster
from course.grading.reading.submissions import Submission, read_submissions, read_upload
from course.grading.reading.tables import csv_text
from tests.grading.classroom import (
    CANVAS,
    as_bytes,
    code,
    handed_out,
    master,
    zipped,
)


def notebook(text="def assign(): return"):
    return as_bytes({"cells": [code(text)]})


def found(source, **options):
    return {
        one.student: one
        for one in read_submissions(source, "kmeans", ["assign"], **options)
    }


def test_in_a_folder_a_student_is_a_stem(tmp_path):
    (tmp_path / ".ipynb_checkpoints").mkdir()
    files = {
        "ann.lee.ipynb": b"\xef\xbb\xbf" + notebook(),
        "ann.lee.pdf": b"%PDF",
        "bo.IPYNB": notebook().decode().encode("utf-16"),
        "cy.ipynb.txt": notebook(),
        "lab_1_7_di.ipynb": notebook(),
        ".ipynb_checkpoints/ann-checkpoint.ipynb": notebook(),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    students = found(tmp_path)
    assert list(students) == ["ann.lee", "bo", "cy", "lab_1_7_di"]
    assert all(one.notebook for one in students.values())


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (notebook()[:-9], "not valid JSON"),
        (b"[1]", "no list of cells"),
        (b"\xff\xfa", "JSON"),
        (as_bytes(handed_out("spectral")), "the spectral lab"),
    ],
    ids=range(5),
)
def test_what_cannot_be_graded_has_a_reason(tmp_path, data, reason):
    (tmp_path / "ann.ipynb").write_bytes(data)
    assert (
        found(tmp_path)["ann"].notebook is None and reason in found(tmp_path)["ann"].reason
    )


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "ann.ipynb").symlink_to(master("kmeans").path)
    assert "a link" in found(tmp_path)["ann"].reason


def test_canvas_names(tmp_path):
    files = {
        "leeann_LATE_11_1000_kmeans-1.ipynb": notebook("def assign(): 2"),
        "leeann_LATE_11_1001_scratch_2_3_x.ipynb": notebook("1 + 1"),
        "leeann_LATE_11_1002_kmeans.ipynb": as_bytes(handed_out("kmeans")),
        "o'neil-rossbo_12_901_my lab (2).ipynb": notebook(),
        "wucy_13_902_kmeans.ipynb": notebook(),
        "wucy_13_903_kmeans-1.ipynb": b"{",
        "roydi_14_text.html": b"<p>",
        "kayed_15_904_final.ipynb": notebook(),
        "kayed_15_905_draft.ipynb": notebook("def assign(): 2"),
        "__MACOSX/._leeann_11_900_kmeans.ipynb": b"",
    }
    students = found(zipped(tmp_path / "all.zip", files))
    assert list(students) == [
        "kayed_15",
        "leeann_11",
        "o'neil-rossbo_12",
        "roydi_14",
        "wucy_13",
    ]
    ann = students["leeann_11"]
    assert (
        ann.late and ann.notebook.code == ["def assign(): 2"] and len(ann.passed_over) == 2
    )
    assert "kmeans-1.ipynb is not a readable" in students["wucy_13"].reason
    assert "not a notebook" in students["roydi_14"].reason
    assert "several different" in students["kayed_15"].reason


def test_canvas_anonymous_names(tmp_path):
    names = ["anon_aB3xZ_900_k_1_2_x.ipynb", "LATE_anon_12345_901_k.ipynb"]
    students = found(zipped(tmp_path / "all.zip", dict.fromkeys(names, notebook())))
    assert [(name, one.late, one.lms_id) for name, one in students.items()] == [
        ("anon_12345", True, ""),
        ("anon_aB3xZ", False, ""),
    ]


@pytest.mark.parametrize(
    "stems",
    [
        ["lab_2_20231001_a", "lab_2_20231002_b", "Lab_3_20231003_c"],
        ["kmeans_2_20231001_a", "kmeans_2_20231002_b"],
        ["stat101_2_20231001_a", "stat101_2_20231002_b", "stat101_3_20231003_c"],
        ["2023_10_5_ann", "2023_10_6_bo"],
        ["hw3_1_20231001_a"],
    ],
)
def test_plain_names_are_not_taken_for_canvas_names(tmp_path, stems):
    files = {f"{stem}.ipynb": notebook() for stem in stems}
    assert list(found(zipped(tmp_path / "all.zip", files))) == stems


def test_a_students_zip_is_opened_or_has_a_reason(tmp_path):
    inner = {"lab/k.ipynb": notebook(), "lab/data.csv": b"1", "__MACOSX/._k.ipynb": b""}
    good = zipped(tmp_path / "ann.zip", inner).read_bytes()
    zipped(tmp_path / "bo.zip", {"again.zip": good})
    zipped(tmp_path / "cy.zip", {"k.py": b"pass"})
    (tmp_path / "di.zip").write_bytes(good[:-30])
    zipped(tmp_path / "ed.zip", {"../k.ipynb": notebook()})
    ann, *others = found(tmp_path).values()
    assert ann.notebook and (ann.file, ann.passed_over) == (
        "ann.zip/lab/k.ipynb",
        ["ann.zip/lab/data.csv"],
    )
    causes = ["a zip inside a zip", "k.py is not a notebook", "cannot be read", "leads out"]
    assert all(cause in one.reason for cause, one in zip(causes, others, strict=True))
    assert read_upload(tmp_path, "kmeans", ["assign"]).file == ann.file


def test_moodle_names(tmp_path):
    files = {
        "Ann Lee_11_assignsubmission_file_/kmeans.ipynb": notebook(),
        "Ann Lee_11_assignsubmission_onlinetext_/onlinetext.html": b"<p>",
        "Ann Lee_12_assignsubmission_file/kmeans.ipynb": notebook(),
        "김민준_13_assignsubmission_file_lab.ipynb": notebook(),
        "Di Roy_14_assignsubmission_file/a.ipynb": notebook(),
        "Di Roy_14_assignsubmission_file/b.ipynb": notebook("def assign(): 2"),
    }
    students = found(zipped(tmp_path / "all.zip", files))
    assert [name for name, one in students.items() if one.notebook] == [
        "Ann Lee_11",
        "Ann Lee_12",
        "김민준_13",
    ]
    assert "several different" in students["Di Roy_14"].reason


@pytest.mark.parametrize(
    "name", ["../ann.ipynb", "/ann.ipynb", "a\\..\\..\\ann.ipynb", "C:\\ann.ipynb"]
)
def test_a_zip_with_a_path_that_escapes_is_refused(tmp_path, name):
    with pytest.raises(CourseError, match="leads out"):
        found(zipped(tmp_path / "all.zip", {name: notebook()}))


def test_sizes_are_limited(tmp_path, monkeypatch):
    path = zipped(tmp_path / "all.zip", {"class/ann.ipynb": notebook() + b" " * 2000})
    monkeypatch.setattr(zipfile.ZipFile, "read", lambda *_: pytest.fail("It was unpacked."))
    monkeypatch.setattr(submissions, "NOTEBOOK_BYTES", 1000)
    assert "larger than" in found(path)["ann"].reason
    monkeypatch.setattr(submissions, "ZIP_BYTES", 1000)
    with pytest.raises(CourseError, match="at most"):
        found(path)


def roster_of(tmp_path, text, column=None):
    (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
    return read_roster(tmp_path / "roster.csv", "kmeans", column)


@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: "\ufeffGrades for spring\n\n" + text.replace("\n", "\r\n,,\r\n"),
        lambda text: text.replace(",", ";").replace("; ", ", ").replace(".00", ",00"),
        lambda text: text.replace("Student,ID", "student, id "),
    ],
)
def test_a_canvas_roster_as_a_spreadsheet_saves_it(tmp_path, saved):
    roster = roster_of(tmp_path, saved(CANVAS))
    identity = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    assert (roster.header, roster.maximum) == ([*identity, "K-means lab (72)"], 50)
    assert [person.lms_id for person in roster.people] == ["11", "12", "13"]
    assert roster.people[0].cells == ["Lee, Ann", "11", "s1", "alee", "A", ""]


def test_canvas_columns_are_never_guessed(tmp_path):
    assert (
        roster_of(tmp_path, CANVAS.replace("K-means lab", "Lab 2")).header[-1]
        == "kmeans lab"
    )
    assert roster_of(tmp_path, CANVAS, "k-means quiz").maximum == 5
    with pytest.raises(CourseError, match="--column"):
        roster_of(tmp_path, CANVAS.replace("quiz", "lab resit"))


def test_plain_files_are_matched_by_id_login_or_name(tmp_path):
    roster = roster_of(tmp_path, CANVAS)
    stems = ("ALee", "bo_ross", "13", "cwu/kmeans", "stranger")
    owners = [
        [one.lms_id for one in roster.owners(Submission(stem, stem))] for stem in stems
    ]
    assert owners == [["11"], ["12"], ["13"], ["13"], []]


GERMAN = """\
ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Änderbar,Zuletzt geändert (Bewertung)
Teilnehmer/in1,Ann Lee,Abgegeben,Team B,,"100,00",Ja,-
Teilnehmer/in2,Bo Ross,Abgegeben,Team_A,,"100,00",Ja,-
Teilnehmer/in3,Cy Wu,Abgegeben,Team_A,,"100,00",Ja,-
"""
TEAMS = """\
Identifier,Full name,Status,Group,Marker,Grade,Maximum Grade,Last modified (grade)
Participant 1,Ann Lee,Submitted,Team B,Di,,100.00,-
Participant 2,Bo Ross,Submitted,Team_A,Di,,100.00,-
Participant 3,Cy Wu,Submitted,Team_A,Di,,100.00,-
"""


@pytest.mark.parametrize("worksheet", [TEAMS, GERMAN], ids=["English", "German"])
@pytest.mark.parametrize(
    ("folder", "ids"),
    [("Team A_1", "23"), ("Team C_1", ""), ("Team A-Cy Wu_3", "3"), ("Bo Ross_2", "2")],
)
def test_a_moodle_folder_goes_to_those_whom_it_names(tmp_path, worksheet, folder, ids):
    files = {f"{folder}_assignsubmission_file/k.ipynb": notebook()}
    (one,) = found(zipped(tmp_path / "all.zip", files)).values()
    assert [person.lms_id for person in roster_of(tmp_path, worksheet).owners(one)] == [
        *ids
    ]


def test_a_moodle_worksheet_in_another_language(tmp_path):
    roster = roster_of(tmp_path, GERMAN)
    assert roster.header[roster.grade_column] == "Bewertung"
    assert (roster.maximum, roster.decimal_mark) == (100, ",")


def test_moodles_gradebook_export_is_turned_away(tmp_path):
    with pytest.raises(CourseError, match="worksheet"):
        roster_of(
            tmp_path,
            "First name,Last name,ID number,Email address\nAnn,Lee,1,a@example.org",
        )


def overrides_of(tmp_path, text):
    (tmp_path / "overrides.csv").write_text(text, encoding="utf-8")
    return Overrides(tmp_path, ["ann", "=bo"], {"assign": 2})


def test_overrides_as_a_spreadsheet_saves_them(tmp_path):
    text = "\ufeffMark;Student;Question;Comment\n1,5;Ann;ASSIGN;good\n;;;\n2;'=bo;total;\n"
    assert overrides_of(tmp_path, text).by_student == {
        "ann": {"assign": Override(1.5, "good")},
        "=bo": {"total": Override(2)},
    }


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("anne,assign,1", "not among"),
        ("ann,asign,1", "not one of"),
        ("ann,assign,3", "from 0 to 2"),
        ("ann,assign,nan", "from 0 to 2"),
        ("ann,assign,1\nann,assign,2", "second entry"),
        ("ann,assign,1,v2", "Upgrade"),
    ],
)
def test_a_faulty_override_names_its_row(tmp_path, row, complaint):
    with pytest.raises(CourseError, match=rf"row \d.*{complaint}"):
        overrides_of(tmp_path, f"student,question,mark,format\n{row}")


@pytest.mark.parametrize(
    "rows",
    [
        'ann,assign,1,"Good, but short',
        'ann,assign,1,"Good, but short\n=bo,assign,2,\n',
        'ann,assign,1,"Good\n=bo,assign,2,"Fine"\n',
        'ann,assign,1,"Good\n=bo,assign,2,Fine"\n',
        'ann,assign,1,"Good\nmisspelt,total,,\nann,total,2,12"\n',
    ],
)
def test_an_open_quote_is_refused_with_its_line(tmp_path, rows):
    with pytest.raises(CourseError, match="line 4: a quote"):
        overrides_of(
            tmp_path, f'student,question,mark,comment\n=bo,total,1,"Two\nlines"\n{rows}'
        )


@pytest.mark.parametrize(
    "rest", ["1,5", "1,5,", "1,5,v1", "1,25,Good", "1,5 good", "1,5,,v1"]
)
def test_a_decimal_comma_between_commas_is_refused(tmp_path, rest):
    with pytest.raises(CourseError, match=r"row 2.*write .*\.\d"):
        overrides_of(tmp_path, f"student,question,mark,comment,format\nann,assign,{rest}")


@pytest.mark.parametrize(
    "comment", ["1 mark lost", "Good.\nStill, assign, as written, is slow", 'A 12" ruler']
)
def test_an_ordinary_comment_is_not_refused(tmp_path, comment):
    text = csv_text(
        [["student", "question", "mark", "comment"], ["ann", "assign", 1, comment]]
    )
    assert overrides_of(tmp_path, text).by_student["ann"] == {
        "assign": Override(1, comment)
    }


def test_an_accent_matches_however_it_is_stored(tmp_path):
    (tmp_path / "overrides.csv").write_text(
        "student,question,mark\nJose\u0301,total,1", "utf-8"
    )
    assert Overrides(tmp_path, ["José"], {"assign": 2}).by_student["José"] == {
        "total": Override(1)
    }


def test_feedback_files_stay_apart_and_in_their_folder():
    names = file_names(["Ann", "ann", "a/b", "a_b", "../x", "é" * 200]).values()
    assert len({name.casefold() for name in names}) == 6
    assert not any(
        "/" in name or name[0] == "." or len(name.encode()) > 200 for name in names
    )


def test_no_feedback_file_is_named_as_a_device_of_windows():
    names = file_names(["Con", "aux.lee", "Connie"])
    assert {name.split(".")[0].lower() for name in names.values()}.isdisjoint(
        {"con", "aux"}
    )
    assert names["Connie"] == "Connie"
