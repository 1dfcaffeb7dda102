"""Print an HTML file with Chromium."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from course.errors import CourseError
from course.handouts.chromium import find_chromium

Printer = Callable[[Path], bytes]


@contextmanager
def printer() -> Iterator[Printer]:
    """A function from an HTML file, whose scripts define `readyToPrint`, to its PDF."""
    try:
        from playwright.sync_api import sync_playwright
        from pypdf import PdfReader
    except ModuleNotFoundError:
        raise CourseError(
            "The PDF needs the `pdf` extra. Run `make pdf`, or: pip install playwright pypdf"
        ) from None
    with sync_playwright() as playwright:
        if (chromium := find_chromium(playwright)) is None:
            raise CourseError(
                "The PDF needs Chromium. Put it on PATH, or run: playwright install chromium"
            )
        tab = playwright.chromium.launch(executable_path=chromium).new_page()

        def printed(html: Path) -> bytes:
            tab.goto(html.as_uri(), timeout=0)
            tab.evaluate("readyToPrint()")
            # Chromium cannot put a page number on a link, so a first print finds out where each falls.
            if tab.locator(".page-number").count():
                draft = PdfReader(io.BytesIO(tab.pdf(prefer_css_page_size=True)))
                numbers = {
                    name.lstrip("/"): (draft.get_destination_page_number(place) or 0) + 1
                    for name, place in draft.named_destinations.items()
                }
                tab.evaluate("numberLinks", numbers)
            return tab.pdf(
                prefer_css_page_size=True, print_background=True, outline=True, tagged=True
            )

        yield printed
