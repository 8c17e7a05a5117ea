"""Take out of a table what would make its prices wrong, and ask what only the user knows."""

import shlex
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow.compute as pc

from analysis.errors import InputError
from analysis.features.bins import ranks
from analysis.features.leaks import Leak, find_leaks
from analysis.features.placeholders import OddPrices, odd_prices
from analysis.features.sample import spread_over
from analysis.notes import counted, note
from analysis.reading.cells import matches
from analysis.reading.table import Table
from analysis.settings import Settings

MOST_ASKED = 3  # leaks in one question, which must stay readable
CLEAR = 0.3  # a rank correlation with the price. Ids that are dealt by district or by date get less
CHANCE = 4  # standard errors, which a true id passes in one table of 15,000
MOST_ROWS = 5000  # plenty to measure a correlation
_RELATIONS = {"copy": "", "sum": "a sum or difference of "}


def without_odd_prices(table: Table, settings: Settings) -> tuple[Table, OddPrices | None]:
    odd = np.zeros(1, dtype=bool) if settings.all_rows else odd_prices(table)
    if not odd.any():
        return table, None
    source, count = table.source, int(odd.sum())
    left_out = source.left_out + counted("odd_price", count)
    source = replace(source, rows_used=source.rows_used - count, left_out=left_out)
    found = OddPrices(table.rows[odd].tolist(), table.y[odd].tolist())
    return replace(table.take(np.flatnonzero(~odd)), source=source), found


def without_group(table: Table, group: str | None) -> Table:
    """A column that names items is no feature: no test row has a value that training saw."""
    columns = [
        replace(one, role="dropped", notes=(note("names_groups"),)) if one.name == group else one
        for one in table.columns
    ]
    values = {name: own for name, own in table.values.items() if name != group}
    return replace(table, columns=columns, values=values)


def kept_leaks(table: Table, settings: Settings) -> list[Leak]:
    """The leaks that the user has vouched for. Any other is a question."""
    keep = {table.sheet.find(name) for name in settings.keep}
    leaks = list(islice(find_leaks(table, keep), len(keep) + MOST_ASKED))
    if questions := [_question(leak, table.target.name) for leak in leaks if not leak.kept]:
        raise InputError(". ".join(questions))
    return leaks


def _question(leak: Leak, target: str) -> str:
    relation = _RELATIONS.get(leak.relation, f"the {leak.relation} of ")
    names = " and ".join(map(repr, leak.columns))
    drops = " or ".join(_option("drop", name) for name in leak.columns)
    one, every = ("it", "it is") if len(leak.columns) == 1 else ("one", "they are")
    return (
        f"{target!r} follows, exactly or nearly, from {relation}{names}: "
        f"if {one} is worked out from the price, add {drops}; "
        f"if {every} known before the price is, add {_option('keep', leak.drop)}"
    )


def ask_about_ids(table: Table, settings: Settings) -> None:
    """A number that is named like an id, and yet goes with the price, may be a measure."""
    settled = {table.sheet.find(name) for name in (*settings.drop, settings.group) if name}
    for column in table.columns:
        unused = column.is_id and column.role == "dropped" and column.name not in settled
        if unused and _goes_with_the_price(table, column.name):
            raise InputError(
                f"{column.name!r} is named like an id, but its numbers predict "
                f"{table.target.name!r}: if it measures something, add "
                f"{_option('numeric', column.name)}; if not, add {_option('drop', column.name)}"
            )


def _goes_with_the_price(table: Table, name: str) -> bool:
    rows = spread_over(len(table.y), MOST_ROWS)
    texts = pc.utf8_trim_whitespace(table.cells(name, rows).as_typed)
    is_number = matches(texts, r"^\d+(\.\d+)?$")
    numbers = texts.filter(is_number).cast("float64").to_numpy()
    y = table.y[rows][is_number]
    if len(y) < CHANCE**2 or not (np.ptp(numbers) and np.ptp(y)):
        return False
    if (np.diff(numbers) > 0).all():  # it numbers the rows, and the file's order is no measure
        return False
    correlation = abs(np.corrcoef(ranks(numbers), ranks(y))[0, 1])
    return bool(correlation > max(CLEAR, CHANCE / np.sqrt(len(y))))


def _option(option: str, column: str) -> str:
    return f"--{option} {shlex.quote(column)}"
