"""The one rule for stand-ins, which the self-check and the grader both follow."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from lib.labs.calling import Attempt
from lib.labs.judging import Verdict
from lib.labs.questions import Question
from lib.labs.standins import StandIn

Trial = Callable[[dict[str, StandIn], float], Attempt]
"""Attempts an answer with these stand-ins, in this share of its time limit."""
BRIEFLY = 0.025
MOST_STOPS = 2
"""An answer that used up its time this often is not tried again."""


def examine(
    trials: Iterable[Trial],
    wrong_helpers: Sequence[Question],
    judge: Callable[[Attempt], Verdict],
    enough: float = 1.0,
) -> tuple[Verdict, Attempt]:
    """The best verdict on any trial: with stand-ins, with none, or with ones that imitate.

    The first wins a tie, since a wrong helper would spoil the diagnosis.
    """
    exact, imitating = (_stand_ins(wrong_helpers, imitates) for imitates in (False, True))
    examined, stops = [], 0
    for trial in trials:
        time = 1.0
        for stand_ins in (exact, {}, imitating):
            tried = trial(stand_ins, time)
            verdict = judge(tried)
            examined.append((verdict, tried))
            stops += tried.was_stopped and time == 1
            is_done = verdict.share >= enough or stops == MOST_STOPS
            if is_done or (stand_ins is exact and not tried.stood_in):
                break
            # A wrong helper can make a loop endless, and seldom mends a known mistake.
            time = BRIEFLY if verdict.mistake and stand_ins is exact else time
        if is_done:
            break
    return max(examined, key=lambda pair: pair[0].share)


def _stand_ins(helpers: Sequence[Question], imitates: bool) -> dict[str, StandIn]:
    return {
        helper.name: StandIn(helper.stand_in, _axes(helper), imitates)
        for helper in helpers
        if helper.stand_in
    }


def _axes(question: Question) -> list[int]:
    return [
        min(one.ndim if isinstance(one, np.ndarray) else 0 for one in examples)
        for examples in zip(*question.inputs, strict=False)
    ]
