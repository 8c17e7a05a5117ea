"""The levels that the form may offer, and what goes with each."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.features.encoding import Category, Feature, Quantity
from analysis.models.pricer import Pricer
from analysis.reading import privacy
from analysis.reading.levels import FEWEST_IN_LEVEL
from analysis.study.study import Study

MOST_LEVELS = 3000  # in the whole page, at about 30 bytes each. A longer list is no use to a reader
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


def find_choices(pricer: Pricer, features: list[Feature]) -> dict[str, Choices]:
    categories = [feature for feature in features if isinstance(feature, Category)]
    long = sum(len(feature.ranked) > ALWAYS_ROOM for feature in categories)
    room = max(ALWAYS_ROOM, MOST_LEVELS // max(long, 1))
    stand_ins = {stand_in.column: stand_in.rank for stand_in in pricer.model.stand_ins}
    found = {}
    for feature in categories:
        # The model holds a rare or private level only as a digest.
        public = [at for at, label in enumerate(feature.ranked) if not privacy.is_digest(label)]
        offered, unseen = public[:room], len(feature.ranked)
        usual = int(pricer.usual.get(feature.name, feature.usual))
        found[feature.name] = Choices(
            labels=[feature.ranked[at] for at in offered],
            ranks=np.array([usual, unseen, *offered]),
            held_ranks=np.array([usual, stand_ins.get(feature.name, unseen), *offered]),
            unlisted=len(public) - len(offered),
        )
    return found


def going_with(
    study: Study, leader: str, labels: list[str], carried: str
) -> list[float | str | None]:
    """For each level of a place, the mean of a coordinate, or a category's commonest level.

    A median could be one row's own value. Where too few of the study's rows have the level, so
    could a mean, and then there is None.
    """
    known = {feature.name: feature for feature in study.schema.features}
    place, follower = known.get(leader), known.get(carried)
    if not isinstance(place, Category) or follower is None:
        return [None] * len(labels)
    samples = study.shown_train.inputs, study.shown_test.inputs
    ranks = np.concatenate([inputs.read(leader, "rank") for inputs in samples])
    is_number = isinstance(follower, Quantity)
    values = np.concatenate(
        [one.read(carried, "curve" if is_number else "rank") for one in samples]
    )
    # These features were learnt from fewer rows than the model's, so more levels are digests.
    rank_of = {_key(label): rank for rank, label in enumerate(place.ranked)}

    def typical(own: Array) -> float | str | None:
        if len(own) < FEWEST_IN_LEVEL:
            return None
        if isinstance(follower, Quantity):
            return float(own.mean())
        commonest = int(np.bincount(own.astype(np.intp)).argmax())
        return follower.ranked[commonest] if commonest < len(follower.ranked) else None

    return [typical(values[ranks == rank_of.get(_key(label), -1)]) for label in labels]


def _key(label: str) -> str:
    return label if privacy.is_digest(label) else privacy.digest(label)
