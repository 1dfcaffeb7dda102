"""Definitions in place, and the links among the lessons and the reference pages."""

import json
import re
import zipfile

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from course.book import prose_of, read_notebook
from course.links import LINK, link_of
from course.site.citations import WORK, citation_pattern
from course.site.terms import Glossary
from tests.site.test_every_page import serious_violations
from tests.site.visit import PHONE
from tests.support import BOOK, ROOT

LESSON = "chapters/kmeans/two-steps.html"
with_the_api = pytest.mark.parametrize(
    "page", [ROOT / "chapters/reference/api.ipynb"], ids=BOOK.name
)


def article(site, name):
    return BeautifulSoup((site / name).read_text("utf-8"), "html.parser").article


def terms_in(text, page):
    glossary = Glossary(ROOT)
    entries = (glossary.entry_for(words, page) for words in glossary.pattern.findall(text))
    return [entry.name for entry in entries if entry]


@pytest.mark.parametrize(
    ("text", "lesson", "names"),
    [
        ("Recall the degrees", "spectral/cuts", ["degree"]),
        ("Recall the degrees", "anomaly/threshold", ["recall"]),
        ("restart the kernel", "kmeans/lab", []),
        ("k-means++ for k-means", "kmeans/lab", ["k-means++", "k-means"]),
        (
            "Covariance matrices, by SVD",
            "anomaly/lab",
            ["covariance matrix", "singular value decomposition (SVD)"],
        ),
        ("a non-convex map", "spectral/cuts", []),
    ],
)
def test_a_word_is_a_term_only_in_the_glossarys_sense(text, lesson, names):
    assert terms_in(text, f"chapters/{lesson}") == names


def test_the_glossary_restricts_only_its_own_terms_to_pages_that_exist():
    glossary = Glossary(ROOT)
    assert set(glossary.only_in) <= {term for term, _ in glossary.forms.values()}
    for places in glossary.only_in.values():
        assert all(any(ROOT.glob(f"chapters/{place}*")) for place in places)


def test_a_term_is_marked_once_and_only_in_prose(site):
    lesson = article(site, LESSON)
    names = [term["data-name"] for term in lesson.select("a.term")]
    assert "local minimum; global minimum" in names and len(set(names)) == len(names)
    assert not lesson.select(":is(h1, h2, h3, code, pre, .math, strong, a) a.term")


@pytest.mark.parametrize("from_disk", [False, True])
def test_a_term_is_defined_on_hover(visit, site, address, from_disk):
    tab = visit(LESSON, base=site.as_uri() + "/" if from_disk else address).tab
    term, card = tab.locator("a.term[data-name=target]"), tab.locator(".term-card")
    expect(tab.locator("a.term[tabindex='0']").first).to_be_attached()
    term.hover()
    expect(card).to_contain_text(term.get_attribute("data-definition"))
    expect(card.locator("[lang=ko]")).to_have_text(re.compile("[가-힣]"))
    tab.keyboard.press("Escape")
    expect(card).to_have_count(0)
    term.click()
    card.get_by_role("link", name="Lesson:").click()
    expect(tab.locator(":target")).to_contain_text("With and without answers")


def test_the_keys_reach_every_term_of_a_section_from_one_tab_stop(visit):
    tab = visit(LESSON).tab
    stops, card = tab.locator("a.term[tabindex='0']"), tab.locator(".term-card")
    section = tab.locator("section > section:has(> p a.term ~ a.term)").first
    first, second = section.locator("a.term").all()[:2]
    expect(first).to_have_attribute("tabindex", "0")
    assert stops.count() <= tab.locator("article section").count()
    first.focus()
    tab.keyboard.press("ArrowRight")
    expect(card).to_contain_text(second.get_attribute("data-definition"))
    tab.keyboard.press("Tab")
    expect(card.locator("a").first).to_be_focused()
    assert serious_violations(tab) == []
    tab.keyboard.press("Escape")
    expect(card).to_have_count(0)
    expect(second).to_be_focused()


def test_a_tap_shows_a_definition_that_fits_the_phone(visit):
    tab = visit(LESSON, **PHONE).tab
    expect(tab.locator("a.term[tabindex='0']").first).to_be_attached()
    for term in tab.locator("section > p > a.term:visible").all()[:4]:
        term.tap()
        expect(tab.locator(".term-card")).to_be_in_viewport(ratio=1)
        tab.touchscreen.tap(3, 360)  # the margin
        expect(tab.locator(".term-card")).to_have_count(0)


def test_each_reference_links_back_to_every_lesson_that_cites_it():
    page = ROOT / "chapters/reference/references.ipynb"
    prose = {one: prose_of(read_notebook(one)) for one in BOOK.pages() if one != page}
    for line in re.findall(r"(?m)^- (.*)", prose_of(read_notebook(page))):
        pattern = citation_pattern(*WORK.match(line).groups())
        citing = {one for one, text in prose.items() if re.search(pattern, text)}
        linked = {link_of(link, page).page for link in LINK.finditer(line)}
        assert linked and citing <= linked, line


def test_a_citation_links_to_its_reference(site):
    cited = article(site, "chapters/regularization/lasso.html").select_one("a.cited")
    entry = article(site, "chapters/reference/references.html").find(
        id=cited["href"].partition("#")[2]
    )
    assert cited.text == "Tibshirani, 1996" and "via the lasso" in entry.text


@with_the_api
def test_names_and_their_api_entries_link_to_each_other(site, page):
    lesson, api = article(site, LESSON), article(site, "chapters/reference/api.html")
    entry = "../reference/api.html#lib.kmeans."
    assert lesson.select_one(f"pre a[href='{entry}assign']").text == "assign"
    assert lesson.select_one(f"p a[href='{entry}lloyd']").text == "kmeans.lloyd"
    used = api.find(id="lib.kmeans.assign").find_next(class_="used-in")
    assert "../kmeans/two-steps.html#" in used.a["href"]
    assert "pipeline(*stages)" in api.text


@with_the_api
def test_a_downloaded_notebook_says_how_to_get_lib_and_has_no_dead_link(site, page):
    for name in map(BOOK.name, BOOK.pages()):
        notebook = read_notebook(site / "_sources" / name)
        assert "pip install lib.zip" in notebook.cells[1].source
        assert not [link[0] for link in LINK.finditer(prose_of(notebook)) if link["file"]]
    for_scripts = json.loads((site / "_cells/chapters/kmeans/two-steps.json").read_bytes())
    assert "pip install lib.zip" in for_scripts["notebook"]["cells"][1]["source"]
    assert article(site, "chapters/reference/api.html").find(href="../../lib.zip")
    packed = zipfile.ZipFile(site / "lib.zip").namelist()
    assert {"pyproject.toml", "lib/datasets/files/iris.csv"} <= set(packed)
