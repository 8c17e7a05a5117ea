"""The numbers behind the findings, each against a calculation of its own."""

import numpy as np
import pandas as pd
import pytest
from helpers import homes

from analysis import Settings, predict, run_study
from analysis.results.findings import Findings


def ordered(frame, **options):
    return run_study(Settings(frame, split="ordered", **options))


def rows_of(study, split):
    return study.predictions[study.predictions.split == split]


@pytest.fixture(scope="module")
def frame():
    """Errors with a long tail above, so that no interval is symmetric."""
    tail = np.random.default_rng(1).exponential(40_000, 600)
    return homes(600).assign(price=lambda f: f.price + tail)


@pytest.fixture(scope="module")
def study(frame):
    return ordered(frame)


def test_each_row_has_the_saved_models_price_between_its_limits(frame, study):
    rows = study.predictions
    assert ((rows.lower <= rows.best) & (rows.best < rows.upper)).all()
    priced = predict(study.pricer, frame)
    np.testing.assert_allclose(
        rows[["best", "lower", "upper"]], priced[["prediction", "lower", "upper"]]
    )
    test = rows_of(study, "test")
    assert study.coverage == pytest.approx(test.actual.between(test.lower, test.upper).mean())


def test_the_constant_on_the_log_scale_is_the_mean_training_log(study):
    train, test = (np.log1p(rows_of(study, split).actual) for split in ("train", "test"))
    accuracy = 100 - 100 * (abs(test - train.mean()) / test).mean()
    assert study.recipe.constant_on_log_scale == pytest.approx(accuracy, rel=1e-9)


@pytest.mark.parametrize("dear_rows_wider", [True, False])
def test_the_fan_opens_towards_the_noisier_rows(dear_rows_wider):
    random = np.random.default_rng(0)
    x = random.uniform(1, 10, 600)
    noise = random.normal(0, x if dear_rows_wider else 11 - x)
    study = ordered(pd.DataFrame({"x": x, "price": 100 + 20 * x + noise}))
    train = rows_of(study, "train").sort_values("scaled")
    cheap, _, dear = np.array_split((train.actual - train.scaled).to_numpy(), 3)
    narrow, wide = sorted([cheap.std(), dear.std()])
    residuals = study.residuals["scaled"]
    assert residuals.pattern["fan"]
    assert residuals.pattern["dear_rows_wider"] == dear_rows_wider
    assert residuals.widening == pytest.approx(wide / narrow)


@pytest.mark.parametrize(("epochs", "as_good"), [(2, False), (100, True)])
def test_the_safe_rate_is_as_good_only_near_the_lowest_error(epochs, as_good):
    random = np.random.default_rng(0)
    X = random.normal(0, [1, 3], (200, 2))
    price = 100 + X @ [9, 4] + random.normal(size=200)
    study = ordered(pd.DataFrame(X, columns=["a", "b"]).assign(price=price), epochs=epochs)
    train = rows_of(study, "train")
    reached, lowest = (np.linalg.norm(train.actual - train[name]) for name in ("raw_safe", "exact"))
    assert (reached <= 1.01 * lowest) == as_good
    assert Findings.of(study).explosion.safe_rate_as_good == as_good
