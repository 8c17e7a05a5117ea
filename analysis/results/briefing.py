"""All that the brief says about the saved model."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.core.scores import finite
from analysis.features.dataset import Dataset
from analysis.features.encoding import Category, Feature
from analysis.models.final import Final
from analysis.results.effects import Driver, Effect, find_drivers, find_effects
from analysis.results.pair_map import PairMap, find_map, leading_pairs
from analysis.results.segments import BIASED, Accuracy, Segment, find_segments
from analysis.results.surprises import Surprises, find_surprises
from analysis.results.uncertainty import FEWEST_UNITS, clearly_positive, independent_units

NEGLIGIBLE = 0.02  # of the leading column's importance


@dataclass(frozen=True)
class Briefing:
    accuracy: Accuracy  # on the test rows, as are the next three
    of_the_mean: Accuracy
    median_error: float
    median_share: float | None  # of each row's own price
    median_width: float | None  # of the intervals
    bias_is: str | None  # "high" or "low", by more than chance and by enough to matter
    drivers: list[Driver]
    leading: list[str]  # the columns of those that are not negligible
    effects: list[Effect]
    pairs: list[tuple[str, ...]]  # of columns whose effects depend on each other, most first
    pair_map: PairMap | None
    segments: list[Segment]
    surprises: Surprises

    @classmethod
    def of(
        cls, data: Dataset, training: Final, fitted: Array, test: dict[str, Array]
    ) -> "Briefing":
        y, priced = data.test.y, (test["best"], test["lower"], test["upper"])
        drivers = find_drivers(training, data.whole.sample)
        least = NEGLIGIBLE * drivers[0].importance
        leading = [driver.column for driver in drivers if driver.importance > least]
        pricer, features = training.pricer, training.pricer.guards.features
        pairs = leading_pairs(pricer.formula, features, data.whole.sample)
        pair_map = find_map(pricer, data.whole.sample, pairs[0]) if pairs else None
        mapped = pair_map.columns if pair_map and pair_map.inseparable else []
        feature_of = {feature.name: feature for feature in data.schema.features}
        ranked = [feature_of[driver.column] for driver in drivers if driver.column in feature_of]
        # Free text may hold names, so it is shown only where the price depends on it.
        shown = [one for one in ranked if one.name in leading or not _is_free_text(one)]
        units = independent_units(data.test, data.settings.split == "ordered")
        errors, accuracy = np.abs(test["best"] - y), Accuracy.of(y, *priced)
        return cls(
            accuracy=accuracy,
            of_the_mean=Accuracy.of(y, test["baseline"], *priced[1:]),
            median_error=float(np.median(errors)),
            median_share=finite(np.median(errors / np.abs(y))) if y.all() else None,
            median_width=finite(np.median(test["upper"] - test["lower"])),
            bias_is=_clear_bias(test["best"] - y, accuracy, units),
            drivers=drivers,
            leading=leading,
            effects=find_effects(
                training, data.whole.sample, [c for c in leading if c not in mapped]
            ),
            pairs=pairs,
            pair_map=pair_map,
            segments=find_segments(data.test, priced, ranked, units),
            surprises=find_surprises(data, fitted, test["best"], shown),
        )


def _is_free_text(feature: Feature) -> bool:
    return isinstance(feature, Category) and bool(feature.words)


def _clear_bias(errors: Array, accuracy: Accuracy, units: Indices) -> str | None:
    if units.max() + 1 < FEWEST_UNITS or abs(accuracy.bias or 0) <= BIASED:
        return None
    if clearly_positive(errors, units):
        return "high"
    return "low" if clearly_positive(-errors, units) else None
