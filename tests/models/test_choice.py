"""The choices that training makes: a safe rate, and the errors that set the intervals."""

import numpy as np
import pytest
from helpers import homes

from analysis import Settings, run_study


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
