"""The marking page. It is one file that needs only a browser, and it holds no student's name."""

import base64
import hashlib
import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from markupsafe import Markup

from course.errors import CourseError
from course.grading.exporting.files import Folder, file_names
from course.grading.exporting.outputs import GradedLab
from course.grading.exporting.reports import TEMPLATES
from course.grading.marking.gradebook import Grade
from course.grading.marking.judgements import FORMAT, Judgements
from course.grading.marking.policy import read_policy
from course.grading.marking.wording import safe_html, wordings
from course.grading.reading.notebooks import PICTURE
from course.grading.reading.written import MOST_CHARACTERS
from course.grading.releasing.markers import placed_cells
from course.grading.releasing.masters import digest_of

STATIC = Path(__file__).parent / "static"
MATHJAX = "sphinx-mathjax-offline", "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
# Without \def, \href and \require, one answer's formulas cannot reach beyond themselves.
MATHJAX_SETTINGS = """MathJax = {
  startup: {typeset: false}, svg: {fontCache: "none"}, options: {enableMenu: false},
  tex: {packages: ["base", "ams", "boldsymbol", "cancel", "noundefined"]},
}"""


def marking_page(
    lab: GradedLab, out: Path, marker: str, share: Collection[str] | None = None
) -> str:
    """With a `share` of the answers' ids, it is an assistant's copy, which saves in the browser."""
    master, outputs = lab.master, dict[str, int]()
    groups = [*_questions(lab, share, outputs), *(_regrades(lab) if share is None else [])]
    shown = {one["id"] for group in groups for one in group["subjects"]}
    subjects = {s.id: s for g in lab.grades for s in g.subjects.values() if s.id in shown}
    judgements, term = Judgements(out, master.name), read_policy(master.path.parent).term
    data = {
        "format": FORMAT,
        "lab": master.name,
        "marker": marker,
        "storage": share and digest_of([str(out.resolve()), term, master.name, marker]),
        "groups": groups,
        "outputs": list(outputs),
        "judgements": [asdict(j) for one in subjects.values() for j in judgements.on(one)],
    }
    mathjax = Path(str(distribution(MATHJAX[0]).locate_file(MATHJAX[1])))
    scripts = [mathjax.read_text("utf-8"), (STATIC / "marking.js").read_text("utf-8")]
    scripts.insert(0, MATHJAX_SETTINGS)
    return TEMPLATES.get_template("mark.html").render(
        lab=master.name,
        marker=marker,
        is_copy=share is not None,
        data=Markup(json.dumps(data).replace("<", "\\u003c")),
        scripts=list(map(Markup, scripts)),
        allowed=Markup(" ".join(map(_hash_source, scripts))),
        style=Markup((STATIC / "marking.css").read_text("utf-8")),
    )


def share_out(lab: GradedLab, out: Path, assistants: Sequence[str]) -> list[str]:
    """Deal the answers that have no mark, and write each assistant's page."""
    waiting = [
        grade.subjects[name].id
        for name in lab.master.lab.written_questions
        for grade in lab.grades
        if name in grade.subjects and grade.marks[name] is None and not grade.is_excused
    ]
    names, folder, remarks = file_names(list({*assistants})), Folder(out), []
    if len(waiting) < len(names):
        raise CourseError(
            f"Answers without a mark: {len(waiting)}. That is too few to share."
        )
    for turn, (assistant, name) in enumerate(names.items()):
        share, path = set(waiting[turn :: len(names)]), f"assistants/{name}.html"
        folder.write(path, marking_page(lab, out, assistant, share))
        remarks.append(f"Send {out / path} to {assistant}. Answers in it: {len(share)}.")
    command = f"course mark {lab.master.name} --out {out} --merge FILE"
    return [*remarks, f"Take in each file that they send back with: {command}"]


def _questions(
    lab: GradedLab, share: Collection[str] | None, outputs: dict[str, int]
) -> Iterator[dict[str, Any]]:
    master, words = lab.master, wordings(lab.master)
    for name, question in master.lab.written_questions.items():
        model = [
            cell.source if cell.kind == "markdown" else f"~~~~\n{cell.source}\n~~~~"
            for cell, *place in placed_cells(master.notebook)
            if place == [name, "solution"]
        ]
        answers = [
            _answer(grade, name, outputs)
            for grade in lab.grades
            if name in grade.subjects
            and (share is None or grade.subjects[name].id in share)
        ]
        if answers:
            yield {
                "title": words[name].title,
                "prompt": safe_html(words[name].prompt),
                "model": safe_html("\n\n".join(model)),
                "most": question.marks,
                "rubric": question.rubric,
                "isRegrade": False,
                "subjects": sorted(answers, key=lambda one: one["id"]),
            }


