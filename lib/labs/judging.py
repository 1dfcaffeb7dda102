"""Decide whether an attempt is right, and if not, which mistake it looks like and what it earns."""

import math
import re
import textwrap
import unicodedata
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lib.labs.calling import Attempt
from lib.labs.comparing import agree, passes, shape_of, shaped_like, shows, shows_across
from lib.labs.credit import NO_WORK, Credit, is_trivial, measure, rounded
from lib.labs.forms import as_numbers
from lib.labs.questions import KnownMistake, Outcome, Question
from lib.labs.sealing import UNJUDGED, fault_of

RIGHT, ANSWERED, BLANK, BANNED, MISTAKE, WRONG = (
    "right",
    "answered",
    "not attempted",
    "banned",
    "mistake",
    "wrong",
)
UNSEEN = (
    "This does worse on fresh inputs than on the practice inputs of the same kinds. "
    "Does it rely on particular sizes or values, or take too long?"
)


@dataclass(frozen=True)
class Verdict:
    """The judgement on one answer. A named mistake comes with the section that teaches it."""

    status: str
    message: str
    mistake: str = ""
    page: str = ""
    section: str = ""
    failing_input: int | None = None
    share: float = 0.0
    """The share of the question's marks that is earned. It is 1 only for a right answer."""

    def __post_init__(self) -> None:
        if self.right:  # a verdict that was stored in format 1 has no share
            object.__setattr__(self, "share", 1.0)

    @property
    def right(self) -> bool:
        """Whether the answer earns all its marks."""
        return self.status == RIGHT

    def marks(self, possible: float) -> float:
        """The marks earned, of the question's `possible` marks."""
        return round(self.share * possible, 6)


def section_link(page: str, section: str, site: str = "") -> str:
    """A section's address on the published site, or else from a lab's place in the book."""
    if site:
        letters = unicodedata.normalize("NFKD", section.lower()).encode("ascii", "ignore")
        words = re.sub("[^a-z0-9]+", "-", letters.decode())
        anchor = words.lstrip("0123456789-").rstrip("-")
        return f"{site.rstrip('/')}/chapters/{page}.html#{anchor}"
    return f"../{page}.ipynb#{section.replace(' ', '-')}"


def judge(question: Question, attempt: Attempt) -> Verdict:
    """The verdict on an attempt at the question's inputs."""
    if attempt.banned_call:
        return Verdict(
            BANNED,
            f"This calls {attempt.banned_call}, so it earns no marks. "
            f"Write the step yourself, without {', '.join(question.banned)}.",
        )
    if attempt.trouble:
        return Verdict(WRONG, f"Not right yet: {question.name} {attempt.trouble}.")
    if attempt.blank:
        return Verdict(BLANK, "Not attempted.")
    if question.is_sealed:
        i, fault = fault_of(question, attempt.outcomes)
        if fault:
            return Verdict(WRONG, f"Not right yet. {fault}", failing_input=i)
        return Verdict(ANSWERED, f"Answered. {UNJUDGED}")
    verdict, credit = _assess(question, attempt.outcomes)
    return _with_credit(question, verdict, credit)


def confirm(practice: Verdict, graded: Question, attempt: Attempt) -> Verdict:
    """The final verdict, from that on the practice inputs and an attempt at the graded ones.

    Full marks need both to be right. Partial marks stay as `check` showed them, unless the answer
    does less than half as well on the graded inputs. No text of the attempt's making is quoted,
    since it could hold a graded input.
    """
    if not practice.share:
        return practice
    if attempt.banned_call:
        return Verdict(
            BANNED, "On the graded inputs this makes a banned call, so it earns no marks."
        )
    if attempt.trouble or attempt.blank:
        return Verdict(WRONG, UNSEEN)
    fresh, credit = _assess(graded, attempt.outcomes)
    if fresh.right:
        return practice
    if not practice.right and (
        credit.share >= practice.share / 2
        or measure(graded, attempt.outcomes, is_lenient=True).share >= practice.share / 2
    ):
        return practice
    if fresh.status == MISTAKE:
        return _with_credit(graded, replace(fresh, failing_input=None), credit)
    unseen = Verdict(WRONG, UNSEEN)
    return _with_credit(graded, unseen, credit) if credit.share else unseen


def _assess(question: Question, outcomes: list[Outcome]) -> tuple[Verdict, Credit]:
    failing = [i for i, outcome in enumerate(outcomes) if not passes(question, i, outcome)]
    found, explained = _diagnose(question, outcomes, failing)
    if not failing and not found:
        return Verdict(RIGHT, "Right."), Credit(1.0)
    if not found:
        smallest = min(failing, key=lambda i: sum(map(np.size, question.inputs[i])))
        message = _example(question, smallest, outcomes[smallest])
        return Verdict(WRONG, message, failing_input=smallest), measure(question, outcomes)
    mistake = found[0]
    verdict = Verdict(
        MISTAKE,
        f"This looks like a known mistake: {mistake.name}.\n{mistake.hint}",
        mistake.name,
        mistake.page,
        mistake.section,
        failing[0] if failing else None,
    )
    return verdict, _credit_for_mistakes(
        question, outcomes, found, len(failing) - explained
    )


