import numpy as np
import pandas as pd
import pytest
from helpers import homes

from analysis import Settings, predict, run_study
from analysis.core.transform import Transform
from analysis.features.inputs import Inputs
from analysis.features.sample import Sample
from analysis.models.formula import Formula
from analysis.models.intervals import calibrate
from analysis.models.model import Model


def covered(frame):
    return frame.actual.between(frame.lower, frame.upper)


def test_nine_in_ten_are_covered_and_the_width_follows_the_price():
    random, rows = np.random.default_rng(0), np.arange(5000)
    predicted = random.uniform(10, 1000, 40_000)
    actual = predicted * random.lognormal(0, 0.2, 40_000)
    held_out = Sample(Inputs(), actual[:5000], rows, rows)
    model = Model(Formula([], np.zeros(0), 0, Transform()), [], 0, np.inf)
    interval = calibrate(held_out, predicted[:5000], model, held_out)
    down, up = interval.reach(predicted, Inputs())
    assert np.mean((-down <= actual - predicted) & (actual - predicted <= up)) == pytest.approx(
        0.9, 0.015
    )
    cheap = predicted < 200
    assert np.mean((actual - predicted <= up)[cheap]) == pytest.approx(0.95, abs=0.025)
    assert np.median(up[cheap]) < np.median(up) / 3
    assert calibrate(held_out[:18], predicted[:18], model, held_out) is None


def test_a_noisy_level_and_each_fifth_are_covered_like_the_rest():
    frame, random = homes(12_000), np.random.default_rng(1)
    frame["town"] = frame.town.where(frame.index % 10 > 0, "Wild")
    frame["price"] += random.normal(0, 1, 12_000) * np.where(
        frame.town == "Wild", 30_000, 1e6 / frame.area
    )
    test = run_study(Settings(frame)).predictions.query("split == 'test'")
    for group in (frame.town[test.row - 1].to_numpy(), pd.qcut(test.best, 5)):
        assert covered(test).groupby(group).mean().between(0.83, 0.96).all()


def test_the_paid_rows_of_a_mostly_free_table_are_covered():
    random = np.random.default_rng(0)
    paid = random.random(12_000) < 0.08
    frame = pd.DataFrame(
        {"plan": np.where(paid, "paid", "free"), "rating": random.uniform(1, 5, 12_000)}
    )
    frame["price"] = paid * random.lognormal(1.5, 0.8, 12_000)
    test = run_study(Settings(frame)).predictions.query("split == 'test' and actual > 0")
    assert 0.83 < covered(test).mean() < 0.97


@pytest.mark.parametrize("power", [1, 1.15])
def test_past_the_range_the_trend_is_followed_and_the_interval_holds_the_truth(power):
    random = np.random.default_rng(0)
    area, new = random.integers(50, 150, 200), np.array([20, 150, 200, 300, 5000])
    frame = pd.DataFrame({"area": area, "price": 3000 * area**power * random.normal(1, 0.02, 200)})
    priced, truth = (
        predict(run_study(Settings(frame)).pricer, pd.DataFrame({"area": new})),
        3000 * new**power,
    )
    assert list(priced.prediction[1:4]) == pytest.approx(truth[1:4], rel=0.12)
    assert ((priced.lower <= truth) & (truth <= priced.upper))[: 5 if power == 1 else 4].all()
    assert (np.diff((priced.upper - priced.lower)[1:]) > 0).all()
    assert (np.diff(priced.prediction) > 0).all() and "held to 347" in priced.note[4]
