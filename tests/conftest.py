import shutil

import pytest
from hypothesis import settings

from course.handouts.chromium import find_chromium
from tests.support import Scratch

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
settings.load_profile("seeded")


@pytest.fixture
def scratch(tmp_path):
    """A small course with a copy of lib, free to be edited."""
    return Scratch(tmp_path / "course")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # The shell is Chromium without its window, and takes a fifth less processor time.
        path = shutil.which("chromium-headless-shell") or find_chromium(playwright)
        if path is None:
            pytest.skip("Chromium is not installed")
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()
