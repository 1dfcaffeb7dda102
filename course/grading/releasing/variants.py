"""Give each student their own variant of a lab, and remember who was given one."""

import ast
import json
import pprint
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from course.errors import CourseError
from course.files import write_whole
from course.grading.reading.enrolment import Entry
from course.grading.reading.notebooks import Notebook, Ungradable, defined_in
from course.grading.reading.rosters import Person, Roster
from course.grading.reading.submissions import Submission, listed
from course.grading.releasing.markers import DRAWN, places
from course.grading.releasing.masters import Master, digest_of, require_complete, run_cells
from course.grading.running.grader import Key, Result
from lib.labs.tables import is_table

FORMAT = 1
QUOTED = re.compile(r"\{\{(\w+)\}\}")
DATA_HEADING = "# Your own data. Run this cell, and leave it as it is."


def variant_of(master: Master, seed: str, identity: str) -> Master:
    """The lab with its personal questions, as one student or team gets it."""
    try:
        variant = _with_personal_questions(master, f"{seed} {master.name} {identity}")
        return replace(variant, notebook=_filled(variant))
    except CourseError as error:
        raise CourseError(f"In the variant for {identity}: {error}") from None


def with_all_questions(master: Master) -> Master:
    """The lab with every question that some student may have, for a class's tables."""
    if master.personal or not master.held_back:
        return master
    return _with_personal_questions(master, "")


def covering(master: Master, results: Iterable[Result | None]) -> Master:
    """The lab with its personal questions if any of these results has them."""
    graded = {name for result in results if result for name in result.verdicts}
    return with_all_questions(master) if graded - set(master.marks) else master


def with_shared_variants(entries: list[Entry]) -> list[Entry]:
    """Remark on hand-ins that hold the same personal data, which one of them was not given."""
    holders: dict[str, list[str]] = {}
    for work in (entry.submission for entry in entries):
        code = work.notebook.code if work.notebook else []
        if data := "".join(cell for cell in code if cell.startswith(DATA_HEADING)):
            holders.setdefault(data, []).append(work.student)
    remarks = {
        student: [
            f"has the same variant's data as {listed([s for s in same if s != student])}"
        ]
        for same in holders.values()
        for student in same
        if len(same) > 1
    }
    return [
        replace(one, remarks=one.remarks + remarks.get(one.submission.student, []))
        for one in entries
    ]


def identity_of(person: Person) -> str:
    """The members of a team share a variant."""
    return f"team {person.team}" if person.team else f"id {person.lms_id}"


@dataclass(frozen=True)
class Recipients:
    """Those who were given a variant. This record decides a hand-in's questions, not its file."""

    master: Master
    seed: str
    roster: Roster

    @classmethod
    def read(cls, master: Master, seed: str) -> "Recipients":
        """Nobody, if the lab was never released with a roster."""
        path = record_path(master)
        try:
            stored = json.loads(path.read_bytes()) if path.exists() else {}
            people = [
                Person(**one | {"aliases": frozenset(one["aliases"]), "cells": []})
                for one in stored.get("people", [])
            ]
        except (ValueError, TypeError, KeyError, AttributeError):
            raise CourseError(
                f"{path} is damaged. Delete it, and release again with the same roster."
            ) from None
        if stored.get("format", FORMAT) > FORMAT:
            raise CourseError(f"{path} was written by a newer version. Upgrade the course.")
        if people and stored.get("seed") != digest_of([seed]):
            raise CourseError(
                f"The variants of {master.name} were drawn with another seed. Use that seed, "
                f"or delete {path} if they are no longer in use."
            )
        return cls(
            master, seed, Roster(path, stored.get("system", ""), people, [], 0, None)
        )

    def joined_by(self, roster: Roster) -> "Recipients":
        """These and a roster's people. Whoever has a variant keeps it."""
        # Only an English worksheet names its column of teams, and one team holds all the rest.
        new = [
            one
            if roster.modified_column is not None and one.team != "Default group"
            else replace(one, team="")
            for one in roster.people
        ]
        people = {one.lms_id: one for one in [*new, *self.roster.people]}
        joined = replace(self.roster, system=roster.system, people=[*people.values()])
        return replace(self, roster=joined)

    def save(self) -> None:
        """Write the record."""
        people = [
            {key: getattr(one, key) for key in ("lms_id", "name", "student", "team")}
            | {"aliases": sorted(one.aliases)}
            for one in self.roster.people
        ]
        about = {"format": FORMAT, "seed": digest_of([self.seed])}
        stored = about | {"system": self.roster.system, "people": people}
        write_whole(self.roster.path, json.dumps(stored, indent=1).encode())

    def variant(self, person: Person) -> Master:
        """One person's lab."""
        return variant_of(self.master, self.seed, identity_of(person))

    def key_for(self, one: Submission, earlier: Result | None) -> Key:
        """The key for whoever handed this in. A file that has an `earlier` result keeps its questions."""
        assert one.notebook
        is_personal = bool(self._personal & defined_in(one.notebook.code))
        was_common = earlier and not self._personal & earlier.verdicts.keys()
        if (owners := self.roster.owners(one)) and (is_personal or not was_common):
            return self.variant(owners[0]).key(self.seed)
        if is_personal:
            raise Ungradable(
                f"it answers a variant, but instructor/variants/{self.roster.path.name} has "
                "none for this student: release again with a roster that lists them"
            )
        return self.master.key(self.seed)

    @cached_property
    def _personal(self) -> set[str]:
        return with_all_questions(self.master).personal


