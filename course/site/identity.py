"""Show the author, the term and the logo on every page."""

from html import escape
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

from course.book import Book


def setup(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("config-inited", _configure, priority=100)


def _configure(app: Sphinx, config: Config) -> None:
    book, options = Book(Path(app.srcdir)), config.html_theme_options
    if byline := book.byline():
        options["extra_footer"] = (
            f"<p>{escape(byline)}</p>{options.get('extra_footer', '')}"
        )
        options["footer_content_items"] = ["extra-footer.html"]
    config.html_logo = str(logo) if (logo := book.logo()) else None
    if logo:  # the theme would show it in place of the title
        options["logo"] = {"text": escape(config.html_title), **options.get("logo", {})}
