"""Cells as plain HTML. The pages are portable Markdown, so this needs neither Sphinx nor its theme."""

import base64
import mimetypes
import re
import shutil
from collections.abc import Iterable
from html import escape, unescape
from pathlib import Path
from urllib.parse import unquote

import matplotlib
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from course.book import Book
from course.site import assets
from course.site.cache import PageCache
from course.site.numbering import Place
from lib.figures.style import HANGUL
from lib.widgets.output import FRAME_PREFIX

STATIC = Path(__file__).parent / "static"
SOLUTION = re.compile(
    r"(?i)<details[^>]*>\s*<summary>\W*(<\w+>)?\s*(solution|answer|points to look for)"
)


def _tex(source: str, options: dict[str, bool]) -> str:
    return (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(escape(source))


def _coloured(code: str, language: str = "python", _attributes: str = "") -> str:
    if language != "python":
        return ""
    return highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))


MARKDOWN = (
    MarkdownIt("commonmark", {"highlight": _coloured})
    .enable("table")
    .use(dollarmath_plugin, renderer=_tex)
    .use(anchors_plugin, max_level=3)
)


def parsed(html: str) -> BeautifulSoup:
    """HTML as a tree."""
    return BeautifulSoup(html, "html.parser")


def remove_solutions(notebook: NotebookNode) -> None:
    """Take out the exercises' solutions, and all that tells a quiz's options apart."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _without_solutions(cell.source)
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            if "course-quiz" in data.get("text/html", ""):
                quiz = parsed(data["text/html"])
                for feedback in quiz.select(".feedback"):
                    feedback.decompose()
                data["text/html"] = str(quiz)


def _without_solutions(markdown: str) -> str:
    kept, depth = [], 0
    for piece in re.split(r"(?i)(?=<details\b)|(?<=</details>)", markdown):
        if depth or SOLUTION.match(piece):
            depth += piece.lower().count("<details") - piece.lower().count("</details>")
        else:
            kept.append(piece)
    return "".join(kept)


def tags(cell: NotebookNode) -> set[str]:
    """The cell's tags."""
    return set(cell.metadata.get("tags", []))


def cell_html(cell: NotebookNode) -> str:
    """What the site shows of a cell before anything is unfolded."""
    if cell.cell_type == "raw" or "remove-cell" in tags(cell):
        return ""
    if cell.cell_type == "markdown":
        return MARKDOWN.render(cell.source)
    return code_html(cell) + outputs_html(cell)


def code_html(cell: NotebookNode, even_if_hidden: bool = False) -> str:
    """A code cell's source."""
    is_hidden = {"hide-input", "remove-input"} & tags(cell) and not even_if_hidden
    return "" if is_hidden else f"<pre><code>{_coloured(cell.source)}</code></pre>"


def outputs_html(cell: NotebookNode) -> str:
    """What a code cell shows or prints."""
    return "".join(map(_output_html, cell.outputs))


def _output_html(output: NotebookNode) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return data["text/html"].replace(FRAME_PREFIX, "_frames/")
    if "text/markdown" in data:
        return MARKDOWN.render(data["text/markdown"])
    return f'<pre class="output">{escape(output.get("text") or data.get("text/plain", ""))}</pre>'


def with_pictures(html: str, folder: Path) -> str:
    """The HTML with the pictures that it takes from `folder` inside it."""

    def embedded(source: re.Match[str]) -> str:
        path = folder / unquote(unescape(source[2]))
        return f'{source[1]}{_data_url(path)}"' if path.is_file() else source[0]

    return re.sub(r'(<img [^>]*?\bsrc=")([^":]+)"', embedded, html)


def place_of(book: Book, page: Path) -> Place:
    """A page's part and number. Either may be empty."""
    part = next((title for title, pages in book.parts().items() if page in pages), "")
    return Place(part, book.numbers().get(page, ""))


def credits_html(book: Book) -> str:
    """The logo, the author and the term."""
    logo = book.logo()
    picture = f'<img src="{_data_url(logo)}" alt="">' if logo else ""
    return f'<div class="credits">{picture}<p>{escape(book.byline())}</p></div>'


def _data_url(path: Path) -> str:
    kind, _ = mimetypes.guess_type(path)
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def document(
    title: str,
    body: str,
    styles: Iterable[str],
    scripts: Iterable[str] = (),
    maths_scale: float = 1.15,
) -> str:
    """A whole HTML file that uses the assets from `copy_assets`. The scale suits sans-serif text."""
    sheets = ["fonts/fonts.css", "identity.css", "figure.css", "handout.css", *styles]
    links = "".join(f'<link rel="stylesheet" href="_static/{name}">' for name in sheets)
    sources = ["mathjax/tex-chtml.js", "maths.js", *scripts]
    loaders = "".join(f'<script defer src="_static/{name}"></script>' for name in sources)
    return (
        '<!doctype html><html lang="en" data-content_root="./"><head><meta charset="utf-8">'
        f"<title>{escape(title)}</title>"
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="_static/icon.svg">{links}'
        "<script>MathJax = {options: {enableMenu: false}, "
        f"chtml: {{matchFontHeight: false, scale: {maths_scale}}}}}</script>"
        f"{loaders}</head><body>{body}</body></html>"
    )


def copy_assets(folder: Path, cache: PageCache, pages: Iterable[Path]) -> None:
    """Styles, scripts, fonts, MathJax and these pages' frames."""
    for static in (assets.STATIC, STATIC):
        shutil.copytree(static, folder / "_static", dirs_exist_ok=True)
    assets.copy_mathjax(folder / "_static/mathjax")
    assets.copy_fonts(folder / "_static/fonts")
    shutil.copytree(HANGUL.parent, folder / "_static/fonts", dirs_exist_ok=True)
    symbols = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")
    shutil.copy(symbols, folder / "_static/fonts")
    cache.copy_frames(pages, folder / "_frames")
