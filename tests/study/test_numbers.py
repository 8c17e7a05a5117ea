"""The numbers behind the findings, each against a calculation of its own."""

import numpy as np
import pandas as pd
import pytest
from helpers import homes

from analysis import Settings, run_study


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


def test_each_row_has_its_price_between_its_limits(study):
    rows = study.predictions
    assert ((rows.lower <= rows.best) & (rows.best < rows.upper)).all()
    test = rows_of(study, "test")
    assert study.coverage == pytest.approx(test.actual.between(test.lower, test.upper).mean())


def test_the_constant_on_the_log_scale_is_the_mean_training_log(study):
    train, test = (np.log1p(rows_of(study, split).actual) for split in ("train", "test"))
    accuracy = 100 - 100 * (abs(test - train.mean()) / test).mean()
    assert study.recipe.constant_on_log_scale == pytest.approx(accuracy, rel=1e-9)


def test_the_groups_figures_are_those_of_the_smokers(insurance):
    test = rows_of(insurance, "test")
    smokes = pd.read_csv(insurance.settings.data).smoker.eq("yes").to_numpy()[test.row - 1]
    squares, group = (test.log - test.actual) ** 2, insurance.group
    assert (group.feature, group.value) == ("[smoker = yes]", 1)
    assert group.share_of_rows == pytest.approx(smokes.mean())
    assert group.share_of_error == pytest.approx(squares[smokes].sum() / squares.sum())
    assert group.highest_quote == pytest.approx(81_083, abs=1)
    assert group.multiples[0] > group.factor > group.multiples[1]
    scores = [insurance.experiments[name].test for name in ("grouped", "log_grouped")]
    assert [(round(one.rmse, 2), round(one.mape, 1)) for one in scores] == [
        (4841.23, 26.2),
        (5056.73, 18.9),
    ]


def test_the_group_is_the_same_rows_whichever_level_comes_first(insurance):
    renamed = pd.read_csv(insurance.settings.data).replace({"smoker": {"yes": "always"}})
    group = run_study(Settings(renamed, "charges")).group
    assert (group.feature, group.value) == ("[smoker = no]", 0)
    assert group.factor > 4 and group.share_of_error > 0.6


def test_centring_and_rescaling_are_measured_apart(insurance):
    spectra = [insurance.spectra[key] for key in ("none", "centred", "rescaled", "all")]
    assert [round(one.lambda_max, 1) for one in spectra] == [2602.4, 193.0, 38.1, 1.6]
    assert [round(one.condition) for one in spectra] == [95_262, 3171, 1384, 5]
