"""The pages of a graded class: each student's feedback, the report, and the answers to mark."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from course.grading.exporting.feedback import write_feedback_zip
from course.grading.exporting.files import Folder, file_names
from course.grading.marking.gradebook import Grade
from course.grading.marking.wording import safe_html, wordings
from course.grading.reading.notebooks import PICTURE
from course.grading.reading.rosters import Roster
from course.grading.reading.tables import as_text
from course.grading.releasing.masters import Master
from lib.labs.judging import MISTAKE, section_link

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["number"] = lambda value: "–" if value is None else as_text(float(value))
TEMPLATES.filters["lines"] = lambda text: Markup("<br>").join(text.split("\n"))
TEMPLATES.filters["moment"] = lambda time: f"{time.day} {time:%B %Y at %H:%M}"
TEMPLATES.filters["markdown"] = safe_html
TEMPLATES.tests["picture"] = PICTURE.fullmatch


def write_pages(
    folder: Folder,
    master: Master,
    grades: Sequence[Grade],
    changes: list[str],
    site: str,
    roster: Roster | None,
) -> list[str]:
    """Write feedback/, feedback.zip, report.html and marking.html. Returns what to tell the user."""
    handed_in = [grade for grade in grades if grade.submission.file]
    names = file_names([grade.student for grade in handed_in])
    pages = {student: f"feedback/{name}.html" for student, name in names.items()}
    shared = {
        "master": master,
        "site": site,
        "link": section_link,
        "wordings": wordings(master),
    }

    def render(template: str, **details: Any) -> str:
        return TEMPLATES.get_template(template).render(**shared, **details)

    def write(path: str, template: str, **details: Any) -> None:
        folder.write(path, render(template, **details))

    current = {folder.root / page for page in pages.values()}
    for page in set(folder.root.glob("feedback/*.html")) - current:
        folder.retire(f"feedback/{page.name}")
    for grade in handed_in:
        write(pages[grade.student], "feedback.html", grade=grade)
    write("marking.html", "marking.html", grades=handed_in)
    write(
        "report.html",
        "report.html",
        grades=grades,
        pages=pages,
        changes=changes,
        **_statistics(master, grades),
    )
    return write_feedback_zip(
        folder,
        grades,
        roster,
        page=lambda grade: render("feedback.html", grade=grade),
        body=lambda grade: render("feedback-body.html", grade=grade),
    )


def _statistics(master: Master, grades: Sequence[Grade]) -> dict[str, Any]:
    """Until every written answer is marked, only the marks for code can be compared."""
    graded = [grade for grade in grades if grade.total is not None]
    code, code_only = master.lab.practice, any(grade.unmarked for grade in graded)
    out_of = sum(master.marks[name] for name in (code if code_only else master.marks))
    scores = [g.total or 0 for g in graded]
    if code_only:
        marks = (
            [grade.marks[name] for name in code if name in grade.marks] for grade in graded
        )
        scores = [sum(filter(None, row)) for row in marks if None not in row]
    percents = [100 * score / out_of for score in scores]
    verdicts = [pair for g in grades if g.result for pair in g.result.verdicts.items()]
    return {
        "statuses": Counter(grade.status for grade in grades),
        "unmarked": sum(len(grade.unmarked) for grade in grades),
        "out_of": out_of,
        "average": (np.mean(scores), np.median(scores)) if scores else None,
        "histogram": np.histogram(np.round(percents, 6), range(0, 101, 10))[0].tolist(),
        "by_question": {
            name: Counter(one.status for question, one in verdicts if question == name)
            for name in master.lab.practice
        },
        "earned": {
            name: [g.marks[name] for g in graded if g.marks.get(name) is not None]
            for name in code
        },
        "zeros": [
            (name, grade, text)
            for name in code
            if not master.lab.practice[name].is_value
            for grade in grades
            if (text := grade.zeros.get(name)) is not None and grade.marks[name] == 0
        ],
        "mistakes": Counter(
            (name, one.mistake, one.page, one.section)
            for name, one in verdicts
            if one.status == MISTAKE
        ).most_common(),
    }
