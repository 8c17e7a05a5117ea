"""90% prediction intervals, from the errors of rows that a model never saw.

A second, small additive model says how large each row's errors run, on each side. The errors
are divided by that, and the limits are their 5th and 95th percentiles.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from analysis.core.arrays import Array
from analysis.features.encoding import Category, Feature
from analysis.features.parts import Axis, Part, Touches, add_parts, curve
from analysis.features.sample import Sample
from analysis.features.terms import Inputs, input_key

LEVEL = 0.9
_TAIL = 20  # one row in 20 may fall on each side
FEWEST_ROWS = _TAIL - 1
PREDICTION = input_key("", "prediction")  # an input of the width's parts, beside the columns
MOST_COLUMNS, HALF_TRUSTED_ROWS = 100, 500


@dataclass(frozen=True)
class Interval:
    """prediction + [below, above] * prediction**power * exp(that side's parts)."""

    below: float
    above: float
    power: float  # 0 gives a constant width, 1 a constant percentage
    parts_below: list[Part] = field(default_factory=list)
    parts_above: list[Part] = field(default_factory=list)

    def reach(self, predicted: Array, inputs: Inputs) -> tuple[Array, Array]:
        """How far the interval runs below each prediction, and how far above."""
        scale, inputs = np.abs(predicted) ** self.power, inputs | {PREDICTION: predicted}
        down, up = (np.exp(add_parts(own, inputs)) for own in (self.parts_below, self.parts_above))
        return -self.below * scale * down, self.above * scale * up


def calibrate(held_out: Sample, predicted: Array, features: list[Feature]) -> Interval | None:
    """None if the rows are too few."""
    y = held_out.y
    if len(y) < FEWEST_ROWS:
        return None

    def with_power(power: float) -> Interval:
        errors = (y - predicted) / np.abs(predicted) ** power
        return Interval(-_limit(-errors), _limit(errors), power)

    def interval_score(interval: Interval) -> float:
        """Width, plus a charge for each miss: lowest when the width follows the errors."""
        down, up = interval.reach(predicted, {})
        miss = np.abs(y - np.clip(y, predicted - down, predicted + up))
        return float(np.mean(down + up + _TAIL * miss))

    powers = (0.0, 0.5, 1.0) if predicted.min() > 0 else (0.0,)
    interval = min(map(with_power, powers), key=interval_score)
    errors = (y - predicted) / np.abs(predicted) ** interval.power
    inputs = held_out.inputs | {PREDICTION: predicted}
    axes = [(axis, axis.touches(inputs)) for axis in _axes(features, inputs)]
    _, item, listings = np.unique(held_out.places, return_inverse=True, return_counts=True)
    below, parts_below = _one_side(-errors, axes, 1 / listings[item])
    above, parts_above = _one_side(errors, axes, 1 / listings[item])
    return Interval(-below, above, interval.power, parts_below, parts_above)


def _limit(errors: Array) -> float:
    """The least value that a new error passes only once in _TAIL times."""
    outside = (len(errors) + 1) // _TAIL
    return max(float(np.partition(errors, -outside)[-outside]), 0.0)


def _axes(features: list[Feature], inputs: Inputs) -> list[Axis]:
    axes = [curve(PREDICTION, np.sort(inputs[PREDICTION]), 8, even=0)]
    for feature in features[:MOST_COLUMNS]:
        if isinstance(feature, Category):
            axes.append(Axis(feature.name, "level", len(feature.labels)))
        else:
            axes.append(curve(feature.name, np.sort(inputs[feature.name]), 6, even=0))
            axes += [Axis(feature.name, "gap", len(feature.gaps) + 1)]
    return [axis for axis in axes if axis.size > 1]


def _one_side(
    errors: Array, axes: list[tuple[Axis, Touches]], row_weights: Array
) -> tuple[float, list[Part]]:
    """The limit for positive errors, and the parts that fit it to each kind of row."""
    logs, tables = np.zeros(len(errors)), [np.zeros(axis.size) for axis, _ in axes]

    def adjust(find_change: Callable[[Array, Touches], Array], passes: int) -> None:
        nonlocal logs
        for _ in range(passes):
            for (_, touches), table in zip(axes, tables, strict=True):
                if (change := find_change(errors * np.exp(-logs), touches)).any():
                    table += change
                    logs += touches.times(change)

    adjust(lambda scaled, touches: _by_size(scaled, touches, row_weights), passes=3)
    limit = _limit(errors * np.exp(-logs)) or float((errors * np.exp(-logs)).max(initial=0)) / 1e3
    if limit:

        def by_misses(scaled: Array, touches: Touches) -> Array:
            return _by_misses(scaled / limit, touches, row_weights)

        adjust(by_misses, passes=1)
        # One column's narrowing can undo another's widening, so the last pass only widens.
        adjust(lambda scaled, touches: by_misses(scaled, touches).clip(0), passes=1)
        # These rows now seem too well covered. The fewer they are, the more of that is luck.
        trust = len(errors) / (len(errors) + HALF_TRUSTED_ROWS)
        limit *= ((_limit(errors * np.exp(-logs)) or limit) / limit) ** trust
    found = zip(axes, tables, strict=True)
    return limit, [Part([axis], table.tolist()) for (axis, _), table in found if table.any()]


def _by_size(errors: Array, touches: Touches, row_weights: Array) -> Array:
    """The log of each kind of row's root mean square error, shrunk if the evidence is slight."""
    sizes = np.maximum(errors, 0)
    cap = np.partition(sizes, top := -1 - len(sizes) // 100)[top] or sizes.max() or 1.0
    squares = np.minimum(sizes / cap, 1) ** 2
    squares /= np.average(squares, weights=row_weights) or 1.0
    totals, rows = touches.totals(squares * row_weights), touches.totals(row_weights)
    # A row that is shared between two knots adds less noise to each.
    noise, kinds = (
        squares.var() * (1 if touches.shares is None else 0.7),
        np.count_nonzero(rows) - 1,
    )
    spread = float(((totals - rows) ** 2 / np.maximum(rows, 1)).sum())
    if not spread > noise * (kinds + 2.5 * np.sqrt(2 * kinds) + 1) > 0:
        return np.zeros(touches.size)
    prior = noise * rows.sum() / (spread - noise * kinds)  # worth so many rows
    return np.asarray(np.log((totals + prior) / (rows + prior)) / 2)


def _by_misses(errors: Array, touches: Touches, row_weights: Array) -> Array:
    """Where a kind of row passes 1 far too often or too seldom, the log of its own limit."""
    kind, change = touches.nearest, np.zeros(touches.size)
    expected = np.bincount(kind, row_weights, touches.size) / _TAIL
    misses = np.bincount(kind, row_weights * (errors > 1), touches.size)
    surprise = (misses - expected) / np.sqrt(np.maximum(expected, 1))
    # Too narrow is the worse fault, so it takes less evidence.
    for at in np.flatnonzero(((surprise > 1.5) | (surprise < -3)) & (expected >= 1)):
        own = _limit(errors[kind == at])
        # A far narrower limit would come from rows that cannot miss, such as free ones.
        change[at] = np.log(own) if own > 0.6 else 0
    return change
