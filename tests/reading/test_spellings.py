"""Spellings that look like others: a ledger's CR, a second mark of currency, Excel's months."""

import pandas as pd
import pytest
from helpers import homes

from analysis import InputError, Settings
from analysis.reading.dates import as_date
from analysis.reading.table import read_table

PRICES = homes(100).price.round().astype(int)


def with_prices(first, rows, rest):
    forms = [first] * rows + [rest] * (100 - rows)
    prices = [form.format(price) for form, price in zip(forms, PRICES, strict=True)]
    return read_table(Settings(homes(100).assign(price=prices)))


def test_a_ledgers_credit_is_not_multiplied_out_as_crore():
    with pytest.raises(InputError, match="stands beside"):
        with_prices("{} CR", 40, "{} DR")


def test_a_code_after_a_dollar_sign_can_make_another_currency():
    assert list(with_prices("${} USD", 40, "${}").y) == list(PRICES)
    assert list(with_prices("${} CAD", 10, "${}").y) == list(PRICES[10:])
    with pytest.raises(InputError, match="mixes currencies"):
        with_prices("${} CAD", 11, "${}")


def test_a_remark_on_every_price_is_no_unit():
    assert with_prices("", 0, "${} negotiable").target.number.unit == "$"


@pytest.mark.parametrize(
    ("form", "start", "step"),
    [("%d.%m.%Y г.", "2023", "D"), ("%d.%m.%Y r.", "2023", "D"), ("%b-%y", "1995", "MS")],
)
def test_dates_with_a_word_for_year_and_excels_months(form, start, step):
    days = pd.date_range(start, periods=100, freq=step)
    years = read_table(Settings(homes(100).assign(sold=days.strftime(form)))).values["sold"]
    assert list(map(as_date, years)) == list(days.strftime("%Y-%m-%d"))


@pytest.mark.parametrize(
    "cells",
    [
        pd.date_range("2023", periods=365, freq="D").strftime("%b-%d"),
        pd.date_range("2023-03", periods=14, freq="D").strftime("%b-%d"),
        pd.date_range("2023-03", periods=8, freq="7D").strftime("%b-%d"),
        ["MAR-01", "SEP-02", "DEC-05", "ABC-03"],
    ],
)
def test_days_and_codes_are_no_months_and_years(cells):
    frame = homes(400).assign(sold=[cells[row % len(cells)] for row in range(400)])
    assert read_table(Settings(frame)).columns[-1].role != "date"
