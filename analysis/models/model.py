"""A trained model: a formula, and the guards that make it safe on new rows."""

from dataclasses import dataclass, field, replace

import numpy as np

from analysis.core.arrays import Array, Indices, Mask
from analysis.core.link import LINKS, Link
from analysis.core.transform import Transform
from analysis.features.encoding import Category, Feature, Quantity, hold
from analysis.features.parts import Part, add_parts
from analysis.features.terms import Inputs, Term, take
from analysis.models.unseen import StandIn

REACH = 2.0  # in widths of the training range. A value further out is more likely a slip
NEAR_THE_EDGE = 1 / 3  # of the range: enough rows for a slope, and near enough to show a bend
STEEPER = 1.25  # how much steeper than any slope that was seen the trend might really be
FURTHEST = 1e6  # widths of the range; a cap that keeps the limits finite
UNDER_THE_FLOOR = 0.1  # the share of the lowest training price to which a trend may fall


@dataclass(frozen=True)
class Formula:
    """intercept + sum(weight * term) + sum(part), and the way from that to a price."""

    terms: list[Term]
    weights: Array
    intercept: float
    transform: Transform
    link: Link = "identity"
    parts: list[Part] = field(default_factory=list)

    @property
    def multiplies(self) -> bool:
        """Whether each term is a percentage of the price, and not an amount."""
        return self.transform.log or self.link == "log"

    @property
    def aims_low(self) -> bool:
        """A model of the log, turned back with no smearing, falls short of the mean."""
        return self.transform.log and self.transform.factor == 1

    @property
    def columns(self) -> set[str]:
        named = {factor.column for term in self.terms for factor in term}
        return named | {name for part in self.parts for name in part.columns}

    def about(self, *columns: str) -> "Formula":
        """Just the terms and parts that depend on any of these columns."""
        kept = [at for at, term in enumerate(self.terms) if any(f.column in columns for f in term)]
        parts = [part for part in self.parts if set(columns) & set(part.columns)]
        terms = [self.terms[at] for at in kept]
        return replace(self, terms=terms, weights=self.weights[kept], intercept=0.0, parts=parts)

    def times(self, factor: float, plus: float) -> "Formula":
        """The formula whose weighted sum is this one's, times a factor, plus an amount."""
        parts = [replace(one, weights=[factor * w for w in one.weights]) for one in self.parts]
        intercept = factor * self.intercept + plus
        return replace(self, weights=factor * self.weights, intercept=intercept, parts=parts)

    def weighted_sum(self, inputs: Inputs) -> Array:
        total = add_parts(self.parts, inputs)
        total += self.intercept
        for weight, (first, *others) in zip(self.weights.tolist(), self.terms, strict=True):
            values = weight * first(inputs)
            for factor in others:
                values *= factor(inputs)
            total += values
        return total

    def price_of(self, sums: Array) -> Array:
        return self.transform.back(LINKS[self.link](sums))

    def __call__(self, inputs: Inputs) -> Array:
        return self.price_of(self.weighted_sum(inputs))


@dataclass(frozen=True)
class Beyond:
    """The cells that lie outside the training range, and what the trend makes of each."""

    rows: Indices
    columns: list[str]
    column_of: Indices  # a position in `columns`
    distance: Array  # in widths of the range
    gain: Array  # added to the row's price
    doubt: Array  # how far wrong that could be

    def by_row(self, values: Array, rows: int) -> Array:
        return np.bincount(self.rows, values, rows).astype(float)


_NOTHING_BEYOND = Beyond(np.zeros(0, np.intp), [], np.zeros(0, np.intp), *np.zeros((3, 0)))


