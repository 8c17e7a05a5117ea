"""The groups whose prices moved apart from the market's."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from analysis.brief.market.index import Index
from analysis.core.arrays import Array, Indices, Mask
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels
from analysis.reading.privacy import may_show

FEWEST_ROWS = 30  # in a group; with fewer, its trend is mostly noise
SEARCHED_LEVELS = 50  # the commonest of a column; this bounds the time
NEAR_AN_END = 0.1  # of the trend's span. A group with no row so near was not there all along
BY_CHANCE = 0.04  # of naming any group, if all move together
MATTERS = 5.0  # points; a smaller gap from the market is not worth a reader's time
OFF_THE_LINE = 2.0  # standard errors, which chance gives about one time in twenty
MOST_GROUPS = 4  # as many lines as can be told apart


@dataclass(frozen=True)
class GroupTrend:
    column: str
    level: str
    percent: float  # between the same periods as the market's
    rows: int
    path: list[float | None]  # its index in each period, where it has rows enough

    @property
    def rose(self) -> bool:
        return self.percent > 0


def find_groups(
    index: Index, categories: dict[str, Levels], at: Indices, period: Indices, ends: Indices
) -> list[GroupTrend]:
    """Fit a straight line to each group's gap from the index. `at` are the index's rows."""
    gaps, market = index.rows - index.levels[period], index.change(*ends)[0]
    groups = list(_groups(categories, at, period, ends))
    bar = NormalDist().inv_cdf(1 - BY_CHANCE / 2 / max(len(groups), 1))
    found: list[tuple[float, GroupTrend]] = []
    for column, level, rows in groups:
        middle = period[rows].mean()
        weights = (period[rows] - middle) / np.sum((period[rows] - middle) ** 2)
        slope, error = weights @ gaps[rows], np.sqrt(weights**2 @ index.dearness.variances[rows])
        on_the_line = gaps[rows].mean() + slope * (ends - middle)
        start, end = index.levels[ends] + [
            _gap_in(rows & (period == end), gaps, index.dearness.variances, expected)
            for end, expected in zip(ends, on_the_line, strict=True)
        ]
        percent = 100 * (index.dearness.ratio(start, end) - 1)
        if abs(slope) > bar * error and abs(percent - market) >= MATTERS:
            path = _path(index, index.rows[rows], period[rows], start)
            trend = GroupTrend(column, level, percent, int(rows.sum()), path)
            found.append((abs(slope) / (error or 1.0), trend))
    clearest = [trend for _, trend in sorted(found, key=lambda pair: -pair[0])]
    # Other columns' groups may only overlap with those of the clearest.
    chosen = [trend for trend in clearest if trend.column == clearest[0].column][:MOST_GROUPS]
    return sorted(chosen, key=lambda trend: -trend.percent)


def _gap_in(rows: Mask, gaps: Array, variances: Array, on_the_line: float) -> float:
    """The line is steadier than one period's rows, so it serves unless they clearly leave it."""
    if rows.sum() < FEWEST_IN_LEVEL:
        return on_the_line
    gap, error = float(gaps[rows].mean()), np.sqrt(variances[rows].sum()) / rows.sum()
    return gap if abs(gap - on_the_line) > OFF_THE_LINE * error else on_the_line


def _groups(
    categories: dict[str, Levels], at: Indices, period: Indices, ends: Indices
) -> Iterator[tuple[str, str, Mask]]:
    early, late = ends + np.array([1, -1]) * NEAR_AN_END * np.ptp(ends)
    for column, levels in categories.items():
        codes, counts = levels.codes[at], levels.counts
        for code in np.argsort(-counts, kind="stable")[:SEARCHED_LEVELS]:
            rows, label = codes == code, levels.labels[code]
            is_large = rows.sum() >= FEWEST_ROWS and may_show(label, counts[code])
            if is_large and period[rows].min() <= early and period[rows].max() >= late:
                yield column, label, rows


def _path(index: Index, values: Array, period: Indices, start: float) -> list[float | None]:
    in_periods = (values[period == position] for position in range(len(index.levels)))
    return [
        100 * index.dearness.ratio(start, there.mean()) if len(there) >= FEWEST_IN_LEVEL else None
        for there in in_periods
    ]
