"""One study, from training and test rows to plain data."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.core.bowl import Bowl
from analysis.core.scaling import Scaling
from analysis.core.scores import Scores, score
from analysis.core.spectrum import Spectrum, spectrum
from analysis.features.dataset import Dataset, Schema
from analysis.features.sample import Sample
from analysis.features.term_names import term_names
from analysis.models.attempt import Attempt
from analysis.models.contest import Contest, hold_contest
from analysis.models.experiments import EXPERIMENTS, Experiment, on_the_table
from analysis.models.final import Final, train_on_every_row
from analysis.models.formula import Formula
from analysis.models.give_away import with_give_away_settled
from analysis.models.pricer import Pricer
from analysis.models.textbook import standardised
from analysis.settings import Settings
from analysis.study.deciding import Deciding, find_deciding
from analysis.study.drivers import Driver, find_drivers, ranking
from analysis.study.predictions import Predictions
from analysis.study.target import Target
from analysis.study.uncertainty import Difference, compare, independent_units, robust_errors
from analysis.study.weights import Weight, by_column, ranked_weights

if TYPE_CHECKING:
    import pandas as pd

# The most rows on a side for the paper's own code, which is plain and must run in a second or two.
SHOWN_ROWS, MANY_TERMS, SHOWN_ROWS_IF_WIDE = 10_000, 200, 3000
# Those that the paper has a verdict on: a model, the one that it is set against, and the metric.
COMPARISONS = (
    ("log", "scaled", "rmse"),
    ("log", "scaled", "mae"),
    ("log", "scaled", "mape"),
    ("log_smeared", "log", "rmse"),
    ("log_link", "log", "rmse"),
    ("log_link", "log", "mape"),
    ("log_link", "scaled", "rmse"),
    ("grouped", "scaled", "rmse"),
    ("log_grouped", "log", "rmse"),
    ("log_grouped", "log", "mape"),
    ("log_grouped", "grouped", "rmse"),
    ("log_grouped", "grouped", "mape"),
    ("scaled", "baseline", "rmse"),
    ("shaped", "scaled", "rmse"),
    ("shaped", "scaled", "mape"),
    ("best", "baseline", "rmse"),
)


@dataclass(frozen=True)
class Result:
    attempt: Attempt
    train: Scores
    test: Scores


@dataclass(frozen=True, repr=False)
class Study:
    """What both documents rest on. Only `predictions` grows with the number of rows."""

    settings: Settings
    schema: Schema
    train_rows: int
    test_rows: int
    target: Target
    feature_names: list[str]
    bowl: Bowl  # of the training rows, unscaled
    spectra: dict[str, Spectrum]  # see _spectra
    experiments: dict[str, Result]
    cv_rmse: dict[str, float]
    held_out_rows: int  # of the training rows, whose errors set the test rows' intervals
    pricer: Pricer  # the saved model, which has learnt from the test rows too
    best_test: Scores  # of the same recipe, before it saw them
    coverage: float | None  # of test rows by the prediction intervals
    comparisons: dict[tuple[str, str, str], Difference]
    scaled_weights: list[Weight]
    shaped_weights: list[Weight]
    mean_ratios: dict[str, float]  # mean training prediction over mean training target
    drivers: list[Driver]  # of the saved model, largest first
    deciding: Deciding | None
    shown_train: Sample  # some of a large table's rows, to plot and for the paper's shown code
    shown_test: Sample
    load_predictions: Callable[[], pd.DataFrame]

    def __repr__(self) -> str:
        source, rows = self.schema.source, self.train_rows + self.test_rows
        return (
            f"<Study of {self.schema.target.name!r} in {source.file}: {rows:,} rows, "
            f"best model {self.pricer.experiment!r}>"
        )

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """predictions.csv, as a DataFrame."""
        return self.load_predictions()

    @property
    def ranking(self) -> list[str]:
        return ranking(self.drivers)

    @property
    def unit(self) -> str:
        """The target's, as the user gave it or as its cells were written."""
        written = "$" if self.target.is_lantz else self.schema.target.number.unit
        return written if self.settings.unit is None else self.settings.unit

    def is_wrecked(self, *models: str) -> bool:
        """Whether a few test rows decide the RMSE of any of these models."""
        return bool(self.deciding and set(models) & set(self.deciding.models))

    def verdict(self, model: str, against: str, metric: str) -> str | None:
        difference = self.comparisons.get((model, against, metric))
        return difference.verdict if difference else None

    def formula(self, name: str) -> Formula:
        formula = self.experiments[name].attempt.formula
        if formula is None:
            raise ValueError(f"{name} has no model: it {self.experiments[name].attempt.outcome}")
        return formula


