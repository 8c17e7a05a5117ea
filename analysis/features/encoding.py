"""Turn columns into numbers, using only what the training rows show."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.features.terms import Factor, Inputs, Term, input_key
from analysis.features.words import common_words, word_codes
from analysis.reading.columns import Column
from analysis.reading.dates import calendar
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels, level_key
from analysis.reading.table import Table

OTHER = "(other)"
FEW_LEVELS = 10  # each of so few can have its own effect, so their words would add nothing
MOST_ONE_HOT = 40  # levels of one column
TIME_UNITS = {"years": 1.0, "days": 365.2425, "hours": 8765.82, "minutes": 525_949.2}  # a year
DIGEST = "\n"  # starts a rare level's digest. No label holds a line break


@dataclass(frozen=True)
class Quantity:
    """A numeric column: the median that fills its gaps, and its range."""

    name: str
    fill: float
    low: float
    high: float
    gaps: list[str] = field(default_factory=list)  # the kinds of gap that have their own effect
    is_date: bool = False
    between: list[str] = field(default_factory=list)  # two dates, if it is the time between them
    per_year: float = 1.0  # then, how many of its units make a year

    @property
    def columns(self) -> list[str]:
        return self.between or [self.name]

    def spans(self, x: Array) -> bool:
        """Whether every value is a number in the training range."""
        return bool(((x >= self.low) & (x <= self.high)).all())

    def values(self, table: Table) -> Array:
        own = [np.asarray(table.values[name]) for name in self.columns]
        # Rounded, as a date in years is not exact to the second.
        return np.round((own[1] - own[0]) * self.per_year, 4) if self.between else own[0]

    def encode(self, table: Table) -> Inputs:
        values = self.values(table)
        missing = np.isnan(values)
        inputs: Inputs = {
            self.name: np.where(missing, self.fill, values) if missing.any() else values
        }
        if self.gaps:
            found = table.gaps.get(self.name, Levels([""], np.zeros(len(values), dtype=np.int32)))
            inputs[input_key(self.name, "gap")] = np.where(
                missing, positions(found, self.gaps) + 1, 0
            )
        if self.is_date:
            inputs |= {
                input_key(self.name, kind): codes for kind, codes in calendar(values).items()
            }
        return inputs

    def usual(self) -> Inputs:
        """The inputs of one row that has the median."""
        inputs: Inputs = {self.name: np.array([self.fill])}
        extra = calendar(inputs[self.name]) if self.is_date else {}
        extra |= {"gap": np.zeros(1, dtype=int)} if self.gaps else {}
        return inputs | {input_key(self.name, kind): codes for kind, codes in extra.items()}

    def terms(self) -> list[Term]:
        factors = [Factor(self.name, "linear")] if self.low < self.high else []
        factors += [Factor(self.name, "gap", code + 1) for code in range(len(self.gaps))]
        return [(factor,) for factor in factors]


@dataclass(frozen=True)
class Category:
    """A column of text. Its common levels are one-hot encoded against the first."""

    name: str
    levels: list[str]
    pool: int  # the code of every other level: one past `levels`, or that of the commonest
    # For `shaped`: every level, commonest first. A rare one may be a name, so it is only a digest.
    ranked: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    commonest: int = 0  # a position in `levels`

    @property
    def columns(self) -> list[str]:
        return [self.name]

    def encode(self, table: Table) -> Inputs:
        inputs: Inputs = {self.name: np.zeros(len(table.y), dtype=np.int32)}
        if isinstance(values := table.values.get(self.name), Levels):
            codes = positions(values, self.levels)
            inputs[self.name] = np.where(codes < 0, self.pool, codes)
            if self.ranked:
                ranks = positions(values, self.ranked)
                inputs[input_key(self.name, "rank")] = np.where(ranks < 0, len(self.ranked), ranks)
        if self.words:
            inputs[input_key(self.name, "words")] = word_codes(table.cells(self.name), self.words)
        return inputs

    def usual(self) -> Inputs:
        """The inputs of one row that has the commonest level, and none of the words."""
        extra: Inputs = {"rank": np.zeros(1, dtype=int)} if self.ranked else {}
        extra |= {"words": np.array([[len(self.words)]])} if self.words else {}
        inputs: Inputs = {self.name: np.array([self.commonest])}
        return inputs | {input_key(self.name, kind): codes for kind, codes in extra.items()}

    @property
    def labels(self) -> list[str]:
        return [*self.levels, OTHER] if self.pool == len(self.levels) else self.levels

    def terms(self) -> list[Term]:
        return [(Factor(self.name, "level", code),) for code in range(1, len(self.labels))]


Feature: TypeAlias = Quantity | Category


@lru_cache(maxsize=2**18)
def _digest(label: str) -> str:
    return DIGEST + hashlib.blake2b(level_key(label).encode(), digest_size=6).hexdigest()


def positions(values: Levels, known: list[str]) -> Indices:
    """Each row's position among the known labels, or -1."""
    position = _position_of(tuple(known))
    has_digests = bool(known) and known[-1].startswith(DIGEST)
    found = np.full(len(values.labels), -1, np.int32)
    for at in np.flatnonzero(values.counts):
        label = values.labels[at]
        found[at] = position.get(level_key(label), -1)
        if has_digests and found[at] < 0:
            found[at] = position.get(_digest(label), -1)
    return found[values.codes]


