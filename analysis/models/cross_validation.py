"""Predict training rows by models that never saw them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.core.scores import METRICS
from analysis.features.sample import Sample
from analysis.features.split import deal
from analysis.models.model import Model
from analysis.models.trained import Trainer, TrainingRows

PARTS = 5
MOST_ROWS = 150_000
ENOUGH_ROWS = 3500  # once so many have been held out, further folds would add little


@dataclass(frozen=True)
class HeldOut:
    sample: Sample  # the rows that were held out, fold by fold
    folds: int
    as_it_stands: dict[Trainer, Array]  # each model's predictions
    as_saved: dict[Trainer, Array]  # the same with guards, which a saved model always has
    models: dict[Trainer, list[Model]]  # as saved, one for each fold

    @cached_property
    def items(self) -> Indices:
        """One row of each item, or a dear one listed thirty times would choose the model."""
        return np.unique(self.sample.places, return_index=True)[1]

    def error(self, way: Trainer, metric: str, saved: bool = True) -> float:
        predictions = self.as_saved if saved else self.as_it_stands
        if len(self.models.get(way, [])) < self.folds:
            return np.inf
        error = METRICS[metric](self.sample.y[self.items], predictions[way][self.items])
        return np.inf if error is None else error

    def lowest(self, ways: Sequence[Trainer], metric: str, margin: float = 0.0) -> Trainer:
        """The way with the least error; or an earlier one, within that share or rounding of it."""
        errors, y = [self.error(way, metric) for way in ways], self.sample.y
        rounding = 1e-7 * (METRICS[metric](y, np.full_like(y, y.mean())) or 0)
        least = min(errors) * (1 + margin) + rounding
        return next(way for way, error in zip(ways, errors, strict=True) if error <= least)


def cross_validate(
    rows: TrainingRows, ways: Sequence[Trainer], progress: Callable[[str], None]
) -> HeldOut:
    sample = rows.sample.at_most(MOST_ROWS)
    part_of = deal(sample.places, PARTS)
    parts = int(part_of.max()) + 1
    # The last parts, as in an ordered table those are most like the rows to come.
    folds = min(parts, ceil(parts * ENOUGH_ROWS / len(sample)))
    folds = 1 if rows.is_wide else folds
    held = [np.flatnonzero(part_of == part) for part in range(parts - folds, parts)]
    standing: dict[Trainer, list[Array]] = defaultdict(list)
    saved: dict[Trainer, list[Array]] = defaultdict(list)
    models: dict[Trainer, list[Model]] = defaultdict(list)
    for fold, own in enumerate(held, 1):
        progress(f"Cross-validating, fold {fold} of {folds}")
        inside, outside = (
            rows.fold(sample[np.delete(np.arange(len(sample)), own)]),
            sample[own].inputs,
        )
        for way in ways:
            if model := inside.run(way).model:
                models[way].append(Model(model.formula, model.guards or inside.guards))
                saved[way].append(models[way][-1](outside))
                standing[way].append(saved[way][-1] if model.guards else model(outside))
    joined = [{way: np.concatenate(own) for way, own in one.items()} for one in (standing, saved)]
    return HeldOut(sample[np.concatenate(held)], folds, joined[0], joined[1], dict(models))
