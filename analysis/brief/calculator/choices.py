"""The levels that the form may offer."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Indices
from analysis.features.encoding import Category, Feature
from analysis.reading import privacy
from analysis.reading.levels import level_key
from analysis.study.study import Study

MOST_LEVELS = 3000  # in the whole page. More would lengthen it, and nobody could find one
ALWAYS_ROOM = 50  # levels of each column, however many columns there are


@dataclass(frozen=True)
class Choices:
    """A column's levels as the page numbers them: the usual item's, any other, then the offered."""

    labels: list[str]  # the offered ones, commonest first
    ranks: Indices  # for each of the page's numbers, the model's
    held_ranks: Indices  # the same, but "any other" has the level that stands in for it
    unlisted: int  # levels that could be shown, if there were room

    def number_of(self, rank: int) -> int:
        """The page's number for a level, or for "any other" if that level is not offered."""
        offered = np.flatnonzero(self.ranks[FIRST_OFFERED:] == rank)
        return FIRST_OFFERED + int(offered[0]) if len(offered) else ANY_OTHER


USUAL, ANY_OTHER, FIRST_OFFERED = range(3)  # calculator-model.js has the same


def find_choices(study: Study, features: list[Feature]) -> dict[str, Choices]:
    pricer = study.pricer
    public = {
        feature.name: _public(study, feature)
        for feature in features
        if isinstance(feature, Category)
    }
    long = sum(len(levels) > ALWAYS_ROOM for levels in public.values())
    room = max(ALWAYS_ROOM, MOST_LEVELS // max(long, 1))
    stand_ins = {stand_in.column: stand_in.rank for stand_in in pricer.model.stand_ins}
    found = {}
    for feature in (feature for feature in features if isinstance(feature, Category)):
        offered, unseen = dict(list(public[feature.name].items())[:room]), len(feature.ranked)
        usual = int(pricer.usual.get(feature.name, feature.usual))
        found[feature.name] = Choices(
            labels=list(offered),
            ranks=np.array([usual, unseen, *offered.values()]),
            held_ranks=np.array([usual, stand_ins.get(feature.name, unseen), *offered.values()]),
            unlisted=len(public[feature.name]) - len(offered),
        )
    return found


def _public(study: Study, feature: Category) -> dict[str, int]:
    """The levels that may be shown, with their ranks. A rare or private one is only a digest."""
    ranks = {label: rank for rank, label in enumerate(feature.ranked)}
    if not study.pricer.formula.uses_levels_of(feature.name):
        # The model kept only the commonest, but any other still has its words or its coordinates.
        kept = set(map(level_key, feature.ranked))
        for learnt in study.schema.features:
            if learnt.name == feature.name and isinstance(learnt, Category):
                dropped = (label for label in learnt.ranked if level_key(label) not in kept)
                ranks |= dict.fromkeys(dropped, len(feature.ranked))
    return {label: rank for label, rank in ranks.items() if not privacy.is_digest(label)}
