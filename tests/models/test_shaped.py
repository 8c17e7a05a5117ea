import json

import numpy as np
import pandas as pd
import pytest
from helpers import homes

from analysis import InputError, Settings, predict, run_study
from analysis.features.dataset import prepare
from analysis.features.inputs import Inputs
from analysis.features.parts import Axis, Part, curve
from analysis.files.saved_model import load_pricer
from analysis.models.shaping.workbench import Workbench

RANDOM = np.random.default_rng


def study_of(frame, **options):
    return run_study(Settings(frame, "price", **options))


def found(study):
    return [weight.name for weight in study.shaped_weights if weight.found]


def test_a_grid_interpolates_and_its_totals_are_the_transpose():
    axes = [Axis("a", "curve", 3, [0, 1, 3]), Axis("b", "curve", 2, [0, 10])]
    inputs = Inputs.of(a=np.array([0, 2.0, 9]), b=np.array([10, 5.0, 0]))
    weights = np.array([0, 1, 10, 11, 30, 31.0])
    assert list(Part(axes, list(weights))(inputs)) == [1, 20.5, 30]
    touches, values = axes[0].touches(inputs) * axes[1].touches(inputs), np.array([2, -1, 5.0])
    assert touches.totals(values) @ weights == pytest.approx(values @ touches.times(weights))


def test_on_insurance_it_is_a_dozen_terms_with_the_smokers_step(insurance):
    weights = {weight.name: weight.weight for weight in insurance.shaped_weights}
    assert weights["[smoker = yes] × [bmi ≥ 30]"] == pytest.approx(15_000, rel=0.2)
    assert len(weights) <= 12 and insurance.pricer.experiment == "shaped"


def test_it_finds_a_planted_step_and_adds_nothing_to_a_linear_table():
    frame = homes(1500)
    assert found(study_of(frame)) == []
    frame["price"] += 90_000 * ((frame.area >= 137) & (frame.town == "Cork"))
    weights = {weight.name: weight.weight for weight in study_of(frame).shaped_weights}
    assert weights["[town = Cork] × [area ≥ 137]"] == pytest.approx(90_000, rel=0.05)


def test_a_power_law_is_recovered_with_the_log_link():
    frame, noise = homes(1500), RANDOM(1).normal(0, 0.03, 1500)
    study = study_of(frame.assign(price=frame.area**2.5 * np.exp(frame.rooms / 2 + noise)))
    assert study.formula("shaped").link == "log"
    assert study.experiments["shaped"].test.mape < 2.7  # the noise alone gives 2.4


def test_a_curve_and_a_map_are_learnt_almost_to_the_noise():
    x, north, east = RANDOM(0).uniform(0, 6, (3, 8000))
    price = (
        100 + 9 * np.sin(x) + 9 * np.sin(2 * north) * np.cos(2 * east) + RANDOM(1).normal(size=8000)
    )
    study = study_of(pd.DataFrame({"x": x, "north": north, "east": east, "price": price}))
    assert {"a curve in x", "a grid over east and north"} <= set(found(study))
    assert study.best_test.rmse < 1.35


def test_a_rare_level_has_a_shrunken_effect_and_is_saved_unnamed(tmp_path):
    random = RANDOM(0)
    street = np.append(np.arange(900) % 150, [150] * 3)
    effect = np.append(random.normal(0, 20_000, 150), 60_000)
    frame = homes(903).assign(
        town=[f"Road{'abcdefghijklmnop'[n % 16] * (1 + n // 16)}" for n in street]
    )
    frame.loc[street == 150, "town"] = "Zebediah"
    frame["price"] = 200_000 + 1000 * frame.area + effect[street] + random.normal(0, 15_000, 903)
    study = study_of(frame, test=frame.head(50))
    saved = tmp_path / "model.json"
    saved.write_text(json.dumps(study.pricer.to_json()))
    new = pd.DataFrame({"area": 100, "rooms": 2, "town": ["zebediah", "Nowhere"]})
    priced = predict(load_pricer(saved), new)
    own = (frame.price - 200_000 - 1000 * frame.area)[street == 150].mean()
    assert 0.6 * own < priced.prediction[0] - priced.prediction[1] < own
    assert list(priced.note.str.contains("unseen")) == [False, True]
    assert "zebediah" not in saved.read_text().lower()


