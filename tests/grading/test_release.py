"""`course release`, `sync-labs` and `init`: what leaves `instructor/`, and what never does."""

import re
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from course.book import Book, read_notebook
from course.copying import CONTENTS, write_copy
from course.errors import CourseError
from course.grading.reading.notebooks import parse_notebook
from course.grading.releasing.copies import copies_of
from course.grading.releasing.markers import without_ignored, without_solution
from course.grading.releasing.masters import load_master
from course.grading.releasing.release import release_lab
from course.grading.running.grader import mark
from course.grading.running.sandbox import Limits
from tests.grading.classroom import as_bytes, filled, master, namespace_of
from tests.support import ROOT

DOUBLE = "def double(x):\n    # BEGIN SOLUTION\n    return 2 * x\n    # END SOLUTION"


def small_master(
    folder, name="exam", given="import numpy as np", answer=DOUBLE, without=""
):
    """A master of one question, optionally without one of its markers."""
    cells = [
        new_markdown_cell(f"# {name}"),
        new_code_cell(given),
        new_code_cell(
            "# IGNORE\nfrom course.grading.authoring import Lab\nlab = Lab()\ncheck = lab.check"
        ),
        new_raw_cell("# BEGIN QUESTION\nname: double"),
        new_markdown_cell("## 1. Double\n\n*{marks}.* Return twice `x`."),
        new_raw_cell("# BEGIN SOLUTION"),
        new_code_cell(answer),
        new_raw_cell("# END SOLUTION"),
        new_code_cell(
            "# IGNORE\ndef inputs(rng):\n    yield (rng.normal(size=3),)\n"
            "lab.question(double, inputs, marks=2)"
        ),
        new_raw_cell("# END QUESTION"),
    ]
    folder.mkdir(exist_ok=True)
    kept = [cell for cell in cells if cell.source != without]
    nbformat.write(new_notebook(cells=kept), folder / f"{name}.ipynb")
    return load_master(name, folder)


def test_each_lab_has_a_gradescope_package_of_its_own(tmp_path):
    out = tmp_path / "out"
    for name in ("first", "second"):
        release_lab(small_master(tmp_path, name), out, "tests")
    assert {path.name for path in out.rglob("*.zip")} == {"first.zip", "second.zip"}
    assert not (out / "previous").exists()


def test_a_release_never_replaces_an_edited_notebook_unasked(tmp_path):
    exam, out = small_master(tmp_path), tmp_path / "out"
    for _ in range(2):
        release_lab(exam, out, "tests")
    assert not (out / "previous").exists()
    path = out / "student/exam.ipynb"
    path.write_text(path.read_text("utf-8").replace("    ...", "    my_work"), "utf-8")
    with pytest.raises(CourseError, match="was edited"):
        release_lab(exam, out, "tests")
    release_lab(exam, out, "tests", force=True)
    assert "my_work" in (out / "previous/1/student/exam.ipynb").read_text("utf-8")


@pytest.mark.parametrize(
    ("given", "answer", "cause"),
    [
        ("two = int(open('../two.txt').read())", DOUBLE.replace("2", "two"), "two.txt"),
        ("# IGNORE\ntwo = 2", DOUBLE.replace("2", "two"), "own solution loses marks"),
        (
            "",
            "def double(x):\n    y = 1  # SOLUTION\n    return 2 * x",
            "blank notebook earns",
        ),
    ],
    ids=["a file", "a hidden name", "an answer left in"],
)
def test_a_lab_that_would_be_marked_wrongly_is_not_released(
    tmp_path, monkeypatch, given, answer, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "two.txt").write_text("2")
    exam = small_master(tmp_path / "instructor", given=given, answer=answer)
    with pytest.raises(CourseError, match=cause):
        release_lab(exam, tmp_path / "out", "tests")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("marker", ["# BEGIN SOLUTION", "# END SOLUTION", "# END QUESTION"])
def test_a_missing_marker_cell_is_named(tmp_path, marker):
    with pytest.raises(CourseError, match=r"exam\.ipynb: .*# END"):
        small_master(tmp_path, without=marker)


@pytest.mark.parametrize(
    ("source", "handed_out"),
    [
        ("  # BEGIN SOLUTION\n  secret\n  # END SOLUTION\nrest", "  ...\nrest"),
        ("# BEGIN SOLUTION NO PROMPT\nsecret\n# END SOLUTION\nrest", "rest"),
        ("  a, b[0] = secret(k=1)  # SOLUTION", "  a, b[0] = ..."),
        ("  return secret == 1  # SOLUTION", "  ..."),
        ("  return secret(k=1)  # SOLUTION", "  ..."),
        ("secret  # SOLUTION NO PROMPT\nrest", "rest"),
        ('""" # BEGIN PROMPT\nx = ...\n"""; # END PROMPT', "x = ..."),
        ("secret  # IGNORE\n# BEGIN IGNORE\nsecret\n# END IGNORE\nrest", "rest"),
    ],
)
def test_each_of_otters_line_markers_is_obeyed(source, handed_out):
    assert without_solution(without_ignored(source)) == handed_out


