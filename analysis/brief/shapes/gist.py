"""What a sentence can say of a line. Each claim is a difference that is beyond its margins."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from analysis.brief.shapes.effects import Effect, Line
from analysis.brief.valuer import When
from analysis.core.arrays import Array
from analysis.features.term_names import as_typed
from analysis.typeset.text import rough

TURN = 0.25  # of a curve's height; if one end comes back by less, it has only levelled off
STEP = 0.5  # of a curve's height; if so much comes in one narrow place, it is a step
NARROW = 0.2  # of a curve's width; a straight line rises by well under half within so little
STEEPER = 4  # times the curve on either side; a smooth bend is as steep on one of them
WORTH_A_SENTENCE = 20  # rows of a level; a rarer one is a curiosity, and the picture has it
MANY_TIMES = 2  # "adds 160%" is too easily taken for "adds 60%"
SLIGHT = 0.25  # of the other group's effect; with no more, margin and all, a column does not matter


@dataclass(frozen=True)
class Change:
    """From one point of a line to another, to two digits."""

    start: str
    end: str
    rises: bool
    amount: float
    percent: float | None  # None unless the effect is told in percent
    times: float | None  # the new price over the old, if a percent would be too large to say


@dataclass(frozen=True)
class Gist:
    form: str  # "flat", "change", "step" or "turn"
    changes: list[Change]  # a turn has two, from the turning point to each end
    when: When | None
    at: str = ""  # where a step is


@dataclass(frozen=True)
class Saying:
    """The facts of one sentence."""

    column: str
    gists: list[Gist]
    is_curve: bool
    is_switch: bool  # its values are 0 and 1
    only: bool  # it matters in the one group that `gists` has, and not in the other

    @classmethod
    def of(cls, effect: Effect) -> Saying:
        read = _of_curve if effect.is_curve else _of_levels
        gists = [read(effect, line) for line in effect.lines]
        height = max(np.ptp(line.amounts) for line in effect.lines)
        matter = [
            gist
            for gist, line in zip(gists, effect.lines, strict=True)
            if gist.form != "flat" or (np.abs(line.amounts) + line.margins).max() > SLIGHT * height
        ]
        only = len(matter) < len(gists) and any(gist.form != "flat" for gist in matter)
        is_switch = [point.end for point in effect.lines[0].points] == [0, 1]
        return cls(effect.column, matter if only else gists, effect.is_curve, is_switch, only)

    @property
    def surprises(self) -> bool:
        """Whether one number would mislead: it turns or steps, or its groups go different ways."""
        ways = {gist.changes[0].rises if gist.changes else None for gist in self.gists}
        return (
            self.only or len(ways) > 1 or any(gist.form in ("turn", "step") for gist in self.gists)
        )

    @property
    def is_clear(self) -> bool:
        return any(gist.form != "flat" for gist in self.gists)


def _of_curve(effect: Effect, line: Line) -> Gist:
    y, last, when = line.amounts, len(line.points) - 1, line.when
    height, middle = np.ptp(y), _origin(line)
    for turn in (int(y.argmin()), int(y.argmax())):
        # The median is the plainer thing to compare with, if the curve is as low or as high there.
        at = turn if _differ(line, middle, turn) else middle
        ends = y[[0, last]] - y[at]
        is_turn = ends.prod() > 0 and np.abs(ends).min() > TURN * height
        if is_turn and _differ(line, at, 0) and _differ(line, at, last):
            return Gist("turn", [_change(effect, line, at, end) for end in (0, last)], when)
    if not effect.is_dotted and (step := _step(line)):
        near = [float(point.end) for point in line.points[step[0] : step[1] + 1]]
        place = _named(effect, _roundest(near, y[step[0] : step[1] + 1]))
        return Gist("step", [_change(effect, line, *step)], when, place)
    # From end to end. If those are too unsure, from the median to the surest point.
    surest = int((np.abs(y) - line.margins).argmax())
    for start, end in ((0, last), sorted((middle, surest))):
        if _differ(line, start, end) and abs(y[end] - y[start]) > height / 2:
            return Gist("change", [_change(effect, line, start, end)], when)
    return Gist("flat", [], when)


def _step(line: Line) -> tuple[int, int] | None:
    """The two nearest points between which the curve clearly does most of its rise or fall."""
    x, y = np.array([float(point.end) for point in line.points]), line.amounts

    def slope(start: int, end: int) -> float:
        return float(abs(y[end] - y[start]) / (x[end] - x[start]))

    steps = [
        (start, end)
        for start, end in combinations(range(len(x)), 2)
        if start > 0
        and end < len(x) - 1
        and x[end] - x[start] < NARROW * np.ptp(x)
        and end - start < NARROW * len(x)  # or the crowded start of a long tail would count
        and abs(y[end] - y[start]) > STEP * np.ptp(y)
        and _differ(line, start, end)
        and slope(start, end) > STEEPER * max(slope(0, start), slope(end, -1))
    ]
    return min(steps, key=lambda step: x[step[1]] - x[step[0]], default=None)


def _roundest(x: list[float], y: Array) -> float:
    """The value with the fewest digits that is within the largest jump."""
    at = int(np.abs(np.diff(y)).argmax())
    low, high = x[at : at + 2]
    middle = (low + high) / 2
    return next(
        (rounded for n in range(1, 9) if low <= (rounded := rough(middle, n)) <= high), middle
    )


def _of_levels(effect: Effect, line: Line) -> Gist:
    """The dearest and the cheapest of the levels that clearly differ from the usual one."""
    y, usual = line.amounts, _origin(line)
    is_clear = np.abs(y) > line.margins
    drawn = effect.ends
    is_common = is_clear & [
        point.end in drawn and (point.rows or 0) >= WORTH_A_SENTENCE for point in line.points
    ]
    clear = np.where(is_common if is_common.any() else is_clear, y, 0)
    ends = dict.fromkeys(int(at) for at in (clear.argmax(), clear.argmin()) if clear[at])
    changes = [_change(effect, line, usual, at) for at in ends]
    return Gist("change" if changes else "flat", changes, line.when)


def _origin(line: Line) -> int:
    return next(at for at, point in enumerate(line.points) if point.end == point.start)


def _differ(line: Line, first: int, second: int) -> bool:
    point, other = line.points[first], line.points[second]
    return abs(point.amount - other.amount) > point.margin + other.margin


def _change(effect: Effect, line: Line, start: int, end: int) -> Change:
    point, other = line.points[start], line.points[end]
    amount, price = other.amount - point.amount, line.base + point.amount
    percent = times = None
    if effect.in_percent and price > 0:
        percent, ratio = rough(abs(100 * amount / price), 2), 1 + amount / price
        times = rough(ratio, 2) if ratio >= MANY_TIMES else None
    names = _named(effect, point.end), _named(effect, other.end)
    return Change(*names, amount > 0, rough(abs(amount), 2), percent, times)


def _named(effect: Effect, value: float | str) -> str:
    return value if isinstance(value, str) else f"{as_typed(value)} {effect.unit}".strip()
