"""Read a notebook's cells as data. Nothing is validated that grading does not need."""

import base64
import json
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

METADATA_KEY = "course_lab"
PICTURE = re.compile(
    r"data:image/(?:png|jpe?g|gif|webp|bmp|svg\+xml);base64,[A-Za-z0-9+/=]+"
)
# What is kept of the outputs, in characters: of a text, of a cell's, and of a notebook's.
MOST_PRINTED, MOST_CELL_OUTPUT, MOST_OUTPUT = 5000, 2**21, 2**23
LEFT_OUT = "[More output is left out here. It is in the student's file.]"
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")

# Students' code is parsed only in the sandbox. Out here, patterns have to do.
UNINDENTED = re.compile(r"^(?=[^\s#)\]}])", re.MULTILINE)
DEFINITION = re.compile(r"def +(\w+) *\(|(\w+) *=(?!=)")
FUNCTION = re.compile(r"def |\w+ *= *lambda\b")
IMPORT = re.compile(r"(from [\w.]+ )?import [\w.(]+(,| as |\s*$)", re.MULTILINE)
DOCSTRING_OR_COMMENT = re.compile(r'""".*?"""|#[^\n]*', re.DOTALL)
EMPTY_BODY = re.compile(
    r"(def [^\n]*:\s+(\.\.\.|pass|raise NotImplementedError(\(\))?)|\w+ *= *\.\.\.)\s*"
)
FIRST_FUNCTION = re.compile(r"^([ \t]*)def ", re.MULTILINE)


class Ungradable(Exception):
    """A submission needs a person to look at it. The message says why."""


@dataclass(frozen=True)
class Cell:
    """A cell's type and text, and whether the release locked it or left it for an answer."""

    kind: str
    source: str
    is_locked: bool = field(default=False, compare=False)
    is_for_answer: bool = field(default=False, compare=False)
    count: int | None = field(default=None, compare=False)
    """The execution count."""
    attachments: list[str] = field(default_factory=list, compare=False)
    """As data URIs."""
    outputs: list[str] = field(default_factory=list, compare=False)
    """As the student saved them: each is a picture's data URI, or text."""


@dataclass(frozen=True)
class Notebook:
    """The cells, and the lab and master that the notebook says it is from."""

    cells: list[Cell]
    lab: str = ""
    master: str = field(default="", compare=False)
    answers: list[str] = field(default_factory=list, compare=False)
    """The functions that the lab asks for."""

    @cached_property
    def code_cells(self) -> dict[int, Cell]:
        """The cells to run by number, with the code in text cells if an answer is found only there."""
        if not self.answers_in_text:
            return {i: cell for i, cell in enumerate(self.cells, 1) if cell.kind == "code"}
        cells = (replace(cell, kind="code", source=self._code(cell)) for cell in self.cells)
        return {
            i: new
            for i, (old, new) in enumerate(zip(self.cells, cells, strict=True), 1)
            if old.kind == "code" or new.source
        }

    @property
    def code(self) -> list[str]:
        """The text of the cells to run."""
        return [cell.source for cell in self.code_cells.values()]

    @cached_property
    def answers_in_text(self) -> list[str]:
        """The answers that are written in a Markdown or raw cell, and in no code cell."""
        texts = (_unquoted(cell.source) for cell in self.cells if cell.kind != "code")
        only_there = defined_in(texts) - self._defined
        return [name for name in self.answers if name in only_there]

    @property
    def is_attempted(self) -> bool:
        """Whether any answer has been filled in."""
        return bool(self.answers_in_text or self._defined & set(self.answers))

    @cached_property
    def _defined(self) -> set[str]:
        return defined_in(cell.source for cell in self.cells if cell.kind == "code")

    def _code(self, cell: Cell) -> str:
        if cell.kind == "code":  # without the blank functions that the text replaces
            blocks = _blocks(cell.source)
            return "".join(
                code for name, code in blocks if name not in self.answers_in_text
            )
        blocks = _blocks(_unquoted(cell.source))
        new = [
            code
            for name, code in blocks
            if IMPORT.match(code) or (name and name not in self._defined)
        ]
        return "".join(new) if any(code.startswith("def ") for code in new) else ""


def defined_in(sources: Iterable[str]) -> set[str]:
    """The names that this code seems to define at its top level, other than blank functions."""
    filled_in = map(without_blank_functions, sources)
    return {name for source in filled_in for name, _ in _blocks(source) if name}


def definitions_of(name: str, sources: Iterable[str]) -> list[str]:
    """The code that defines a name at the top level."""
    return [
        code.strip() for one in sources for found, code in _blocks(one) if found == name
    ]


