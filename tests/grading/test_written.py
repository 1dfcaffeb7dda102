"""Written answers, and work that the grader does not see, wherever a student put them."""

import json

import nbformat
import pytest

from course.grading.batch import grade_class
from course.grading.exporting.outputs import republish
from course.grading.marking.markingpage import marking_page
from course.grading.reading.notebooks import parse_notebook, with_helpers
from course.grading.reading.submissions import Submission
from course.grading.reading.written import Answer, read_prose
from course.grading.releasing.copies import EXAM_NOTE, copies_of
from tests.grading.classroom import LABS, as_bytes, code, filled, handed_out, master
from tests.grading.office import grade, hand_in, own_master
from tests.support import ROOT

WORDS = "The last row keeps only 9 birds, so it says little."
PNG = "data:image/png;base64,AAAA"


def text(source, kind="markdown", **more):
    return {"cell_type": kind, "source": source, **more}


def read(notebook, blank=(), lab="kmeans"):
    parsed = parse_notebook(as_bytes(notebook), master(lab).lab.practice)
    reading = read_prose(master(lab), Submission("", "", notebook=parsed), blank)
    return next(iter(reading.answers.values())), "; ".join(reading.remarks)


def replacing(start, *cells):
    """The lab, with these cells for the one that starts so."""
    notebook = filled(absorb=None)
    (i,) = (
        i for i, c in enumerate(notebook["cells"]) if "".join(c["source"]).startswith(start)
    )
    notebook["cells"][i : i + 1] = cells
    return notebook


@pytest.mark.parametrize("lab", LABS)
def test_nothing_is_found_in_the_lab_as_handed_out(lab):
    assert read(handed_out(lab), master(lab).lab.practice, lab) == (Answer(), "")
    assert read(filled(lab), lab=lab) == (Answer(), "")
    assert read(filled(lab, written="$$\nJ\n$$\n\n## Two"), lab=lab) == (
        Answer("$$\nJ\n$$\n\n## Two"),
        "",
    )


@pytest.mark.parametrize("site", ["", "https://example.org/course"])
@pytest.mark.parametrize("lab", LABS)
def test_nothing_that_a_release_adds_is_read_as_an_answer(lab, site):
    released = json.loads(nbformat.writes(copies_of(master(lab, ROOT), site).student))
    assert read(released, master(lab).lab.practice, lab) == (Answer(), "")


@pytest.mark.parametrize(
    "cell",
    [
        text(WORDS, "raw"),
        text(f"_Type your answer here, replacing this text._ {WORDS}"),
        code(WORDS),
        code(f"# {WORDS}"),
        code(f'"""\n{WORDS}\n"""'),
        code(f"answer = '''{WORDS}'''"),
    ],
)
def test_a_written_answer_is_read_from_any_kind_of_cell(cell):
    scratch = code(
        "# try it once more\nfor share in shares:\n    print(share, table.mean())"
    )
    assert read(replacing("_Type your", cell, scratch)) == (Answer(WORDS), "")


@pytest.mark.parametrize(
    "cell",
    [
        text(
            "See ![a.png](attachment:a.png)", attachments={"a.png": {"image/png": "AAAA\n"}}
        ),
        text(f"See ![]({PNG})"),
        text(f'See <img width=9 src="{PNG}">'),
    ],
)
def test_a_pasted_picture_is_part_of_the_answer(cell):
    assert read(replacing("_Type your", cell)) == (Answer("See", [PNG]), "")


@pytest.mark.parametrize("link", ["photo.jpg", "attachment:lost.png"])
def test_a_picture_that_is_not_in_the_notebook_is_pointed_out(link):
    answer, remarks = read(filled(written=f"![]({link})"))
    assert not answer.pictures and "a picture that cannot be shown" in remarks


@pytest.mark.parametrize("place", [0, 9, 99])
def test_a_note_elsewhere_is_pointed_out_but_is_not_the_answer(place):
    blank, answered = filled(), filled(written=WORDS)
    for notebook in (blank, answered):
        notebook["cells"].insert(place, text("Ask about the deadline."))
    answer, remarks = read(blank)
    assert not answer and f"look at cell {min(place + 1, len(blank['cells']))}" in remarks
    assert read(answered) == (Answer(WORDS), "")


def test_a_reworded_lab_adds_nothing_to_an_older_copys_answer():
    older = filled(written=WORDS)
    older["metadata"]["course_lab"]["master"] = "an earlier one"
    for cell in older["cells"]:
        if cell["cell_type"] == "markdown" and cell["source"] != WORDS:
            cell["source"] = "".join(cell["source"]).replace("the", "that")
    older["cells"].insert(-2, text("And more."))
    assert read(older) == (Answer(f"{WORDS}\n\nAnd more."), "")


