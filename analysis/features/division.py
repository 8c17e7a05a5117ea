"""Read a table, screen it, and divide it into training and test rows."""

from dataclasses import dataclass

from analysis import limits
from analysis.core.arrays import Indices
from analysis.errors import InputError
from analysis.features import split
from analysis.features.items import Items
from analysis.features.leaks import Leak, find_leaks
from analysis.features.odd_prices import OddPrices, questions_on_zeros, without_odd_prices
from analysis.features.screening import ask, questions_on_ids, questions_on_leaks, without_group
from analysis.notes import worded
from analysis.reading.table import Table, read_table, read_test_table
from analysis.settings import Settings


@dataclass(frozen=True)
class Screening:
    """What was taken out before the split, and what the split kept together."""

    leaks: list[Leak]  # that the user chose to keep
    odd_prices: OddPrices | None
    odd_test_prices: OddPrices | None  # of a separate test file
    shared_rows: int  # rows of a separate test file that the training file has too
    item_column: str | None  # the column that names items, if one does
    repeated_rows: int  # rows that list an item again


@dataclass(frozen=True)
class Side:
    table: Table
    places: Indices  # of its rows in the split's queue


@dataclass(frozen=True)
class Division:
    whole: Side  # every usable row of the main file
    train: Side
    test: Side
    screening: Screening


def divide(settings: Settings) -> Division:
    table = read_table(settings)
    group = settings.group and table.sheet.find(settings.group)
    table, odd = without_odd_prices(without_group(table, group), settings)
    test, odd_test = None, None
    if settings.test is not None:
        test = read_test_table(settings.test, table, settings)
        test, odd_test = without_odd_prices(test, settings, fewest_rows=1)
    leaks = list(find_leaks(table, keep=set(map(table.sheet.find, settings.keep))))
    on_zeros = questions_on_zeros(table, settings)
    if test is not None and not on_zeros:  # one answer serves both files
        on_zeros = questions_on_zeros(test, settings)
    ask([*on_zeros, *questions_on_ids(table, settings), *questions_on_leaks(leaks, table)])
    if all(column.role == "dropped" for column in table.columns):
        dropped = "; ".join(
            f"{column.name!r}: {worded(column.notes)}" for column in table.columns[:5]
        )
        raise InputError(f"no column is left to predict from ({dropped})")
    items = Items.of(table, group, ordered=settings.split == "ordered")
    if group and items.count < limits.FEWEST_GROUPS:
        raise InputError(
            f"--group {group!r} makes {items.count} groups; a split needs {limits.FEWEST_GROUPS}"
        )
    places = split.queue(items, settings.split, settings.seed)
    together = items.column, len(places) - items.count
    if test is None:
        front, back = split.cut(places)
        screening = Screening(leaks, odd, None, 0, *together)
        sides = [Side(table.take(rows), places[rows]) for rows in (front, back)]
        return Division(Side(table, places), sides[0], sides[1], screening)
    test_places = split.queue(
        Items.of(test, None, ordered=settings.split == "ordered"), settings.split, settings.seed
    )
    screening = Screening(leaks, odd, odd_test, split.shared_rows(table, test), *together)
    return Division(Side(table, places), Side(table, places), Side(test, test_places), screening)
