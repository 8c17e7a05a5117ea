"""Read text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from analysis import limits
from analysis.errors import InputError
from analysis.notes import counted
from analysis.reading.formats.dialect import (
    NOT_A_TABLE,
    SPACED_CELL,
    detect_delimiter,
    detect_encoding,
)
from analysis.reading.formats.header import HEAD_ROWS, find_layout
from analysis.reading.formats.quotes import OPEN_QUOTE, refuse_open_quote, refuse_spill
from analysis.reading.sheet import Asked, Numbering, Sheet

HEAD_CHARACTERS = 2**22  # decoded to find the header: room for the first rows of a wide table
BLOCK_BYTES = 2**24  # parsed at once, by one core. No row can be longer


def read_delimited(content: bytes, asked: Asked) -> Sheet:
    encoding = asked.encoding or detect_encoding(content, asked)
    try:
        delimiter = detect_delimiter(_start_of(content, encoding), asked)
        if delimiter == " ":
            rows = map(SPACED_CELL.findall, io.TextIOWrapper(io.BytesIO(content), encoding))
            sheet = _read_sheet("\n".join(map("\t".join, rows)).encode(), "utf-8", "\t", asked)
        else:
            sheet = _read_sheet(content, encoding, delimiter, asked)
    except (UnicodeError, pa.ArrowInvalid) as error:
        if isinstance(error, pa.ArrowInvalid) and "UTF8" not in str(error):
            raise
        raise InputError(
            f"this is not {encoding} text; name its encoding with --encoding"
        ) from None
    return replace(sheet, encoding=encoding)


def _start_of(content: bytes, encoding: str) -> str:
    text = io.TextIOWrapper(io.BytesIO(content), encoding).read(HEAD_CHARACTERS)
    return text.removeprefix("\ufeff")


def _read_sheet(content: bytes, encoding: str, delimiter: str, asked: Asked) -> Sheet:
    text = _start_of(content, encoding)
    head, lines_before = _first_rows(text, delimiter)
    layout = find_layout(head, asked.expected)
    body, skip = head[layout.first_row :], lines_before[layout.first_row]
    width = len(layout.header) if layout.header else max(map(len, body))
    limits.check_shape(content.count(b"\n"), width)
    if not any(map(any, body)) and len(head) < HEAD_ROWS:
        raise InputError("there is one line, and no data rows below it")

    cells, padded = _parse(content, encoding, delimiter, width, skip)
    refuse_open_quote(cells, delimiter, skip)
    if delimiter == "," and layout.header:
        refuse_spill(cells, layout.header, skip)
    if f'{delimiter} "' in text:  # pyarrow keeps a quote that follows a space
        unquoted = (pc.replace_substring_regex(c, r'^ +"(.*)"$', r"\1") for c in cells.columns)
        cells = pa.table(list(unquoted), cells.column_names)
    notes = layout.notes + counted("short_rows", padded)
    numbering = Numbering(layout.first_row)
    return Sheet(layout.header, cells.columns, asked, notes, numbering, delimiter)


def _first_rows(text: str, delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The rows to look for the header in, and how many lines come before each."""
    csv.field_size_limit(max(csv.field_size_limit(), HEAD_CHARACTERS))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    head, lines_before = [], [0]
    try:
        for row in islice(reader, HEAD_ROWS):
            head.append(row)
            lines_before.append(reader.line_num)
    except csv.Error as error:
        raise InputError(f"{NOT_A_TABLE} ({error})") from None
    # With commas, only R's quotes tell its row names from a cell that has lost its quotes.
    if _has_row_names(head) and (delimiter != "," or '\n"' in text):
        head[0] = ["", *head[0]]
    return head, lines_before


def _has_row_names(head: list[list[str]]) -> bool:
    """R's write.table starts each row with a name of its own, and gives those no header."""
    body = [row for row in head[1:] if row]
    if not body or len(head[0]) <= 1 or any(len(row) != len(head[0]) + 1 for row in body):
        return False
    return len({row[0] for row in body}) == len(body) and any(row[-1] for row in body)


def _parse(
    content: bytes, encoding: str, delimiter: str, width: int, skip: int
) -> tuple[pa.Table, int]:
    """Every row as text, and how many were short."""
    names = [str(j) for j in range(width)]
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip"

    def read(on_ragged: Callable[[pyarrow.csv.InvalidRow], str] | None) -> pa.Table:
        return pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows=skip,
                encoding=encoding,
                block_size=BLOCK_BYTES,
                use_threads=on_ragged is None,  # threads lose the numbers of ragged rows
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )

    if len(content) > BLOCK_BYTES:
        with suppress(pa.ArrowInvalid):  # most large files have no ragged row
            return read(None), 0
    cells = read(set_aside)
    if not ragged:
        return cells, 0

    rows = [_split(text, line, delimiter, width) for line, text in ragged.items()]
    columns = zip(*((row + [""] * width)[:width] for row in rows), strict=True)
    mended = pa.table(list(map(list, columns)), names)
    places = np.array(list(ragged)) - skip - 1
    others = np.delete(np.arange(len(cells) + len(rows)), places)
    in_order = pa.concat_tables([cells, mended]).take(np.argsort(np.append(others, places)))
    return in_order, sum(len(row) < width and any(map(str.strip, row)) for row in rows)


def _split(text: str, line: int, delimiter: str, width: int) -> list[str]:
    try:
        row = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True, strict=True), [])
    except csv.Error:
        raise InputError(OPEN_QUOTE.format(line)) from None
    if re.match(r"(?i)\W*(source|notes?|quelle)\s*:", text):  # a footnote's commas are prose
        return [text]
    if any(map(str.strip, row[width:])):
        raise InputError(
            f"line {line} has {len(row)} cells where the table has {width} columns; "
            f"put quotes round any cell that holds {delimiter!r}"
        )
    return row
