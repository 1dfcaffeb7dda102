import json

import pytest
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect

from course.book import read_notebook
from course.site.cells import keys_of
from tests.site.cells import cell_of, choose_file, downloaded, write
from tests.support import BOOK, ROOT

LAB = ROOT / "chapters/kmeans/lab.ipynb"
on_a_lab = pytest.mark.parametrize("page", [LAB], ids=BOOK.name)
VERSION_1 = {
    "format": "unsupervised-course-work",
    "version": 1,
    "entries": {
        "code/chapters/kmeans/lab#assign": "# mine",
        "code/chapters/kmeans/lab#written": "In words.",
    },
}
REFUSALS = {
    "blocked": "Object.defineProperty(window, 'localStorage', { get() { throw Error() } })",
    "full": "Storage.prototype.setItem = () => { throw Error() }",
}


def test_a_labs_keys_outlast_new_cells_and_new_ids():
    notebook = read_notebook(LAB)
    before = keys_of(notebook)
    notebook.cells.insert(2, new_code_cell("x = 1"))
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    after = keys_of(notebook)
    assert after[:2] + after[3:] == before and len(set(after)) == len(after)


@on_a_lab
def test_two_tabs_share_their_work_which_is_exported_erased_and_imported(
    page, visit, tmp_path
):
    tab = visit(page).tab
    tab.route("**/manifest.json", lambda route: route.fulfill(body=""))  # no need of Python
    other = tab.context.new_page()
    other.goto(tab.url)
    write(cell_of(tab, "assign"), "# mine")
    expect(other.locator(".written textarea")).to_be_editable()
    other.locator(".written textarea").fill("In words.")
    expect(cell_of(other, "assign")).to_contain_text("# mine")
    expect(tab.locator(".written textarea")).to_have_value("In words.")

    tab.get_by_text("Your saved work").click()
    file = downloaded(tab.locator("button.export"), tmp_path / "work.json")
    exported = json.loads(file.read_bytes())
    assert exported["entries"].items() >= VERSION_1["entries"].items()
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.locator("button.erase").click()
    expect(cell_of(other, "assign")).to_contain_text("def assign")

    for content, message in [
        ({**VERSION_1, "version": 2}, "newer version"),
        ([], "not work that was exported"),
        (VERSION_1, "Imported"),
    ]:
        file.write_text(json.dumps(content))
        choose_file(tab.locator("button.import"), file)
        expect(tab.locator(".work-bar")).to_contain_text(message)
    expect(cell_of(other, "assign")).to_contain_text("# mine")

    write(cell_of(tab, "assign"), "# newer")
    with tab.expect_event("dialog") as asked:
        tab.once("dialog", lambda dialog: dialog.dismiss())
        choose_file(tab.locator("button.import"), file)
    assert "replaces 1 " in asked.value.message
    expect(cell_of(tab, "assign")).to_contain_text("# newer")


@on_a_lab
@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_browser_that_will_not_store_says_so_and_the_download_is_whole(
    page, refusal, visit, tmp_path
):
    tab = visit(page).tab
    expect(tab.locator(".written textarea")).to_be_editable()
    tab.evaluate(f"() => {{ {REFUSALS[refusal]} }}")
    tab.locator(".written textarea").fill("In words.")
    expect(tab.locator(".not-stored")).to_contain_text("will not store")
    file = downloaded(tab.locator("button.download").first, tmp_path / "lab.ipynb")
    assert "In words." in [cell.source for cell in read_notebook(file).cells]
