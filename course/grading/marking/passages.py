"""Find the unusual passages that two pieces of work share.

A work is a list of tokens, and a passage is made of the runs of tokens that both have. A run
weighs log((n + 1) / m) if m of the n works have it, so what many wrote alike counts for little.
"""

import builtins
import keyword
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

# Students' code is parsed only in the sandbox, and a copy may have a syntax error.
CODE = re.compile(
    r"(?P<comment>#[^\n]*|\"{3}(?:(?!\"{3}).)*|'{3}(?:(?!'{3}).)*)(?:\"{3}|'{3})?"
    r"|(?P<string>\"[^\"\n]*\"?|'[^'\n]*'?)"
    r"|(?P<attribute>\.[^\W\d]\w*)|(?P<name>[^\W\d]\w*)|\d[\w.]*|\S",
    re.DOTALL,
)
# Languages without spaces count by the character.
WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]|\w+")
FUNCTIONS = frozenset(dir(builtins))
CODE_RUN, PROSE_RUN = 14, 5
# A run in more of the works than this is the usual way to write it.
COMMON_SHARE, COMMON_COUNT = 0.2, 4
# As if each work had this many more runs of its own, so that a short one cannot score high.
PADDING = 20

Run = tuple[str | int, ...]


class Token(NamedTuple):
    """What is compared, and where it is in the text."""

    value: str
    start: int
    end: int
    is_variable: bool = False


@dataclass(frozen=True)
class Work:
    """A text, and where each of its runs stands."""

    text: str
    runs: dict[Run, list[tuple[int, int]]]

    def pieces(self, shared: Iterable[Run]) -> Iterator[tuple[str, bool]]:
        """The whole text in pieces, each with whether one of these runs covers it."""
        spans: list[list[int]] = []
        for start, end in sorted(span for run in shared for span in self.runs[run]):
            if spans and start <= spans[-1][1]:
                spans[-1][1] = max(spans[-1][1], end)
            else:
                spans.append([start, end])
        done = 0
        for start, end in spans:
            yield self.text[done:start], False
            yield self.text[start:end], True
            done = end
        yield self.text[done:], False


def code_work(text: str) -> Work:
    """Variables' names, layout, comments and the words in strings are ignored."""
    tokens = []
    for found in CODE.finditer(text):
        value = "''" if found["string"] else found[0]
        is_call = value in FUNCTIONS and text.startswith("(", found.end())
        is_variable = bool(found["name"]) and not (is_call or keyword.iskeyword(value))
        if not found["comment"]:
            tokens.append(Token(value, *found.span(), is_variable))
    return _work(text, tokens, CODE_RUN)


def prose_work(text: str) -> Work:
    """Letter case and punctuation are ignored."""
    words = [Token(found[0].casefold(), *found.span()) for found in WORD.finditer(text)]
    return _work(text, words, PROSE_RUN)


def comments_in(code: str) -> list[str]:
    """The comments and docstrings."""
    return [found["comment"] for found in CODE.finditer(code) if found["comment"]]


def _work(text: str, tokens: list[Token], length: int) -> Work:
    """In a run, a variable is known by the place where it first appears."""
    runs: dict[Run, list[tuple[int, int]]] = {}
    for i in range(len(tokens) - length + 1):
        window, first = tokens[i : i + length], dict[str, int]()
        run = tuple(
            first.setdefault(value, place) if is_variable else value
            for place, (value, _, _, is_variable) in enumerate(window)
        )
        runs.setdefault(run, []).append((window[0].start, window[-1].end))
    return Work(text, runs)


class Comparison:
    """Every pair of some works."""

    def __init__(self, works: Sequence[Work], given: Work) -> None:
        """`scores[i, j]` is the part of the smaller work's weight that the other has too."""
        self.works = works
        counts = Counter(
            run for work in works for run in work.runs if run not in given.runs
        )
        most = max(COMMON_COUNT, COMMON_SHARE * len(works))
        self.columns = {
            run: i for i, run in enumerate(r for r in counts if counts[r] <= most)
        }
        weights = np.log((len(works) + 1) / np.array([counts[run] for run in self.columns]))
        places = [
            (row, self.columns[run])
            for row, work in enumerate(works)
            for run in work.runs
            if run in self.columns
        ]
        rows, columns = np.array(places, dtype=int).reshape(-1, 2).T
        shape = len(works), len(self.columns)
        roots = csr_array((np.sqrt(weights[columns]), (rows, columns)), shape=shape)
        shared = (roots @ roots.T).toarray()
        own = shared.diagonal() + PADDING * math.log(len(works) + 1)
        self.scores = shared / np.minimum.outer(own, own)

    def closest_pairs(self, among: int, least: float) -> list[tuple[int, int]]:
        """Pairs with one of the first `among` works, highest first.

        A pair that higher pairs already connect is left out. Otherwise ten equal works would
        fill 45 places.
        """
        scores = np.triu(self.scores, 1) * (self.scores >= least)
        scores[among:] = 0
        rows, columns = minimum_spanning_tree(-scores).nonzero()
        pairs = zip(rows.tolist(), columns.tolist(), strict=True)
        return sorted(pairs, key=lambda pair: -self.scores[pair])

    def side_by_side(self, i: int, j: int) -> list[list[tuple[str, bool]]]:
        """Both works in pieces."""
        first, second = self.works[i], self.works[j]
        shared = [run for run in first.runs if run in second.runs and run in self.columns]
        return [list(work.pieces(shared)) for work in (first, second)]
