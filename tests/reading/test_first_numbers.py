"""Cells that go on after their number."""

import numpy as np
import pandas as pd
import pytest

from analysis import InputError, Settings
from analysis.notes import worded
from analysis.reading.table import read_new_rows, read_table

AMOUNTS = list(range(500, 560))


def written(*forms, amounts=AMOUNTS):
    return [forms[n % len(forms)].format(amount) for n, amount in enumerate(amounts)]


def as_target(cells):
    return read_table(Settings(pd.DataFrame({"area": np.arange(len(cells)) % 7, "price": cells})))


def as_feature(cells, **options):
    frame = pd.DataFrame({"x": cells, "price": 100 + np.arange(len(cells))})
    return read_table(Settings(frame, **options))


def later(table, cell):
    return read_new_rows(table.columns, Settings(pd.DataFrame({"x": [cell]}))).values["x"][0]


@pytest.mark.parametrize(
    ("forms", "unit"),
    [
        (["{} руб., торг", "{} руб. без торга", "{} руб., 2 комнаты, возможен обмен"], "руб"),
        (["${} negotiable", "${} or best offer", "${} + $20 shipping"], "$"),
        (["{} (negotiable)", "{} firm", "{} - price reduced"], ""),
        (["£{} pcm, bills included", "£{} pcm unfurnished"], "£ pcm"),
        (["{} €/month, furnished", "{} € / month (no pets)"], "€ /month"),
        (["{} sq ft with garden", "{} sq ft, renovated"], "sq ft"),
    ],
)
def test_an_amount_and_then_words(forms, unit):
    table = as_target(written(*forms))
    assert (list(table.y), table.target.number.unit) == (AMOUNTS, unit)
    assert "60 with more after a number" in worded(table.target.notes)
    table = as_feature(written(*forms), numeric=["x"])
    assert list(table.values["x"]) == AMOUNTS
    assert [later(table, form.format(520)) for form in forms] == [520] * len(forms)


def test_ranges_and_magnitudes_come_before_a_remark():
    prices = as_target(["$50-60k negotiable", "$1.2 million, firm", *["$500000", "$90000"] * 20]).y
    assert list(prices[:3]) == [55_000, 1_200_000, 500_000]


def test_words_that_every_cell_has_are_its_unit():
    assert as_target(written("{} Swiss francs")).target.number.unit == "Swiss francs"


@pytest.mark.parametrize(
    "forms",
    [
        ["${}, firm", "€{}, firm"],
        ["{} (USD)", "{} (EUR)"],
        ["${} per month", "${} per week"],
        ["${} monthly, no pets", "${} weekly, no pets"],
        ["${} negotiable, per month", "${} negotiable, per week"],
        ["{} руб./мес., торг", "{} руб./сут., торг"],
        ["${} kg", "${} lb"],
        ["{} square feet, new", "{} square metres, new"],
    ],
)
def test_two_units_are_still_refused(forms):
    with pytest.raises(InputError, match="mixes the units"):
        as_target(written(*forms))


def test_unknown_words_on_amounts_of_another_size_are_refused():
    weekly = ["100 € hetente"] * 20
    assert len(as_target([*weekly, *["300 € havonta"] * 20]).y) == 40
    with pytest.raises(InputError, match=r"'301 € havonta' in data row 21 .* two units"):
        as_target([*weekly, *["301 € havonta"] * 20])


@pytest.mark.parametrize("form", ["{}/40/11", "{} / 30", "{},0/40,8/11,0", "{}/-/9 m²"])
def test_numbers_joined_by_slashes(form):
    areas = list(range(32, 92))
    table = as_feature(written(form, amounts=areas))
    assert list(table.values["x"]) == areas
    assert "60 with more after a number" in worded(table.columns[0].notes)
    assert later(table, form.format(45)) == later(table, "45/12/10") == 45


def test_a_floor_is_no_fraction_but_may_be_one_among_decimals():
    floors = as_feature([f"{floor}/{top}" for top in (9, 12, 16) for floor in range(1, top + 1)])
    assert later(floors, "3/4") == 3
    assert np.isnan(later(as_feature([0.25, 0.5, 1.5, 3.0] * 5), "3/4"))


@pytest.mark.parametrize(
    "cells",
    [
        written(
            "{} High St", "{}, Mill Lane", "{}/2 Park Rd", "{} Elm Way", "{} Old St", "{} Quay"
        ),
        [f"{odd}/{whole}" for whole in (4, 8, 16, 32, 64) for odd in range(1, whole, 2)],
        list(pd.date_range("2021-01-03", periods=60, freq="17D").strftime("%d/%m/%y")),
        ["3/2", "4/2", "2/1"] * 20,
    ],
)
def test_addresses_fractions_dates_and_labels_are_left_whole(cells):
    assert as_feature(cells).columns[0].role != "numeric"


@pytest.mark.parametrize("cells", [["1/2", "3/4", "5/8"], ["13/11/21", "3 March 2021 at noon"]])
def test_fractions_and_dates_are_no_prices(cells):
    with pytest.raises(InputError, match="holds text"):
        as_target(cells * 20)
