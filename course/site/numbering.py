"""Show each lesson's number in the contents, above its title, and in the links to its neighbours."""

import re
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from course.book import Book

COLOURS = 5  # as in identity.css
LINK = re.compile(r'<a [^>]*\bhref="([^"]*)"[^>]*>')
TIME = re.compile(r"<p><strong>Time:</strong>\s*([^<]*?)\.?</p>\s*(?=</div></blockquote>)")


@dataclass(frozen=True)
class Place:
    """Where a page stands in the book."""

    part: str
    number: str

    @property
    def colour(self) -> str:
        """The part's colour, as a CSS declaration."""
        first = int(self.number.split(".")[0]) if "." in self.number else 1
        return f"--course-part: var(--course-part-{(first - 1) % COLOURS + 1})"

    @property
    def badge(self) -> str:
        """The number as HTML, with a space after it."""
        html = f'<span class="lesson-number" style="{self.colour}">{self.number}</span> '
        return html if self.number else ""


class Places:
    """Reads the contents once, and adds to each page as Sphinx writes it."""

    def __init__(self) -> None:
        self.of: dict[str, Place] = {}

    def read(self, app: Sphinx) -> None:
        """`course build --toc` may have named other contents than `_toc.yml`."""
        root = Path(app.srcdir)
        book = Book(root, root / app.config.external_toc_path)
        numbers = book.numbers()
        self.of = {
            book.name(page.with_suffix("")): Place(part, numbers.get(page, ""))
            for part, pages in book.parts().items()
            for page in pages
        }

    def show(
        self, app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: Any
    ) -> None:
        """Runs after the theme has given the page its contents."""
        badges = {context["pathto"](page): place.badge for page, place in self.of.items()}
        contents = context["generate_toctree_html"]
        context["generate_toctree_html"] = lambda *args, **options: LINK.sub(
            lambda link: link[0] + badges.get(link[1], ""), str(contents(*args, **options))
        )
        for side in ("prev", "next"):
            if page := context.get(side):
                context[f"{side}_title"] = badges.get(page["link"], "") + page["title"]
        if place := self.of.get(name):
            context["metatags"] += f"<style>:root {{ {place.colour} }}</style>"
            context["body"] = _with_label(context["body"], place)


def _with_label(body: str, place: Place) -> str:
    """Put the number, the part and the time above the title. The time leaves the opening quote."""
    stated = TIME.search(body)
    time = f'<span class="lesson-time">{stated[1]}</span>' if stated else ""
    part = f'<span class="lesson-part">{escape(place.part)}</span>'
    label = f'<p class="lesson-label">{place.badge}{part} {time}</p>'
    return TIME.sub("", body, count=1).replace("<h1>", f"{label}<h1>", 1)


def setup(app: Sphinx) -> None:
    """Register with Sphinx."""
    places = Places()
    app.connect("builder-inited", places.read)
    app.connect("html-page-context", places.show, priority=800)
