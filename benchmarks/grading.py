"""Grade one class with `course grade` and nbgrader, and compare their marks and times.

python -m benchmarks.grading --nbgrader PATH_TO_NBGRADER [--students 200] [--sample 200]

nbgrader tests the same questions with the same checker, though only on the practice inputs, and
with no sandbox. Each grader gets one process a core.
"""

import argparse
import copy
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from course.cores import usable_cores
from course.execution import ONE_THREAD
from course.grading.releasing.masters import USES_CHECK
from tests.grading.classroom import (
    as_bytes,
    code,
    filled,
    master,
    mixed_class,
    rows_of,
)
from tests.support import ROOT

LAB = "kmeans"
CORES = usable_cores()
Notebooks = dict[str, Any]
Totals = dict[str, float]


def run(*command: Any, cwd: Path = ROOT) -> str:
    """A program's output. Its own folder leads PATH, where its kernels look for Python."""
    path = f"{Path(command[0]).parent}{os.pathsep}{os.environ['PATH']}"
    variables = {**os.environ, **ONE_THREAD, "PYTHONPATH": str(ROOT), "PATH": path}
    done = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def save(path: Path, notebook: Any) -> Path:
    """Write a notebook, and the folders above it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(notebook))
    return path


def timed(work: Callable[[int], Any], parts: int = CORES) -> tuple[float, list[Any]]:
    """The seconds that the parts take side by side, and their results."""
    start = time.perf_counter()
    with ThreadPoolExecutor(parts) as pool:
        results = list(pool.map(work, range(parts)))
    return time.perf_counter() - start, results


def ours(folder: Path, notebooks: Notebooks) -> tuple[float, Totals]:
    """The whole command, reports included."""
    for student, notebook in notebooks.items():
        save(folder / f"in/{student}.ipynb", notebook)
    command = [
        "course",
        "grade",
        LAB,
        folder / "in",
        "--out",
        folder / "out",
        "--seed",
        "1",
    ]
    seconds, _ = timed(lambda _: run(sys.executable, "-m", *command), parts=1)
    rows = rows_of(folder / "out/grades.csv")
    return seconds, {row["student"]: float(row["total"]) for row in rows}


def nbgrader(folder: Path, notebooks: Notebooks, program: Path) -> tuple[float, Totals]:
    """`nbgrader autograde`, which is serial, in one course folder a core."""

    def with_tests(notebook: Any) -> Any:
        notebook = copy.deepcopy(notebook)
        for name, question in master(LAB).lab.practice.items():
            cell = code(f"assert check.verdict('{name}').right") | {"id": f"test-{name}"}
            cell["metadata"]["nbgrader"] = {
                **{"grade": True, "locked": True, "solution": False, "task": False},
                **{"grade_id": name, "points": question.marks, "schema_version": 3},
            }
            notebook["cells"].append(cell)
        return notebook

    homes = [folder / str(part) for part in range(CORES)]
    save(folder / "template/source/lab/lab.ipynb", with_tests(filled(LAB)))
    settings = json.dumps({"CourseDirectory": {"course_id": "course"}})
    (folder / "template/nbgrader_config.json").write_text(settings)
    run(program, "generate_assignment", "lab", cwd=folder / "template")
    for part, home in enumerate(homes):
        shutil.copytree(folder / "template", home)
        for student in list(notebooks)[part::CORES]:
            save(
                home / f"submitted/{student}/lab/lab.ipynb", with_tests(notebooks[student])
            )
    seconds, _ = timed(lambda part: run(program, "autograde", "lab", cwd=homes[part]))
    totals: Totals = {}
    for home in homes:
        run(program, "export", cwd=home)
        totals |= {
            row["student_id"]: float(row["score"]) for row in rows_of(home / "grades.csv")
        }
    return seconds, totals


def answers_only(notebook: Any) -> Any:
    """Without the cells that check answers or explore data, which a peer would also run."""
    cells = [
        cell
        for cell in notebook["cells"]
        if "self_check(" in (text := "".join(cell["source"])) or not USES_CHECK.search(text)
    ]
    return {**notebook, "cells": cells}


def main() -> None:
    """Print a row as each grader finishes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nbgrader", type=Path, required=True, help="its program")
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--sample", type=int, help="how many of them nbgrader grades")
    options = parser.parse_args()
    students = mixed_class(LAB, options.students)
    everyone = {student: notebook for student, (notebook, _) in students.items()}
    sample = dict(list(everyone.items())[: options.sample])
    trimmed = {student: answers_only(notebook) for student, notebook in sample.items()}
    marks = {student: sum(each.values()) for student, (_, each) in students.items()}
    without_partial_marks = {
        student: sum(mark for name, mark in each.items() if mark == master(LAB).marks[name])
        for student, (_, each) in students.items()
    }
    program = options.nbgrader.absolute()
    graders: dict[str, Callable[[Path], tuple[float, Totals]]] = {
        "course grade": lambda folder: ours(folder, everyone),
        "nbgrader, answers only": lambda folder: nbgrader(folder, trimmed, program),
        "nbgrader": lambda folder: nbgrader(folder, sample, program),
    }
    print("| grader | notebooks | seconds | each | against ours | totals as expected |")
    print("|---|--:|--:|--:|--:|--:|")
    each: list[float] = []
    for name, grader in graders.items():
        with tempfile.TemporaryDirectory() as scratch:
            seconds, totals = grader(Path(scratch))
        each.append(seconds / len(totals))
        expected = marks if name == "course grade" else without_partial_marks
        right = sum(total == expected[one] for one, total in totals.items())
        print(
            f"| {name} | {len(totals)} | {seconds:.0f} | {each[-1]:.2f} "
            f"| {each[-1] / each[0]:.1f}× | {right} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
