import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from lib import datasets
from lib.datasets.shipped import FILES
from lib.datasets.tables import read_table

CLEAN = "batch,heat,flow,yield\na,1.5,20,7.25\nb,,31,8\nc,-2.25,12,6.5\nd,4,15,9\n"


@pytest.fixture
def read(tmp_path):
    def read(text, target="yield", encoding="utf-8", **options):
        (tmp_path / "mine.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "mine.csv", target, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.upper(),
        CLEAN.replace(",,", ",N/A,").replace("-", "−"),
        CLEAN.replace("a,", '"a, or; b",'),
        "Line 3, spring\n\n" + CLEAN,
        "Report,,,\n,,,\n" + CLEAN.replace("\n", ",\n\n"),
        CLEAN + "Total,3.25,78,30.75\n",
        CLEAN + "Total (4 batches),3.25,78,30.75\n",
        CLEAN.replace("c,-", "Mean,1.5,25,7.6\nc,-") + "Mean,0.9,13.5,7.75\n",
        "site," + CLEAN.replace("\n", "\nx,").removesuffix("x,") + ",Total,3.25,78,30.75\n",
        "Plant report,line 3,spring,draft\n" + CLEAN,
        CLEAN.replace("c,-", "batch,heat,flow,yield\nc,-"),
        CLEAN + "e,1,2,\n",
        CLEAN + ",3.25,78,30.75\n",
        CLEAN + "합계,3.25,78,30.75\n",
        CLEAN + ",,78,30.75\n",
        CLEAN + ",1.083,19.5,7.688\n",
        CLEAN + ",3.25,78,30.75\n\n,1.083,19.5,7.688\n",
        CLEAN.replace("\na,", "\n,3.25,78,30.75\na,"),
        (CLEAN + ",3.25,78,7.69\n").replace(",", ";").replace(".", ","),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_numbers(read, text):
    table = read(text)
    assert_array_equal(table.X, [[1.5, 20], [np.nan, 31], [-2.25, 12], [4, 15]])
    assert_array_equal(table.y, [7.25, 8, 6.5, 9])
    assert [name.lower() for name in table.names] == ["heat", "flow"]


def test_a_grade_called_average_is_not_a_summary(read):
    text = "grade,heat,yield\ngood,1,7\naverage,5,8\ngood,2,6\naverage,4,9\n"
    assert_array_equal(read(text).y, [7, 8, 6, 9])


@pytest.mark.parametrize("summary", ["sum", "mean"])
@pytest.mark.parametrize("digits", ["%.2f", "%.17g"])
def test_totals_of_unrounded_values_are_recognized(read, summary, digits):
    table = datasets.process_yield().astype(float)
    clean = read(table.to_csv(index=False, float_format=digits))
    table.loc[len(table)] = table.agg(summary)
    summed = read(table.to_csv(index=False, float_format=digits))
    assert_array_equal(summed.X, clean.X)
    assert "Left out lines that sum or average the others: 178." in summed.notes


@pytest.mark.parametrize(("rows", "top"), [(4, 4), (6, 10), (30, 2), (30, 6)])
def test_small_whole_numbers_that_add_up_by_luck_are_kept(read, rows, top):
    for cells in np.random.default_rng(0).integers(top, size=(15, rows, 3)):
        cells[:2, 2] = 0, 1
        text = "a,b,yield\n" + "\n".join(",".join(map(str, row)) for row in cells)
        assert_array_equal(read(text).y, cells[:, 2])


def test_the_centre_of_a_designed_experiment_is_kept(read):
    runs = (
        "150.5,20.5,7.1\n150.5,40.5,8.3\n200.5,20.5,6.4\n200.5,40.5,9.2\n175.5,30.5,8.8\n"
    )
    assert read("heat,flow,yield\n" + runs).y[-1] == 8.8


def test_columns_may_be_named_by_numbers(read):
    assert read("400,410,yield\n1,5,7\n4,2,8\n2,9,6\n").names == ["400", "410"]


def test_what_is_left_out_is_explained(read):
    table = read("id,kind,rare,heat,yield\n1,a,,5,1\n2,b,,,3\n3,a,1,4,\n\n4,a,,7,2\n")
    assert table.lines == [2, 3, 6]
    assert table.notes == [
        "Left out 'id': it only numbers the rows.",
        "Left out lines with no 'yield': 4.",
        "Left out 'kind': it holds text, such as 'a'.",
        "Left out 'rare': half or more of its values are missing.",
        "Missing values, still to be filled in: 1, in 'heat'.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "two or more columns"),
        (",\n,\n", "header row"),
        ("heat,yield\n", "header row"),
        (CLEAN.partition("\n")[2], "row of column names"),
        (CLEAN.replace("yield", "output"), "No column is called 'yield'.*'output'"),
        (CLEAN.replace("31", "31 kg"), "Line 3 has '31 kg' in the column 'flow'"),
        (CLEAN.replace("31", "inf"), "Line 3 has 'inf'"),
        (CLEAN.replace("31", '"1,031"'), "Line 3 has '1,031'"),
        (CLEAN.replace("31", "1,031"), "Line 3 has '8' in a column with no name"),
        (CLEAN + ",9,78,5\n", "Line 6 looks like a row of totals: its 'flow'"),
        (CLEAN.replace("flow", "Heat"), "Two columns are called"),
        (CLEAN.replace("b,", '"b,'), "quotes"),
        ("heat,yield\n1,good\n5,bad\n2,good\n", "must hold numbers"),
        ("kind,yield\na,1\nb,5\nc,2\n", "No column of numbers"),
    ],
)
def test_what_could_be_misread_is_refused_by_name(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_an_ambiguous_comma_is_settled_by_the_reader(read):
    text = "heat;yield\n1,250;3\n2,500;7\n1,125;4\n"
    with pytest.raises(ValueError, match="decimal"):
        read(text)
    assert_array_equal(read(text, decimal=",").X.ravel(), [1.25, 2.5, 1.125])


def test_a_file_that_cannot_be_read_is_named(read, tmp_path):
    with pytest.raises(ValueError, match="CSV UTF-8"):
        read(CLEAN, encoding="utf-16")
    with pytest.raises(ValueError, match=r"Cannot open .*absent"):
        read_table(tmp_path / "absent.csv", "yield")


def test_the_shipped_table_reads_as_pandas_reads_it():
    table = read_table(FILES / "process_yield.csv", "yield")
    assert_array_equal(np.column_stack([table.y, table.X]), datasets.process_yield())


DAYS = pd.date_range("2025-03-03", periods=40)
RNG = np.random.default_rng(0)
PLANT = pd.DataFrame(
    {"heat": RNG.normal(size=40).round(2), "yield": np.arange(40) / 4 + 50}
)
SERIALS = 50100 + RNG.integers(1, 4, 40).cumsum()


@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1), RNG.permutation(40)])
@pytest.mark.parametrize(
    "labels",
    [
        *(DAYS.strftime(form) for form in ("%d/%m/%Y", "%m/%d/%y", "%Y%m%d", "%d %b %Y")),
        pd.date_range("2025-03-03", periods=40, freq="5h").strftime("%Y-%m-%d %H:%M"),
        SERIALS,
        [f"B-{number}" for number in SERIALS],
        [f"{number}{'R' * int(number % 7 == 0)}" for number in SERIALS],
    ],
)
def test_a_date_or_a_batch_number_orders_the_rows_and_predicts_nothing(read, labels, rows):
    text = PLANT.assign(batch=labels).iloc[rows].to_csv(index=False)
    table = read(text, in_time_order=True)
    assert table.names == ["heat"]
    assert_array_equal(table.y, PLANT["yield"])
    assert_array_equal(read(text).y, PLANT["yield"].iloc[rows])


