"""Train every experiment on a dataset's training rows, and choose the best."""

from collections.abc import Callable
from dataclasses import dataclass

from analysis.errors import InputError
from analysis.features.dataset import Dataset
from analysis.models.attempt import Attempt, Trainer, TrainingRows
from analysis.models.cross_validation import cross_validate
from analysis.models.experiments import EXPERIMENTS, on_the_table
from analysis.models.intervals import calibrate
from analysis.models.pricer import Pricer

# The model that no single row can move far, and then a converged descent.
_FIRST_AMONG_EQUALS = ("shaped", "scaled")
# In standard errors. Only a clear gap passes over the first among equals.
CLEARLY, PROBABLY = 2.0, 1.0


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
    held_out = cross_validate(rows, [way for one in on_the_table() for way in one.ways], progress)

    progress("Training every experiment")
    way_of = {
        one.id: min(
            held_out.finalists(one.ways, metric, PROBABLY),
            key=lambda way: held_out.error(way, metric),
        )
        for one in EXPERIMENTS
    }
    attempts = {name: rows.run(way) for name, way in way_of.items()}
    models = {one.id: own for one in on_the_table() if (own := attempts[one.id].model)}
    finished = [name for name in models if attempts[name].may_win]
    # `finalists` keeps the order that it is given, so the first of them is the one preferred.
    name_of = {way_of[name]: name for name in (*_FIRST_AMONG_EQUALS, *finished)}
    leader = held_out.finalists(list(name_of), metric, CLEARLY)[0]
    # A leader that is not even probably better than the mean price has learnt nothing.
    way = held_out.finalists([way_of["baseline"], leader], metric, PROBABLY)[0]
    model = rows.guarded(models[name_of[way]])
    interval = calibrate(held_out.sample, held_out.as_saved[way], model, data.train)
    return Contest(
        attempts,
        {name: held_out.error(way_of[name], "rmse", saved=False) for name in models},
        len(held_out.sample),
        way,
        Pricer.of(name_of[way], model, interval, data.train, data.table),
    )
