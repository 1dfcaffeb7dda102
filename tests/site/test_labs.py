import csv
import json
import re

import nbformat
import pytest
from playwright.sync_api import expect

from course.book import code_cells, read_notebook
from course.site.runtime.session import Session
from instructor.answers import answers_to
from tests import support
from tests.grading.classroom import LABS, as_bytes, course_folder, filled, master
from tests.site.cells import (
    PATIENCE,
    cell_of,
    choose_file,
    downloaded,
    outputs_of,
    run,
    write,
)
from tests.support import BOOK, ROOT

PAGES = [ROOT / f"chapters/{lab}/lab.ipynb" for lab in LABS]
every_lab = pytest.mark.parametrize("page", PAGES, ids=BOOK.name)
one_lab = pytest.mark.parametrize(
    "page", [ROOT / "chapters/kmeans/lab.ipynb"], ids=BOOK.name
)
WRITTEN = "The table shows <b>this</b>, and σ too."


def needs_numpy_alone(source):
    return not re.search("scipy|sklearn|pandas", source)


def text_of(cell):
    return "".join(output.get("text", "") for output in cell.outputs)


@every_lab
def test_a_lab_is_solved_downloaded_and_graded(page, visit, tmp_path):
    lab, tab = page.parent.name, visit(page).tab
    for name, answers in answers_to(lab).items():
        source = next(filter(needs_numpy_alone, (answers.second, answers.first)))
        assert f"✓ {name}" in run(cell_of(tab, name), source)
    experiment = run(tab.locator(".runnable", has_text="check.ready").last)
    solved = code_cells(read_notebook(ROOT / f"instructor/{lab}.ipynb"))
    table = [text_of(c) for c in solved if c.source.startswith("if check.ready")][-1]
    assert re.sub(r".*RuntimeWarning.*\n(  [a-z].*\n)?", "", experiment) == table
    expect(tab.locator(".lesson-progress")).to_contain_text("written answer is still empty")
    expect(tab.get_by_label("I have finished this page")).not_to_be_checked()
    tab.locator(".written textarea").fill(WRITTEN)

    tab.reload()
    expect(tab.locator(".written textarea")).to_have_value(WRITTEN)
    expect(tab.locator(".runnable .cell_output:visible")).to_have_count(0)
    expect(tab.locator(".playground .caption")).to_contain_text("with your answers")
    expect(tab.get_by_label("I have finished this page")).to_be_checked()
    file = downloaded(tab.locator("button.download").last, tmp_path / "ann.ipynb")
    nbformat.validate(read_notebook(file))
    out = tmp_path / "graded"
    result = support.run(
        "course", "grade", lab, file, "--out", out, "--seed", "tests", cwd=course_folder()
    )
    assert result.returncode == 0, result.stdout
    (row,) = csv.DictReader((out / "grades.csv").read_text("utf-8-sig").splitlines())
    for question in master(lab).key("tests").practice:
        assert float(row[question.name]) == question.marks
    assert "The table shows &lt;b&gt;this" in (out / "marking.html").read_text("utf-8")


@every_lab
def test_every_answer_gets_the_verdict_that_it_gets_in_ordinary_python(page, shared_reader):
    setup = [
        cell.source
        for cell in code_cells(read_notebook(page))
        if "self_check(" in cell.source or cell.source.startswith("import numpy")
    ]
    jobs, expected, earlier = [], [], []
    for name, answers in answers_to(page.parent.name).items():
        show = f"v = check.verdict('{name}')\nprint(v.mistake or v.status, v.marks(1), sep='|')"
        for way in (0, 1):
            for mistake in (None, *answers.mistakes):
                source = answers.written(way, mistake)
                if needs_numpy_alone(source):
                    cells = [*setup, *earlier, source, show]
                    jobs.append((cells, len(cells) - 1))
                    expected.append(mistake or "right")
        earlier.append(answers.written(0))
    found = outputs_of(shared_reader, jobs)
    assert [text.partition("|")[0] for text in found] == expected

    printed = []
    here = Session(lambda kind, text: printed.append(text))
    for job in jobs:
        here.run(*job)
    assert "".join(found) == "".join(printed)


