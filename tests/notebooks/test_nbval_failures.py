"""The notebooks are regression tests only if these changes make them fail."""

import shutil

import pytest

from tests.support import ROOT

PAGE = "chapters/two-steps.ipynb"


@pytest.fixture
def course(scratch):
    shutil.copy(ROOT / "chapters/kmeans/two-steps.ipynb", scratch.root / PAGE)
    return scratch


def failure(course, *options, **variables):
    result = course.run("pytest", "-x", "--color=no", *options, **variables)
    assert result.returncode == 1, result.stdout
    return result.stdout


def test_the_untouched_page_passes(course):
    assert " passed" in course.succeed("pytest", PAGE)


def test_a_changed_algorithm_fails(course):
    course.replace("lib/kmeans/lloyd.py", "X[errors.argmax()]", "X[errors.argsort()[-9]]")
    assert "Cell outputs differ" in failure(course, PAGE)


def test_changed_plotted_data_fails_though_the_caption_is_the_same(course):
    course.replace("lib/figures/kmeans.py", "ax.plot(*path.T,", "ax.plot(*(1.01 * path.T),")
    assert "mismatch 'text/x-figure-summary'" in failure(course, PAGE)


def test_a_live_figure_that_a_later_cell_changes_fails(scratch):
    shutil.copytree(ROOT / "tests/notebooks", scratch.root / "tests/notebooks")
    figure = "from lib.widgets import Slider, explore\nslope = 1\n"
    figure += (
        "def line(ax, height):\n    ax.plot([0, height * slope])\n    return 'A line.'\n"
    )
    figure += "explore(line, height=Slider('height', [1, 2, 3]))"
    page = scratch.write("chapters/new", "# New", figure, "slope = 2")
    scratch.succeed("course", "refresh", page)
    assert "A later cell changes a variable" in failure(scratch, page)


def test_a_listing_must_run_inside_its_fit(scratch):
    shutil.copytree(ROOT / "tests/notebooks", scratch.root / "tests/notebooks")
    page = scratch.write(
        "chapters/new",
        "# New",
        "from lib.kmeans import assign, update\nfrom lib.widgets import source",
        "source(assign, update)",
        "labels = assign([[0], [1]], [[0]])",
    )
    scratch.succeed("course", "refresh", page)
    report = failure(scratch, page)
    assert "lloyd does not run the listed assign" in report
    assert "update is listed, but never runs" in report


def test_a_notebook_without_outputs_is_refused_until_it_is_refreshed(scratch):
    page = scratch.write("chapters/new", "# New", "print(6 * 7)")
    assert "no stored outputs" in failure(scratch, page)
    scratch.succeed("course", "refresh", page)
    scratch.succeed("pytest", page)
    stored = page.read_bytes()
    scratch.succeed("course", "refresh")
    assert page.read_bytes() == stored


@pytest.mark.parametrize(
    ("marker", "message"),
    [
        ("NBVAL_IGNORE_OUTPUT", "must be checked"),
        ("NBVAL_SKIP", "skipped test is a failure"),
    ],
)
def test_a_cell_cannot_opt_out(scratch, marker, message):
    page = scratch.write("chapters/new", "# New", f"# {marker}\nprint(1)")
    scratch.succeed("course", "refresh", page)
    assert message in failure(scratch, page, CI="true")


@pytest.mark.parametrize(
    ("code", "message"),
    [("1 / 0", "ZeroDivisionError"), ("import pandas\npandas.DataFrame([1])", "text/html")],
)
def test_a_failed_refresh_leaves_the_notebook_alone(scratch, code, message):
    page = scratch.write("chapters/new", "# New", code)
    before = page.read_bytes()
    result = scratch.run("course", "refresh", page)
    assert result.returncode == 1 and message in result.stdout
    assert page.read_bytes() == before
