"""The choices that training makes: a safe rate, and the errors that set the intervals."""

import numpy as np
import pandas as pd
import pytest
from helpers import homes
from reader import prose

from analysis import InputError, Settings, predict, run_study


def test_the_safe_rate_is_half_the_stability_limit():
    frame = homes()[["area", "rooms", "price"]]
    study = run_study(Settings(frame, split="ordered"))
    X = frame[["area", "rooms"]][:140]
    for name, Z in {"raw_safe": X, "scaled": (X - X.mean()) / X.std(ddof=0)}.items():
        design = Z.assign(one=1).to_numpy()
        limit = 2 / np.linalg.eigvalsh(design.T @ design / len(design)).max()
        assert study.experiments[name].attempt.learning_rate == pytest.approx(limit / 2)


def test_the_intervals_are_as_wide_as_the_chosen_models_own_errors():
    frame = homes(1500)  # its noise is normal, with a standard deviation of 8,000
    frame["price"] += 200_000 * ((frame.area >= 137) & (frame.town == "Cork"))
    study = run_study(Settings(frame, split="ordered"))
    rows = study.predictions
    assert study.pricer.experiment == "shaped"
    assert (rows.actual - rows.scaled).std() > 4 * 8000
    assert (rows.upper - rows.lower).median() == pytest.approx(2 * 1.645 * 8000, rel=0.15)


LONG_TAIL = np.array([1, 2, 3, 4, 5, 6, 8, 12, 20, 50, 100, 200.0])


def line_with_misses(size):
    """price = 2x, give or take this share of the prices' spread."""
    misses = size * (2 * LONG_TAIL).std() * np.resize([1, -1], len(LONG_TAIL))
    return run_study(Settings(pd.DataFrame({"x": LONG_TAIL, "price": 2 * LONG_TAIL + misses})))


def test_a_textbook_model_that_fits_exactly_is_saved_and_holds_far_out():
    pricer, x = line_with_misses(1e-5).pricer, np.array([7, 200, 5000])
    assert pricer.experiment == "scaled"
    assert list(predict(pricer, pd.DataFrame({"x": x})).prediction) == pytest.approx(2 * x, 1e-3)


def test_a_near_fit_keeps_its_guards_and_believes_a_wild_value_that_its_price_bears_out():
    pricer = line_with_misses(2e-3).pricer
    prices = predict(pricer, pd.DataFrame({"x": [100, 200, 5000]})).prediction
    assert list(prices) == pytest.approx([200, 400, 2 * (200 + 2 * 199)], rel=0.02)


def with_commission(spread):
    """A rate that varies by town, which no arithmetic on the numbers shows."""
    frame = homes(400)
    rate = frame.town.map({"Ayr": 0.01, "Bath": 0.02, "Cork": 0.03})
    luck = np.random.default_rng(1).lognormal(0, spread, 400)
    return frame.assign(commission=frame.price * rate * luck, area=frame.area.round(-2))


def test_a_nearly_perfect_model_that_a_number_leads_is_a_question():
    frame = with_commission(0.01)
    with pytest.raises(InputError, match=r"--drop commission.*--keep commission$"):
        run_study(Settings(frame))
    assert run_study(Settings(frame, drop="commission")).schema.screening.leaks == []
    kept = run_study(Settings(frame, keep="commission"))
    assert "commission all but reproduces the target" in prose(kept, "brief.qmd")
    assert run_study(Settings(with_commission(0.03))).schema.screening.leaks == []


@pytest.mark.parametrize(
    "price",
    [
        lambda f: 30 + 2 * f.area + 40 * f.rooms,  # a tariff, whose inputs share nothing
        lambda f: f.town.map({"Ayr": 10, "Bath": 400, "Cork": 900}) + f.area / 10,  # a price list
    ],
)
def test_a_perfect_model_of_a_formula_is_no_question(price):
    study = run_study(Settings(homes(400).assign(price=price)))
    assert study.brief.is_exact and study.schema.screening.leaks == []


def test_a_line_total_gives_the_unit_price_away_though_nothing_else_predicts_it():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"qty": random.integers(1, 9, 400), "off": random.integers(0, 4, 400)})
    frame["price"] = random.uniform(10, 90, 400).round(2)
    with pytest.raises(InputError, match="--drop total"):
        run_study(Settings(frame.assign(total=frame.qty * frame.price * (1 - frame.off / 10))))
