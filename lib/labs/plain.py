"""Plain data: numbers, text, arrays, tables and lists of them. It travels as JSON, never as a pickle."""

import json
import re
from dataclasses import fields, is_dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from lib.labs import tables
from lib.labs.tables import NUMBER_TYPES

MOST_NUMBERS = 100_000
MOST_CHARACTERS = 1000


def to_plain(value: Any) -> Any:
    """A copy of an answer's result as plain data, or else a few words that describe it."""
    budget = MOST_NUMBERS

    def convert(part: Any) -> Any:
        nonlocal budget
        budget -= int(np.prod(getattr(part, "shape", 1)))
        if budget < 0:
            raise OverflowError
        if part is None or type(part) in (bool, float):
            return part
        if isinstance(part, str):
            return str(part)[:MOST_CHARACTERS]
        if tables.is_table(part):
            return tables.decode(tables.encode(part))
        if isinstance(part, list | tuple | range):
            return [convert(item) for item in part]
        if isinstance(part, Real | Decimal) and not isinstance(part, np.generic):
            return part if type(part) is int and abs(part) < 2**63 else float(part)
        array = np.asarray(part.toarray() if hasattr(part, "toarray") else part)
        if array.dtype.kind in "OU" and array.ndim:
            return convert(array.tolist())
        array = np.real_if_close(array, tol=1e6)  # np.linalg.eig may return x + 0j
        if array.dtype.kind not in NUMBER_TYPES:
            return (
                f"<{'complex numbers' if array.dtype.kind == 'c' else type(part).__name__}>"
            )
        return array.astype(NUMBER_TYPES[array.dtype.kind]) if array.ndim else array.item()

    try:
        return convert(value)
    except (OverflowError, RecursionError):
        return f"<more than {MOST_NUMBERS:,} numbers>"


def is_description(value: Any) -> bool:
    """Whether `to_plain` gave this in place of something that is not plain data."""
    return isinstance(value, str) and bool(re.fullmatch(r"<[\w ,]+>", value))


def dumps(value: Any) -> str:
    """Plain data, and dicts and dataclasses of it, as one line of JSON."""
    return json.dumps(value, default=_encode, separators=(",", ":"))


def loads(text: str | bytes) -> Any:
    """The reverse of `dumps`, with dicts for dataclasses. Anything else is a ValueError."""
    try:
        return json.loads(text, object_hook=_decode)
    except (TypeError, LookupError, OverflowError, RecursionError) as error:
        raise ValueError("This is not plain data.") from error


def _encode(value: Any) -> dict[str, Any]:
    if tables.is_table(value):
        return tables.encode(value)
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return {"array": value.ravel().tolist(), "shape": value.shape, "kind": value.dtype.kind}


def _decode(entries: dict[str, Any]) -> Any:
    if entries.keys() == tables.KEYS:
        return tables.decode(entries)
    if entries.keys() != {"array", "shape", "kind"}:
        return entries
    return np.array(entries["array"], NUMBER_TYPES[entries["kind"]]).reshape(
        entries["shape"]
    )
