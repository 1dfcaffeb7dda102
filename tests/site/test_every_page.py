"""Two visits to each page: in the light on a laptop, and in the dark on a phone."""

import gzip
import json
import re
from urllib.parse import unquote, urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.site.visit import PHONE
from tests.support import every_page

BAD_TEX = "mjx-merror, mtext[mathcolor=red], .math:not(:has(mjx-container))"
UNTYPESET = """article => {
    const copy = article.cloneNode(true);
    copy.querySelectorAll("pre, code, .cm-editor, mjx-container, style, figure").forEach(one => one.remove());
    return copy.textContent.match(/.{0,30}(\\\\[a-zA-Z(\\[]|\\$\\D|\\*\\*).{0,30}/g);
}"""
HEIGHTS_OVER_ALL_CAPTIONS = """figure => {
    const heights = new Set();
    for (const [, caption] of JSON.parse(figure.dataset.frames)) {
        figure.querySelector("figcaption span").textContent = caption;
        heights.add(figure.offsetHeight);
    }
    return heights.size;
}"""

# Figures that do not fit below the bar, or whose panels are too small to read.
CRAMPED_FIGURES = """all => all.filter(figure => {
    const room = innerHeight - document.querySelector(".bd-header-article").offsetHeight;
    const least = figure.matches(".playground") ? 200 : 250;
    return figure.offsetHeight > room || figure.querySelector("img, .panel").offsetWidth < least;
}).map(figure => figure.querySelector("figcaption").textContent)"""
# A printed line with a gap inside it is a table's row, which wrapping would scramble.
WRAPPED_ROWS = """all => all.flatMap(output => {
    const ruler = output.appendChild(document.createElement("div"));
    const heightOf = text => (ruler.textContent = text, ruler.offsetHeight);
    const rows = output.textContent.split("\\n").filter(line => /\\S {2,}\\S/.test(line));
    const wrapped = rows.filter(row => heightOf(row.trimEnd()) > 1.5 * heightOf("0"));
    ruler.remove();
    return wrapped;
})"""
MISPLACED_LINE_NUMBERS = """all => all.filter(editor => {
    const [line, number] = [".cm-line", ".cm-lineNumbers .cm-gutterElement"].map(
        kind => [...editor.querySelectorAll(kind)].at(-1).getBoundingClientRect().top);
    return Math.abs(line - number) > 2;
}).map(editor => editor.textContent)"""
NEXT_FRAMES = (
    "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
)


def file_of(url, visit, site):
    return site / unquote(urlsplit(url).path).removeprefix(urlsplit(visit.base).path)


def serious_violations(tab, **options):
    # Preloading would fetch imported style sheets from the wrong folder.
    options |= {"resultTypes": ["violations"], "preload": False}
    return [
        (violation["id"], node["html"][:120], node["failureSummary"][:250])
        for violation in Axe().run(tab, options=options).response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    ]


def check_weight(reader, site):
    reader.tab.locator("img").evaluate_all(
        "all => Promise.all(all.map(image => { image.loading = 'eager'; return image.decode() }))"
    )
    loaded = {file_of(url, reader, site) for url in reader.requested}
    assert sum(len(gzip.compress(file.read_bytes())) for file in loaded) <= 1_200_000


def check_links(reader, site):
    links = reader.tab.locator("a[href]").evaluate_all("all => all.map(link => link.href)")
    for link in {link for link in links if urlsplit(link).hostname == "127.0.0.1"}:
        target, anchor = file_of(link, reader, site), unquote(urlsplit(link).fragment)
        assert link.startswith(reader.base) and target.is_file(), link
        assert not anchor or f'id="{anchor}"' in target.read_text(encoding="utf-8"), link


def check_that_every_control_changes_the_picture_by_keyboard(tab, site):
    for figure in tab.locator(".explore").all():
        frames = json.loads(figure.get_attribute("data-frames"))
        assert all((site / "_frames" / name).is_file() for name, _ in frames)
        controls = figure.locator(".control").all()
        shape = [int(control.get_attribute("data-stops")) for control in controls]
        inputs = [control.locator("[type=range], :checked") for control in controls]
        height = figure.evaluate("figure => figure.offsetHeight")

        def picture_shown(figure=figure, frames=frames, shape=shape, inputs=inputs):
            index = 0
            for stops, one in zip(shape, inputs, strict=True):
                index = index * stops + int(one.input_value())
            name, caption = frames[index]
            expect(figure.locator("img").first).to_have_attribute("src", re.compile(name))
            expect(figure.locator("figcaption")).to_have_text(caption)
            return name

        for stops, one in zip(shape, inputs, strict=True):
            start, seen = int(one.input_value()), set()
            is_slider = one.get_attribute("type") == "range"
            for key in (
                ["Home", "ArrowRight", "End"] if is_slider else ["ArrowRight"] * stops
            ):
                seen.add(picture_shown())
                one.press(key)
            seen.add(picture_shown())
            assert len(seen) > 1
            assert figure.evaluate("figure => figure.offsetHeight") == height
            if is_slider:
                one.fill(str(start))
        assert figure.evaluate(HEIGHTS_OVER_ALL_CAPTIONS) == 1


@every_page
def test_the_page_is_light_typeset_linked_and_accessible(page, visit, site):
    reader = visit(page)
    tab = reader.tab
    check_weight(reader, site)
    reader.unfold()
    assert tab.locator(BAD_TEX).all_text_contents() == []
    assert tab.locator("article.bd-article").evaluate(UNTYPESET) is None
    assert reader.wider_than_their_box("article pre, .cm-scroller") == []
    for picture in tab.locator(".course-picture").all():
        assert picture.locator("img").first.get_attribute("alt")
    assert tab.locator("mjx-container:not([display])[tabindex]").count() == 0
    assert reader.wider_than_their_box("article div.math, article div.math > *") == []
    check_links(reader, site)
    assert serious_violations(tab) == []
    check_that_every_control_changes_the_picture_by_keyboard(tab, site)


@every_page
def test_the_page_fits_a_phone_and_is_legible_in_the_dark(page, visit):
    reader = visit(page, color_scheme="dark", **PHONE)
    tab = reader.tab
    reader.unfold()
    tab.evaluate(NEXT_FRAMES)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375
    boxes = "article div.math, article div.math > *, article figure, .output.stream pre"
    assert reader.wider_than_their_box(f"{boxes}, .output.text_plain pre") == []
    assert (
        tab.locator(".output:is(.stream, .text_plain) pre").evaluate_all(WRAPPED_ROWS) == []
    )
    assert tab.locator(".cm-editor").evaluate_all(MISPLACED_LINE_NUMBERS) == []
    for figure in tab.locator(".explore").all():
        assert figure.evaluate(HEIGHTS_OVER_ALL_CAPTIONS) == 1
    # The other rules give the same verdict in both themes and at both widths.
    assert (
        serious_violations(tab, runOnly=["color-contrast", "scrollable-region-focusable"])
        == []
    )

    tab.set_viewport_size({"width": 390, "height": 720})
    assert tab.locator("article figure").evaluate_all(CRAMPED_FIGURES) == []
