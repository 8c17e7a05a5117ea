"""Read the formats that store numbers as numbers: Excel workbooks, Parquet and DataFrames."""

import io
import re
import zipfile
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
import python_calamine

from analysis import limits
from analysis.errors import InputError
from analysis.reading.header import HEAD_ROWS, Grid, find_layout
from analysis.reading.names import is_expected

_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d+)"[^>/]*>')


def read_parquet(content: bytes) -> Grid:
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
    limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
    # pandas stores an unnamed index under a name of this form.
    names = [re.sub(r"^__index_level_\d+__$", "", name) for name in file.schema_arrow.names]
    batches, size = [], 0
    for batch in file.iter_batches(8192):
        texts = pa.table(list(map(_as_text, batch.columns)), names)
        size += texts.nbytes
        limits.check_bytes(size)
        batches.append(texts)
    if not batches or not names:
        raise InputError("there is a header but no data rows")
    return Grid(names, pa.concat_tables(batches))


def read_frame(frame: object) -> Grid:
    """Every row is kept, so that results line up with it. A named index is a column."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"a table must be a path or a DataFrame, not {type(frame).__name__}")
    limits.check_shape(*frame.shape)
    index = [level for level, name in enumerate(frame.index.names) if name is not None]
    series = [frame.index.get_level_values(level).to_series() for level in index]
    series = [one for one in series if one.name not in frame.columns]
    series += [column for _, column in frame.items()]

    def text(column: "pd.Series[Any]") -> pa.Array:
        if column.dtype.kind not in "biufmM" or isinstance(column.dtype, pd.SparseDtype):
            column = (
                column
                if column.dtype == "str"
                else column.astype(object).map(_cell_text, na_action="ignore").astype("string")
            )
        return _as_text(pa.array(column, from_pandas=True))

    names = [
        " ".join(map(str, one.name)) if isinstance(one.name, tuple) else str(one.name)
        for one in series
    ]
    return Grid(names, pa.table(list(map(text, series)), names))


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    if pa.types.is_nested(kind) or pa.types.is_binary(kind) or hasattr(kind, "storage_type"):
        column = pa.array(["" if cell is None else str(cell) for cell in column.to_pylist()])
    elif pa.types.is_decimal(kind):  # 1.500 would look like a grouped number
        column = column.cast(pa.float64())
    return pc.fill_null(column.cast(pa.string()), "")


def read_workbook(content: bytes, expected: Sequence[str]) -> Grid:
    """The first visible sheet that is big enough to be a table and has an expected column."""

    def promise(sheet: python_calamine.CalamineSheet) -> tuple[bool, int, bool]:
        head = [list(map(_cell_text, row)) for row in sheet.to_python(nrows=HEAD_ROWS)]
        header = find_layout(head, expected).header if any("".join(r).strip() for r in head) else []
        named = any(is_expected(name, expected) for name in header or [])
        return named, min(sheet.height, limits.FEWEST_ROWS + 1), sheet.width > 1

    try:
        if content.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(content)))
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = python_calamine.SheetVisibleEnum.Visible
        names = [one.name for one in book.sheets_metadata if one.visible == visible]
        sheets = (
            book.get_sheet_by_name(n, load_merged_cells=True) for n in names or book.sheet_names
        )
        sheet = max(sheets, key=promise)
    except (python_calamine.CalamineError, zipfile.BadZipFile):
        raise InputError(
            "this is not a workbook that can be opened; unzip or unlock it, or save it again"
        ) from None

    rows = [list(map(_cell_text, row)) for row in sheet.to_python()]
    layout = find_layout(rows[:HEAD_ROWS], expected)
    top, left = sheet.start or (0, 0)
    for (first, j), (last, _) in sheet.merged_cell_ranges or []:
        if first - top >= layout.first_row and 0 <= j - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:  # merged down, it is every row's
                row[j - left] = rows[first - top][j - left]
    body = rows[layout.first_row :]
    columns = [pa.array([row[j] for row in body], pa.string()) for j in range(len(rows[0]))]
    notes = (f"sheet {sheet.name!r} read, of {len(names)}",) if len(names) > 1 else ()
    cells = pa.table(columns, [str(j) for j in range(len(columns))])
    return Grid(layout.header, cells, notes=notes + layout.notes)


def _cell_text(cell: object) -> str:
    return repr(float(cell)).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _check_size(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell can cost gigabytes."""
    limits.check_bytes(sum(member.file_size for member in archive.infolist()))
    for name in (name for name in archive.namelist() if "worksheets/" in name):
        rows = columns = 0
        with archive.open(name) as stream:
            while chunk := stream.read(2**24):
                found = _FILLED_CELL.findall(chunk)
                rows = max([rows, *(int(row) for _, row in found)])
                columns = max([columns, *map(_column_number, {letters for letters, _ in found})])
        limits.check_shape(rows, columns, limits.WORKBOOK_CELLS)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
