"""A gradebook of format 1 kept no notebooks, so its class is read from what it published."""

import html
import re
from dataclasses import asdict, replace
from pathlib import Path, PurePosixPath

from course.grading.marking.gradebook import read_gradebook
from course.grading.reading.naming import Owner, owner_of
from course.grading.reading.submissions import Submission

QUESTION = re.compile(r"<h2>(\w+): [^<]* marks</h2>")
ANSWER = re.compile(r'<h3>([^<]*) <span>[^<]*</span></h3>\s*<p(?: class="text">([^<]*)|>)')


def hand_ins_of_format_1(out: Path) -> list[Submission]:
    """A submission for each row of grades.csv, with its written answers from marking.html."""
    answers, submissions = _written_answers(out / "marking.html"), []
    for student, row in read_gradebook(out).items():
        file, reason = row["file"].removeprefix("'"), row["reason"]
        owner = owner_of(PurePosixPath(file), from_canvas=True) if file else None
        if owner is None or owner.student != student:
            owner = Owner(student)
        recovered = None if reason else answers.get(student, {})
        details = asdict(replace(owner, late=bool(row["late"])))
        submissions.append(
            Submission(file=file, reason=reason, recovered=recovered, **details)
        )
    return submissions


def _written_answers(page: Path) -> dict[str, dict[str, str]]:
    answers: dict[str, dict[str, str]] = {}
    _, *parts = QUESTION.split(page.read_text("utf-8") if page.exists() else "")
    for question, part in zip(parts[::2], parts[1::2], strict=True):
        for student, text in ANSWER.findall(part):
            answers.setdefault(html.unescape(student), {})[question] = html.unescape(text)
    return answers
