"""The groups of rows whose prices have moved apart from the rest since the last run."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from analysis.brief.rescoring import FEWEST_ITEMS, GROUP_CHANCE, GROUP_MATTERS, BothModels
from analysis.core.arrays import Array, Mask
from analysis.features.bins import evidence
from analysis.features.term_names import as_typed
from analysis.reading import privacy
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels
from analysis.reading.table import Table
from analysis.study.uncertainty import normal_scores

MOST_GROUPS = 5  # that are named; more would be a move of the whole market
SEARCHED_COLUMNS, SEARCHED_LEVELS = 30, 100  # the likeliest to hold a group; this bounds the time
FEW_VALUES = 10  # a number with no more is a count or a grade, and each value is a group


@dataclass(frozen=True)
class Move:
    """A group whose prices moved apart from the rest."""

    column: str
    level: str
    percent: float  # against what the earlier model expected
    rows: int
    rest_percent: float  # the same for the rows of no such group
    mended: bool  # today's model has followed most of the way

    @property
    def rose(self) -> bool:
        return self.percent > 0


@dataclass(frozen=True, eq=False)
class _Group:
    column: str
    level: str
    rows: Mask


def find_moves(both: BothModels, table: Table) -> list[Move]:
    """The clearest first. Each is then set aside, or the rest would seem to have moved too."""
    pool = np.zeros(len(both.y), dtype=bool)
    pool[np.unique(both.places, return_index=True)[1]] = True  # one row of each item
    errors, changed = both.earlier.errors_in_widths(both.y), both.changed
    columns = _likeliest_first(table.take(np.flatnonzero(changed)), errors[changed])
    searched = _groups(table, columns[:SEARCHED_COLUMNS])
    groups = [group for group in searched if (group.rows & pool & changed).sum() >= FEWEST_IN_LEVEL]
    # The columns that were passed over had their chance too.
    chances = max(len(groups), 1) * max(len(columns) / SEARCHED_COLUMNS, 1)
    bar = NormalDist().inv_cdf(1 - GROUP_CHANCE / 2 / chances)
    found: list[_Group] = []
    elsewhere = np.ones(len(both.y), dtype=bool)  # in none of the groups that were found
    while groups and len(found) < MOST_GROUPS:
        scores = [normal_scores(errors, pool & among) for among in (changed, pool)]
        surprises = [_surprise(both, group.rows, pool, scores) for group in groups]
        if max(surprises) <= bar:
            break
        found.append(groups.pop(int(np.argmax(surprises))))
        elsewhere &= ~found[-1].rows
        pool &= elsewhere
    rest = elsewhere & changed
    if rest.sum() < FEWEST_ITEMS:  # only these groups have changed
        rest = elsewhere & ~changed
    return [
        Move(
            group.column,
            group.level,
            percent=both.rise(group.rows & changed),
            rows=int((group.rows & changed).sum()),
            rest_percent=both.rise(rest),
            mended=both.is_mended(group.rows & changed),
        )
        for group in found
    ]


def _likeliest_first(changed: Table, errors: Array) -> list[str]:
    """The columns, by how far the earlier model's errors on the changed rows differ with each."""
    names = sorted(changed.values)
    if len(names) <= SEARCHED_COLUMNS or not np.ptp(errors):
        return names
    return sorted(names, key=lambda name: -evidence(changed.values[name], errors))


def _groups(table: Table, columns: list[str]) -> Iterator[_Group]:
    """The common levels of each category, and the lowest and highest quarter of each number."""
    numbers = {column.name for column in table.columns if column.role == "numeric"}
    for name in columns:
        cells = table.values[name]
        if isinstance(cells, Levels):
            counts = cells.counts
            for code in np.argsort(-counts, kind="stable")[:SEARCHED_LEVELS]:
                yield _Group(
                    name, privacy.shown(cells.labels[code], counts[code]), cells.codes == code
                )
        elif name in numbers and not np.isnan(cells).all():
            distinct = np.unique(cells[~np.isnan(cells)])
            if len(distinct) <= FEW_VALUES:
                yield from (_Group(name, as_typed(value), cells == value) for value in distinct)
            else:
                low, high = (float(f"{end:.3g}") for end in np.nanquantile(cells, [0.25, 0.75]))
                yield _Group(name, f"up to {as_typed(low)}", cells <= low)
                yield _Group(name, f"{as_typed(high)} or more", cells >= high)


def _surprise(both: BothModels, group: Mask, pool: Mask, scores: list[Array]) -> float:
    """How far a group's changed rows are from the rest, in standard errors of their ranks."""
    among_changed, among_all = scores
    inside = group & pool & both.changed
    outside, score = ~group & pool & both.changed, among_changed
    # A few changed rows may all be in a large group by chance.
    is_no_chance = (~group).mean() > 1 / 2 or (~group).mean() * inside.sum() >= 2 * FEWEST_ITEMS
    if outside.sum() < FEWEST_ITEMS and is_no_chance:  # only this group has changed
        outside, score = ~group & pool, among_all
    if inside.sum() < FEWEST_IN_LEVEL or outside.sum() < FEWEST_ITEMS:
        return 0.0
    in_group, others = both.rise(inside), both.rise(outside)
    # Of two halves that part, the one that moved is the one further from what was expected.
    if abs(in_group - others) < GROUP_MATTERS or abs(in_group) < abs(others):
        return 0.0
    variance = both.doubt * (1 / inside.sum() + 1 / outside.sum())
    return float(abs(score[inside].mean() - score[outside].mean()) / np.sqrt(variance))
