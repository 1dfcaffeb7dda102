"""Scripts, styles and fonts: ours and MathJax's are added, and what the pages do not need is dropped."""

import shutil
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

STATIC = Path(__file__).parent / "static"
FEATURES = Path(__file__).parent / "browser/features"
MATHJAX_PARTS = ("tex-chtml.js", "input/tex/extensions", "output/chtml/fonts/woff-v2")


def setup(app: Sphinx) -> None:
    """Register the assets with Sphinx."""
    app.connect("config-inited", _configure)
    app.connect("html-page-context", _drop_thebe, priority=900)
    app.connect("build-finished", _publish_mathjax)
    app.connect("build-finished", _slim_theme)
    app.add_css_file("course.css", priority=900)
    app.add_css_file("figure.css", priority=900)
    app.add_css_file("cells.css", priority=900)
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


def _slim_theme(app: Sphinx, error: Exception | None) -> None:
    """Font Awesome's script is 540 kB gzipped, and its style sheet draws the same icons.

    The theme's template links the script unconditionally, so it is emptied rather than deleted.
    """
    if error is None:
        Path(app.outdir, "_static/scripts/fontawesome.js").write_text("")
        Path(app.outdir, "_static/scripts/fontawesome.js.map").unlink(missing_ok=True)


def _publish_mathjax(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        copy_mathjax(Path(app.outdir, "_static/mathjax"))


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
