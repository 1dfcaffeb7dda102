"""`instructor/policy.yml`: the term's dates, and how labs, late work and extensions count."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import yaml

from course.errors import CourseError

NAME, ON_TIME = "policy.yml", "on time"
MOMENT = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")


@dataclass(frozen=True)
class LateRule:
    """What late work loses, in percent of the lab's full marks."""

    percent: float = 0
    """Taken once."""
    percent_per_day: float = 0
    at_most_percent: float = 100
    grace_minutes: float = 0


@dataclass(frozen=True)
class LabPolicy:
    """One lab's part. Times have no zone: they are on the clock of the class."""

    released: date | None = None
    due: datetime | None = None
    weight: float = 1
    never_dropped: bool = False
    groups: bool | None = None
    """Whether Canvas's groups handed it in. With None, the files' names decide."""
    late: LateRule = LateRule()
    extensions: dict[str, datetime] = field(default_factory=dict)
    handed_in: dict[str, datetime] = field(default_factory=dict)
    """`on time` is the earliest time that there is."""
    excused: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Policy:
    """Without a file there are no deadlines, and all labs count the same."""

    term: str = ""
    starts: date | None = None
    ends: date | None = None
    drop_lowest: int = 0
    late: LateRule = LateRule()
    labs: dict[str, LabPolicy] = field(default_factory=dict)

    def of(self, lab: str) -> LabPolicy:
        """A lab's rules, whether or not it is listed."""
        return self.labs.get(lab, LabPolicy(late=self.late))


def read_policy(folder: Path) -> Policy:
    """The policy in the folder of masters."""
    path = folder / NAME
    if not path.exists():
        return Policy()
    try:
        return _policy(yaml.load(path.read_bytes(), _TextLoader) or {}, folder)
    except (yaml.YAMLError, ValueError) as error:
        raise CourseError(f"{path}: {error}") from None


class _TextLoader(yaml.BaseLoader):
    """Leaves every value as text, so that the student 0123 is not an octal number."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        """YAML would let a second `extensions` silently replace the first."""
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, _ in node.value:
            if key.value in seen:
                raise ValueError(f"line {key.start_mark.line + 1} repeats {key.value!r}.")
            seen.add(key.value)
        return mapping


def _policy(stored: Any, folder: Path) -> Policy:
    policy = _filled(Policy(), stored)
    listed, policy, labs = policy.labs, replace(policy, labs={}), {}
    for name, entry in listed.items():
        if not (folder / f"{name}.ipynb").exists():
            raise ValueError(f"labs: there is no master {name}.ipynb.")
        lab = _within(f"labs: {name}", _filled, policy.of(name), entry)
        if not lab.due and (lab.extensions or lab.handed_in):
            raise ValueError(f"labs: {name}: extensions and handed_in need a due date.")
        for student, until in lab.extensions.items():
            if until < lab.due:
                raise ValueError(
                    f"labs: {name}: {student}'s extension ends before it is due."
                )
        labs[name] = lab
    return replace(policy, labs=labs)


def _filled(defaults: Any, stored: Any) -> Any:
    names, values = [one.name for one in fields(defaults)], {}
    for key, value in _mapping(stored).items():
        name = key.lower()
        if name not in names:
            raise ValueError(f"{key!r} is not one of {', '.join(names)}.")
        if value:
            values[name] = _within(key, READERS[name], value)
    return replace(defaults, **values)


def _within(place: str, read: Callable[..., Any], *values: Any) -> Any:
    try:
        return read(*values)
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def _mapping(value: Any) -> dict[str, Any]:
    if value and not isinstance(value, dict):
        raise ValueError(f"{value!r} should be indented lines of the form `name: value`.")
    return value or {}


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{value!r} should be a single value.")
    return value


def _number(value: Any, most: float = math.inf) -> float:
    if not re.fullmatch(r"\d{1,9}(\.\d+)?|\.\d+", text := _text(value).rstrip("% ")):
        raise ValueError(f"{value!r} is not a number such as 10 or 2.5.")
    if float(text) > most:
        raise ValueError(f"{value} is more than {most:g}.")
    return float(text)


def _count(value: Any) -> int:
    if not _text(value).isdecimal():
        raise ValueError(f"{value!r} is not a whole number.")
    return int(value)


def _flag(value: Any) -> bool:
    if _text(value).lower() not in ("true", "yes", "false", "no"):
        raise ValueError(f"{value!r} is neither true nor false.")
    return value.lower() in ("true", "yes")


def _moment(value: Any) -> datetime:
    """A date alone means the end of that day."""
    if not (found := MOMENT.fullmatch(_text(value))):
        raise ValueError(f"{value!r} is not like 2027-02-12 or 2027-02-12 17:00.")
    moment = datetime.fromisoformat(value).replace(second=0)
    return moment if found[1] else datetime.combine(moment, time(23, 59))


def _moment_or_on_time(value: Any) -> datetime:
    return datetime.min if _text(value).lower() == ON_TIME else _moment(value)


def _by_student(read: Callable[[Any], datetime]) -> Callable[[Any], dict[str, datetime]]:
    return lambda value: {who: _within(who, read, v) for who, v in _mapping(value).items()}


READERS: dict[str, Callable[[Any], Any]] = {
    "term": _text,
    "starts": lambda value: _moment(value).date(),
    "ends": lambda value: _moment(value).date(),
    "drop_lowest": _count,
    "late": lambda value: _filled(LateRule(), value),
    "labs": _mapping,
    "percent": lambda value: _number(value, 100),
    "percent_per_day": lambda value: _number(value, 100),
    "at_most_percent": lambda value: _number(value, 100),
    "grace_minutes": _number,
    "released": lambda value: _moment(value).date(),
    "due": _moment,
    "weight": _number,
    "never_dropped": _flag,
    "groups": _flag,
    "extensions": _by_student(_moment),
    "handed_in": _by_student(_moment_or_on_time),
    "excused": lambda value: [*map(_text, value if isinstance(value, list) else [value])],
}
