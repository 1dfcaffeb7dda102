"""DataFrames and Series as inputs and results. pandas is imported only when one is met."""

import sys
from typing import Any

import numpy as np

KEYS = {"index", "columns", "is_series"}
NUMBER_TYPES = {"b": bool, "i": np.int64, "u": np.int64, "f": np.float64}


def is_table(value: Any) -> bool:
    """Whether this is a DataFrame or a Series."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def encode(table: Any) -> dict[str, Any]:
    """A table as JSON values. What is neither a number nor a date becomes text."""
    levels = map(table.index.get_level_values, range(table.index.nlevels))
    return {
        "index": list(map(_encoded, levels)),
        "columns": list(map(_encoded, _columns(table))),
        "is_series": table.ndim == 1,
    }


def decode(entries: dict[str, Any]) -> Any:
    """The reverse of `encode`."""
    import pandas as pd

    levels, columns = ([*map(_decoded, entries[key])] for key in ("index", "columns"))
    index = pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else pd.Index(*levels)
    if entries["is_series"]:
        (column,) = columns
        return column.set_axis(index)
    frame = pd.DataFrame(dict(enumerate(columns)), index=range(len(index)))
    return frame.set_axis([column.name for column in columns], axis=1).set_axis(index)


def aligned(model: Any, value: Any) -> Any:
    """`value` as a table with the model's shape and columns, or None if it has others.

    A table's columns may come in any order. An array or a list takes the model's labels.
    """
    if not is_table(value):
        try:
            labels = {"columns": model.columns} if model.ndim == 2 else {}
            fits = np.shape(value) == model.shape
            return type(model)(value, model.index, **labels) if fits else None
        except (TypeError, ValueError):
            return None
    if value.shape != model.shape:
        return None
    if model.ndim == 1 or list(value.columns) == list(model.columns):
        return value
    is_reordered = set(value.columns) == set(model.columns) and model.columns.is_unique
    return value[model.columns] if is_reordered else None


def contents(table: Any, model: Any) -> list[Any]:
    """What is compared: each column, and the row labels unless the model's only number its rows."""
    is_labelled = model.index.dtype.kind not in "iu" or model.index.name is not None
    labels = [list(map(str, table.index))] if is_labelled else []
    return [*labels, *(_comparable(_encoded(column)) for column in _columns(table))]


def _columns(table: Any) -> list[Any]:
    return [table] if table.ndim == 1 else [column for _, column in table.items()]


def _encoded(column: Any) -> dict[str, Any]:
    column = column.infer_objects()
    kind, name = column.dtype.kind, column.name
    if kind in NUMBER_TYPES:
        kind = "f" if column.hasnans else kind
        values = column.astype(NUMBER_TYPES[kind]).tolist()
    else:
        pairs = zip(column, np.asarray(column.astype(object).isna()), strict=True)
        values = [None if is_missing else str(one) for one, is_missing in pairs]
    name = name.item() if isinstance(name, np.generic) else name
    is_simple = name is None or isinstance(name, int | float)
    return {"name": name if is_simple else str(name), "kind": kind, "values": values}


def _decoded(column: dict[str, Any]) -> Any:
    import pandas as pd

    kind = column["kind"]
    values = pd.Series(column["values"], name=column["name"], dtype=NUMBER_TYPES.get(kind))
    return pd.to_datetime(values, format="ISO8601") if kind == "M" else values


def _comparable(column: dict[str, Any]) -> Any:
    if column["kind"] in NUMBER_TYPES:
        return np.array(column["values"], float)
    return list(map(str, column["values"]))
