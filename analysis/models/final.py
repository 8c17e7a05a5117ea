"""Train the winning recipe again on every row, and give every row an honest price."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from analysis.core.arrays import Indices
from analysis.features.carrying import find_carried
from analysis.features.dataset import Dataset
from analysis.features.sample import spread_over
from analysis.features.split import deal
from analysis.models.attempt import Trainer, TrainingRows
from analysis.models.contest import Contest
from analysis.models.cross_validation import FOLD_ROWS, FOLDS
from analysis.models.estimates import Estimates
from analysis.models.intervals import calibrate
from analysis.models.model import Model
from analysis.models.pricer import Pricer
from analysis.models.shaping.shaped import ADDING
from analysis.models.usual import find_usual


@dataclass(frozen=True)
class Final:
    """The arrays follow the rows of the dataset's `whole`, but for `tested`."""

    pricer: Pricer  # the saved model
    way: Trainer  # its recipe
    scored: Model  # the same recipe, before it saw the test rows
    fold_models: list[Model]  # each has learnt from all the rows but those of its own fold
    fold_of: Indices
    by_folds: Estimates  # each row's price by its fold's model, with the saved model's widths
    tested: Estimates  # of the test rows, by `scored`
    honest: Estimates  # what is published: `tested` for a test row, and `by_folds` for any other


def train_guarded(rows: TrainingRows, way: Trainer) -> Model:
    # A fixed rate that was stable on the training rows can explode on others.
    model = rows.run(way).model or rows.run(ADDING).model
    assert model is not None
    return rows.guarded(model)


def train_on_every_row(data: Dataset, contest: Contest, progress: Callable[[str], None]) -> Final:
    rows, sample, way = TrainingRows.of_whole(data), data.whole.sample, contest.winning_way

    progress("Pricing each row by a model that never saw it")
    fold_of, taught = deal(sample.places, FOLDS), spread_over(len(sample), FOLD_ROWS)
    models, prices = [], np.empty(len(sample))
    for fold in range(fold_of.max() + 1):
        models.append(train_guarded(rows.fold(sample[taught[fold_of[taught] != fold]]), way))
        prices[fold_of == fold] = models[-1](sample[fold_of == fold].inputs)

    progress("Training the saved model on every row")
    model = train_guarded(rows, way)
    interval = calibrate(sample, prices, model, sample)
    pricer = Pricer.of(contest.winner.experiment, model, interval, sample, data.table)
    carried = find_carried(data.whole.features, sample, data.table)
    usual = find_usual(pricer.model, carried, sample)
    pricer = replace(pricer, carried=carried, usual=usual)

    by_folds = pricer.with_limits(prices, sample.inputs)
    tested = contest.winner.price(data.test.inputs)
    honest = Estimates(*map(np.copy, by_folds))
    if data.schema.test_source is None:  # then the test rows are among the rest
        test_rows = np.searchsorted(sample.rows, data.test.rows)
        for published, values in zip(honest, tested, strict=True):
            published[test_rows] = values
    return Final(pricer, way, contest.winner.model, models, fold_of, by_folds, tested, honest)
