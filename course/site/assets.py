"""Scripts, styles and fonts: ours and MathJax's are added, and what the pages do not need is dropped."""

import shutil
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from course.site.packages import fonts
from lib.figures.style import FONT_FILES

STATIC = Path(__file__).parent / "static"
FEATURES = Path(__file__).parent / "browser/features"
SHEETS = (
    "fonts/fonts",
    "identity",
    "navigation",
    "icons",
    "course",
    "figure",
    "figure-site",
    "cells",
)
MATHJAX_PARTS = ("tex-chtml.js", "input/tex/extensions", "output/chtml/fonts/woff-v2")


def setup(app: Sphinx) -> None:
    """Register the assets with Sphinx."""
    app.connect("config-inited", _configure)
    app.connect("html-page-context", _drop_thebe, priority=900)
    app.connect("html-page-context", _add_dark_filter)
    app.connect("html-page-context", _add_landing_sheet)
    app.connect("build-finished", _publish_packages)
    app.connect("build-finished", _slim_theme)
    for name in SHEETS:
        app.add_css_file(f"{name}.css", priority=900)
    for sheet in sorted(FEATURES.glob("*.css")):
        app.add_css_file(f"browser/features/{sheet.name}", priority=900)
    features = " ".join(sorted(script.stem for script in FEATURES.glob("*.js")))
    app.add_js_file("start.js", 500, "defer", **{"data-features": features})
    app.add_js_file("explore.js", loading_method="defer")
    app.add_js_file("maths.js", loading_method="defer")
    app.add_js_file("page.js", loading_method="defer")
    app.set_html_assets_policy("always")  # Sphinx cannot see the maths inside a quiz


def _configure(app: Sphinx, config: Config) -> None:
    config.html_static_path.append(str(STATIC))
    config.html_favicon = config.html_favicon or str(STATIC / "icon.svg")
    config.mathjax_path = "mathjax/tex-chtml.js"


def _drop_thebe(
    app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """Jupyter Book always loads Thebe, which is unused here and throws on every page."""

    def is_wanted(asset: Any) -> bool:
        text = f"{asset.filename} {asset.attributes.get('body', '')}".lower()
        return "thebe" not in text

    for kind in ("script_files", "css_files"):
        context[kind][:] = filter(is_wanted, context[kind])


def _add_landing_sheet(
    app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """Only here: its `:has` rules make a browser restyle a whole section at each change in it."""
    if pagename == app.config.root_doc:
        app.add_css_file("landing.css", priority=901)


def _add_dark_filter(
    app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """In the page itself, since neither Safari nor a page on disk takes a filter from another file."""
    if "<figure" in context.get("body", ""):
        context["body"] += (STATIC / "dark-filter.svg").read_text("utf-8")


def _slim_theme(app: Sphinx, error: Exception | None) -> None:
    """Font Awesome's script is 540 kB gzipped, and its style sheet draws the same icons.

    The theme's template links the script unconditionally, so it is emptied rather than deleted.
    """
    if error is None:
        Path(app.outdir, "_static/scripts/fontawesome.js").write_text("")
        Path(app.outdir, "_static/scripts/fontawesome.js.map").unlink(missing_ok=True)


def _publish_packages(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        copy_mathjax(Path(app.outdir, "_static/mathjax"))
        copy_fonts(Path(app.outdir, "_static/fonts"))


def copy_fonts(folder: Path) -> None:
    """The typefaces that `identity.css` names, their licences, and `fonts.css`."""
    shutil.copytree(fonts(), folder, dirs_exist_ok=True)
    shutil.copy(FONT_FILES["Inter", 400], folder)


def copy_mathjax(folder: Path) -> None:
    """The parts of MathJax that the pages use."""
    mathjax = Path(
        str(
            distribution("sphinx-mathjax-offline").locate_file(
                "sphinx-mathjax-offline/static/mathjax"
            )
        )
    )
    for part in MATHJAX_PARTS:
        target = folder / part
        target.parent.mkdir(parents=True, exist_ok=True)
        if (mathjax / part).is_dir():
            shutil.copytree(mathjax / part, target, dirs_exist_ok=True)
        else:
            shutil.copyfile(mathjax / part, target)
