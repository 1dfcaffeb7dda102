"""The one rule for stand-ins, which the self-check and the grader both follow."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from lib.labs.calling import Attempt
from lib.labs.judging import Verdict
from lib.labs.questions import Question
from lib.labs.standins import StandIn

Trial = Callable[[dict[str, StandIn]], Attempt]
MOST_STOPS = 2
"""An answer that had to be stopped this often is not tried again."""


def examine(
    trials: Iterable[Trial],
    wrong_helpers: Sequence[Question],
    judge: Callable[[Attempt], Verdict],
    enough: float = 1.0,
) -> tuple[Verdict, Attempt]:
    """The best verdict on any trial, with and without stand-ins. The first wins a tie."""
    examined, stops = [], 0
    for tried in _attempts(trials, wrong_helpers):
        verdict = judge(tried)
        examined.append((verdict, tried))
        stops += tried.was_stopped
        if verdict.share >= enough or stops == MOST_STOPS:
            break
    return max(examined, key=lambda pair: pair[0].share)


def _attempts(trials: Iterable[Trial], helpers: Sequence[Question]) -> Iterator[Attempt]:
    """With stand-ins as the lab specifies them, with none, and with ones that imitate."""
    for trial in trials:
        first = trial(_stand_ins(helpers, imitates=False))
        yield first
        if first.stood_in:
            yield trial({})
            yield trial(_stand_ins(helpers, imitates=True))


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
