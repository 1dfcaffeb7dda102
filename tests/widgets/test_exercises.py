"""The check of a lesson's exercises."""

import numpy as np
import pytest

from lib.labs.exercises import Code, Exercises, Value

GIVEN = [
    Value("cost", 20 / 3, {"the first update": 74.75}),
    Value("centres", [5 / 3, 11]),
    Code(
        "middle", lambda v: np.median(v), [([1, 2, 9],), ([4, 0],)], {"the mean": np.mean}
    ),
]


def verdict(name, answer):
    return Exercises({name: answer}, GIVEN).verdict(name)


@pytest.mark.parametrize(
    ("name", "answer", "status"),
    [
        ("cost", 6.67, "right"),
        ("cost", np.float64(20 / 3), "right"),
        ("cost", 6.6, "wrong"),
        ("cost", "6.67", "wrong"),
        ("cost", 74.75, "mistake"),
        ("cost", ..., "not attempted"),
        ("centres", (1.667, 11), "right"),
        ("centres", np.array([5 / 3, 11]), "right"),
        ("centres", [11, 5 / 3], "wrong"),
        ("centres", 11, "wrong"),
        ("centres", [..., ...], "not attempted"),
        ("middle", lambda v: np.percentile(v, 50), "right"),
        ("middle", lambda v: sum(v) / len(v), "mistake"),
        ("middle", lambda v: v[0], "wrong"),
        ("middle", lambda v: ..., "not attempted"),
    ],
)
def test_an_answer_gets_its_verdict_and_no_marks(name, answer, status):
    found = verdict(name, answer)
    assert found.status == status and "earns" not in found.message


def test_a_mistake_is_named_but_the_right_value_is_not_shown():
    assert "the first update" in verdict("cost", 74.75).message
    assert "6.6" not in verdict("cost", 1).message


def test_a_solution_that_fails_is_the_authors_error():
    with pytest.raises(ValueError, match="ZeroDivisionError"):
        Exercises({}, [Code("f", lambda x: 1 / x, [(0,)])])
