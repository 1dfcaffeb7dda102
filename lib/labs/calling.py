"""Call a student's function on some inputs, and note what it does. Nothing is judged here."""

import copy
import random
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from types import FrameType
from typing import Any

import numpy as np

from lib.labs.plain import to_plain
from lib.labs.questions import Outcome
from lib.labs.standins import Replacement, StandIn
from lib.labs.tables import is_table
from lib.labs.timing import SECONDS, OutOfTime, clock, time_limit, too_slow

STOPPED = "OutOfTime: it was still running, and was stopped. Does a loop never end?"


@dataclass(frozen=True, eq=False)
class Attempt:
    """An outcome for each input, or else the reason why there are none."""

    outcomes: list[Outcome] = field(default_factory=list)
    blank: bool = False
    banned_call: str = ""
    trouble: str = ""
    stood_in: list[str] = field(default_factory=list)
    """The answers whose stand-ins were called."""
    was_stopped: bool = False


def attempt(
    namespace: dict[str, Any],
    name: str,
    inputs: Sequence[Sequence[Any]],
    banned: Sequence[str],
    stand_ins: Mapping[str, StandIn],
    seconds: float = SECONDS,
    other_namespaces: Sequence[dict[str, Any]] = (),
) -> Attempt:
    """Try the notebook's answer `name`, with stand-ins in place of some that it may call."""
    function = namespace.get(name)
    if function is None:
        return Attempt(blank=True)
    if not callable(function) and not any(inputs):  # the answer is a value
        items = function if isinstance(function, list | tuple) else [function]
        if any(item is ... for item in items):
            return Attempt(blank=True)
        function = partial(copy.copy, function)
    if not callable(function):
        kind = type(function).__name__
        return Attempt(trouble=f"is now a {kind}: some cell reuses the function's name")
    replacements = {
        helper: Replacement(stand_in, namespace.get(helper))
        for helper, stand_in in stand_ins.items()
    }
    with ExitStack() as stack:
        for names in (namespace, *other_namespaces):
            stack.enter_context(_replaced(names, replacements))
        banned_calls = stack.enter_context(_watching(_with_shared_layers(banned)))
        tried = _call_on_all(function, inputs, seconds)
    if banned_calls:
        tried = Attempt(banned_call=banned_calls[0])
    called = [helper for helper, one in replacements.items() if one.was_called]
    return replace(tried, stood_in=called)


def _call_on_all(
    function: Callable[..., Any], inputs: Sequence[Sequence[Any]], seconds: float
) -> Attempt:
    """When the time is up, each further input gets a little, so one endless loop costs one."""
    outcomes, stops = [], 0
    deadline, a_little = clock() + seconds, seconds / (2 * len(inputs))
    for arguments in inputs:
        try:
            with time_limit(max(deadline - clock(), a_little)):
                outcome = call(function, arguments)
        except OutOfTime:
            outcome, stops = Outcome(error=STOPPED), stops + 1
        if 2 * stops >= len(inputs):
            return Attempt(trouble=too_slow(seconds), was_stopped=True)
        outcomes.append(outcome)
    if _is_blank(function, outcomes):
        return Attempt(blank=True)
    return Attempt(outcomes, was_stopped=bool(stops))


def call(function: Callable[..., Any], arguments: Sequence[Any]) -> Outcome:
    """One call, on copies of the arguments. Warnings are no fault, so they are silenced."""
    copies = copy.deepcopy(arguments)
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), _seeded():
            value = to_plain(function(*copies))
    except (Exception, SystemExit) as error:
        return Outcome(error=describe(error, getattr(function, "__globals__", None)))
    pairs = enumerate(zip(arguments, copies, strict=True))
    return Outcome(value, changed=[i for i, (old, new) in pairs if not _same(old, new)])


def describe(error: BaseException, namespace: dict[str, Any] | None = None) -> str:
    """The error's type and message, and the last line of the student's code that it passed."""
    text = f"{type(error).__name__}: {str(error)[:300]}"
    steps = traceback.walk_tb(error.__traceback__)
    own = [step for step in steps if step[0].f_globals is namespace]
    line = traceback.StackSummary.extract(iter(own[-1:]))[0].line if own else ""
    return f"{text}\nin the line: {line[:200]}" if line else text


def _same(old: Any, new: Any) -> bool:
    if is_table(old):
        return old.equals(new)
    try:
        return np.array_equal(old, new, equal_nan=True)
    except (TypeError, ValueError):  # text, or a ragged list
        return repr(old) == repr(new)


def _is_blank(function: Callable[..., Any], outcomes: list[Outcome]) -> bool:
    if all(outcome.error.startswith("NotImplementedError") for outcome in outcomes):
        return True
    code = getattr(function, "__code__", None)
    is_empty = (
        code is not None and not code.co_names and code.co_nlocals == code.co_argcount
    )
    return is_empty and all(
        not one.error and str(one.value) in ("None", "<ellipsis>") for one in outcomes
    )


@contextmanager
def _seeded() -> Iterator[None]:
    """An answer that draws from the global generators gets the same mark every time."""
    before = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])  # noqa: NPY002


@contextmanager
def _replaced(namespace: dict[str, Any], replacements: dict[str, Any]) -> Iterator[None]:
    before = {name: namespace[name] for name in replacements if name in namespace}
    namespace.update(replacements)
    try:
        yield
    finally:
        for name in replacements:
            namespace.pop(name, None)
        namespace.update(before)


def _with_shared_layers(banned: Sequence[str]) -> tuple[str, ...]:
    """These two compute what the other modules of `lib` do, so they are banned with them."""
    bans_lib = any(_within(ban, "lib") for ban in banned)
    return (*banned, "lib.fast", "lib.adjacency") if bans_lib else tuple(banned)


@contextmanager
def _watching(banned: tuple[str, ...]) -> Iterator[list[str]]:
    """Collect the banned functions that really run, under whatever name they were imported."""
    found: list[str] = []
    packages = tuple(ban.partition(".")[0] for ban in banned)

    def on_call(frame: FrameType, event: str, argument: Any) -> None:
        module = str(frame.f_globals.get("__name__"))
        if module.startswith(packages) and not found:  # most calls end here
            name = frame.f_code.co_qualname
            if _matches(module, name, banned) and _is_own_call(frame):
                found.append(f"{module}.{name}")

    before = sys.gettrace(), threading.gettrace()
    if banned:
        sys.settrace(on_call)
        threading.settrace(on_call)
    try:
        yield found
    finally:
        sys.settrace(before[0])
        threading.settrace(before[1])


@cache
def _matches(module: str, function: str, banned: tuple[str, ...]) -> bool:
    """`a.b` bans the module a.b, and any function or class b that is defined inside a."""
    owner = function.partition(".")[0]
    for ban in banned:
        package, _, last = ban.rpartition(".")
        if _within(module, ban) or (owner == last and _within(module, package)):
            return True
    return False


def _is_own_call(frame: FrameType) -> bool:
    """False for what an import runs, and for what an allowed part of `lib` calls in turn."""
    for caller, _ in traceback.walk_stack(frame):
        if caller.f_code is call.__code__:
            break
        in_lib = _within(str(caller.f_globals.get("__name__")), "lib")
        importing = caller.f_code.co_name == "<module>" and caller.f_globals.get("__spec__")
        if importing or (in_lib and caller is not frame):
            return False
    return True


def _within(module: str, package: str) -> bool:
    return f"{module}.".startswith(f"{package}.")
