"""The one rule for cells, in training and in rows to price."""

import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

from analysis import InputError, Settings
from analysis.reading.columns import Column
from analysis.reading.dates import as_date
from analysis.reading.levels import BLANK
from analysis.reading.numbers.parsed import NumberFormat
from analysis.reading.table import read_new_rows, read_table

NAN = np.nan


@pytest.fixture
def learn(save):
    def table(cells, name="size", sep=",", **options):
        frame = pd.DataFrame({name: cells, "price": 7 * np.arange(len(cells)) + 100})
        return read_table(Settings(save(frame.to_csv(index=False, sep=sep)), "price", **options))

    return table


@pytest.fixture
def later(save):
    """Read one cell in a file of its own, by a column that has been through JSON."""

    def table(column, cell):
        fields = json.loads(json.dumps(asdict(column)))
        column = replace(Column(**fields), number=NumberFormat(**fields["number"]))
        return read_new_rows([column], Settings(save(pd.DataFrame({column.name: [cell]}))))

    return table


def written(form, first=100):
    return [form.format(first + 3 * n) for n in range(40)]


def gap(table, name="size"):
    gaps = table.gaps.get(name)
    return gaps.labels[gaps.codes[0]] if gaps else ""


ODD_CELLS = [
    (written("{}"), "1.234e2", 123.4, ""),
    (written("{}.5e3"), "1.234e5", 123400, ""),
    (written("{}"), "-999.25", NAN, BLANK),
    (written("{}"), "11111111", NAN, BLANK),
    (written("{}0万円", 900), "1億2000万円", 12000, ""),
    (written("{}0만원", 900), "1억 500만원", 10500, ""),
    (written("{} тыс", 900), "1 млн", 1000, ""),
    (written("R {} 000"), "R 95 000", 95000, ""),
    (written('="{}"'), '="95"', 95, ""),
    (written("${}K a year"), "$150K-$160K a year", 155, ""),
    ([f"{n % 24}時{10 + n}分" for n in range(40)], "18時30分", 18.5, ""),
    ([f"{n % 24}:{10 + n}:00Z" for n in range(40)], "18:30:00+01:00", 18.5, ""),
    (written("{}"), "58.43Sq. Meter", NAN, "Sq. Meter"),
    (written("{} sqft"), "2 acres", NAN, "acres"),
    (written("{} years"), "New build", NAN, "New build"),
    (written("{}", 1900), "120k", NAN, BLANK),
    (written("{}000", 800), "1.0M", 1e6, ""),
    (written("{} Lac", 20), "1.5 Cr", 150, ""),
    (written("{}"), "-999", NAN, BLANK),
    (written("{} m2"), "9999999 m2", NAN, BLANK),
    (written("{}", 900), "999", 999, ""),
    (written("{}"), "N/A", NAN, BLANK),
    (written("{}"), "160 - 240", 200, ""),
    (written("{} sqft"), "160 - 240 sqft", 200, ""),
    (written("{}"), "-5 - 9", 2, ""),
    (written("{}", 900), "900-1.1k", 1000, ""),
    (written("${}k"), "$150-160k", 155, ""),
    (written("{},000"), "10,000+", 10000, ""),
    (written("{}h 10m", 1), "50m", 50, ""),
    (written("{}h 10m", 1), "1 day 2 hrs", 1560, ""),
    ([f"{n % 24}:{10 + n}" for n in range(40)], "6:30 PM", 18.5, ""),
    (written("築{}年", 1), "築5年", 5, ""),
    (written("Size {}", 1), "Size 12", 12, ""),
    (written("â‚¹{}"), "â‚¹150", 150, ""),
]


@pytest.mark.parametrize(("usual", "cell", "number", "label"), ODD_CELLS)
def test_an_odd_cell_leaves_the_column_alone_and_reads_alike_later(
    learn, later, usual, cell, number, label
):
    clean, table = learn(usual), learn([cell, *usual])
    np.testing.assert_allclose(table.values["size"], [number, *clean.values["size"]])
    assert table.columns[0].number.unit == clean.columns[0].number.unit
    assert table.columns[0].missing == np.isnan(number)
    new = later(table.columns[0], cell)
    np.testing.assert_allclose(new.values["size"], [number])
    assert gap(table) == gap(new) == label


@pytest.mark.parametrize(
    ("form", "cell", "first"),
    [
        ("{},000 km", "0,000 km", 100_000),
        ("{},210", "1.234e5", 100_210),
        ("${},210.50", "1E+05", 100_210.5),
        ("{}.210,5", "1,234E+05", 100_210.5),
        ("{},210", "1.234", 100_210),
        ("{}万", "80000", 100),
        ("{}", "1.250", 100),
        ("{}.5", "120,5", 100.5),
    ],
)
def test_a_stray_mark_or_size_is_missing(learn, form, cell, first):
    np.testing.assert_allclose(learn([cell, *written(form)]).values["size"][:2], [NAN, first])


