"""Supply what the browser lacks, and start the page's session."""

import builtins
import sys
from types import ModuleType

from course.site.runtime.session import Session, Show


def start(show: Show) -> Session:
    """A session, in a Python that is used for nothing else."""
    session = Session(show)
    # `lib` shows a verdict through IPython, of which this is all that it uses.
    display = sys.modules["IPython.display"] = ModuleType("IPython.display")
    vars(display).update(display=session.display)
    vars(builtins).update(input=_no_input)
    return session


def _no_input(prompt: str = "") -> str:
    raise OSError("input() does not work in the page. Assign the value in the code.")
