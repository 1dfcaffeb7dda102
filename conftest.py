"""Rules for the whole test run, notebooks included."""

import importlib.util
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent

if (ROOT / "tests/notebooks").is_dir():  # the students' copy has no tests but its pages
    pytest_plugins = ["tests.notebooks.after_the_page"]

# Kernels inherit these: this checkout's lib, and one thread each since workers fill the cores.
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(ROOT), os.getenv("PYTHONPATH")])
)
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
# Where the course is published must not change what the tests find.
for variable in ("COURSE_REPOSITORY", "COURSE_BRANCH", "COURSE_JUPYTERHUB", "COURSE_SITE"):
    os.environ.pop(variable, None)


def pytest_ignore_collect(collection_path, config):
    """A page that `_toc.yml` does not list, or a private master, is tested only when it is named."""
    if collection_path.suffix != ".ipynb" or all(".ipynb" in name for name in config.args):
        return None
    from course.book import Book  # which TensorFlow's environment cannot import

    if collection_path.parent == ROOT / "instructor":
        collection_path = ROOT / "chapters" / collection_path.stem / "lab.ipynb"
    return collection_path not in Book(ROOT).listed_files() or None


def pytest_collection_modifyitems(config, items):
    """Cells that need TensorFlow belong to `make test-tensorflow`."""
    if importlib.util.find_spec("tensorflow") is None:
        elsewhere = [item for item in items if "needs-tensorflow" in _tags(item)]
        items[:] = [item for item in items if item not in elsewhere]
        config.hook.pytest_deselected(items=elsewhere)


def pytest_runtest_call(item):
    """nbval would pass a cell that was never run, or that opts out, without comparing anything."""
    if not hasattr(item, "cell"):
        return
    if item.cell.execution_count is None:
        pytest.fail(f"This cell has no stored outputs. Run: course refresh {item.path}")
    if not item.options["check"]:
        pytest.fail(
            "Every cell's output must be checked: no lax mode, and no ignore markers."
        )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _refuse_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _refuse_skip((yield))


def _refuse_skip(report):
    if report.skipped and os.getenv("CI"):
        report.outcome = "failed"
        report.longrepr = f"Under CI a skipped test is a failure: {report.longrepr}"
    return report


def _tags(item):
    return item.cell.metadata.get("tags", []) if hasattr(item, "cell") else []
