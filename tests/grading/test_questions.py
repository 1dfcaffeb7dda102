"""Every question of the four labs, against answers that were written apart from its master."""

import itertools
import re
import subprocess
import sys
from functools import cache, partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from course.book import read_notebook
from course.grading.reading.notebooks import METADATA_KEY
from course.grading.releasing.release import labs_in_book
from course.grading.releasing.variants import with_all_questions
from instructor.answers import answers_to, edited
from instructor.answers.breaches import BREACHES, HARMLESS
from lib.labs import SelfCheck
from lib.labs.calling import Attempt, call
from lib.labs.comparing import passes
from lib.labs.judging import confirm, judge
from lib.labs.questions import Outcome
from lib.labs.timing import OutOfTime, time_limit
from tests.grading import classroom
from tests.grading.classroom import LABS, namespace_of
from tests.grading.mutants import mutants
from tests.support import ROOT

QUESTIONS = [(lab, name) for lab in LABS for name in answers_to(lab)]
MISTAKES = [(lab, q, name) for lab, q in QUESTIONS for name in answers_to(lab)[q].mistakes]
# These give a result that takes no work.
WITHOUT_CREDIT = {"smallest eigenvector", "plain ridge", "last candidate returned"}
every_lab = pytest.mark.parametrize("lab", labs_in_book(ROOT / "instructor"))
every_question = pytest.mark.parametrize(("lab", "name"), QUESTIONS)
both_ways = pytest.mark.parametrize("way", [0, 1])
# The masters as they are, with whatever an instructor has added.
master, key, solution = (
    partial(one, root=ROOT) for one in (classroom.master, classroom.key, classroom.solution)
)


def handed_out(lab):
    return read_notebook(ROOT / f"chapters/{lab}/lab.ipynb")


@cache
def recorded(lab):
    """The questions as a student's notebook has them."""
    cells = ("".join(cell["source"]) for cell in handed_out(lab)["cells"])
    return namespace_of(next(c for c in cells if "self_check(" in c))["check"].questions


def right_answers(lab, way):
    return [answers.written(way) for answers in answers_to(lab).values()]


def tried(function, question):
    return Attempt([call(function, arguments) for arguments in question.inputs])


def in_place_of_the_solution(lab, name, source):
    namespace = dict(master(lab).lab.check.namespace)
    exec(source, namespace)
    return namespace[name]


def practice_and_graded(lab, name):
    graded = next(question for question in key(lab).graded if question.name == name)
    return master(lab).lab.practice[name], graded


@both_ways
@every_question
def test_a_right_answer_passes_the_self_check(lab, name, way):
    verdict = SelfCheck(namespace_of(*right_answers(lab, way)), recorded(lab)).verdict(name)
    assert verdict.right, verdict.message


@pytest.mark.parametrize("seed", ["tests", "b"])
@pytest.mark.parametrize("lab", LABS)
def test_right_answers_pass_on_fresh_inputs(lab, seed):
    for way in (0, 1):
        namespace = namespace_of(*right_answers(lab, way))
        for question in key(lab, seed).graded:
            if question.name in answers_to(lab):
                attempt = tried(namespace[question.name], question)
                assert judge(question, attempt).message == "Right."


@both_ways
@pytest.mark.parametrize(("lab", "name", "mistake"), MISTAKES)
def test_a_mistake_gets_its_own_diagnosis(lab, name, mistake, way):
    wrong = answers_to(lab)[name].written(way, mistake)
    namespace = namespace_of(*right_answers(lab, way), wrong)
    verdict = SelfCheck(namespace, recorded(lab)).verdict(name)
    assert verdict.mistake == mistake, verdict.message
    assert verdict.share < 1 and (verdict.share == 0) == (mistake in WITHOUT_CREDIT)
    graded = practice_and_graded(lab, name)[1]
    assert confirm(verdict, graded, tried(namespace[name], graded)) == verdict


