"""The first rows of a table, as a document that gets passed around may show them."""

import numpy as np
import pyarrow.compute as pc

from analysis.reading.cells import MISSING
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels
from analysis.reading.table import Table

SHOWN_ROWS = 5  # enough to see what a row is like
WITHHELD = "(rare)"


def first_rows(table: Table, used: set[str]) -> dict[str, list[str]]:
    """As typed, of the columns in use and then the target. Free text is not among them."""
    first = np.argsort(table.rows)[:SHOWN_ROWS]
    names = [name for name in table.values if name in used]
    shown = {name: [_cell(table, name, at) for at in first] for name in names}
    prices = table.sheet.cells[table.target.name].take(table.rows[first] - 1)
    return shown | {table.target.name: prices.to_pylist()}


def _cell(table: Table, name: str, at: int) -> str:
    """Text that few rows share could be somebody's name."""
    column, values = table.sheet.cells[name], table.values[name]
    text: str = column[table.rows[at] - 1].as_py()
    if isinstance(values, Levels):
        sharing = np.count_nonzero(values.codes == values.codes[at])
    elif np.isnan(values[at]):
        sharing = pc.sum(pc.equal(column, text)).as_py()
    else:
        return text
    return text if sharing >= FEWEST_IN_LEVEL or text.strip().lower() in MISSING else WITHHELD
