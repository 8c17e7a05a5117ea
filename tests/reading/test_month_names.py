"""Dates in other languages, and dates that cannot be read."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from babel.dates import format_date

from analysis import InputError, Settings
from analysis.notes import worded
from analysis.reading.dates import as_date, calendar
from analysis.reading.table import read_new_rows, read_table

DAYS = pd.date_range("2021-01-03", periods=40, freq="17D")
ISO = list(DAYS.strftime("%Y-%m-%d"))


def read(cells):
    return read_table(Settings(pd.DataFrame({"x": cells, "price": 100 + np.arange(len(cells))})))


def later(table, *cells):
    return read_new_rows(table.columns, Settings(pd.DataFrame({"x": cells}))).values["x"]


def written(locale, form="long"):
    return [format_date(day, form, locale) for day in DAYS]


@pytest.mark.parametrize("form", ["full", "long", "d MMM y", "dd-MMM-yy"])
@pytest.mark.parametrize("locale", ["fr", "de_AT", "es_MX", "pt", "ru", "pl", "fi", "tr", "hu"])
def test_a_column_is_read_in_its_language(locale, form):
    assert list(map(as_date, read(written(locale, form)).values["x"])) == ISO


def test_the_language_is_noted_unless_it_is_english():
    assert "month names in French" in worded(read(written("fr")).columns[0].notes)
    assert "month names" not in worded(read(written("en_GB", "full")).columns[0].notes)


@pytest.mark.parametrize("training", [written("fr"), written("en"), ISO])
@pytest.mark.parametrize(
    ("cell", "day", "hour"),
    [
        ("3 mars 2022", "2022-03-03", 0),
        ("1er août 2021", "2021-08-01", 0),
        ("1ER AOUT 2021", "2021-08-01", 0),
        ("mars 2021", "2021-03-01", 0),
        ("marzo de 2021", "2021-03-01", 0),
        ("mar. 2 févr. 2021 à 14h30", "2021-02-02", 14),
        ("Montag, den 3. Mai 2021 um 9:05 Uhr", "2021-05-03", 9),
        ("3 de feb. de 2021", "2021-02-03", 0),
        ("5 марта 2021 г., 18:00", "2021-03-05", 18),
        ("3 marraskuuta 2021", "2021-11-03", 0),
    ],
)
def test_one_row_to_price(training, cell, day, hour):
    years = later(read(training), cell)
    assert (as_date(years[0]), calendar(years)["hour"][0]) == (day, hour)


def test_a_spelling_counts_if_it_is_close_to_one_month():
    years = read(["3. Mrz 2021", "3. Maerz 2021", "3. Mxrx 2021", *written("de")]).values["x"]
    assert list(map(as_date, years[:2])) == ["2021-03-03"] * 2 and np.isnan(years[2])


def test_a_long_word_before_a_date_must_be_a_weekday():
    years = read(["le 3 mars 2021", "vers 3 mars 2021", *written("fr")]).values["x"]
    assert as_date(years[0]) == "2021-03-03" and np.isnan(years[1])


def test_languages_that_disagree_are_refused():
    with pytest.raises(InputError, match=r"'3 listopada 2021' in data row 1.*Polish"):
        read([f"{day} listopada 2021" for day in range(3, 23)])


@pytest.mark.parametrize(
    "cells",
    [
        ["Mars", "Mai", "Twix"],
        ["Mars 2021", "Mai 2020", "Twix 2021"],
        ["Pro 2019", "Pro 2020", "Pro 2021"],
    ],
)
def test_products_are_not_dates(cells):
    assert read(cells * 10).columns[0].role != "date"


def test_english_dates_do_not_load_the_calendars():
    script = (
        "import sys, pandas, analysis.reading.table as table, analysis;"
        f"frame = pandas.DataFrame({{'x': {written('en')}, 'y': {ISO}, 'price': range(40)}});"
        "table.read_table(analysis.Settings(frame)); sys.exit('babel' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("dates", [ISO, written("fr")])
@pytest.mark.parametrize(
    "odd", ["2021-02-30", "3021-01-01", "3 Brumaire 2021", "03-xyz-21", "Spring 2021", "44197"]
)
def test_over_a_tenth_of_unreadable_dates_are_refused(dates, odd):
    assert read([*dates[:36], *[odd] * 4]).columns[0].missing == 4
    with pytest.raises(InputError, match=f"5 of 40 .* '{odd}' in data row 36"):
        read([*dates[:35], *[odd] * 5])


def test_too_few_readable_dates_make_a_column_of_codes():
    with pytest.raises(InputError, match="look like dates"):
        read([*ISO[:10], *["2021-45-45"] * 30])
    assert read([*ISO[:9], *["2021-45-45"] * 31]).columns[0].role == "categorical"


@pytest.mark.parametrize("gap", ["0000-00-00", "99/99/9999", "Non renseigné", "31 déc. 9999"])
def test_what_stands_for_no_date_is_only_a_gap(gap):
    assert read([*written("fr"), *[gap] * 20]).columns[0].missing == 20


def test_a_file_to_price_has_the_same_limit():
    table = read(ISO)
    assert np.isnan(later(table, "2021-02-30", *ISO[:9])[0])
    with pytest.raises(InputError, match="'2021-02-30' in data row 1"):
        later(table, "2021-02-30", *ISO[:8])