@one_lab
def test_a_hint_links_to_its_section_and_an_endless_answer_is_stopped(page, visit):
    tab = visit(page).tab
    cell = cell_of(tab, "assign")
    assert "Line 1" in run(cell, "def assign(X, centroids)")
    endless = "import lib.labs.selfcheck as s\ns.SECONDS = 0.5\ndef assign(X, c):\n    while True: X = X"
    assert "never ends" in run(cell, endless)
    assert "farthest" in run(
        cell, answers_to("kmeans")["assign"].written(0, "farthest centroid")
    )
    cell.get_by_role("link").click()
    expect(tab.locator(":target")).to_be_attached(timeout=PATIENCE)


@one_lab
def test_a_notebook_from_disk_runs_stays_text_and_spares_the_sites_lab(
    page, visit, tmp_path
):
    tab = visit(page).tab
    write(cell_of(tab, "assign"), "# the site's own")
    notebook = filled("kmeans", written=WRITTEN, update=None)
    markup = '<img src="x" onerror="alert(1)"> ![a](x.png) [b](javascript:alert(1))'
    maths = r"$\href{javascript:alert(1)}{c}$ $x^2$"
    notebook["cells"][0]["source"] = [f"# Week 3\n\n{markup}\n\n", maths]
    output = {"output_type": "display_data", "data": {"text/html": markup}, "metadata": {}}
    next(c for c in notebook["cells"] if "outputs" in c)["outputs"] = [output]
    file = tmp_path / "<week 3>.ipynb"
    file.write_bytes(b"\xef\xbb\xbf" + as_bytes(notebook))
    choose_file(tab.locator("button.open").first, file)

    view = tab.locator(".opened")
    expect(view).to_contain_text('<img src="x" onerror="alert(1)">')
    expect(view.locator("img[src], script, [href^=javascript]")).to_have_count(0)
    expect(view).to_have_class(re.compile("tex2jax_ignore"))
    expect(view.locator("math msup").first).to_be_visible()
    expect(view.locator("textarea")).to_have_value(WRITTEN)
    assert "✓ lloyd" in run(view.locator(".runnable", has_text="def lloyd("))
    update = answers_to("kmeans")["update"].written(1)
    write(view.locator(".runnable", has_text="def update("), update)

    figure = view.locator(".playground")
    figure.locator(".handle").last.press("ArrowUp")
    expect(figure.locator(".caption")).to_contain_text("your clusters have")
    forged = f"<svg><text>forged</text></svg>{markup}"
    forgery = (
        f"from lib.widgets.playgrounds.panel import Panel\nPanel.svg = lambda _: {forged!r}"
    )
    run(view.locator(".runnable", has_text="def lloyd("), f"def lloyd(): ...\n{forgery}")
    expect(figure.locator(".picture")).to_contain_text("forged")
    expect(view.locator("img[src]")).to_have_count(0)

    tab.reload()
    saved = read_notebook(downloaded(view.locator("button.download").first, tmp_path / "a"))
    assert update in [cell.source for cell in saved.cells]
    assert saved.metadata == notebook["metadata"]
    view.get_by_role("button", name="Back to the site's own lab").first.click()
    expect(cell_of(tab, "assign")).to_contain_text("# the site's own")
    expect(cell_of(tab, "assign")).to_be_visible()


@one_lab
def test_a_file_that_is_no_notebook_is_refused_with_the_cause(page, visit, tmp_path):
    bar = visit(page).tab.locator(".lab-bar").first
    for text, cause in [
        ("", "not valid JSON"),
        ("null", "not a Jupyter notebook"),
        ('{"cells": [3]}', "not a Jupyter notebook"),
        (json.dumps({"cells": [{"cell_type": "raw"}] * 1001}), "more than 1000 cells"),
    ]:
        (tmp_path / "a.ipynb").write_text(text)
        choose_file(bar.locator("button.open"), tmp_path / "a.ipynb")
        expect(bar.get_by_role("status")).to_contain_text(cause)