def _answer(grade: Grade, name: str, outputs: dict[str, int]) -> dict[str, Any]:
    """Many students have the same output, so each is sent once and known by its number."""
    answer, subject = grade.reading.answers[name], grade.subjects[name]
    pasted = [picture for one in answer.misplaced.values() for picture in one.pictures]
    shown = {
        "outputs": [*answer.pictures, *answer.outputs, *filter(PICTURE.fullmatch, pasted)],
        "evidence": answer.evidence,
        "elsewhere": answer.elsewhere,
    }
    notes = [
        f"This{remark.removeprefix(name)}."
        for remark in grade.reading.remarks
        if remark.startswith(f"{name} ")
    ]
    if grade.submission.passed_over:
        notes.append("The student also handed in other files, which are not shown here.")
    override = grade.overrides.get(name)
    return {
        "id": subject.id,
        "work": subject.work,
        "heading": "",
        "html": safe_html(answer.text) + _found_elsewhere(grade, name),
        "code": answer.code,
        "notes": notes if answer else ["No answer was found below the question.", *notes],
        "override": override and override.mark,
    } | {
        kind: [outputs.setdefault(one, len(outputs)) for one in found]
        for kind, found in shown.items()
    }


def _found_elsewhere(grade: Grade, name: str) -> str:
    """Such a cell may be where the student signed the notebook, so their name is hidden."""
    known = [grade.student, *(person.name for person in grade.people)]
    known += [alias for person in grade.people for alias in person.aliases]
    words = set(re.findall(r"[^\W_]{2,}", " ".join(known).casefold()))
    text = "\n\n".join(
        f"**Found elsewhere, in cell {number}:**\n\n"
        + re.sub(r"[^\W_]+", lambda w: "…" if w[0].casefold() in words else w[0], one.text)
        for number, one in grade.reading.answers[name].misplaced.items()
    )
    return safe_html(text[:MOST_CHARACTERS])


def _regrades(lab: GradedLab) -> Iterator[dict[str, Any]]:
    """For each question in code, its diagnoses, and then the attempts that earned nothing."""
    words = wordings(lab.master)
    for name in lab.master.lab.practice:
        found: dict[str, list[Grade]] = {}
        for grade in lab.grades:
            if name in grade.subjects:
                found.setdefault(grade.subjects[name].id, []).append(grade)
        commonest = sorted(found, key=lambda one: (-len(found[one]), one))
        subjects = [_regrade(name, found[one]) for one in commonest]
        kinds = {
            "Diagnoses": [one for one in subjects if one["heading"]],
            "Attempts with no marks": [one for one in subjects if not one["heading"]],
        }
        yield from (
            {
                "title": f"{kind} in {words[name].title}",
                "prompt": safe_html(words[name].prompt),
                "model": "",
                "most": lab.master.marks[name],
                "rubric": [],
                "isRegrade": True,
                "subjects": of_kind,
            }
            for kind, of_kind in kinds.items()
            if of_kind
        )


def _regrade(name: str, grades: list[Grade]) -> dict[str, Any]:
    subject = grades[0].subjects[name]
    verdicts = [grade.result.verdicts[name] for grade in grades if grade.result]
    message = verdicts[0].message
    shown = {"id": subject.id, "work": subject.work, "html": "", "override": None}
    unused: dict[str, Any] = {"outputs": [], "evidence": [], "elsewhere": []}
    if not verdicts[0].mistake:
        code, override = grades[0].zeros[name], grades[0].overrides.get(name)
        own = {"code": code, "notes": [message], "override": override and override.mark}
        return unused | shown | own | {"heading": ""}
    marks = " or ".join(f"{m:g}" for m in sorted({v.marks(subject.most) for v in verdicts}))
    notes = [
        message.partition("\n")[0],
        f"Hand-ins with this diagnosis: {len(grades)}. The grader gave them {marks}. "
        "A mark here replaces that for all of them, and for any that come later.",
    ]
    heading = f"Diagnosis: {verdicts[0].mistake}"
    return unused | shown | {"heading": heading, "code": "", "notes": notes}


def _hash_source(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
