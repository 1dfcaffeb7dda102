"""A question as it is recorded from its master, and the form in which a notebook carries it."""

import base64
import textwrap
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from lib.labs import plain

FORMAT = 3


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one call did: its result or its error, and which arguments it changed."""

    value: Any = None
    error: str = ""
    changed: list[int] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class KnownMistake:
    """A mistake with a name, recognized by its recorded outcomes or by a test."""

    name: str
    hint: str
    page: str
    section: str
    variants: list[list[Outcome]]
    """For each way of making the mistake, its outcome on each input."""
    view: str
    when: str
    """Tests one result."""
    across: str
    """Tests all the results together."""
    credit: float | None
    """The share of the marks that it earns. With None, the right parts earn theirs."""


@dataclass(frozen=True, eq=False)
class Question:
    """Inputs and the right outputs. `view`, `when` and `stand_in` hold a function's source."""

    name: str
    marks: float
    parameters: list[str]
    inputs: list[list[Any]]
    expected: list[Any]
    mistakes: list[KnownMistake]
    banned: list[str]
    view: str
    """Reduces a result to what all right answers share, such as a partition without its labels."""
    stand_in: str
    """Replaces a wrong answer while later questions, which call it, are checked."""
    random: bool
    """If so, any result of the right shape is right, unless some mistake's `when` holds."""
    tolerance: float
    parts: dict[str, float]
    """The name and weight of each part of a result that is a tuple, if the master gave them."""
    edges: list[str]
    """For each input, the edge case that it tests, such as "m is 0", or else no text."""
    is_sealed: bool = False
    """If so, `expected` has only the form of each result, or None."""
    is_personal: bool = False
    """Whether it has one student's own constants."""

    @property
    def is_value(self) -> bool:
        """Whether it has no arguments, so that its one result is the whole answer."""
        return not any(self.inputs)


@cache
def revive(source: str) -> Callable[..., Any]:
    """The function that this source defines. It sees `np`, and must import all else itself."""
    defined: dict[str, Any] = {}
    exec(source, {"np": np, "__name__": __name__}, defined)
    defined.pop("annotations", None)  # from __future__
    (function,) = defined.values()
    return function


def pack(questions: Sequence[Question]) -> str:
    """The questions as lines of text."""
    data = plain.dumps({"format": FORMAT, "questions": questions}).encode()
    return textwrap.fill(base64.b64encode(zlib.compress(data, 9)).decode(), 4000)


def unpack(text: str) -> list[Question]:
    """The reverse of `pack`."""
    try:
        stored = plain.loads(zlib.decompress(base64.b64decode(text)))
    except (ValueError, zlib.error):
        raise ValueError(
            "The self-check's data is damaged. Copy this cell from a fresh copy of the lab."
        ) from None
    if stored["format"] > FORMAT:
        raise ValueError(
            "This lab needs a newer version of the course. Upgrade the course."
        )
    return list(map(_question, stored["questions"]))


def _question(entry: dict[str, Any]) -> Question:
    absent_in_format_1 = {"parts": {}, "edges": [""] * len(entry["inputs"])}
    mistakes = list(map(_mistake, entry["mistakes"]))
    return Question(**{**absent_in_format_1, **entry, "mistakes": mistakes})


def _mistake(entry: dict[str, Any]) -> KnownMistake:
    absent_in_format_1 = {"across": "", "credit": None}
    variants = [[Outcome(**one) for one in variant] for variant in entry["variants"]]
    return KnownMistake(**{**absent_in_format_1, **entry, "variants": variants})
