"""What a person has to read in a notebook: the written answers, and work that the grader missed."""

import keyword
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import takewhile

from course.grading.reading.notebooks import (
    PICTURE,
    Cell,
    Notebook,
    without_blank_functions,
)
from course.grading.reading.submissions import Submission, listed
from course.grading.releasing.copies import EXAM_NOTE
from course.grading.releasing.markers import (
    PLACEHOLDER,
    placed_cells,
    without_ignored,
    without_solution,
)
from course.grading.releasing.masters import USES_CHECK, Master, digest_of
from course.standalone import NOTE_START, without_changes

MOST_CHARACTERS = 20_000
EMBEDDED = re.compile(
    r"!\[[^\]\n]{0,200}\]\((?P<link>[^)\n]{0,500})\)"
    r"|<img\b[^>]{0,200}?src=[\"']?(?P<tag>[^\s\"'>]{0,500})[^>]{0,200}>"
)
COMMENT_OR_QUOTES = re.compile(
    r"^\s*#+ ?|^(\w+ *= *|print\()?[rf]?(\"{3}|'{3})|(\"{3}|'{3})\)?\s*$"
)
CHECK_ONLY = re.compile(r"check\([^()]*\)")
WORD = re.compile(r"[^\W_][\w'’%.-]*[,.;:!?]?")
# These languages put no spaces between words.
UNSPACED_SENTENCE = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{6}")
CODE_WORDS = {*keyword.kwlist} - {"is", "not", "and", "or", "with"}


@dataclass(frozen=True)
class Answer:
    """A student's own text, and the pictures pasted with it as data URIs."""

    text: str = ""
    pictures: list[str] = field(default_factory=list)
    code: str = ""
    """Only if the question asks for code, such as a plot's."""
    outputs: list[str] = field(default_factory=list, compare=False)
    """Those of the cells below the question."""
    evidence: list[str] = field(default_factory=list, compare=False)
    """The outputs between the question and the one before, which it is likely to ask about."""
    elsewhere: list[str] = field(default_factory=list, compare=False)
    """The notebook's other outputs."""
    misplaced: dict[int, "Answer"] = field(default_factory=dict, compare=False)
    """If nothing is below the question, what the student added elsewhere, by cell number."""

    def __bool__(self) -> bool:
        """Whether there is anything to read."""
        return bool(self.text or self.pictures or self.code)

    @property
    def digest(self) -> str:
        """Changes whenever what the student wrote does."""
        return digest_of([self.text, self.code, *self.pictures])[:16]


@dataclass(frozen=True)
class Reading:
    """The answer to each written question, and remarks for the gradebook's `reason`."""

    answers: dict[str, Answer] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def read_prose(master: Master, work: Submission, blank: Collection[str] = ()) -> Reading:
    """`blank` has the functions that the grader found not attempted."""
    if work.notebook is None:
        return Reading(
            {name: Answer(text) for name, text in (work.recovered or {}).items()}
        )
    copy, answers = _Copy(master, work.notebook), {}
    remarks = [
        f"{name} was in a text cell, and was graded as code"
        for name in work.notebook.answers_in_text
    ]
    for name in blank:
        if places := copy.traces_of(name):
            remarks.append(f"{name} counts as not attempted, but look at {_cells(places)}")
    for name in master.lab.written_questions:
        answers[name], problems = copy.written_answer(name)
        remarks += [f"{name} {problem}" for problem in problems]
    return Reading(answers, remarks)


