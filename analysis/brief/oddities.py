"""Bargains and oddities: the rows that lie furthest beyond their range."""

from dataclasses import dataclass

import numpy as np

from analysis.brief.reasons import Reason, reasons
from analysis.core.arrays import Array, Indices, Mask
from analysis.features.dataset import Dataset
from analysis.models.final import Final
from analysis.reading.privacy import may_show, may_show_id
from analysis.study.drivers import Driver

EACH_WAY = 5  # as many as fit on half a page
NEAR_ZERO = 0.1  # of the median price. Where prices reach zero, a percent of less means nothing
BEYOND = 0.1  # of the limit. One row in ten is outside its range, and most of those only just


@dataclass(frozen=True)
class Oddity:
    row: int  # as a spreadsheet numbers it
    data_row: int  # as predictions.csv numbers it
    id: str | None  # None too where it could be private
    actual: float
    expected: float
    limits: tuple[float, float] | None  # None if the model has no ranges
    percent: float  # from the expected price
    reasons: list[Reason]


def percent_gaps(actual: Array, honest: Array) -> Array:
    """NaN where the honest price is too near zero for a percent of it to mean anything."""
    least = NEAR_ZERO * np.median(np.abs(actual)) if actual.min() <= 0 else 0
    return 100 * (actual / np.where(honest > least, honest, np.nan) - 1)


def find_oddities(
    data: Dataset, final: Final, drivers: list[Driver], cap: float | None
) -> tuple[list[Oddity], list[Oddity]]:
    """The cheapest rows for what they are, and the dearest. Each is well outside its range."""
    sample, sheet, honest = data.whole.sample, data.table.sheet, final.honest
    y, gaps = sample.y, percent_gaps(sample.y, honest.prices)
    at_floor, at_ceiling = _held_by_a_guard(final, honest.prices)
    # Where the model has no range, its estimate stands for both limits.
    lower, upper = (np.where(np.isnan(limit), honest.prices, limit) for limit in honest[1:])
    # Where prices reach zero, a tenth of a limit can be next to nothing.
    least = np.median(np.abs(y)) if y.min() <= 0 else 0
    under = y <= lower - BEYOND * np.maximum(np.abs(lower), least)
    over = y >= upper + BEYOND * np.maximum(np.abs(upper), least)
    # One fold's model can be wrong by its own luck, so the saved model must agree.
    odd = np.flatnonzero(under | over)
    saved = final.pricer.price(sample.inputs[odd])
    under[odd] &= ~(y[odd] >= saved.lower)
    over[odd] &= ~(y[odd] <= saved.upper)
    # A price that is at the table's own cap was really higher, so it is no bargain.
    cheap = under & (gaps < 0) & ~at_floor & (y != cap)
    dear = over & (gaps > 0)
    # A row whose estimate was held to the ceiling is dear only if it would be so without that.
    doubtful = np.flatnonzero(dear & at_ceiling)
    pricer = final.pricer
    uncapped = pricer.formula(pricer.model.hold(sample.inputs[doubtful]))
    dear[doubtful] = y[doubtful] > uncapped + (honest.upper - honest.prices)[doubtful]
    ids = data.table.cells(data.ids.column) if data.ids else None

    def id_of(at: int) -> str | None:
        if ids is None:
            return None
        text: str = ids.texts[ids.codes[at]].as_py()
        is_public = may_show(text, ids.rows_equal_to(text)) or may_show_id(text, ids.rows_with)
        return text if is_public else None

    def furthest(chosen: Mask) -> Indices:
        rows = np.flatnonzero(chosen)
        rows = rows[np.argsort(-np.abs(gaps[rows]), kind="stable")]
        return rows[np.sort(np.unique(sample.places[rows], return_index=True)[1])][:EACH_WAY]

    bargains = furthest(cheap)
    rows = np.append(bargains, furthest(dear))
    found = [
        Oddity(
            int(sheet.numbering(sample.rows[[at]])[0]),
            int(sample.rows[at]),
            id_of(at),
            float(y[at]),
            float(honest.prices[at]),
            (float(lower[at]), float(upper[at])) if pricer.interval else None,
            float(gaps[at]),
            why,
        )
        for at, why in zip(rows, reasons(data, final, drivers, rows), strict=True)
    ]
    return found[: len(bargains)], found[len(bargains) :]


def _held_by_a_guard(final: Final, prices: Array) -> tuple[Mask, Mask]:
    models = [*final.fold_models, final.scored]
    floors = [model.floor for model in models if model.floor is not None]
    ceilings = [model.ceiling for model in models if final.pricer.formula.multiplies]
    return np.isin(prices, floors), np.isin(prices, ceilings)
