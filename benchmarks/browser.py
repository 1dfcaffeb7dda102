"""Time to a first result, against JupyterLite: `python -m benchmarks.browser`, on a quiet machine.

Each side is opened in a new profile of Chromium, from one local server, and runs the same line on the
same Pyodide and NumPy. JupyterLite is timed with the same lab open, and on its lightest page, an empty
REPL. Run `make book` first, or name the folder of a built site.
"""

import gzip
import hashlib
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import nbformat
from deno import find_deno_bin
from playwright.sync_api import Browser, Page, sync_playwright

from course.book import code_cells, find_book, read_notebook
from course.handouts.chromium import find_chromium
from course.site.building import default_site
from course.site.packages import BROWSER, PACKING, WHEEL_TAGS
from course.site.serving import start_server

CODE, RESULT = "import numpy as np; print('sum', np.arange(1000).sum())", "sum 499500"
ANSWER = "def assign(X, c): return ((X[:, None] - c) ** 2).sum(axis=2).argmin(axis=1)"
KERNEL = "@jupyterlite/pyodide-kernel-extension"
KERNEL_NEEDS = "micropip", "ipython", "jedi"
ROUNDS = 3
TIME_A_CHECK = """cell => new Promise((resolve) => {
    const start = performance.now();
    cell.addEventListener("cellran", () => resolve((performance.now() - start) / 1000));
    cell.querySelector("button.run").click();
})"""
TIME_A_DRAG = """async (handle) => {
    const figure = handle.closest(".playground"), start = performance.now();
    for (const key of Array(15).fill(["ArrowDown", "ArrowUp"]).flat()) {
        handle.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        do await new Promise(requestAnimationFrame); while (figure.ariaBusy === "true");
    }
    return 30_000 / (performance.now() - start);
}"""


def copy_pyodide(folder: Path) -> None:
    """Pyodide with the packages that JupyterLite's kernel would otherwise take from a CDN."""
    where = "console.log(new URL('.', import.meta.resolve('pyodide')).pathname)"
    deno = [find_deno_bin(), "eval", "--frozen", f"--config={BROWSER / 'deno.json'}", where]
    shutil.copytree(subprocess.check_output(deno, text=True).strip(), folder)
    lock = json.loads((folder / "pyodide-lock.json").read_bytes())
    lock["packages"]["comm"] = {
        **lock["packages"]["micropip"],
        "name": "comm",
        "imports": ["comm"],
        "version": "0.2.3",
    }
    wanted, waiting = {}, [*KERNEL_NEEDS, "comm", "numpy"]
    while waiting:
        name = waiting.pop().lower().replace("_", "-")
        wanted[name] = lock["packages"][name]
        waiting += wanted[name]["depends"]
    pip = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "-q",
        "--no-deps",
        "--only-binary=:all:",
        *WHEEL_TAGS,
        f"--dest={folder}",
    ]
    pins = [
        f"{name}=={entry['version']}" for name, entry in wanted.items() if name != "numpy"
    ]
    subprocess.run([*pip, *pins], check=True)
    subprocess.run([*pip, "-r", str(PACKING / "requirements.txt")], check=True)
    for wheel in folder.glob("*.whl"):
        name, version, *_ = wheel.name.lower().split("-")
        digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
        wanted[name.replace("_", "-")].update(
            file_name=wheel.name, version=version, sha256=digest
        )
    (folder / "pyodide-lock.json").write_text(json.dumps({**lock, "packages": wanted}))


def build_jupyterlite(scratch: Path) -> None:
    """Build it into `scratch/lite`."""
    copy_pyodide(scratch / "pyodide")
    (source := scratch / "source").mkdir()
    lab = read_notebook(find_book().root / "chapters/kmeans/lab.ipynb")
    code_cells(lab)[0].source = CODE
    nbformat.write(lab, source / "lab.ipynb")
    build = (
        "-m",
        "jupyterlite_core",
        "build",
        "--contents=lab.ipynb",
        "--output-dir=../lite",
    )
    subprocess.run([sys.executable, *build], cwd=source, check=True, capture_output=True)
    file = scratch / "lite/jupyter-lite.json"
    stored = json.loads(file.read_bytes())
    settings = stored["jupyter-config-data"]
    # Whatever else this environment has installed would slow it down.
    extensions = settings["federated_extensions"]
    extensions[:] = [one for one in extensions if one["name"] == KERNEL]
    settings["litePluginSettings"][f"{KERNEL}:kernel"]["pyodideUrl"] = (
        "/pyodide/pyodide.mjs"
    )
    file.write_text(json.dumps(stored))


