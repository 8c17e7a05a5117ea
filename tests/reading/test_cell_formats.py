"""A workbook's cell formats, and a file's types, say what a CSV's text would."""

import json
from dataclasses import replace
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import homes

from analysis import InputError, Settings, predict, run_study
from analysis.reading.numbers.units import are_two_currencies
from analysis.reading.table import read_new_rows, read_table

HOMES = homes(40)
PERCENTS = np.resize([0, 5, 7, 12.5, 20], len(HOMES))
AS_TEXT = HOMES.assign(discount=[f"{one:g}%" for one in PERCENTS])
AS_STORED = HOMES.assign(discount=PERCENTS / 100)


@pytest.fixture
def workbook(tmp_path):
    """Away from the corner, below a title. A column's formats repeat down its rows."""

    def write(frame, **formats):
        book, path = openpyxl.Workbook(), tmp_path / "table.xlsx"
        book.active["C2"] = "Homes"
        for j, name in enumerate(frame, 3):
            book.active.cell(4, j, name)
            codes = np.resize(formats.get(name, "General"), len(frame)).tolist()
            for i, (value, code) in enumerate(zip(frame[name].tolist(), codes, strict=True), 5):
                book.active.cell(i, j, value).number_format = code
        book.save(path)
        return path

    return write


def as_learnt(training, new, name):
    known = read_table(Settings(training)).columns
    return read_new_rows(known, Settings(new)).values[name]


@pytest.mark.parametrize("gap", [0.0, "n/a", "ask us"])
def test_percentages_agree_between_a_workbook_and_its_csv(save, workbook, gap):
    stored = AS_STORED.assign(discount=[gap, *AS_STORED.discount[1:]])
    sheet, text = workbook(stored, discount=["0%", "0.0%"]), save(AS_TEXT)
    np.testing.assert_array_equal(as_learnt(text, sheet, "discount")[1:], PERCENTS[1:])
    np.testing.assert_array_equal(as_learnt(sheet, text, "discount"), PERCENTS)
    np.testing.assert_array_equal(as_learnt(sheet, AS_STORED, "discount"), PERCENTS)


def test_a_saved_model_remembers_that_it_learnt_fractions(save, workbook):
    frame = AS_STORED.assign(price=HOMES.price * (1 - AS_STORED.discount))
    pricer = run_study(Settings(workbook(frame, discount="0%"))).pricer
    model = save(json.dumps(pricer.to_json()), "model.json")
    np.testing.assert_allclose(predict(model, AS_TEXT).prediction, predict(model, frame).prediction)


def test_a_percentage_typed_as_text_joins_the_stored_ones(workbook):
    frame = AS_STORED.assign(discount=[*AS_TEXT.discount[:3], *AS_STORED.discount[3:]])
    sheet = workbook(frame, discount="0%")
    np.testing.assert_array_equal(read_table(Settings(sheet)).values["discount"], PERCENTS)
    np.testing.assert_array_equal(as_learnt(AS_TEXT, sheet, "discount"), PERCENTS)
    np.testing.assert_array_equal(as_learnt(AS_STORED, sheet, "discount"), PERCENTS / 100)


@pytest.mark.parametrize("learnt", [PERCENTS, PERCENTS / 100, PERCENTS / 5])
def test_shown_percentages_take_the_scale_of_trainings_bare_numbers(workbook, learnt):
    stored = PERCENTS / 100 if learnt is PERCENTS else learnt  # the last runs up to 400%
    sheet = workbook(HOMES.assign(discount=stored), discount="0%")
    read = as_learnt(HOMES.assign(discount=learnt), sheet, "discount")
    np.testing.assert_array_equal(read, learnt)


def test_bare_fractions_are_a_question_only_if_they_would_fit_as_percentages():
    with pytest.raises(InputError, match=r"0.05 could be 0.05% or 5%"):
        as_learnt(AS_TEXT, AS_STORED, "discount")
    with pytest.raises(InputError, match="could be"):
        as_learnt(AS_TEXT, HOMES[:1].assign(discount=0.22), "discount")
    for cell, value in ((0.5, 0.5), ("0.1%", 0.1), (0, 0), (12.5, 12.5)):
        assert as_learnt(AS_TEXT, HOMES[:1].assign(discount=cell), "discount") == [value]


def test_a_currency_format_is_the_unit_and_the_numbers_stay_numbers(workbook):
    table = read_table(Settings(workbook(HOMES, price=['#,##0 "€"', "[$EUR] 0.00", "General"])))
    assert table.target.number.unit in ("€", "EUR")
    assert table.y.tolist() == table.sheet.table["price"].to_pylist() == list(HOMES.price)


def test_one_stray_format_gives_a_column_no_unit(workbook):
    sheet = workbook(HOMES.assign(discount=PERCENTS), discount=["0%"] + 39 * ["General"])
    np.testing.assert_array_equal(as_learnt(AS_TEXT, sheet, "discount"), PERCENTS)


def test_two_common_currencies_are_refused_unless_the_column_is_dropped(workbook):
    sheet = workbook(HOMES, area=['0 "€"', '0 "€"', '0 "kr"'])
    with pytest.raises(InputError, match="mixes the units '€' and 'kr'"):
        read_table(Settings(sheet))
    assert "area" not in read_table(Settings(sheet, drop=["area"])).values
    with pytest.raises(InputError, match="mixes the units '%' and '€'"):
        read_table(Settings(workbook(HOMES, area=["0%", "0%", '0 "€"'])))


