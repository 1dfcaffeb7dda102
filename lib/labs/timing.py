"""Stop code that runs for too long, and keep the process and its state."""

import inspect
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NoReturn

SECONDS = 10
"""Processor time for an answer's calls on the practice inputs."""

AGAIN = 0.05
"""Seconds until OutOfTime is raised again, since a bare `except` swallows it."""
IN_BROWSER = sys.platform == "emscripten"
clock = time.monotonic if IN_BROWSER else time.process_time


class OutOfTime(BaseException):
    """Not an Exception, so that an answer's `except Exception` lets it through."""


def too_slow(seconds: float) -> str:
    """The words for code that had to be stopped."""
    return f"was stopped after {seconds:g} seconds. Look for a loop that never ends"


def time_limit(seconds: float) -> AbstractContextManager[None]:
    """Raise OutOfTime after this much processor time."""
    if IN_BROWSER:
        return _by_monitoring(seconds)
    if threading.current_thread() is not threading.main_thread():  # it gets no signals
        return nullcontext()
    return _by_timer(seconds) if hasattr(signal, "setitimer") else _by_thread(seconds)


def _stop(*_: Any) -> NoReturn:
    raise OutOfTime


@contextmanager
def _by_timer(seconds: float) -> Iterator[None]:
    before = signal.signal(signal.SIGPROF, _stop)
    signal.setitimer(signal.ITIMER_PROF, seconds, AGAIN)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


@contextmanager
def _by_thread(seconds: float) -> Iterator[None]:
    """Windows has no timer, so a thread reads the clock and sends the signal."""
    deadline, is_running, wake = clock() + seconds, True, threading.Event()

    def watch() -> None:
        while not wake.wait(AGAIN):
            if clock() > deadline:
                signal.raise_signal(signal.SIGTERM)

    before = signal.signal(signal.SIGTERM, lambda *_: is_running and _stop())
    watcher = threading.Thread(target=watch, daemon=True)
    try:
        watcher.start()
        yield
    finally:
        is_running = False
        wake.set()
        watcher.join()
        signal.signal(signal.SIGTERM, before)


@contextmanager
def _by_monitoring(seconds: float) -> Iterator[None]:
    """Pyodide has no thread either, so the notebook's own loops and calls read the clock."""
    deadline, tool = clock() + seconds, 3  # a number that Python reserves for no tool
    monitoring = sys.monitoring  # type: ignore[attr-defined]  # new in Python 3.12
    events = monitoring.events.JUMP, monitoring.events.PY_START

    def on_event(*_: Any) -> Any:
        here = inspect.currentframe()
        if here and here.f_back and here.f_back.f_globals.get("__spec__"):
            return monitoring.DISABLE  # in an imported module
        return clock() > deadline and _stop()

    monitoring.use_tool_id(tool, "time limit")
    try:
        for event in events:
            monitoring.register_callback(tool, event, on_event)
        monitoring.set_events(tool, sum(events))
        yield
    finally:
        monitoring.set_events(tool, 0)
        monitoring.free_tool_id(tool)
