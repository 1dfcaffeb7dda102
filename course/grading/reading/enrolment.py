"""The class: this run's hand-ins, those of earlier runs, and the people in the roster."""

from collections import Counter
from dataclasses import dataclass, field, replace

from course.errors import CourseError
from course.grading.reading.naming import ANONYMOUS
from course.grading.reading.rosters import Person, Roster
from course.grading.reading.submissions import Submission
from course.grading.releasing.masters import digest_of


@dataclass(frozen=True)
class Entry:
    """A row of the gradebook before it has marks: a submission, and who gets its grade."""

    submission: Submission
    people: list[Person] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def fingerprint(one: Submission) -> str:
    """Changes whenever the text of the work does."""
    if one.notebook is None:
        return digest_of([one.file, one.reason])
    return digest_of([f"{cell.kind} {cell.source}" for cell in one.notebook.cells])


def merged(
    earlier: list[Submission],
    new: list[Submission],
    roster: Roster | None,
    remarks: list[str],
) -> list[Submission]:
    """Each new hand-in takes the place of the same student's earlier one. The others stay."""
    absent = {one.student: one for one in earlier if one.file or not roster}
    namesakes = {one.student: absent.pop(one.student, None) for one in new}
    index = {key: one for one in absent.values() for key in _identities(one, roster)}
    files, current = {one.file for one in new}, []
    for one in new:
        renamed = (index[key] for key in _identities(one, roster) if key in index)
        others = [old for old in renamed if absent.pop(old.student, None)]
        old = namesakes[one.student] or next(iter(others), None)
        if (
            old
            and old.notebook
            and old.source != one.source
            and fingerprint(one) in old.replaced
        ):
            remarks.append(
                f"{old.student}: {old.file} from {old.source} still counts, since it replaced "
                "this run's file. To go back, use --forget."
            )
            current.append(old)
        else:
            current.append(_successor(old, one) if old else one)
    # A file that an earlier run took for another student's is not counted twice.
    kept = [one for one in absent.values() if one.file not in files]
    if count := sum(bool(one.file) for one in kept):
        remarks.append(f"Hand-ins kept from earlier runs, and not in this one: {count}.")
    return current + kept


def _identities(one: Submission, roster: Roster | None) -> list[str]:
    """What shows that two hand-ins with different names are the same student's."""
    people = " ".join(person.lms_id for person in roster.owners(one)) if roster else ""
    known = {"upload": one.upload, "id": one.lms_id, "people": people}
    return [f"{kind} {value}" for kind, value in known.items() if value]


def _successor(old: Submission, new: Submission) -> Submission:
    """The row keeps its name, which overrides.csv refers to."""
    if old.lms_id and not new.lms_id:
        new = replace(new, lms_name=old.lms_name, lms_id=old.lms_id, late=old.late)
    replaced = sorted({*old.replaced, fingerprint(old)} - {fingerprint(new)})
    return replace(new, student=old.student, replaced=replaced)


def enrol(submissions: list[Submission], roster: Roster | None) -> list[Entry]:
    """Add those who handed nothing in, and hold back anyone who has two submissions."""
    entries = [Entry(one) for one in submissions]
    if roster and not all(one.lms_name == ANONYMOUS for one in submissions):
        entries = _matched(submissions, roster)
    return sorted(entries, key=lambda entry: entry.submission.student.casefold())


def _matched(submissions: list[Submission], roster: Roster) -> list[Entry]:
    owners = [roster.owners(one) for one in submissions]
    counts = Counter(person.lms_id for people in owners for person in people)
    if not counts:
        raise CourseError(
            f"No submission belongs to anyone in {roster.path}. Is it the roster for this class "
            "and this assignment? A plain file must be named by a student's id, login or name."
        )
    entries, absence = [], "no submission"
    for one, people in zip(submissions, owners, strict=True):
        one = replace(one, late=one.late or any(person.late for person in people))
        if twice := [person.student for person in people if counts[person.lms_id] > 1]:
            reason = f"one of several for {twice[0]}: --forget the one that does not count"
            one = replace(one, notebook=None, recovered=None, reason=reason)
        remarks = [] if people else ["not in the roster"]
        if len(people) > 1:
            remarks.append(f"for {', '.join(person.name for person in people)}")
        if roster.is_canvas_group(one):
            remarks.append(
                f"a group's file, imported for {people[0].name}: Canvas passes the grade on "
                "to the other members"
            )
            absence = "no file of their own: if their group handed one in, Canvas gives them its grade"
        remarks += ["excused in Canvas" for person in people if person.is_excused]
        entries.append(Entry(one, people, remarks))
    taken = {one.student for one in submissions}
    for person in roster.people:
        if person.lms_id not in counts:
            reason = "excused in Canvas" if person.is_excused else absence
            student = person.student + (" (roster)" if person.student in taken else "")
            entries.append(
                Entry(Submission(student, "", person.lms_id, reason=reason), [person])
            )
    return entries
