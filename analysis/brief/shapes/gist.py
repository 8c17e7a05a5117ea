"""What a sentence can say of a line. Each claim is a difference that is beyond its margins."""

from dataclasses import dataclass

import numpy as np

from analysis.brief.shapes.effects import Effect, Line
from analysis.features.term_names import as_typed
from analysis.typeset.text import rough

TURN = 0.25  # of a curve's height; if one end comes back by less, it has only levelled off
STEP = 0.6  # of a curve's height; if so much comes within three points, it is a step
POINTS_FOR_A_STEP = 12  # with fewer, three points are too much of the curve to be one place
SLIGHT = 0.25  # of the other group's effect; with no more, margin and all, a column does not matter


@dataclass(frozen=True)
class Change:
    """From one point of a line to another, to two digits."""

    start: str
    end: str
    rises: bool
    amount: float
    percent: float | None  # None unless the effect is told in percent
    rows: int | None  # that have `end`


@dataclass(frozen=True)
class Gist:
    form: str  # "flat", "change", "step" or "turn"
    changes: list[Change]  # a turn has two, from the turning point to each end
    when: str | None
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
    def of(cls, effect: Effect) -> "Saying":
        read = _of_curve if effect.is_curve else _of_levels
        gists = [read(effect, line) for line in effect.lines]
        height = max(np.ptp(line.amounts) for line in effect.lines)
        matter = [
            gist
            for gist, line in zip(gists, effect.lines, strict=True)
            if gist.form != "flat" or (np.abs(line.amounts) + line.margins).max() > SLIGHT * height
        ]
        only = len(matter) < len(gists) and any(gist.form != "flat" for gist in matter)
        is_switch = [one.end for one in effect.lines[0].points] == [0, 1]
        return cls(effect.column, matter if only else gists, effect.is_curve, is_switch, only)

    @property
    def is_clear(self) -> bool:
        return any(gist.form != "flat" for gist in self.gists)


def _of_curve(effect: Effect, line: Line) -> Gist:
    y, last, when = line.amounts, len(line.points) - 1, line.when and str(line.when)
    height, middle = np.ptp(y), _origin(line)
    for turn in (int(y.argmin()), int(y.argmax())):
        # The median is the plainer thing to compare with, if the curve is as low or as high there.
        at = turn if _differ(line, middle, turn) else middle
        ends = y[[0, last]] - y[at]
        is_turn = ends.prod() > 0 and np.abs(ends).min() > TURN * height
        if is_turn and _differ(line, at, 0) and _differ(line, at, last):
            return Gist("turn", [_change(effect, line, at, end) for end in (0, last)], when)
    if len(y) >= POINTS_FOR_A_STEP and not effect.is_dotted:
        rises = np.abs(y[2:] - y[:-2])
        at = int(rises.argmax())
        # The last points of a long tail are far apart, so a straight line rises much there too.
        x = np.array([one.end for one in line.points], dtype=float)
        is_narrow = x[at + 2] - x[at] < (1 - STEP) * np.ptp(x) / 2
        if rises[at] > STEP * height and is_narrow and _differ(line, at, at + 2):
            roundest = min(x[[at + 1, at, at + 2]], key=lambda own: len(f"{own:g}".strip("0.")))
            return Gist("step", [_change(effect, line, at, at + 2)], when, _named(effect, roundest))
    # From end to end. If those are too unsure, from the median to the surest point.
    surest = int((np.abs(y) - line.margins).argmax())
    for start, end in ((0, last), sorted((middle, surest))):
        if _differ(line, start, end) and abs(y[end] - y[start]) > height / 2:
            return Gist("change", [_change(effect, line, start, end)], when)
    return Gist("flat", [], when)


def _of_levels(effect: Effect, line: Line) -> Gist:
    """The dearest and the cheapest of the levels that clearly differ from the usual one."""
    y, usual = line.amounts, _origin(line)
    clear = np.where(np.abs(y) > line.margins, y, 0)
    ends = dict.fromkeys(int(at) for at in (clear.argmax(), clear.argmin()) if clear[at])
    changes = [_change(effect, line, usual, at) for at in ends]
    return Gist("change" if changes else "flat", changes, line.when and str(line.when))


def _origin(line: Line) -> int:
    return next(at for at, one in enumerate(line.points) if one.end == one.start)


def _differ(line: Line, first: int, second: int) -> bool:
    one, other = line.points[first], line.points[second]
    return abs(one.amount - other.amount) > one.margin + other.margin


def _change(effect: Effect, line: Line, start: int, end: int) -> Change:
    one, other = line.points[start], line.points[end]
    amount, price = other.amount - one.amount, line.base + one.amount
    percent = None
    if effect.in_percent and price > 0:
        percent = abs(100 * amount / price)
        percent = percent if amount < 0 else rough(percent, 2)  # a fall of 99.6% is not one of 100%
    names = _named(effect, one.end), _named(effect, other.end)
    return Change(*names, amount > 0, rough(abs(amount), 2), percent, other.rows)


def _named(effect: Effect, value: float | str) -> str:
    return value if isinstance(value, str) else f"{as_typed(value)} {effect.unit}".strip()
