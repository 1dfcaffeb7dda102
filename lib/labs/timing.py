"""Stop code that runs for too long, and keep the process and its state."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType
from typing import Any

SECONDS = 10
"""Processor time for an answer's calls on the practice inputs."""

IN_BROWSER = sys.platform == "emscripten"
clock = time.monotonic if IN_BROWSER else time.process_time


class OutOfTime(BaseException):
    """Not an Exception, so that an answer's `except Exception` lets it through."""


def too_slow(seconds: float) -> str:
    """The words for code that had to be stopped."""
    return f"was stopped after {seconds:g} seconds. Look for a loop that never ends"


def time_limit(seconds: float) -> AbstractContextManager[None]:
    """Raise OutOfTime after this much processor time."""
    has_timer = hasattr(signal, "setitimer") and not IN_BROWSER
    if has_timer and threading.current_thread() is threading.main_thread():
        return _timer(seconds)
    return tracing(_Stopwatch(seconds).on_call)


@contextmanager
def tracing(on_call: Callable[..., Any]) -> Iterator[None]:
    """Use this trace function in place of the present one."""
    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)


@contextmanager
def _timer(seconds: float) -> Iterator[None]:
    def stop(*_: Any) -> None:
        raise OutOfTime

    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.05)  # a bare except may swallow one
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


class _Stopwatch:
    """Where there is no timer, reads the clock at each line of a notebook's own code."""

    def __init__(self, seconds: float) -> None:
        self.deadline = clock() + seconds
        self.other: Any = sys.gettrace()

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        if self.other:
            self.other(frame, event, argument)
        if frame.f_globals.get("__spec__"):  # an imported module
            return None
        previous = -1

        def on_line(frame: FrameType, event: str, argument: Any) -> Any:
            # Python drops a trace function that raises, so there is one chance. The start
            # of a loop is the best place, since it is outside any `try` in the loop's body.
            nonlocal previous
            if event == "line":
                grace = 0 if frame.f_lasti <= previous else 1
                previous = frame.f_lasti
                if clock() > self.deadline + grace:
                    raise OutOfTime
            return on_line

        return on_line
