import numpy as np
import pandas as pd
import pytest
from sklearn import datasets as theirs

from lib import datasets
from lib.datasets.shipped import FILES


@pytest.mark.parametrize("file", sorted(FILES.glob("*.csv")), ids=lambda file: file.stem)
def test_columns_are_what_pandas_reads(file):
    expected, found = pd.read_csv(file), datasets.columns(file.stem)
    assert list(found) == list(expected)
    for name, column in found.items():
        if column.dtype.kind == "U":
            assert list(column) == list(expected[name].fillna(""))
        else:
            np.testing.assert_allclose(column, expected[name], rtol=1e-14, strict=True)


def test_the_copies_equal_scikit_learns():
    for ours, load in [
        (datasets.iris, theirs.load_iris),
        (datasets.digits, theirs.load_digits),
    ]:
        for found, expected in zip(ours(), load(return_X_y=True), strict=True):
            np.testing.assert_array_equal(found, expected, strict=True)
    table, is_benign = theirs.load_breast_cancer(return_X_y=True, as_frame=True)
    pd.testing.assert_frame_equal(datasets.breast_cancer()[0], table, check_exact=True)
    assert np.array_equal(datasets.breast_cancer()[1], 1 - is_benign)


def test_arrays_hold_the_measurements_and_the_target():
    birds = datasets.penguins().dropna(subset="body_mass_g")
    X, species, names = datasets.arrays("penguins")
    assert np.array_equal(X, birds.iloc[:, 2:6]) and names == list(birds)[2:6]
    assert list(species) == list(birds.species)
    assert datasets.arrays("process_yield")[0].shape == (176, 57)


@pytest.mark.parametrize("read", [datasets.arrays, datasets.columns])
def test_an_unknown_name_lists_the_known_ones(read):
    with pytest.raises(ValueError, match=r"one of ames, .* but is 'pinguins'"):
        read("pinguins")
