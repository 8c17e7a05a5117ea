"""The first rows of a table, as a document that gets passed around may show them."""

import numpy as np

from analysis.core.arrays import Array
from analysis.features.term_names import as_typed
from analysis.reading import privacy
from analysis.reading.cells import MISSING
from analysis.reading.dates import as_date
from analysis.reading.levels import Levels
from analysis.reading.table import Table

EXAMPLE_ROWS = 5  # enough to see what a row is like
COUNTED_ROWS = 1000  # enough to see whether other rows share a number's words


def first_rows(table: Table, used: set[str]) -> dict[str, list[str]]:
    """As typed, of the columns in use and then the target. Free text is not among them."""
    columns = {name: values for name, values in table.values.items() if name in used}
    columns[table.target.name] = table.y
    first = np.argsort(table.rows)[:EXAMPLE_ROWS]
    return {name: [_cell(table, name, columns[name], at) for at in first] for name in columns}


def _cell(table: Table, name: str, values: Array | Levels, at: int) -> str:
    text = str(table.cells(name, np.array([at])).as_typed[0])
    if text.strip().lower() in MISSING:
        return text
    if isinstance(values, Levels):
        return privacy.shown(text, values.counts[values.codes[at]])
    if np.isnan(values[at]):
        gaps = table.cells(name, np.flatnonzero(np.isnan(values)))
        return privacy.shown(text, gaps.rows_equal_to(text))
    if privacy.has_only_shared_words(text, table.cells(name, slice(COUNTED_ROWS)).rows_with):
        return text
    is_date = any(column.name == name and column.role == "date" for column in table.columns)
    return as_date(values[at]) if is_date else as_typed(values[at])
