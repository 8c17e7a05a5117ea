"""Train every experiment on a dataset's training rows, and choose the best."""

from collections.abc import Callable
from dataclasses import dataclass

from analysis.features.dataset import Dataset
from analysis.models.cross_validation import cross_validate
from analysis.models.experiments import EXPERIMENTS, on_the_table
from analysis.models.intervals import calibrate
from analysis.models.pricer import Pricer
from analysis.models.trained import Trained, TrainingRows

_FIRST_AMONG_EQUALS = ("baseline", "scaled")  # the simplest model, then a converged descent


@dataclass(frozen=True)
class Validation:
    """What cross-validation on the training rows measured."""

    folds: int
    rows: int
    rmse: dict[str, float]  # of each experiment that has a model
    best_rmse: float  # of the saved model, with its guards
    rmse_by_way: dict[str, list[float]]  # of each way to train an experiment, on equal terms


def train_all(
    data: Dataset, progress: Callable[[str], None]
) -> tuple[dict[str, Trained], Pricer, Validation]:
    schema, rows = data.schema, TrainingRows.of(data)
    progress(f"Learning {schema.target.name!r} from {len(data.train):,} rows")
    ways = [way for one in on_the_table() for way in one.ways]
    held_out, as_saved = cross_validate(rows, ways, progress)

    progress("Training on every row")
    contest = held_out.capped()
    way_of = {one.id: contest.lowest(one.ways) for one in EXPERIMENTS}
    trained = {name: rows.run(way) for name, way in way_of.items()}
    formulas = {one.id: own for one in on_the_table() if (own := trained[one.id].formula)}
    names = sorted(formulas, key=lambda name: name not in _FIRST_AMONG_EQUALS)
    winner = as_saved.lowest([way_of[name] for name in names])
    best = next(name for name in names if way_of[name] == winner)
    used = {feature.name for feature in schema.features}
    pricer = Pricer(
        experiment=best,
        target=schema.target,
        columns=[column for column in schema.columns if column.name in used],
        formula=formulas[best],
        guards=rows.guards,
        interval=calibrate(as_saved.y, as_saved.predictions[winner]),
    )
    validation = Validation(
        folds=held_out.folds,
        rows=len(held_out.y),
        rmse={name: held_out.rmse(way_of[name]) for name in formulas},
        best_rmse=as_saved.rmse(winner),
        rmse_by_way={one.id: list(map(contest.rmse, one.ways)) for one in on_the_table()},
    )
    return trained, pricer, validation
