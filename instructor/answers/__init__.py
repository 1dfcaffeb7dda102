"""Answers as students might write them, for the tests and the benchmark.

They are solutions too, which is why they live here.
"""

import importlib
from dataclasses import dataclass


@dataclass(frozen=True)
class Answers:
    """Two differently written right answers, and for each mistake an edit that puts it in each."""

    first: str
    second: str
    mistakes: dict[str, tuple[dict[str, str], dict[str, str]]]

    def written(self, way, mistake=None):
        """The source of answer 0 or 1, with a mistake if one is named."""
        source = (self.first, self.second)[way]
        return edited(source, self.mistakes[mistake][way]) if mistake else source


def edited(source, replacements):
    """The source with each of these pieces of text replaced."""
    for old, new in replacements.items():
        assert old in source, old
        source = source.replace(old, new)
    return source


def answers_to(lab):
    """A lab's answers, by question."""
    return importlib.import_module(f"instructor.answers.{lab}").ANSWERS
