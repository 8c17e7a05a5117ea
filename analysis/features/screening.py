"""Take out of a table what would make its scores or its prices wrong."""

from dataclasses import replace

import numpy as np

from analysis.features.leaks import Leak, find_leaks
from analysis.features.placeholders import OddPrices, odd_prices
from analysis.reading.table import Table
from analysis.settings import Settings

ODD_PRICE = "a placeholder or a slip for a price"


def without_leaks(table: Table, settings: Settings) -> tuple[Table, list[Leak]]:
    leaks = find_leaks(table, {table.sheet.find(name) for name in settings.keep})
    gone = {leak.drop for leak in leaks if not leak.kept}
    columns = [
        replace(one, role="dropped", note="gives the target away") if one.name in gone else one
        for one in table.columns
    ]
    values = {name: own for name, own in table.values.items() if name not in gone}
    return replace(table, columns=columns, values=values), leaks


def without_odd_prices(table: Table, settings: Settings) -> tuple[Table, OddPrices | None]:
    odd = np.zeros(1, dtype=bool) if settings.all_rows else odd_prices(table)
    if not odd.any():
        return table, None
    source, count = table.source, int(odd.sum())
    left_out = source.left_out | {ODD_PRICE: count}
    source = replace(source, rows_used=source.rows_used - count, left_out=left_out)
    found = OddPrices(table.rows[odd].tolist(), table.y[odd].tolist())
    return replace(table.take(np.flatnonzero(~odd)), source=source), found
