"""Ask what only the user knows about the columns: which give the price away, and which are ids."""

import shlex
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from analysis.errors import InputError
from analysis.features.bins import ranks
from analysis.features.leaks import Leak, followers
from analysis.features.sample import spread_over
from analysis.notes import note
from analysis.reading.cells import matches
from analysis.reading.table import Table
from analysis.settings import Settings

MOST_ASKED = 3  # columns that are asked about one by one, as a question must stay readable
CLEAR = 0.3  # a rank correlation with the price. Ids that are dealt by district or by date get less
CHANCE = 4  # standard errors, which a true id passes in one table of 15,000
CORRELATED_ROWS = 5000  # plenty to measure a correlation

_RELATIONS = {"copy": "", "model": "", "sum": "a sum or difference of "}


def ask(questions: list[str]) -> None:
    """All at once, so that one more run can answer them."""
    if questions:
        raise InputError(". ".join(questions))


def without_group(table: Table, group: str | None) -> Table:
    """A column that names items is no feature: no test row has a value that training saw."""
    columns = [
        replace(column, role="dropped", notes=(note("names_groups"),))
        if column.name == group
        else column
        for column in table.columns
    ]
    values = {name: cells for name, cells in table.values.items() if name != group}
    return replace(table, columns=columns, values=values)


def questions_on_leaks(leaks: list[Leak], table: Table) -> list[str]:
    """About each leak that the user has not vouched for."""
    unanswered = [leak for leak in leaks if not leak.kept]
    if not unanswered:
        return []
    single = [leak.drop for leak in unanswered if len(leak.columns) == 1]
    vouched_for = {leak.drop for leak in leaks if leak.kept}
    # With a column for each month, dropping one would only bring a question about the next.
    family = [name for name in dict.fromkeys(single + followers(table)) if name not in vouched_for]
    if single and len(family) > MOST_ASKED:
        return [
            f"{table.target.name!r} follows, exactly or nearly, from {single[0]!r} and "
            f"{len(family) - 1} columns like it: if they are worked out from the price, add "
            f"{_options('drop', family)}; if they are known before the price is, add "
            f"{_options('keep', single)}"
        ]
    return [_question(leak, table.target.name) for leak in unanswered[:MOST_ASKED]]


def _question(leak: Leak, target: str) -> str:
    relation = _RELATIONS.get(leak.relation, f"the {leak.relation} of ")
    names = " and ".join(map(repr, leak.columns))
    with_others = ", with the help of other columns" if leak.relation == "model" else ""
    drops = " or ".join(_options("drop", [name]) for name in leak.columns)
    either, every = ("it", "it is") if len(leak.columns) == 1 else ("one", "they are")
    return (
        f"{target!r} follows, exactly or nearly, from {relation}{names}{with_others}: "
        f"if {either} is worked out from the price, add {drops}; "
        f"if {every} known before the price is, add {_options('keep', [leak.drop])}"
    )


def questions_on_ids(table: Table, settings: Settings) -> list[str]:
    """A number that is named like an id, and yet goes with the price, may be a measure."""
    settled = {table.sheet.find(name) for name in (*settings.drop, settings.group) if name}
    unused = (column.name for column in table.columns if column.is_id and column.role == "dropped")
    return [
        f"{name!r} is named like an id, but its numbers predict {table.target.name!r}: "
        f"if it measures something, add {_options('numeric', [name])}; "
        f"if not, add {_options('drop', [name])}"
        for name in unused
        if name not in settled and _goes_with_the_price(table, name)
    ]


def _goes_with_the_price(table: Table, name: str) -> bool:
    rows = spread_over(len(table.y), CORRELATED_ROWS)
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


def _options(option: str, columns: Iterable[str]) -> str:
    """As a shell takes them."""
    return " ".join(f"--{option} {shlex.quote(column)}" for column in columns)