def test_a_currency_has_several_spellings():
    for one, other in ("$", "CAD"), ("SEK", "kr"), ("zł", "PLN"), ("€ /m2", "EUR"), ("", "£"):
        assert not are_two_currencies(one, other)
    for one, other in ("SEK", "NOK"), ("€", "CHF"), ("$", "£"), ("kr", "CAD"):
        assert are_two_currencies(one, other)


def test_another_currency_than_trainings_is_missing_as_in_text(workbook):
    training = HOMES.assign(fee=[f"${fee}" for fee in range(len(HOMES))])
    assert np.isnan(as_learnt(training, HOMES.assign(fee="£3"), "fee")).all()
    assert np.isnan(as_learnt(training, workbook(HOMES.assign(fee=3), fee='"£"0'), "fee")).all()
    assert set(as_learnt(training, workbook(HOMES.assign(fee=3), fee="[$USD] 0"), "fee")) == {3}


@pytest.mark.parametrize(
    "spellings",
    [
        ['0 "kr"', "0 [$SEK]"],
        ["[$Ft-40E]0", "0 [$HUF]"],
        ["[$¥-411]0", '0"円"'],
        ['"$"0', "[$USD] 0"],
    ],
)
def test_two_spellings_of_a_currency_are_one_unit(workbook, spellings):
    sheet = workbook(HOMES, area=spellings)
    np.testing.assert_array_equal(as_learnt(sheet, sheet, "area"), HOMES.area)


@pytest.mark.parametrize("units", [["kr", "SEK", "NOK"], ["$", "CAD"], ["Ft", "lei"]])
def test_currencies_that_may_differ_are_refused(workbook, units):
    with pytest.raises(InputError, match="mixes the units"):
        read_table(Settings(workbook(HOMES, price=[f"0 [${unit}]" for unit in units])))


def test_one_wild_percentage_does_not_change_the_scale_of_the_others(workbook):
    stored = np.append(PERCENTS[:-1] / 100, 0.9)  # 90% is far past training's 20
    sheet = workbook(HOMES.assign(discount=stored), discount="0%")
    read = as_learnt(HOMES.assign(discount=PERCENTS), sheet, "discount")
    np.testing.assert_array_equal(read, [*PERCENTS[:-1], 90])


@pytest.mark.parametrize(("cell", "fits"), [(0.4, True), (0.41, False)])
def test_a_percentage_fits_up_to_twice_trainings_highest(workbook, cell, fits):
    sheet = workbook(HOMES.assign(discount=cell), discount="0%")
    read = as_learnt(HOMES.assign(discount=PERCENTS), sheet, "discount")
    assert set(read) == {40 if fits else cell}


def test_a_format_in_thousands_suits_trainings_bare_numbers(workbook):
    sheet = workbook(HOMES.assign(fee=1000 * HOMES.rooms), fee="0,")
    for fees in (1000 * HOMES.rooms, HOMES.rooms):
        np.testing.assert_array_equal(as_learnt(HOMES.assign(fee=fees), sheet, "fee"), fees)


def as_release_0_3_learnt(frame, new, name, categorical=(), **form):
    """It learnt the numbers that a workbook stores, and at most noted a unit."""
    columns = read_table(Settings(frame, categorical=categorical)).columns
    column = next(column for column in columns if column.name == name)
    older = replace(column, number=replace(column.number, as_shown=False, **form))
    return read_new_rows([older], Settings(new)).values[name]


@pytest.mark.parametrize("code", ['0"k"', '0.0,,"M"', "[$Ft-40E] 0", '[=1]"one";0'])
def test_an_older_model_reads_the_stored_numbers(workbook, code):
    read = as_release_0_3_learnt(HOMES, workbook(HOMES, rooms=code), "rooms")
    np.testing.assert_array_equal(read, HOMES.rooms)


def test_an_older_model_reads_the_stored_levels(workbook):
    read = as_release_0_3_learnt(HOMES, workbook(HOMES, rooms='0 "rooms"'), "rooms", ["rooms"])
    assert read.labels == ["1", "2", "3", "4", "5"]


def test_an_older_model_keeps_its_fractions(workbook):
    for new in (workbook(AS_STORED, discount="0%"), AS_TEXT, AS_STORED):
        read = as_release_0_3_learnt(AS_STORED, new, "discount", fractions=True)
        np.testing.assert_array_equal(read, AS_STORED.discount)


@pytest.mark.parametrize(
    ("codes", "message"), [('"£"0', r"as '£', but was '\$'"), (['"$"0', '"£"0'], "and as '£'")]
)
def test_an_older_model_refuses_another_currency(workbook, codes, message):
    with pytest.raises(InputError, match=message):
        as_release_0_3_learnt(HOMES, workbook(HOMES, area=codes), "area", unit="$", base_unit="$")


@pytest.mark.parametrize(("form", "hours"), [("{}:00", 1), ("{} days", 24), ("{} hours", 1)])
def test_stored_durations_suit_a_model_that_learnt_them_as_text(form, hours):
    counts = np.arange(len(HOMES)) % 9 + 2
    training = HOMES.assign(labour=list(map(form.format, counts)))
    new = HOMES.assign(labour=[timedelta(hours=int(hours * one)) for one in counts])
    np.testing.assert_array_equal(as_learnt(training, new, "labour"), counts)


@pytest.mark.parametrize("length", ["W", "Y", "Q-MAR"])
def test_a_frames_period_is_the_day_that_it_starts_on(length):
    periods = pd.period_range("2001-01-01", periods=len(HOMES), freq=length)
    own, days = (read_table(Settings(HOMES.assign(sold=x))) for x in (periods, periods.start_time))
    np.testing.assert_array_equal(own.values["sold"], days.values["sold"])
