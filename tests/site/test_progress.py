"""Predictions, progress and the review page."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from docutils import nodes
from docutils.core import publish_doctree
from playwright.sync_api import expect

from course.site.predictions import mark_predictions
from tests.site.cells import choose_file, downloaded, run
from tests.site.visit import PHONE

LESSON = "chapters/kmeans/two-steps.html"
REVIEW = "chapters/reference/review.html"
from_server_and_disk = pytest.mark.parametrize("from_disk", [False, True])


def answer_of(prediction):
    key = prediction.get_attribute("data-key")
    return prediction.page.locator(f".answer-{key}").first


def option(question, kind):
    return question.locator(f".option:has(.feedback.{kind}) input").first


def mark_in_contents(tab):
    return tab.locator(".bd-docs-nav a", has_text="two steps").locator(".progress-mark")


def answers_in(text):
    """The held-back text of a page, by its class. A container stands for a code cell."""
    doctree = publish_doctree(text)
    mark_predictions(None, doctree)
    return {
        node.astext(): name
        for node in doctree.findall(nodes.Element)
        for name in node["classes"]
        if name.startswith("answer-")
    }


def test_an_answer_is_the_printed_output_and_the_next_paragraph_and_keeps_its_key():
    cell = ".. container:: cell\n\n  .. code::\n    :class: stream\n\n    42\n\n  ::\n\n    code\n\n"
    page = f"Look. **Predict** it.\n\n{cell}Because:\n\n- one\n\nNext topic.\n\n"
    found = answers_in(page)
    assert list(found) == ["42", "Because:", "one"] and len(set(found.values())) == 1
    edited = answers_in(f"**Predict:** new?\n\nYes.\n\n{page}**Predict:** unanswered?")
    assert edited.items() > found.items() and edited["Yes."] != found["42"]


@from_server_and_disk
def test_an_answer_waits_for_a_prediction(visit, site, address, from_disk):
    tab = visit(LESSON, base=site.as_uri() + "/" if from_disk else address).tab
    first, second, third = tab.locator(".prediction").all()[:3]
    expect(tab.locator(".course-figure:visible")).to_have_count(
        tab.locator(".course-figure").count()
    )
    first.get_by_label("Your prediction").press("Enter")
    expect(answer_of(first)).to_be_hidden()
    first.get_by_label("Your prediction").fill("<b>up</b>, $x$")
    tab.keyboard.press("Enter")
    expect(answer_of(first)).to_be_visible()
    expect(answer_of(second)).to_be_hidden()
    tab.get_by_role("button", name="Show me anyway").first.click()
    expect(answer_of(second)).to_be_focused()

    tab.reload()
    expect(tab.locator(".beside-answer").first).to_have_text(
        "You predicted: <b>up</b>, $x$"
    )
    expect(answer_of(second)).to_be_visible()
    expect(answer_of(third)).to_be_hidden()
    tab.emulate_media(media="print")
    expect(answer_of(third)).to_be_visible()
    tab.emulate_media(media="screen")

    section = third.evaluate("place => place.closest('section').id")
    other = tab.context.new_page()
    other.goto(f"{tab.url}#{section}")
    expect(other.locator(".beside-answer.waiting").first).to_be_attached()
    expect(answer_of(other.locator(".prediction").nth(2))).to_be_visible()


def test_without_javascript_every_answer_shows(visit):
    tab = visit(LESSON, java_script_enabled=False).tab
    assert tab.locator("p[class^=answer-]:visible").count() >= 3
    expect(tab.locator("[class*=answer-]:not(:visible)")).to_have_count(0)


@from_server_and_disk
def test_a_missed_question_comes_first_in_the_review(
    visit, site, address, from_disk, tmp_path
):
    reader = visit(LESSON, base=site.as_uri() + "/" if from_disk else address)
    tab, questions = reader.tab, reader.tab.locator(".course-quiz fieldset")
    option(questions.first, "right").check()
    option(questions.last, "wrong").check()
    option(questions.last, "right").check()
    missed = option(questions.last, "right").get_attribute("value")
    tab.reload()
    expect(questions.locator(".feedback.right:visible")).to_have_count(2)
    expect(mark_in_contents(tab)).to_contain_text("2/")

    tab.goto(reader.base + REVIEW)
    expect(option(questions.first, "right")).to_have_value(missed)
    expect(questions.first).to_contain_text("You missed it")
    expect(questions.locator(":checked")).to_have_count(0)
    assert questions.first.get_by_role("link").get_attribute("href") == reader.base + LESSON
    expect(questions.locator("mjx-container").first).to_be_attached()

    file = downloaded(tab.locator("button.export"), tmp_path / "work.json")
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.locator("button.erase").click()
    expect(mark_in_contents(tab)).to_have_count(0)
    expect(tab.locator(".review")).not_to_contain_text("You missed it")
    choose_file(tab.locator("button.import"), file)
    expect(questions.first).to_contain_text("You missed it")

    option(questions.first, "right").check()
    expect(tab.locator(".review")).to_contain_text("have 0 to try again")


def test_arrow_keys_pass_over_the_options_of_an_open_question(visit):
    tab = visit(LESSON).tab
    expect(tab.locator(".lesson-progress")).to_be_visible()
    options = tab.locator(".course-quiz fieldset").first.get_by_role("radio")
    options.first.press("ArrowDown")
    expect(tab.locator(".feedback:visible")).to_have_count(0)
    tab.keyboard.press("Enter")
    expect(options.nth(1)).to_be_checked()


def test_the_landing_page_offers_to_continue_and_follows_another_tab(visit):
    reader = visit("index.html", **PHONE)
    home, offer = reader.tab, reader.tab.locator(".continue")
    expect(offer).to_have_attribute("hidden", "")
    tab = home.context.new_page()
    tab.goto(reader.base + LESSON)
    expect(tab.locator(".lesson-progress")).to_be_visible()
    tab.locator("#takeaways").evaluate("one => one.scrollIntoView({ behavior: 'instant' })")
    expect(offer.get_by_role("link")).to_have_attribute(
        "href", f"{reader.base}{LESSON}?continue#takeaways"
    )
    tab.get_by_label("I have finished").check()
    expect(offer).to_contain_text("finished 1 of")
    expect(offer).not_to_contain_text("two steps")
    expect(mark_in_contents(home)).to_have_text("✓")


def test_a_checks_latest_verdict_is_kept(shared_reader):
    tab = shared_reader.tab
    cell = tab.locator('.runnable:has(.run-bar:not([data-checks=""]))').first
    name = cell.locator(".run-bar").get_attribute("data-checks").split()[0]
    own = f"from lib.labs.exercises import *\ncheck = exercises(Value('{name}', 1))\n"
    for value, count in ((1, 1), (2, 0), (1, 1)):
        run(cell, f"{own}{name} = {value}\ncheck('{name}')")
        expect(tab.locator(".lesson-progress")).to_contain_text(f"Checks: {count} of")
    tab.reload()
    expect(mark_in_contents(tab)).to_contain_text("1/")


def test_axe_finds_nothing_in_work_that_is_under_way(visit):
    reader = visit(LESSON, color_scheme="dark")
    tab = reader.tab
    tab.get_by_label("Your prediction").first.fill("up")
    tab.keyboard.press("Enter")
    option(tab.locator(".course-quiz fieldset").first, "right").check()
    expect(mark_in_contents(tab)).to_be_visible()
    parts = ".prediction, .beside-answer, .lesson-progress, .bd-docs-nav"
    assert Axe().run(tab, parts, {"preload": False}).response["violations"] == []
