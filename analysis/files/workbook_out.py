"""Write an Excel workbook in which numbers are numbers, and text is never a formula or a link."""

import io
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from analysis.errors import InputError
from analysis.reading.cells import is_text, is_text_or_labels, mask, matches

# Excel's own limits. The header takes one of its rows.
SHEET_ROWS, MOST_COLUMNS, MOST_CHARACTERS, MOST_DIGITS = 2**20 - 1, 2**14, 2**15 - 1, 15
NARROWEST, WIDEST = 9, 60  # in characters: Excel's usual width, and about half a screen
FILTER_BUTTON = 4  # characters of a header that the button and the bold type take up
LARGE = 1000  # from this size, decimals are clutter
CREATED = datetime(2000, 1, 1)  # a fixed date, so that the same data gives the same bytes
BATCH_ROWS = 1000  # only this many are held as Python objects at once
_PLAIN_NUMBER = r"^-?(0|[1-9]\d*)(\.\d+)?$"


def save_workbook(sheets: dict[str, pa.Table], path: Path | IO[bytes]) -> None:
    """Each table becomes a sheet, with a header that stays in view and filters the rows.

    A write that fails raises OSError.
    """
    for table in sheets.values():
        _check_limits(table)
    with tempfile.TemporaryDirectory() as spare:
        content = _zipped(sheets, spare)
    write = path.write_bytes if isinstance(path, Path) else path.write
    write(content)


def _zipped(sheets: dict[str, pa.Table], spare: str) -> bytes:
    """The workbook's bytes. XlsxWriter keeps its rows in files, in the `spare` folder."""
    content = io.BytesIO()
    book = Workbook(content, {"constant_memory": True, "use_zip64": True, "tmpdir": spare})
    book.set_properties({"created": CREATED})
    try:
        for name, table in sheets.items():
            _write_sheet(book, book.add_worksheet(name), table)
        book.close()
    except FileCreateError as error:
        cause: OSError = error.args[0]
        traceback.clear_frames(cause.__traceback__)  # its zip must close before `content` does
        raise cause from None
    finally:
        # XlsxWriter leaves files open when it fails, and each would print an error at exit.
        for sheet in book.worksheets():
            for file in (sheet.row_data_fh, sheet.fh):
                with suppress(OSError):
                    file.close()
    return content.getvalue()


def cut_to_fit(texts: pa.Array) -> pa.Array:
    """Each text, or as much of it as a cell holds. No character is cut in half."""
    too_long = mask(pc.greater(_utf16_lengths(texts), MOST_CHARACTERS))
    cut = [
        text.encode("utf-16-le")[: 2 * MOST_CHARACTERS].decode("utf-16-le", "ignore")
        for text in texts.filter(too_long).to_pylist()
    ]
    return pc.replace_with_mask(texts, too_long, pa.array(cut, pa.string()))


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


def _utf16_lengths(texts: pa.Array) -> pa.Array:
    """As Excel counts them, to which an emoji is two characters."""
    return pc.add(pc.utf8_length(texts), pc.count_substring_regex(texts, r"[^\x00-\x{FFFF}]"))


def _longest(texts: pa.ChunkedArray) -> int:
    return int(pc.max(_utf16_lengths(texts)).as_py() or 0)


def _check_limits(table: pa.Table) -> None:
    words = filter(is_text_or_labels, table.columns)
    texts = [cells.cast(pa.string()) for cells in (pa.array(table.column_names), *words)]
    sizes = {
        "rows below its header": (table.num_rows, SHEET_ROWS),
        "columns": (table.num_columns, MOST_COLUMNS),
        "characters in a cell": (max(map(_longest, texts)), MOST_CHARACTERS),
    }
    for what, (size, most) in sizes.items():
        if size > most:
            raise InputError(
                f"an Excel sheet holds at most {most:,} {what}, and this table has {size:,}; "
                "use CSV or Parquet"
            )


def _write_sheet(book: Workbook, sheet: Worksheet, table: pa.Table) -> None:
    bold, columns = book.add_format({"bold": True}), list(map(_for_excel, table.columns))
    for at, name in enumerate(table.column_names):
        number_format, width = _appearance(table.column(at), columns[at])
        width = min(max(width, len(name) + FILTER_BUTTON, NARROWEST), WIDEST)
        sheet.set_column(at, at, width, book.add_format({"num_format": number_format}))
        _write_text(sheet, 0, at, name, bold)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, table.num_rows, table.num_columns - 1)

    writers = [_writer(sheet, column) for column in columns]
    for start in range(0, table.num_rows, BATCH_ROWS):
        batch = (column.slice(start, BATCH_ROWS).to_pylist() for column in columns)
        for row, cells in enumerate(zip(*batch, strict=True), start + 1):
            for at, cell in enumerate(cells):
                if cell is not None:
                    writers[at](row, at, cell)


def _writer(sheet: Worksheet, column: pa.ChunkedArray) -> Callable[..., object]:
    """By the column's type. XlsxWriter's own `write` would turn text into formulas and links."""
    if is_text(column):
        return partial(_write_text, sheet)
    write = sheet.write_boolean if pa.types.is_boolean(column.type) else sheet.write_number
    return cast(Callable[..., object], write)


def _write_text(sheet: Worksheet, row: int, at: int, text: str, *style: Format) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for XML
        sheet.write_rich_string(row, at, text[0], text[1], text[2:], *style)
    elif text:
        sheet.write_string(row, at, text, *style)


def _for_excel(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers, switches or text. Excel has no NaN or infinity, so those cells stay empty."""
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.is_finite(column), column, None)
    if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        return column
    texts = column.cast(pa.string())
    return texts if pa.types.is_dictionary(column.type) else typed_numbers(texts)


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
