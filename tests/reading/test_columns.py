import numpy as np
import pandas as pd
import pytest
from helpers import homes, left_out
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from analysis import InputError, Settings
from analysis.notes import worded
from analysis.reading.dates import as_date
from analysis.reading.table import read_table

NAN = np.nan


@pytest.fixture
def read(save):
    """Read some cells, repeated to 60 rows, as one column of a table."""

    def column(cells, name="x", sep=",", **options):
        frame = homes(60)[["rooms", "price"]].round().astype(int)
        frame.insert(0, name, np.resize(np.array(cells, dtype=object), 60))
        table = read_table(Settings(save(frame.to_csv(index=False, sep=sep)), "price", **options))
        return table.columns[0], table.values.get(table.columns[0].name)

    return column


@pytest.mark.parametrize(
    ("cells", "numbers", "unit"),
    [
        (["$1,250.00", "-$3.50", "($40)"], [1250, -3.5, -40], "$"),
        (["3,10,000", "95,000"], [310000, 95000], ""),
        (["1.234,50 €", "-3,75 €", "1.000 EUR", "250,- €"], [1234.5, -3.75, 1000, 250], "€"),
        (["1\u00a0234,5", "1'000", "−2"], [1234.5, 1000, -2], ""),
        (["85%", "7.5 %"], [85, 7.5], "%"),
        (["1197 CC", "998cc"], [1197, 998], "CC"),
        (["62,000 km", "900 km"], [62000, 900], "km"),
        (["75万", "99.8万"], [75, 99.8], "万"),
        (["900k", "2M"], [9e5, 2e6], ""),
        (["950", "1.2k"], [950, 1200], ""),
        (["770000", "1.8M"], [77e4, 18e5], ""),
        (["$12.50", " $ -   ", "Free", "From $3"], [12.5, 0, 0, 3], "$"),
        (["SGD 1,250", "\u200eSGD 7*"], [1250, 7], "SGD"),
        (["ca. 77 m²", "80 m²", "90 sqm"], [77, 80, 90], "m2"),
        (["9000万", "1.2亿"], [9e7, 1.2e8], ""),
        (["Rs. 45 Lakh", "Rs. 1.2 Cr"], [45e5, 1.2e7], "Rs."),
        (["1 room", "2 rooms", "3 rooms"], [1, 2, 3], "rooms"),
        (["5 m", "7 m"], [5, 7], "m"),
        (["1.5", "2", "?", "-", "N/A", ""], [1.5, 2, NAN, NAN, NAN, NAN], ""),
        (["True", "FALSE", ""], [1, 0, NAN], ""),
        (["1.234", "2.5e3", ".5"], [1.234, 2500, 0.5], ""),
    ],
)
def test_numbers(read, cells, numbers, unit):
    column, values = read(cells)
    np.testing.assert_allclose(values[: len(cells)], numbers)
    assert (column.role, column.number.unit) == ("numeric", unit)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.integers(-(10**10), 10**10), min_size=2, max_size=9, unique=True),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{}", "${}", "{} €", "{} km"]),
    st.sampled_from(",;\t"),
)
def test_any_locale_reads_back_what_was_written(read, cents, marks, frame, sep):
    cells = [frame.format(f"{c / 100:,.2f}".translate(str.maketrans(",.", marks))) for c in cents]
    np.testing.assert_array_equal(read(cells, sep=sep)[1][: len(cents)], np.divide(cents, 100))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.floats(1.1, 9.8), st.sampled_from([-1, 1]), st.integers(-12, 3))),
    st.sampled_from(["{!r}", "{:.5e}", "{:+.5E}", "{:.8g}"]),
)
def test_floats_read_back_however_a_program_printed_them(read, parts, form):
    numbers = [-6.8125e-05, 0.5, *(sign * size * 10.0**power for size, sign, power in parts)]
    cells = [form.format(number) for number in numbers]
    np.testing.assert_array_equal(read(cells)[1][: len(cells)], list(map(float, cells)))


def test_a_number_that_reads_two_ways_needs_the_option(read):
    with pytest.raises(InputError, match=r"'x': 1\.251 could be 1251 or 1\.251.*--decimal"):
        read(["1.251", "2.500"], sep=";")
    with pytest.raises(InputError, match="--decimal"):
        read(["950", "1.250"])
    assert read(["1.251", "2.500"], sep=";", decimal="comma")[1][0] == 1251
    assert read(["1.251", "2.500"], sep=";", decimal="point")[1][0] == 1.251


def test_other_columns_settle_the_decimal_mark(save):
    text = "area;price\n" + "".join(f"{50 + i},5;{100 + i}.000\n" for i in range(12))
    assert read_table(Settings(save(text))).y[0] == 100_000


def test_a_second_unit_is_never_read_as_the_first(read):
    kilos = [f"{n} kg" for n in range(2, 42)]
    column, values = read(["500 g", *kilos])
    assert np.isnan(values[0]) and "2 like the cell in data row 1 taken as missing" in worded(
        column.notes
    )
    with pytest.raises(InputError, match="mixes the units"):
        read([f"{n} g" for n in range(500, 520)] + kilos)
    with pytest.raises(InputError, match="size is unclear"):
        read(["75万", "80", "92万"])


@pytest.mark.parametrize(
    "cells",
    [
        ["04.02.2019", "05.03.2019"],
        ["2019-02-04", "2019-03-05 10:30"],
        ["04/02/2019", "25/03/2019"],
        ["2/4/19", "3/25/19"],
        ["Monday, February 4, 2019", "5/Mar/2019"],
        ["2019-02-04 10:05:00 PST", "2019 Q2"],
        ["4 Feb 2019", "March 5, 2019"],
        ["20190204T000000", "20190305T000000"],
    ],
)
def test_dates(read, cells):
    column, values = read(cells, sep=";")
    assert (column.role, as_date(values[0])) == ("date", "2019-02-04")


