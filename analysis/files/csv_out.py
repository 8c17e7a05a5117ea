"""Write CSV that a spreadsheet opens as text and numbers, never as formulas."""

import csv
import io
from collections.abc import Iterable
from functools import partial
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from analysis.reading.cells import matches
from analysis.threads import as_they_come, side_by_side

BATCH_ROWS = 20_000  # turned into text at once, by one core
_OPERATORS = "-=+@＝＋－＠"
# A spreadsheet that expects semicolons or tabs starts a new cell after one, quoted or not.
_FORMULA = rf"""(^|[;\t\r\n])([\s\p{{Z}}"]*[{_OPERATORS}])"""
_SIGNED_NUMBER = r"^ *[+-][\d.,]+([eE][+-]?\d+)?%? *$"


def write_csv(parts: Iterable[pa.Table], file: IO[bytes]) -> None:
    """Write runs of rows that have the same columns."""
    for position, part in enumerate(parts):
        if position == 0:
            header = io.StringIO()
            names = _inert(pa.array(part.column_names)).to_pylist()
            csv.writer(header, lineterminator="\n").writerow(names)
            file.write(header.getvalue().encode("utf-8-sig"))  # by that mark, Excel knows UTF-8
        table = pa.table(
            side_by_side(_inert, part.columns, part.num_rows * part.num_columns), part.column_names
        )
        texts = (column for column in table.columns if _may_hold(column, '",\r\n'))
        quoted = any(matches(column, '[",\r\n]').any() for column in texts)
        style = "needed" if quoted else "none"  # pyarrow's "needed" quotes every text cell
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style=style)
        batches, cells = table.to_batches(BATCH_ROWS), len(table) * table.num_columns
        file.writelines(as_they_come(partial(_lines, options=options), batches, cells))


def _lines(batch: pa.RecordBatch, options: pyarrow.csv.WriteOptions) -> pa.Buffer:
    lines = pa.BufferOutputStream()
    pyarrow.csv.write_csv(batch, lines, options)
    return lines.getvalue()


def _may_hold(column: pa.Array, signs: str) -> bool:
    """Whether a text column's bytes have any of these, which is far quicker than a pattern."""
    chunks = getattr(column, "chunks", [column]) if column.type == pa.string() else []
    texts = (bytes(chunk.buffers()[2] or b"") for chunk in chunks)
    return any(sign.encode() in text for text in texts for sign in signs)


def _inert(column: pa.Array) -> pa.Array:
    if not _may_hold(column, _OPERATORS) or not (risky := matches(column, _FORMULA)).any():
        return column
    risky &= ~matches(column, _SIGNED_NUMBER)
    if not risky.any():
        return column
    return pc.if_else(risky, pc.replace_substring_regex(column, _FORMULA, r"\1'\2"), column)
