"""The pages of a graded class: each student's feedback, the report, and the answers to mark."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from course.grading.files import Folder, file_names
from course.grading.gradebook import Grade
from course.grading.masters import Master
from course.grading.tables import as_text
from lib.labs.judging import MISTAKE, section_link

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["number"] = lambda value: "–" if value is None else as_text(float(value))


def write_pages(
    folder: Folder, master: Master, grades: Sequence[Grade], changes: list[str], site: str
) -> None:
    """Write feedback/, report.html and marking.html."""
    handed_in = [grade for grade in grades if grade.submission.file]
    names = file_names([grade.student for grade in handed_in])
    pages = {student: f"feedback/{name}.html" for student, name in names.items()}

    def write(path: str, template: str, **details: Any) -> None:
        shared = {"master": master, "site": site, "link": section_link}
        folder.write(path, TEMPLATES.get_template(template).render(**shared, **details))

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


def _statistics(master: Master, grades: Sequence[Grade]) -> dict[str, Any]:
    """Until every written answer is marked, only the marks for code can be compared."""
    graded = [grade for grade in grades if grade.total is not None]
    code, code_only = master.lab.practice, any(grade.unmarked for grade in graded)
    out_of = sum(master.marks[name] for name in (code if code_only else master.marks))
    scores = [g.total or 0 for g in graded]
    if code_only:
        marks = ([grade.marks[name] for name in code] for grade in graded)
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
            name: [g.marks[name] for g in graded if g.marks[name] is not None]
            for name in code
        },
        "mistakes": Counter(
            (name, one.mistake, one.page, one.section)
            for name, one in verdicts
            if one.status == MISTAKE
        ).most_common(),
    }
