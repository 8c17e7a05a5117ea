"""A summary of each column, by which a later run can tell that its values have shifted."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.features.encoding import positions
from analysis.reading.columns import Values
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels
from analysis.reading.table import Table

MOST_LEVELS = 12
STANDARD_ERRORS = 3.5  # there are many columns to be unlucky with
LEAST_SHIFT = 0.2  # in standard deviations


@dataclass(frozen=True)
class Shift:
    column: str
    level: str | None  # if so, the values are its share of the rows; if not, the column's mean
    before: float
    after: float
    among: str  # the rows that are compared with the earlier table: "added", "repriced" or "all"


def profile(sides: list[Table], names: Iterable[str]) -> list[dict[str, Any]]:
    """The mean and spread of each number, the target too, and of being each common level."""
    columns = {name: _joined([side.values[name] for side in sides]) for name in names}
    columns[sides[0].target.name], entries = np.concatenate([side.y for side in sides]), []
    for name, values in columns.items():
        levels: list[str | None] = [None]
        if isinstance(values, Levels):
            counts = values.counts
            common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
            levels = [values.labels[at] for at in common if counts[at] >= FEWEST_IN_LEVEL]
        entries += [
            {"column": name, "level": level} | own for level, own in _summaries(values, levels)
        ]
    return entries


def _joined(sides: list[Any]) -> Values:
    if isinstance(sides[0], Levels):
        return Levels(sides[0].labels, np.concatenate([side.codes for side in sides]))
    return np.concatenate(sides)


def _summaries(values: Any, levels: list[Any]) -> Iterator[tuple[str | None, dict[str, Any]]]:
    codes = positions(values, levels) if isinstance(values, Levels) else None
    for at, level in enumerate(levels):
        x = values[~np.isnan(values)] if codes is None else codes == at
        if len(x):
            yield level, {"rows": len(x), "mean": float(x.mean()), "spread": float(x.std())}


def shifts(earlier: list[Mapping[str, Any]], table: Table, among: str) -> list[Shift]:
    """For each column its largest shift, if that is clear; the largest first."""
    columns, found = table.values | {table.target.name: table.y}, []
    for name in columns:
        entries = {entry["level"]: entry for entry in earlier if entry["column"] == name}
        sizes = {}
        for level, now in _summaries(columns[name], list(entries)):
            then = entries[level]
            gap, spread = abs(now["mean"] - then["mean"]), max(now["spread"], then["spread"])
            chance = STANDARD_ERRORS * spread * np.sqrt(1 / now["rows"] + 1 / then["rows"])
            if gap > max(chance, LEAST_SHIFT * spread):
                shift = Shift(name, level, then["mean"], now["mean"], among)
                sizes[shift] = gap / (spread or gap)
        found += sorted(sizes.items(), key=lambda pair: -pair[1])[:1]
    return [shift for shift, _ in sorted(found, key=lambda pair: -pair[1])]
