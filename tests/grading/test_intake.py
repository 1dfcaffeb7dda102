"""Submissions, rosters and overrides, without running any notebook."""

import zipfile

import pytest

from course.errors import CourseError
from course.grading import submissions
from course.grading.files import file_names
from course.grading.notebooks import parse_notebook
from course.grading.overrides import Override, Overrides
from course.grading.rosters import read_roster
from course.grading.submissions import Submission, read_submissions
from tests.grading.classroom import (
    CANVAS,
    MOODLE,
    as_bytes,
    code,
    filled,
    handed_out,
    master,
    zipped,
)


def notebook(text="def assign(): pass"):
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
        "leeann_11_900_kmeans.ipynb": notebook(),
        "leeann_LATE_11_1000_kmeans-1.ipynb": notebook("def assign(): 2"),
        "leeann_LATE_11_1001_scratch_2_3_x.ipynb": notebook("1 + 1"),
        "o'neil-rossbo_12_901_my lab (2).ipynb": notebook(),
        "wucy_13_902_kmeans.ipynb": notebook(),
        "wucy_13_903_kmeans-1.ipynb": b"{",
        "roydi_14_text.html": b"<p>",
        "__MACOSX/._leeann_11_900_kmeans.ipynb": b"",
    }
    students = found(zipped(tmp_path / "all.zip", files))
    assert list(students) == ["leeann_11", "o'neil-rossbo_12", "roydi_14", "wucy_13"]
    assert students["leeann_11"].late and students["leeann_11"].notebook.code == [
        "def assign(): 2"
    ]
    assert "kmeans-1.ipynb is not a readable" in students["wucy_13"].reason
    assert "not a notebook" in students["roydi_14"].reason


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
def test_canvas_gets_only_graded_rows_and_only_this_column(tmp_path, saved):
    assert roster_of(tmp_path, saved(CANVAS)).import_rows({"11": 0.75}, 25) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "K-means lab (72)"],
        ["Points Possible", "", "", "", "", "50"],
        ["Lee, Ann", "11", "s1", "alee", "A", "37.5"],
    ]


def test_canvas_columns_are_never_guessed(tmp_path):
    assert (
        roster_of(tmp_path, CANVAS.replace("K-means lab", "Lab 2")).header[-1]
        == "kmeans lab"
    )
    assert roster_of(tmp_path, CANVAS, "k-means quiz").maximum == 5
    with pytest.raises(CourseError, match="--column"):
        roster_of(tmp_path, CANVAS.replace("quiz", "lab resit"))


def test_plain_files_are_matched_by_id_login_or_name(tmp_path):
    stems = [Submission(stem, stem) for stem in ("ALee", "bo_ross", "13", "stranger")]
    matches = roster_of(tmp_path, CANVAS).match(stems)
    assert {stem: one.lms_id for stem, one in matches.items()} == {
        "ALee": "11",
        "bo_ross": "12",
        "13": "13",
    }


def test_moodle_in_english_and_in_german(tmp_path):
    assert roster_of(tmp_path, MOODLE).import_rows({"12": 0.125}, 25) == [
        ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"],
        ["Participant 12", "Bo Ross", "12.5", "100.00", "-"],
    ]
    german = (
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Änderbar,Zuletzt geändert (Bewertung)\n"
        'Teilnehmer/in12,Bo Ross,Abgegeben,,"100,00",Ja,-\n'
    )
    rows = roster_of(tmp_path, german).import_rows({"12": 0.125}, 25)
    assert rows[1] == [
        "Teilnehmer/in12",
        "Bo Ross",
        "Abgegeben",
        "12,5",
        "100,00",
        "Ja",
        "-",
    ]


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


def test_a_reworded_lab_adds_nothing_to_an_older_copys_written_answer():
    older = filled(written="My words.")
    older["metadata"]["course_lab"]["master"] = "an earlier one"
    for cell in older["cells"]:
        if cell["cell_type"] == "markdown" and cell["source"] != "My words.":
            cell["source"] = "".join(cell["source"]).replace("the", "that")
    older["cells"].insert(-2, {"cell_type": "markdown", "source": "And more."})
    notebook = parse_notebook(as_bytes(older))
    answer = master("kmeans").written_answer("interpretation", notebook)
    assert answer == "My words.\n\nAnd more."


def test_a_written_answer_is_found_wherever_it_was_typed():
    def answer(cells):
        return master("kmeans").written_answer(
            "interpretation", parse_notebook(as_bytes({"cells": cells}))
        )

    note = {"cell_type": "markdown", "source": "My words."}
    assert answer(handed_out("kmeans")["cells"]) == ""
    assert answer([note, *filled(written="One.\n\n## Two")["cells"]]) == "One.\n\n## Two"
    assert answer([*handed_out("kmeans")["cells"], note]) == "My words."
    assert answer([note]) == "My words."
