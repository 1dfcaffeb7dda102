"""Giving a lecture: by a clicker, and from the speaker's window."""

import re
from itertools import pairwise

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect
from pypdf import PdfReader

from course.book import Book
from course.errors import CourseError
from course.handouts.slides import write_decks
from course.site.serving import start_server
from tests.site.visit import Visit
from tests.support import BOOK, LESSONS, Scratch

FIGURE = """
from lib.widgets import *
total = -2.345
def line(ax, n, sign):
    ax.plot([0, sign * n])
    return f"Up to {sign * n}."
explore(line, n=Steps("n", range(1, 5), default=4, seconds=0.2), sign=Choice("sign", [1, -1]))
"""
PLAYGROUND = """
def centre(panel, points):
    panel.axes((0, 10), (0, 10))
    panel.points(points)
    return f"The mean is {points[:, 0].mean():.1f}."
playground(centre, "Drag.", points=Handles([[1, 1], [3, 3]], "point"))
"""
SLIDES = """# Lines

<!-- slide: Guess
[next cell]
[at 1 | 1]
**Predict:** how far?
[at 3 | -1]
It is {{ total:.1f }}.
[notes]
SECRET $x$.
-->

<!-- slide: Again
**Predict:** and now?
[same cell]
-->

<!-- slide: Drag
[next cell]
-->"""
QUIZ = 'quiz(Question("Which?", wrong("This", "SECRET no."), right("That", "SECRET yes.")))'
EXERCISE = "Add.\n\n<details>\n<summary>Solution</summary>\n\nSECRET sum.\n\n</details>"
SEEN = """async () => {
    const slide = Reveal.getCurrentSlide();
    while (slide.querySelector("[data-sign^=Loading]")) await new Promise(requestAnimationFrame);
    const shown = (part) => [...slide.querySelectorAll(part)]
        .filter((one) => one.checkVisibility({visibilityProperty: true}));
    return {
        words: shown("h2, .words, .listing, figcaption > span, legend, .feedback")
            .map((one) => one.textContent.trim()).filter(Boolean),
        pictures: shown("img").map((image) => image.src),
        inputs: shown("input").map((input) => input.type === "radio" ? input.checked : input.value),
    };
}"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Scratch(tmp_path_factory.mktemp("lectures") / "course")
    shown = [
        new_code_cell(code, metadata={"tags": ["remove-input", "slide"]})
        for code in (FIGURE, PLAYGROUND, QUIZ)
    ]
    cells = [new_markdown_cell(SLIDES), *shown, new_markdown_cell(EXERCISE)]
    nbformat.write(new_notebook(cells=cells), course.write("chapters/lines", ""))
    course.write("chapters/other", "# Other\n\n<!-- slide: More\nWords.\n-->")
    course.succeed("course", "slides")
    return course


@pytest.fixture(scope="module")
def addresses(course):
    server = start_server(course.root / "_build")
    yield {
        "served": f"http://127.0.0.1:{server.server_port}/slides/",
        "from disk": (course.root / "_build/slides").as_uri() + "/",
    }
    server.shutdown()


@pytest.fixture
def project(browser):
    visits = []

    def open_deck(base, name="lines.html"):
        visits.append(visit := Visit(browser, base, name))
        visit.tab.evaluate("deckReady")
        return visit.tab

    yield open_deck
    for visit in visits:
        visit.tab.context.close()
        assert visit.problems == []


def press(tab, key, times=1):
    for _ in range(times):
        tab.keyboard.press(key)
    return tab.evaluate(SEEN)


def there_and_back(tab):
    """What is seen at each press of Page Down. Page Up must show the same."""
    seen = [tab.evaluate(SEEN)]
    while not tab.evaluate("Reveal.isLastSlide() && !Reveal.availableFragments().next"):
        seen.append(press(tab, "PageDown"))
    assert [press(tab, "PageUp") for _ in seen[1:]] == seen[-2::-1]
    return seen


def speaker_of(tab):
    with tab.expect_popup() as opened:
        tab.keyboard.press("s")
    opened.value.wait_for_selector(".spoken", state="attached")
    return opened.value


def test_page_down_reaches_every_step_and_none_early(project, addresses):
    tab = project(addresses["from disk"])
    seen = there_and_back(tab)
    again = ["Again", "Predict: and now?"]
    assert [one["words"] for one in seen] == [
        ["Lines"],
        ["Guess", "Up to 1.", "Predict: how far?"],
        ["Guess", "Up to -3.", "Predict: how far?", "It is −2.3."],
        again,
        *([*again, f"Up to {n}."] for n in (1, 2, 3, 4, -4)),
        ["Drag", "The mean is 2.0."],
        ["Lines", "1. Which?"],
        ["Lines", "1. Which?", "Right. SECRET yes."],
    ]
    assert seen[3]["pictures"] == [] and len({one["pictures"][0] for one in seen[4:9]}) == 5
    press(tab, "PageDown", 6)
    tab.reload()
    tab.evaluate("deckReady")
    assert [tab.evaluate(SEEN), press(tab, "PageUp")] == [seen[6], seen[5]]
    press(tab, "End")
    tab.evaluate("Reveal.slide(1)")  # as the overview does
    assert tab.evaluate(SEEN) == seen[1]


def test_a_lesson_of_the_book_is_given_by_page_down_alone(project, tmp_path):
    _, deck = write_decks(BOOK, tmp_path, [str(LESSONS[min(2, len(LESSONS) - 1)])])
    tab = project(tmp_path.as_uri() + "/", deck.name)
    seen = there_and_back(tab)
    assert all(before != after for before, after in pairwise(seen))
    assert len(seen) == tab.locator(".step").count()
    answered = [one for one in seen if one["words"][-1].startswith("Right.")]
    assert len(answered) == tab.locator("fieldset").count() >= 3


@pytest.mark.parametrize("how", ["served", "from disk"])
def test_the_speakers_window_and_the_projector_agree(project, addresses, how):
    projector = project(addresses[how])
    speaker = speaker_of(projector)

    def both_show(text):
        for window in (projector, speaker):
            expect(window.locator(".present .content").get_by_text(text)).to_be_visible()
        assert projector.evaluate(SEEN) == speaker.evaluate(SEEN)

    press(speaker, "PageDown")
    both_show("Up to 1.")
    expect(speaker.locator(".spoken:has(mjx-container)")).to_contain_text("SECRET")
    preview = speaker.frame_locator("iframe").locator("section.present")
    expect(preview.get_by_text("It is")).to_be_visible()
    for one, other in [(speaker, projector), (projector, speaker)]:
        slide = one.locator("section.present")
        slide.get_by_role("slider").fill("1")
        both_show("Up to 2.")
        slide.get_by_role("radio").last.check()
        both_show("Up to -2.")
        slide.get_by_role("button", name="Play").click()
        both_show("Up to -4.")
        other.locator("section.present").get_by_role("radio").first.check()
        both_show("Up to 4.")

    projector.reload()
    both_show("Up to 1.")
    speaker.reload()
    both_show("Up to 1.")
    speaker.wait_for_selector(".spoken")
    press(speaker, "End")
    speaker.locator(".present .content").get_by_text("This").click()
    both_show("SECRET no.")
    expect(speaker.locator(".spoken")).to_contain_text(re.compile("^B. Right. SECRET yes."))
    press(projector, "PageDown")
    both_show("SECRET yes.")
    projector.goto(addresses[how] + "other.html#/1")
    both_show("Words.")


def test_a_served_playground_follows_the_speaker(project, addresses):
    projector = project(addresses["served"], "lines.html#/3")
    speaker = speaker_of(projector)
    speaker.locator("section.present .handle").first.press("Shift+ArrowRight")
    for window in (speaker, projector):
        expect(window.locator("section.present .caption")).to_have_text("The mean is 2.5.")


def test_a_copy_without_solutions_has_them_in_no_file(course, browser):
    course.succeed("course", "slides", "lines", "--no-solutions", "--handout")
    course.succeed("course", "pdf", "lines", "--no-solutions")
    folder = course.root / "_build/slides-lines-no-solutions"
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert not [path for path in files if b"SECRET" in path.read_bytes()]
    assert {path.name for path in folder.glob("*.html")} == {"index.html", "lines.html"}
    deck = (folder / "lines.html").read_text("utf-8")
    assert "Which?" in deck and not re.search(
        r'class="(feedback|notes)| checked[^>]*question', deck
    )
    handout, page = (
        re.sub(r"\s+", " ", " ".join(one.extract_text() for one in PdfReader(path).pages))
        for path in (folder / "lines.pdf", folder.parent / "course-lines-no-solutions.pdf")
    )
    assert "Which?" in handout and "Which?" in page and "SECRET" not in handout + page
    assert "It is" in handout and "It is" not in page and "Other" not in page
    assert len(PdfReader(folder / "lines.pdf").pages) == 3


def test_only_a_new_field_runs_the_page(course, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(course.root)

    def deck_with(old, new):
        course.replace("chapters/lines.ipynb", old, new)
        try:
            return write_decks(Book(course.root), tmp_path, ["lines"])[1].read_text("utf-8")
        finally:
            course.replace("chapters/lines.ipynb", new, old)

    assert "We get −2.3." in deck_with("It is", "We get")
    assert "ran" not in capsys.readouterr().out
    with pytest.raises(
        CourseError, match=r'lines.ipynb: slide "Guess": {{ totl }} failed. NameE'
    ):
        deck_with("{{ total:.1f }}", "{{ totl }}")
