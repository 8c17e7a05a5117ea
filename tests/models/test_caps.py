"""Where a table has more than a cap allows, what matters is kept, whatever its name or place."""

from string import ascii_lowercase

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from analysis import Settings
from analysis.core.transform import Transform
from analysis.features.dataset import prepare
from analysis.features.encoding import made_up
from analysis.features.words import common_words
from analysis.models.formula import Formula
from analysis.models.intervals import SIZE_COLUMNS, calibrate
from analysis.models.model import Model
from analysis.models.shaping.candidates import MOST_TERMS, leading
from analysis.models.shaping.steps import find_step
from analysis.models.shaping.workbench import Workbench
from analysis.models.usual import TRIED_DRIVERS, find_usual
from analysis.reading.cells import Cells
from analysis.reading.table import HINTING_LEVELS, read_table, read_test_table

ROWS = 1500


@pytest.fixture
def random():
    return np.random.default_rng(0)


def idle(cells):
    """Columns that say nothing, and whose names come first."""
    return pd.DataFrame(cells).add_prefix("a")


def both_ways(frame):
    """The table, encoded with its columns in this order and in the opposite one."""
    return [prepare(Settings(table, "price")).whole for table in (frame, frame.iloc[:, ::-1])]


def linear_model(whole, weight_of):
    weights = np.array([weight_of(term[0].column) for term in whole.terms])
    return Model(Formula(whole.terms, weights, 0, Transform()), whole.features, None, np.inf)


@pytest.mark.parametrize("kind", ["number", "category", "blank"])
def test_the_column_that_sets_the_noise_sets_the_ranges(random, kind):
    noisy = random.random(ROWS) < 0.3
    zone = {
        "number": noisy + random.random(ROWS),
        "category": np.where(noisy, "wild", "calm"),
        "blank": np.where(noisy, np.nan, random.random(ROWS)),
    }[kind]
    price = 1000 + random.normal(0, np.where(noisy, 50, 10))
    frame = idle(random.random((ROWS, SIZE_COLUMNS + 10))).assign(zone=zone, price=price)
    predicted, widths = np.full(ROWS, 1000.0), []
    for whole in both_ways(frame):
        model, sample = linear_model(whole, lambda name: 0.0), whole.sample
        interval = calibrate(sample, predicted, model, sample)
        widths.append(sum(interval.reach(predicted, sample.inputs)))
    assert widths[0][noisy].mean() > 3 * widths[0][~noisy].mean()
    np.testing.assert_allclose(*widths)


def test_the_usual_item_is_brought_to_the_median_by_the_strongest_driver(random):
    # The commonest zone is the dearest, and yet most rows are elsewhere.
    zone = random.choice(["dear", "east", "north", "west"], ROWS, p=[0.34, 0.22, 0.22, 0.22])
    price = np.where(zone == "dear", 2000, 1000) + random.normal(0, 10, ROWS)
    frame = idle(random.random((ROWS, TRIED_DRIVERS + 10))).assign(zone=zone, price=price)
    found = []
    for whole in both_ways(frame):
        model = linear_model(whole, lambda name: -1000.0 if name == "zone" else 0.01)
        model = Model(model.formula.times(1, plus=2000), model.features, None, np.inf)
        found.append(find_usual(model, {name: [] for name in model.formula.columns}, whole.sample))
        assert model(made_up(model.features, 1, found[-1])) == pytest.approx([1000], abs=5)
    assert found[0] == found[1]


def test_many_idle_categories_crowd_out_no_column_that_matters(random):
    frame = idle(random.choice(["x", "y"], (ROWS, MOST_TERMS + 10)))
    size, zone = random.random(ROWS), random.choice(["east", "west"], ROWS)
    price = 1000 + 100 * size + 50 * (zone == "east") + random.normal(0, 20, ROWS)
    kept = [
        {feature.name for feature in leading(whole.features, whole.sample)}
        for whole in both_ways(frame.assign(size=size, zone=zone, price=price))
    ]
    assert {"size", "zone"} <= kept[0]
    assert kept[0] == kept[1]


def test_a_step_is_looked_for_in_the_commonest_levels(random):
    # The first category leaves room for only two of the second's levels.
    kind = random.choice(list("abcdef"), ROWS)
    zone = random.choice(["east", "north", "west"], ROWS, p=[0.3, 0.3, 0.4])
    size = random.uniform(0, 100, ROWS)
    price = 1000 + 100 * ((zone == "west") & (size >= 50)) + random.normal(0, 5, ROWS)
    frame = pd.DataFrame({"kind": kind, "zone": zone, "size": size, "price": price})
    whole = prepare(Settings(frame, "price")).whole
    bench = Workbench(whole.sample, whole.sample.y, np.ones(ROWS))
    bench.set_terms(whole.terms)
    switch, step = find_step(bench, whole.features)[0]
    assert np.array_equal(switch(whole.sample.inputs), zone == "west")
    assert step.column == "size"


def test_words_are_learnt_from_the_commonest_texts(monkeypatch):
    monkeypatch.setattr("analysis.features.words._LEARNING_TEXTS", 20)
    rare = [f"plain flat {n}" for n in range(20)]
    common = [f"sea view {n}" for n in range(10)] * 5
    assert common_words(Cells(pa.chunked_array([rare + common])))[:2] == ["sea", "view"]


def test_the_commonest_levels_tell_a_test_files_encoding(save):
    rare = [f"Ayr{a}{b}" for a in ascii_lowercase for b in ascii_lowercase]
    towns = rare[: HINTING_LEVELS + 10] * 5 + ["津"] * 50
    frame = pd.DataFrame({"town": towns, "price": np.arange(len(towns)) % 97 + 100})
    settings = Settings(save(frame))
    test = save("town,price\n津,100\n津,120\n".encode("cp932"), "test.csv")
    table = read_test_table(test, read_table(settings), settings)
    assert table.values["town"].labels == ["津"]
