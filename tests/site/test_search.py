import pytest
from playwright.sync_api import expect

# A preview has the prose of every page, so these need no page to have run.
TEACHES = {
    "leave-one-out": "regularization/bias-variance",
    "Fiedler": "spectral/cuts",
    "PCA": "regularization/overfitting",
    "Nystrom": "spectral/lab",
    "standardise": "regularization/review",
    "neighbor graph": "spectral/graphs",
    "k-means++": "kmeans/starting-points",
}


@pytest.mark.parametrize("from_disk", [False, True])
def test_the_first_result_lands_on_the_term_in_its_lesson(visit, site, address, from_disk):
    reader = visit("search.html", base=site.as_uri() + "/" if from_disk else address)
    tab, results = reader.tab, reader.tab.locator("#search-results li")
    for term, lesson in TEACHES.items():
        tab.locator(".bd-search-container input").fill(term)
        tab.keyboard.press("Enter")
        expect(tab.locator("#search-results")).to_contain_text(f"“{term}”")
        assert f"chapters/{lesson}.html" in results.first.locator("a").get_attribute("href")
        expect(results.filter(has=tab.locator("mark"))).to_have_count(results.count())
    results.first.locator("a").click()
    expect(tab.locator(":target mark").first).to_be_in_viewport()
    expect(tab.locator(":target mark").first).to_have_text(term)


def test_a_query_stays_text(visit):
    tab = visit("search.html?q=<i>zzz(</i>[\\").tab
    expect(tab.locator("#search-results")).to_contain_text(
        "No section matches “<i>zzz(</i>["
    )
