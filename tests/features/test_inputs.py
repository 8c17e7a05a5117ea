"""The one encoding: what a column's attributes hold, in any of its rows."""

import numpy as np
import pandas as pd
from helpers import homes

from analysis import Settings
from analysis.features.dataset import prepare
from analysis.features.encoding import hold, narrow


def whole(frame):
    return prepare(Settings(frame, "price")).whole


def test_a_level_follows_its_rank_when_that_is_changed():
    towns = ["Cork"] * 60 + ["Ayr"] * 30 + ["Bath"] * 4 + ["Rye"] * 3 + ["Wick"] * 3
    data = whole(homes(100).assign(town=towns))
    labels, inputs = data.features[-1].labels, data.sample.inputs[[0, 60, 90]]
    assert list(inputs.categories["town"].rank) == [0, 1, 2]
    assert [labels[code] for code in inputs.read("town", "level")] == ["Cork", "Ayr", "(other)"]
    changed = inputs.changed("town", rank=np.array([5, 0, 1]))
    assert [labels[code] for code in changed.read("town", "level")] == ["(other)", "Cork", "Ayr"]


def test_a_date_keeps_its_calendar_in_a_selection_and_when_it_is_held_to_a_range():
    sold = pd.date_range("2024-03-01 09:00", periods=100, freq="D")  # from a Friday
    data = whole(homes(100).assign(sold=sold))
    inputs = data.sample.inputs
    last = hold(narrow(data.features, inputs[:10], np.ones(10)), inputs)[[99]].numbers["sold"]
    assert last.values[0] == inputs.numbers["sold"].values[9]
    assert (last.month[0], last.weekday[0], last.hour[0]) == (5, 5, 9)  # a Saturday in June