def wait_for_text(tab: Page, text: str) -> None:
    """Poll at a short, fixed interval, so that waiting adds little to the time."""
    tab.wait_for_function(f"document.body?.textContent.includes({text!r})", polling=50)


def ours(tab: Page, base: str) -> None:
    """Open a lab, and run the line in its first cell."""
    tab.goto(f"{base}/site/chapters/kmeans/lab.html", wait_until="commit")
    tab.locator(".runnable .cm-content").first.fill(CODE)
    tab.keyboard.press("Shift+Enter")


def their_lab(tab: Page, base: str) -> None:
    """Open the same lab, and run the same cell once the kernel will take it."""
    tab.goto(f"{base}/lite/lab/index.html?path=lab.ipynb", wait_until="commit")
    tab.locator(".jp-CodeCell .cm-content").first.click()
    wait_for_text(tab, "Python (Pyodide) | Idle")
    tab.keyboard.press("Shift+Enter")


def their_repl(tab: Page, base: str) -> None:
    """Open the REPL, which runs the line as soon as it can."""
    query = urlencode({"kernel": "python", "code": CODE})
    tab.goto(f"{base}/lite/repl/index.html?{query}", wait_until="commit")


SIDES = {
    "this site": ours,
    "JupyterLite, the lab": their_lab,
    "JupyterLite, the REPL": their_repl,
}


def first_result(
    browser: Browser, base: str, root: Path, begin: Callable[[Page, str], None]
) -> tuple[Page, float, float]:
    """The tab, the seconds from opening it to the result, and the gzipped megabytes fetched."""
    context, fetched = browser.new_context(), set()
    context.set_default_timeout(300_000)
    context.on(
        "request", lambda request: fetched.add(root / urlsplit(request.url).path[1:])
    )
    tab, start = context.new_page(), time.perf_counter()
    begin(tab, base)
    wait_for_text(tab, RESULT)
    seconds = time.perf_counter() - start
    sizes = [len(gzip.compress(path.read_bytes(), 6)) for path in fetched if path.is_file()]
    return tab, seconds, sum(sizes) / 1e6


def check_seconds(tab: Page) -> float:
    """The median time from pressing the button to a verdict."""
    cell = tab.locator('.runnable:has([data-key="assign"])')
    tab.locator(".runnable .cm-content").first.fill("import numpy as np")
    cell.locator(".cm-content").fill(ANSWER)
    seconds = statistics.median(cell.evaluate(TIME_A_CHECK) for _ in range(5))
    assert "✓" in cell.inner_text()
    return seconds


def frame_rates(tab: Page, base: str, site: Path) -> dict[str, float]:
    """For each playground, the pictures a second that are shown while a point keeps moving."""
    rates = {}
    for page in sorted(site.rglob("*.html")):
        if 'class="playground"' in page.read_text(encoding="utf-8"):
            tab.goto(f"{base}/site/{page.relative_to(site).as_posix()}")
            for figure in tab.locator(".playground").all():
                handle = figure.locator(".handle").last
                handle.press("ArrowUp")
                figure.and_(tab.locator("[aria-busy=false]")).wait_for()
                rates[str(figure.get_attribute("data-name"))] = handle.evaluate(TIME_A_DRAG)
    return rates


def main(site: Path) -> None:
    """Print the medians of a few rounds, in which the two sides take turns."""
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        root = Path(scratch)
        shutil.copytree(site, root / "site", ignore=shutil.ignore_patterns("_frames"))
        build_jupyterlite(root)
        base = f"http://127.0.0.1:{start_server(root).server_port}"
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright))
        times: dict[str, list[float]] = {side: [] for side in SIDES}
        sizes, checks = {}, []
        for side, begin in list(SIDES.items()) * ROUNDS:
            tab, seconds, sizes[side] = first_result(browser, base, root, begin)
            times[side].append(seconds)
            checks += [check_seconds(tab)] if begin is ours else []
            tab.context.close()
        rates = frame_rates(browser.new_page(), base, site)
    print("| | first result (s) | times ours | MB, with the page |\n|---|--:|--:|--:|")
    for side in SIDES:
        seconds = statistics.median(times[side])
        ratio = seconds / statistics.median(times["this site"])
        print(f"| {side} | {seconds:.1f} | {ratio:.1f} | {sizes[side]:.1f} |")
    print(f"\nA check takes {statistics.median(checks):.2f} s.")
    slowest = min(rates, key=rates.__getitem__)
    print(
        f"{len(rates)} playgrounds show a median of {statistics.median(rates.values()):.0f} "
        f"pictures a second. The slowest, {slowest}, shows {rates[slowest]:.0f}."
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else default_site(find_book(), []))
