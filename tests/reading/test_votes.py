"""Which cells have a say in a column's form."""

import numpy as np
import pandas as pd
import pytest
from helpers import homes

from analysis import InputError, Settings
from analysis.reading.dates import CALENDAR, calendar
from analysis.reading.table import read_new_rows, read_table


def read(save, cells, sep=","):
    frame = pd.DataFrame({"x": cells, "price": range(1000, 1000 + 7 * len(cells), 7)})
    return read_table(Settings(save(frame.to_csv(index=False, sep=sep))))


def test_a_range_counts_as_one_row(save):
    values = read(save, [f"{n} km" for n in range(1, 93)] + ["5-7 mi"] * 8).values["x"]
    np.testing.assert_array_equal(values, [*range(1, 93), *[np.nan] * 8])


def test_a_zero_that_starts_a_range_has_its_say(save):
    with pytest.raises(InputError, match="'0-5' in data row 1 stands beside"):
        read(save, ["0-5"] * 15 + [f"{n}万" for n in range(100, 185)])


def test_the_commonest_unit_is_named_first(save):
    with pytest.raises(InputError, match=r"mixes the units 'km' and 'mi' \('80 mi' in data row 80"):
        read(save, [f"{n} {'km' if n < 80 else 'mi'}" for n in range(1, 101)])


def test_one_cell_does_not_settle_the_decimal_mark_and_two_do(save):
    unclear = [f"{n},125" for n in range(1, 60)]
    with pytest.raises(InputError, match="--decimal"):
        read(save, [*unclear, "2,5"], sep=";")
    assert read(save, [*unclear, "2,5", "3,5"], sep=";").values["x"][0] == 1.125


def test_the_dot_of_rupees_is_no_decimal_point(save):
    assert list(read(save, [f"Rs.{n}" for n in range(500, 540)]).values["x"]) == [*range(500, 540)]


def test_a_bare_number_to_price_is_in_the_unit_of_a_column_of_times(save):
    table = read(save, [f"{n % 5 + 1}h {n}m" for n in range(40)])
    new = read_new_rows(table.columns, Settings(pd.DataFrame({"x": ["1h 10m", "95"]})))
    assert list(new.values["x"]) == [70, 95]


def test_a_date_knows_its_weekday(save):
    days = pd.date_range("1969-12-20", periods=40)
    weekdays = calendar(read(save, days).values["x"])["weekday"]
    assert [CALENDAR["weekday"][at] for at in weekdays] == list(days.day_name())


def test_a_switch_is_no_target():
    with pytest.raises(InputError, match="the target 'sold' holds text"):
        read_table(Settings(homes().assign(sold=[True, False] * 100), "sold"))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["R$ 812 mil", "R$ 1.511.000", "R$ 95 mil"], [812_000, 1_511_000, 95_000]),
        (["1.2 mil", "900k", "2.5 mil"], [1_200_000, 900_000, 2_500_000]),
        (["1.2 mil", "770000", "2.5 mil"], [1_200_000, 770_000, 2_500_000]),
        (["10 EUR", "12 EUR", "Free"], [10, 12, 0]),
    ],
)
def test_a_word_is_read_by_its_company_in_training_and_when_priced_alone(save, cells, numbers):
    table = read(save, cells * 10)
    assert list(table.values["x"][:3]) == numbers
    new = read_new_rows(table.columns, Settings(pd.DataFrame({"x": cells[:1]})))
    assert list(new.values["x"]) == numbers[:1]


def test_one_stray_currency_does_not_turn_metres_into_millions(save):
    cells = [f"{n} m" if n % 2 else str(n) for n in range(10, 110)]
    values = read(save, [*cells, "$5"]).values["x"]
    np.testing.assert_array_equal(values, [*range(10, 110), np.nan])
