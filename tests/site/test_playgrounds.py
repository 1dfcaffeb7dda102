"""Every playground, dragged as a reader would, on Python in the browser."""

import pytest
from playwright.sync_api import expect

from course.book import code_cells, read_notebook
from lib.widgets.output import SUMMARY_TYPE
from tests.site.visit import PHONE
from tests.support import BOOK

STARTING = 180_000  # milliseconds for Python to start on a busy machine


def stored_captions(page):
    """The first caption of each playground, as nbval holds it."""
    cells = [
        cell for cell in code_cells(read_notebook(page)) if "\nplayground(" in cell.source
    ]
    return [cell.outputs[-1].data[SUMMARY_TYPE].partition("\n")[0] for cell in cells]


PAGES = [page for page in BOOK.pages() if stored_captions(page)]


def settle(figure):
    expect(figure).to_have_attribute("aria-busy", "false", timeout=STARTING)
    assert figure.locator(".status").text_content() == ""
    return figure.locator(".caption").text_content(), figure.locator(".panels").inner_html()


def place(figure, x, y):
    figure.locator(".plane").scroll_into_view_if_needed()
    box = figure.locator(".plane").bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def middle(handle):
    handle.scroll_into_view_if_needed()
    box = handle.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_there_are_playgrounds_in_every_part():
    assert BOOK.root / "index.ipynb" in PAGES
    for lab in BOOK.root.glob("chapters/*/lab.ipynb"):
        assert lab in PAGES and len([p for p in PAGES if p.parent == lab.parent]) >= 3


@pytest.mark.parametrize("page", PAGES, ids=BOOK.name)
def test_a_drag_redraws_and_reset_gives_the_stored_caption(page, visit):
    reader = visit(page)
    tab = reader.tab
    expect(tab.locator(".handle").first).to_be_attached()
    assert not [url for url in reader.requested if "/_python/" in url]
    for figure, stored in zip(
        tab.locator(".playground").all(), stored_captions(page), strict=True
    ):
        before = figure.locator(".picture").first.inner_html()
        target = place(figure, 0.45, 0.15)
        tab.mouse.move(*middle(figure.locator(".handle").last))
        tab.mouse.down()
        tab.mouse.move(*target, steps=4)
        tab.mouse.up()
        caption, _ = settle(figure)
        assert "could not be drawn" not in caption
        assert figure.locator(".picture").first.inner_html() != before
        figure.get_by_role("button", name="Reset").click()
        expect(figure.locator(".caption")).to_have_text(stored)
        settle(figure)


def test_a_sign_stays_on_the_picture_until_python_has_started(visit):
    tab, held = visit("index.html").tab, []
    tab.route("**/_python/manifest.json", lambda route: held.append(route))
    figure = tab.locator(".playground")
    for _ in range(2):
        figure.locator(".handle").first.press("ArrowUp")
        expect(figure.locator(".panel .starting")).to_contain_text("Python")
    expect(figure.locator(".starting")).to_be_in_viewport()
    while not held:
        tab.wait_for_timeout(50)
    held[0].continue_()
    settle(figure)
    expect(figure.locator(".starting")).to_have_count(0)


def test_points_are_moved_added_and_removed_by_keyboard_and_by_touch(visit):
    tab = visit("index.html", **PHONE).tab
    figure = tab.locator(".playground")
    handles, caption = figure.locator(".handle"), figure.locator(".caption")
    expect(handles).to_have_count(36)
    assert figure.locator('.handle[tabindex="0"]').count() == 1
    first = caption.text_content()
    handles.first.press("Shift+ArrowUp")
    assert settle(figure)[0] != first
    for key, count in [("a", 37), ("n", 37), ("Delete", 36), ("Delete", 35)]:
        tab.keyboard.press(key)
        expect(caption).to_contain_text(f"{count} points")

    for tool, count in [("Add point", 36), ("Remove", 35)]:
        figure.get_by_label(tool, exact=True).tap()
        tab.touchscreen.tap(*place(figure, 0.95, 0.05))
        expect(caption).to_contain_text(f"{count} points")
    figure.get_by_label("Move", exact=True).tap()
    before, touch = settle(figure)[0], tab.context.new_cdp_session(tab)
    end, start = place(figure, 0.5, 0.5), middle(handles.first)
    scrolled = tab.evaluate("scrollY")
    for kind, points in [("Start", [start]), ("Move", [end]), ("End", [])]:
        fingers = [{"x": x, "y": y} for x, y in points]
        touch.send(
            "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers}
        )
    expect(caption).not_to_have_text(before)
    assert tab.evaluate("scrollY") == scrolled
