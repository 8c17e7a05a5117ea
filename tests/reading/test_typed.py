"""Stored numbers and dates, and text that needs none of our rules."""

from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from analysis import InputError, Settings
from analysis.notes import worded
from analysis.reading import cells
from analysis.reading.table import read_new_rows, read_table

ROWS = 40
PRICES = 100.5 + 7 * np.arange(ROWS)


@pytest.fixture(params=["frame", "parquet", "csv"])
def read(request, tmp_path):
    def table(frame):
        frame, path = frame.assign(price=PRICES), tmp_path / "table"
        if request.param == "frame":
            return read_table(Settings(frame))
        getattr(frame, f"to_{request.param}")(path, index=frame.index.name is not None)
        return read_table(Settings(path))

    return table


def test_numbers_and_dates_meet_no_rule_for_text(read, monkeypatch):
    sizes = np.random.default_rng(0).lognormal(size=ROWS)
    monkeypatch.delattr(cells.Cells, "texts")
    table = read(pd.DataFrame({"size": sizes, "sold": pd.date_range("2020", periods=ROWS)}))
    np.testing.assert_array_equal(table.values["size"], sizes)
    assert [column.role for column in table.columns] == ["numeric", "date"]


def test_decimals_and_short_floats_are_the_numbers_that_they_print_as(read):
    typed = [f"{11.3 + 1.7 * row:.2f}" for row in range(ROWS)]
    frame = pd.DataFrame({"exact": list(map(Decimal, typed)), "short": np.array(typed, "float32")})
    for values in read(frame).values.values():
        assert list(values) == list(map(float, typed))


@pytest.mark.parametrize("index", [pd.RangeIndex(500, 500 + ROWS), pd.Index(np.arange(ROWS) ** 2)])
def test_a_named_index_is_the_first_column(read, index):
    table = read(pd.DataFrame({"size": np.arange(ROWS) % 7}, index.rename("listing id")))
    assert list(table.sheet.names) == ["listing id", "size", "price"]
    assert table.cells("listing id").as_typed.to_pylist() == list(map(str, index))


def test_gaps_among_stored_numbers_and_dates(read):
    sizes = [np.nan, np.inf, -999, 1e200, *range(20, 16 + ROWS)]
    days = [None, date(1900, 1, 1), *(date(2020, 1, 1 + row % 28) for row in range(ROWS - 2))]
    table = read(pd.DataFrame({"size": sizes, "sold": days}))
    assert [column.missing for column in table.columns] == [4, 2]


def test_whole_numbers_with_the_name_of_a_code_are_levels(read):
    table = read(pd.DataFrame({"zip": [10115, 80331] * (ROWS // 2)}))
    assert table.values["zip"].labels == ["10115", "80331"]


def test_unused_categories_are_no_levels(read):
    towns = pd.Categorical(["Ayr", None] * (ROWS // 2), ["Cork", "Ayr"])
    assert read(pd.DataFrame({"town": towns})).values["town"].labels == ["(blank)", "Ayr"]


def test_pyarrow_does_not_decide_what_a_dot_means(save):
    sizes = ["12.5", *(f"{row}.500" for row in range(1, ROWS))]
    with pytest.raises(InputError, match="--decimal"):
        read_table(Settings(save(pd.DataFrame({"size": sizes, "price": range(100, 100 + ROWS)}))))


def test_only_a_table_that_is_studied_has_a_checksum():
    frame = pd.DataFrame({"size": np.arange(ROWS) % 7, "town": ["a", "b"] * 20, "price": PRICES})
    table = read_table(Settings(frame))
    same = frame.astype({"size": float, "town": "category"})
    assert read_table(Settings(same)).source.sha256 == table.source.sha256
    for other in (frame.assign(price=PRICES + 1), frame.assign(town=["a", "a", "b", "b"] * 10)):
        assert read_table(Settings(other)).source.sha256 != table.source.sha256
    assert read_new_rows(table.columns, Settings(frame)).source.sha256 == ""


def test_a_note_gives_the_row_in_the_file_whatever_was_left_out(save):
    sizes = [*range(20, 19 + ROWS), "ask Ann"]
    frame = pd.DataFrame({"size": sizes, "price": [None, None, *PRICES[2:]]})
    assert f"data row {ROWS} " in worded(read_table(Settings(save(frame))).columns[0].notes)


@pytest.mark.parametrize(("lowest", "missing"), [(0, 0), (3, 1)])
def test_minus_one_is_a_basement_only_beside_low_floors(read, lowest, missing):
    floors = [-1, *(lowest + row % 6 for row in range(ROWS - 1))]
    assert read(pd.DataFrame({"floor": floors})).columns[0].missing == missing
