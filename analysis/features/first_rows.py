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
    prices = table.cells(table.target.name, first).as_typed
    return shown | {table.target.name: prices.to_pylist()}


def _cell(table: Table, name: str, at: int) -> str:
    """Text that few rows share could be somebody's name."""
    values, text = table.values[name], str(table.cells(name, np.array([at])).as_typed[0])
    if isinstance(values, Levels):
        sharing = np.count_nonzero(values.codes == values.codes[at])
    elif np.isnan(values[at]):
        gaps = table.cells(name, np.flatnonzero(np.isnan(values)))
        sharing = pc.sum(pc.equal(gaps.as_typed, text)).as_py()
    else:
        return text
    return text if sharing >= FEWEST_IN_LEVEL or text.strip().lower() in MISSING else WITHHELD
