"""The printed book, and the slides of every lesson."""

import re

import nbformat
import pytest
from fontTools.ttLib import TTFont
from pypdf import PdfReader

from course.book import read_notebook, title_of
from course.handouts.decks import deck_html, handout_html
from course.handouts.pdf import printable
from course.handouts.rendering import parsed
from course.handouts.slides import prepare_decks
from course.publishing import cache_folder, workshop
from course.site.cache import PageCache
from tests.site.test_every_page import BAD_TEX
from tests.support import BOOK, LESSONS, run

MISFITS = """slides => slides.flatMap((slide) => {
    const [title, content] = [slide.querySelector("h2"), slide.querySelector(".content")];
    const [titleSize, size] = [title, content].map((part) => parseFloat(part.style.fontSize));
    const hasRoom = [...slide.querySelectorAll("figure img, .panel")].every((one) => one.offsetHeight >= 280);
    const isLegible = size >= 22 && titleSize >= 30 && hasRoom && !overflows(content);
    return isLegible ? [] : [`${slide.closest("article").id}: ${title.textContent}, ${size} px`];
})"""


def squeezed(text):
    return re.sub(r"\s", "", text)


@pytest.fixture
def laid_out(browser):
    """Opens HTML as the printer does. The test fails afterwards if the browser complained."""
    tab, problems = browser.new_page(offline=True), []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("requestfailed", lambda request: problems.append(request.url))

    def open_file(folder, html, ready="readyToPrint()"):
        (folder / "test.html").write_text(html, encoding="utf-8")
        tab.goto((folder / "test.html").as_uri(), timeout=0)
        tab.set_default_timeout(300_000)  # a whole book, on a loaded machine
        tab.evaluate(ready)
        return tab

    yield open_file
    tab.close()
    assert problems == []


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slides")
    with workshop(BOOK):
        return folder, prepare_decks(BOOK, folder, LESSONS, with_solutions=True)


def test_every_lesson_has_a_deck_with_its_numbers_and_answers(prepared):
    _, decks = prepared
    assert [deck.page for deck in decks] == LESSONS
    for deck in decks:
        for slide in deck.slides:
            where = f"{deck.name}: {slide.title}"
            for step, html in slide.blocks:
                for words in parsed(html).select(".words"):
                    assert not re.search(
                        r"\{\{ |\$\\\(|\.\d*[1-9]\d{7}|array\(|np\.float", words.text
                    ), where
                    assert step < slide.step or not words.select(".predict"), where
            assert slide.kind != "quiz" or "Right." in slide.notes, where


def test_every_slide_fits_at_a_legible_size(prepared, laid_out):
    """A handout lays the slides out as their decks do, and starts MathJax only once."""
    folder, decks = prepared
    tab = laid_out(folder, handout_html(decks))
    assert tab.locator(".slides > section").evaluate_all(MISFITS) == []
    assert tab.locator(BAD_TEX).all_text_contents() == []
    sizes = "all => all.map(content => content.style.fontSize)"
    printed = tab.locator("article").first.locator(".content").evaluate_all(sizes)
    laid_out(folder, deck_html(decks[0], has_python=False), "deckReady")
    assert tab.locator(".content").evaluate_all(sizes) == printed


def test_the_printable_book_fits_its_pages_and_its_links_lead_somewhere(laid_out):
    with workshop(BOOK) as folder:
        html = printable(BOOK, folder, BOOK.pages(), with_solutions=True)
        tab = laid_out(folder, html)
        fonts = [
            path
            for path in folder.glob("_static/fonts/*")
            if path.suffix in (".ttf", ".otf")
        ]
        glyphs = {chr(code) for font in fonts for code in TTFont(font).getBestCmap()}
    cache = PageCache(BOOK, cache_folder(BOOK))
    site = "".join(str(cache.executed(page)) for page in BOOK.pages())
    assert set(squeezed(tab.inner_text("body"))) - glyphs == set()
    frames = tab.locator(".frames").evaluate_all("all => all.map(f => f.children.length)")
    assert len(frames) == site.count("data-frames=") and sum(frames) > 2.5 * len(frames)
    assert tab.locator(".answer > div").count() == site.count('class="feedback')
    assert "<!-- slide" not in html and tab.locator("details:not([open])").count() == 0
    assert tab.locator(BAD_TEX).all_text_contents() == []
    wide = "all => all.filter(one => one.scrollWidth > one.clientWidth + 2).map(one => one.textContent)"
    assert tab.locator("article > *").evaluate_all(wide) == []
    dead = "links => links.map(a => a.getAttribute('href')).filter(h => !document.getElementById(h.slice(1)))"
    assert tab.locator("a:not([href^=http])").evaluate_all(dead) == []


def test_a_pdf_has_true_page_numbers_and_unfolded_solutions(browser, tmp_path):
    part, pages = next(iter(BOOK.parts().items()))
    result = run("course", "pdf", *pages[:2], "--out", tmp_path / "book.pdf")
    assert result.returncode == 0, result.stdout
    texts = [
        squeezed(page.extract_text()) for page in PdfReader(tmp_path / "book.pdf").pages
    ]
    for page in pages[:2]:
        title = squeezed(BOOK.numbers()[page] + title_of(read_notebook(page)))
        number = re.search(re.escape(title) + r"(\d+?)(?=\d\.\d|$)", texts[1])[1]
        footer = f"{number}{squeezed(part)}·{title}"
        assert texts[int(number) - 1].startswith(footer + squeezed(part) + title)
    assert f"p.{number}" in "".join(
        texts[2 : int(number) - 1]
    )  # the link to the next lesson
    assert "Solution" in texts[-1] + texts[-2]


def test_an_author_chooses_the_printed_settings(browser, scratch):
    code = (
        "from lib.widgets import Slider, explore\n"
        "explore(lambda ax, n: ax.plot([0, n]) and f'Up to {n}.', n=Slider('n', range(1, 6)))"
    )
    page = scratch.write("chapters/a", "# A", code)

    def print_at(*settings):
        notebook = read_notebook(page)
        notebook.cells[1].metadata.update(print=settings, tags=["remove-input"])
        nbformat.write(notebook, page)
        return scratch.run("course", "pdf")

    assert print_at("4", "2").returncode == 0
    text = PdfReader(scratch.root / "_build/course.pdf").pages[-1].extract_text()
    assert re.findall(r"Upto(\d)", squeezed(text)) == ["4", "2"]
    refused = print_at("7")
    assert refused.returncode == 1 and 'chapters/a.ipynb: "7"' in refused.stdout
