"""Find the book and its pages."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode

import lib
from course.errors import CourseError
from course.grading.marking.policy import Policy, read_policy
from course.slide_comments import without_comments

PACKAGED = Path(__file__).parent / "bundled"
CHECKOUT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Book:
    """A folder with `_config.yml`, `_toc.yml`, `index.ipynb` and `chapters/`."""

    root: Path
    toc: Path | None = None
    """Other contents than `_toc.yml`."""

    @property
    def lib(self) -> Path:
        """The `lib` that the pages import: the book's own if it has one, else the installed one."""
        own = self.root / "lib"
        return own if (own / "__init__.py").exists() else Path(lib.__file__).parent

    @property
    def contents(self) -> Path:
        """The file that lists the pages."""
        return self.toc or self.root / "_toc.yml"

    def pages(self) -> list[Path]:
        """The notebooks that the contents list, in their order."""
        listed = dict.fromkeys(_listed(self.root, _read_yaml(self.contents)))
        return [page for page in listed if page.is_file()]

    def listed_files(self) -> set[Path]:
        """The pages that the contents list at any depth, whether or not they exist yet."""
        return set(_listed(self.root, _read_yaml(self.contents)))

    def require_pages(self) -> None:
        """Refuse contents that list anything but a notebook."""
        if missing := self.listed_files().difference(self.pages()):
            raise CourseError(
                f"_toc.yml lists {self.name(min(missing))}, which does not exist."
            )

    def parts(self) -> dict[str, list[Path]]:
        """Each part's title and pages, in the order of the contents."""
        contents, pages = _read_yaml(self.contents), self.pages()
        parts: dict[str, list[Path]] = {}
        for part in contents.get("parts") or [contents]:
            listed = _listed(self.root, part.get("chapters"))
            title = str(part.get("caption", "Contents"))
            parts.setdefault(title, []).extend(page for page in listed if page in pages)
        return parts

    def numbers(self) -> dict[Path, str]:
        """Each lesson's and lab's number, such as "2.3", or "3" in a book of one part.

        The landing page and the pages in `chapters/reference/` have none.
        """
        reference = self.root / "chapters/reference"
        parts = [
            taught
            for pages in self.parts().values()
            if (taught := [page for page in pages if page.parent != reference])
        ]
        return {
            page: f"{i}.{j}" if len(parts) > 1 else str(j)
            for i, pages in enumerate(parts, 1)
            for j, page in enumerate(pages, 1)
        }

    def settings(self) -> dict[str, Any]:
        """The contents of `_config.yml`."""
        return _read_yaml(self.root / "_config.yml")

    def site_address(self, given: str = "") -> str:
        """Where the site is published, or "" if nothing says."""
        configured = (self.settings().get("html") or {}).get("baseurl")
        address = given or os.environ.get("COURSE_SITE") or str(configured or "")
        if address and not address.startswith(("https://", "http://")):
            raise CourseError(
                f"The site's address must start with https://, but is {address}."
            )
        return address

    def policy(self) -> Policy:
        """The instructor's policy, which is private but for the term and its dates."""
        return read_policy(self.root / "instructor")

    def term(self) -> str:
        """The students' copy has no policy, and keeps the term in its settings."""
        return self.policy().term or str(self.settings().get("term") or "")

    def byline(self) -> str:
        """The author and the term, as far as they are given."""
        author = self.settings().get("author") or ""
        if not isinstance(author, str):
            raise CourseError("_config.yml: give `author` as one line of text.")
        return " · ".join(filter(None, [author, self.term()]))

    def logo(self) -> Path | None:
        """The picture that the settings name."""
        name = self.settings().get("logo")
        path = (self.root / str(name)).resolve()
        if name and path.is_file() and path.is_relative_to(self.root):
            return path
        if name and self.root != PACKAGED.resolve():  # a wheel has only those in chapters/
            raise CourseError(f"_config.yml: the logo {name} is not a file in {self.root}.")
        return None

    def name(self, page: Path) -> str:
        """A page's path as messages show it."""
        return (
            page.relative_to(self.root) if page.is_relative_to(self.root) else page
        ).as_posix()


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        return yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise CourseError(f"{path} is not valid YAML: {error}") from None


def _listed(root: Path, entry: Any) -> Iterator[Path]:
    if isinstance(entry, list):
        for item in entry:
            yield from _listed(root, item)
    elif isinstance(entry, dict):
        for key, value in sorted(entry.items(), key=_own_page_first):
            if key in ("root", "file"):
                yield root / f"{value.removesuffix('.ipynb')}.ipynb"
            elif key == "glob":
                yield from sorted(root.glob(f"{value}.ipynb"))
            else:
                yield from _listed(root, value)


def _own_page_first(item: tuple[str, Any]) -> bool:
    return item[0] not in ("root", "file")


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


def prose_of(notebook: NotebookNode) -> str:
    """The Markdown of all the cells, without the slides' own words."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    return "\n".join(without_comments(cell.source) for cell in cells)


def title_of(notebook: NotebookNode) -> str:
    """The text of the page's first heading."""
    lines = prose_of(notebook).splitlines()
    return next((line[2:] for line in lines if line.startswith("# ")), "")
