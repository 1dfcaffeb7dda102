import base64
import signal
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse

from course.errors import CourseError
from course.grading import authoring
from course.grading.authoring import Lab, Mistake, partition
from course.links import headings_of
from instructor.answers import answers_to
from lib.labs import SelfCheck, plain, selfcheck
from lib.labs.judging import Verdict, section_link
from lib.labs.questions import unpack
from tests.grading.classroom import master, namespace_of
from tests.support import ROOT

ANSWERS = answers_to("kmeans")


def checker(*sources, site=""):
    return SelfCheck(namespace_of(*sources), master("kmeans").lab.practice, site)


@pytest.mark.parametrize("body", ["...", "pass", "return ...", "raise NotImplementedError"])
def test_a_blank_is_not_attempted(body):
    assert (
        checker(f"def assign(X, c):\n    {body}").verdict("assign").status
        == "not attempted"
    )


def test_a_named_mistake_has_a_hint_and_a_link(capsys):
    wrong = ANSWERS["assign"].written(0, "L1 distance")
    checker(wrong)("assign")
    checker(wrong, site="https://example.org/book/")("assign")
    shown = capsys.readouterr().out
    assert "L1 distance" in shown and "absolute differences" in shown
    assert "../kmeans/two-steps.ipynb#The-objective" in shown
    assert "https://example.org/book/chapters/kmeans/two-steps.html#the-objective" in shown


def test_a_hint_in_jupyter_links_only_to_a_lesson_that_is_there(tmp_path, monkeypatch):
    page = ROOT / "chapters/anomaly/gaussian.ipynb"
    for heading in headings_of(page)[1:4]:
        verdict = Verdict("wrong", "", page="anomaly/gaussian", section=heading.title)
        monkeypatch.chdir(page.parent)
        assert (
            f'gaussian.ipynb#{heading.in_jupyter}"'
            in selfcheck._Message("", verdict, "")._repr_html_()
        )
        monkeypatch.chdir(tmp_path)
        assert (
            f"See “{heading.title}”, on"
            in selfcheck._Message("", verdict, "")._repr_html_()
        )


def test_links_to_the_site_use_the_anchors_that_sphinx_makes():
    from docutils.nodes import make_id

    for heading in [
        "Why it stops, and where",
        "Choosing λ",
        "Lloyd's k-means++",
        "2 naïve ways",
    ]:
        assert section_link("a/b", heading, "https://x").endswith(f"#{make_id(heading)}")


@pytest.mark.parametrize(
    ("body", "remark"),
    [
        ("return np.full(len(X), 7)", "yours gave\n  [7, 7, 7, 7]"),
        ("labels = X.sum()", "return statement"),
        ("return np.zeros((len(X), 1))", "should be (4,), not (4, 1)"),
        ("return X[99]", "IndexError"),
        ("return X[99]", "in the line: return X[99]"),
        ("return {1: 2}", "<dict>"),
        ("X += 1; return X[:, 0]", "changed its argument X"),
    ],
)
def test_an_unknown_mistake_gets_a_small_failing_input(body, remark, capsys):
    check = checker(f"def assign(X, centroids):\n    {body}")
    check("assign")
    shown = capsys.readouterr().out
    assert all(
        part in shown for part in ["X = [[", "centroids = [[", "we expected", remark]
    )
    assert check.failing_input[0].shape == (4, 2)


@pytest.mark.parametrize(
    "source",
    [
        "from lib.kmeans import assign",
        "import lib.kmeans as km\ndef go(*a): return km.assign(*a)\nassign = lambda X, c: go(X, c)",
        "def assign(X, c):\n    from lib.kmeans import assign as f\n    return f(X, c) + 1",
        "from lib.fast.distances import expanded_distances as f\ndef assign(X, c): return f(X, c).argmin(1)",
        "from lib.adjacency import nearest_neighbours as f\ndef assign(X, c): return f(X, 1)[1]",
        "from scipy.cluster.vq import vq\ndef assign(X, c): return vq(X, c)[0]",
        "from sklearn.metrics import pairwise_distances_argmin as assign",
    ],
)
def test_a_banned_call_is_reported_before_anything_else(source):
    assert checker(source).verdict("assign").status == "banned"


def test_importing_or_mentioning_a_banned_name_is_allowed():
    source = """
from lib import kmeans, metrics
def assign(X, centroids):
    "Like kmeans.assign(X, centroids) and sklearn's."
    import scipy.cluster.hierarchy
    metrics.silhouette(X, np.arange(len(X)) % 2)  # which uses lib.fast.distances
    return np.linalg.norm(X[:, None] - centroids, axis=2).argmin(1)"""
    assert checker(source).verdict("assign").right


def test_a_wrong_helper_does_not_spoil_the_next_question(capsys):
    check = checker(ANSWERS["assign"].written(0, "L1 distance"), ANSWERS["lloyd"].first)
    own = check.namespace["assign"]
    check("lloyd")
    assert (
        "Right.\nFor this check, the library stood in for your assign and update"
        in capsys.readouterr().out
    )
    assert check.namespace["assign"] is own and "update" not in check.namespace


NEAREST = "((X[:, None] - c) ** 2).sum(2).argmin(1)"
WRONG = "abs(X[:, None] - c).sum(2).argmin(1)"


