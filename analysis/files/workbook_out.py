"""Write an Excel workbook in which numbers are numbers, and text is never a formula or a link."""

import io
import re
import zipfile
from collections.abc import Callable
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from analysis.errors import InputError
from analysis.reading.cells import is_text, matches

# Excel's own limits. The header takes one of its rows.
MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS, MOST_DIGITS = 2**20 - 1, 2**14, 2**15 - 1, 15
NARROWEST, WIDEST = 9, 60  # in characters: Excel's usual width, and about half a screen
FILTER_BUTTON = 4  # characters of a header that the button and the bold type take up
LARGE = 1000  # from this size, decimals are clutter
CREATED = datetime(2000, 1, 1)  # a fixed date, so that the same data gives the same bytes
BATCH_CELLS = 200_000  # only this many are held as XML at once
MARKUP_BYTES = 100  # round one cell at most, to foresee a sheet too large for a plain zip
_MARKUP = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# XML cannot hold these characters, so Excel writes their codes.
_CODED = [*range(9), *range(11, 32), 0xFFFE, 0xFFFF]
_PLAIN_NUMBER = r"^-?(0|[1-9]\d*)(\.\d+)?$"


def save_workbook(sheets: dict[str, pa.Table], path: Path | IO[bytes]) -> None:
    """Each table becomes a sheet, with a header that stays in view and filters the rows."""
    for table in sheets.values():
        _check_limits(table)
    # XlsxWriter lays out the book and its headers. It is slow with cells, so pyarrow adds the rows.
    empty = io.BytesIO()
    with Workbook(empty, {"in_memory": True}) as book:
        book.set_properties({"created": CREATED})
        style_of = cache(lambda number_format: book.add_format({"num_format": number_format}))
        bodies = {
            f"xl/worksheets/sheet{number}.xml": _lay_out(
                book, book.add_worksheet(name), table, style_of
            )
            for number, (name, table) in enumerate(sheets.items(), 1)
        }
    with (
        zipfile.ZipFile(empty) as parts,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as saved,
    ):
        for name in parts.namelist():
            columns = bodies.get(name, [])
            size = sum(column.nbytes + MARKUP_BYTES * len(column) for column, _ in columns)
            with saved.open(name, "w", force_zip64=size > zipfile.ZIP64_LIMIT // 2) as part:
                _write_part(part, parts.read(name), columns)


def typed_numbers(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text as numbers, if every filled cell is a plain number that keeps its zeros and digits."""
    if not is_text(column):
        return column
    cells = pc.if_else(pc.equal(column, ""), None, column)
    filled = cells.drop_null()
    if len(filled) == 0 or not matches(filled, _PLAIN_NUMBER).all():
        return column
    is_whole = ~matches(filled, r"\.")
    digits = pc.utf8_length(pc.replace_substring_regex(filled, r"^[-0.]+|\.", "")).to_numpy()
    # A float that a program printed in full has up to 17 digits, and is the same number again.
    printed = pc.equal(filled.cast(pa.float64()).cast(pa.string()), filled).to_numpy()
    if not ((digits <= MOST_DIGITS) | (printed & ~is_whole)).all():
        return column
    return cells.cast(pa.int64() if is_whole.all() else pa.float64())


def _longest(texts: pa.ChunkedArray) -> int:
    return int(pc.max(pc.utf8_length(texts)).as_py() or 0)


def _check_limits(table: pa.Table) -> None:
    texts = [pa.array(table.column_names, pa.string()), *filter(is_text, table.columns)]
    sizes = {
        "rows below its header": (table.num_rows, MOST_ROWS),
        "columns": (table.num_columns, MOST_COLUMNS),
        "characters in a cell": (max(map(_longest, texts)), MOST_CHARACTERS),
    }
    for what, (size, most) in sizes.items():
        if size > most:
            raise InputError(
                f"an Excel sheet holds at most {most:,} {what}, and this table has {size:,}; "
                "use CSV or Parquet"
            )


def _lay_out(
    book: Workbook, sheet: Worksheet, table: pa.Table, style_of: Callable[[str], Format]
) -> list[tuple[pa.ChunkedArray, Format]]:
    """Write a sheet's header, and return the columns that go below it, each with its format."""
    bold, columns = book.add_format({"bold": True}), []
    for at, (name, given) in enumerate(zip(table.column_names, table.columns, strict=True)):
        column = _for_excel(given)
        number_format, width = _appearance(given, column)
        width = min(max(width, len(name) + FILTER_BUTTON, NARROWEST), WIDEST)
        style = style_of(number_format)
        sheet.set_column(at, at, width, style)
        if name.startswith("<r>") and name.endswith("</r>"):  # XlsxWriter would take it for XML
            sheet.write_rich_string(0, at, name[0], name[1], name[2:], bold)
        else:
            sheet.write_string(0, at, name, bold)
        columns.append((column, style))
    sheet.freeze_panes(1, 0)
    if columns:
        sheet.autofilter(0, 0, table.num_rows, len(columns) - 1)
    return columns


def _write_part(part: IO[bytes], xml: bytes, columns: list[tuple[pa.ChunkedArray, Format]]) -> None:
    """One of the files in a workbook's zip. A sheet gets its rows below the header."""
    if not columns:
        part.write(xml)
        return
    rows, batch = len(columns[0][0]), BATCH_CELLS // len(columns)
    extent = f'<dimension ref="A1:{xl_col_to_name(len(columns) - 1)}{rows + 1}"/>'
    head, end, tail = re.sub(rb"<dimension .*?>", extent.encode(), xml).partition(b"</sheetData>")
    part.write(head)
    for start in range(0, rows, batch):
        numbers = pa.array(np.arange(start, min(start + batch, rows)) + 2).cast(pa.string())
        cells = [
            _cells_xml(column.slice(start, batch), xl_col_to_name(at), numbers, style)
            for at, (column, style) in enumerate(columns)
        ]
        part.write("".join(_join('<row r="', numbers, '">', *cells, "</row>").to_pylist()).encode())
    part.write(end + tail)


def _cells_xml(column: pa.ChunkedArray, letter: str, rows: pa.Array, style: Format) -> pa.Array:
    if is_text(column):
        texts = _escaped(pc.if_else(pc.equal(column, ""), None, column))
        content = ' t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>"
    elif pa.types.is_boolean(column.type):
        content = ' t="b"><v>', column.cast(pa.int8()).cast(pa.string()), "</v></c>"
    else:
        content = "><v>", column.cast(pa.string()), "</v></c>"
    style_number = style.xf_index or 0  # the default style is given none
    return _join(f'<c r="{letter}', rows, f'" s="{style_number}"', *content).fill_null("")


def _join(*pieces: str | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, "")


def _escaped(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    texts = pc.replace_substring_regex(texts, "_x[0-9a-fA-F]{4}_", r"_x005F\0")  # it is no code
    for sign, written in (_MARKUP | {chr(code): f"_x{code:04X}_" for code in _CODED}).items():
        texts = pc.replace_substring(texts, sign, written)
    return texts


def _for_excel(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers, switches or text. Excel has no NaN or infinity, so those cells stay empty."""
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.is_finite(column), column, None)
    if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        return column
    return typed_numbers(column.cast(pa.string()))


def _appearance(column: pa.ChunkedArray, written: pa.ChunkedArray) -> tuple[str, int]:
    """A number format and a width. Only computed numbers are rounded, and only on the screen."""
    if not pa.types.is_floating(column.type):
        # Excel's general format would show a long id as 1.2E+11.
        is_whole = pa.types.is_integer(written.type)
        return "0" if is_whole else "General", _longest(column.cast(pa.string())) + 2
    sizes = np.abs(column.to_numpy())
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    usual = np.median(sizes) if len(sizes) else 0
    if usual < 1:
        return "General", MOST_DIGITS
    width = len(f"-{sizes.max():,.2f}") + 1
    return "#,##0" if usual >= LARGE else "#,##0.00", width