@pytest.mark.parametrize(
    ("lab", "name", "rule"),
    [(lab, name, rule) for lab, name in QUESTIONS for rule in BREACHES.get(name, ())],
)
def test_breaking_a_stated_rule_costs_marks(lab, name, rule):
    source = edited(solution(lab, name), BREACHES[name][rule])
    question = master(lab).lab.practice[name]
    attempt = tried(in_place_of_the_solution(lab, name, source), question)
    assert not all(outcome.error for outcome in attempt.outcomes)
    assert judge(question, attempt).share < 1


@every_question
def test_every_automatic_change_to_a_solution_fails_or_is_harmless(lab, name):
    question = master(lab).lab.practice[name]

    def survives(source):
        function = in_place_of_the_solution(lab, name, source)
        outcomes = (call(function, arguments) for arguments in question.inputs)
        try:
            with time_limit(0.2):
                return (
                    all(passes(question, *numbered) for numbered in enumerate(outcomes))
                    and judge(question, tried(function, question)).right
                )
        except OutOfTime:
            return False

    changes = list(mutants(solution(lab, name)))
    harmless = HARMLESS.get(name, [])
    suspects = [one for one in changes if not any(piece in one[0] for piece in harmless)]
    assert len(suspects) >= 0.7 * len(changes) > 0
    assert [line for line, source in suspects if survives(source)] == []


def trivial_parts(question, expected):
    """Values for one part on each input, of the right shape where that takes no work."""
    rng = np.random.default_rng(0)
    yield [rng.normal(size=np.shape(one)) for one in expected]
    for constant in (0, 1, np.nan):
        yield [np.full(np.shape(one), constant) for one in expected]
    yield [expected[0]] * len(expected)
    for arguments in zip(*question.inputs, strict=True):
        if np.shape(arguments[0]) == np.shape(expected[0]):
            yield arguments
        elif np.shape(arguments[0])[1:] == np.shape(expected[0]):
            yield from ([one[place] for one in arguments] for place in (0, -1))


@every_question
def test_nonsense_constants_and_arguments_earn_nothing(lab, name):
    question = master(lab).lab.practice[name]
    if isinstance(question.expected[0], list):
        parts = zip(*question.expected, strict=True)
        choices = [list(trivial_parts(question, part)) for part in parts]
        # Each part goes through its choices, at several offsets from the other parts'.
        answers = [
            zip(
                *(one[(i + j * step) % len(one)] for j, one in enumerate(choices)),
                strict=True,
            )
            for i, step in itertools.product(range(max(map(len, choices))), range(3))
        ]
        answers = [list(map(list, results)) for results in answers]
    else:
        answers = list(trivial_parts(question, question.expected))
    for results in [*answers, question.inputs, [None] * len(question.inputs)]:
        verdict = judge(question, Attempt([Outcome(result) for result in results]))
        assert verdict.share == 0, verdict.message
        # A random question's mistakes are properties, which nonsense does have.
        assert question.random or verdict.mistake in {"", *WITHOUT_CREDIT}


NUMBERS = st.floats() | st.integers(-2, 5) | st.booleans()
ANYTHING = st.recursive(
    NUMBERS
    | st.sampled_from([None, "text", {}, 10**400])
    | arrays(st.sampled_from([float, int, bool]), array_shapes(min_side=0, max_side=4)),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(QUESTIONS), ANYTHING, st.integers(0, 3))
def test_any_value_in_a_result_gets_a_verdict(which, value, place):
    question = master(which[0]).lab.practice[which[1]]
    assert judge(question, Attempt([Outcome(value)] * len(question.inputs))).share == 0
    if isinstance(question.expected[0], list):
        results = [[*one[:place], value, *one[place + 1 :]] for one in question.expected]
        assert judge(question, Attempt(list(map(Outcome, results)))).share < 1


@every_question
def test_remembering_the_practice_results_earns_nothing(lab, name):
    practice, graded = practice_and_graded(lab, name)
    remembered = Attempt([Outcome(one) for one in practice.expected])
    ordinary = [
        one
        for one, edge in zip(remembered.outcomes, practice.edges, strict=True)
        if not edge
    ]
    again = itertools.islice(
        itertools.chain(remembered.outcomes, itertools.cycle(ordinary)), len(graded.inputs)
    )
    assert confirm(judge(practice, remembered), graded, Attempt(list(again))).share == 0


