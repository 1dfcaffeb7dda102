"""What an answer that is not right earns, for each part of its result on each input."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lib.labs.comparing import agree, count_right_parts, shaped_like
from lib.labs.forms import FORMS, as_numbers, is_close
from lib.labs.questions import Outcome, Question
from lib.labs.resembling import resemblance

MOST_PARTS = 6
"""A longer list is one part, as an array is."""
FOR_A_SLIP = 0.75
"""What right values keep in the wrong place or form, or if an argument was changed."""
FOR_RESEMBLING = 0.5
"""What values earn that are not right, but follow the right ones closely."""


@dataclass(frozen=True)
class Credit:
    """A share of a question's marks, and the reason. The reason quotes no input and no result."""

    share: float
    reason: str = ""


NO_WORK = Credit(0.0, " A constant, or an argument returned as it is, earns none.")


@dataclass(frozen=True)
class _Reading:
    """One way to find a part in an answer's results. Each list has an entry for each input."""

    returned: list[Any]
    values: list[Any]
    right: list[bool]
    slips: list[str]


def rounded(share: float, possible: float) -> float:
    """Partial marks come in halves, or in quarters of a small question, and are never full."""
    step = 0.5 if possible >= 2 else 0.25
    nearest = math.ceil(share * possible / step - 0.5 - 1e-9)
    return step * max(0, min(nearest, math.ceil(possible / step) - 1))


def count_parts(question: Question) -> int:
    """The length of the tuple that the question asks for, or else 1."""
    lengths = {len(one) if isinstance(one, list) else 1 for one in question.expected}
    return min(lengths) if len(lengths) == 1 and 1 < min(lengths) <= MOST_PARTS else 1


def measure(
    question: Question, outcomes: list[Outcome], is_lenient: bool = False
) -> Credit:
    """The credit for what is right in these outcomes.

    A part earns only if it is right on most ordinary inputs, or has a high correlation with the
    right values, so that luck earns nothing. To confirm marks on fresh inputs, less will do.
    """
    over, least = (0, 0.4) if is_lenient else (0.5, 0.9)
    count = count_parts(question)
    readings = [_best_reading(question, outcomes, part) for part in range(count)]
    rights = [reading.right for reading in readings]
    if question.random:  # such parts can only be judged together
        results = zip(*(reading.values for reading in readings), strict=True)
        counts = [count_right_parts(question, i, [*one]) for i, one in enumerate(results)]
        rights = [[part < leading for leading in counts] for part in range(count)]
    weights = question.parts or {f"Part {part + 1}": 1 for part in range(count)}
    share, shows_work, lines = 0.0, False, []
    for part, (name, reading, right) in enumerate(
        zip(weights, readings, rights, strict=True)
    ):
        words, worth = "wrong", weights[name] / sum(weights.values())
        if (
            np.mean(right) < FOR_RESEMBLING
            and _resemblance(question, outcomes, part) > least
        ):
            share, shows_work = share + worth * FOR_RESEMBLING, True
            words = "not right, but so like the right values that the slip may be small"
        elif _share_of_ordinary(question, right) > over:
            share += worth * float(np.mean(right)) * (FOR_A_SLIP if reading.slips else 1)
            shows_work |= not _is_trivial(question, reading.returned, right)
            words = ", but ".join(["right" + _exceptions(question, right), *reading.slips])
        lines.append(f"\n  {name}: {words}." if count > 1 else f" It is {words}.")
    if any(outcome.changed for outcome in outcomes):
        share *= FOR_A_SLIP
        lines.append("\nChanging an argument costs a quarter of the marks.")
    if not share and question.is_value:
        return Credit(0.0)
    if not share:
        return Credit(
            0.0, " To earn marks, some part must be right on most ordinary inputs."
        )
    return Credit(share, "".join(lines)) if shows_work else NO_WORK


def is_trivial(question: Question, outcomes: list[Outcome], inputs: Sequence[int]) -> bool:
    """Whether on these inputs each part that is returned is a constant or an argument."""
    returns = [i in inputs and not outcome.error for i, outcome in enumerate(outcomes)]
    return all(
        _is_trivial(question, _items(question, outcomes, place), returns)
        for place in range(count_parts(question))
    )


def _resemblance(question: Question, outcomes: list[Outcome], part: int) -> float:
    """Only for real numbers that have one right value: labels and vectors of either sign do not."""
    ordinary = [i for i, edge in enumerate(question.edges) if not edge]
    returned, is_single = _items(question, outcomes, part), count_parts(question) == 1
    expected = [one if is_single else one[part] for one in question.expected]
    is_real = all(getattr(as_numbers(one), "dtype", None) == "float64" for one in expected)
    if question.random or question.view or not is_real:
        return 0
    if question.is_personal or question.is_value:  # a copy, or a guess, would resemble it
        return 0
    return resemblance(
        *([one[i] for i in ordinary] for one in (returned, expected, question.inputs))
    )


