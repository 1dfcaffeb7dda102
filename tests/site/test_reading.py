"""The ways in which people read the site, tried on one page."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.site.test_every_page import BAD_TEX, CRAMPED_FIGURES, WRAPPED_ROWS
from tests.site.visit import PHONE, Visit

PAGE = "chapters/kmeans/two-steps.html"


@pytest.fixture(scope="module")
def phone(browser, address):
    reader = Visit(browser, address, PAGE, **PHONE)
    yield reader.tab
    reader.tab.context.close()
    assert reader.problems == []


def half_steps(tab):
    return tab.locator(".explore", has=tab.get_by_role("slider", name="half-step"))


def test_step_play_and_pause(shared_reader):
    tab = shared_reader.tab
    figure = half_steps(tab)
    slider, caption = figure.get_by_role("slider"), figure.locator("figcaption")
    figure.get_by_role("button", name="Next").click()
    expect(caption).to_contain_text("Update")
    figure.get_by_role("button", name="Back").press("Enter")
    expect(caption).to_contain_text("Assign")

    slider.fill("13")
    figure.get_by_role("button", name="Play").click()
    expect(caption).to_contain_text("the algorithm stops")
    figure.get_by_role("button", name="Play").click()  # at the end, it starts again
    figure.get_by_role("button", name="Pause").click()
    paused = int(slider.input_value())
    tab.wait_for_timeout(1000)
    assert int(slider.input_value()) == paused < 13


def test_the_landing_page_opens_on_the_playground_and_follows_a_finger(visit):
    tab = visit("index.html", **PHONE).tab
    for first in (".start a >> nth=0", ".playground .panel", ".playground form"):
        expect(tab.locator(first)).to_be_in_viewport(ratio=1)
    figure = tab.locator(".explore")
    image = figure.locator("img")
    for control in (figure.get_by_role("radio", name="2"), figure.get_by_role("slider")):
        before = image.evaluate("image => image.src.split('/').pop()")
        control.tap()
        expect(image).not_to_have_attribute("src", re.compile(before))
    tab.locator(".primary-toggle:visible").tap()
    tab.get_by_role("link", name="Notation", exact=True).locator("visible=true").first.tap()
    expect(tab.locator("article h1")).to_contain_text("Notation")


@pytest.mark.parametrize("javascript", [True, False])
def test_quiz_solutions_and_the_default_frame(visit, shared_reader, javascript):
    tab = (shared_reader if javascript else visit(PAGE, java_script_enabled=False)).tab
    image = half_steps(tab).locator("img").first
    image.scroll_into_view_if_needed()
    expect(image).not_to_have_js_property("naturalWidth", 0)
    expect(half_steps(tab).get_by_role("slider")).to_be_enabled(enabled=javascript)

    question = tab.locator(".course-quiz fieldset").first
    expect(question.locator(".feedback:visible")).to_have_count(0)
    question.get_by_role("radio").first.press("Space")
    expect(question.locator(".feedback:visible")).to_contain_text("Not quite.")
    tab.keyboard.press("ArrowDown")
    expect(question.locator(".feedback:visible")).to_contain_text("Right.")

    solution = tab.locator("article details:not([class])").first
    expect(solution.locator("p").first).to_be_hidden()
    solution.locator("summary").press("Enter")
    expect(solution.locator("p").first).to_be_visible()


@pytest.mark.parametrize("from_disk", [True, False])
def test_search_and_sliders_work_from_a_server_and_from_disk(
    visit, site, address, from_disk
):
    tab = visit("index.html", base=site.as_uri() + "/" if from_disk else address).tab
    tab.locator(".search-button-field:visible").first.click()
    tab.locator("input[type=search]:visible").fill("broadcasting")
    tab.keyboard.press("Enter")
    tab.locator("#search-results a[href*='two-steps']").first.click()
    tab.wait_for_load_state()
    half_steps(tab).get_by_role("slider").press("End")
    expect(half_steps(tab)).to_contain_text("the algorithm stops")
    expect(tab.locator("mjx-container").first).to_be_visible()
    for family in (
        "Source Serif 4",
        "Inter Variable",
        "Inter Signs",
        "JetBrains Mono",
        "Noto Sans KR Variable",
    ):
        assert tab.evaluate(
            f"document.fonts.load('1em \"{family}\"', 'aλ한').then(faces => faces.length)"
        )


def test_the_checks_notice_bad_tex_and_outside_requests(shared_reader):
    reader = shared_reader
    for tex in (r"\nosuchmacro", r"\frac{1"):
        before = reader.tab.locator(BAD_TEX).count()
        reader.tab.evaluate("tex => document.body.append(MathJax.tex2chtml(tex))", tex)
        reader.tab.evaluate("MathJax.startup.document.updateDocument()")
        assert reader.tab.locator(BAD_TEX).count() > before
    reader.tab.evaluate("fetch('/beside-the-site').catch(() => {})")
    assert any("outside request" in problem for problem in reader.problems)
    reader.tab.wait_for_timeout(200)
    reader.problems.clear()


def test_a_late_frame_has_a_sign_and_goes_first_and_play_waits_for_it(visit):
    tab = visit(PAGE).tab
    figure = half_steps(tab)
    slider, picture = figure.get_by_role("slider"), figure.locator(".course-picture")
    frames = [name for name, _ in json.loads(figure.get_attribute("data-frames"))]
    figure.scroll_into_view_if_needed()
    expect(picture.locator("img").first).not_to_have_js_property("naturalWidth", 0)
    held = {}
    tab.route("**/_frames/*", lambda route: held.update({route.request.url[-21:]: route}))

    with tab.expect_request(f"**/{frames[9]}"):
        slider.fill("9")
    expect(picture).to_have_attribute("data-sign", "Loading…")
    tab.wait_for_timeout(300)
    assert len(held.keys() & set(frames)) <= 5  # the prefetch has stopped
    held[frames[9]].continue_()
    expect(picture).to_have_attribute("data-sign", "")

    figure.get_by_role("button", name="Play").click()
    tab.wait_for_timeout(
        int(figure.locator("[data-play]").get_attribute("data-play")) + 300
    )
    expect(slider).to_have_value("9")
    held[frames[10]].continue_()
    expect(slider).to_have_value("10")


def test_only_a_sideways_swipe_moves_a_slider(phone):
    tab = phone
    slider = half_steps(tab).get_by_role("slider")
    screen = tab.context.new_cdp_session(tab)

    def swipe(start, across, down):
        slider.evaluate(
            "one => one.scrollIntoView({ block: 'center', behavior: 'instant' })"
        )
        box = slider.bounding_box()
        x, y = box["x"] + start * box["width"], box["y"] + box["height"] / 2
        for step, kind in enumerate(["touchStart", *["touchMove"] * 4, "touchEnd"]):
            point = {"x": x + across * step, "y": y + down * step}
            points = [] if kind == "touchEnd" else [point]
            if not points:  # a page that is still moving would ignore the next test's tap
                tab.wait_for_timeout(200)
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        return int(slider.input_value())

    moved = swipe(0.05, across=20, down=1)
    assert moved > 0
    assert swipe(0.95, across=1, down=-20) == moved


def test_the_contents_close_after_a_tap(phone):
    tab = phone
    tab.locator(".secondary-toggle:visible").tap()
    tab.locator("dialog[open]").get_by_role("link", name="Takeaways").tap()
    expect(tab.locator("dialog[open]")).to_have_count(0)
    expect(tab.locator("#takeaways h2")).to_be_in_viewport()


def test_the_phone_checks_notice_a_long_caption_and_a_wide_table(phone):
    figure, output = half_steps(phone), phone.locator(".output.stream pre").first
    figure.locator("figcaption span").evaluate("one => one.append('word '.repeat(200))")
    output.evaluate("one => one.append('cell  '.repeat(10))")
    assert figure.evaluate_all(CRAMPED_FIGURES) and output.evaluate_all(WRAPPED_ROWS)