@dataclass(frozen=True)
class Guards:
    """What the textbook experiments lack. The formula sees only inputs in the training range,
    and beyond it the price goes on in a straight line."""

    features: list[Feature]
    floor: float | None  # the lowest training price, if none is negative
    ceiling: float  # the highest; it binds only a log model, whose errors grow exponentially
    reach: float = REACH  # 0 holds the price flat
    falls_back: bool = False  # past its reach, a model of format 2 goes back to the edge's price
    stand_ins: list[StandIn] = field(default_factory=list)

    @classmethod
    def of(cls, features: list[Feature], y: Array) -> "Guards":
        return cls(features, float(y.min()) if y.min() >= 0 else None, float(y.max()))

    def bound(self, formula: Formula, prices: Array) -> Array:
        prices = prices if self.floor is None else np.maximum(prices, self.floor)
        return np.minimum(prices, self.ceiling) if formula.multiplies else prices

    def unseen(self, inputs: Inputs) -> list[tuple[StandIn, Mask]]:
        """For each column that has a level that was never seen, the rows that have one."""
        categories = {one.name: one for one in self.features if isinstance(one, Category)}
        found = ((one, one.rows(categories[one.column], inputs)) for one in self.stand_ins)
        return [(one, rows) for one, rows in found if rows.any()]

    def hold(self, inputs: Inputs) -> Inputs:
        """With every number in the training range, and every level one that was seen."""
        held = hold(self.features, inputs)
        for stand_in, rows in self.unseen(inputs):
            held |= stand_in.put_in(rows, inputs)
        return held

    def predict(self, formula: Formula, inputs: Inputs) -> Array:
        return self.assess(formula, inputs)[0]

    def assess(self, formula: Formula, inputs: Inputs) -> tuple[Array, Beyond]:
        held = self.hold(inputs)
        prices = self.bound(formula, formula(held))
        beyond = self._beyond(formula, inputs, held, prices)
        if len(beyond.rows):
            # A falling trend may pass the lowest training price, but never reaches zero.
            least = None if self.floor is None else UNDER_THE_FLOOR * np.minimum(prices, self.floor)
            prices = np.clip(prices + beyond.by_row(beyond.gain, len(prices)), least, np.inf)
        return prices, beyond

    def _beyond(self, formula: Formula, inputs: Inputs, held: Inputs, prices: Array) -> Beyond:
        # `hold` hands back the very same array where nothing was out of range.
        ranges = [
            one
            for one in self.features
            if isinstance(one, Quantity) and held[one.name] is not inputs[one.name]
            if one.low < one.high and self.reach
        ]
        if not ranges:
            return _NOTHING_BEYOND
        found = {one.name: np.flatnonzero(inputs[one.name] != held[one.name]) for one in ranges}
        rows = np.concatenate(list(found.values()))
        column_of = np.repeat(np.arange(len(ranges)), [len(found[one.name]) for one in ranges])
        past = np.concatenate(
            [
                (inputs[one.name] - held[one.name])[found[one.name]] / (one.high - one.low)
                for one in ranges
            ]
        )

        def slope(share: float) -> Array:
            """The rise in price for a width of the range, over this share of it by the edge."""
            inward = take(held, rows)
            for at, one in enumerate(ranges):
                own = column_of == at
                inward[one.name][own] -= np.sign(past[own]) * share * (one.high - one.low)
            inward = hold(ranges, inward)  # against rounding
            return (prices[rows] - self.bound(formula, formula(inward))) / share

        near, whole = slope(NEAR_THE_EDGE), slope(1.0)
        gentler = np.where(near * whole > 0, np.where(abs(near) < abs(whole), near, whole), 0)
        distance = np.minimum(np.abs(past), FURTHEST)
        gain = gentler * np.minimum(distance, self.reach)
        if self.falls_back:
            gain[distance > self.reach] = 0
        doubt = STEEPER * np.maximum(abs(near), abs(whole)) * distance - abs(gain)
        return Beyond(rows, [one.name for one in ranges], column_of, distance, gain, doubt)


@dataclass(frozen=True)
class Model:
    """A predictor. It has its guards, or lacks them, wherever it is scored."""

    formula: Formula
    guards: Guards | None = None

    def __call__(self, inputs: Inputs) -> Array:
        return self.guards.predict(self.formula, inputs) if self.guards else self.formula(inputs)
