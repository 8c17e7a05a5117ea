"""Bargains and oddities: the rows that lie furthest beyond their range."""

from dataclasses import dataclass

import numpy as np

from analysis.brief.reasons import Reason, blanks_of, labels_of, reasons
from analysis.core.arrays import Array, Indices, Mask
from analysis.features.dataset import Dataset
from analysis.models.final import Final
from analysis.reading.privacy import may_show, may_show_id
from analysis.study.drivers import Driver

EACH_WAY = 5  # as many as fit on half a page
NEAR_ZERO = 0.1  # of the median price. Where prices reach zero, a percent of less means nothing
BEYOND = 0.1  # of the limit. One row in ten is outside its range, and most of those only just
# Of a large table, the workbook lists only the rows with the widest gaps. More would make it slow
# to write and to open.
LISTED_ROWS, LISTED_CELLS = 20_000, 1_000_000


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
    labels: list[str]  # cells that tell a reader which row it is, if the reasons do not
    blanks: list[str]  # the clear drivers that it has no value for


def rows_in_workbook(data: Dataset) -> int:
    most = min(LISTED_ROWS, LISTED_CELLS // len(data.table.sheet.names)) // 2 * 2
    return min(len(data.table.y), most)


def percent_gaps(actual: Array, expected: Array) -> Array:
    """NaN where the expected price is too near zero for a percent of it to mean anything."""
    least = NEAR_ZERO * np.median(np.abs(actual)) if actual.min() <= 0 else 0
    return 100 * (actual / np.where(expected > least, expected, np.nan) - 1)


def find_oddities(
    data: Dataset, final: Final, drivers: list[Driver], cap: float | None
) -> tuple[list[Oddity], list[Oddity]]:
    """The cheapest rows for what they are, and the dearest. Each is well outside its range."""
    sample, sheet, expected = data.whole.sample, data.table.sheet, final.honest
    y, gaps = sample.y, percent_gaps(sample.y, expected.prices)
    at_floor, at_ceiling = _held_by_a_guard(final, expected.prices)
    # Where the model has no range, its estimate stands for both limits.
    lower, upper = (np.where(np.isnan(limit), expected.prices, limit) for limit in expected[1:])
    # Where prices reach zero, a share of a price can be next to nothing.
    least = np.median(np.abs(y)) if y.min() <= 0 else 0
    under = y <= lower - BEYOND * np.maximum(np.abs(lower), least)
    over = y >= upper + BEYOND * np.maximum(np.abs(upper), least)
    # A price that is at the table's own cap was really higher, so it is no bargain.
    cheap = under & (gaps < 0) & ~at_floor & (y != cap)
    dear = over & (gaps > 0)
    # A row whose estimate was held to the ceiling is dear only if it would be so without that.
    doubtful = np.flatnonzero(dear & at_ceiling)
    pricer = final.pricer
    uncapped = pricer.formula(pricer.model.hold(sample.inputs[doubtful]))
    dear[doubtful] = y[doubtful] > uncapped + (expected.upper - expected.prices)[doubtful]
    ids = data.table.cells(data.ids.column) if data.ids else None

    def id_of(at: int) -> str | None:
        if ids is None:
            return None
        text: str = ids.texts[ids.codes[at]].as_py()
        is_public = may_show(text, ids.rows_equal_to(text)) or may_show_id(text, ids.rows_with)
        return text if is_public else None

    def furthest(chosen: Mask) -> Indices:
        rows = np.flatnonzero(chosen)
        shares = np.abs(y[rows] - expected.prices[rows]) / np.maximum(expected.prices[rows], least)
        rows = rows[np.argsort(-shares, kind="stable")]
        return rows[np.sort(np.unique(sample.places[rows], return_index=True)[1])][:EACH_WAY]

    bargains = furthest(cheap)
    rows = np.append(bargains, furthest(dear))
    whys, labels = reasons(data, final, drivers, rows), labels_of(data, drivers, rows)
    found = [
        Oddity(
            int(sheet.numbering(sample.rows[[at]])[0]),
            int(sample.rows[at]),
            id_of(at),
            float(y[at]),
            float(expected.prices[at]),
            (float(lower[at]), float(upper[at])) if pricer.interval else None,
            float(gaps[at]),
            why,
            [
                f"{name} {cells[place]}"
                for name, cells in labels.items()
                if cells[place] and name not in (reason.column for reason in why)
            ],
            blanks_of(data, drivers, at),
        )
        for place, (at, why) in enumerate(zip(rows, whys, strict=True))
    ]
    return found[: len(bargains)], found[len(bargains) :]


def _held_by_a_guard(final: Final, prices: Array) -> tuple[Mask, Mask]:
    models = [*final.fold_models, final.scored]
    floors = [model.floor for model in models if model.floor is not None]
    ceilings = [model.ceiling for model in models if final.pricer.formula.multiplies]
    return np.isin(prices, floors), np.isin(prices, ceilings)
