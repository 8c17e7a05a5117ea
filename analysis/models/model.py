"""A model: a formula, with the guards that make it safe on new rows."""

from dataclasses import dataclass, field

import numpy as np

from analysis.core.arrays import Array, Indices, Mask
from analysis.features.encoding import Category, Feature, Quantity, hold
from analysis.features.inputs import Inputs
from analysis.models.formula import Formula
from analysis.models.unseen import StandIn

REACH = 2.0  # in widths of the training range. A value further out is more likely a slip
FURTHEST_REACH = 1000.0  # that of an exact formula, which no row has cast doubt on
NEAR_THE_EDGE = 1 / 3  # of the range: enough rows for a slope, and near enough to show a bend
STEEPER = 1.25  # how much steeper than any slope that was seen the trend might really be
FURTHEST = 1e6  # widths of the range; a cap that keeps the limits finite
UNDER_THE_FLOOR = 0.1  # the share of the lowest training price to which a trend may fall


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
class Model:
    """Its formula sees only inputs in the training range. Beyond that, the price goes on in a
    straight line. The textbook experiments have a bare formula, and so lack these guards."""

    formula: Formula
    features: list[Feature]
    floor: float | None  # the lowest training price, if none is negative
    ceiling: float  # the highest; it binds only a log model, whose errors grow exponentially
    reach: float = REACH  # 0 holds the price flat
    falls_back: bool = False  # past its reach, a model of format 2 goes back to the edge's price
    stand_ins: list[StandIn] = field(default_factory=list)

    def __call__(self, inputs: Inputs) -> Array:
        return self.assess(inputs)[0]

    def bound(self, prices: Array) -> Array:
        prices = prices if self.floor is None else np.maximum(prices, self.floor)
        return np.minimum(prices, self.ceiling) if self.formula.multiplies else prices

    def price_of(self, sums: Array) -> Array:
        """From the formula's weighted sums to prices between the floor and the ceiling."""
        return self.bound(self.formula.price_of(sums))

    def unseen(self, inputs: Inputs) -> list[tuple[StandIn, Mask]]:
        """For each column that has a level that was never seen, the rows that have one."""
        ranks = {
            feature.name: len(feature.ranked)
            for feature in self.features
            if isinstance(feature, Category)
        }
        found = (
            (stand_in, inputs.categories[stand_in.column].rank == ranks[stand_in.column])
            for stand_in in self.stand_ins
        )
        return [(stand_in, rows) for stand_in, rows in found if rows.any()]

    def hold(self, inputs: Inputs) -> Inputs:
        """With every number in the training range, and every level one that was seen."""
        held = hold(self.features, inputs)
        for stand_in, rows in self.unseen(inputs):
            ranks = np.where(rows, stand_in.rank, inputs.categories[stand_in.column].rank)
            held = held.changed(stand_in.column, rank=ranks)
        return held

    def assess(self, inputs: Inputs) -> tuple[Array, Beyond]:
        held = self.hold(inputs)
        prices = self.bound(self.formula(held))
        beyond = self._beyond(inputs, held, prices)
        if len(beyond.rows):
            # A falling trend may pass the lowest training price, but never reaches zero.
            least = None if self.floor is None else UNDER_THE_FLOOR * np.minimum(prices, self.floor)
            prices = np.clip(prices + beyond.by_row(beyond.gain, len(prices)), least, np.inf)
        return prices, beyond

    def _beyond(self, inputs: Inputs, held: Inputs, prices: Array) -> Beyond:
        # `hold` hands back the very same column where nothing was out of range.
        ranges = [
            feature
            for feature in self.features
            if isinstance(feature, Quantity)
            and held.numbers[feature.name] is not inputs.numbers[feature.name]
            if feature.width and self.reach
        ]
        if not ranges:
            return _NOTHING_BEYOND
        found, excesses = [], []  # for each column: the rows outside its range, and how far out
        for feature in ranges:
            given, edge = inputs.numbers[feature.name].values, held.numbers[feature.name].values
            outside = np.flatnonzero(given != edge)
            found.append(outside)
            excesses.append((given[outside] - edge[outside]) / feature.width)
        rows, past = np.concatenate(found), np.concatenate(excesses)
        column_of = np.repeat(np.arange(len(ranges)), list(map(len, found)))
        at_edge = held[rows]

        def slope(share: float) -> Array:
            """The rise in price for a width of the range, over this share of it by the edge."""
            moved = {}
            for at, feature in enumerate(ranges):
                step = np.sign(past) * (column_of == at) * share * feature.width
                moved[feature.name] = at_edge.numbers[feature.name].values - step
            inward = hold(ranges, at_edge.with_values(moved))  # against rounding
            return (prices[rows] - self.bound(self.formula(inward))) / share

        near, whole = slope(NEAR_THE_EDGE), slope(1.0)
        gentler = np.where(near * whole > 0, np.where(abs(near) < abs(whole), near, whole), 0)
        distance = np.minimum(np.abs(past), FURTHEST)
        gain = gentler * np.minimum(distance, self.reach)
        if self.falls_back:
            gain[distance > self.reach] = 0
        doubt = STEEPER * np.maximum(abs(near), abs(whole)) * distance - abs(gain)
        return Beyond(rows, [feature.name for feature in ranges], column_of, distance, gain, doubt)