def test_a_date_that_reads_two_ways_needs_the_option(read):
    with pytest.raises(InputError, match="--dates"):
        read(["01/02/2024", "01/03/2024"])
    assert as_date(read(["01/02/2024", "01/03/2024"], dates="month-first")[1][0]) == "2024-01-02"


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["Yes", "Yes", "yes ", "YES", "Yes.", "no"], ["no", "Yes"]),
        (["NA", "None", "Gd", ""], ["(blank)", "Gd", "NA", "None"]),
        (["1Story", "1.5Fin", "2Story"], ["1.5Fin", "1Story", "2Story"]),
        (["1", "2", "3", "4+"], ["1", "2", "3", "4+"]),
        (["1", ""], ["(blank)", "1"]),
        (["VS1", "SI2"], ["SI2", "VS1"]),
    ],
)
def test_levels(read, cells, labels):
    assert read(cells)[1].labels == labels


@pytest.mark.parametrize(
    ("name", "cells", "role", "why"),
    [
        ("n", range(1, 61), "dropped", "row number"),
        ("", [*range(25), *range(35)], "dropped", "row number"),
        ("listingId", range(9000, 9420, 7), "dropped", "identifier"),
        ("MLS#", range(9000, 9420, 7), "dropped", "identifier"),
        ("about", [f"A home like no other, {n}" for n in range(60)], "text", "free text"),
        ("x", [7], "dropped", "constant"),
        ("x", [""], "dropped", "empty"),
        ("Zip", [98101, 98052], "categorical", "code"),
        ("x", ["020", "120"], "categorical", "code"),
        ("hour", range(24), "numeric", ""),
        ("year", range(1950, 2010), "numeric", ""),
        ("No of doors", [2, 4], "numeric", ""),
    ],
)
def test_roles(read, name, cells, role, why):
    column = read(list(cells), name)[0]
    assert column.role == role and why in worded(column.notes)


def test_options_override_the_guess(read):
    assert read(list(range(1, 61)), numeric=["X"])[0].role == "numeric"
    assert read([1, 2], categorical=["x"])[0].role == "categorical"
    assert read([1, 2], drop=["x"])[0].role == "dropped"


def test_rows_with_no_price_are_left_out_and_counted(save):
    frame = homes(30).astype({"price": object})
    frame.loc[[0, 5, 6], "price"] = ["on request", "", "?"]
    table = read_table(Settings(save(frame)))
    assert (table.source.rows_read, table.source.rows_used, table.rows[0]) == (30, 27, 2)
    assert left_out(table) == {
        "target missing": 2,
        "target unreadable, like the cell in data row 1": 1,
    }


def test_bare_numbers_do_not_take_on_a_unit_of_another_size(read):
    prices = [str(n) for n in range(5000, 5040)]
    column, values = read(["3 bids", *prices])
    assert np.isnan(values[0]) and column.number.unit == ""
    with pytest.raises(InputError, match="size is unclear"):
        read(["77p", "85p", "1.60", "2.10"])


def test_one_typo_does_not_decide_the_decimal_mark(read):
    cells = [f"${n},362" for n in range(100, 159)] + ["$250,00"]
    values = read(cells)[1]
    assert values[0] == 100_362 and np.isnan(values[59])


@pytest.mark.parametrize("cells", [["131.000", "291.000"], ["131.362 €", "291.984 €"]])
def test_dots_that_may_group_thousands_need_the_option_in_a_comma_file(read, cells):
    with pytest.raises(InputError, match="--decimal"):
        read(cells)


@pytest.mark.parametrize("cell", ["9999-12-31", "1900-01-01", "30/12/1899"])
def test_an_impossible_date_is_missing(read, cell):
    values = read([f"2020-03-{day}" for day in range(10, 30)] + [cell])[1]
    assert np.isnan(values[20]) and not np.isnan(values[:20]).any()


def test_dates_that_no_order_makes_possible_are_levels(read):
    assert read(["45/45/2020", "46/45/2020"])[0].role == "categorical"


def test_two_digit_years_run_from_1940(read):
    values = read(["23/09/53", "23-Mar-21"])[1]
    assert [as_date(value) for value in values[:2]] == ["1953-09-23", "2021-03-23"]


@pytest.mark.parametrize(
    "form, never",
    [
        ("%Y-%m-%d", "9999-12-31"),
        ("%Y-%m-%d", "0001-01-01"),
        ("%d/%m/%Y", "31/12/9999"),
        ("%d.%m.%Y", "30.12.1899"),
    ],
)
def test_dates_stay_dates_however_many_are_not_known(save, form, never):
    days = pd.date_range("2020-01-13", periods=200, freq="3D")
    ends = np.where(np.arange(200) % 2, days.strftime(form), never)
    table = read_table(Settings(save(homes().assign(lease_end=ends))))
    years = table.values["lease_end"]
    assert np.isnan(years[::2]).all()
    assert list(map(as_date, years[1::2])) == list(days.strftime("%Y-%m-%d")[1::2])


def test_the_high_end_of_a_range_has_a_say_in_the_columns_form(save):
    table = read_table(Settings(save(homes().assign(fee=[f"{500 + n}-1.2k" for n in range(200)]))))
    assert table.values["fee"][0] == 850
    assert "200 with magnitudes" in worded(table.columns[-1].notes)


@pytest.mark.parametrize(
    ("name", "last", "role"), [("x", 75, "dropped"), ("x", 76, "numeric"), ("sno", 200, "dropped")]
)
def test_a_variable_that_skips_many_numbers_is_no_row_number(read, name, last, role):
    assert read([*range(1, 60), last], name)[0].role == role
