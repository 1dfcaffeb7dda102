"""The one rule for stand-ins, which the self-check and the grader both follow."""

from collections.abc import Callable, Iterable, Iterator, Sequence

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
    """The best verdict on any trial. The first wins a tie: a wrong helper spoils a diagnosis."""
    examined, stops = [], 0
    judged = (one for trial in trials for one in _judged(trial, wrong_helpers, judge))
    for verdict, tried, time in judged:
        examined.append((verdict, tried))
        stops += tried.was_stopped and time != BRIEFLY
        if verdict.share >= enough or stops == MOST_STOPS:
            break
    return max(examined, key=lambda pair: pair[0].share)


def _judged(
    trial: Trial, helpers: Sequence[Question], judge: Callable[[Attempt], Verdict]
) -> Iterator[tuple[Verdict, Attempt, float]]:
    """With stand-ins and, if any was called, with none and with ones that imitate."""
    tried = trial(_stand_ins(helpers, imitates=False), 1.0)
    verdict = judge(tried)
    yield verdict, tried, 1.0
    if tried.stood_in:
        # A wrong helper can make a loop endless, and seldom mends a known mistake.
        time = BRIEFLY if verdict.mistake else 1.0
        for stand_ins in ({}, _stand_ins(helpers, imitates=True)):
            tried = trial(stand_ins, time)
            yield judge(tried), tried, time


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
