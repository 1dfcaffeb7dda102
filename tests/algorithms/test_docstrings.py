"""Every public function of the teaching packages names its lesson, and has an example that is true."""

import doctest
import inspect
import re
import sys

import numpy as np
import pytest

from lib import anomaly, clustering, kmeans, regularization, spectral
from tests.support import ROOT

PUBLIC = [
    getattr(part, name)
    for part in (regularization, kmeans, clustering, spectral, anomaly)
    for name in part.__all__
]
FUNCTIONS = list(filter(inspect.isfunction, PUBLIC))


def name_of(thing):
    return thing.__name__


@pytest.mark.parametrize("function", FUNCTIONS, ids=name_of)
def test_a_docstring_has_an_equation_a_lesson_and_an_example(function):
    parts = re.fullmatch(r"(.+)Lesson: (\S+\.ipynb)\s+>>> .+", function.__doc__, re.DOTALL)
    assert parts, "A docstring ends with `Lesson: chapters/…/….ipynb`, and then an example."
    assert re.search("[=≤≥<>∝←Σ]", parts[1]), "It has no equation."
    assert (ROOT / parts[2]).exists()


@pytest.mark.parametrize("thing", [t for t in PUBLIC if ">>>" in t.__doc__], ids=name_of)
def test_an_example_prints_what_it_says(thing):
    names = {"np": np, **vars(sys.modules[thing.__module__])}
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    results = [
        runner.run(test) for test in doctest.DocTestFinder().find(thing, globs=names)
    ]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0