def _best_reading(question: Question, outcomes: list[Outcome], part: int) -> _Reading:
    """The part as it was asked for, unless it is right more often in another place or form."""
    count = count_parts(question)
    lengths = {len(one.value) for one in outcomes if isinstance(one.value, list)}
    places = {part: ""}
    if count == 1:  # it may have come inside a tuple
        others = range(1, 1 + min(lengths)) if lengths in ({1}, {2}, {3}) else ()
    else:
        others = range(min(max(lengths, default=1), count + 1))
    taken = {part}
    if question.random and count > 1:  # only its shape can show that a part is misplaced
        shapes = list(map(np.shape, question.expected[0]))
        taken = {one for one, shape in enumerate(shapes) if shape == shapes[part]}
    slip = "in the wrong place in the result" if count > 1 else "not returned by itself"
    places |= {one: slip for one in others if one not in taken}
    if count > 1 and lengths and min(lengths) > count:
        places[part] = "the result has too many parts"
    elif count > 1 and _split_like(question.expected[0], outcomes[0].value):
        places[part] = "the parts are not returned as a tuple"
    best = None
    for place, misplaced in places.items():
        returned = _items(question, outcomes, place)
        for misformed, convert in FORMS.items():
            values, right = _read(question, part, returned, convert)
            if best is None or sum(right) > sum(best.right):
                slips = [slip for slip in (misplaced, misformed) if slip]
                best = _Reading(returned, values, right, slips)
            if all(right):
                return best
    assert best
    return best


def _items(question: Question, outcomes: list[Outcome], place: int) -> list[Any]:
    """What each result has in this place. For a question of one part, the whole comes first."""
    is_single = count_parts(question) == 1
    found = []
    for expected, outcome in zip(question.expected, outcomes, strict=True):
        value = outcome.value
        if is_single:
            items = [value, *value[:MOST_PARTS]] if isinstance(value, list) else [value]
        else:
            items = value if isinstance(value, list) else shaped_like(expected, value)
            items = items or _split_like(expected, value) or [value]
        found.append(items[place] if place < len(items) else None)
    return found


def _split_like(expected: list[Any], value: Any) -> list[Any]:
    """The parts of a result that were joined into one flat array."""
    ends = np.cumsum([np.size(part) for part in expected])
    is_joined = isinstance(value, np.ndarray) and value.shape == (ends[-1],)
    return np.split(value, ends[:-1]) if is_joined else []


def _read(
    question: Question, part: int, returned: list[Any], convert: Callable[..., Any]
) -> tuple[list[Any], list[bool]]:
    """The converted values, and whether each is right when put in a right result."""
    is_single = count_parts(question) == 1
    values, right = [], []
    for value, expected, arguments in zip(
        returned, question.expected, question.inputs, strict=True
    ):
        model = expected if is_single else expected[part]
        values.append(shaped_like(model, convert(value, model, arguments)))
        if values[-1] is None or question.random:
            right.append(values[-1] is not None)
            continue
        whole = (
            values[-1]
            if is_single
            else [*expected[:part], values[-1], *expected[part + 1 :]]
        )
        right.append(agree(expected, whole, question.view, question.tolerance))
    return values, right


def _share_of_ordinary(question: Question, right: list[bool]) -> float:
    ordinary = [one for one, edge in zip(right, question.edges, strict=True) if not edge]
    return sum(ordinary) / len(ordinary)


def _is_trivial(question: Question, values: list[Any], counted: list[bool]) -> bool:
    """Whether one constant, or one argument, gives all the values that are counted."""
    places = [i for i, counts in enumerate(counted) if counts and values[i] is not None]
    if question.is_value:
        return not places
    if all(isinstance(values[i], str) for i in places):
        return len({values[i] for i in places}) <= 1
    arrays = [array for i in places if (array := as_numbers(values[i])) is not None]
    if not arrays or len(arrays) < len(places):
        return not places
    if len(np.unique(np.concatenate(arrays, axis=None))) <= 1:
        return True
    arguments = zip(*(question.inputs[i] for i in places), strict=False)
    return any(
        all(map(is_close, arrays, map(as_numbers, given)))
        for given in [[arrays[0]] * len(arrays), *arguments]
    )


def _exceptions(question: Question, right: Sequence[bool]) -> str:
    failed = [edge for edge, one in zip(question.edges, right, strict=True) if not one]
    places = [f"where {edge}" for edge in dict.fromkeys(failed) if edge]
    if "" in failed:
        ordinary = question.edges.count("")
        places.insert(0, f"on {failed.count('')} of {ordinary} ordinary inputs")
    return f" except {' and '.join(places)}" if places else ""
