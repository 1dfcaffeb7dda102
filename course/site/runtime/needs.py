"""Find the statements above a cell that it needs: a backward slice, by global names (Weiser 1984)."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from course.site.runtime.statements import DEFINITIONS, Statement


@dataclass(frozen=True, eq=False)
class Step:
    """A statement at its place in a page, with what the functions that it calls read and change."""

    statement: Statement
    reads: frozenset[str]
    writes: frozenset[str]


def steps_of(statements: Sequence[Statement]) -> list[Step]:
    """Each statement with all that it reads and writes, given those before it."""
    steps = []
    functions: dict[str, set[Statement]] = {}  # the code that each name may hold
    generators: set[str] = set()
    answers: set[str] = set()  # the names that a `check` has asked for
    for statement in statements:
        answers |= _checked(statement, set())
        checkable = answers | set(functions)
        reads, changes = set(statement.reads), set[str]()
        if not isinstance(statement.node, DEFINITIONS):
            reads |= _checked(statement, checkable)
            changes |= statement.changes
            changes |= {name for callee, name in statement.passes if callee in functions}
        waiting = list(reads)
        while waiting:
            for function in functions.get(waiting.pop(), ()):
                more = function.reads_when_called | _checked(function, checkable)
                waiting += more - reads
                reads |= more
                changes |= function.changes
        changes |= reads & generators  # every draw changes a generator's state
        steps.append(Step(statement, frozenset(reads), statement.binds | changes & reads))

        held = {statement} if statement.reads_when_called else set()
        for name in statement.reads - statement.calls:
            held |= functions.get(name, set())
        for name in statement.binds:
            functions.pop(name, None)
            if held or isinstance(statement.node, DEFINITIONS):
                functions[name] = held
        generators -= statement.binds
        generators |= _new_generators(statement)
    return steps


def needed(
    above: Sequence[Step], cell: Sequence[Step]
) -> list[tuple[Step, frozenset[str]]]:
    """The steps above that the cell needs, in order, each with the names that it is needed for."""
    wanted: set[str] = set()
    for step in reversed(cell):
        wanted = wanted - step.statement.binds | step.reads
    found = []
    for step in reversed(above):
        if step.writes & wanted or _imports_everything(step.statement):
            found.append((step, step.writes & wanted))
            wanted = wanted - step.statement.binds | step.reads
    return found[::-1]


def _checked(statement: Statement, checkable: set[str]) -> set[str]:
    """A lab's `check` looks answers up by name, and with no name it looks them all up."""
    if "check" not in statement.reads | statement.reads_when_called:
        return set()
    parts = ast.walk(statement.node)
    texts = {p.value for p in parts if isinstance(p, ast.Constant)}
    return {text for text in texts if isinstance(text, str)} or checkable


def _new_generators(statement: Statement) -> set[str]:
    if not isinstance(statement.node, ast.Assign):
        return set()
    target, value = statement.node.targets[0], statement.node.value
    pairs = [(target, value)]
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        pairs = list(zip(target.elts, value.elts, strict=False))
    return {
        name.id
        for name, call in pairs
        if isinstance(name, ast.Name)
        and isinstance(call, ast.Call)
        and ast.unparse(call.func).endswith(("default_rng", "RandomState"))
    }


def _imports_everything(statement: Statement) -> bool:
    return (
        isinstance(statement.node, ast.ImportFrom) and statement.node.names[0].name == "*"
    )
