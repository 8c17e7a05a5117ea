"""Bargains and oddities: the rows furthest, in percent, from their honest price."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array, Indices, Mask
from analysis.features.carrying import coordinates
from analysis.features.dataset import Dataset
from analysis.features.encoding import Quantity
from analysis.features.term_names import as_typed
from analysis.features.terms import take
from analysis.models.explain import shares
from analysis.models.final import Final
from analysis.models.pricer import Pricer
from analysis.reading.dates import as_date
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels
from analysis.results.brief.drivers import Driver
from analysis.results.predictions import Honest

EACH_WAY, REASONS = 5, 3  # as many as fit on half a page
NEAR_ZERO = 0.1  # of the median price. Where prices reach zero, a percent of less means nothing
SLIGHT = 0.1  # of the leading reason; a smaller one is no main reason
ROUNDING = 1e-4  # percent; a smaller gap is no gap


@dataclass(frozen=True)
class Reason:
    column: str
    value: str  # blank where it could be private
    amount: float  # what it adds to the price of a usual item


@dataclass(frozen=True)
class Oddity:
    row: int  # as a spreadsheet numbers it
    id: str | None
    actual: float
    expected: float
    percent: float
    reasons: list[Reason]


def percent_gaps(actual: Array, honest: Array) -> Array:
    """NaN where the honest price is too near zero for a percent of it to mean anything."""
    least = NEAR_ZERO * np.median(np.abs(actual)) if actual.min() <= 0 else 0
    return 100 * (actual / np.where(honest > least, honest, np.nan) - 1)


def find_oddities(
    data: Dataset, final: Final, honest: Honest, drivers: list[Driver], cap: float | None
) -> tuple[list[Oddity], list[Oddity]]:
    """The cheapest rows for what they are, and the dearest. Each is outside its range."""
    sample, sheet = data.whole.sample, data.table.sheet
    y, gaps = sample.y, percent_gaps(sample.y, honest.prices)
    at_floor, at_ceiling = _held_by_a_guard(final, honest.prices)
    # A price that is at the table's own cap was really higher, so it is no bargain.
    cheap = ~(y >= honest.lower) & (gaps < -ROUNDING) & ~at_floor & (y != cap)
    dear = ~(y <= honest.upper) & (gaps > ROUNDING)
    doubtful = np.flatnonzero(dear & at_ceiling)
    pricer = final.pricer
    uncapped = pricer.formula(pricer.guards.hold(take(sample.inputs, doubtful)))
    dear[doubtful] = y[doubtful] > uncapped + (honest.upper - honest.prices)[doubtful]
    id_column = data.ids[0] if data.ids else None

    def furthest(chosen: Mask) -> list[Oddity]:
        rows = np.flatnonzero(chosen)
        rows = rows[np.argsort(-np.abs(gaps[rows]), kind="stable")]
        rows = rows[np.sort(np.unique(sample.places[rows], return_index=True)[1])][:EACH_WAY]
        return [
            Oddity(
                int(sheet.numbering(sample.rows[[at]])[0]),
                id_column and sheet.cells[id_column][int(sample.rows[at]) - 1].as_py(),
                float(y[at]),
                float(honest.prices[at]),
                float(gaps[at]),
                why,
            )
            for at, why in zip(rows, reasons(data, pricer, drivers, rows), strict=True)
        ]

    return furthest(cheap), furthest(dear)


def _held_by_a_guard(final: Final, prices: Array) -> tuple[Mask, Mask]:
    guards = [model.guards for model in (*final.fold_models, final.scored) if model.guards]
    floors = [one.floor for one in guards if one.floor is not None]
    ceilings = [one.ceiling for one in guards if final.pricer.formula.multiplies]
    return np.isin(prices, floors), np.isin(prices, ceilings)


def reasons(
    data: Dataset, pricer: Pricer, drivers: list[Driver], rows: Indices
) -> list[list[Reason]]:
    """For some rows of the whole table, the clear drivers that move each one's price most."""
    names = [driver.column for driver in drivers if driver.clear]
    if not (names and len(rows)):
        return [[] for _ in rows]
    effects = shares(pricer, take(data.whole.sample.inputs, rows))[1]
    amounts = np.array([effects[name] for name in names])
    leading = np.argsort(-np.abs(amounts), axis=0, kind="stable")[:REASONS]
    values = {at: _values(data, names[at], rows) for at in np.unique(leading)}
    return [
        [
            Reason(names[at], values[at][row], float(amounts[at, row]))
            for at in own
            if abs(amounts[at, row]) > SLIGHT * abs(amounts[own[0], row])
        ]
        for row, own in enumerate(leading.T)
    ]


def _values(data: Dataset, name: str, rows: Indices) -> list[str]:
    feature = next(one for one in data.whole.features if one.name == name)
    if isinstance(feature, Quantity) and name not in (coordinates(data.whole.features) or ()):
        show = as_date if feature.is_date else lambda value: as_typed(float(f"{value:.6g}"))
        return ["missing" if np.isnan(x) else show(x) for x in feature.values(data.table)[rows]]
    levels = data.table.values.get(name)
    if not isinstance(levels, Levels):
        return [""] * len(rows)
    is_shared = levels.counts >= FEWEST_IN_LEVEL
    return [levels.labels[code] if is_shared[code] else "" for code in levels.codes[rows]]
