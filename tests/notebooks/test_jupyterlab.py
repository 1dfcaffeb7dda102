import json
import re
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from course.execution import KERNEL_METADATA
from lib.widgets.output import HOW_TO_RUN
from tests.support import ROOT


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A real JupyterLab with private settings; yields a function from a notebook to its URL."""
    for kind in ("JUPYTER_CONFIG", "JUPYTER_DATA", "JUPYTER_RUNTIME"):
        monkeypatch.setenv(f"{kind}_DIR", str(tmp_path / kind))
    settings = tmp_path / "JUPYTER_CONFIG/lab/user-settings/@jupyterlab/notebook-extension"
    token = secrets.token_hex()
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--IdentityProvider.token={token}",
        "--LabApp.news_url=",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path)
    info = tmp_path / f"JUPYTER_RUNTIME/jpserver-{server.pid}.json"

    def open_copy(notebook, windowing="none"):
        settings.mkdir(parents=True, exist_ok=True)
        chosen = json.dumps({"windowingMode": windowing})
        (settings / "tracker.jupyterlab-settings").write_text(chosen)
        if not notebook.is_relative_to(tmp_path):
            notebook = Path(shutil.copy(notebook, tmp_path))
        name = notebook.relative_to(tmp_path).as_posix()
        return f"{json.loads(info.read_text())['url']}lab/tree/{name}?token={token}"

    try:
        for _ in range(600):
            if info.exists() and info.stat().st_size:
                break
            time.sleep(0.1)
        yield open_copy
    finally:
        server.terminate()
        server.wait(60)


def run_all(browser, url):
    tab = browser.new_page(viewport={"width": 1300, "height": 1000})
    tab.set_default_timeout(120_000)
    tab.goto(url)
    tab.get_by_text("| Idle").wait_for()
    choose(tab, "Run", "Run All Cells")
    return tab


def choose(tab, menu, item):
    tab.get_by_role("menuitem", name=menu, exact=True).click()
    tab.locator(".lm-Menu").get_by_text(item, exact=True).click()


def test_a_link_reaches_its_section_in_jupyterlab(browser, lab, tmp_path):
    """With JupyterLab's default windowing, into notebooks that are open and that are not."""
    shutil.copytree(ROOT / "chapters", tmp_path / "chapters")
    tab = browser.new_page(viewport={"width": 1300, "height": 700})
    tab.set_default_timeout(120_000)
    tab.goto(lab(tmp_path / "chapters/reference/glossary.ipynb", "contentVisibility"))
    shown = tab.locator(".jp-NotebookPanel:visible")
    for term, heading in [
        ("assignment step", "With the centroids fixed: the assignment step"),
        ("Lloyd's algorithm", "Lloyd's algorithm, with plain loops"),
        ("maximum likelihood", "Fitting μ and Σ"),
        ("k-means++", "k-means++: seeds that keep their distance"),
    ]:
        tab.get_by_role("tab", name="glossary.ipynb").click()
        shown.get_by_role("link", name=term, exact=True).click()
        expect(shown.get_by_role("heading", name=heading)).to_be_in_viewport(timeout=60_000)


WIDGETS = """
from lib.widgets import *

def dot(ax):
    return "A figure."

def handle(panel, points):
    panel.axes((0, 1), (0, 1))
    return "A playground."

figure(dot)
playground(handle, "Drag.", points=Handles([[0, 0]], "point"))
quiz(Question("Which?", right("This.", "Yes."), wrong("That.", "No.")))
"""


def test_a_reopened_page_says_how_to_show_its_figures(browser, lab, tmp_path):
    page = tmp_path / "page.ipynb"
    cell = new_code_cell(WIDGETS)
    nbformat.write(new_notebook(cells=[cell], metadata=KERNEL_METADATA), page)
    tab = run_all(browser, lab(page))
    notes = tab.get_by_text(HOW_TO_RUN).locator("visible=true")
    tab.locator(".course-quiz").wait_for()
    expect(tab.locator(".course-rerun")).to_have_count(3)
    expect(notes).to_have_count(0)

    with tab.expect_response(
        lambda response: response.request.method == "PUT" and "/contents/" in response.url
    ):
        choose(tab, "File", "Save Notebook")
    choose(tab, "Kernel", "Shut Down Kernel")
    tab.get_by_text("No Kernel").first.wait_for()
    tab.close()
    tab = browser.new_page()
    tab.goto(lab(page))
    notes = tab.get_by_text(HOW_TO_RUN).locator("visible=true")
    expect(notes).to_have_count(3, timeout=120_000)
    assert "model not found" not in tab.locator(".jp-Notebook").inner_text()
    choose(tab, "Run", "Run All Cells")
    expect(tab.locator(".course-quiz")).to_be_visible(timeout=120_000)
    expect(notes).to_have_count(0)


