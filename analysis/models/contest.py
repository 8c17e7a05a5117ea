"""Train every experiment on a dataset's training rows, and choose the best."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from analysis.errors import InputError
from analysis.features.dataset import Dataset
from analysis.features.sample import Sample
from analysis.models.attempt import Attempt, Trainer, TrainingRows
from analysis.models.cross_validation import HeldOut, cross_validate
from analysis.models.experiments import EXPERIMENTS, on_the_table
from analysis.models.formula import Formula
from analysis.models.intervals import calibrate
from analysis.models.model import FURTHEST_REACH
from analysis.models.pricer import Pricer

# The model that no single row can move far, and then a converged descent.
_FIRST_AMONG_EQUALS = ("shaped", "scaled")
# In standard errors. Only a clear gap passes over the first among equals.
CLEARLY, PROBABLY = 2.0, 1.0
EXACT = 1e-3  # of the prices' spread. No larger miss comes of rounding them, as to the cent


@dataclass(frozen=True)
class Contest:
    attempts: dict[str, Attempt]
    cv_rmse: dict[str, float]  # of each experiment that has a model
    held_out_rows: int
    winning_way: Trainer
    winner: Pricer  # as it is scored: it has never seen a test row


def hold_contest(data: Dataset, progress: Callable[[str], None]) -> Contest:
    schema, rows, metric = data.schema, TrainingRows.of(data), data.settings.metric
    if metric == "mape" and not data.whole.sample.y.all():
        raise InputError(
            f"MAPE divides by the price, and {schema.target.name!r} has zeros; use --metric mae"
        )
    progress(f"Learning {schema.target.name!r} from {len(data.train):,} rows")
    held_out = cross_validate(
        rows, [way for experiment in on_the_table() for way in experiment.ways], progress
    )

    progress("Training every experiment")
    way_of = {
        experiment.id: min(
            held_out.finalists(experiment.ways, metric, PROBABLY),
            key=lambda way: held_out.error(way, metric),
        )
        for experiment in EXPERIMENTS
    }
    attempts = {name: rows.run(way) for name, way in way_of.items()}
    models = {
        experiment.id: trained
        for experiment in on_the_table()
        if (trained := attempts[experiment.id].model)
    }
    finished = [name for name in models if attempts[name].may_win]
    # `finalists` keeps the order that it is given, so the first of them is the one preferred.
    name_of = {way_of[name]: name for name in (*_FIRST_AMONG_EQUALS, *finished)}
    leader = held_out.finalists(list(name_of), metric, CLEARLY)[0]
    # A leader that is not even probably better than the mean price has learnt nothing.
    way = held_out.finalists([way_of["baseline"], leader], metric, PROBABLY)[0]
    name, predicted = name_of[way], held_out.as_saved[way]
    # The guards are for doubtful rows, and a formula that misses no row leaves none in doubt.
    if exact := next((way for way in name_of if _is_exact(way, rows, held_out, data.test)), None):
        name, predicted, way = name_of[exact], held_out.as_it_stands[exact], _trusted(exact)
    winner = rows.run(way).model
    assert winner is not None
    model = rows.guarded(winner)
    interval = calibrate(held_out.sample, predicted, model, data.train)
    return Contest(
        attempts,
        {name: held_out.error(way_of[name], "rmse", saved=False) for name in models},
        len(held_out.sample),
        way,
        Pricer.of(name, model, interval, data.train, data.table),
    )


def _is_exact(way: Trainer, rows: TrainingRows, held_out: HeldOut, test: Sample) -> bool:
    """Whether a textbook formula, with no guards, gives every price that it has not seen."""
    formula = rows.run(way).model
    if not (isinstance(formula, Formula) and way in held_out.as_it_stands):
        return False
    allowed = EXACT * rows.sample.y.std()
    if not np.abs(held_out.as_it_stands[way] - held_out.sample.y).max() < allowed:
        return False
    return bool(np.abs(formula(test.inputs) - test.y).max() < allowed)


def _trusted(way: Trainer) -> Trainer:
    """No training value is taken for a slip, and a straight formula holds however far out."""

    def train(rows: TrainingRows) -> Attempt:
        attempt = rows.run(way)
        if attempt.formula is None:
            return attempt
        model = replace(rows.guarded(attempt.formula), features=rows.features)
        if not attempt.formula.multiplies:
            floor = None if model.floor is None else 0.0
            model = replace(model, reach=FURTHEST_REACH, floor=floor)
        return replace(attempt, model=model)

    return train