def record_path(master: Master) -> Path:
    """Where the recipients of a lab's variants are listed."""
    return master.path.parent / "variants" / f"{master.name}.json"


def _with_personal_questions(master: Master, secret: str) -> Master:
    """Only the held-back cells are run, so a variant takes a small part of a master's time."""
    lab = master.lab.for_variant(secret)
    run_cells(master.path, master.held_back, lab.check.namespace)
    cells = [master.held_back.get(i, cell) for i, cell in enumerate(master.notebook.cells)]
    variant = replace(master, notebook=Notebook(cells), lab=lab, common=master)
    require_complete(variant)
    if lab.practice.keys() == master.lab.practice.keys():
        raise CourseError(f"{master.path}: its VARIANT block needs a question in code.")
    return variant


def _filled(variant: Master) -> Notebook:
    """The drawn values in the cells. One that a prompt quotes is in no code that students get.

    They must write it into their answer, which is therefore wrong in anyone else's notebook.
    """
    cells, values = list(variant.notebook.cells), variant.lab.check.namespace
    draws = {
        i: list(_assigned(cell.source))
        for i, cell in variant.held_back.items()
        if cell.kind == "code" and DRAWN.match(cell.source)
    }
    prose = "\n".join(c.source for c in variant.held_back.values() if c.kind == "markdown")
    quoted = list(dict.fromkeys(QUOTED.findall(prose)))
    if unknown := set(quoted).difference(*draws.values()):
        raise CourseError(f"no # DRAW cell sets {min(unknown)}, which a prompt quotes.")

    def line(name: str) -> str:
        return f"{name} = {_literal(name, values[name])}"

    for i, _, block in places(variant.notebook):
        source = cells[i].source
        if i in draws:
            data = [line(name) for name in draws[i] if name not in quoted]
            source = "\n".join([DATA_HEADING, *data]) if data else ""
        elif i in variant.held_back and cells[i].kind == "markdown":
            source = QUOTED.sub(lambda found: str(_listed(values[found[1]])), source)
        elif i in variant.held_back and block == "solution":
            used = [name for name in quoted if re.search(rf"\b{name}\b", source)]
            lines = ["# BEGIN SOLUTION NO PROMPT", *map(line, used), "# END SOLUTION"]
            source = "\n".join([*lines, source]) if used else source
        cells[i] = replace(cells[i], source=source)
    return Notebook(cells)


def _assigned(source: str) -> Iterator[str]:
    for statement in ast.parse(source).body:
        targets = statement.targets if isinstance(statement, ast.Assign) else []
        for part in (part for target in targets for part in ast.walk(target)):
            is_set = isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)
            if is_set and not part.id.startswith("_"):  # type: ignore[attr-defined]
                yield part.id  # type: ignore[attr-defined]


def _listed(value: Any) -> Any:
    if is_table(value) and value.ndim == 2:
        return value.to_dict("list")
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _literal(name: str, value: Any) -> str:
    text = pprint.pformat(_listed(value), width=80, compact=True, sort_dicts=False)
    try:
        ast.literal_eval(text)
    except (ValueError, SyntaxError):
        raise CourseError(
            f"{name} cannot be written into a notebook. Draw finite numbers, text, lists, "
            "arrays or DataFrames, and start any other name with _."
        ) from None
    if isinstance(value, np.ndarray):
        return f"np.array(\n{text}\n)" if "\n" in text else f"np.array({text})"
    return f"pd.DataFrame(\n{text}\n)" if is_table(value) else text
