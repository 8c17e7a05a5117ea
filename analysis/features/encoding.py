"""Turn columns into numbers, using only what the training rows show."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from analysis.core.arrays import Array, Indices, Mask
from analysis.core.bowl import Bowl
from analysis.core.scaling import Scaling
from analysis.features.terms import Factor, Inputs, Term
from analysis.reading.columns import Values
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels, level_key

OTHER = "(other)"
REDUNDANT = 1e-6  # 1 - R² under which earlier features explain a later one


@dataclass(frozen=True)
class Quantity:
    """A numeric column: the median that fills its gaps, and its range."""

    name: str
    fill: float
    low: float
    high: float

    def encode(self, values: Values) -> Array:
        assert not isinstance(values, Levels)
        gaps = np.isnan(values)
        return np.where(gaps, self.fill, values) if gaps.any() else values

    def terms(self) -> list[Term]:
        return [(Factor(self.name, "linear"),)] if self.low < self.high else []


@dataclass(frozen=True)
class Category:
    """A text column, one-hot encoded against its first level."""

    name: str
    levels: list[str]
    pool: int  # the code of every other level: one past `levels`, or that of the commonest

    def codes(self, values: Levels) -> Indices:
        """Each row's position in `levels`, or -1."""
        position = {level_key(level): at for at, level in enumerate(self.levels)}
        known = [position.get(level_key(label), -1) for label in values.labels]
        return np.array(known, dtype=np.int32)[values.codes]

    def encode(self, values: Values) -> Indices:
        assert isinstance(values, Levels)
        codes = self.codes(values)
        return np.where(codes < 0, self.pool, codes)

    @property
    def labels(self) -> list[str]:
        return [*self.levels, OTHER] if self.pool == len(self.levels) else self.levels

    def terms(self) -> list[Term]:
        return [(Factor(self.name, "level", code),) for code in range(1, len(self.labels))]


Feature: TypeAlias = Quantity | Category


def learn(name: str, values: Values) -> Feature:
    if not isinstance(values, Levels):
        seen = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
        return Quantity(name, float(np.median(seen)), float(seen.min()), float(seen.max()))
    counts = values.counts
    common = counts >= FEWEST_IN_LEVEL
    levels = [label for label, keep in zip(values.labels, common, strict=True) if keep]
    # A pool that is itself rare cannot carry a weight, so it joins the commonest level.
    own_pool = counts[~common].sum() >= FEWEST_IN_LEVEL or not levels
    return Category(name, levels, len(levels) if own_pool else int(counts[common].argmax()))


def encode(features: Iterable[Feature], values: Mapping[str, Values]) -> Inputs:
    return {feature.name: feature.encode(values[feature.name]) for feature in features}


def hold(features: Iterable[Feature], inputs: Inputs) -> Inputs:
    """Inputs held to the range that the features were learned on."""
    ranges = (feature for feature in features if isinstance(feature, Quantity))
    return inputs | {one.name: np.clip(inputs[one.name], one.low, one.high) for one in ranges}


def narrow(features: Sequence[Feature], inputs: Inputs) -> list[Feature]:
    """The same features, with the ranges of these rows."""
    return [
        replace(one, low=float(inputs[one.name].min()), high=float(inputs[one.name].max()))
        if isinstance(one, Quantity)
        else one
        for one in features
    ]


def independent(bowl: Bowl) -> Mask:
    """Which features the earlier ones do not explain: a Cholesky factorisation that skips."""
    correlation = Scaling.of(bowl).reshape(bowl).covariance
    factor = np.zeros_like(correlation)
    for j in range(len(factor)):
        unexplained = correlation[j, j:] - factor[:j, j] @ factor[:j, j:]
        if unexplained[0] >= REDUNDANT:
            factor[j, j:] = unexplained / np.sqrt(unexplained[0])
    return np.diag(factor) > 0
