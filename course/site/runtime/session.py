"""Run a page's cells in one namespace, each after whatever it needs.

All state follows from the cells' text, so a session that is ended loses nothing.
"""

import io
import json
import pkgutil
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import reduce
from typing import Any

from course.site.runtime.needs import Step, needed, steps_of
from course.site.runtime.statements import FILE_PREFIX, Statement, statements_of

MOST_CHARACTERS = 20_000
IN_THE_BROWSER = {"course", "lib", "numpy", *sys.stdlib_module_names}
PACKAGE_NAMES = {"sklearn": "scikit-learn", "scipy": "SciPy", "PIL": "Pillow"}
ONLY_NUMPY = (
    "Python in the browser has only NumPy and the course's lib. To use other packages, "
    "download the notebook and run it in Jupyter.\n"
)

Show = Callable[[str, str], None]
"""Takes a kind of output (text, note or error) and its text."""


class Session:
    """A page's variables, and the statement that made each of them."""

    def __init__(self, show: Show) -> None:
        self.show = show
        self.namespace: dict[str, Any] = {"__name__": "__main__", "display": self.display}
        self.versions: dict[str, int] = {}
        self.origins: dict[str, str] = {}
        self.displayed = _Limited(show)

    def display(self, *values: Any) -> None:
        """Show values as text, even after the cell has printed too much."""
        for text in map(repr, values):
            self.displayed.write(f"{text}\n")
            if (
                "ModuleNotFoundError" in text
            ):  # `check` caught it, and called the answer wrong
                self.show("note", ONLY_NUMPY)

    def run(self, cells: list[str], index: int) -> str:
        """Run one cell. Returns why it, or something that it needs, failed; or else ""."""
        self.displayed = _Limited(self.show)
        try:
            own = statements_of(cells[index])
        except (SyntaxError, ValueError, RecursionError) as error:
            return self._report(error)
        parsed = [_valid_statements(cell) for cell in cells]
        if None in parsed[:index]:
            self.show("note", "A cell above has a syntax error, so it was left out.\n")
        self._forget_all_but({one.text for cell in parsed for one in cell or ()})
        above = [one for cell in parsed[:index] for one in cell or ()]
        steps = steps_of([*above, *own])
        failure = self._prepare(steps[: len(above)], steps[len(above) :])
        printed = _Limited(self.show)
        try:
            with redirect_stdout(printed), redirect_stderr(printed):
                values = [self._execute(step) for step in steps[len(above) :]]
                if (
                    values
                    and values[-1] is not None
                    and not cells[index].rstrip().endswith(";")
                ):
                    self.display(values[-1])
        except BaseException as error:
            return failure or self._report(error)
        return failure

    def call(self, target: str, arguments: list[Any]) -> Any:
        """Call "module:function", or "variable.method" of the page. What it prints is dropped."""
        if ":" in target:
            function = pkgutil.resolve_name(target)
        else:
            name, *attributes = target.split(".")
            function = reduce(getattr, attributes, self.namespace[name])
        with redirect_stdout(_Limited(lambda kind, text: None)):
            return function(*arguments)

    def answer(self, request: str) -> str:
        """The JSON reply to the JSON request [method, arguments]."""
        method, arguments = json.loads(request)
        try:
            value = getattr(self, method)(*arguments)
            return json.dumps({"value": value}, default=_as_list, allow_nan=False)
        except BaseException as error:
            return json.dumps({"error": _explained(error)})

    def _prepare(self, above: list[Step], cell: list[Step]) -> str:
        """As in grading, a statement that fails does not stop those after it."""
        failure, unseen = "", _Limited(lambda kind, text: None)
        for step, names in needed(above, cell):
            version = self._version(step)
            if names and all(self.versions.get(name) == version for name in names):
                continue
            try:
                with redirect_stdout(unseen), redirect_stderr(unseen):
                    self._execute(step)
            except BaseException as error:
                if not failure:
                    self.show("note", "This cell needs a line above it, which failed:\n")
                    failure = self._report(error)
        return failure

    def _execute(self, step: Step) -> Any:
        version = self._version(step)
        for name in step.writes:
            self.versions.pop(name, None)
        self.origins.update(dict.fromkeys(step.statement.binds, step.statement.text))
        value = eval(step.statement.code, self.namespace)
        self.versions.update(dict.fromkeys(step.writes, version))
        return value

    def _version(self, step: Step) -> int:
        """Equal for two runs of one statement on the same inputs."""
        return hash((step.statement.text, *map(self.versions.get, sorted(step.reads))))

    def _forget_all_but(self, statements: set[str]) -> None:
        """A function that was deleted from the page must not go on passing its check."""
        for name, origin in list(self.origins.items()):
            if origin not in statements:
                for known in (self.namespace, self.versions, self.origins):
                    known.pop(name, None)

    def _report(self, error: BaseException) -> str:
        self.show("error", _explained(error)[:MOST_CHARACTERS])
        return _missing_package(error) or type(error).__name__


class _Limited(io.TextIOBase):
    def __init__(self, show: Show) -> None:
        self.show, self.room = show, MOST_CHARACTERS

    def write(self, text: str) -> int:
        if self.room >= 0:
            self.show("text", text[: self.room])
            self.room -= len(text)
            if self.room < 0:
                cut = f"Only the first {MOST_CHARACTERS:,} characters of output are shown."
                self.show("note", f"\n{cut}\n")
        return len(text)


def _valid_statements(cell: str) -> list[Statement] | None:
    with suppress(SyntaxError, ValueError, RecursionError):
        return statements_of(cell)
    return None


def _missing_package(error: BaseException) -> str:
    if not isinstance(error, ImportError) or not error.name:
        return ""
    package = error.name.partition(".")[0]
    is_here = package in IN_THE_BROWSER
    return "" if is_here else f"needs {PACKAGE_NAMES.get(package, package)}"


def _explained(error: BaseException) -> str:
    """The error, and the last few lines of the page's own code that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename.startswith(FILE_PREFIX)][-4:]
    lines = [
        f"Line {frame.lineno} in {frame.name}: {frame.line}\n".replace(
            " in <module>", "", 1
        )
        for frame in own
    ]
    described = traceback.format_exception_only(error)
    if isinstance(error, SyntaxError) and error.lineno:
        described[0] = f"Line {error.lineno}:\n"
    if need := _missing_package(error):
        described = [f"ModuleNotFoundError: this code {need}. {ONLY_NUMPY}"]
    return "".join(lines + described)


def _as_list(value: Any) -> Any:
    return value.tolist()
