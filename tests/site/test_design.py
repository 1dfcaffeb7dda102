"""The numbers, the dark theme and the joined formulas, tried in one visit."""

import io

import numpy as np
import pytest
from matplotlib.colors import rgb_to_hsv, to_rgb
from PIL import Image
from playwright.sync_api import expect

from course.book import Book
from lib.figures import style
from lib.widgets.drawing import Drawing
from tests.site.test_every_page import serious_violations
from tests.site.visit import Visit
from tests.support import BOOK, ROOT

PAGE = ROOT / "chapters/kmeans/two-steps.ipynb"


@pytest.fixture(scope="module")
def tab(browser, address):
    reader = Visit(browser, address, PAGE, color_scheme="dark")
    yield reader.tab
    reader.tab.context.close()
    assert reader.problems == []


@pytest.mark.parametrize(
    ("parts", "numbers"),
    [
        ([["a", "b"], ["reference/r"], ["c", "lab"]], ["1.1", "1.2", "2.1", "2.2"]),
        ([["a", "reference/r", "b"]], ["1", "2"]),
    ],
)
def test_numbers_follow_the_contents_and_skip_the_reference(tmp_path, parts, numbers):
    (tmp_path / "chapters/reference").mkdir(parents=True)
    lines = ["parts:"]
    for caption, names in enumerate(parts):
        lines += [f"- caption: {caption}", "  chapters:"]
        for name in names:
            (tmp_path / f"chapters/{name}.ipynb").touch()
            lines.append(f"  - file: chapters/{name}")
    (tmp_path / "_toc.yml").write_text("\n".join(lines))
    assert list(Book(tmp_path).numbers().values()) == numbers


def test_the_number_is_in_the_contents_the_header_and_the_next_link(tab):
    numbers = tab.locator(".bd-docs-nav .lesson-number").all_text_contents()
    assert numbers[: len(BOOK.numbers())] == list(BOOK.numbers().values())
    own = tab.locator(".bd-docs-nav a.current .lesson-number")
    expect(own).to_be_in_viewport()
    expect(tab.locator(".lesson-label .lesson-number")).to_have_text(own.text_content())
    expect(tab.locator(".lesson-label .lesson-time")).to_contain_text("minutes")
    at = numbers.index(own.text_content())
    beside = numbers[max(at - 1, 0) : at] + numbers[at + 1 : at + 2]
    expect(tab.locator(".prev-next-area .lesson-number")).to_have_text(beside)


def test_the_contents_are_legible_in_the_dark(tab):
    assert serious_violations(tab, runOnly=["color-contrast"]) == []


def test_the_dark_theme_exchanges_ink_and_paper_and_keeps_the_colours(tab):
    colours = ["#ffffff", style.INK, *style.COLOURS[:6]]
    stripes = np.array([[to_rgb(colour) for colour in colours]])
    file = io.BytesIO()
    Image.fromarray((255 * stripes).astype(np.uint8)).resize((800, 600), 0).save(
        file, "png"
    )
    tab.route("**/stripes.png", lambda route: route.fulfill(body=file.getvalue()))
    image = tab.query_selector(".course-figure:not([data-has-shades]) img:only-child")

    def shown():
        pixels = np.asarray(Image.open(io.BytesIO(image.screenshot())).convert("RGB")) / 255
        places = (np.arange(8) + 0.5) / 8 * pixels.shape[1]
        return rgb_to_hsv(pixels[len(pixels) // 2, places.astype(int)])

    image.evaluate("one => (one.loading = 'eager', one.src = 'stripes.png', one.decode())")
    (paper, ink, *dark), light = shown(), rgb_to_hsv(stripes[0])
    assert paper[2] < 0.15 and ink[2] > 0.85
    assert (np.abs(dark - light[2:]) < [0.02, 0.15, 0.15]).all()
    image.evaluate("one => one.closest('figure').dataset.hasShades = ''")
    assert shown()[0, 2] > 0.85


@pytest.mark.parametrize(("alpha", "has_shades"), [(None, True), (0.2, False)])
def test_only_an_opaque_image_keeps_its_light_ground(alpha, has_shades):
    def draw(ax):
        ax.imshow(np.eye(2), alpha=alpha)
        return "A table."

    assert Drawing(draw, {}).frames()[0].has_shades == has_shades


def aligned(rows):
    return rf"\begin{{aligned}} {rows} \end{{aligned}}"


@pytest.mark.parametrize(
    ("rows", "joined"),
    [
        (r"a &= b \\[6pt] &= c .", "a = b = c ."),
        (r"a ={}& b \\ &+ c \\", "a = b + c"),
        (r"&a \\ &\quad = b \\ &\qquad - c", "a = b - c"),
        (r"a = [ &b \\ +\, &c ]", "a = [ b + c ]"),
        (r"\max( &a, \\ &b )", r"\max( a, b )"),
        (r"&a = 1, \\ &b = 2", r"a = 1, \qquad b = 2"),
        (r"a &= b \\ &= c \\ d &= e", aligned(r"a {}&= b = c \\ d {}&= e")),
        (r"a &= b \\ c &= d", None),
        (r"a &= b && \text{why} \\ &= c && \text{why}", None),
        (r"a &= \sum_{\substack{i \\ j}} b \\ &= c", None),
        (r"a &= \begin{cases} 1 & x \\ & y \end{cases}", None),
    ],
)
def test_only_continued_rows_are_joined(tab, rows, joined):
    found = tab.evaluate("tex => joinedRows(tex)", aligned(rows))
    assert "".join(found.split()) == "".join((joined or aligned(rows)).split())


def test_a_formula_is_joined_only_while_it_fits(tab):
    formula = tab.locator("section > div.math [data-form]").first
    for width, form in [(1280, "joined"), (300, "broken"), (1280, "joined")]:
        tab.set_viewport_size({"width": width, "height": 900})
        expect(formula).to_have_attribute("data-form", form)
        expect(formula.locator("mjx-mtr")).not_to_have_count(2 if form == "joined" else 0)
