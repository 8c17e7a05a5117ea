"""What the paper prints, read back and checked against a calculation of its own."""

import re

import numpy as np
import pandas as pd
import pytest

from analysis import Settings, run_study
from analysis.tutorial import tables
from analysis.typeset.text import amount


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    area, age = random.uniform([40, 0], [200, 50], (300, 2)).round(1).T
    price = 5000 + 30 * area - 70 * age + random.normal(0, 200, 300)
    return pd.DataFrame({"area": area, "age": age, "price": price})


@pytest.fixture(scope="module")
def study(frame):
    return run_study(Settings(frame, split="ordered"))


def value(cell):
    return float(re.sub(r"[\s,\\\u2060]", "", cell).replace("−", "-"))


def test_the_printed_formula_gives_the_models_prices(frame, study):
    rows = [line.split("|")[1:3] for line in tables.formula(study).splitlines()[2:]]
    weights = pd.Series({term.strip().replace("\\", ""): value(weight) for weight, term in rows})
    by_hand = frame.assign(**{"(intercept)": 1})[weights.index] @ weights
    assert weights["age"] < 0 < weights["area"]
    held = by_hand.clip(lower=frame.price[:210].min())
    np.testing.assert_allclose(held[:210], study.predictions.shaped[:210], rtol=1e-3)


@pytest.mark.parametrize(
    ("size", "unit", "text"),
    [
        (-1234.4, "$", "−$1,234"),
        (1234.4, "$", "$1,234"),
        (-12.34, "EUR/MWh", "−12.3\u00a0EUR/MWh"),
        (-0.5, "", "−0.5"),
        (0, "£", "£0"),
    ],
)
def test_an_amount_keeps_its_sign_and_its_unit(size, unit, text):
    assert amount(size, unit) == text


def test_each_cure_has_its_own_condition_number(frame, study):
    X = frame[["area", "age"]][:210]
    treated = X, X - X.mean(), X / X.std(ddof=0), (X - X.mean()) / X.std(ddof=0)
    shown = [value(line.split("|")[4]) for line in tables.cures(study).splitlines()[2:]]
    assert shown == pytest.approx([np.linalg.cond(Z.assign(one=1)) ** 2 for Z in treated], rel=0.01)
