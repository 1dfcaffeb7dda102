"""Partial credit, on small questions whose marks can be worked out by hand."""

import base64
import zlib
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course.errors import CourseError
from course.grading.authoring import Edge, Lab, Mistake
from lib.labs import plain
from lib.labs.calling import Attempt, call
from lib.labs.credit import rounded
from lib.labs.judging import Verdict, confirm, judge
from lib.labs.questions import pack, unpack

SEE = "part/page: Heading"
PARTS = {"Largest": 1, "Mask": 1, "Total": 2}


def summary(x, limit):
    return x.max(), x > limit, x[x > limit].sum()


def largest(x, limit):
    return x.max()


def inputs(rng):
    for n in (4, 5, 6, 7):
        x = rng.normal(size=n)
        yield x, np.median(x)
    yield Edge("nothing is above the limit", rng.normal(size=3), 9.0)


def defined(solution=summary, *mistakes, **options):
    lab = Lab()
    lab.question(solution, inputs, *mistakes, marks=8, **options)
    return lab.practice[solution.__name__], lab.graded("seed")[0]


def tried(answer, question):
    return Attempt([call(answer, arguments) for arguments in question.inputs])


def verdicts(answer, practice, graded):
    """What `check` says, and what the grader says."""
    checked = judge(practice, tried(answer, practice))
    return checked, confirm(checked, graded, tried(answer, graded))


def changes_its_argument(x, limit):
    result = summary(x, limit)
    x[:] = 0
    return result


def fails_on_the_edge(x, limit):
    return summary(x, limit) if limit < 9 else x[99]


def with_part(place, wrong):
    def answer(x, limit):
        result = list(summary(x, limit))
        result[place] = wrong(x, limit)
        return result

    return answer


@pytest.mark.parametrize(
    ("answer", "marks", "words"),
    [
        (summary, 8, "Right."),
        (with_part(0, lambda x, _: x.min()), 6, "Largest: wrong.\n  Mask: right.\n"),
        (with_part(2, lambda x, _: None), 4, "Total: wrong"),
        (with_part(0, lambda x, _: x.argmax()), 7.5, "an index in place of the value"),
        (with_part(1, lambda x, a: np.flatnonzero(x > a)), 7.5, "indices in place of"),
        (with_part(1, lambda x, a: (x > a)[:, None]), 7.5, "in the wrong shape"),
        (lambda *given: summary(*given)[::-1], 6.5, "in the wrong place"),
        (lambda *given: summary(*given)[:2], 4, "Total: wrong"),
        (lambda *given: (*summary(*given), 1), 6, "too many parts"),
        (lambda *given: np.hstack(summary(*given)), 6, "not returned as a tuple"),
        (with_part(2, lambda x, a: -x[x > a].sum() / 2), 6, "the slip may be small"),
        (with_part(1, lambda x, a: np.r_[x > a, False]), 7.5, "one row or column too many"),
        (largest, 2, "Largest: right."),
        (changes_its_argument, 6, "Changing an argument"),
        (fails_on_the_edge, 6.5, "right except where nothing is above the limit"),
        (
            lambda x, a: summary(x, a) if len(x) != 5 else 0,
            6.5,
            "on 1 of 4 ordinary inputs",
        ),
        # Each of these is right on the edge case, or on one ordinary input.
        (lambda x, _: (0, x > 99, 0), 0, "on most ordinary inputs"),
        (lambda x, a: summary(x, a) if len(x) < 5 else 0, 0, "on most ordinary inputs"),
    ],
)
def test_check_and_the_grader_give_the_marks_for_what_is_right(answer, marks, words):
    checked, graded = verdicts(answer, *defined(parts=PARTS))
    assert checked == graded and checked.marks(8) == marks and words in checked.message
    assert (f"earns {marks:g} of 8" in checked.message) == (marks < 8)


@pytest.mark.parametrize(
    "answer", [lambda x, _: x.argmax(), lambda x, _: (x.argmax(), x.max())]
)
def test_a_single_value_in_another_form_earns_three_quarters(answer):
    assert [one.marks(8) for one in verdicts(answer, *defined(largest))] == [6, 6]


def test_a_single_value_with_another_is_not_called_misplaced():
    checked, _ = verdicts(lambda x, _: (x.max(), x.argmax()), *defined(largest))
    assert "right, but not returned by itself" in checked.message


@pytest.mark.parametrize(
    ("answer", "mistake", "marks"),
    [
        (lambda x, _: x * (len(x) > 6), "mostly zeros", 4),
        (lambda x, _: x * (len(x) > 6) + (len(x) == 3), "mostly zeros", 3),
        (lambda x, _: 0 * x, "", 0),
        (lambda x, _: np.cos(x) * (len(x) > 6), "", 0),
    ],
)
def test_sharing_only_zeros_with_a_mistake_is_not_making_it(answer, mistake, marks):
    known = Mistake("mostly zeros", "Hint.", SEE, lambda x, _: x * (len(x) > 6), credit=0.5)
    for verdict in verdicts(answer, *defined(cubes, known)):
        assert (verdict.mistake, verdict.marks(8)) == (mistake, marks)


def cubes(x, limit):
    return 10 * x**3 - limit


@pytest.mark.parametrize(
    ("answer", "marks"),
    [
        (lambda x, a: cubes(x, a).astype(int), 6),
        (lambda x, a: cubes(x, a).round(2), 6),
        (lambda x, a: 3 * x**3, 4),
        (lambda x, a: cubes(x, a) + np.sin(9 * x) / 100, 4),
        # These follow the right values only as far as the argument does.
        (lambda x, a: 2 * x + 1, 0),
        (lambda x, a: x + np.random.default_rng(0).normal(size=len(x)) / 100, 0),
    ],
)
def test_a_slip_in_the_calculation_earns_part_and_a_changed_argument_none(answer, marks):
    checked, graded = verdicts(answer, *defined(cubes))
    assert checked == graded and checked.marks(8) == marks