def listings(rows=600):
    random = RANDOM(0)
    model = random.choice(["City", "Summit", "Grand"], rows)
    extras = random.choice(["red", "blue", "auto", "clean", "tidy", "quick", "sale"], (rows, 4))
    titles = [
        f"{one}, {' '.join(own)} ref{n}x"
        for n, (one, own) in enumerate(zip(model, extras, strict=True))
    ]
    titles[:3] = [f"{title} call Zebediah zq@mail.example" for title in titles[:3]]
    price = pd.Series(model).map({"City": 1e4, "Summit": 5e4, "Grand": 3e4})
    return pd.DataFrame(
        {
            "title": titles,
            "year": random.integers(2010, 2020, rows),
            "price": price * random.lognormal(0, 0.05, rows),
        }
    )


@pytest.mark.parametrize("columns", [["title", "year", "price"], ["title", "price"]])
def test_common_words_are_used_and_rare_ones_are_never_saved(columns):
    study = study_of(listings()[columns])
    assert study.best_test.mape < 6
    assert "zebediah" not in json.dumps(study.pricer.to_json()).lower()
    priced = predict(study.pricer, pd.DataFrame({"title": ["a SUMMIT!", ""], "year": 2015}))
    assert priced.prediction[0] == pytest.approx(5e4, rel=0.1)


def test_a_dates_weekday_and_month_count_even_in_the_future():
    days = pd.Series(pd.date_range("2020-01-01", periods=1100))
    price = (
        100
        + 30 * (days.dt.day_of_week == 5)
        + 20 * (days.dt.month == 3)
        + RANDOM(0).normal(size=1100)
    )
    study = study_of(pd.DataFrame({"day": days, "price": price}))
    new = pd.DataFrame(
        {"day": ["2023-02-10", "2023-02-11", "2023-03-10"]}
    )  # Friday, Saturday, Friday
    assert list(predict(study.pricer, new).prediction) == pytest.approx([100, 130, 120], abs=2)


def test_the_metric_chooses_the_model():
    frame = homes(1500).assign(price=lambda f: f.price * RANDOM(2).lognormal(0, 0.8, 1500))
    by_rmse, by_mape = (study_of(frame, metric=name).best_test for name in ("rmse", "mape"))
    assert by_mape.mape < 0.7 * by_rmse.mape and by_rmse.rmse < by_mape.rmse
    with pytest.raises(InputError, match="--metric mae"):
        study_of(frame.assign(price=frame.price.where(frame.rooms > 2, 0)), metric="mape")


def test_many_levels_are_never_one_hot_encoded():
    frame = homes(6000).assign(
        town=[f"t{'x' * (n % 30)}{'y' * (n % 600 // 30)}" for n in range(6000)]
    )
    assert len(study_of(frame).schema.terms) <= 43


def test_twin_columns_and_wild_rows_do_not_send_a_grid_flying():
    random = RANDOM(0)
    x = random.uniform(3, 9, 4000)
    noise = random.normal(0, 0.05, 4000) + random.exponential(1, 4000) * (
        random.random(4000) < 0.05
    )
    frame = pd.DataFrame(
        {"x": x, "y": x + random.normal(0, 0.02, 4000), "price": np.sin(x) + noise}
    )
    sample = prepare(Settings(frame)).train
    bench = Workbench(sample, sample.y, np.ones(len(sample)))
    axes = [curve(name, np.sort(own.values), 7) for name, own in sample.inputs.numbers.items()]
    bench.blocks.append(bench.block(axes))
    bench.sweep(3)
    bench.cap = 0.01  # the tamed residuals no longer add up to zero
    before = np.abs(bench.residual).mean()
    for _ in range(10):
        bench.refit(bench.blocks[0], bench.noise)
    assert np.abs(bench.residual).mean() < 1.05 * before
