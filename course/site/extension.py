"""The Sphinx extension that `_config.yml` loads. It renders pages that have already run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger

from course.book import read_notebook
from course.fitting import fitted
from course.site import (
    api,
    assets,
    cells,
    citations,
    identity,
    launch,
    numbering,
    predictions,
    progress,
    search,
    terms,
)
from course.site.cache import PageCache
from course.site.downloads import for_download
from course.slide_comments import remove_comments
from lib.widgets.output import FRAME_PREFIX

FRAMES_FOLDER = "_frames"


@dataclass(frozen=True)
class Pages:
    """Gives Sphinx each notebook with the outputs of a site run, in place of the stored text."""

    cache: PageCache
    ran: list[Path]

    def substitute(self, app: Sphinx, docname: str, source: list[str]) -> None:
        page = Path(app.env.doc2path(docname)).resolve()
        if page.suffix != ".ipynb":
            return
        if page in self.ran:
            notebook = self.cache.executed(page)
            alone = for_download(self.cache.book, page, notebook)
            cells.write_cells(alone, Path(app.outdir), docname)
            cells.mark_cells(notebook, self.cache.obstacles(page))
        else:  # a preview keeps only the prose of the other pages
            notebook = fitted(self.cache.book, page, read_notebook(page))
            notebook.cells = [c for c in notebook.cells if c.cell_type == "markdown"]
            remove_comments(notebook.cells)
        source[0] = nbformat.writes(notebook)


def warn_if_not_run(app: Sphinx) -> None:
    """Jupyter Book's own command has only the notebooks' stored text."""
    if not app.config.course_pages_ran:
        getLogger(__name__).warning(
            "This build has no figures and no runnable cells. Use `course build` for those."
        )


def link_frames(
    app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """Relative links work under any sub-path, and from file://."""
    if "body" in context:
        context["body"] = context["body"].replace(
            FRAME_PREFIX, context["pathto"](FRAMES_FOLDER, 1) + "/"
        )


def setup(app: Sphinx) -> dict[str, Any]:
    """Sphinx's entry point."""
    app.add_config_value("course_pages_ran", False, "")
    app.connect("builder-inited", warn_if_not_run)
    app.connect("doctree-read", cells.add_buttons)
    app.connect("doctree-read", predictions.mark_predictions)
    app.connect("html-page-context", link_frames)
    api.setup(app)
    assets.setup(app)
    citations.setup(app)
    identity.setup(app)
    launch.setup(app)
    numbering.setup(app)
    progress.setup(app)
    search.setup(app)
    terms.setup(app)
    # Progress and search gather from every page, so each is read, and in this process.
    app.connect("env-get-outdated", lambda app, env, *changes: env.found_docs)
    return {"parallel_read_safe": False}
