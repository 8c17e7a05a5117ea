"""Predict each training row by models that never saw it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.core.arrays import Array
from analysis.core.scores import METRICS
from analysis.features.split import deal
from analysis.models.trained import Trainer, TrainingRows

MOST_ROWS = 20_000


@dataclass(frozen=True)
class HeldOut:
    y: Array
    predictions: dict[Trainer, Array]
    folds: int
    ceilings: Array  # the highest price that each row's fold was trained on

    def capped(self) -> "HeldOut":
        """With a log model's ceiling on every model, so that it cannot decide a contest."""
        capped = {way: np.minimum(own, self.ceilings) for way, own in self.predictions.items()}
        return replace(self, predictions=capped)

    def rmse(self, way: Trainer) -> float:
        error = METRICS["rmse"](self.y, self.predictions[way]) if way in self.predictions else None
        return np.inf if error is None else error

    def lowest(self, ways: Sequence[Trainer]) -> Trainer:
        """The way with the least error. Of two that differ only by rounding, the earlier."""
        least = min(map(self.rmse, ways)) + 1e-7 * self.y.std()
        return next(way for way in ways if self.rmse(way) <= least)


def cross_validate(
    rows: TrainingRows, ways: Sequence[Trainer], progress: Callable[[str], None]
) -> tuple[HeldOut, HeldOut]:
    """Each model's predictions as it stands, and as it would be saved: with guards."""
    sample = rows.sample.at_most(MOST_ROWS)
    large = len(sample) * len(rows.terms) > 1_000_000 or len(sample) > 8000
    fold_of = deal(sample.places, 3 if large else 5)
    folds = int(fold_of.max()) + 1
    predictions: dict[Trainer, Array] = defaultdict(lambda: np.full(len(sample), np.nan))
    guarded: dict[Trainer, Array] = defaultdict(lambda: np.full(len(sample), np.nan))
    ceilings = np.empty(len(sample))
    for fold in range(folds):
        progress(f"Cross-validating, fold {fold + 1} of {folds}")
        held = fold_of == fold
        inside, outside = rows.fold(sample[~held]), sample[held].inputs
        ceilings[held] = inside.guards.ceiling
        for way in ways:
            if model := inside.run(way).model:
                predictions[way][held] = model(outside)
                guarded[way][held] = inside.guards.predict(model.formula, outside)
    held_out = HeldOut(sample.y, dict(predictions), folds, ceilings)
    return held_out, replace(held_out, predictions=dict(guarded))
