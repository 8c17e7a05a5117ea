"""Train every experiment on a dataset's training rows, and choose the best."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from analysis.core.arrays import Array
from analysis.errors import InputError
from analysis.features.dataset import Dataset
from analysis.features.encoding import hold
from analysis.features.sample import Sample
from analysis.models.cross_validation import cross_validate
from analysis.models.experiments import EXPERIMENTS, on_the_table
from analysis.models.intervals import calibrate
from analysis.models.model import Model
from analysis.models.pricer import Pricer
from analysis.models.trained import Trained, TrainingRows

_FIRST_AMONG_EQUALS = ("baseline", "scaled")  # the simplest model, then a converged descent
MARGIN = 0.003  # of the error, by which a later way to train must beat an earlier one


@dataclass(frozen=True)
class Validation:
    """What cross-validation on the training rows measured."""

    folds: int
    rows: int
    rmse: dict[str, float]  # of each experiment that has a model
    best_error: float  # of the saved model, in the study's metric
    errors_by_way: dict[str, list[float]]  # likewise, of each way to train an experiment


@dataclass(frozen=True)
class Training:
    trained: dict[str, Trained]
    pricer: Pricer
    validation: Validation
    held_out: Sample  # training rows that some fold did not see
    held_out_prices: Array  # by that fold's version of the saved model
    fold_models: list[Model]
    retrain: Callable[[Sample], Model | None]  # the saved model's way, on other rows


def train_all(data: Dataset, progress: Callable[[str], None]) -> Training:
    schema, rows, metric = data.schema, TrainingRows.of(data), data.settings.metric
    if metric == "mape" and not data.train.y.all():
        raise InputError(
            f"MAPE divides by the price, and {schema.target.name!r} has zeros; use --metric mae"
        )
    progress(f"Learning {schema.target.name!r} from {len(data.train):,} rows")
    held_out = cross_validate(rows, [way for one in on_the_table() for way in one.ways], progress)

    progress("Training on every row")
    way_of = {one.id: held_out.lowest(one.ways, metric, MARGIN) for one in EXPERIMENTS}
    trained = {name: rows.run(way) for name, way in way_of.items()}
    models = {one.id: own for one in on_the_table() if (own := trained[one.id].model)}
    names = sorted(models, key=lambda name: name not in _FIRST_AMONG_EQUALS)
    winner = held_out.lowest([way_of[name] for name in names], metric)
    best = next(name for name in names if way_of[name] == winner)
    guards, prices = models[best].guards or rows.guards, held_out.as_saved[winner]
    in_range = replace(held_out.sample, inputs=hold(guards.features, held_out.sample.inputs))
    used = {feature.name for feature in schema.features}
    pricer = Pricer(
        experiment=best,
        target=schema.target,
        columns=[column for column in schema.columns if column.name in used],
        formula=models[best].formula,
        guards=guards,
        interval=calibrate(in_range, prices, schema.features),
    )
    validation = Validation(
        folds=held_out.folds,
        rows=len(held_out.sample),
        rmse={name: held_out.error(way_of[name], "rmse", saved=False) for name in models},
        best_error=held_out.error(winner, metric),
        errors_by_way={
            one.id: [held_out.error(way, metric) for way in one.ways] for one in on_the_table()
        },
    )

    def retrain(sample: Sample) -> Model | None:
        fold = rows.fold(sample)
        model = fold.run(winner).model
        return model and Model(model.formula, model.guards or fold.guards)

    folds = held_out.models[winner]
    return Training(trained, pricer.trimmed(), validation, held_out.sample, prices, folds, retrain)