def test_checking_needs_numpy_alone():
    """The browser has no other package, for the stand-ins or for the mistakes' tests."""
    program = """
import json, pathlib, sys
for package in ("scipy", "sklearn", "pandas", "matplotlib"):
    sys.modules[package] = None
from lib.labs.questions import revive
for path in pathlib.Path("chapters").glob("*/lab.ipynb"):
    cells = ("".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"])
    exec(next(cell for cell in cells if "self_check(" in cell))
    for question in check.questions.values():
        for arguments, result in zip(question.inputs, question.expected):
            if question.stand_in:
                revive(question.stand_in)(*arguments)
            for mistake in question.mistakes:
                if mistake.when:
                    revive(mistake.when)(result, *arguments)
    print(path.parent.name)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True
    )
    assert set(done.stdout.split()) >= set(LABS), done.stderr


@every_lab
def test_each_hint_links_to_a_section_that_exists(lab):
    questions = with_all_questions(master(lab)).lab.practice.values()
    for page, section in {(m.page, m.section) for q in questions for m in q.mistakes}:
        cells = read_notebook(ROOT / f"chapters/{page}.ipynb").cells
        prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        assert re.findall("^#+ (.*)", prose, re.MULTILINE).count(section) == 1, (
            page,
            section,
        )


@pytest.mark.parametrize("lab", LABS)
def test_most_marks_are_for_what_the_book_does_not_answer(lab):
    definition, marks = classroom.master(lab).lab, classroom.master(lab).marks
    new = set(definition.practice) - definition.answered_by_book
    assert sum(marks[name] for name in new) >= 0.6 * sum(
        marks[n] for n in definition.practice
    )
    assert not any(definition.practice[name].stand_in for name in new)
    public = [*(ROOT / "lib").rglob("*.py"), *(ROOT / "chapters").rglob("*.ipynb")]
    text = "".join(path.read_text("utf-8") for path in public if path.stem != "lab")
    assert [name for name in new if re.search(rf"(?<!    )def {name}\(", text)] == []


@every_lab
def test_the_books_copy_is_in_step_with_its_master(lab):
    from course.grading.releasing.copies import copies_of

    stored, fresh = (
        read_notebook(ROOT / f"chapters/{lab}/lab.ipynb"),
        copies_of(master(lab)).student,
    )
    assert stored.metadata[METADATA_KEY]["master"] == master(lab).digest, (
        "Run: course sync-labs"
    )
    for old, new in zip(stored.cells, fresh.cells, strict=True):
        assert old.source == new.source or "self_check(" in new.source
    # The recorded digits vary with the machine, so that cell is compared by what it accepts.
    check = SelfCheck(master(lab).lab.check.namespace, recorded(lab))
    assert check.ready(*master(lab).lab.practice)


@every_lab
def test_the_books_copy_holds_no_solution(lab):
    text = "\n".join("".join(cell["source"]) for cell in handed_out(lab)["cells"])
    for question in recorded(lab).values():
        text += question.view + question.stand_in
        text += "".join(one.when + one.across for one in question.mistakes)
    assert not re.search(r"SOLUTION|Mistake\(|import otter|course\.grading|\{marks\}", text)
    cells = "\n".join(cell.source for cell in master(lab).notebook.cells)
    for body in re.findall("    # BEGIN SOLUTION\n(.*?)# END SOLUTION", cells, re.DOTALL):
        assert max(body.splitlines(), key=len).strip() not in text
    for question in master(lab).lab.written_questions.values():
        assert not any(criterion in text for _, criterion in question.rubric)


@pytest.mark.parametrize("lab", LABS)
def test_nbval_expects_full_marks_of_the_master_and_none_of_the_blank(lab):
    for path, share in [(f"instructor/{lab}", 1), (f"chapters/{lab}/lab", 0)]:
        summary = read_notebook(ROOT / f"{path}.ipynb").cells[-1].outputs[0].text
        earned, full = map(float, re.search(r"(\S+) of (\S+) marks", summary).groups())
        assert earned == share * full and full >= 20