def with_helpers(name: str, sources: Iterable[str], answers: Container[str]) -> list[str]:
    """A name's definitions, then those of the functions that it uses, other than `answers`."""
    blocks = [block for source in sources for block in _blocks(source)]
    unused = {one for one, code in blocks if FUNCTION.match(code) and one not in answers}
    definitions: dict[str, list[str]] = {}
    for one, code in blocks:
        definitions.setdefault(one, []).append(code.strip())
    shown = definitions.get(name, [])
    unused.discard(name)
    for code in shown:  # grows as helpers are found
        for helper in sorted(unused.intersection(re.findall(r"\w+", code))):
            unused.remove(helper)
            shown += definitions[helper]
    return shown


def without_blank_functions(source: str) -> str:
    """Code without the functions whose body is still `...`."""
    blocks = (code for _, code in _blocks(source))
    return "".join(
        code
        for code in blocks
        if not EMPTY_BODY.fullmatch(DOCSTRING_OR_COMMENT.sub("", code))
    )


def _blocks(source: str) -> Iterator[tuple[str, str]]:
    """Each unindented line with the lines that continue it, and the name that it defines."""
    for code in UNINDENTED.split(source):
        found = DEFINITION.match(code)
        yield (found[1] or found[2] if found else ""), code


def _unquoted(markdown: str) -> str:
    """Markdown with any indented code moved to the margin. Without a function it is empty."""
    found = FIRST_FUNCTION.search(markdown)
    if found is None:
        return ""
    return "".join(line.removeprefix(found[1]) for line in markdown.splitlines(True))


def parse_notebook(data: bytes, answers: Iterable[str] = ()) -> Notebook:
    """The notebook in a file's bytes. The `answers` are looked for in its text cells too."""
    try:
        stored = json.loads(data)
        cells = _within_limit([_cell(cell) for cell in stored["cells"]])
    except (ValueError, RecursionError) as error:
        cause = "it is empty" if not data.strip() else f"it is not valid JSON ({error})"
        raise Ungradable(f"not a readable notebook: {cause}") from None
    except (KeyError, TypeError, AttributeError):
        raise Ungradable("not a readable notebook: it has no list of cells") from None
    if strange := {cell.kind for cell in cells} - {"code", "markdown", "raw"}:
        raise Ungradable(
            f"not a readable notebook: a cell has the type {min(strange)[:20]!r}"
        )
    lab, master = (
        str(_entry(stored, "metadata", METADATA_KEY, key) or "")
        for key in ("lab", "master")
    )
    return Notebook(cells, lab[:50], master[:100], list(answers))


def _cell(stored: dict[str, Any]) -> Cell:
    count = stored.get("execution_count")
    return Cell(
        str(stored["cell_type"]),
        "".join(stored.get("source") or ""),
        _entry(stored, "metadata", "editable") is False,
        "otter_answer_cell" in str(_entry(stored, "metadata", "tags")),
        count if isinstance(count, int) else None,
        [
            f"data:{kind};base64,{''.join(''.join(data).split())}"
            for attachment in (stored.get("attachments") or {}).values()
            for kind, data in attachment.items()
        ],
        _outputs(stored.get("outputs")),
    )


def _outputs(stored: Any) -> list[str]:
    """They earn no marks by themselves, so damaged ones do not make the notebook unreadable."""
    kept, room = list[str](), MOST_CELL_OUTPUT
    for output in stored if isinstance(stored, list) else []:
        shown = _output(output)
        if (room := room - max(len(shown), 50_000)) < 0:
            return [*kept, LEFT_OUT]
        kept += [shown] if shown.strip() else []
    return kept


def _output(stored: Any) -> str:
    def text(*keys: str) -> str:
        value = _entry(stored, *keys) or ""
        return "".join(map(str, value)) if isinstance(value, list) else str(value)

    pictures = {f"image/{kind}": text("data", f"image/{kind}") for kind in ("png", "jpeg")}
    drawing = text("data", "image/svg+xml").encode(errors="replace")
    pictures["image/svg+xml"] = base64.b64encode(drawing).decode()
    for kind, data in pictures.items():
        if PICTURE.fullmatch(picture := f"data:{kind};base64,{''.join(data.split())}"):
            return picture
    error = text("ename") and f"{text('ename')}: {text('evalue')}"
    printed = text("text") or text("data", "text/plain") or error
    ending = f"\n{LEFT_OUT}" if len(printed) > MOST_PRINTED else ""
    return COLOUR_CODE.sub("", printed[:MOST_PRINTED]).rstrip() + ending


def _within_limit(cells: list[Cell]) -> list[Cell]:
    """The outputs of answers have the first claim to the room."""
    room = MOST_OUTPUT
    for i in sorted(range(len(cells)), key=lambda i: not cells[i].is_for_answer):
        if (size := sum(map(len, cells[i].outputs))) > room:
            cells[i] = replace(cells[i], outputs=[LEFT_OUT])
        else:
            room -= size
    return cells


def _entry(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
