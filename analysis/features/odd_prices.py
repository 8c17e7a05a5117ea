"""Leave out the rows whose price is not a real one, or ask where only the user can tell."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.core.arrays import Mask
from analysis.errors import InputError
from analysis.features.placeholders import FEW, SCREENED_ROWS, FarPrices, accounts, placeholders
from analysis.features.sample import spread_over
from analysis.features.slips import slips
from analysis.limits import FEWEST_ROWS
from analysis.notes import counted
from analysis.reading.table import Table
from analysis.settings import Settings

MANY_ZEROS = 1 / 20  # of the rows. Fewer move the mean price by less than that, whatever they are


@dataclass(frozen=True)
class OddPrices:
    """The rows of one file that were left out."""

    rows: list[int]
    prices: list[float]


def without_odd_prices(
    table: Table, settings: Settings, fewest_rows: int = FEWEST_ROWS
) -> tuple[Table, OddPrices | None]:
    """Without zeros that the user calls unknown, and then without placeholders and slips."""
    if settings.zeros == "unknown":
        if (priced := np.count_nonzero(table.y)) < fewest_rows:
            raise InputError(
                f"{table.source.file} has {priced} rows whose price is not 0; "
                f"at least {fewest_rows} must have one"
            )
        table = _without(table, table.y == 0, "zero_price")
    prices = None if settings.all_rows else FarPrices.of(table.y)
    if prices is None:
        return table, None
    odd = placeholders(table, prices)
    odd |= slips(table, prices, kept=~odd)
    if settings.zeros == "real" or _has_many_zeros(table):
        odd &= table.y != 0
    found = OddPrices(table.rows[odd].tolist(), table.y[odd].tolist()) if odd.any() else None
    return _without(table, odd, "odd_price"), found


def questions_on_zeros(table: Table, settings: Settings) -> list[str]:
    """A claim of 0 is real, and a house that went for 0 has no known price. Both look alike."""
    if settings.zeros or settings.all_rows or not _has_many_zeros(table):
        return []
    zero, prices = table.y == 0, np.unique(table.y)
    runs_through_zero = min(np.sum(prices < 0), np.sum(prices > 0)) > FEW
    if runs_through_zero or _a_column_tells_the_zeros(table):
        return []
    return [
        f"{table.target.name!r} is 0 in {zero.sum():,} of {len(zero):,} rows of "
        f"{table.source.file}: if those are real, as when nothing was claimed, add --zeros real; "
        "if 0 stands for a price that is not known, as for a gift, add --zeros unknown"
    ]


def _a_column_tells_the_zeros(table: Table) -> bool:
    """As a free plan does, with too few other zeros to ask about."""
    sample = table.take(spread_over(len(table.y), SCREENED_ROWS))
    zero = sample.y == 0
    unexpected = (zero & (chances < 1 / 2) for chances in accounts(sample, zero))
    return any(rows.mean() <= MANY_ZEROS for rows in unexpected)


def _has_many_zeros(table: Table) -> bool:
    return bool(np.mean(table.y == 0) > MANY_ZEROS)


def _without(table: Table, unwanted: Mask, why: str) -> Table:
    if not unwanted.any():
        return table
    source, count = table.source, int(unwanted.sum())
    left_out = source.left_out + counted(why, count)
    source = replace(source, rows_used=source.rows_used - count, left_out=left_out)
    return replace(table.take(np.flatnonzero(~unwanted)), source=source)
