"""Questions whose right results stay with the instructor: choices, and all those of an exam."""

from dataclasses import replace
from typing import Any

import numpy as np

from lib.labs.comparing import shape_of, shaped_like
from lib.labs.questions import Outcome, Question
from lib.labs.tables import is_table

UNJUDGED = "This check does not say whether it is right: the grader does."


def sealed(question: Question) -> Question:
    """The question with only its inputs, and the form of each result."""
    # The length of a list of choices would be a part of the answer.
    hides_form = question.is_value and isinstance(question.expected[0], list)
    forms = [None if hides_form else _form(one) for one in question.expected]
    return replace(
        question, expected=forms, mistakes=[], view="", stand_in="", is_sealed=True
    )


def fault_of(question: Question, outcomes: list[Outcome]) -> tuple[int | None, str]:
    """The first input with a fault that shows without the right result, and that fault."""
    for i, (form, outcome) in enumerate(zip(question.expected, outcomes, strict=False)):
        if outcome.error:
            return i, f"It raised {outcome.error}"
        if outcome.value is None:
            return i, "It gave None. Is a return statement missing?"
        if outcome.changed:
            return i, "It changed an argument. Work on a copy."
        if form is not None and shaped_like(form, outcome.value) is None:
            return i, (
                f"Its shape should be {shape_of(form)}, not {shape_of(outcome.value)}."
            )
    return None, ""


def _form(value: Any) -> Any:
    if isinstance(value, list):
        parts = list(map(_form, value))
        return None if any(part is None for part in parts) else parts
    if is_table(value):
        return None
    if isinstance(value, np.ndarray):
        return np.zeros(value.shape)
    return "" if isinstance(value, str) else 0
