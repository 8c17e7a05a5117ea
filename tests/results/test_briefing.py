"""What the brief says about the saved model, against tables whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from analysis.results.tutorial.drivers import contrasts, weakest
from helpers import homes

from analysis import Settings, predict, run_study


def shuffled_moves(study, frame):
    """How far the saved model's prices move when each column is shuffled, the slow way."""
    before = predict(study.pricer, frame).prediction.to_numpy()
    order = np.random.default_rng(1).permutation(len(frame))
    moves = {}
    for driver in study.brief.drivers[:12]:
        shuffled = frame.assign(**{driver.column: frame[driver.column].to_numpy()[order]})
        moves[driver.column] = np.abs(predict(study.pricer, shuffled).prediction - before).mean()
    return moves


def test_drivers_match_shuffling_where_terms_cancel():
    frame = homes(1500)
    noise = np.random.default_rng(2).normal(size=(2, len(frame)))
    frame = frame.assign(twin=frame.area + noise[0], idle=noise[1])
    study = run_study(Settings(frame, target="price"))
    moves = shuffled_moves(study, frame)
    for driver in study.brief.drivers:
        assert driver.importance == pytest.approx(moves[driver.column], rel=0.1, abs=1)
    assert study.brief.drivers[0].column == "area"
    assert "idle" not in study.brief.leading


def test_on_ames_quality_outranks_bathrooms_as_shuffling_says(reference):
    frame = pd.read_csv(reference / "tables/ames.csv")
    study = run_study(Settings(frame, target="SalePrice"))
    importance = {driver.column: driver.importance for driver in study.brief.drivers}
    assert importance["Overall Qual"] > 3 * importance["Full Bath"]
    for column, move in shuffled_moves(study, frame).items():
        assert importance[column] == pytest.approx(move, rel=0.15)


def test_each_sentence_has_the_true_direction_and_size():
    study = run_study(Settings(homes(3000).assign(price=lambda f: f.price - 14_000 * f.rooms)))
    area, rooms, town = contrasts(study)
    assert (area.column, area.shape) == ("area", "rises")
    assert area.size == pytest.approx(1500 * (float(area.second) - float(area.first)), rel=0.02)
    assert (rooms.shape, rooms.first, rooms.second) == ("falls", "1", "5")
    assert rooms.size == pytest.approx(40_000, rel=0.05)
    assert (town.second, town.size) == ("Bath", pytest.approx(20_000, rel=0.06))


def test_a_model_that_multiplies_speaks_in_percent():
    frame, noise = homes(3000), np.random.default_rng(3).normal(0, 0.05, 3000)
    frame["price"] = np.exp(10 + 0.02 * frame.area + np.log(1.5) * (frame.town == "Bath") + noise)
    study = run_study(Settings(frame))
    assert study.pricer.formula.multiplies
    assert contrasts(study)[1].size == pytest.approx(0.5, abs=0.03)


def test_a_hump_is_not_called_a_rise():
    frame = homes(2000).assign(price=lambda f: f.price - 1500 * f.area - 30 * (f.area - 120) ** 2)
    area = contrasts(run_study(Settings(frame)))[0]
    assert area.shape == "uneven"
    assert float(area.second) == pytest.approx(120, abs=10)


def test_columns_that_only_move_together_are_described_together():
    random = np.random.default_rng(0)
    east = random.uniform(0, 10, 4000)
    north = east + random.normal(0, 1, 4000)
    price = 100 + 40 * np.sin(east) * np.cos(north) + random.normal(0, 2, 4000)
    study = run_study(Settings(pd.DataFrame({"east": east, "north": north, "price": price})))
    [pair] = contrasts(study)
    assert (pair.shape, {pair.first, pair.second}) == ("pair", {"east", "north"})
    assert pair.size == pytest.approx(np.ptp(np.quantile(price, [0.1, 0.9])), rel=0.1)
    assert np.isnan(study.brief.pair_map.added[0, -1])  # no row is far east and far south


def test_segments_are_the_test_rows_own_errors(insurance):
    rows = insurance.predictions.query("split == 'test'")
    table = pd.read_csv(Settings().files()["data"])
    smokers = rows[table.smoker.to_numpy()[rows.row - 1] == "yes"]
    [found] = [one.accuracy for one in insurance.brief.segments if one.level == "yes"]
    errors = smokers.best - smokers.actual
    assert (found.rows, found.mae) == (len(smokers), pytest.approx(errors.abs().mean()))
    assert found.bias == pytest.approx(100 * errors.mean() / smokers.actual.mean())
    assert found.coverage == smokers.actual.between(smokers.lower, smokers.upper).mean()
    bands = [one.accuracy.rows for one in insurance.brief.segments if one.column is None]
    assert sum(bands) == len(rows)


def test_a_group_is_named_only_if_its_fault_is_beyond_chance():
    frame = homes(2000)
    late_in_cork = (frame.index >= 1400) & (frame.town == "Cork")
    dearer = frame.assign(price=frame.price * np.where(late_in_cork, 1.1, 1))
    worst = weakest(run_study(Settings(dearer, split="ordered")))[0]
    assert worst.level == "Cork"
    assert {"too_low", "uncovered"} <= set(worst.faults)
    for seed in range(3):
        segments = run_study(Settings(homes(1000, seed))).brief.segments
        assert [one for one in segments if set(one.faults) - {"noisy"}] == []


@pytest.mark.parametrize("rows", [300, 12_000])
def test_mispriced_rows_are_found_wherever_they_fall(rows):
    frame, planted = homes(rows), [5, 77, 150, 299]
    true_prices = frame.price.copy()
    frame.loc[planted, "price"] += 70_000
    frame.loc[[10, 200], "price"] -= 60_000
    found = run_study(Settings(frame)).brief.surprises
    assert sorted(one.row - 1 for one in found.dear) == planted
    assert sorted(one.row - 1 for one in found.cheap[:2]) == [10, 200]
    for one in found.dear:
        assert one.predicted == pytest.approx(true_prices[one.row - 1], abs=30_000)
        assert one.inputs["town"] == frame.town[one.row - 1]


def test_an_effect_that_depends_on_another_column_says_so_and_matches_predict(insurance):
    table = pd.read_csv(Settings().files()["data"])
    train = table.iloc[insurance.predictions.query("split == 'train'").row - 1]
    bmi = contrasts(insurance)[2]
    low, high = (
        predict(insurance.pricer, train.assign(bmi=float(end))).prediction
        for end in (bmi.first, bmi.second)
    )
    by_smoker = (high - low).groupby(train.smoker).mean()
    assert bmi.size == pytest.approx((high - low).mean(), rel=0.01)
    assert bmi.varies.partner == "smoker"
    assert [bmi.varies.low, bmi.varies.high] == pytest.approx(list(by_smoker), rel=0.02)


def test_a_row_to_look_at_shows_its_text_as_typed():
    frame = homes(300)
    frame.loc[7, ["town", "price"]] = "Little Nowhere", frame.price[7] + 90_000
    first = run_study(Settings(frame)).brief.surprises.dear[0]
    assert (first.row, first.inputs["town"]) == (8, "Little Nowhere")
