"""One driver's effect as lines to draw: a line for all the rows, or one for each of two groups."""

from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np

from analysis.brief.valuer import When, Worth
from analysis.core.arrays import Array
from analysis.features.sums import SWITCH_VALUES

APART = 0.2  # of the larger effect; groups that differ by less would be drawn almost as one
SPIKE = 4  # times both its neighbours' margins; along a smooth curve, none is even double
EACH_END = 5  # of the dearest and of the cheapest levels, as many as a small panel can name


@dataclass(frozen=True)
class Line:
    """Each value or level against one of them, which is itself a point, at zero."""

    points: list[Worth]
    when: When | None = None

    @classmethod
    def through(cls, others: list[Worth], rows: int | None, when: When | None) -> Line:
        """`rows` have the value or level that the others are measured from."""
        first = others[0]
        percent = None if first.percent is None else 0.0
        zero = Worth(first.column, first.kind, first.start, first.start, 0.0, percent, 0.0, rows)
        points = [replace(point, when=when, base=first.base) for point in (zero, *others)]
        return cls(sorted(points, key=lambda point: point.end), when)

    def without_spikes(self) -> Line:
        """A point on the very edge of a step may be on either side of it, and so says nothing."""
        margins = self.margins
        beside = np.maximum(margins[:-2], margins[2:])
        is_kept = [True, *(margins[1:-1] <= SPIKE * beside), True]
        return replace(self, points=list(compress(self.points, is_kept)))

    @property
    def amounts(self) -> Array:
        return np.array([point.amount for point in self.points])

    @property
    def margins(self) -> Array:
        return np.array([point.margin for point in self.points])

    @property
    def base(self) -> float:
        return self.points[0].base

    def as_json(self) -> dict[str, Any]:
        points = [
            {
                "value": point.end,
                "amount": point.amount,
                "percent": point.percent,
                "margin": point.margin,
            }
            for point in self.points
        ]
        when = self.when and self.when.as_json()
        return {"column": self.points[0].column, "when": when, "points": points}


@dataclass(frozen=True)
class Effect:
    column: str
    lines: list[Line]
    multiplies: bool
    is_curve: bool = False
    is_dotted: bool = False  # a curve of a number with few values, which has nothing between them
    unit: str = ""  # of the number
    by_group: list[Worth] = field(default_factory=list)  # its entries in `worth`, if it is split
    rows: dict[str, int] = field(default_factory=dict)  # of each level, in the whole table

    @property
    def is_split(self) -> bool:
        return len(self.lines) > 1

    @property
    def is_of_makes(self) -> bool:
        return any(point.kind == "make" for point in self.lines[0].points)

    @property
    def partner(self) -> str | None:
        """The column that divides the rows."""
        return when.column if (when := self.lines[0].when) else None

    @property
    def ends(self) -> list[float | str]:
        """The dearest levels and the cheapest, dearest first."""
        points = (point for line in self.lines for point in line.points)
        amounts = {point.end: point.amount for point in points}
        levels = sorted(amounts, key=lambda level: -amounts[level])
        del levels[EACH_END:-EACH_END]
        return levels

    @property
    def in_percent(self) -> bool:
        return self.multiplies and all(line.base > 0 for line in self.lines)


def are_apart(first: Line, second: Line) -> bool:
    """In money and in percent: the same 10% is more money in a dear town, and that is no news."""
    other = {point.end: point for point in second.points}
    pairs = [(point, other[point.end]) for point in first.points if point.end in other]
    amounts = np.array([[point.amount for point in pair] for pair in pairs])
    margins = np.array([[point.margin for point in pair] for pair in pairs])

    def differ(scale: Array | float) -> bool:
        gaps = (amounts / scale) @ [1, -1]
        is_large = np.ptp(gaps) > APART * np.ptp(amounts / scale, axis=0).max()
        # A switch has one difference, which is already tested. Longer lines must be seen to part.
        is_seen = (np.abs(gaps) > np.hypot(*(margins / scale).T)).any()
        return bool(is_large and (is_seen or len(pairs) == SWITCH_VALUES))

    bases = np.array([first.base, second.base])
    return differ(1.0) and (bool(bases.min() <= 0) or differ(bases))
