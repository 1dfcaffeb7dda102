import gzip
import json
import re
from urllib.parse import unquote, urlsplit

import pytest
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


def file_of(url, visit, site):
    return site / unquote(urlsplit(url).path).removeprefix(urlsplit(visit.base).path)


@every_page
def test_the_page_is_light_typeset_and_well_linked(page, visit, site):
    reader = visit(page)
    tab = reader.tab
    tab.locator("img").evaluate_all(
        "all => Promise.all(all.map(image => { image.loading = 'eager'; return image.decode() }))"
    )
    loaded = {file_of(url, reader, site) for url in reader.requested}
    assert sum(len(gzip.compress(file.read_bytes())) for file in loaded) <= 1_200_000

    reader.unfold()
    assert tab.locator(BAD_TEX).all_text_contents() == []
    assert tab.locator("article.bd-article").evaluate(UNTYPESET) is None
    assert reader.wider_than_their_box("article pre, .cm-scroller") == []
    for picture in tab.locator(".course-picture").all():
        assert picture.locator("img").first.get_attribute("alt")

    links = tab.locator("a[href]").evaluate_all("all => all.map(link => link.href)")
    for link in {link for link in links if urlsplit(link).hostname == "127.0.0.1"}:
        target, anchor = file_of(link, reader, site), unquote(urlsplit(link).fragment)
        assert link.startswith(reader.base) and target.is_file(), link
        assert not anchor or f'id="{anchor}"' in target.read_text(encoding="utf-8"), link


@every_page
def test_every_control_changes_the_picture_by_keyboard(page, visit, site):
    tab = visit(page).tab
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
def test_the_page_fits_a_phone(page, visit):
    reader = visit(page, color_scheme="dark", **PHONE)
    reader.unfold()
    assert reader.tab.evaluate("document.documentElement.scrollWidth") <= 375
    assert (
        reader.wider_than_their_box(
            "article div.math, article div.math > *, .course-figure"
        )
        == []
    )
    for figure in reader.tab.locator(".explore").all():
        assert figure.evaluate(HEIGHTS_OVER_ALL_CAPTIONS) == 1


@every_page
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(page, visit, scheme):
    reader = visit(page, color_scheme=scheme)
    reader.unfold()
    # Preloading would fetch imported style sheets from the wrong folder.
    options = {"resultTypes": ["violations"], "preload": False}
    found = Axe().run(reader.tab, options=options).response["violations"]
    assert [
        (violation["id"], node["html"][:120], node["failureSummary"][:250])
        for violation in found
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    ] == []
