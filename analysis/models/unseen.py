"""What a model does with a level that it never saw: take it for a typical one, and be unsure."""

from dataclasses import dataclass

import numpy as np

from analysis.features.encoding import Category, Feature, made_up
from analysis.features.sample import Sample
from analysis.models.formula import Formula

STAND_IN_ROWS = 50_000  # enough to meet all the levels that matter
UNSEEN_RANGE = 0.05, 0.95  # of the known levels' effects, which an unseen level's range spans


@dataclass(frozen=True)
class StandIn:
    """The level of one column whose effect is the median, and how far the others' lie from it."""

    column: str
    rank: int
    below: float  # in the units of the weighted sum, as is `above`
    above: float


def find_stand_ins(formula: Formula, features: list[Feature], taught: Sample) -> list[StandIn]:
    """Each level is tried on a row that is usual in every other way."""
    inputs, found = taught.at_most(STAND_IN_ROWS).inputs, []
    for feature in features:
        if not (isinstance(feature, Category) and formula.uses_levels_of(feature.name)):
            continue
        piece, ranks = formula.about(feature.name), np.unique(inputs.categories[feature.name].rank)
        ranks, needed = ranks[ranks < len(feature.ranked)], piece.columns
        rows = made_up([column for column in features if column.name in needed], len(ranks))
        effects = piece.weighted_sum(rows.changed(feature.name, rank=ranks))
        # Of the two middle levels of an even number, the commoner.
        middle = np.argsort(effects, kind="stable")[[(len(ranks) - 1) // 2, len(ranks) // 2]].min()
        low = np.quantile(effects, UNSEEN_RANGE[0], method="lower")
        high = np.quantile(effects, UNSEEN_RANGE[1], method="higher")
        below, above = float(effects[middle] - low), float(high - effects[middle])
        found.append(StandIn(feature.name, int(ranks[middle]), below, above))
    return found
