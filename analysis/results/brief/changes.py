"""What has changed since the last run on other data."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from analysis.core.arrays import Array, Indices, Mask
from analysis.errors import InputError
from analysis.features.dataset import Dataset
from analysis.features.encoding import encode
from analysis.features.items import Keys, keys_of_numbers, mix, occurrence, row_keys
from analysis.features.sample import spread_over
from analysis.features.term_names import as_typed
from analysis.models.intervals import LEVEL
from analysis.models.pricer import Pricer
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels
from analysis.reading.table import Table, read_again
from analysis.results.brief.segments import Accuracy
from analysis.results.predictions import Honest
from analysis.results.uncertainty import clearly_positive, normal_scores

MOST_ROWS = 50_000  # of the changed rows, and of the others; more would tell no more
FEWEST_ITEMS = 10  # for a verdict
MOST_GROUPS = 5  # that are named; more would be a move of the whole market
MOST_COLUMNS, MOST_LEVELS = 30, 100  # that are searched for a group, which bounds the time
# The chance of a false alarm from each check, which together keep it near one run in twenty.
OF_BIAS, OF_GROUPS, OF_SPREAD = 0.02, 0.02, 0.005
MATTERS = 1.0  # percent; a smaller bias is not worth an alarm, however clear
GROUP_MATTERS = 3.0  # likewise for a group against the rest
NOISIER = 1.2  # times the earlier error; a smaller rise is not worth an alarm either
LEFT_OVER = 1 / 3  # of a bias may remain in a model that has mended it, as old rows hold it back


@dataclass(frozen=True)
class Earlier:
    """A run that an output folder holds."""

    results: Mapping[str, Any]
    pricer: Pricer
    keys: Keys  # of each row's features; for a format 1 run, of the price that its model gave
    prices: Array
    keyed_by_price: bool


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


@dataclass(frozen=True)
class Rescored(Accuracy):
    """The earlier model, on the rows that were added or repriced."""

    on: str  # "added", "repriced" or "both"
    verdict: str  # "too_low", "too_high", "uneven", "noisier", "uncovered", "holds" or "unknown"
    earlier_mae: float | None  # on its own test rows
    percent: float | None  # by which the prices are above what it expected
    todays: Accuracy  # of today's honest prices, on the same rows
    mended: bool  # today's model has lost most of the earlier one's bias
    use: str  # "today" or "earlier"


@dataclass(frozen=True)
class Changes:
    file: str  # of the earlier run
    groups: list[Move]
    # The rest are None if the earlier model cannot read this table.
    rows_added: int | None = None
    rows_removed: int | None = None
    rows_repriced: int | None = None
    previous_model: Rescored | None = None


def compare_runs(earlier: Earlier, data: Dataset, todays: Honest) -> Changes:
    file, pricer = earlier.results["data"]["file"], earlier.pricer
    try:
        table = read_again(data.table, pricer.columns)
    except InputError:
        return Changes(file, [])

    def price(rows: Table) -> Honest:
        return Honest(*pricer.price(encode(pricer.model.features, rows)))

    by_price = earlier.keyed_by_price
    keys = keys_of_numbers(price(table).prices) if by_price else row_keys(table, table.values)
    added, repriced, removed = _match(earlier, keys, table.y)
    counts = int(added.sum()), removed, int(repriced.sum())
    if not (added | repriced).any():
        return Changes(file, [], *counts)

    sides = (np.flatnonzero(rows) for rows in (added | repriced, ~added & ~repriced))
    new, old = (rows[spread_over(len(rows), MOST_ROWS)] for rows in sides)
    rows = np.append(new, old)
    judged = _Judged(
        table.y[rows],
        price(table.take(rows)),
        todays.take(rows),
        np.arange(len(rows)) < len(new),
        data.whole.sample.places[rows],
        # The earlier model knew a level only as well as its rows told it.
        doubt=1 + (counts[0] + counts[2]) / max(earlier.results["data"]["rows_used"], 1),
    )
    groups = judged.moves(list(_groups(data.table.take(rows))))
    on = "both" if added.any() and repriced.any() else "added" if added.any() else "repriced"
    return Changes(file, groups, *counts, judged.rescore(on, earlier, bool(groups)))


def _paired(new: Keys, old: Keys) -> tuple[Mask, Mask]:
    """Which keys on each side find a partner. Each partner serves once."""
    new, old = (keys + mix(occurrence(keys).astype(np.uint64)) for keys in (new, old))
    return np.isin(new, old, assume_unique=True), np.isin(old, new, assume_unique=True)


def _match(earlier: Earlier, keys: Keys, y: Array) -> tuple[Mask, Mask, int]:
    """The rows added and repriced, and how many were removed. A row is known by its features."""
    same, kept = _paired(
        keys + mix(keys_of_numbers(y)), earlier.keys + mix(keys_of_numbers(earlier.prices))
    )
    repriced = np.zeros(len(y), dtype=bool)
    repriced[~same], found = _paired(keys[~same], earlier.keys[~kept])
    return ~same & ~repriced, repriced, int((~found).sum())


def _groups(table: Table) -> Iterator[tuple[str, str, Mask]]:
    """The common levels of each category, and the lowest and highest quarter of each number."""
    numbers = {column.name for column in table.columns if column.role == "numeric"}
    for name in sorted(table.values)[:MOST_COLUMNS]:
        own = table.values[name]
        if isinstance(own, Levels):
            commonest = np.argsort(-own.counts, kind="stable")[:MOST_LEVELS]
            yield from ((name, own.labels[code], own.codes == code) for code in commonest)
        elif name in numbers and not np.isnan(own).all():
            distinct = np.unique(own[~np.isnan(own)])
            if len(distinct) <= FEWEST_ITEMS:
                yield from ((name, as_typed(value), own == value) for value in distinct)
            else:
                low, high = (float(f"{end:.3g}") for end in np.nanquantile(own, [0.25, 0.75]))
                yield name, f"up to {as_typed(low)}", own <= low
                yield name, f"{as_typed(high)} or more", own >= high


@dataclass(frozen=True)
class _Judged:
    """The changed rows and some others, with both models' prices."""

    y: Array
    earlier: Honest
    todays: Honest
    changed: Mask
    places: Indices
    doubt: float  # multiplies a variance, to allow for the earlier model's own error

    def _percent(self, rows: Mask, prices: Array) -> float:
        return float(100 * (self.y - prices)[rows].sum() / (np.abs(prices[rows]).sum() or np.inf))

    def _is_mended(self, rows: Mask) -> bool:
        left, before = (self._percent(rows, own.prices) for own in (self.todays, self.earlier))
        return abs(left) < max(LEFT_OVER * abs(before), GROUP_MATTERS)

    def moves(self, groups: list[tuple[str, str, Mask]]) -> list[Move]:
        """The clearest first. Each is then set aside, or the rest would seem to have moved too."""
        pool = np.zeros(len(self.y), dtype=bool)
        pool[np.unique(self.places, return_index=True)[1]] = True  # one row of each item
        errors = self.earlier.errors_in_widths(self.y)
        groups = [one for one in groups if (one[2] & pool & self.changed).sum() >= FEWEST_IN_LEVEL]
        bar = NormalDist().inv_cdf(1 - OF_GROUPS / 2 / max(len(groups), 1))
        found: list[tuple[str, str, Mask]] = []
        rest = self.changed.copy()
        while groups and len(found) < MOST_GROUPS:
            scores = [normal_scores(errors, pool & among) for among in (self.changed, pool)]
            surprises = [self._surprise(rows, pool, scores) for _, _, rows in groups]
            if max(surprises) <= bar:
                break
            found.append(groups.pop(int(np.argmax(surprises))))
            pool, rest = pool & ~found[-1][2], rest & ~found[-1][2]
        if rest.sum() < FEWEST_ITEMS:
            rest = ~np.any([rows for _, _, rows in found], axis=0) & ~self.changed
        return [
            Move(
                column,
                level,
                self._percent(rows & self.changed, self.earlier.prices),
                int((rows & self.changed).sum()),
                self._percent(rest, self.earlier.prices),
                self._is_mended(rows & self.changed),
            )
            for column, level, rows in found
        ]

    def _surprise(self, group: Mask, pool: Mask, scores: list[Array]) -> float:
        """How far a group's changed rows are from the rest, in standard errors of their ranks."""
        among_changed, among_all = scores
        inside = group & pool & self.changed
        outside, score = ~group & pool & self.changed, among_changed
        is_minority = group.sum() < (~group).sum()
        if outside.sum() < FEWEST_ITEMS and is_minority:  # only this group has changed
            outside, score = ~group & pool, among_all
        if inside.sum() < FEWEST_IN_LEVEL or outside.sum() < FEWEST_ITEMS:
            return 0.0
        own, others = (self._percent(rows, self.earlier.prices) for rows in (inside, outside))
        # Of two halves that part, the one that moved is the one further from what was expected.
        if abs(own - others) < GROUP_MATTERS or abs(own) < abs(others):
            return 0.0
        variance = self.doubt * (1 / inside.sum() + 1 / outside.sum())
        return float(abs(score[inside].mean() - score[outside].mean()) / np.sqrt(variance))

    def rescore(self, on: str, earlier: Earlier, has_moves: bool) -> Rescored:
        rows, usual = self.changed, earlier.results["best_test"]["mae"]
        y, old, new = self.y[rows], self.earlier.take(rows), self.todays.take(rows)
        accuracy, units = Accuracy.of(y, old), np.unique(self.places[rows], return_inverse=True)[1]
        errors = old.prices - y
        tested = 1 + len(y) / earlier.results["data"]["test_rows"]  # `usual` had its own luck

        def clearly(values: Array, chance: float, doubt: float) -> bool:
            return clearly_positive(
                values.mean() + (values - values.mean()) * doubt**0.5, units, 1 - chance
            )

        verdict, use = "holds", "today"
        if units.max() + 1 < FEWEST_ITEMS or accuracy.bias is None:
            verdict = "unknown"
        elif abs(accuracy.bias) > MATTERS and clearly(
            np.sign(accuracy.bias) * errors, OF_BIAS, self.doubt
        ):
            verdict = "too_high" if accuracy.bias > 0 else "too_low"
        elif has_moves:
            verdict = "uneven"
        elif usual and clearly(np.abs(errors) - NOISIER * usual, OF_SPREAD, tested):
            verdict = "noisier"
        elif clearly(old.missed(y) - NOISIER * (1 - LEVEL), OF_SPREAD, tested):
            verdict = "uncovered"
        # It may have learnt a repriced row, so only added rows can show it to be better.
        if verdict == "holds" and on == "added":
            worse = np.abs(new.prices - y) - NOISIER * np.abs(errors)
            use = "earlier" if clearly(worse, OF_BIAS, 1) else "today"
        return Rescored(
            **vars(accuracy),
            on=on,
            verdict=verdict,
            earlier_mae=usual,
            percent=self._percent(rows, self.earlier.prices),
            todays=Accuracy.of(y, new),
            mended=self._is_mended(rows),
            use=use,
        )
