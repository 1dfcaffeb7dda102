"""The labs' one grader. The self-check, `course grade` and the Gradescope package all use it.

`calling` runs an answer, `judging` says what its outcomes amount to, and `examining` joins the
two. None holds a solution: a question is its recorded inputs and outputs.
"""

from lib.labs.selfcheck import SelfCheck, self_check

__all__ = ["SelfCheck", "self_check"]
