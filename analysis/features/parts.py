"""A part of an additive model: a table of weights over one column, or over two.

A row touches only a few weights of a part: one for a level, two for a curve, four for a grid.
"""

from dataclasses import dataclass, field
from functools import cached_property
from math import prod

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.features.inputs import Inputs, Kind


@dataclass(frozen=True)
class Touches:
    """The weights that each row touches, and by how much. Both have shape (touches, rows)."""

    slots: Indices
    shares: Array | None  # None if every share is 1
    size: int

    @property
    def nearest(self) -> Indices:
        """On one axis, the weight that each row leans on most."""
        if self.shares is None:
            return np.asarray(self.slots[0])
        to_left, to_right = self.shares
        return np.asarray(self.slots[0] + (to_right > to_left))

    def times(self, weights: Array) -> Array:
        """X @ weights: a gather."""
        touched = weights.take(self.slots)
        if self.shares is None:
            return touched[0] if len(touched) == 1 else touched.sum(axis=0)
        return np.asarray(np.einsum("tr,tr->r", touched, self.shares))

    def totals(self, values: Array) -> Array:
        """X' @ values: a bincount."""
        if self.shares is None and len(self.slots) == 1:
            return np.bincount(self.slots[0], values, self.size).astype(float, copy=False)
        parts = (
            np.broadcast_to(values, self.slots.shape)
            if self.shares is None
            else self.shares * values
        )
        return np.bincount(self.slots.ravel(), parts.ravel(), self.size).astype(float, copy=False)

    def __mul__(self, other: Touches) -> Touches:
        """The touches of a table over both."""
        rows = self.slots.shape[1]
        slots = (self.slots[:, None] * other.size + other.slots).reshape(-1, rows)
        if self.shares is None and other.shares is None:
            return Touches(slots, None, self.size * other.size)
        first, second = (
            np.ones(side.slots.shape) if side.shares is None else side.shares
            for side in (self, other)
        )
        return Touches(slots, (first[:, None] * second).reshape(-1, rows), self.size * other.size)


@dataclass(frozen=True)
class Axis:
    """A curve runs straight from knot to knot. Any other kind has a weight for each code, and
    its last weight serves every code beyond."""

    column: str
    kind: Kind
    size: int
    knots: list[float] = field(default_factory=list)

    @cached_property
    def key(self) -> tuple[object, ...]:
        return self.column, self.kind, self.size, np.array(self.knots).tobytes()

    @cached_property
    def _ruler(self) -> tuple[Array, Array]:
        return np.array(self.knots), np.arange(self.size, dtype=float)

    def along(self, inputs: Inputs, heights: Array) -> Array:
        """For a curve with these heights at its knots, the height at each row."""
        return np.asarray(np.interp(inputs.read(self.column, self.kind), self._ruler[0], heights))

    def place(self, inputs: Inputs) -> tuple[Indices, Array | None]:
        """Each row's code. For a curve, the knot on its left, and how far it is to the next."""
        if self.kind != "curve":
            codes = inputs.read(self.column, self.kind)
            return np.minimum(codes, self.size - 1, dtype=np.intp), None
        position = self.along(inputs, self._ruler[1])
        left = np.minimum(position.astype(np.intp), self.size - 2)
        return left, position - left

    def touches(self, inputs: Inputs) -> Touches:
        left, share = self.place(inputs)
        if share is None:
            return Touches(np.ascontiguousarray(np.atleast_2d(left.T)), None, self.size)
        if ((share == 0) | (share == 1)).all():  # every row is on a knot, as with a count of rooms
            return Touches((left + share.astype(np.intp))[None], None, self.size)
        return Touches(np.stack([left, left + 1]), np.stack([1 - share, share]), self.size)


def curve(name: str, ranked: Array, most: int, even: float = 0.25) -> Axis:
    """Knots at quantiles of sorted values, and the share `even` of them spread evenly."""
    distinct = ranked[np.append(True, np.diff(ranked) > 0)]
    if len(distinct) > most:
        share = (np.searchsorted(ranked, distinct) + np.searchsorted(ranked, distinct, "right")) / 2
        spread = (distinct - distinct[0]) / np.ptp(distinct)
        place = (1 - even) * (share - share[0]) / np.ptp(share) + even * spread
        at = np.searchsorted(place, np.linspace(0, place[-1], most))
        distinct = np.unique(distinct[np.minimum(at, len(distinct) - 1)])
    return Axis(name, "curve", len(distinct), distinct.tolist())


@dataclass(frozen=True)
class Part:
    axes: list[Axis]
    weights: list[float]  # the table, row by row

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(axis.column for axis in self.axes))

    @property
    def is_whole(self) -> bool:
        return len(self.weights) == prod(axis.size for axis in self.axes)

    @cached_property
    def table(self) -> Array:
        return np.array(self.weights)

    def __call__(self, inputs: Inputs) -> Array:
        return add_parts([self], inputs)


def add_parts(parts: list[Part], inputs: Inputs) -> Array:
    """The parts' sum for each row. Parts with the same axis place the rows on it only once."""
    total = np.zeros(len(inputs))
    places: dict[object, tuple[Indices, Array | None]] = {}
    for part in parts:
        if [axis.kind for axis in part.axes] == ["curve"]:
            total += part.axes[0].along(inputs, part.table)
            continue
        for axis in part.axes:
            if axis.key not in places:
                places[axis.key] = axis.place(inputs)
        total += _look_up(part, [places[axis.key] for axis in part.axes])
    return total


def _look_up(part: Part, places: list[tuple[Indices, Array | None]]) -> Array:
    if len(places) == 1:
        weights = part.table.take(places[0][0])
        return weights.sum(axis=1) if weights.ndim > 1 else weights  # a row has several words
    (row, down), (column, across) = places
    width = part.axes[1].size
    cell = row * width + column

    def in_row(table: Array) -> Array:
        left = table.take(cell)
        return left if across is None else left + across * (table[1:].take(cell) - left)

    upper = in_row(part.table)
    return upper if down is None else upper + down * (in_row(part.table[width:]) - upper)