def test_a_measurement_is_kept_although_the_file_is_sorted_by_it(read):
    area = np.sort(RNG.choice(np.arange(500, 4000), 40, replace=False))
    assert read(PLANT.assign(area=area).to_csv(index=False)).names == ["heat", "area"]


def test_dates_that_could_be_sorted_in_two_ways_are_refused(read):
    text = (
        "day,heat,yield\n01/02/2025,1,7\n03/01/2025,5,8\n02/01/2025,2,6\n02/03/2025,7,9\n"
    )
    with pytest.raises(ValueError, match="day or the month"):
        read(text, in_time_order=True)


def test_text_percentages_and_truth_values_become_numbers(read):
    lines, is_wet = np.array(["A", "b", "C", "a"] * 10), np.arange(40) % 3 == 0
    plant = PLANT.assign(
        line=lines, wet=is_wet, load=[f"{i * 7 % 40}.5%" for i in range(40)]
    )
    table = read(plant.to_csv(index=False), drop=["Heat"])
    assert table.names == ["line = A", "line = b", "line = C", "wet", "load"]
    assert table.is_measured == [False, False, False, False, True]
    assert_array_equal(
        table.X[:4].T[:, 1:],
        [[0, 0, 1], [1, 0, 0], [0, 1, 0], [0, 0, 1], [7.5, 14.5, 21.5]],
    )
    with pytest.raises(ValueError, match="No column is called 'colour'"):
        read(plant.to_csv(index=False), drop=["colour"])