@pytest.mark.parametrize(
    ("helper", "labels"),
    [
        (f"def assign(X, c, loud=False): return {WRONG}", "assign(X, c, loud=True)"),
        (f"def assign(X, c): return {WRONG}", "assign(c=c, X=X)"),
        (
            f"def assign(X, c): X = np.array(X); return {WRONG}",
            "assign(X.tolist(), c.tolist())",
        ),
        (
            f"def assign(X, c): X = np.atleast_2d(X); return {WRONG}",
            "[assign(x, c)[0] for x in X]",
        ),
        (
            f"def assign(X, c): X = np.atleast_2d(X); return {WRONG}.squeeze()",
            "[assign(x, c) for x in X]",
        ),
        (f"def assign(X, c): return {WRONG}.tolist()", "[] + assign(X, c)"),
        (f"def assign(X, c): return {WRONG}, 'more'", "assign(X, c)[0]"),
        (f"def assign(X, c): return {NEAREST} + 1", "assign(X, c) - 1"),
        (f"def assign(c, X): return {NEAREST}", "assign(c, X)"),
        (f"def assign(X, c): return {NEAREST}[:, None]", "assign(X, c)"),
    ],
)
def test_one_slip_costs_one_question(helper, labels):
    later = ANSWERS["absorb"].first.replace("assign(", "labels_of(")
    check = checker(helper, f"def labels_of(X, c): return np.array({labels})", later)
    assert not check.verdict("assign").right
    assert check.verdict("absorb").right


@pytest.mark.parametrize("has_timer", [True, False])
@pytest.mark.parametrize(
    "loop",
    [
        "while True: pass",
        "while X.size:\n        try: X.sum()\n        except Exception: pass",
    ],
)
def test_an_endless_loop_is_stopped(loop, has_timer, monkeypatch):
    monkeypatch.setattr(selfcheck, "SECONDS", 0.2)
    if not has_timer:
        monkeypatch.delattr(signal, "setitimer")
    assert (
        "never ends" in checker(f"def assign(X, c):\n    {loop}").verdict("assign").message
    )
    assert checker(ANSWERS["assign"].first).verdict("assign").right
    assert checker("from lib.kmeans import assign").verdict("assign").status == "banned"


def test_an_endless_loop_on_one_input_costs_only_that_input(monkeypatch):
    monkeypatch.setattr(selfcheck, "SECONDS", 0.2)
    first = master("kmeans").lab.practice["assign"].inputs[0][0].sum()
    source = f"def assign(X, c):\n    while X.sum() == {first}: pass\n    return {NEAREST}"
    verdict = checker(source).verdict("assign")
    assert 0 < verdict.share < 1 and "never end" in verdict.message


def test_a_notebook_of_format_1_still_checks():
    stored = Path(__file__).with_name("format-1.txt").read_text()
    questions = {question.name: question for question in unpack(stored)}
    right, wrong = (namespace_of(f"def double(x): return {f}") for f in ("2 * x", "x**2"))
    assert SelfCheck(right, questions).verdict("double").right
    assert SelfCheck(wrong, questions).verdict("double").mistake == "squared"


def test_damaged_or_newer_data_says_so():
    with pytest.raises(ValueError, match="damaged"):
        unpack("AAAA")
    with pytest.raises(ValueError, match="newer version"):
        unpack(base64.b64encode(zlib.compress(b'{"format": 99}')).decode())


@given(arrays(float, array_shapes(min_side=0)))
def test_arrays_cross_unchanged(array):
    np.testing.assert_array_equal(
        plain.loads(plain.dumps(plain.to_plain(array))), array, strict=True
    )


def test_results_of_many_types_become_plain():
    for value in (
        pd.DataFrame(np.eye(2)),
        sparse.eye_array(2),
        np.eye(2) + 0j,
        np.eye(2, dtype="f4"),
    ):
        np.testing.assert_array_equal(plain.to_plain(value), np.eye(2), strict=True)
    assert "more than" in plain.to_plain(np.broadcast_to(0.0, (10**6, 10**6)))
    with pytest.raises(ValueError):
        plain.loads('{"array": [1], "shape": [1], "kind": "O"}')


def sign(x):
    return (x > 0).astype(int)


def some_inputs(rng):
    yield (rng.normal(size=20),)


def test_a_view_accepts_other_labels_for_the_same_groups():
    lab = Lab()
    lab.question(sign, some_inputs, marks=1, view=partition)
    for formula, right in [("5 - 2 * (x > 0)", True), ("x > 1", False)]:
        check = SelfCheck(namespace_of(f"def sign(x): return {formula}"), lab.practice)
        assert check.verdict("sign").right == right


@pytest.mark.parametrize(
    ("way", "complaint"),
    [
        ({"> 0": ">= 0"}, "cannot tell"),
        ({"< 0": "> 0"}, "lacks"),
        ({"(int)": "(nit)"}, "only ever raises"),
    ],
)
def test_an_author_hears_of_a_mistake_that_cannot_be_recognized(way, complaint):
    with pytest.raises(CourseError, match=complaint):
        Lab().question(sign, some_inputs, Mistake("m", "h", "a/b: C", way), marks=1)


def test_an_author_hears_of_a_view_that_cannot_travel():
    def view(result):
        return sign(result)

    with pytest.raises(CourseError, match="travels"):
        Lab().question(sign, some_inputs, marks=1, view=view)


def test_an_author_hears_of_a_mistake_that_never_ends(monkeypatch):
    monkeypatch.setattr(authoring, "SECONDS", 0.1)
    endless = Mistake("m", "h", "a/b: C", {"return": "while x.size: pass\n    return"})
    with pytest.raises(CourseError, match="never ends"):
        Lab().question(sign, some_inputs, endless, marks=1)
