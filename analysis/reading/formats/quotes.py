"""Refuse a file whose missing or stray quotes would move cells without a sign."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Mask
from analysis.errors import InputError
from analysis.reading.cells import as_floats, is_most, matches

OPEN_QUOTE = 'line {} opens a quote (") that it does not close'
SPILL_ROWS = 200  # a column that is filled in these is not one that numbers have spilt into
# What is left of 1,212 is this many times below whole numbers. A column for words needs less proof.
CUT_SHORT, CUT_SHORT_BEFORE_WORDS = 10, 5
_THOUSANDS = r"^\s*-?\p{Sc}?\d{1,3}$"
_REST = r"^\d{3}(\.\d+)?\s*$"
_FOR_WORDS = re.compile(r"(?i)^$|comment|note|remark|descr")


def refuse_spill(cells: pa.Table, header: list[str], skip: int) -> None:
    """An unquoted 1,212 whose 212 has run into the next column, which is otherwise empty."""
    head = cells.slice(0, SPILL_ROWS)
    for j in range(cells.num_columns - 1):
        column, following = head.column(j), head.column(j + 1)
        filled_with_other_things = ~matches(following, r"^\s*$|" + _REST)
        if is_most(filled_with_other_things.sum(), len(head)) or not matches(column, r"\d$").any():
            continue
        column, following = cells.column(j), cells.column(j + 1)
        spilt = matches(following, _REST)
        if not spilt.any() or (matches(following, r"^\s*-?[\d.]+\s*$") != spilt).any():
            continue  # it holds numbers of its own
        if not matches(column.filter(spilt), _THOUSANDS).all():
            continue
        if _are_cut_short(column, spilt, for_words=bool(_FOR_WORDS.search(header[j + 1]))):
            at = int(spilt.argmax())
            raise InputError(
                f"line {skip + at + 1}: {column[at]},{following[at]} in column {header[j]!r} "
                "seems to be one number, split at its thousands comma; "
                "put quotes round such numbers"
            )


def _are_cut_short(column: pa.ChunkedArray, spilt: Mask, for_words: bool) -> bool:
    """What is left of 1,212 is far below the 881 of a row that needed no comma."""
    left, whole = _sizes(column.filter(spilt)), column.filter(~spilt & matches(column, r"\d"))
    usual = np.median(_sizes(whole)) if len(whole) else np.inf
    if for_words:
        return bool(CUT_SHORT_BEFORE_WORDS * left.min() < usual)
    return bool(CUT_SHORT * left.max() < usual < np.inf)


def _sizes(texts: pa.ChunkedArray) -> Array:
    return as_floats(pc.extract_regex(texts.combine_chunks(), r"(?P<digits>\d+)").flatten()[0])


def refuse_open_quote(cells: pa.Table, delimiter: str, skip: int) -> None:
    """A stray quote swallows the rows below it into one cell, which would lose them silently."""
    last = cells.num_columns - 1
    for j, column in enumerate(cells.columns):
        buffers = (chunk.buffers()[2] for chunk in column.chunks)
        if not any(buffer and b"\n" in buffer.to_pybytes() for buffer in buffers):
            continue
        for cell in column.filter(pc.match_substring(column, "\n")).unique().to_pylist():
            # Swallowed rows hold the rest of this row, then the start of the next.
            # Prose may look the same, but it has a space after every comma.
            rest, following = (line.count(delimiter) for line in cell.split("\n", 2)[:2])
            fits_the_rows = last and rest == last - j and following in (j, last)
            if fits_the_rows and cell.count(f"{delimiter} ") != cell.count(delimiter):
                line = skip + pc.index(column, cell).as_py() + 1
                raise InputError(OPEN_QUOTE.format(line))
