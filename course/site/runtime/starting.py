"""Supply what Pyodide lacks, and start the page's session."""

import builtins
import signal
from collections.abc import Callable

from course.site.runtime.session import Session, Show


def start(
    show: Show, set_timer: Callable[[int, float, float], None]
) -> Callable[[str], str]:
    """The function that answers the page's requests."""

    def setitimer(which: int, seconds: float, interval: float = 0) -> None:
        set_timer(int(signal.SIGPROF), seconds, interval)

    def no_input(prompt: str = "") -> str:
        raise OSError(
            "input() does not work in the page. Assign the value in the code instead."
        )

    vars(signal).update(setitimer=setitimer, ITIMER_PROF=2)  # for the time limit of `check`
    vars(builtins).update(input=no_input)
    return Session(show).answer
