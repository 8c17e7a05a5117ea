"""All that the brief says about the saved model."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array
from analysis.core.scores import finite
from analysis.features.dataset import Dataset
from analysis.features.encoding import Category
from analysis.models.training import Training
from analysis.results.effects import Driver, Effect, find_drivers, find_effects
from analysis.results.pair_map import PairMap, find_map
from analysis.results.segments import Accuracy, Segment, find_segments
from analysis.results.surprises import Surprises, find_surprises
from analysis.results.uncertainty import independent_units

NEGLIGIBLE = 0.02  # of the leading column's importance


@dataclass(frozen=True)
class Briefing:
    accuracy: Accuracy  # on the test rows, as are the next three
    of_the_mean: Accuracy
    median_error: float
    median_share: float | None  # of each row's own price
    drivers: list[Driver]
    leading: list[str]  # the columns of those that are not negligible
    effects: list[Effect]
    pair_map: PairMap | None
    segments: list[Segment]
    surprises: Surprises

    @classmethod
    def of(
        cls, data: Dataset, training: Training, fitted: Array, test: dict[str, Array]
    ) -> "Briefing":
        y, priced = data.test.y, (test["best"], test["lower"], test["upper"])
        drivers = find_drivers(training, data.train)
        least = NEGLIGIBLE * drivers[0].importance
        leading = [driver.column for driver in drivers if driver.importance > least]
        pair_map = find_map(training.pricer, data.train)
        mapped = pair_map.columns if pair_map and pair_map.inseparable else []
        feature_of = {feature.name: feature for feature in data.schema.features}
        ranked = [feature_of[driver.column] for driver in drivers]
        groupable = [one for one in ranked if not isinstance(one, Category) or len(one.labels) > 1]
        units = independent_units(data.test, data.settings.split == "ordered")
        errors = np.abs(test["best"] - y)
        return cls(
            accuracy=Accuracy.of(y, *priced),
            of_the_mean=Accuracy.of(y, test["baseline"], *priced[1:]),
            median_error=float(np.median(errors)),
            median_share=finite(np.median(errors / np.abs(y))) if y.all() else None,
            drivers=drivers,
            leading=leading,
            effects=find_effects(training, data.train, [c for c in leading if c not in mapped]),
            pair_map=pair_map,
            segments=find_segments(data.test, priced, groupable, units),
            surprises=find_surprises(data, training, fitted, test["best"], ranked),
        )
