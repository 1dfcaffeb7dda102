"""Work with runnable cells, as a reader does or straight through the page's modules."""

from playwright.sync_api import expect

PATIENCE = 180_000  # milliseconds, for Python to start on a loaded machine
RUN_CELLS = """async ([base, jobs]) => {
    const { run } = await import(base + "_static/browser/python.js");
    const outputs = [];
    for (const [cells, index] of jobs) {
        let text = "";
        await run(cells, index, { onOutput: (kind, part) => text += part, seconds: 600 });
        outputs.push(text);
    }
    return outputs;
}"""


def cell_of(tab, key):
    return tab.locator(f'.runnable:has([data-key="{key}"])')


def write(cell, code):
    cell.get_by_role("textbox").fill(code)


def finished(cell):
    """The output, once the cell has stopped running."""
    expect(cell).to_have_attribute("aria-busy", "false", timeout=PATIENCE)
    return cell.locator(".run-output").text_content()


def run(cell, code=None):
    if code is not None:
        write(cell, code)
    cell.locator("button.run").click()
    return finished(cell)


def outputs_of(reader, jobs):
    """What each (cells, index) prints in the reader's worker."""
    return reader.tab.evaluate(RUN_CELLS, [reader.base, jobs])


def downloaded(button, path):
    with button.page.expect_download() as download:
        button.click()
    download.value.save_as(path)
    return path


def choose_file(button, path):
    with button.page.expect_file_chooser() as chooser:
        button.click()
    chooser.value.set_files(path)