@lru_cache(maxsize=256)  # a model is often asked for one row after another
def _position_of(known: tuple[str, ...]) -> dict[str, int]:
    return {
        own if own.startswith(DIGEST) else level_key(own): at for at, own in enumerate(known) if own
    }


def learn(column: Column, table: Table, most_levels: int) -> Feature:
    name, values = column.name, table.values.get(column.name)
    if values is None:
        return Category(name, [], 0, words=common_words(table.cells(name)))
    if not isinstance(values, Levels):
        seen = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
        kinds = table.gaps.get(name, Levels([], np.zeros(0, dtype=np.int32)))
        gaps = [kinds.labels[at] for at in np.flatnonzero(kinds.counts >= FEWEST_IN_LEVEL) if at]
        low, high = float(seen.min()), float(seen.max())
        return Quantity(name, float(np.median(seen)), low, high, gaps, column.role == "date")
    counts = values.counts
    order = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), most_levels)]
    common = np.sort(order[counts[order] >= FEWEST_IN_LEVEL][:MOST_ONE_HOT])
    # A pool that is itself rare cannot carry a weight, so it joins the commonest level.
    own_pool = counts.sum() - counts[common].sum() >= FEWEST_IN_LEVEL or not len(common)
    commonest = int(counts[common].argmax()) if len(common) else 0
    hidden = counts < FEWEST_IN_LEVEL
    has_words = len(order) > FEW_LEVELS and not column.is_id
    return Category(
        name,
        levels=[values.labels[at] for at in common],
        pool=len(common) if own_pool else commonest,
        commonest=commonest,
        ranked=[_digest(values.labels[at]) if hidden[at] else values.labels[at] for at in order],
        words=common_words(table.cells(name)) if has_words else [],
    )


def spans(dates: list[Quantity], table: Table) -> list[Quantity]:
    """The time from each date to the next one in the row, in a unit that suits its length."""
    found = []
    for start, end in pairwise(sorted(dates, key=lambda one: (one.fill, one.name))):
        years = np.asarray(table.values[end.name]) - np.asarray(table.values[start.name])
        if not len(years := years[~np.isnan(years)]):
            continue
        if np.median(years) < 0:
            start, end = end, start
        usual = np.abs(years).mean()
        unit = next((unit for unit in TIME_UNITS if usual * TIME_UNITS[unit] >= 2), "minutes")
        name, between = f"{unit} from {start.name} to {end.name}", [start.name, end.name]
        span = Quantity(name, 0, 0, 0, between=between, per_year=TIME_UNITS[unit])
        low, middle, high = map(float, np.nanquantile(span.values(table), [0, 0.5, 1]))
        found.append(replace(span, fill=middle, low=low, high=high))
    return [span for span in found if span.name not in table.sheet.names]


def is_useful(feature: Feature) -> bool:
    return bool(
        feature.terms() or (isinstance(feature, Category) and (feature.words or feature.ranked[1:]))
    )


def encode(features: Iterable[Feature], table: Table) -> Inputs:
    return {key: own for feature in features for key, own in feature.encode(table).items()}


def hold(features: Iterable[Feature], inputs: Inputs) -> Inputs:
    """Inputs held to the range that the features were learned on."""
    held = dict(inputs)
    for one in features:
        if isinstance(one, Quantity) and not one.spans(inputs[one.name]):
            held[one.name] = np.clip(inputs[one.name], one.low, one.high)
    return held


def narrow(features: Sequence[Feature], inputs: Inputs) -> list[Feature]:
    """The same features, with the ranges of these rows, less any wild value at either end."""

    def narrowed(feature: Quantity) -> Quantity:
        x = inputs[feature.name]
        inset = 1 + len(x) // 500
        low, inner_low, inner_high, high = np.partition(x, ends := [0, inset, -1 - inset, -1])[ends]
        if (slack := inner_high - inner_low) and (
            low < inner_low - slack or high > inner_high + slack
        ):
            tame = x[(x >= inner_low - slack) & (x <= inner_high + slack)]
            low, high = tame.min(), tame.max()
        return replace(
            feature, low=float(low), high=float(high), fill=float(np.clip(feature.fill, low, high))
        )

    return [narrowed(one) if isinstance(one, Quantity) else one for one in features]
