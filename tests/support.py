"""What several test files share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course.book import Book, prose_of, read_notebook

ROOT = Path(__file__).parents[1]
BOOK = Book(ROOT)
every_page = pytest.mark.parametrize("page", BOOK.pages(), ids=BOOK.name)
LESSONS = [
    page
    for page in BOOK.pages()
    if page.stem != "lab" and "**You will be able to**" in prose_of(read_notebook(page))
]
"""A page that states no aims is a short one, which needs none of a lesson's elements."""


def run(*arguments, cwd=ROOT, **variables):
    """Run `python -m …`, with stdout and stderr together."""
    return subprocess.run(
        [sys.executable, "-m", *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=3000,
    )


def find_uv():
    uv = shutil.which("uv", path=ROOT / ".tools/bin") or shutil.which("uv")
    return uv or pytest.skip("uv is not installed; `make test` installs it")


class Scratch:
    """A course of its own in a temporary folder."""

    def __init__(self, root):
        self.root = root
        shutil.copytree(
            ROOT / "lib", root / "lib", ignore=shutil.ignore_patterns("__pycache__")
        )
        for name in ("conftest.py", "pyproject.toml"):
            shutil.copy(ROOT / name, root)
        # Without what an instructor has set for their own course.
        settings = BOOK.settings() | {"author": "", "logo": "", "term": ""}
        settings["repository"] = {"branch": "main"}
        for service in ("colab_url", "jupyterhub_url"):
            settings["launch_buttons"].pop(service, None)
        (root / "_config.yml").write_text(yaml.safe_dump(settings, sort_keys=False))
        (root / "chapters").mkdir()
        self.write("index", "# Home")

    def write(self, name, text, *code):
        """Write a page with one Markdown cell and some code cells, and list it in the contents."""
        path = self.root / f"{name}.ipynb"
        cells = [new_markdown_cell(text), *map(new_code_cell, code)]
        nbformat.write(new_notebook(cells=cells), path)
        self.list_pages()
        return path

    def list_pages(self):
        pages = sorted((self.root / "chapters").glob("*.ipynb"))
        entries = "".join(f"- file: chapters/{page.stem}\n" for page in pages)
        contents = "format: jb-book\nroot: index\n" + (
            f"chapters:\n{entries}" if pages else ""
        )
        (self.root / "_toc.yml").write_text(contents)

    def replace(self, name, old, new):
        path = self.root / name
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new), encoding="utf-8")

    def run(self, *arguments, **variables):
        return run(*arguments, cwd=self.root, **variables)

    def succeed(self, *arguments, **variables):
        result = self.run(*arguments, **variables)
        assert result.returncode == 0, result.stdout
        return result.stdout

    def html(self, name):
        return (self.root / f"_build/html/{name}.html").read_text(encoding="utf-8")