def test_a_labs_check_names_a_mistake_in_jupyterlab(browser, lab, tmp_path_factory):
    notebook = nbformat.read(ROOT / "chapters/kmeans/lab.ipynb", 4)
    answer = next(cell for cell in notebook.cells if cell.source.startswith("def assign("))
    farthest = "return ((X[:, None] - centroids) ** 2).sum(axis=2).argmax(axis=1)"
    answer.source = answer.source.replace("...", farthest)
    attempt = tmp_path_factory.mktemp("attempt") / "lab.ipynb"
    nbformat.write(notebook, attempt)
    tab = run_all(browser, lab(attempt))
    expect(tab.locator(".jp-OutputArea", has_text="largest distance").first).to_be_visible(
        timeout=60_000
    )


SLOW_FIGURE = """
import pathlib, time
from lib.widgets import Steps, explore

drawn = []

def slow(ax, stop):
    while pathlib.Path("hold").exists():
        time.sleep(0.01)
    drawn.append(stop)
    return f"Stop {stop}, after {len(drawn)} frames."

explore(slow, stop=Steps("stop", range(41)))
drawn.clear()
"""


def test_a_fast_drag_builds_no_queue(browser, lab, tmp_path, tmp_path_factory):
    """The first frame lasts as long as the whole drag, however fast this machine is."""
    page = tmp_path_factory.mktemp("slow") / "slow.ipynb"
    cell = new_code_cell(SLOW_FIGURE)
    nbformat.write(new_notebook(cells=[cell], metadata=KERNEL_METADATA), page)
    tab = run_all(browser, lab(page))
    figure = tab.locator(".widget-vbox")
    expect(figure).to_contain_text("Stop 0,", timeout=120_000)

    for drags, (end, side) in enumerate([(40, 1), (0, 0), (40, 1)], 1):
        (tmp_path / "hold").touch()
        figure.locator(".noUi-handle").hover()
        track = figure.locator(".noUi-base").bounding_box()
        tab.mouse.down()
        tab.mouse.move(track["x"] + side * track["width"], track["y"], steps=40)
        tab.mouse.up()
        expect(figure.locator(".widget-readout")).to_have_text(str(end))
        (tmp_path / "hold").unlink()
        expect(figure).to_contain_text(f"Stop {end},", timeout=60_000)
        frames = int(re.search(r"after (\d+) frames", figure.inner_text())[1])
        assert frames <= 2 * drags  # the first stop of each drag, and its last


def test_a_page_works_in_jupyterlab(browser, lab):
    tab = run_all(browser, lab(ROOT / "chapters/kmeans/two-steps.ipynb"))
    quiz = tab.locator(".course-quiz")
    quiz.wait_for()

    figure = tab.locator(".widget-vbox", has_text="half-step")
    before = figure.locator("img").first.get_attribute("src")
    figure.locator(".noUi-handle").scroll_into_view_if_needed()
    track = figure.locator(".noUi-base").bounding_box()
    figure.locator(".noUi-handle").hover()
    tab.mouse.down()
    tab.mouse.move(track["x"] + track["width"] + 20, track["y"], steps=10)
    tab.mouse.up()
    expect(figure).to_contain_text("the algorithm stops", timeout=60_000)
    assert figure.locator("img").first.get_attribute("src") != before
    figure.get_by_role("button", name="Back").click()
    expect(figure).to_contain_text("Update: each centroid", timeout=60_000)

    expect(quiz.locator(".feedback:visible")).to_have_count(0)
    quiz.get_by_text("There is a bug.").click()
    expect(quiz.locator(".feedback:visible")).to_contain_text("Right.")
    expect(quiz.locator("mjx-container").first).to_be_visible()

    solution = tab.locator(".jp-RenderedMarkdown details", has_text="Solution").first
    expect(solution.locator("p").first).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("mjx-container").first).to_be_visible()
    expect(tab.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(
        0
    )


def test_a_playground_follows_the_mouse_and_the_keys_in_jupyterlab(browser, lab):
    tab = run_all(browser, lab(ROOT / "index.ipynb"))
    figure = tab.locator(".playground")
    caption = figure.locator(".caption")
    figure.locator(".handle").first.hover()
    before, plane = caption.text_content(), figure.locator(".plane").bounding_box()
    tab.mouse.down()
    tab.mouse.move(
        plane["x"] + plane["width"] / 2, plane["y"] + plane["height"] / 2, steps=5
    )
    tab.mouse.up()
    expect(caption).not_to_have_text(before, timeout=60_000)
    cells = tab.locator(".jp-Cell").count()
    tab.keyboard.press("a")  # JupyterLab's own key for a new cell
    expect(caption).to_contain_text("37 points", timeout=60_000)
    assert tab.locator(".jp-Cell").count() == cells
