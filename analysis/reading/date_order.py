"""Decide whether 01/02/03 puts the day, the month or the year first."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Mask
from analysis.errors import InputError
from analysis.reading.cells import Cells, as_floats, is_common, matches

MONTHS, LONGEST_MONTH = 12, 31
# Days taken for years run up to 28 or more, and spread over more than 20. True years seldom do.
SHORTEST_MONTH, USUAL_SPAN = 28, 20
_THREE_PARTS = r"^(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<c>\d{4}|\d\d)(?:\D|$)"
# Where the year, the month and the day stand.
_ORDERS = {"day-first": [2, 1, 0], "month-first": [2, 0, 1], "year-first": [0, 1, 2]}


def find_order(cells: Cells, texts: pa.Array, asked: str | None, saved: str | None) -> str | None:
    """The order that makes dates of the most cells; None if no cell depends on one."""
    readings, valid = _readings(texts)
    possible = np.any(list(valid.values()), axis=0)
    if not possible.any():
        return None
    failures = {order: cells.rows(possible & ~valid[order]) for order in valid}
    best = [order for order in valid if failures[order] == min(failures.values())]
    workable = [order for order in valid if not is_common(failures[order], cells.rows(possible))]
    if not workable:
        raise InputError(
            f"column {cells.name!r} has both {cells.locate(valid[best[0]])} and "
            f"{cells.locate(possible & ~valid[best[0]])}; write its dates one way, or --drop it"
        )
    best = _with_likely_years({order: readings[order][0, valid[order]] % 100 for order in best})

    # Dots put the day first, unless the year is there.
    dotted = matches(texts, r"^\d+\.")[possible].all() and "year-first" not in (saved, best[0])
    for order in (asked, "day-first" if dotted else None, saved):
        if order in workable:
            return order
    differ = possible & np.any(
        [readings[order] != readings[best[0]] for order in best], axis=(0, 1)
    )
    if differ.any():
        raise InputError(
            f"column {cells.name!r}: the date {cells.locate(differ)} reads more than one way; "
            f"say which with {' or '.join(f'--dates {order}' for order in best)}"
        )
    return best[0]


def fits_no_order(texts: pa.Array) -> Mask:
    """Three short numbers that are no date in any order, as the areas 68/41/11 are not."""
    three_parts = matches(texts, r"^\d\d?[-/.]\d\d?[-/.]\d\d$")
    if not three_parts.any():
        return three_parts
    return np.asarray(three_parts & ~np.any(list(_readings(texts)[1].values()), axis=0))


def _readings(texts: pa.Array) -> tuple[dict[str, Array], dict[str, Mask]]:
    """In each order: the years, months and days; and the texts that it makes dates of."""
    parts = np.array([as_floats(part) for part in pc.extract_regex(texts, _THREE_PARTS).flatten()])
    readings = {order: parts[places] for order, places in _ORDERS.items()}
    valid = {
        order: (month >= 1) & (month <= MONTHS) & (day >= 1) & (day <= LONGEST_MONTH)
        for order, (_, month, day) in readings.items()
    }
    valid["year-first"] &= matches(texts, r"^\d\d\D")
    return readings, valid


def run_as_days(numbers: Array) -> bool:
    return bool(SHORTEST_MONTH <= numbers.max() <= LONGEST_MONTH and np.ptp(numbers) > USUAL_SPAN)


def _with_likely_years(years: dict[str, Array]) -> list[str]:
    """The orders whose years do not look like the days of a month."""
    widest = max(USUAL_SPAN, 2 * min(np.ptp(found) for found in years.values()))
    return [
        order
        for order, found in years.items()
        if found.max() < SHORTEST_MONTH or np.ptp(found) <= widest
    ]
