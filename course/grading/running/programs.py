"""Choose the statements to run for one answer, so that it has the names that it was checked with.

Other statements never run, so a stray loop, plot or `len = 4` costs neither marks nor time.
"""

import ast
import builtins
import math
from collections.abc import Iterator, Mapping, Sequence

from course.grading.running.statements import Statement

REFLECTION = {"exec", "eval", "globals"}
SELF_CONTAINED = {
    "numpy",
    "math",
    "itertools",
    "collections",
    "functools",
    "random",
    "copy",
}
BUILT_IN = frozenset(vars(builtins))

Program = list[Statement]


def programs(
    name: str, given: Program, own: Program, counts: Mapping[str, int]
) -> Iterator[Program]:
    """Each distinct way in which the student may have run this answer, the likeliest first.

    `given` is the lab's own code, and `counts` has the execution count of each cell that ran.
    """
    seen: list[Program] = []
    for order in _orders(given, own, counts):
        for moment in _moments(name, order):
            program = _program_at(moment, name, order, own)
            if program not in seen:
                seen.append(program)
                yield program


def bans_in_reach(banned: Sequence[str], program: Program) -> list[str]:
    """The bans that a program could break. Watching for one makes its calls take twice as long."""
    packages = {name.partition(".")[0] for one in program for name in one.imports}
    is_opaque = any(one.uses & {*REFLECTION, "__import__"} for one in program)
    if is_opaque or packages - SELF_CONTAINED:
        return list(banned)
    return [ban for ban in banned if ban.partition(".")[0] in packages]


def _orders(given: Program, own: Program, counts: Mapping[str, int]) -> Iterator[Program]:
    """From the top; as the cells last ran; and without what hides a given or built-in name."""
    yield given + own
    if counts:
        yield given + sorted(own, key=lambda one: counts.get(one.place, math.inf))
    provided = BUILT_IN.union({"*"}, *(one.binds for one in given))
    copies = {ast.dump(one.node) for one in given}
    yield given + [
        one for one in own if not one.binds & provided or ast.dump(one.node) in copies
    ]


def _moments(name: str, order: Program) -> Iterator[int]:
    """How many statements had run when the answer was defined, or checked, and at the end."""
    answers = [i for i, one in enumerate(order) if one.answers(name)]
    functions = [i for i in answers if not isinstance(order[i].node, ast.Assign)]
    start = max(functions or answers[:1], default=None)
    if start is not None:
        cell = [i for i, one in enumerate(order) if one.place == order[start].place]
        checks = [i for i in range(start, len(order)) if _checks(order[i], name)]
        for last in (cell[-1], start, answers[-1], *checks[:1], *checks[-1:]):
            yield last + 1
    yield len(order)


def _checks(statement: Statement, name: str) -> bool:
    return "check" in statement.uses and name in ast.unparse(statement.node)


def _program_at(moment: int, name: str, order: Program, own: Program) -> Program:
    """A later redefinition still counts, and a name that is not yet set takes its first value."""
    later = {one for one in order[moment:] if one.answers(name)}
    in_turn = dict.fromkeys([*order[moment:], *own])
    while True:
        program = _needed(order[:moment] + [one for one in in_turn if one in later], name)
        missing = set().union(*(one.uses for one in program)) - BUILT_IN
        missing -= set().union(*(one.binds for one in program))
        if not any(one.binds & missing for one in own):
            return program
        for one in own:
            if one.binds & missing:
                later.add(one)
                missing -= one.binds


def _needed(statements: Program, answer: str) -> Program:
    """The statements that set a name which the answer uses, or that might change its value."""
    variables = {name for one in statements if not one.defines for name in one.binds}
    users: dict[str, set[str]] = {}
    for one in statements:
        if isinstance(one.node, ast.FunctionDef | ast.ClassDef):
            for name in one.uses:
                users.setdefault(name, set()).update(one.binds)
    variables.update(*(one.binds_when_called for one in statements))

    names, chosen = {answer}, set[int]()
    while True:
        # Whatever mentions a variable, or a function that does, may be changing it.
        changeable = _spread(names & variables, users) | REFLECTION
        wanted = {"*", *names}
        new = [
            i
            for i, one in enumerate(statements)
            if i not in chosen
            and (one.binds & wanted or (not one.defines and one.uses & changeable))
        ]
        if not new:
            return [statements[i] for i in sorted(chosen)]
        chosen.update(new)
        names.update(*(statements[i].uses for i in new))
        if names & REFLECTION:
            return statements


def _spread(names: set[str], users: dict[str, set[str]]) -> set[str]:
    waiting = list(names)
    while waiting:
        new = users.get(waiting.pop(), set()) - names
        names |= new
        waiting += new
    return names
