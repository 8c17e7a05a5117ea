"""What a carried column does when its leader changes: a place moves its coordinates with it.

Each figure is a mean of several rows, since a median could be one row's own value.
"""

import numpy as np

from analysis.core.arrays import Array
from analysis.features.encoding import Category, Feature, Quantity
from analysis.reading import privacy
from analysis.reading.levels import FEWEST_IN_LEVEL
from analysis.study.study import Study

BANDS = 8  # of a total. Enough to show that a large house has more of its area upstairs


def by_level(
    study: Study, leader: str, labels: list[str], carried: str
) -> list[float | str | None]:
    """For each level, a number's mean or a category's commonest level. None if its rows are few."""
    place, follower = _feature(study, leader), _feature(study, carried)
    if not isinstance(place, Category) or follower is None:
        return [None] * len(labels)
    ranks, values = _cells(study, place), _cells(study, follower)
    # These features were learnt from fewer rows than the model's, so more levels are digests.
    rank_of = {_key(label): rank for rank, label in enumerate(place.ranked)}

    def typical(in_level: Array) -> float | str | None:
        if len(in_level) < FEWEST_IN_LEVEL:
            return None
        if isinstance(follower, Quantity):
            return float(in_level.mean())
        commonest = int(np.bincount(in_level.astype(np.intp)).argmax())
        return follower.ranked[commonest] if commonest < len(follower.ranked) else None

    return [typical(values[ranks == rank_of.get(_key(label), -1)]) for label in labels]


def by_size(study: Study, leader: str, carried: str) -> tuple[list[float], list[float]] | None:
    """The mean total in each band of the totals, and the mean part. None with under two bands."""
    total, part = _feature(study, leader), _feature(study, carried)
    if not (isinstance(total, Quantity) and isinstance(part, Quantity)):
        return None
    x, y = _cells(study, total), _cells(study, part)
    band = np.searchsorted(np.quantile(x, np.arange(1, BANDS) / BANDS), x)
    bands = [band == at for at in np.flatnonzero(np.bincount(band) >= FEWEST_IN_LEVEL)]
    totals, parts = ([float(values[rows].mean()) for rows in bands] for values in (x, y))
    return (totals, parts) if len(bands) > 1 else None


def is_switch(study: Study, name: str) -> bool:
    """Whether a number is only ever 0 or 1."""
    feature = _feature(study, name)
    if not isinstance(feature, Quantity) or (feature.low, feature.high) != (0, 1):
        return False
    return bool(np.isin(_cells(study, feature), [0, 1, feature.fill]).all())


def _key(label: str) -> str:
    """The same for a level, whether it is stored as text or as a digest."""
    return label if privacy.is_digest(label) else privacy.digest(label)


def _feature(study: Study, name: str) -> Feature | None:
    return next((feature for feature in study.schema.features if feature.name == name), None)


def _cells(study: Study, feature: Feature) -> Array:
    """Its numbers, or its ranks, in the rows that the study keeps."""
    samples, is_number = (study.shown_train, study.shown_test), isinstance(feature, Quantity)
    return np.concatenate(
        [sample.inputs.read(feature.name, "curve" if is_number else "rank") for sample in samples]
    )
