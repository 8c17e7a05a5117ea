"""Predict training rows by models that never saw them, and choose between the models."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.core.scores import METRICS, capped_misses, relative_misses
from analysis.features.sample import Sample
from analysis.features.split import deal
from analysis.models.attempt import Trainer, TrainingRows

FOLDS = 5  # each model learns from 80% of the rows, which is nearly as good as from all
FOLD_ROWS = 150_000  # that a fold's model learns from; more would be slow, and change little
ENOUGH_ROWS = 3500  # once so many have been held out, further folds would add little
ROUNDING = 1e-7  # of the error of always quoting the mean; a smaller gap is no gap


@dataclass(frozen=True)
class HeldOut:
    sample: Sample  # the rows that were held out, fold by fold
    as_it_stands: dict[Trainer, Array]  # the predictions of each way that worked in every fold
    as_saved: dict[Trainer, Array]  # the same with guards, which a saved model always has
    aim_low: set[Trainer]  # log models with no smearing

    @cached_property
    def items(self) -> Indices:
        """One row of each item, or a dear one listed thirty times would choose the model."""
        return self.sample.first_of_each_item()

    def error(self, way: Trainer, metric: str, saved: bool = True) -> float:
        predictions = self.as_saved if saved else self.as_it_stands
        if way not in predictions:
            return np.inf
        error = METRICS[metric](self.sample.y[self.items], predictions[way][self.items])
        return np.inf if error is None else error

    def finalists(self, ways: Sequence[Trainer], metric: str, leeway: float) -> list[Trainer]:
        """Those that the metric cannot tell from the best. For RMSE, relative error judges next."""
        y = self.sample.y[self.items]
        prices = {way: self.as_saved[way][self.items] for way in ways if way in self.as_saved}
        if not prices:
            return list(ways)

        def losses(predicted: Array) -> Array:
            return METRICS[metric].per_row(capped_misses(y, predicted), y)

        rounding = float(losses(y + ROUNDING * (y.mean() - y)).mean())
        level = _level_with_the_best(
            {way: losses(predicted) for way, predicted in prices.items()}, leeway, rounding
        )
        if metric != "rmse":
            return level
        # Aiming low flatters the relative error, so it must not break a tie.
        level = [way for way in level if way not in self.aim_low] or level
        misses = {way: relative_misses(y, prices[way]) for way in level}
        return _level_with_the_best(misses, leeway, ROUNDING)


def _level_with_the_best(
    losses: dict[Trainer, Array], leeway: float, rounding: float
) -> list[Trainer]:
    """Those whose mean loss is within `leeway` standard errors of the lowest."""
    best = min(losses.values(), key=np.mean)

    def is_level(gaps: Array) -> bool:
        size = np.abs(gaps).max() or 1.0  # keeps the squares finite
        standard_error = size * (gaps / size).std() / np.sqrt(len(gaps))
        return bool(gaps.mean() <= leeway * standard_error + rounding)

    return [way for way, row_losses in losses.items() if is_level(row_losses - best)]


def cross_validate(
    rows: TrainingRows, ways: Sequence[Trainer], progress: Callable[[str], None]
) -> HeldOut:
    sample = rows.sample.at_most(FOLD_ROWS)
    part_of = deal(sample.places, FOLDS)
    parts = int(part_of.max()) + 1
    # The last parts, as in an ordered table those are most like the rows to come.
    folds = 1 if rows.is_wide else min(parts, ceil(parts * ENOUGH_ROWS / len(sample)))
    held = [part_of == part for part in range(parts - folds, parts)]
    standing: dict[Trainer, list[Array]] = defaultdict(list)
    saved: dict[Trainer, list[Array]] = defaultdict(list)
    aim_low = set()
    for fold, in_fold in enumerate(held, 1):
        progress(f"Cross-validating, fold {fold} of {folds}")
        inside, outside = rows.fold(sample[~in_fold]), sample[in_fold].inputs
        for way in ways:
            if predictor := inside.run(way).model:
                model = inside.guarded(predictor)
                saved[way].append(model(outside))
                standing[way].append(saved[way][-1] if predictor is model else predictor(outside))
                if model.formula.aims_low:
                    aim_low.add(way)

    def joined(predictions: dict[Trainer, list[Array]]) -> dict[Trainer, Array]:
        return {
            way: np.concatenate(by_fold)
            for way, by_fold in predictions.items()
            if len(by_fold) == folds
        }

    held_out = sample[np.concatenate([np.flatnonzero(in_fold) for in_fold in held])]
    return HeldOut(held_out, joined(standing), joined(saved), aim_low)
