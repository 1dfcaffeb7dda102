"""`results/`: each hand-in and its result, so that a run can resume, or add only late work."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import course.grading
import lib
from course.errors import CourseError
from course.files import write_whole
from course.grading.marking.migration import hand_ins_of_format_1
from course.grading.reading.enrolment import fingerprint
from course.grading.reading.notebooks import Cell, Notebook
from course.grading.reading.rosters import Roster, read_roster
from course.grading.reading.submissions import Submission
from course.grading.releasing.masters import Master, digest_of
from course.grading.running.grader import Result
from course.grading.running.sandbox import Limits
from lib.labs.judging import Verdict

FORMAT = 3


class Store:
    """A result holds while all that decided it is unchanged."""

    def __init__(self, out: Path, master: Master) -> None:
        """The folder as the last run left it."""
        self.folder, self.master, self.remarks = out / "results", master, list[str]()
        fresh = {"format": FORMAT, "lab": master.name, "site": ""}
        self.before: dict[str, Any] = fresh | stored_about(out)
        self.about: dict[str, Any] = self.before | {"format": FORMAT}
        if self.before["format"] not in range(1, FORMAT + 1):
            raise CourseError(f"{out} was written by a newer version. Upgrade the course.")
        if self.before["lab"] != master.name:
            raise CourseError(
                f"{out} holds the {self.before['lab']} lab's results. Use another --out."
            )

    def start_run(self, seed: str, limits: Limits, site: str) -> None:
        """From now on, a result holds only if it came from this seed, these limits and this code."""
        disguised = _disguised(seed)
        if self.before.get("seed", disguised) != disguised:
            self.remarks.append(
                "The seed has changed, so everyone was graded on new inputs."
            )
        packages = (
            Path(package.__file__ or "").parent for package in (lib, course.grading)
        )
        code = [
            file.read_text("utf-8") for p in packages for file in sorted(p.rglob("*.py"))
        ]
        conditions = digest_of([self.master.digest, disguised, repr(limits), *code])
        self.about |= {"seed": disguised, "conditions": conditions}
        self.about["site"] = site or self.about["site"]

    def hand_ins(self) -> list[Submission]:
        """All that the earlier runs took in."""
        if self.before["format"] == 1:
            return hand_ins_of_format_1(self.folder.parent)
        return [_hand_in(path) for path in sorted(self.folder.glob("hand-ins/*.json"))]

    def roster(self) -> Roster | None:
        """The roster that was last given."""
        if "column" not in self.before:
            return None
        return read_roster(
            self.folder / "roster.csv", self.about["lab"], self.before["column"]
        )

    def keep(self, submissions: list[Submission], roster: Roster | None) -> None:
        """Make these the class."""
        files = {
            self.folder / "hand-ins" / _name(one): json.dumps(asdict(one)).encode()
            for one in submissions
        }
        about = self.about
        if roster:
            files[self.folder / "roster.csv"] = roster.path.read_bytes()
            about = about | {"column": roster.column}
        for path, data in files.items():
            if not path.exists() or path.read_bytes() != data:
                write_whole(path, data)
        for path in set(self.folder.glob("hand-ins/*.json")) - set(files):
            path.unlink()
        write_whole(self.folder / "about.json", json.dumps(about).encode())

    def load(self, submission: Submission) -> Result | None:
        """The saved result for just this notebook under just these conditions."""
        saved = _read(self.folder / _name(submission))
        if submission.recovered is not None:  # there is no notebook to run again
            return _result(saved)
        conditions, work = self._state(submission)
        # Format 2 did not record the conditions of its last run.
        is_current = saved.get("conditions") == conditions or "conditions" not in self.about
        if not is_current or saved.get("work") != work:
            return None
        return _result(saved)

    def outdated(self, submission: Submission) -> Result | None:
        """The student's last result, whatever has changed since."""
        return _result(_read(self.folder / _name(submission)))

    def is_resubmitted(self, submission: Submission) -> bool:
        """Whether a different notebook was graded for this student before."""
        before = _read(self.folder / _name(submission)).get("work")
        return bool(submission.notebook) and before not in (None, fingerprint(submission))

    def save(self, submission: Submission, result: Result) -> None:
        """Keep a result."""
        conditions, work = self._state(submission)
        entry = {"format": FORMAT, "student": submission.student, "work": work}
        entry |= {"conditions": conditions, **asdict(result)}
        write_whole(self.folder / _name(submission), json.dumps(entry, indent=1).encode())

    def totals(self) -> dict[str, list]:
        """For each `total` in overrides.csv: its mark, its comment and the marks that it replaced."""
        return _read(self.folder / "totals.json")

    def save_totals(self, totals: dict[str, list]) -> None:
        """Keep what `totals` returns."""
        write_whole(self.folder / "totals.json", json.dumps(totals).encode())

    def overridden(self) -> dict[str, dict[str, list]]:
        """For each student, what each of their marks in overrides.csv was given to."""
        return _read(self.folder / "overridden.json")

    def save_overridden(self, seen: dict[str, dict[str, list]]) -> None:
        """Keep what `overridden` returns."""
        write_whole(self.folder / "overridden.json", json.dumps(seen).encode())

    def _state(self, submission: Submission) -> tuple[str, str]:
        cells = submission.notebook.cells if submission.notebook else []
        counts = str([cell.count for cell in cells])
        return digest_of([self.about.get("conditions", ""), counts]), fingerprint(
            submission
        )


def stored_about(out: Path) -> dict[str, Any]:
    """A graded folder's format and lab. It is empty for any other folder."""
    return _read(out / "results/about.json")


def _name(submission: Submission) -> str:
    return f"{digest_of([submission.student])[:20]}.json"


def _result(saved: dict) -> Result | None:
    if not saved:
        return None
    verdicts = {name: Verdict(**entry) for name, entry in saved["verdicts"].items()}
    return Result(verdicts, saved["notes"])


def _hand_in(path: Path) -> Submission:
    stored = _read(path)
    if not stored:
        raise CourseError(f"{path} is damaged. Delete it, and grade the whole class again.")
    if notebook := stored["notebook"]:
        cells = [Cell(**cell) for cell in notebook["cells"]]
        stored["notebook"] = Notebook(**notebook | {"cells": cells})
    return Submission(**stored)


def _read(path: Path) -> dict:
    """A file that is missing or damaged only means that the work is done again."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
        return {}


def _disguised(seed: str) -> str:
    return hashlib.sha256(f"seed {seed}".encode()).hexdigest()