def _credit_for_mistakes(
    question: Question, outcomes: list[Outcome], found: list[KnownMistake], unexplained: int
) -> Credit:
    """The product of their credits, on the inputs that do not fail for some other reason."""
    credits = [mistake.credit for mistake in found if mistake.credit is not None]
    if not credits:
        return measure(question, outcomes)
    if is_trivial(question, outcomes, range(len(outcomes))):
        return NO_WORK
    share = math.prod(credits) * (1 - unexplained / len(outcomes))
    if len(found) > 1:
        others = ", ".join(mistake.name for mistake in found[1:])
        return Credit(share, f" The rest is lost for this mistake, and for: {others}.")
    besides = ", and for another fault" if unexplained else ""
    return Credit(share, f" The rest is lost for this mistake{besides}.")


def _with_credit(question: Question, verdict: Verdict, credit: Credit) -> Verdict:
    if verdict.right or not question.marks:
        return verdict
    marks = rounded(credit.share, question.marks)
    earned = f"As it stands, this earns {marks:g} of {question.marks:g}."
    lines = verdict.message.split("\n")
    # The marks go before a failing input, which may be long, but after a mistake's hint.
    lines.insert(1 if verdict.status == WRONG else len(lines), earned + credit.reason)
    return replace(verdict, message="\n".join(lines), share=marks / question.marks)


def _diagnose(
    question: Question, outcomes: list[Outcome], failing: list[int]
) -> tuple[list[KnownMistake], int]:
    """The mistakes that are made, and how many of the failures they explain."""
    across = [one for one in question.mistakes if shows_across(question, one, outcomes)]
    shown = {
        mistake: {i for i in failing if shows(question, mistake, i, outcomes[i])}
        for mistake in question.mistakes
    }
    if question.random:
        found = [mistake for mistake, places in shown.items() if places]
        return found + across, len(set().union(*shown.values()))
    counts = {
        mistake: max(
            [len(places)]
            + [
                _explained(question, mistake, way, outcomes, failing)
                for way in mistake.variants
            ]
        )
        for mistake, places in shown.items()
        if failing
    }
    # The first listed wins a tie. Half is enough, as there may be a second fault on an edge case.
    best = max(counts, key=counts.__getitem__, default=None)
    if best is None or 2 * counts[best] < len(failing):
        return across, 0
    # Where the mistake itself has no defined result, another result shows no second fault.
    undefined = {i for way in best.variants for i in failing if _is_undefined(way[i])}
    return [best, *across], min(counts[best] + len(undefined), len(failing))


def _is_undefined(outcome: Outcome) -> bool:
    numbers = as_numbers(outcome.value)
    return bool(outcome.error) or (numbers is not None and not np.isfinite(numbers).all())


def _explained(
    question: Question,
    mistake: KnownMistake,
    variant: list[Outcome],
    outcomes: list[Outcome],
    failing: list[int],
) -> int:
    """How many of the failures are just what this way of making the mistake would give."""
    its_failures = [i for i, one in enumerate(variant) if not passes(question, i, one)]
    if not set(its_failures) <= set(failing):
        return 0
    matches = []
    for i in its_failures:
        known, seen = variant[i], outcomes[i]
        if known.error or seen.error:
            # Many faults raise the same error, so it counts only on exactly the same inputs.
            same_type = known.error.partition(":")[0] == seen.error.partition(":")[0]
            is_match = same_type and its_failures == failing
        elif known.changed:
            is_match = bool(seen.changed)
        else:
            view = mistake.view or question.view
            is_match = agree(known.value, seen.value, view, question.tolerance)
        if is_match:
            matches.append(i)
    # Many faults give a constant, so that counts only if the mistake gives nothing else.
    if 1 < len(matches) < len(its_failures) and is_trivial(question, outcomes, matches):
        return 0
    return len(matches)


def _example(question: Question, i: int, outcome: Outcome) -> str:
    if question.is_value:  # what was expected is the whole answer
        _, fault = fault_of(question, [outcome])
        return f"Not right yet. {fault}".rstrip()
    arguments = zip(question.parameters, question.inputs[i], strict=False)
    where = f", where {question.edges[i]}" if question.edges[i] else ""
    lines = ["Not right yet.", f"On this input{where}:"]
    lines += [_show(f"{name} = ", value) for name, value in arguments]
    expected = question.expected[i]
    lines += [
        "one right result is" if question.random else "we expected",
        _show("", expected),
    ]
    if outcome.error:
        return "\n".join([*lines, "but yours raised", textwrap.indent(outcome.error, "  ")])
    lines += ["and yours gave", _show("", outcome.value)]
    if outcome.value is None:
        lines.append("Is a return statement missing?")
    elif shaped_like(expected, outcome.value) is None:
        lines.append(
            f"The shape should be {shape_of(expected)}, not {shape_of(outcome.value)}."
        )
    for position, name in enumerate(question.parameters):
        if position in outcome.changed:
            lines.append(f"It changed its argument {name}. Work on a copy.")
    return "\n".join(lines)


def _show(label: str, value: Any) -> str:
    if isinstance(value, list) and any(isinstance(part, np.ndarray) for part in value):
        return "\n".join(_show(label, part) for part in value[:6])
    text = str(value)
    if isinstance(value, np.ndarray):
        text = np.array2string(
            value, 80, 6, suppress_small=True, separator=", ", threshold=200
        )
    text = text if len(text) <= 1500 else f"{text[:1500]} …"
    return f"  {label}" + text.replace("\n", "\n  " + " " * len(label))