def conduct(data: Dataset, progress: Callable[[str], None]) -> tuple[Study, Predictions]:
    contest = hold_contest(data, progress)
    data = with_give_away_settled(data, contest.winner.model)
    final = train_on_every_row(data, contest, progress)
    progress("Scoring every row")
    return _examine(data, contest, final)


def _examine(data: Dataset, contest: Contest, final: Final) -> tuple[Study, Predictions]:
    attempts = contest.attempts
    models = {
        experiment.id: model
        for experiment in on_the_table()
        if (model := attempts[experiment.id].model)
    }
    predictions = Predictions(data, models, final)
    train, test = predictions.train, predictions.test
    schema, bowl, y = data.schema, data.bowl, data.test.y

    errors = None
    if not schema.underdetermined:
        X = data.train.design(schema.terms)
        errors = robust_errors(X, data.train.y - train["scaled"], bowl)
    units = independent_units(data.test, data.settings.split == "ordered")
    drivers = find_drivers(final, data.whole.sample)
    shown = SHOWN_ROWS if len(schema.terms) <= MANY_TERMS else SHOWN_ROWS_IF_WIDE
    logs = [name for name in ("log", "log_smeared", "log_link") if name in models]
    study = Study(
        settings=data.settings,
        schema=schema,
        train_rows=len(data.train),
        test_rows=len(data.test),
        target=Target(np.append(data.train.y, y)),
        feature_names=term_names(schema.terms, schema.features),
        bowl=bowl,
        spectra=_spectra(bowl),
        experiments={
            experiment.id: _result(experiment, attempts[experiment.id], predictions)
            for experiment in EXPERIMENTS
        },
        cv_rmse=contest.cv_rmse,
        held_out_rows=contest.held_out_rows,
        pricer=final.pricer,
        best_test=score(y, test["best"]),
        coverage=final.tested.coverage(y),
        comparisons=_compare(test, units),
        scaled_weights=by_column(ranked_weights(models["scaled"], data, errors), ranking(drivers)),
        shaped_weights=ranked_weights(models["shaped"], data),
        mean_ratios={name: float(train[name].mean() / bowl.y_mean) for name in logs},
        drivers=drivers,
        deciding=find_deciding(data, {name: test[name] for name in (*models, "best")}),
        shown_train=data.train.at_most(shown),
        shown_test=data.test.at_most(shown),
        load_predictions=predictions.frame,
    )
    return study, predictions


def _spectra(bowl: Bowl) -> dict[str, Spectrum]:
    """With "none", "two" or "all" features standardised, and with only half of that done."""
    scalings = {key: Scaling.of(bowl, standardised(bowl, key)) for key in ("none", "two", "all")}
    scalings["centred"] = replace(scalings["all"], spread=scalings["none"].spread)
    scalings["rescaled"] = replace(scalings["all"], centre=scalings["none"].centre)
    return {key: spectrum(scaling.reshape(bowl)) for key, scaling in scalings.items()}


def _result(experiment: Experiment, attempt: Attempt, predictions: Predictions) -> Result:
    if attempt.model is None:
        scores = [Scores(), Scores()]
    elif experiment.own_table:
        parts = map(experiment.own_table, ("train", "test"))
        scores = [score(part.y, attempt.model(part.inputs)) for part in parts]
    else:
        sides = predictions.train, predictions.test
        scores = [score(side["actual"], side[experiment.id]) for side in sides]
    return Result(attempt, *scores)


def _compare(test: dict[str, Array], units: Indices) -> dict[tuple[str, str, str], Difference]:
    found = {
        (model, against, metric): compare(test["actual"], test[model], test[against], metric, units)
        for model, against, metric in COMPARISONS
        if model in test and against in test
    }
    return {key: difference for key, difference in found.items() if difference}
