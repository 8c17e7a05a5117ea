"""Where the saved model is wrong: its error, bias and coverage for each kind of test row."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from statistics import NormalDist

import numpy as np

from analysis.core.arrays import Array, Indices, Mask
from analysis.core.scores import finite, relative_misses, score
from analysis.features.encoding import Category, Feature
from analysis.features.sample import Sample
from analysis.models.estimates import Estimates
from analysis.models.intervals import LEVEL
from analysis.study.uncertainty import FEWEST_UNITS, clearly_positive, count_of, normal_scores

BANDS, COLUMNS, MOST_LEVELS = 5, 3, 4  # few groups, so that each has rows enough to judge
NUMBER_BANDS = 3  # of a column of numbers: low, middling and high
FEWEST_IN_GROUP = 10  # with fewer independent rows, a group's error is mostly luck
NAMED_SHARE = 1 / 3  # of the rows must be in a column's commonest levels, or they say little
FALSE_ALARMS = 0.04  # the chance of finding any weak group in a model that has none
TESTS = 3  # of each group: its bias, its coverage and its noise
# A fault must also be large enough to matter: a bias in percent, a shortfall in coverage, a
# multiple of the other rows' misses, and a share of the price.
BIASED, UNCOVERED, NOISY, NEGLIGIBLE = 3.0, 0.05, 1.5, 0.01


@dataclass(frozen=True)
class Accuracy:
    rows: int
    rmse: float | None
    mae: float | None
    bias: float | None  # in percent of the prices' size; negative is too cheap
    coverage: float | None  # None if the model has no interval
    share: float | None  # the MAE, over the prices' mean size

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, y: Array, priced: Estimates) -> Accuracy:
        prices, coverage = priced.prices, priced.coverage(y)
        scores, size = score(y, prices), np.abs(y).mean()
        bias, share = 100 * (prices - y).mean() / size, np.abs(prices - y).mean() / size
        return cls(len(y), scores.rmse, scores.mae, finite(bias), coverage, finite(share))


@dataclass(frozen=True)
class Segment:
    column: str | None  # None for a band of the predictions
    level: str | None  # of a category; None for all its other levels, and for a range
    low: float | None
    high: float | None
    accuracy: Accuracy
    faults: list[str] = field(default_factory=list)  # "too_high", "too_low", "uncovered", "noisy"


def find_segments(
    test: Sample, priced: Estimates, leading: list[Feature], units: Indices
) -> list[Segment]:
    """Bands are of the prediction: any model looks biased on rows picked by their true price."""

    def segment(column: str | None, rows: Mask, x: Array | None, level: str | None) -> Segment:
        low, high = (None, None) if x is None else (float(x[rows].min()), float(x[rows].max()))
        return Segment(column, level, low, high, Accuracy.of(test.y[rows], priced.take(rows)))

    found = [
        (segment(None, rows, priced.prices, None), rows) for rows in _bands(priced.prices, BANDS)
    ]
    groupable = [feature for feature in leading if _has_large_groups(feature, test)]
    for feature in groupable[:COLUMNS]:
        if isinstance(feature, Category):
            found += [
                (segment(feature.name, rows, None, level), rows)
                for level, rows in _levels(feature, test)
            ]
        else:
            x = test.inputs.numbers[feature.name].values
            bands = _bands(x, NUMBER_BANDS)
            found += [(segment(feature.name, rows, x, None), rows) for rows in bands]
    found = [(segment, rows) for segment, rows in found if not rows.all()]
    # Bonferroni's rule: the chance of a false alarm is shared among all the tests.
    judge = _Judge(test, priced, units, FALSE_ALARMS / max(TESTS * len(found), 1))
    return [
        replace(segment, faults=judge.faults(segment.accuracy, rows)) for segment, rows in found
    ]


def _has_large_groups(feature: Feature, test: Sample) -> bool:
    """A number has; a category has if its commonest levels hold a third of the rows."""
    if not isinstance(feature, Category):
        return True
    named = _levels(feature, test)
    return bool(sum(rows.mean() for level, rows in named if level is not None) > NAMED_SHARE)


def _bands(x: Array, most: int) -> Iterator[Mask]:
    bands = int(np.clip(len(x) // FEWEST_UNITS, 1, most))
    edges = np.quantile(x, np.arange(1, bands) / bands, method="lower")
    # Where most rows share the top value, that value needs a band of its own.
    band = np.searchsorted(edges, x, "right" if (edges == x.max()).any() else "left")
    return (band == number for number in np.unique(band))


def _levels(feature: Category, test: Sample) -> Iterator[tuple[str | None, Mask]]:
    codes = test.inputs.categories[feature.name].level
    counts = np.bincount(codes, minlength=len(feature.labels))[: len(feature.levels)]
    # If they do not all fit, one line is kept for the rest.
    named = MOST_LEVELS if len(feature.labels) <= MOST_LEVELS else MOST_LEVELS - 1
    common = np.argsort(-counts, kind="stable")[:named]
    common = common[counts[common] >= FEWEST_IN_GROUP]
    yield from ((feature.labels[at], codes == at) for at in common)
    if (rest := ~np.isin(codes, common)).any():
        yield None, rest


class _Judge:
    """Tests a group against the other rows. It goes by ranks, as skewed errors fool a t test."""

    def __init__(self, test: Sample, priced: Estimates, units: Indices, chance: float) -> None:
        self.y, self.units = test.y, units
        self.errors, self.missed = priced.prices - test.y, priced.missed(test.y)
        self.beyond_chance = NormalDist().inv_cdf(1 - chance)  # in standard errors
        self.counted = np.zeros(len(test), dtype=bool)
        self.counted[test.first_of_each_item()] = True
        measures = {
            "direction": priced.errors_in_widths(test.y),
            "size": np.abs(self.errors),
            "proportion": relative_misses(test.y, priced.prices),
        }
        self.scores = {
            name: normal_scores(values, self.counted) for name, values in measures.items()
        }

    def faults(self, accuracy: Accuracy, rows: Mask) -> list[str]:
        inside, outside = rows & self.counted, ~rows & self.counted
        if (
            min(inside.sum(), outside.sum()) < FEWEST_UNITS
            or accuracy.bias is None
            or not accuracy.share
        ):
            return []
        bar = self.beyond_chance * np.sqrt(1 / inside.sum() + 1 / outside.sum())
        above = {name: z[inside].mean() - z[outside].mean() for name, z in self.scores.items()}
        errors, units = self.errors[rows], np.unique(self.units[rows], return_inverse=True)[1]
        if count_of(units) < FEWEST_IN_GROUP:  # neighbours in an ordered table count as one
            return []
        others = np.abs(self.errors[~rows])
        usual_share = others.sum() / (np.abs(self.y[~rows]).sum() or np.inf)
        # In a table that adds, cheap rows miss by more in percent; in one that multiplies, dear
        # rows miss by more in money. Neither is a weakness, so a noisy group must do both.
        larger = (
            accuracy.mae or 0
        ) > NOISY * others.mean() and accuracy.share > NOISY * usual_share
        # The root of a count is nearly normal even when the count is small.
        expected = max(1 - LEVEL, self.missed[outside].mean()) * inside.sum()
        excess = 2 * (np.sqrt(self.missed[inside].sum()) - np.sqrt(expected))
        tests = {
            "too_high": accuracy.bias > BIASED
            and above["direction"] > bar
            and clearly_positive(errors, units),
            "too_low": accuracy.bias < -BIASED
            and -above["direction"] > bar
            and clearly_positive(-errors, units),
            "uncovered": self.missed[rows].mean() > 1 - LEVEL + UNCOVERED
            and excess > self.beyond_chance
            and clearly_positive(self.missed[rows] - (1 - LEVEL), units),
            "noisy": larger
            and accuracy.share > NEGLIGIBLE
            and min(above["size"], above["proportion"]) > bar,
        }
        tests["noisy"] &= not (tests["too_high"] or tests["too_low"])  # then the bias is the cause
        return [fault for fault, holds in tests.items() if holds]
