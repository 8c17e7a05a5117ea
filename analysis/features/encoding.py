"""Turn columns into numbers, using only what the training rows show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np

from analysis.core.arrays import Indices, Mask
from analysis.core.bowl import Bowl
from analysis.core.scaling import Scaling
from analysis.features.terms import Factor, Inputs, Term, gap_key
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels, level_key
from analysis.reading.table import Table

OTHER = "(other)"
REDUNDANT = 1e-6  # 1 - R² under which earlier features explain a later one


@dataclass(frozen=True)
class Quantity:
    """A numeric column: the median that fills its gaps, and its range."""

    name: str
    fill: float
    low: float
    high: float
    gaps: list[str] = field(default_factory=list)  # the kinds of gap that have their own effect

    def encode(self, table: Table) -> Inputs:
        values = table.values[self.name]
        assert not isinstance(values, Levels)
        missing = np.isnan(values)
        inputs: Inputs = {
            self.name: np.where(missing, self.fill, values) if missing.any() else values
        }
        if self.gaps:
            found = table.gaps.get(self.name, Levels([""], np.zeros(len(values), dtype=np.int32)))
            inputs[gap_key(self.name)] = np.where(missing, positions(found, self.gaps) + 1, 0)
        return inputs

    def terms(self) -> list[Term]:
        factors = [Factor(self.name, "linear")] if self.low < self.high else []
        factors += [Factor(self.name, "gap", code + 1) for code in range(len(self.gaps))]
        return [(factor,) for factor in factors]


@dataclass(frozen=True)
class Category:
    """A text column, one-hot encoded against its first level."""

    name: str
    levels: list[str]
    pool: int  # the code of every other level: one past `levels`, or that of the commonest

    def encode(self, table: Table) -> Inputs:
        values = table.values[self.name]
        assert isinstance(values, Levels)
        codes = positions(values, self.levels)
        return {self.name: np.where(codes < 0, self.pool, codes)}

    @property
    def labels(self) -> list[str]:
        return [*self.levels, OTHER] if self.pool == len(self.levels) else self.levels

    def terms(self) -> list[Term]:
        return [(Factor(self.name, "level", code),) for code in range(1, len(self.labels))]


Feature: TypeAlias = Quantity | Category


def positions(values: Levels, known: list[str]) -> Indices:
    """Each row's position among the known labels, or -1."""
    position = {level_key(level): at for at, level in enumerate(known)}
    found = [position.get(level_key(label), -1) for label in values.labels]
    return np.array(found, dtype=np.int32)[values.codes]


def _common(values: Levels) -> list[str]:
    counted = zip(values.labels, values.counts, strict=True)
    return [label for label, rows in counted if rows >= FEWEST_IN_LEVEL]


def learn(name: str, table: Table) -> Feature:
    values = table.values[name]
    if not isinstance(values, Levels):
        seen = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
        gaps = list(filter(None, _common(table.gaps[name]))) if name in table.gaps else []
        return Quantity(name, float(np.median(seen)), float(seen.min()), float(seen.max()), gaps)
    levels, counts = _common(values), values.counts
    common = counts >= FEWEST_IN_LEVEL
    # A pool that is itself rare cannot carry a weight, so it joins the commonest level.
    own_pool = counts[~common].sum() >= FEWEST_IN_LEVEL or not levels
    return Category(name, levels, len(levels) if own_pool else int(counts[common].argmax()))


def encode(features: Iterable[Feature], table: Table) -> Inputs:
    return {key: own for feature in features for key, own in feature.encode(table).items()}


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
