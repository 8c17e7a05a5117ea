"""Write CSV that a spreadsheet opens as text and numbers, never as formulas."""

import csv
import io
from collections.abc import Iterable
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from analysis.reading.cells import matches

_FORMULA = r"^[\t\r]|^\s*[=+\-@]"
_SIGNED_NUMBER = r"^ *[+-][\d.,]+([eE][+-]?\d+)?%? *$"


def write_csv(parts: Iterable[pa.Table], file: IO[bytes]) -> None:
    """Write runs of rows that have the same columns."""
    for position, part in enumerate(parts):
        if position == 0:
            header = io.StringIO()
            csv.writer(header, lineterminator="\n").writerow(
                _inert(pa.array(part.column_names)).to_pylist()
            )
            file.write(header.getvalue().encode())
        table = pa.table(list(map(_inert, part.columns)), part.column_names)
        texts = (column for column in table.columns if column.type == pa.string())
        quoted = any(matches(column, '[",\r\n]').any() for column in texts)
        style = "needed" if quoted else "none"  # pyarrow's "needed" quotes every text cell
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style=style)
        pyarrow.csv.write_csv(table, file, options)


def _inert(column: pa.Array) -> pa.Array:
    if column.type != pa.string() or not (risky := matches(column, _FORMULA)).any():
        return column
    risky &= ~matches(column, _SIGNED_NUMBER)
    return pc.if_else(risky, pc.binary_join_element_wise("'", column, ""), column)