def test_a_part_that_takes_no_work_earns_only_beside_one_that_does():
    def easy(x, limit):
        return x, np.zeros(len(x)), x.max(), x.min()

    question = defined(easy)
    assert verdicts(lambda x, _: (x, 0 * x, 0, 0), *question)[1].share == 0
    assert verdicts(lambda x, _: (x, 0 * x, x.max(), 0), *question)[1].share == 0.75


def test_a_known_mistake_earns_its_credit_unless_it_is_a_constant():
    smallest = Mistake("smallest", "", SEE, {"max": "min"}, credit=0.25)
    nothing = Mistake("nothing", "", SEE, {"x.max()": "0"}, credit=0.5)
    question = defined(largest, smallest, nothing)
    assert verdicts(lambda x, _: min(x), *question)[1].marks(8) == 2
    assert verdicts(lambda x, _: 0, *question)[1].marks(8) == 0
    two_faults = verdicts(lambda x, a: min(x) if a < 9 else None, *question)[1]
    assert two_faults.marks(8) == 1.5 and "another fault" in two_faults.message


def draw(x, limit):
    pair = np.random.default_rng(0).choice(x, 2, replace=False)
    return pair, pair.sum(), pair.max()


def is_not_drawn(result, x, limit):
    return not np.isin(result[0], x).all()


def has_other_figures(result, x, limit):
    return not np.isclose(result[1] - result[2], result[0].min())


def has_another_sum(result, x, limit):
    return not np.isclose(result[1], result[0].sum())


@pytest.mark.parametrize(
    ("answer", "marks"),
    [
        (lambda x, _: (x[:2], x[:2].sum(), x), 5.5),
        (lambda x, _: (x[:2], x[:2].sum()), 5.5),
        (lambda x, _: (x[:2], None, x[:2].max()), 2.5),
        (lambda x, _: (x[:2] + 1, x[:2].sum() + 2, None), 0),
        (lambda x, _: (None, x[:2].sum(), x[:2].max()), 0),
    ],
)
def test_a_random_result_earns_for_the_parts_before_a_missing_one(answer, marks):
    tests = is_not_drawn, has_other_figures, has_another_sum
    mistakes = [Mistake(test.__name__, "", SEE, when=test) for test in tests]
    checked, graded = verdicts(answer, *defined(draw, *mistakes, random=True))
    assert checked == graded and checked.marks(8) == marks
    untestable = defined(draw, mistakes[1], random=True)
    assert verdicts(answer, *untestable)[0].share == 0


def test_fresh_inputs_take_away_only_what_they_do_not_bear_out():
    practice, graded = defined(parts=PARTS)
    seen = {x.sum() for x, _ in practice.inputs}

    def remembers_one_part(x, limit):
        return (*summary(x, limit)[:2], summary(x, limit)[2] if x.sum() in seen else str(x))

    def remembers_two_parts(x, limit):
        return (*summary(x, limit)[:2], 0) if x.sum() in seen else None

    checked, final = verdicts(remembers_one_part, practice, graded)
    assert checked.right and final.marks(8) == 4 and final.failing_input is None
    assert "x = " not in final.message and "Total: wrong" in final.message
    assert [one.marks(8) for one in verdicts(remembers_two_parts, practice, graded)] == [
        4,
        0,
    ]
    for failure in (Attempt(trouble="secret"), Attempt(banned_call="secret")):
        final = confirm(checked, graded, failure)
        assert final.share == 0 and "secret" not in final.message


@settings(derandomize=True, max_examples=200)
@given(st.floats(0, 1), st.sampled_from([0, 0.1, 0.5, 1, 1.2, 2, 2.75, 3, 6, 100]))
def test_partial_marks_are_round_near_their_share_and_never_full(share, possible):
    marks = rounded(share, possible)
    assert marks % 0.25 == 0 and abs(marks - share * possible) <= 0.5
    assert marks == 0 or 0 < marks < possible


def test_format_1_opens_and_earns_by_part():
    assert Verdict(status="right", message="Right.").share == 1
    assert Verdict(status="mistake", message="").share == 0
    entry = asdict(defined(summary, Mistake("smallest", "", SEE, {"max": "min"}))[0])
    del entry["parts"], entry["edges"]
    del entry["mistakes"][0]["credit"], entry["mistakes"][0]["across"]
    text = plain.dumps({"format": 1, "questions": [entry]}).encode()
    (question,) = unpack(pack(unpack(base64.b64encode(zlib.compress(text)).decode())))
    verdict = judge(question, tried(with_part(0, lambda x, _: x.min()), question))
    assert (verdict.mistake, verdict.marks(8)) == ("smallest", 5.5)


def test_a_definition_that_cannot_be_marked_is_refused():
    for credit in (1, -0.5, 2):
        with pytest.raises(CourseError, match="less than 1"):
            Mistake("a", "", SEE, largest, credit=credit)
    with pytest.raises(CourseError, match="needs a credit"):
        Mistake("a", "", SEE, across=largest)
    with pytest.raises(CourseError, match="names 1 parts, but its result has 3"):
        defined(parts={"Largest": 1})
    with pytest.raises(CourseError, match="weight above 0"):
        defined(parts=PARTS | {"Mask": 0})
    with pytest.raises(CourseError, match="ordinary inputs"):
        Lab().question(largest, lambda _: [Edge("x is 1", np.ones(1), 0)], marks=1)
