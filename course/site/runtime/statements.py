"""Split a cell into top-level statements, and find the global names that each reads and writes."""

import ast
import copy
import dis
import linecache
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

FILE_PREFIX = "<cell "
COMPREHENSIONS = {"<listcomp>", "<setcomp>", "<dictcomp>"}
DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef


@dataclass(frozen=True, eq=False)
class Statement:
    """A compiled statement. If it is an expression, evaluating `code` gives its value."""

    node: ast.stmt
    text: str
    code: CodeType
    binds: frozenset[str]
    reads: frozenset[str]
    reads_when_called: frozenset[str]
    """What the functions that it defines read."""
    changes: frozenset[str]
    """Objects that it, or a function that it defines, may change in place."""
    calls: frozenset[str]
    passes: frozenset[tuple[str, str]]
    """(function, argument) for calls whose result is unused, and which must have some other effect."""


@lru_cache(maxsize=512)
def statements_of(source: str) -> list[Statement]:
    """A cell's statements. IPython's `%` and `!` lines are skipped."""
    file = f"{FILE_PREFIX}{hash(source)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    try:
        tree = ast.parse(source, file)
    except SyntaxError:
        tree = ast.parse(re.sub(r"(?m)^([ \t]*)[%!][%a-z].*", r"\1pass", source), file)
    return [_describe(node, file) for whole in tree.body for node in _split(whole)]


def _split(node: ast.stmt) -> Sequence[ast.stmt]:
    """An import for each name, so that one name does not bring in the packages of the others."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return [node]
    parts = [copy.copy(node) for _ in node.names]
    for part, name in zip(parts, node.names, strict=True):
        part.names = [name]
    return parts


def _describe(node: ast.stmt, file: str) -> Statement:
    if isinstance(node, ast.Expr):
        code = compile(ast.Expression(node.value), file, "eval")
    else:
        code = compile(ast.Module([node], []), file, "exec")
    binds: set[str] = set()
    reads: set[str] = set()
    for step in dis.get_instructions(code):
        if step.opname in ("STORE_NAME", "STORE_GLOBAL", "DELETE_NAME"):
            binds.add(step.argval)
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in binds:
            reads.add(step.argval)
    later: set[str] = set()
    for inner in _nested(code):
        steps = dis.get_instructions(inner)
        names = {s.argval for s in steps if s.opname in ("LOAD_NAME", "LOAD_GLOBAL")}
        if not isinstance(node, DEFINITIONS):
            reads |= names - binds
        if isinstance(node, DEFINITIONS) or inner.co_name not in COMPREHENSIONS:
            later |= names
    if isinstance(node, ast.If | ast.Try | ast.Delete):  # it may leave the old value
        reads |= binds
    parts = list(ast.walk(node))
    calls = [part for part in parts if isinstance(part, ast.Call)]
    bare = [p.value for p in parts if isinstance(p, ast.Expr) and p.value in calls]
    return Statement(
        node,
        ast.dump(node),
        code,
        frozenset(binds),
        frozenset(reads),
        frozenset(later),
        frozenset(_changed(parts, bare)) & (reads | later),
        frozenset(call.func.id for call in calls if isinstance(call.func, ast.Name)),
        frozenset(
            (call.func.id, argument.id)
            for call in bare
            if isinstance(call.func, ast.Name)
            for argument in call.args
            if isinstance(argument, ast.Name)
        ),
    )


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def _changed(parts: list[ast.AST], bare: list[ast.Call]) -> Iterator[str]:
    for part in parts:
        match part:
            case (
                ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store())
            ):
                yield _root(part)
            case ast.Call(func=ast.Name(id="next"), args=[iterator, *_]):
                yield _root(iterator)
            case ast.Call(func=ast.Attribute(attr=method), args=arguments):
                if part in bare and not method.startswith("assert"):
                    # As in np.fill_diagonal(W, 0), rng.shuffle(rows) or np.random.seed(0).
                    owner, first = _root(part.func), "".join(map(_root, arguments[:1]))
                    if first and (owner == "np" or method == "shuffle"):
                        yield first
                    if owner != "np" or not first:
                        yield owner
                elif method in ("pop", "setdefault"):
                    yield _root(part.func)


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
