"""Split a notebook into statements, each with the global names that it sets and uses.

This parses students' code, so it runs inside the sandbox.
"""

import __future__

import ast
import codeop
import dis
import linecache
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType

# Magics that only wrap ordinary code, which still has to run.
WRAPPING_CELL = re.compile(r"\A\s*%%(time|capture|prun)\b.*")
WRAPPING_LINE = re.compile(r"^([ \t]*(?:[\w, ]+= *)?)%time[ \t]+", re.MULTILINE)
STATEMENT_START = re.compile(
    r"^(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)", re.MULTILINE
)
BLANK_LINE = re.compile(
    r"pass|(return )?\.\.\.|raise NotImplementedError.*|['\"].*", re.DOTALL
)
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True, eq=False)
class Statement:
    """One top-level statement, with the global names that it sets and uses."""

    place: str
    code: CodeType
    node: ast.stmt
    binds: frozenset[str]
    uses: frozenset[str]
    """Including those used or set by the functions that it defines."""
    binds_when_called: frozenset[str]
    imports: frozenset[str]

    @property
    def defines(self) -> bool:
        """Whether it only gives a name to a function, a module or a constant."""
        if isinstance(self.node, ast.Assign | ast.AnnAssign):
            return isinstance(self.node.value, ast.Constant | ast.Lambda)
        return isinstance(self.node, ast.FunctionDef | ast.Import | ast.ImportFrom)

    def is_blank(self) -> bool:
        """Whether it defines a function that is still to be filled in."""
        return isinstance(self.node, ast.FunctionDef) and all(
            BLANK_LINE.fullmatch(ast.unparse(line)) for line in self.node.body
        )

    def answers(self, name: str) -> bool:
        """Whether it may be the student's own answer: neither a blank, an import nor a loop."""
        if name not in self.binds or self.is_blank():
            return False
        return isinstance(self.node, ast.Assign | ast.AnnAssign) or any(
            isinstance(part, ast.FunctionDef) and part.name == name
            for part in ast.walk(self.node)
        )


@dataclass(frozen=True)
class Unreadable:
    """Some lines that are not valid Python."""

    place: str
    source: str
    error: str


class _WithoutShell(ast.NodeTransformer):
    """IPython turns magics and shell commands into `get_ipython().…(…)`; they become None."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if ast.unparse(node.func).startswith("get_ipython()."):
            return ast.Constant(None)
        return self.generic_visit(node)


def without_magics(source: str) -> str:
    """A cell as plain Python."""
    with suppress(SyntaxError):
        ast.parse(source)
        return source
    from IPython.core.inputtransformer2 import TransformerManager

    unwrapped = WRAPPING_LINE.sub(r"\1", WRAPPING_CELL.sub("", source.lstrip("\ufeff")))
    return ast.unparse(
        _WithoutShell().visit(ast.parse(TransformerManager().transform_cell(unwrapped)))
    )


def split(cells: Mapping[str, str]) -> tuple[list[Statement], list[Unreadable]]:
    """The statements of these named cells. An error takes only its own statement with it."""
    statements, unreadable = [], []
    for place, cell in cells.items():
        try:
            source = without_magics(cell)
        except UNPARSABLE:
            source, lost = _recovered(place, cell)
            unreadable += lost
        linecache.cache[place] = len(source), None, source.splitlines(True), place
        for node in ast.parse(source).body:
            try:
                statements.append(_statement(place, node))
            except UNPARSABLE as error:
                text = ast.get_source_segment(source, node) or ""
                unreadable.append(Unreadable(place, text, _described(error)))
    return statements, unreadable


def _recovered(place: str, cell: str) -> tuple[str, list[Unreadable]]:
    """The parts of a cell that parse, and the rest. A part starts at an unindented line."""
    parts, kept, lost = STATEMENT_START.split(cell), [], []
    start = line = 0
    while start < len(parts):
        end = start + 1
        while end < len(parts) and _is_unfinished("".join(parts[start:end])):
            end += 1
        source = "".join(parts[start:end])
        try:
            kept.append(without_magics(source))
        except UNPARSABLE as error:
            kept.append(_finished_above(source, error))
            end = end if kept[-1] else start + 1
            lost.append(Unreadable(place, parts[start], _described(error, line)))
        line += sum(part.count("\n") for part in parts[start:end])
        start = end
    return "\n".join(kept), lost


def _is_unfinished(source: str) -> bool:
    """True inside brackets or a long string, and after a decorator."""
    try:
        return codeop.compile_command(source, symbol="exec") is None
    except UNPARSABLE:
        return False


def _finished_above(source: str, error: Exception) -> str:
    """The lines above the error, unless they are only the start of a function or a block."""
    lines = source.splitlines(True)[: (getattr(error, "lineno", None) or 1) - 1]
    with suppress(*UNPARSABLE):
        above = without_magics("".join(lines))
        match ast.parse(above).body:
            case [ast.FunctionDef(body=[*_, ast.Return()])]:
                return above
            case [statement] if not hasattr(statement, "body"):
                return above
    return ""


def _described(error: Exception, lines_above: int = 0) -> str:
    if isinstance(error, SyntaxError) and error.lineno:
        return f"{type(error).__name__}: {error.msg} (line {lines_above + error.lineno})"
    return f"{type(error).__name__}: {error}"


def _statement(place: str, node: ast.stmt) -> Statement:
    code = compile(
        ast.Module([node], []), place, "exec", __future__.annotations.compiler_flag
    )
    binds = _names([code], "STORE_NAME", "STORE_GLOBAL")
    if any(isinstance(part, ast.alias) and part.name == "*" for part in ast.walk(node)):
        binds |= {"*"}
    inner = list(_nested(code))
    later = _names(inner, "STORE_GLOBAL")
    uses = _names([code, *inner], "LOAD_NAME", "LOAD_GLOBAL") | later
    imports = _names([code, *inner], "IMPORT_NAME")
    return Statement(place, code, node, binds, uses, later, imports)


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def _names(codes: list[CodeType], *operations: str) -> frozenset[str]:
    return frozenset(
        step.argval
        for code in codes
        for step in dis.get_instructions(code)
        if step.opname in operations
    )
