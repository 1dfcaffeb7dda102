"""Find the book and its pages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode

import lib
from course.errors import CourseError

PACKAGED = Path(__file__).parent / "bundled"
CHECKOUT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Book:
    """A folder with `_config.yml`, `_toc.yml`, `index.ipynb` and `chapters/`."""

    root: Path

    @property
    def lib(self) -> Path:
        """The `lib` that the pages import: the book's own if it has one, else the installed one."""
        own = self.root / "lib"
        return own if (own / "__init__.py").exists() else Path(lib.__file__).parent

    def pages(self) -> list[Path]:
        """Every notebook of the site."""
        return notebooks_in([self.root / "index.ipynb", self.root / "chapters"])

    def listed_files(self) -> set[Path]:
        """The pages that `_toc.yml` lists at any depth, whether or not they exist yet."""
        contents = yaml.safe_load((self.root / "_toc.yml").read_bytes())
        return set(_listed(self.root, contents))

    def settings(self) -> dict[str, Any]:
        """The contents of `_config.yml`."""
        return yaml.safe_load((self.root / "_config.yml").read_bytes())

    def parts(self) -> dict[str, list[Path]]:
        """Each part's title and pages, in the order of `_toc.yml`."""
        contents = yaml.safe_load((self.root / "_toc.yml").read_bytes())
        parts = contents.get("parts") or [{"caption": "Contents", **contents}]
        return {
            part["caption"]: [
                (self.root / entry["file"]).with_suffix(".ipynb")
                for entry in part.get("chapters", [])
            ]
            for part in parts
        }

    def name(self, page: Path) -> str:
        """A page's path as messages show it."""
        return (
            page.relative_to(self.root) if page.is_relative_to(self.root) else page
        ).as_posix()


def _listed(root: Path, entry: Any) -> Iterator[Path]:
    if isinstance(entry, list):
        for item in entry:
            yield from _listed(root, item)
    elif isinstance(entry, dict):
        for key, value in entry.items():
            if key in ("root", "file"):
                yield root / f"{value.removesuffix('.ipynb')}.ipynb"
            elif key == "glob":
                yield from root.glob(f"{value}.ipynb")
            else:
                yield from _listed(root, value)


def find_book() -> Book:
    """The course in or above the current folder, or else the copy that came with the package."""
    for root in (Path.cwd(), *Path.cwd().parents, PACKAGED, CHECKOUT):
        if (root / "_toc.yml").exists() and (root / "chapters").is_dir():
            return Book(root.resolve())
    raise CourseError(
        "No course here: change to the folder that holds _toc.yml and chapters/."
    )


def notebooks_in(paths: Iterable[Path]) -> list[Path]:
    """The named notebooks, and those inside the named folders."""
    found: set[Path] = set()
    for path in paths:
        if path.is_dir():
            found.update(
                p for p in path.rglob("*.ipynb") if ".ipynb_checkpoints" not in p.parts
            )
        elif path.is_file() and path.suffix == ".ipynb":
            found.add(path)
        else:
            raise CourseError(f"{path} is neither a notebook nor a folder.")
    return sorted(path.resolve() for path in found)


def read_notebook(path: Path) -> NotebookNode:
    """A notebook, or an error that names the file."""
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise CourseError(
            f"{path} is not a readable notebook: {str(error).splitlines()[0]}"
        ) from None


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """The cells that run."""
    return [cell for cell in notebook.cells if cell.cell_type == "code"]
