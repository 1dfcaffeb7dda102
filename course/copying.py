"""Write the students' copy of the course."""

import json
import re
import shutil
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course import schedule
from course.book import Book, read_notebook
from course.errors import CourseError
from course.files import write_whole
from course.fitting import fitted
from course.links import spell_for_jupyter
from course.site.launch import web_address

# Listed rather than excluded, so that masters, grades and tests with answers can never slip in.
CONTENTS = (
    *("_config.yml", "_toc.yml", "docs", "README.md"),
    *("Makefile", "pyproject.toml", "uv.lock", "conftest.py", ".binder", ".gitignore"),
    "environments",
)
LEFT_OUT = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints", "bundled", ".venv")
WORKFLOW = Path(__file__).parent / "students-workflow.yml"
GITHUB = "https://github.com/"
# Colab has all else that the pages import. Upgrading its NumPy or widgets would break the running kernel.
COLAB_CELL = """\
# On Colab, this installs the course. Elsewhere it does nothing.
import subprocess
import sys

if "google.colab" in sys.modules:
    pip = [sys.executable, "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, "anywidget"], check=True)
    subprocess.run([*pip, "--no-deps", "git+{address}@{branch}"], check=True)"""


def write_copy(book: Book, folder: Path, repository: str | None, branch: str) -> None:
    """Copy everything that a student needs into a folder that is empty, but for a `.git`."""
    if folder.exists() and any(path.name != ".git" for path in folder.iterdir()):
        raise CourseError(
            f"{folder} is not empty. Choose a new folder, so that nothing is overwritten."
        )
    address = web_address(repository) if repository else None
    if repository and not address:
        raise CourseError(
            "--repository must look like https://github.com/owner/name (or gitlab.com)."
        )
    if not re.fullmatch(r"[\w./-]+", branch):
        raise CourseError(f"--branch {branch!r} may hold only letters, digits and . / _ -")
    sources = [book.root / name for name in CONTENTS] + [book.lib, Path(__file__).parent]
    book.require_pages()
    published = _published_files(book)
    notebooks = {page: _published_page(book, page) for page in book.pages()}
    if any(map(folder.resolve().is_relative_to, [*sources, book.root / "chapters"])):
        raise CourseError(
            f"{folder} lies inside what is to be copied. Choose a folder elsewhere."
        )
    folder.mkdir(parents=True, exist_ok=True)
    for source in sources:
        if source.is_dir():
            shutil.copytree(source, folder / source.name, ignore=LEFT_OUT)
        else:
            shutil.copy(source, folder)
    for source in published:
        target = folder / source.relative_to(book.root)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
    for page, notebook in notebooks.items():
        if address and address.startswith(GITHUB):
            _prepare_for_colab(notebook, COLAB_CELL.format(address=address, branch=branch))
        text = nbformat.writes(notebook) + "\n"
        write_whole(folder / page.relative_to(book.root), text.encode())
    workflow = WORKFLOW.read_text("utf-8").replace('["main"]', json.dumps([branch]))
    write_whole(folder / ".github/workflows/site.yml", workflow.encode())
    config = (folder / "_config.yml").read_text("utf-8")
    if address:
        config = _pointed_at(config, address, branch)
    if term := book.term():
        line = f"term: {json.dumps(term, ensure_ascii=False)}"
        config = re.sub(r"(?m)^term:.*\n", "", config) + f"\n{line}\n"
    write_whole(folder / "_config.yml", config.encode())


def _published_page(book: Book, page: Path) -> NotebookNode:
    """The copy has no policy, so its schedule stays as it is filled in here."""
    notebook = fitted(book, page, read_notebook(page))
    spell_for_jupyter(page, notebook)
    for cell in notebook.cells:
        if schedule.TAG in cell.metadata.get("tags", []):
            cell.metadata.tags.remove(schedule.TAG)
    return notebook


def _published_files(book: Book) -> set[Path]:
    """The logo, and the data and pictures that the listed pages name. A draft or an exam stays."""
    files = {logo} if (logo := book.logo()) else set()
    for page in book.pages():
        text = "\n".join(cell.source for cell in read_notebook(page).cells)
        folder = book.root / "chapters" if page.parent == book.root else page.parent
        files.update(
            path
            for path in folder.rglob("*")
            if path.is_file() and path.suffix != ".ipynb" and _is_named(path, text)
        )
    return files


def _is_named(path: Path, text: str) -> bool:
    is_module = path.suffix == ".py"
    pattern = (
        rf"(import|from) {re.escape(path.stem)}" if is_module else re.escape(path.name)
    )
    return bool(re.search(rf"(?<![\w-]){pattern}\b", text))


def _pointed_at(config: str, address: str, branch: str) -> str:
    """The settings with the repository named."""
    settings = f'repository:\n  url: {address}\n  branch: "{branch}"\n'
    config = re.sub(r"(?m)^repository:\n(?: .*\n)*", settings, config)
    config = re.sub(r"(?m)^  colab_url:.*\n", "", config)
    if address.startswith(GITHUB):
        colab = "launch_buttons:\n  colab_url: https://colab.research.google.com\n"
        config = config.replace("launch_buttons:\n", colab)
    return config


def _prepare_for_colab(notebook: NotebookNode, code: str) -> None:
    """Colab opens a lone notebook, which must fetch the rest, and has its own mark for folded code."""
    for cell in notebook.cells:
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata.cellView = "form"
    cell = nbformat.v4.new_code_cell(
        code, execution_count=1, metadata={"tags": ["remove-cell"]}
    )
    cell.id = "install-on-colab"
    notebook.cells = [other for other in notebook.cells if other.get("id") != cell.id]
    notebook.cells.insert(int(notebook.cells[0].cell_type == "markdown"), cell)
