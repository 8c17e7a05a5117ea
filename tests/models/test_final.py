"""The saved model: it learns from every row, and no one row or column order moves it."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import answering, homes
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis import InputError, Settings, predict, run_study
from analysis.files.outputs import results
from analysis.files.saved_model import load_pricer

RANDOM = np.random.default_rng


def study_of(frame, **options):
    return run_study(Settings(frame, "price", **options))


def reopened(study, save):
    return load_pricer(save(json.dumps(study.pricer.to_json()), "model.json"))


def test_it_learns_a_level_that_only_the_test_rows_have_but_not_from_a_test_file():
    frame = homes(300)
    frame.loc[280:, "town"] = "Rye"
    frame.loc[280:, "price"] = 150_000 + 1500 * frame.area + 4000 * frame.rooms
    study, rye = study_of(frame, split="ordered"), frame[280:]
    assert list(predict(study.pricer, rye).prediction) == pytest.approx(list(rye.price), rel=0.04)
    assert (study.predictions.best[280:] < rye.price - 60_000).all()
    apart = study_of(frame[:280], test=rye)
    assert (predict(apart.pricer, rye).prediction < rye.price - 60_000).all()


@pytest.mark.parametrize("row", [3, 290])
def test_no_row_has_a_say_in_its_own_price(row):
    frame = homes(300)
    dearer = frame.assign(price=frame.price + 20_000 * (frame.index == row))
    before, after = (study_of(one, split="ordered") for one in (frame, dearer))
    assert after.predictions.best[row] == before.predictions.best[row]
    assert (
        predict(after.pricer, frame).prediction[row] > predict(before.pricer, frame).prediction[row]
    )


def suburbs(rows=600):
    random = RANDOM(0)
    suburb, area = np.arange(rows) % 40, random.uniform(50, 200, rows)
    price = 2000 * area * np.exp(suburb / 15 + random.normal(0, 0.1, rows))
    return pd.DataFrame({"suburb": [f"S{n}x" for n in suburb], "area": area, "price": price})


def test_an_extra_digit_moves_its_suburb_no_more_than_a_dear_sale_would():
    frame = suburbs()

    def suburb_price(factor):
        edited = frame.assign(price=frame.price * np.where(frame.index == 0, factor, 1))
        return predict(study_of(edited, all_rows=True).pricer, frame[::40]).prediction.mean()

    clean, dear, slipped = map(suburb_price, (1, 1.5, 10))
    assert slipped < 1.04 * clean and slipped == pytest.approx(dear, rel=0.015)


@pytest.mark.parametrize("multiplies", [False, True])
def test_taming_large_prices_keeps_the_mean_right(multiplies):
    frame, large = homes(3000), RANDOM(1).random(3000) < 0.05
    base = frame.area**3 if multiplies else frame.price
    frame["price"] = base * (1 + 3 * large) if multiplies else base + 600_000 * large
    priced = predict(study_of(frame).pricer, frame)
    assert priced.prediction.mean() == pytest.approx(frame.price.mean(), rel=0.02)


def test_cheap_rows_are_not_heaped_at_the_lowest_price():
    random = RANDOM(0)
    listed = random.lognormal(7, 1.6, 800)
    frame = pd.DataFrame({"listed": listed, "price": listed * random.uniform(0.4, 0.9, 800)})
    rows = study_of(frame).predictions
    cheap = rows.nsmallest(80, "actual")
    assert rows.best.value_counts().max() < 5
    assert np.median(abs(cheap.best / cheap.actual - 1)) < 0.3


def test_an_unseen_level_is_priced_as_typical_with_a_range_that_spans_the_levels(save):
    frame = suburbs()
    new = pd.DataFrame({"suburb": ["S3x", "S20x", "S36x", "Nowhere"], "area": 100})
    cheap, middle, dear, unseen = predict(reopened(study_of(frame), save), new).itertuples()
    assert unseen.prediction == pytest.approx(middle.prediction, rel=0.15)
    assert unseen.lower < cheap.prediction and dear.prediction < unseen.upper
    assert middle.upper < 1.3 * middle.prediction


def test_the_order_of_the_columns_changes_nothing():
    random = RANDOM(0)
    frame = homes(80).assign(
        upstairs=random.integers(0, 50, 80), word=random.choice([*"abcdef"], 80)
    )
    frame["total"] = frame.area + frame.upstairs
    new = frame.assign(total=frame.total + 9, word="z")
    first, second = (study_of(one) for one in (frame, frame.iloc[:, ::-1]))
    prices = [predict(one.pricer, new)[["prediction", "lower", "upper"]] for one in (first, second)]
    pd.testing.assert_frame_equal(*prices, rtol=1e-9)
    pd.testing.assert_frame_equal(first.predictions, second.predictions, rtol=1e-6)


@pytest.mark.parametrize(("unit", "name"), [("min", "minutes"), ("D", "days")])
def test_two_dates_give_the_time_between_them(save, unit, name):
    random = RANDOM(0)
    start = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 500_000, 400), "min")
    length = random.integers(5, 60, 400)
    price = 3 + length / 2 + random.normal(0, 0.5, 400)
    frame = pd.DataFrame({"end": start + pd.to_timedelta(length, unit), "start": start})
    study = study_of(frame.assign(price=price))
    assert study.best_test.rmse < 0.6
    assert study.shaped_weights[0].name == f"{name} from start to end"
    assert np.std(predict(reopened(study, save), frame).prediction - price) < 0.6


@st.composite
def small_tables(draw):
    random, rows = RANDOM(draw(st.integers(0, 10**6))), draw(st.just(10) | st.integers(10, 70))
    skewed = random.lognormal(7, draw(st.sampled_from([0.3, 2])), rows).round()
    skewed[random.integers(rows)] = draw(st.sampled_from([0, -5, 1e9, np.nan]))
    columns = {
        "size": skewed,
        "kind": random.choice([*"abcdefgh"][: draw(st.integers(1, 8))], rows),
        "order_id": 5000 + random.integers(0, draw(st.integers(3, rows)), rows),
        "product": random.choice([f"{a}{b}" for a in "pqrstu" for b in "vwxyz"], rows),
        "flag": random.random(rows) < draw(st.sampled_from([0.03, 0.5])),
        "day": np.datetime64("2020-01-01") + random.integers(0, 900, rows).astype("m8[D]"),
        "paid": np.datetime64("2021-01-01") + random.integers(0, 900, rows).astype("m8[D]"),
    }
    names = draw(st.sets(st.sampled_from(list(columns)[1:])))
    prices = [
        np.nan_to_num(abs(skewed)).clip(0, 1e5) * random.lognormal(0, 0.5, rows),
        random.normal(0, 50, rows),
        random.pareto(1, rows) * (random.random(rows) < 0.4),
        random.integers(1, 4, rows),
    ]
    chosen = {name: columns[name] for name in ("size", *sorted(names))}
    return pd.DataFrame(chosen).assign(price=draw(st.sampled_from(prices)))


REFUSALS = "same in every", "at least 10", "a split needs", "no column is left"


@settings(max_examples=100)
@given(small_tables(), st.data())
def test_any_small_table_gives_finite_ordered_limits(frame, data):
    options = {
        "seed": data.draw(st.integers(0, 9)),
        "split": data.draw(st.sampled_from(["shuffled", "ordered"])),
        "group": data.draw(st.sampled_from([None, *frame.columns[1:-1]])),
        "zeros": data.draw(st.sampled_from(["real", "unknown"])),
    }
    try:
        study = answering(frame, "price", **options)
    except InputError as refusal:
        assert any(cause in str(refusal) for cause in REFUSALS)
        return
    json.dumps([results(study), study.pricer.to_json()], allow_nan=False)
    saved = predict(study.pricer, frame).rename(columns={"prediction": "best"})
    for rows in (study.predictions, saved):
        assert np.isfinite(rows.best).all()
        limits = rows.dropna(subset=["lower", "upper"])
        assert np.isfinite(limits[["lower", "upper"]].to_numpy(float)).all()
        assert ((limits.lower <= limits.best) & (limits.best <= limits.upper)).all()
    assert saved.lower.notna().all() or len(study.predictions) < 19


def test_an_item_may_have_several_levels_as_an_order_has_lines():
    random = RANDOM(0)
    product = np.minimum(random.geometric(0.05, 300), 60)
    frame = pd.DataFrame({"order_id": random.integers(0, 200, 300), "qty": 1 + product % 3})
    frame["product"] = [f"{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in product]
    study = study_of(frame.assign(price=(20 + product) * random.lognormal(0, 0.2, 300)))
    assert study.schema.screening.item_column == "order_id"
    rows = study.predictions
    assert rows.actual.between(rows.lower, rows.upper).mean() == pytest.approx(0.9, abs=0.05)


def test_a_category_that_the_formula_ignores_is_saved_without_its_rare_levels():
    frame = homes(100).iloc[np.arange(300) // 3]  # each agent asks the same for each home
    frame = frame.assign(agent=["Ash", "Birch", "Cedar"] * 99 + ["Elm", "Fir", "Oak"])
    pricer = study_of(frame).pricer
    assert "agent" not in pricer.formula.columns
    assert pricer.to_json()["features"][-1]["ranked"] == ["Ash", "Birch", "Cedar"]
    note = predict(pricer, frame.tail(1)).note.item()
    assert "agent is unseen or rare in training: priced as Ash" in note
