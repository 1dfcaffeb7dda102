"""A course that an instructor has made their own: other contents, their name, their dates."""

import re
import sys
from datetime import date, timedelta
from types import ModuleType

import nbformat
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader

from course.book import Book, prose_of, read_notebook
from course.copying import CONTENTS, write_copy
from course.errors import CourseError
from course.fitting import fitted
from lib.widgets import Question, questions, quiz, right, wrong
from tests.support import Scratch

POLICY = """\
term: 2027 봄 <spring>
starts: 2027-03-01
ends: 2027-04-09
labs:
  one: {released: 2027-03-08, due: 2027-03-19 17:00, extensions: {minji: 2027-03-25}}
  exam: {due: 2027-04-07}
"""
FIGURE = """\
from lib.widgets import figure

def pumps(ax):
    ax.set_xlabel("진동 (mm/s)", weight="bold")
    ax.set_ylabel("온도")
    return "펌프."

figure(pumps)"""


def list_pages(root, *names, caption="우리 실험실"):
    chapters = [{"file": f"chapters/{name}"} for name in names]
    parts = [{"caption": caption, "chapters": chapters}]
    contents = {"format": "jb-book", "root": "index", "parts": parts}
    (root / "_toc.yml").write_text(yaml.safe_dump(contents))


def tag(page, name):
    notebook = read_notebook(page)
    notebook.cells[-1].metadata.tags = [name]
    nbformat.write(notebook, page)


def published(root, name):
    page = root / f"chapters/{name}.ipynb"
    return prose_of(fitted(Book(root), page, read_notebook(page)))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Scratch(tmp_path_factory.mktemp("own") / "course")
    root = course.root
    for folder in ("chapters/one", "chapters/reference", "instructor"):
        (root / folder).mkdir()
    links = "See [a $[0, 1]$ page](gone.ipynb#gone) and [this](b.ipynb#펌프)."
    course.write("chapters/a", f"# A\n{links}\n\nNext: [Gone](gone.ipynb), the best.")
    tag(course.write("chapters/b", "# 펌프\n![A dot](dot.png)", FIGURE), "slide")
    course.write("chapters/c", "# C\nNext: [the first](a.ipynb), at last.")
    course.write("chapters/gone", "# Gone", "1 / 0")
    course.write("chapters/one/lab", "# Lab")
    schedule = course.write("chapters/reference/schedule", "# Schedule")
    notebook = read_notebook(schedule)
    notebook.cells.append(nbformat.v4.new_markdown_cell(metadata={"tags": ["schedule"]}))
    nbformat.write(notebook, schedule)
    for picture in ("logo.png", "chapters/dot.png"):
        Image.new("RGB", (90, 60), "teal").save(root / picture)
    for name in ("one.ipynb", "exam.ipynb"):
        (root / "instructor" / name).touch()
    for name in CONTENTS:
        (root / name).touch()
    course.replace("_config.yml", "author: ''", "author: Kim & <Lee>")
    course.replace("_config.yml", "logo: ''", "logo: logo.png")
    return course


@pytest.fixture
def own(course):
    list_pages(course.root, "a", "b", "one/lab", "reference/schedule")
    (course.root / "instructor/policy.yml").write_text(POLICY, encoding="utf-8")
    return course


def test_the_site_follows_the_contents_and_names_its_author(own):
    own.succeed("course", "build")
    html = own.html("chapters/a")
    assert "gone" not in html.lower() and re.search(r"Next: <a[^>]*b\.html", html)
    assert "Kim &amp; &lt;Lee&gt; · 2027 봄 &lt;spring&gt;" in html
    assert "_static/logo.png" in html and "logo__title" in html
    assert "due 19\xa0Mar, 17:00" in own.html("chapters/reference/schedule")
    assert not (own.root / "_build/html/chapters/gone.html").exists()
    assert "gone" not in own.succeed("pytest", "--collect-only", "-q", "chapters")


def test_the_handouts_name_their_author_and_print_korean(own, browser):
    own.succeed("course", "pdf")
    sheets = PdfReader(own.root / "_build/course.pdf").pages
    texts = [re.sub(r"\s", "", sheet.extract_text()) for sheet in sheets]
    assert "Kim&<Lee>·2027봄<spring>" in texts[0] and len(sheets[0].images) == 1
    assert "thisp.5" in texts[3] and texts[4].startswith("5우리실험실·2펌프")
    own.succeed("course", "slides")
    deck = (own.root / "_build/slides/b.html").read_text("utf-8")
    assert "Kim &amp; &lt;Lee&gt; · 2027 봄" in deck and "data:image/png" in deck


def test_the_students_copy_has_the_dates_and_nothing_private(own, tmp_path):
    write_copy(Book(own.root), tmp_path, "https://github.com/school/course", "spring")
    copy = Book(tmp_path)
    assert copy.byline() == "Kim & <Lee> · 2027 봄 <spring>" and copy.logo()
    schedule = published(tmp_path, "reference/schedule")
    assert schedule == published(own.root, "reference/schedule")
    assert "due 19" in schedule and not re.search(r"minji|25.Mar|exam|7.Apr", schedule)
    assert "gone" not in published(tmp_path, "a").lower()
    assert "anywidget" in read_notebook(copy.pages()[0]).cells[1].source
    workflow = (tmp_path / ".github/workflows/site.yml").read_text()
    assert '["spring"]' in workflow and re.findall("run: (.*)", workflow) == ["make book"]


def test_a_next_line_is_kept_only_while_it_is_true(own):
    list_pages(own.root, "c", "a")
    assert published(own.root, "c").endswith("Next: [the first](a.ipynb), at last.")
    assert published(own.root, "a").strip().endswith("See a $[0, 1]$ page and this.")
    list_pages(own.root, "c", "b", "a")
    assert published(own.root, "c").endswith("Next: [펌프](b.ipynb).")


@given(order=st.permutations(["a", "b", "c", "one/lab"]), days=st.integers(0, 120))
def test_the_schedule_has_each_page_in_order_and_before_its_lab(course, order, days):
    list_pages(course.root, *order, "reference/schedule")
    due = date(2027, 3, 1) + timedelta(days)
    policy = f"starts: 2027-03-01\nlabs: {{one: {{due: {due}}}}}"
    (course.root / "instructor/policy.yml").write_text(policy)
    rows = re.findall(r"(?m)^\| (\d+) (.*)", published(course.root, "reference/schedule"))
    found = [
        (name, int(week))
        for week, row in rows
        for name in re.findall(r"\.\./([\w/]+)", row)
    ]
    lessons = [name for name in order if name != "one/lab"]
    assert [name for name, _ in found if name != "one/lab"] == lessons
    weeks = dict(found)
    assert weeks["one/lab"] == days // 7 + 1
    assert all(weeks[name] <= max(days // 7, 1) for name in order[: order.index("one/lab")])


def test_a_date_in_the_wrong_year_is_named(own):
    own.replace("instructor/policy.yml", "2027-04-09", "2026-04-09")
    with pytest.raises(CourseError, match="2026-04-09"):
        published(own.root, "reference/schedule")


def test_on_colab_a_quiz_brings_its_own_typesetting(monkeypatch):
    shown = []
    monkeypatch.setitem(sys.modules, "google.colab", ModuleType("google.colab"))
    monkeypatch.setattr(questions, "show", shown.append)
    quiz(Question("Is $x$ small?", right("Yes", "It is."), wrong("No", "It is.")))
    assert re.search(r"\\\(x\\\).*<script src=.*mathjax", shown[0]["text/html"])
