import numpy as np
import pytest
from helpers import homes

from analysis import Settings, run_study
from analysis.features.dataset import prepare
from analysis.features.inputs import Inputs
from analysis.files.outputs import results
from analysis.models.attempt import TrainingRows
from analysis.models.experiments import EXPERIMENTS, Experiment
from analysis.models.shaping.shaped import MULTIPLYING
from analysis.models.textbook import Descent
from analysis.tutorial import descent_plots, tables


@pytest.fixture
def extra_experiment():
    EXPERIMENTS.append(Experiment("scaled_slow", "All scaled, classic rate", Descent("all")))
    yield "scaled_slow"
    EXPERIMENTS.pop()


def test_one_entry_adds_an_experiment_everywhere(extra_experiment):
    study = run_study(Settings(homes()))
    saved = results(study)["experiments"][extra_experiment]
    assert saved["cv_rmse"] == pytest.approx(saved["test"]["rmse"], rel=0.3)
    assert extra_experiment in study.predictions and extra_experiment in tables.results(study)
    lines = descent_plots.losses(study)[0].lines
    assert len({line.get_color() for line in lines}) == len(lines)
    assert any(extra_experiment == line.get_label() for line in lines)


@pytest.fixture
def noisy_powers():
    frame, noise = homes(1500), np.random.default_rng(1).normal(0, 0.5, 1500)
    return TrainingRows.of(prepare(Settings(frame.assign(price=frame.area**2 * np.exp(noise)))))


def test_the_log_models_predictions_total_the_prices(noisy_powers):
    model, sample = MULTIPLYING(noisy_powers).model, noisy_powers.sample
    assert model(sample.inputs).sum() == pytest.approx(sample.y.sum(), rel=0.01)


def test_the_log_model_predicts_nothing_over_the_highest_price():
    random = np.random.default_rng(0)
    a = random.uniform(0, 5, 400)
    frame = homes(400).assign(area=a, rooms=5 - a + random.uniform(0, 1, 400))
    frame["price"] = np.exp(frame.area + frame.rooms + random.normal(0, 0.05, 400))
    rows = TrainingRows.of(prepare(Settings(frame)))
    both_large = rows.sample[:1].inputs | Inputs.of(area=np.array([4.9]), rooms=np.array([4.9]))
    assert MULTIPLYING(rows).model(both_large) == rows.sample.y.max()


def test_cross_validation_scores_each_model_with_the_guards_it_has():
    frame = homes()
    frame.loc[5, "area"] = 12_000
    rmse = run_study(Settings(frame, split="ordered")).cv_rmse
    assert rmse["scaled"] > 10 * rmse["baseline"] and rmse["shaped"] < rmse["baseline"]
