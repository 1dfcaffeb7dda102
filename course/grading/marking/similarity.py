"""`similarity.html`: the pairs of hand-ins that have most in common, for a person to read."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from course.grading.exporting.files import Folder
from course.grading.exporting.outputs import require_graded
from course.grading.exporting.reports import TEMPLATES
from course.grading.marking.passages import Comparison, code_work, comments_in, prose_work
from course.grading.marking.store import Store, stored_about
from course.grading.reading.submissions import Submission, listed, read_submissions
from course.grading.reading.written import read_prose
from course.grading.releasing.markers import placed_cells, without_ignored, without_solution
from course.grading.releasing.masters import Master
from course.grading.releasing.variants import with_all_questions

NAME, MOST_PAIRS, LEAST_SCORE, MOST_CHARACTERS = "similarity.html", 30, 0.1, 60_000
# The cells that a release writes, which differ between variants.
GENERATED = re.compile(r"= self_check\(|\A# Your own data")


@dataclass(frozen=True)
class Author:
    """What one person wrote. Prose includes the comments in their code."""

    name: str
    code: str
    prose: str


def write_similarity(master: Master, out: Path, against: Sequence[Path]) -> list[str]:
    """Compare the class with itself, with the lab's solution, and with the work in `against`."""
    require_graded(master, out)
    given, solution = _lab_texts(master)
    authors, unread = _authors(master, Store(out, master).hand_ins(), given)
    size = len(authors)
    for source in against:
        if stored_about(source):
            require_graded(master, source)
            others = Store(source, master).hand_ins()
        else:
            others = read_submissions(source, master.name, master.lab.practice)
        more, more_unread = _authors(master, others, given, f" (in {source})")
        authors, unread = authors + more, unread + more_unread
    authors.append(solution)

    code = Comparison([code_work(one.code) for one in authors], code_work(given.code))
    prose = Comparison([prose_work(one.prose) for one in authors], prose_work(given.prose))
    found = [one.closest_pairs(size, LEAST_SCORE) for one in (code, prose)]
    highest = sorted(
        {pair for of_one_kind in found for pair in of_one_kind[:MOST_PAIRS]},
        key=lambda pair: (-code.scores[pair] - prose.scores[pair], pair),
    )
    pairs = [
        {
            "names": [authors[i].name, authors[j].name],
            "kinds": {
                kind: (one.scores[i, j], one.side_by_side(i, j))
                for kind, one in {"Code": code, "Prose": prose}.items()
            },
        }
        for i, j in highest
    ]
    page = TEMPLATES.get_template(NAME).render(
        master=master,
        pairs=pairs,
        size=size,
        outside=len(authors) - size - 1,
        found=len({*found[0], *found[1]}),
        least=LEAST_SCORE,
        unread=unread,
    )
    Folder(out).write(NAME, page)
    remarks = [f"Hand-ins compared: {size}. Pairs to read: {len(pairs)}."]
    if unread:
        remarks.append(f"  left out, with no notebook to read: {listed(unread)}")
    return [*remarks, f"Open {(out / NAME).resolve().as_uri()}"]


def _lab_texts(master: Master) -> tuple[Author, Author]:
    """What every student was given, and the solution."""
    given: dict[str, list[str]] = {"code": [], "markdown": [], "raw": []}
    solved: dict[str, list[str]] = {"code": [], "markdown": [], "raw": []}
    for cell, _, block in placed_cells(with_all_questions(master).notebook):
        source = without_ignored(cell.source)
        if block != "solution":
            given[cell.kind].append(source)
            continue
        solved[cell.kind].append(source)
        if cell.kind == "code":
            given["code"].append(without_solution(source))
    code = "\n\n".join(given["code"])
    handed_out = Author("", code, "\n".join([*given["markdown"], *comments_in(code)]))
    solution = _author("The lab's solution", solved["code"], solved["markdown"], handed_out)
    return handed_out, solution


def _authors(
    master: Master, hand_ins: Iterable[Submission], given: Author, origin: str = ""
) -> tuple[list[Author], list[str]]:
    authors, unread = [], []
    for work in hand_ins:
        if work.notebook:
            answers = read_prose(master, work).answers.values()
            cells = [code for code in work.notebook.code if not GENERATED.search(code)]
            texts = [answer.text for answer in answers]
            authors.append(_author(work.student + origin, cells, texts, given))
        elif work.file:
            unread.append(work.student + origin)
    return authors, unread


def _author(name: str, cells: list[str], texts: list[str], given: Author) -> Author:
    code = "\n\n".join(cell for cell in cells if cell.strip() not in given.code)
    comments = [
        one for one in comments_in(code[:MOST_CHARACTERS]) if one not in given.prose
    ]
    prose = "\n\n".join([*texts, "\n".join(comments)]).strip()
    return Author(name, code[:MOST_CHARACTERS], prose[:MOST_CHARACTERS])
