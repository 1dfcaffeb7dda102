"""A mark in overrides.csv was given to one answer. It does not pass to a different one unseen."""

from collections.abc import Mapping
from dataclasses import replace

from course.grading.marking.gradebook import Grade
from course.grading.marking.overrides import TOTAL, Override
from course.grading.reading.enrolment import fingerprint
from course.grading.reading.notebooks import definitions_of
from course.grading.reading.submissions import Submission
from course.grading.reading.written import Reading
from course.grading.releasing.masters import digest_of
from course.grading.running.grader import Result

Seen = dict[str, list]
"""For each of a student's rows: its mark and comment, and the hand-in and answer that it was for."""


def first_seen(
    seen: Seen,
    rows: Mapping[str, Override],
    work: Submission,
    result: Result | None,
    reading: Reading,
) -> Seen:
    """A row that is new or changed is for this hand-in. The others keep what they were for."""
    if work.recovered is not None:  # format 1 kept no notebook to compare with
        return {}
    now = {
        name: [
            row.mark,
            row.comment,
            fingerprint(work),
            _answer(name, work, result, reading),
        ]
        for name, row in rows.items()
        if row.mark is not None
    }
    return {n: seen[n] if seen.get(n, [])[:2] == new[:2] else new for n, new in now.items()}


def held_if_changed(grade: Grade, seen: Seen) -> Grade:
    """A `total` stands for all the questions."""
    work = grade.submission
    changed = [
        name
        for name, (_, _, hand_in, answer) in seen.items()
        if (name == TOTAL or TOTAL not in seen)
        and hand_in != fingerprint(work)
        and answer != _answer(name, work, grade.result, grade.reading)
    ]
    if not changed:
        return grade
    remark = (
        f"overrides.csv marked {', '.join(changed)} in an earlier hand-in, which was different: "
        "change that row's mark or comment, or delete it"
    )
    return replace(grade, total=None, remarks=[*grade.remarks, remark])


def _answer(name: str, work: Submission, result: Result | None, reading: Reading) -> str:
    """A function's mark can also change with the code that it calls."""
    if name in reading.answers:
        return reading.answers[name].digest
    if work.notebook and result and name in result.verdicts:
        code = definitions_of(name, work.notebook.code)
        return digest_of([*code, f"{result.verdicts[name].share:g}"])
    return fingerprint(work)
