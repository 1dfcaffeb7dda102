"""The reference page's entries."""

import numpy as np
import pytest

from lib import kmeans, regularization, spectral
from lib.widgets.reference import _call, _entry


@pytest.mark.parametrize(
    ("thing", "field"), [(kmeans.Clustering, "inertia"), (spectral.Fiedler, "vector")]
)
def test_dataclasses_and_named_tuples_list_their_fields(thing, field):
    assert f"- `.{field}`" in _entry(thing).splitlines()


def test_a_call_is_written_as_python_defines_it():
    def fit(X, /, *stages, step=np.sign, shape=(1, 2), **options): ...

    def split(X, *, seed=0): ...

    assert _call(fit) == "fit(X, /, *stages, step=sign, shape=(1, 2), **options)"
    assert _call(split) == "split(X, *, seed=0)"
    assert _call(regularization.pipeline) == "pipeline(*stages)"
    assert _call(regularization.LinearCost).startswith("class LinearCost(X, y, lam")
