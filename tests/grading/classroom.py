"""Notebooks and classes for the grading tests and the benchmark."""

import csv
import inspect
import json
import linecache
import re
import shutil
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import nbformat
import numpy as np

from course.grading.releasing.copies import copies_of
from course.grading.releasing.masters import load_master
from instructor.answers import answers_to
from lib.labs import SelfCheck
from tests.support import ROOT

# The grader is tested on these alone, so that no added question or lab changes a total.
QUESTIONS = {
    "anomaly": "fit_gaussian log_density precision_recall best_epsilon density_with_gaps "
    "lasting_alarms discoveries interpretation shrunk_density mean_costs my_distances",
    "kmeans": "assign update lloyd restarts absorb trimmed_step lloyd_with_gaps "
    "interpretation weighted_step fuzzy_step my_centroids",
    "regularization": "ridge_cost ridge_gradient fit_ridge fit_smooth shrink_groups "
    "balanced_cost forward_errors interpretation fit_towards elastic_step my_predictions",
    "spectral": "affinity fiedler_vector embedding costs_of_moving communities place "
    "spread_labels interpretation page_rank local_affinity my_eigenvalues",
}
LABS = list(QUESTIONS)
_FOLDER = tempfile.TemporaryDirectory()
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,K-means quiz (71),K-means lab (72),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,50.00,(read only)
"Lee, Ann",11,s1,alee,A,4.00,,80.00
"Ross, Bo",12,s2,bross,A,5.00,9.00,100.00
"Wu, Cy",13,s3,cwu,B,,,
"Student, Test",99,,test,A,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 11,Ann Lee,alee@example.org,Submitted for grading - 2 hours late,,100.00,Yes,-,-,
Participant 12,Bo Ross,bross@example.org,No submission,,100.00,Yes,-,-,
"""


@cache
def course_folder():
    """A course whose masters have only the QUESTIONS, with no policy, seed or variants."""
    folder = Path(_FOLDER.name, "instructor")
    not_data = shutil.ignore_patterns(
        "*.ipynb", "answers", "policy.yml", "seed.txt", "variants"
    )
    shutil.copytree(ROOT / "instructor", folder, ignore=not_data)
    for lab, names in QUESTIONS.items():
        notebook, kept, is_added = (
            nbformat.read(ROOT / f"instructor/{lab}.ipynb", 4),
            [],
            False,
        )
        for cell in notebook.cells:
            named = re.match(
                r'# BEGIN QUESTION.*?name: *(\w+)|check\("(\w+)"\)$', cell.source, re.S
            )
            is_unknown = named and named[named.lastindex] not in names.split()
            is_added |= bool(is_unknown and named[1])
            if not (is_added or is_unknown):
                kept.append(cell)
            is_added &= not cell.source.startswith("# END QUESTION")
        notebook.cells = kept
        nbformat.write(notebook, folder / f"{lab}.ipynb")
    return folder.parent


_loaded = cache(load_master)


def master(lab, root=None):
    return _loaded(lab, (root or course_folder()) / "instructor")


@cache
def key(lab, seed="tests", root=None):
    return master(lab, root).key(seed)


@cache
def _released(lab):
    return nbformat.writes(copies_of(master(lab)).student)


def handed_out(lab):
    """The students' copy of a lab, as JSON."""
    return json.loads(_released(lab))


def solution(lab, name, root=None):
    """The source of a master's solution."""
    return inspect.getsource(master(lab, root).lab.check.namespace[name])


def code(source):
    return {
        "cell_type": "code",
        "metadata": {},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }


def filled(lab="kmeans", way=0, before=(), after=(), written=None, **changes):
    """The handed-out notebook with right answers, but for those that `changes` gives.

    A change is a mistake's name, other source, or None to leave the answer blank.
    """
    notebook = handed_out(lab)
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        for name in master(lab).lab.practice:
            change = changes.get(name, "")
            if source.startswith(f"def {name}(") and change is not None:
                cell["source"] = _answer(lab, name, way, change)
        if written and source.startswith("_Type your answer"):
            cell["source"] = written
    notebook["cells"] = [*map(code, before), *notebook["cells"], *map(code, after)]
    for number, cell in enumerate(notebook["cells"]):
        cell["id"] = f"cell-{number}"
    return notebook


def _answer(lab, name, way, change=""):
    answers = answers_to(lab).get(name)
    if answers and (not change or change in answers.mistakes):
        return answers.written(way, change)
    return change or solution(lab, name)


@cache
def _checked_marks(lab, name, way, change):
    """What `check` gives this answer when all the others are right."""
    if change is None:
        return 0.0
    questions = master(lab).lab.practice
    right = [_answer(lab, one, way) for one in questions]
    namespace = namespace_of(*right, _answer(lab, name, way, change))
    return SelfCheck(namespace, questions).verdict(name).marks(questions[name].marks)


def as_bytes(notebook):
    return json.dumps(notebook, indent=1).encode()


def namespace_of(*sources):
    """What a notebook with these cells would hold."""
    namespace = {"np": np, "__name__": "__main__"}
    for source in sources:
        place = f"<cell {hash(source)}>"
        linecache.cache[place] = len(source), None, source.splitlines(True), place
        exec(compile(source, place, "exec"), namespace)
    return namespace


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def mixed_class(lab, size):
    """Each student's notebook, with the mark that `check` gives each question."""
    rng, students = np.random.default_rng(0), {}
    for number in range(size):
        changes, skill = {}, rng.uniform(0.4, 1)
        for name, answers in answers_to(lab).items():
            if rng.random() > skill:
                faults = [
                    *answers.mistakes,
                    None,
                    f"def {name}(*given):\n    return given[9]",
                ]
                changes[name] = faults[rng.integers(len(faults))]
        marks = {
            name: _checked_marks(lab, name, number % 2, changes.get(name, ""))
            for name in master(lab).lab.practice
        }
        notebook = filled(lab, number % 2, after=[f"student = {number}"], **changes)
        students[f"student{number:03}"] = notebook, marks
    return students


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path
