"""What the search may add for one column. Every knot and level comes from the rows."""

from collections.abc import Iterator

import numpy as np

from analysis.core.arrays import Array
from analysis.core.scores import skewness
from analysis.features.bins import mean_of_the_others
from analysis.features.encoding import Category, Feature, Quantity
from analysis.features.inputs import CALENDAR_KINDS
from analysis.features.parts import Axis, curve
from analysis.features.sample import Sample
from analysis.features.terms import Factor, Term
from analysis.reading.dates import CALENDAR

KNOTS = 32  # more than a smooth curve needs, since its penalty decides how much it bends
ROUGH_KNOTS = 256  # enough for each round size, such as a carat, to have a price of its own
PAIR_KNOTS, PAIR_LEVELS = 7, 12  # fewer on each side of a pair, whose weights are their product
ROUGH_GRIDS = 20, 48  # knots on a side of a map: first its regions, then its towns
SKEWED = 1.0  # a number with more skew than this has a long tail, which its log draws in
RATIO = 1.5  # of its highest value to its lowest; over less, a number and its log are alike
SWITCH_LEVELS = 2  # one term tells so few apart, and they need no table
MOST_TERMS, MOST_CURVES = 300, 40  # on a wider table, the rest cost time and add little


def leading(features: list[Feature], sample: Sample) -> list[Feature]:
    """On a very wide table, only the columns that go most closely with the target."""
    if len(features) <= MOST_TERMS:
        return features

    def correlation(x: Array) -> float:
        return float(np.mean((x - x.mean()) * sample.y) / (x.std() * sample.y.std() or np.inf))

    def closeness(feature: Feature) -> float:
        if isinstance(feature, Quantity):
            return abs(correlation(sample.inputs.numbers[feature.name].values))
        # Without the row itself, or a column of many rare levels would seem to know every price.
        means = mean_of_the_others(sample.inputs.categories[feature.name].rank, sample.y)
        # Levels say nothing of what the words are worth, so a column with words comes first.
        return correlation(means) + (2 if feature.words else 0)

    return sorted(features, key=lambda feature: -closeness(feature))[:MOST_TERMS]


def first_terms(features: list[Feature], sample: Sample, on_log: bool) -> list[Term]:
    """A straight line for each number, a log if it may bend so, and each switch."""
    terms = []
    for feature in features:
        if isinstance(feature, Category):
            terms += feature.terms() if _is_switch(feature) else []
            continue
        terms += feature.terms()
        x = sample.inputs.numbers[feature.name].values
        spans_a_ratio = 0 < RATIO * feature.low < feature.high
        may_bend = feature.low >= 0 and _varies(x)
        if may_bend and ((on_log and spans_a_ratio) or skewness(x) > SKEWED):
            terms.append((Factor(feature.name, "log", 0.0 if feature.low > 0 else 1.0),))
    return terms


def _is_switch(feature: Category) -> bool:
    return len(feature.levels) == len(feature.ranked) == SWITCH_LEVELS


def _varies(x: Array) -> bool:
    """Whether it has a third value. With only two, a line fits them and nothing can bend."""
    return bool(((x > x.min()) & (x < x.max())).any())


def levels(features: list[Feature], sample: Sample) -> Iterator[Axis]:
    """An effect for each word and each level, and for a date's month, weekday and hour."""
    for feature in features:
        if isinstance(feature, Quantity):
            yield from _calendar(feature, sample)
            continue
        if feature.words:
            yield Axis(feature.name, "words", len(feature.words) + 1)
        if feature.ranked and not _is_switch(feature):
            yield Axis(feature.name, "rank", len(feature.ranked) + 1)


def bendable(features: list[Feature], sample: Sample, residual: Array) -> list[str]:
    """The numbers that could take a curve; of very many, those whose residuals bend most."""

    def bend(name: str) -> float:
        x = sample.inputs.numbers[name].values
        away = np.abs(x - x.mean())
        return float(abs(away @ residual) / (away.std() or 1))

    names = [
        feature.name
        for feature in features
        if isinstance(feature, Quantity) and _varies(sample.inputs.numbers[feature.name].values)
    ]
    return names if len(names) <= MOST_CURVES else sorted(names, key=bend)[-MOST_CURVES:]


def _calendar(feature: Quantity, sample: Sample) -> Iterator[Axis]:
    for kind in CALENDAR_KINDS if feature.is_date else ():
        if np.ptp(sample.inputs.read(feature.name, kind)):
            slots = len(CALENDAR[kind]) + 1  # the last is for a missing date
            yield Axis(feature.name, kind, slots)


def pair_axes(feature: Feature, sample: Sample, size: int | None = None) -> list[Axis]:
    """The axes on which a column can meet another."""
    if isinstance(feature, Category):
        levels = min(len(feature.ranked), size or PAIR_LEVELS)
        return [Axis(feature.name, "rank", levels)] if levels > 1 else []
    x = np.sort(sample.inputs.numbers[feature.name].values)
    return (
        [curve(feature.name, x, size or PAIR_KNOTS), *_calendar(feature, sample)]
        if x[0] < x[-1]
        else []
    )