@pytest.mark.parametrize(
    "version", [master("kmeans").digest, "an earlier one"], ids=["same", "older"]
)
def test_an_answer_typed_into_the_prompt_is_read(version):
    notebook = filled()
    notebook["metadata"]["course_lab"]["master"] = version
    prompt = next(
        c
        for c in notebook["cells"]
        if "given by your instructor" in "".join(c["source"]) and c["metadata"]
    )
    prompt["source"] = f"{''.join(prompt['source'])}\n\n{WORDS}"
    assert read(notebook) == (Answer(WORDS), "")


@pytest.mark.parametrize(
    "cell",
    [
        code("# def absorb(batch, centroids, counts):\n#     return centroids"),
        code("def absorbe(batch, centroids, counts):\n    return centroids"),
        text(f"![]({PNG})"),
    ],
)
def test_work_that_was_not_run_is_pointed_out(cell):
    remarks = read(replacing("def absorb(", cell), ["absorb"])[1]
    assert "absorb counts as not attempted, but look at cell" in remarks


@pytest.mark.parametrize(
    "form", ["{}", "So:\n```python\n{}\n```\nThat's all.", "So:\n\n    {}"]
)
def test_only_the_code_of_a_text_cell_is_run_and_only_for_a_blank_answer(form):
    source = "def assign(X):\n    return 1"
    cell = text(
        form.format(source.replace("\n", "\n    ") if form.endswith(" {}") else source)
    )
    stub, own = (
        code('def assign(X):\n    """Labels."""\n    ...'),
        "def assign(X):\n    return 2",
    )
    ran = parse_notebook(as_bytes({"cells": [cell, stub]}), ["assign"]).code
    assert "".join(ran).strip() == source
    assert parse_notebook(as_bytes({"cells": [code(own), cell]}), ["assign"]).code == [own]


def test_an_exams_notice_is_not_the_students_text():
    notebook = filled()
    notebook["cells"].insert(2, text(EXAM_NOTE))
    assert read(notebook) == (Answer(), "")


def test_an_answer_typed_over_the_cell_below_its_space_is_read():
    notebook = filled()
    cell = next(c for c in notebook["cells"] if "Points to look" in "".join(c["source"]))
    cell["source"] = WORDS
    assert read(notebook) == (Answer(WORDS), "")


def test_the_marking_page_shows_text_found_elsewhere_without_the_name(tmp_path, unrun):
    notebook, out = filled(), tmp_path / "out"
    notebook["cells"].insert(0, text(f"Zelda: {WORDS}"))
    grade(hand_in(tmp_path / "in", zelda=notebook), out)
    page = marking_page(republish(own_master(tmp_path, "kmeans"), out), out, "me")
    assert "Found elsewhere, in cell 1" in page and WORDS in page and "Zelda" not in page


def test_an_attempt_is_shown_with_the_helpers_that_it_uses():
    answer = "def update(X):\n    return mean(assign(X))"
    mean, total = "def mean(X):\n    return total(X)", "total = lambda X: mean(X)"
    others = ["X = 1", "def assign(X):\n    return 0", "def unused():\n    return 0"]
    cells = [total, *others, f"{mean}\n\n{answer}"]
    assert with_helpers("update", cells, ["assign", "update"]) == [answer, mean, total]


def test_feedback_points_to_a_misspelt_function_below_its_question(tmp_path):
    misspelt = code("def absorbe(batch, centroids, counts):\n    return centroids")
    grade(
        hand_in(tmp_path / "in", ada=replacing("def absorb(", misspelt)), tmp_path / "out"
    )
    page = next((tmp_path / "out/feedback").glob("ada*.html")).read_text("utf-8")
    section = next(one for one in page.split("<section") if "Not attempted." in one)
    assert "absorb counts as not attempted, but look at cell" in section


def test_a_diagnosis_that_earns_nothing_is_listed_with_its_code(tmp_path):
    last = "def best_epsilon(log_p, is_anomaly, candidates):\n    return candidates[-1]"
    source = hand_in(tmp_path / "in", ann=filled("anomaly", best_epsilon=last))
    out = tmp_path / "out"
    remarks = grade_class(own_master(tmp_path, "anomaly"), source, out, seed="tests")
    assert any("Attempts that earned nothing: 1." in remark for remark in remarks)
    report = (out / "report.html").read_text("utf-8")
    assert "return candidates[-1]" in report and "last candidate returned" in report
