"""Real data. Only the functions that return a DataFrame import pandas; the rest need NumPy alone."""

import csv
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lib.checks import Floats, Indices

if TYPE_CHECKING:
    import pandas as pd

FILES = Path(__file__).parent / "files"
TARGETS = {
    "ames": "Sale_Price",
    "breast_cancer": "malignant",
    "digits": "digit",
    "iris": "species",
    "penguins": "species",
    "process_yield": "yield",
    "shuttle": "state",
}


def arrays(name: str) -> tuple[Floats, NDArray[Any], list[str]]:
    """A data set's measurements X (n, d) with NaN in the gaps, its target y (n,), and X's names.

    X has every numeric column but the target. For the penguins it has the four body
    measurements, of the 342 birds that were measured.

    >>> X, species, names = arrays("penguins")
    >>> X.shape, str(species[0]), names[0]
    ((342, 4), 'Adelie', 'bill_length_mm')
    """
    if name not in TARGETS:
        raise ValueError(f"name must be one of {', '.join(TARGETS)}, but is {name!r}.")
    table = columns(name)
    y = table.pop(TARGETS[name])
    if name == "penguins":
        del table["year"]
    names = [key for key, column in table.items() if column.dtype.kind != "U"]
    X = np.column_stack([table[key] for key in names]).astype(float)
    measured = ~np.isnan(X).all(axis=1)
    return X[measured], y[measured], names


def columns(name: str) -> dict[str, NDArray[Any]]:
    """Every column of a shipped table by name: integers, floats with NaN in the gaps, or text.

    >>> columns("karate_edges")["target"][:3]
    array([1, 2, 3])
    """
    known = sorted(path.stem for path in FILES.glob("*.csv"))
    if name not in known:
        raise ValueError(f"name must be one of {', '.join(known)}, but is {name!r}.")
    with (FILES / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        by_column = zip(*csv.reader(file), strict=True)
        return {header: _as_array(cells) for header, *cells in by_column}


def penguins() -> "pd.DataFrame":
    """344 penguins of three species, with four body measurements. Two rows have none."""
    return _table("penguins.csv")


def coffee() -> NDArray[np.uint8]:
    """A photo of a cup of coffee: (400, 600, 3), red, green and blue from 0 to 255."""
    with np.load(FILES / "coffee.npz") as stored:
        return stored["photo"]


def digits() -> tuple[Floats, Indices]:
    """1,797 handwritten digits as rows of 8 × 8 ink levels from 0 to 16, and the digit that each shows."""
    return arrays("digits")[:2]


def iris() -> tuple[Floats, Indices]:
    """150 irises' sepal length and width and petal length and width, in cm; and their species."""
    return arrays("iris")[:2]


def breast_cancer() -> tuple["pd.DataFrame", Indices]:
    """30 measurements of 569 breast tumours, and 1 where the tumour is malignant."""
    import pandas as pd

    X, is_malignant, names = arrays("breast_cancer")
    return pd.DataFrame(X, columns=names), is_malignant


def ames() -> "pd.DataFrame":
    """2,930 house sales in Ames, Iowa, with `Sale_Price`. `Lot_Frontage` is 0 where it is missing."""
    return _table("ames.csv")


def process_yield() -> "pd.DataFrame":
    """176 batches of a pharmaceutical process, in order: `yield` and 57 readings, some missing."""
    return _table("process_yield.csv")


def shuttle() -> "pd.DataFrame":
    """14,500 rows of nine readings from the Space Shuttle's radiator; `state` "Rad.Flow" is normal."""
    return _table("shuttle.csv")


def karate() -> tuple["pd.DataFrame", "pd.DataFrame"]:
    """A karate club that split in two: its 78 ties, and which side each of its 34 members took."""
    return _table("karate_edges.csv"), _table("karate_members.csv")


def _table(name: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.read_csv(FILES / name)


def _as_array(cells: list[str]) -> NDArray[Any]:
    for number in (int, float):
        try:
            return np.array([number(cell or "nan") for cell in cells])
        except ValueError:
            continue
    return np.array(cells)