class _Copy:
    """A student's notebook, seen beside the lab that was handed out."""

    def __init__(self, master: Master, notebook: Notebook) -> None:
        self.master, self.cells = master, notebook.cells
        self.is_older = notebook.master != master.digest
        self.lines = [set(map(_wording, cell.source.splitlines())) for cell in self.cells]
        self.prompts: dict[str, str] = {}
        self.handed_out = {EXAM_NOTE, NOTE_START}
        self.blank_code: dict[str, list[str]] = {}
        for cell, question, block in placed_cells(master.notebook):
            if block == "solution" and cell.kind == "code":
                blank = without_solution(without_ignored(cell.source)).strip()
                self.blank_code.setdefault(question, []).append(blank)
            if block in ("solution", "tests"):
                continue
            text = master.with_marks(cell.source, question) if question else cell.source
            self.handed_out.update(filter(None, map(_wording, text.splitlines())))
            if question and cell.kind == "markdown":
                self.prompts.setdefault(question, text)
        self.vocabularies = [set(line.split()) for line in self.handed_out]

    def written_answer(self, name: str) -> tuple[Answer, list[str]]:
        """What the student added below a question, and whatever could not be read."""
        places = self._section(name) or self._answer_cell(name)
        programs = [i for i in places if name in self.blank_code and self._is_program(i)]
        sources = (self.cells[i].source.strip() for i in programs)
        code = "\n\n".join(
            one for one in sources if one not in self.blank_code[name]
        ).strip()
        parts = [
            self._own(self.cells[i])
            for i in places
            if i not in programs and (self.cells[i].is_for_answer or self._is_prose(i))
        ]
        pictures = [picture for part in parts for picture in part.pictures]
        text = re.sub(r"\n{3,}", "\n\n", "\n\n".join(part.text for part in parts)).strip()
        shown, problems = list(filter(PICTURE.fullmatch, pictures)), []
        if len(shown) < len(pictures):
            problems.append("refers to a picture that cannot be shown from the notebook")
        if max(len(text), len(code)) > MOST_CHARACTERS:
            problems.append(f"is shown up to its first {MOST_CHARACTERS:,} characters")
        others = [] if text or shown or code else self._strays(name, places, programs)
        if others:
            problems.append(
                f"has no answer below its question, but look at {_cells(others)}"
            )
        below, before, rest = self._outputs_around(name, places)
        misplaced = {i + 1: self._own(self.cells[i]) for i in others}
        text, code = text[:MOST_CHARACTERS], code[:MOST_CHARACTERS]
        return Answer(text, shown, code, below, before, rest, misplaced), problems

    def _is_program(self, i: int) -> bool:
        cell = self.cells[i]
        is_given = USES_CHECK.search(cell.source) or not self._own(cell)
        return cell.kind == "code" and (cell.is_for_answer or not is_given)

    def _outputs_around(self, name: str, places: list[int]) -> list[list[str]]:
        """Those below a question, those that lead up to it, and the rest."""
        start = places[0] if places else len(self.cells)
        earlier = (
            i for other in self.prompts if other != name for i in self._section(other)
        )
        last = max((i for i in earlier if i < start), default=-1)
        groups: list[list[str]] = [[], [], []]
        for i, cell in enumerate(self.cells):
            if not CHECK_ONLY.fullmatch(cell.source.strip()):
                groups[0 if i in places else 1 if last < i < start else 2] += cell.outputs
        return groups

    def _strays(self, name: str, places: list[int], programs: list[int]) -> list[int]:
        """The student's code below a question, and their prose that answers no other one."""
        others = set(self.master.lab.written_questions) - {name}
        taken = {i for other in others for i in self._section(other)} | {*programs}
        return [
            i
            for i, cell in enumerate(self.cells)
            if i not in taken and (i in places or self._is_prose(i)) and self._own(cell)
        ]

    def traces_of(self, name: str) -> list[int]:
        """The cells that may hold an answer which is misnamed, commented out, or a picture."""
        definition = re.compile(rf"\bdef +{name}\b", re.IGNORECASE)
        section = self._section(name)
        places = []
        for i, cell in enumerate(self.cells):
            rest = replace(cell, source=without_blank_functions(cell.source))
            if definition.search(rest.source) or (i in section and self._own(rest)):
                places.append(i)
        return places

    def _section(self, name: str) -> list[int]:
        """From the cell with a question's heading, up to the next part of the lab."""
        heading = _first_line(self.prompts.get(name, ""))
        for start, lines in enumerate(self.lines):
            if heading and heading in lines:
                return self._from(start)
        return []

    def _answer_cell(self, name: str) -> list[int]:
        """Without its heading, a question is known by the place of the cell left for its answer."""
        code = set(self.master.lab.practice)
        tagged = [
            i
            for i, cell in enumerate(self.cells)
            if cell.is_for_answer
            and not any(f"def {one}(" in cell.source for one in code)
            and (self._is_prose(i) or self.blank_code.keys() - code)
        ]
        names = [one for one in self.prompts if one not in code]
        if name not in names or len(tagged) != len(names):
            return []
        return self._from(tagged[names.index(name)])

    def _from(self, start: int) -> list[int]:
        openings = set(map(_first_line, self.prompts.values()))

        def continues(i: int) -> bool:
            cell = self.cells[i]
            first = _first_line(cell.source)
            if cell.kind == "code" or cell.is_for_answer:
                return True
            if first in self.handed_out:
                return not first.startswith("#") and first not in openings
            # Not every editor honours the lock on the cell below the space for an answer.
            above = self.cells[i - 1]
            is_below_space = above.is_for_answer and above.kind != "code"
            return not cell.is_locked or (
                is_below_space and not self.is_older and not first.startswith("#")
            )

        return [start, *takewhile(continues, range(start + 1, len(self.cells)))]

    def _own(self, cell: Cell) -> Answer:
        """A cell without what was handed out, even in another wording of the lab."""
        pictures = [*cell.attachments, *PICTURE.findall(cell.source)]
        text = PICTURE.sub("attachment:", cell.source).replace(PLACEHOLDER, "")
        lines = text.splitlines()
        if self.is_older and cell.is_locked:  # only what follows a whole prompt can be new
            same = (
                one for one in self.prompts.values() if one.splitlines()[:1] == lines[:1]
            )
            lines = lines[len(next(same, text).splitlines()) :]
        own = {line for line in lines if not self._was_handed_out(line, cell)}
        if not cell.is_locked and any(
            map(str.strip, own)
        ):  # the lab has lines such as $$ too
            own.update(line for line in lines if not any(map(str.isalpha, line)))
        lines = [line for line in lines if line in own]
        if cell.kind == "code":
            lines = [COMMENT_OR_QUOTES.sub("", line) for line in lines]
        text = "\n".join(lines)
        links = [link or tag for link, tag in EMBEDDED.findall(text)]
        pictures += [
            link for link in links if not (pictures and link.startswith("attachment:"))
        ]
        text = EMBEDDED.sub(
            lambda found: "" if "attachment:" in found[0] else found[0], text
        )
        return Answer(text.strip(), pictures)

    def _was_handed_out(self, line: str, cell: Cell) -> bool:
        if _wording(line) in self.handed_out:
            return True
        if not self.is_older or cell.is_for_answer:
            return False
        words = set(_wording(line).split())
        return any(
            2 * len(words & other) >= len(words | other) for other in self.vocabularies
        )

    def _is_prose(self, i: int) -> bool:
        """Whether a cell is text, or a code cell that is mostly sentences."""
        cell = self.cells[i]
        if cell.kind != "code":
            return True
        if re.search(r"^def |self_check\(", cell.source, re.MULTILINE):
            return False
        lines = self._own(cell).text.splitlines()
        in_sentences = sum(len(line) for line in lines if _is_sentence(line))
        return 3 * in_sentences > 2 * sum(map(len, lines))


def _is_sentence(line: str) -> bool:
    """Code rarely has three plain words in a row."""
    plain = "".join(
        "w" if WORD.fullmatch(word) and word not in CODE_WORDS else " "
        for word in line.split()
    )
    return "www" in plain or bool(UNSPACED_SENTENCE.search(line))


def _wording(line: str) -> str:
    """A line as it reads in the master and in every release of it."""
    return without_changes(line).strip()


def _first_line(text: str) -> str:
    return _wording(text.strip().partition("\n")[0])


def _cells(places: list[int]) -> str:
    return f"cell{'s' * (len(places) > 1)} {listed([str(i + 1) for i in places])}"
