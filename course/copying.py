"""Write the students' copy of the course."""

import re
import shutil
from pathlib import Path

import nbformat

from course.book import Book, read_notebook
from course.errors import CourseError
from course.site.launch import web_address

# Listed rather than excluded, so that masters, grades and tests with answers can never slip in.
CONTENTS = (
    *("_config.yml", "_toc.yml", "docs", "README.md"),
    *("Makefile", "pyproject.toml", "uv.lock", "conftest.py", ".binder", ".gitignore"),
    "environments",
)
LEFT_OUT = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints", "bundled", ".venv")
# Colab has all that the pages import. Upgrading its NumPy or widgets would break the running kernel.
COLAB_CELL = """\
# On Colab, this installs the course. Elsewhere it does nothing.
import subprocess
import sys

if "google.colab" in sys.modules:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, "git+{address}@{branch}"], check=True)"""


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
    published = _published_files(book)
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
    if address:
        _point_at(Book(folder), address, branch)


def _published_files(book: Book) -> set[Path]:
    """The pages in the contents, and the data and pictures that they name. A draft or an exam stays."""
    pages = book.listed_files()
    if missing := sorted(page for page in pages if not page.is_file()):
        raise CourseError(f"_toc.yml lists {book.name(missing[0])}, which does not exist.")
    files = set(pages)
    for page in pages:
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


def _point_at(copy: Book, address: str, branch: str) -> None:
    """Name the repository in the settings. Colab opens a lone notebook, so each must fetch the rest."""
    config = copy.root / "_config.yml"
    settings = f'repository:\n  url: {address}\n  branch: "{branch}"\n'
    text = re.sub(
        r"(?m)^repository:\n(?: .*\n)*", settings, config.read_text(encoding="utf-8")
    )
    text = re.sub(r"(?m)^  colab_url:.*\n", "", text)
    if address.startswith("https://github.com/"):
        colab = "launch_buttons:\n  colab_url: https://colab.research.google.com\n"
        text = text.replace("launch_buttons:\n", colab)
        for page in copy.pages():
            _add_install_cell(page, COLAB_CELL.format(address=address, branch=branch))
    config.write_text(text, encoding="utf-8")


def _add_install_cell(page: Path, code: str) -> None:
    notebook = read_notebook(page)
    cell = nbformat.v4.new_code_cell(
        code, execution_count=1, metadata={"tags": ["remove-cell"]}
    )
    cell.id = "install-on-colab"
    notebook.cells = [other for other in notebook.cells if other.get("id") != cell.id]
    notebook.cells.insert(int(notebook.cells[0].cell_type == "markdown"), cell)
    page.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8")