@pytest.mark.parametrize("source", ["# BEGIN SOLUTION\nx", "x\n# END SOLUTION"])
def test_an_unpaired_line_marker_is_refused(source):
    with pytest.raises(CourseError, match="# END SOLUTION"):
        without_solution(source)


def test_a_release_for_a_site_links_to_it():
    student = copies_of(master("kmeans", ROOT), "https://example.org/course").student
    prose = "".join(cell.source for cell in student.cells if cell.cell_type == "markdown")
    assert "](https://example.org/course/chapters/kmeans/two-steps.html)" in prose
    assert "/chapters/kmeans/choosing-k.html#outliers)" in prose
    assert "](../" not in prose
    assert "%pip install https://example.org/course/lib.zip" in student.cells[1].source
    assert (
        "(https://example.org/course/chapters/kmeans/lab.html)" in student.cells[1].source
    )


def test_the_address_comes_from_the_option_the_environment_or_the_settings(
    tmp_path, monkeypatch
):
    (tmp_path / "_config.yml").write_text("html:\n  baseurl: https://settings.example")
    book = Book(tmp_path)
    assert book.site_address() == "https://settings.example"
    monkeypatch.setenv("COURSE_SITE", "https://environment.example")
    assert book.site_address() == "https://environment.example"
    assert book.site_address("https://option.example") == "https://option.example"
    with pytest.raises(CourseError, match="must start with https://"):
        book.site_address("option.example")


def test_a_release_without_a_site_names_the_lessons_in_words():
    student = copies_of(master("kmeans", ROOT), "").student
    assert "outliers (see “Choosing k" in student.cells[0].source
    assert "”, section “Outliers”)" in student.cells[0].source
    assert "Open a notebook from your disk" in student.cells[1].source
    assert not any("](../" in cell.source for cell in student.cells)


def with_the_documented_question(folder, edit=str):
    """The k-means master, with the cells that docs/questions.md shows."""
    guide = (ROOT / "docs/questions.md").read_text("utf-8")
    kinds = {"text": new_raw_cell, "markdown": new_markdown_cell, "python": new_code_cell}
    blocks = re.findall(r"```(\w+)\n(.*?)\n```", guide.partition("## `lab.")[0], re.DOTALL)
    notebook = nbformat.read(master("kmeans").path, 4)
    notebook.cells[-2:-2] = [kinds[kind](edit(text)) for kind, text in blocks]
    nbformat.write(notebook, folder / "kmeans.ipynb")
    return load_master("kmeans", folder)


def test_a_question_of_ones_own_takes_one_place(tmp_path):
    own = with_the_documented_question(tmp_path)
    answer = "def radius(X, centre): return np.max([np.linalg.norm(x - centre) for x in X])"
    setup = next(c.source for c in copies_of(own).student.cells if "self_check" in c.source)
    assert namespace_of(setup, answer)["check"].verdict("radius").right
    wrong = parse_notebook(as_bytes(filled(after=[answer.replace("max", "mean")])))
    verdicts = mark(own.key(own.seed()), wrong, Limits()).verdicts
    assert verdicts["radius"].mistake == "mean for max"
    assert own.seed() == (tmp_path / "seed.txt").read_text().strip()


@pytest.mark.parametrize("marker", ["    # (BEGIN|END) SOLUTION", "# IGNORE"])
def test_a_forgotten_marker_stops_the_release(tmp_path, marker):
    own = with_the_documented_question(tmp_path, lambda text: re.sub(marker, "", text))
    with pytest.raises(CourseError, match=r"would hand out|# IGNORE"):
        copies_of(own)


def test_only_a_lab_in_the_contents_is_put_in_the_book(scratch):
    for name in ("exam", "public"):
        small_master(scratch.root / "instructor", name)
    contents = scratch.root / "_toc.yml"
    contents.write_text(contents.read_text() + "chapters:\n- file: chapters/public/lab\n")
    scratch.succeed("course", "sync-labs")
    assert (
        "Double"
        in read_notebook(scratch.root / "chapters/public/lab.ipynb").cells[3].source
    )
    refused = scratch.run("course", "sync-labs", "exam")
    assert refused.returncode == 1 and "stays private" in refused.stdout
    assert not (scratch.root / "chapters/exam").exists()


def test_the_students_copy_holds_only_listed_pages_and_the_files_that_they_name(
    scratch, tmp_path
):
    for name in CONTENTS:
        (scratch.root / name).touch()
    scratch.write(
        "chapters/lesson", "![](plot.png)", "import helper\nopen('data/pumps.csv')"
    )
    named = {"lesson.ipynb", "plot.png", "helper.py", "data/pumps.csv"}
    chapters = scratch.root / "chapters"
    for name in {"exam/lab.ipynb", "draft.ipynb", "marks.csv", "s.csv"} | named:
        (chapters / name).parent.mkdir(exist_ok=True)
        if not (chapters / name).exists():
            shutil.copy(chapters / "lesson.ipynb", chapters / name)
    write_copy(Book(scratch.root), tmp_path / "copy", None, "main")
    copied = tmp_path / "copy/chapters"
    assert {p.relative_to(copied).as_posix() for p in copied.rglob("*.*")} == named
