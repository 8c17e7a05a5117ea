import numpy as np
import pandas as pd
import pytest

from analysis import Settings
from analysis.features.division import divide
from analysis.features.sums import spare_numbers, totals

END, SPAN = np.random.default_rng(0).integers([0, 0], [12, 41], (500, 2)).T


def table_of(**columns):
    price = np.random.default_rng(1).uniform(100, 200, len(END))
    return divide(Settings(pd.DataFrame(columns | {"price": price}), "price")).whole.table


@pytest.mark.parametrize(("origin", "is_start"), [(2010, True), (240, True), (170, False)])
def test_a_start_is_nearly_all_of_its_sum(origin, is_start):
    table = table_of(first=origin + END - SPAN, span=SPAN, last=origin + END)
    assert spare_numbers(table) == ({"first"} if is_start else set())
    assert totals(table) == ([] if is_start else [("last", ["first", "span"])])


def test_a_large_part_that_varies_less_than_its_total_is_no_start():
    assert not spare_numbers(table_of(house=2000 + END, porch=SPAN, both=2000 + END + SPAN))


def test_a_start_is_kept_if_it_fills_the_gaps_of_the_span():
    age = np.where(np.arange(len(SPAN)) % 10, SPAN, np.nan)
    assert not spare_numbers(table_of(built=2010 + END - SPAN, age=age, sold=2010 + END))
