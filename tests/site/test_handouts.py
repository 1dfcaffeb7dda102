"""The PDF and the slides of the real book."""

import re

import nbformat
import pytest
from fontTools.ttLib import TTFont
from pypdf import PdfReader

from course.book import prose_of, read_notebook, title_of
from course.handouts.pdf import write_printable
from course.handouts.slides import deck_name
from course.publishing import workshop
from tests.site.test_every_page import BAD_TEX
from tests.site.visit import Visit
from tests.support import BOOK, LESSONS, run

PRINT_FONTS = ("DejaVuSans.ttf", "hangul.otf")
MISFITS = """() => {
    const misfits = [];
    for (let i = 0; i < Reveal.getTotalSlides(); i++) {
        Reveal.slide(i);
        const slide = Reveal.getCurrentSlide();
        const size = parseFloat(getComputedStyle(slide.querySelector(".content") ?? slide).fontSize);
        const isCut = slide.scrollHeight > slide.clientHeight || slide.scrollWidth > slide.clientWidth;
        if (isCut || size < 18)
            misfits.push(`${i}: ${slide.firstChild.textContent}`);
    }
    return misfits;
}"""


def squeezed(text):
    return re.sub(r"\s", "", text)


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slides")
    result = run("course", "slides", "--out", folder)
    assert result.returncode == 0, result.stdout
    return folder


@pytest.mark.parametrize("deck", [deck_name(BOOK, page) for page in LESSONS])
def test_a_deck_works_offline_and_nothing_is_cut_off(decks, browser, deck):
    lecturer = Visit(browser, decks.as_uri() + "/", deck)
    tab = lecturer.tab
    tab.evaluate("deckReady")
    assert tab.evaluate(MISFITS) == []
    assert tab.locator(BAD_TEX).all_text_contents() == []
    assert lecturer.problems == []


def test_the_printable_book_fits_its_pages_and_its_links_lead_somewhere(browser):
    with workshop(BOOK) as folder:
        write_printable(BOOK, folder)
        reader = Visit(browser, folder.as_uri() + "/", "book.html")
        fonts = [TTFont(folder / "_static/fonts" / name) for name in PRINT_FONTS]
        glyphs = {chr(code) for font in fonts for code in font.getBestCmap()}
        counts = [reader.tab.locator(kind).count() for kind in (".explore", ".feedback")]
        reader.tab.evaluate("readyToPrint()")
    assert set(squeezed(reader.tab.inner_text("body"))) - glyphs == set()
    frames = reader.tab.locator(".frames").evaluate_all(
        "all => all.map(f => f.children.length)"
    )
    assert len(frames) == counts[0] and sum(frames) > 2.5 * len(frames)
    assert reader.tab.locator(".answer > div").count() == counts[1]
    assert reader.tab.locator(BAD_TEX).all_text_contents() == []
    assert reader.wider_than_their_box("article > *") == []
    dead = "links => links.map(a => a.getAttribute('href')).filter(h => !document.getElementById(h.slice(1)))"
    assert reader.tab.locator("a:not([href^=http])").evaluate_all(dead) == []
    assert reader.problems == []


def test_the_pdf_has_true_page_numbers_and_unfolded_solutions(browser, tmp_path):
    result = run("course", "pdf", "--out", tmp_path / "book.pdf")
    assert result.returncode == 0, result.stdout
    texts = [
        squeezed(page.extract_text()) for page in PdfReader(tmp_path / "book.pdf").pages
    ]
    for caption, pages in BOOK.parts().items():
        part, title = squeezed(caption), squeezed(title_of(read_notebook(pages[0])))
        number = re.search(re.escape(title) + r"(\d+)", texts[1] + texts[2])[1]
        footer = f"{number}{part}·{title}"
        assert texts[int(number) - 1].startswith(footer + part + title)
        if f"[{caption}]({BOOK.name(pages[0])})" in prose_of(
            read_notebook(BOOK.pages()[0])
        ):
            assert f"{part}p.{number}" in "".join(texts[2:7])  # a link on the opening page
    if BOOK.root / "chapters/kmeans/two-steps.ipynb" in BOOK.pages():
        assert any("Theborderishalfway" in text for text in texts)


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