def test_two_stray_decimals_do_not_settle_dots_that_may_group(learn):
    with pytest.raises(InputError, match="--decimal"):
        learn(["12.5", "13.5", *written("{}.000")], sep=";")


def test_one_date_in_another_form_does_not_move_the_year(learn):
    days = pd.date_range("2021-03-04", periods=60, freq="17D").strftime("%d-%b-%y")
    assert learn(["04/25/2022", *days]).columns[0].date_order == "day-first"


def test_a_named_month_is_never_taken_for_the_day(learn):
    table = learn(["04-Mar-21", "05-Apr-21"] * 6, dates="month-first")
    assert as_date(table.values["size"][0] + 1e-6) == "2021-03-04"


def test_a_gap_keeps_the_spelling_of_training(learn, later):
    column = learn(5 * ["2 acres", "New build", *written("{} sqft")]).columns[0]
    assert [gap(later(column, cell)) for cell in ("1 Acre", "NEW BUILD")] == ["acres", "New build"]


def test_a_rare_word_does_not_turn_a_short_scale_into_text(learn):
    assert gap(learn(["studio"] * 5 + ["1", "2", "3"] * 20)) == "studio"


@pytest.mark.parametrize("form", ["Zone {}", "A{}", "20{0}-{0}"])
def test_names_with_numbers_in_them_are_levels(learn, form):
    assert learn([form.format(10 + n % 4) for n in range(40)]).columns[0].role == "categorical"


def test_a_column_with_no_recorded_span_has_no_placeholders(later):
    assert later(Column("size", "numeric"), "-999").values["size"][0] == -999


@pytest.mark.parametrize(
    ("form", "order"),
    [
        ("%y-%m-%d", "year-first"),
        ("%y.%m.%d", "year-first"),
        ("%y-%b-%d", "year-first"),
        ("%d/%m/%y", "day-first"),
        ("%d.%m.%y", "day-first"),
        ("%d-%b-%y", "day-first"),
        ("%d. %m. %Y", "day-first"),
        ("%Y. %m. %d.", None),
        ("%Y년 %m월 %d일", None),
        ("%Y-%b-%d", None),
        ("%d%b%Y", None),
    ],
)
def test_the_column_settles_where_a_short_year_stands(learn, later, form, order):
    days = pd.date_range("2021-03-04", periods=60, freq="17D").strftime(form)
    table = learn(days)
    assert table.columns[0].date_order == order
    for read in (table, later(table.columns[0], days[0])):
        assert as_date(read.values["size"][0] + 1e-6) == "2021-03-04"


def test_a_short_year_that_the_column_leaves_open_needs_the_option(learn):
    cells = ["24-06-29", "23-07-21"] * 6
    with pytest.raises(InputError, match=r"'size'.*'24-06-29' in data row 1.*--dates year-first"):
        learn(cells)
    assert as_date(learn(cells, dates="year-first").values["size"][0] + 1e-6) == "2024-06-29"


@pytest.mark.parametrize(
    ("name", "cells", "role", "is_id"),
    [
        ("quantity", range(1, 41), "numeric", False),
        ("No", range(1, 41), "dropped", False),
        ("id", range(1, 41), "dropped", True),
        ("listing_id", [500 + n // 8 for n in range(40)], "categorical", True),
        ("VIN", written("1HGCM82633A004{}"), "dropped", True),
        ("item", written("A-1{}"), "dropped", True),
        ("postcode", written("EC{}"), "text", False),
        ("about", written("A home like no other, {}"), "text", False),
    ],
)
def test_ids(learn, name, cells, role, is_id):
    column = learn(list(cells), name).columns[0]
    assert (column.role, column.is_id) == (role, is_id)
    assert learn(list(cells), name, drop=[name]).columns[0].is_id == is_id


@pytest.mark.parametrize(
    ("text", "y"),
    [
        ("size,price\n1,5\n2,ask\n3,-999\n", [5, NAN, -999]),
        ("size;price\n1;1.250\n", [NAN]),
        ("size\n1\n", [NAN]),
    ],
)
def test_rows_to_price_may_have_prices(learn, save, text, y):
    table = learn(written("{}"))
    new = read_new_rows(table.columns, Settings(save(text)), table.target)
    np.testing.assert_array_equal(new.y, y)
