import json
import re

import pytest
from playwright.sync_api import expect

from course.book import code_cells, read_notebook
from course.site.cache import PageCache
from course.site.cells import is_visible, keys_of
from tests.site.cells import PATIENCE, finished, outputs_of, run, write
from tests.site.visit import PHONE, html_name
from tests.support import BOOK, LESSONS, every_page

PAGE = "chapters/kmeans/two-steps.html"


def stored_output(cell):
    return "".join(
        output.get("text") or output.data["text/plain"] + "\n" for output in cell.outputs
    )


@every_page
def test_every_runnable_cell_prints_its_stored_output(page, site, shared_reader):
    html = (site / html_name(page)).read_text(encoding="utf-8")
    notebook = read_notebook(page)
    runnable = set(re.findall(r'class="run-bar" data-key="([^"]+)"', html))
    chosen = [i for i, key in enumerate(keys_of(notebook)) if key in runnable]
    assert len(chosen) == len(re.findall(r'class="cell [^"]*\brunnable\b', html))
    code = [cell.source if cell.cell_type == "code" else "" for cell in notebook.cells]
    found = outputs_of(shared_reader, [(code, i) for i in chosen])
    assert found == [stored_output(notebook.cells[i]) for i in chosen]


def test_two_thirds_of_the_lessons_cells_run_and_the_rest_lack_a_package(site):
    cache = PageCache(BOOK, BOOK.root / "_build/cache")
    lessons = LESSONS
    cache.update(lessons)
    obstacles = [
        obstacle
        for page in lessons
        for cell, obstacle in zip(
            code_cells(read_notebook(page)), cache.obstacles(page), strict=True
        )
        if is_visible(cell)
    ]
    assert obstacles.count("") >= 2 / 3 * len(obstacles)
    assert [one for one in obstacles if one and not one.startswith("needs ")] == []


def test_python_is_at_most_10_megabytes(site):
    parts = json.loads((site / "_python/manifest.json").read_bytes())["parts"].values()
    assert sum((site / "_python" / part["file"]).stat().st_size for part in parts) <= 10e6


def test_a_reader_edits_runs_stops_and_resets(visit):
    reader = visit(PAGE)
    tab, cell = reader.tab, reader.tab.locator(".runnable", has_text="box_cost").first
    cell = tab.locator(
        f'.runnable:has([data-key="{cell.locator(".run-bar").get_attribute("data-key")}"])'
    )
    published = cell.locator(".cell_output pre").text_content().strip()
    expect(cell.get_by_role("textbox")).to_be_visible()
    assert not [url for url in reader.requested if "/_python/" in url]
    expect(tab.locator(".cannot-run").first).to_contain_text("needs scikit-learn")

    cell.locator("button.run").click()
    expect(cell.get_by_role("status")).to_contain_text("Python")
    assert finished(cell).strip() == published

    assert "needs SciPy" in run(cell, "import scipy.stats")
    assert "first 20,000 characters" in run(cell, "for i in range(10**5): print(i)")
    assert run(cell, "print('<b>text</b>')") == "<b>text</b>\n"
    assert "input() does not work" in run(cell, "input()")

    write(cell, "print('looping')\nsum(iter(int, 1))")  # a loop in C
    cell.locator("button.run").click()
    expect(cell.locator(".run-output")).to_contain_text("looping", timeout=PATIENCE)
    cell.get_by_role("button", name="Stop").click()
    assert "Stopped" in finished(cell)
    assert run(cell, "X.shape") == "(90, 2)\n"
    fetched = [url for url in reader.requested if url.endswith(".bin")]
    assert len(fetched) == len(set(fetched)) > 0

    cell.get_by_role("button", name="Reset").click()
    expect(cell.get_by_role("textbox")).to_contain_text("box_cost")
    expect(cell.locator(".cell_output")).to_be_visible()
    cell.get_by_role("button", name="Undo").click()
    expect(cell.get_by_role("textbox")).to_have_text("X.shape")


def test_the_editor_works_by_keyboard_and_does_not_trap_it(shared_reader):
    tab = shared_reader.tab
    cell = tab.locator(".runnable").nth(1)
    editor, button = cell.get_by_role("textbox"), cell.locator("button.run")
    button.focus()
    tab.keyboard.press("Shift+Tab")
    expect(editor).to_be_focused()
    tab.keyboard.press("Tab")
    expect(button).to_be_focused()

    editor.press("ControlOrMeta+a")
    tab.keyboard.type("for i in 'ab':\nprint(i)")
    for key in ("Shift+Tab", "Tab", "Shift+Enter"):
        tab.keyboard.press(key)
    assert finished(cell) == "a\nb\n"
    expect(editor.locator(".tok-keyword").first).to_have_text("for")
    for key in ("Escape", "Tab"):
        tab.keyboard.press(key)
    expect(button).to_be_focused()


def test_a_call_is_stopped_when_its_time_is_up(shared_reader):
    script = """async (base) => {
        const { pageNotebook } = await import(base + "_static/browser/notebook.js");
        const notebook = await pageNotebook();
        const key = notebook.keys.find((key) => notebook.cell(key).source.includes("box_cost ="));
        notebook.edit(key, "a = np.eye(2)\\ndef loop():\\n    while True: pass");
        const stopped = await notebook.call(key, "loop", [], { seconds: 0.5 }).catch(String);
        return [stopped, await notebook.call(key, "a.sum", [0], { seconds: 60 })];
    }"""
    stopped, sums = shared_reader.tab.evaluate(script, shared_reader.base)
    assert "Stopped after 0.5 seconds" in stopped and sums == [1, 1]


def test_a_failed_download_can_be_tried_again_on_a_phone(visit):
    reader = visit(PAGE, **PHONE)
    cell = reader.tab.locator(".runnable").nth(1)
    reader.tab.route("**/*.bin", lambda route: route.fulfill(body="cut short"))
    cell.locator("button.run").tap()
    assert "could not be downloaded" in finished(cell)
    reader.tab.unroute("**/*.bin")
    cell.locator("button.run").tap()
    assert finished(cell) == "(90, 2)\n"


@pytest.mark.parametrize("page", [BOOK.root / "chapters/kmeans/lab.ipynb"], ids=BOOK.name)
def test_from_disk_the_buttons_say_how_to_serve(page, visit, site):
    tab = visit(page, base=f"{site.as_uri()}/").tab
    for bar in (tab.locator(".run-bar").first, tab.locator(".lab-bar").first):
        bar.get_by_role("button").first.click()
        expect(bar.get_by_role("status")).to_contain_text("make serve")
