"""Open a file or a DataFrame as named columns of text."""

import gzip
import hashlib
import io
import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from analysis import limits
from analysis.errors import InputError
from analysis.reading.delimited import read_delimited
from analysis.reading.header import Grid, unique_names
from analysis.reading.names import find_column
from analysis.reading.typed import read_frame, read_parquet, read_workbook
from analysis.settings import TableSource


@dataclass(frozen=True)
class Sheet:
    file: str
    sha256: str
    cells: pa.Table  # every cell as text; blank rows are gone
    has_header: bool
    unnamed: frozenset[str]  # columns whose header cell is blank
    delimiter: str | None  # None if the file stores numbers as numbers
    notes: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return list(self.cells.column_names)

    def find(self, name: str) -> str:
        file = self.file if self.has_header else f"{self.file}, which has no header,"
        return find_column(name, self.names, file)


def open_sheet(table: TableSource, expected: Sequence[str] = ()) -> Sheet:
    """`expected` names columns that the caller needs, which helps to find the header."""
    if not isinstance(table, str | os.PathLike):
        grid = read_frame(table)
        return _named(grid, "the DataFrame", _checksum(grid.cells))
    file = Path(table)
    try:
        limits.check_bytes(file.stat().st_size)
        content = file.read_bytes()
        grid = _read(content, expected)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
    except (OSError, EOFError, zlib.error, UnicodeError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:200]
        raise InputError(f"cannot read {file}: {cause}") from None

    cells = _without_blank_rows(grid.cells)
    if blank := len(grid.cells) - len(cells):
        grid = replace(grid, cells=cells, notes=(*grid.notes, f"blank rows skipped: {blank:,}"))
    return _named(grid, file.name, hashlib.sha256(content).hexdigest())


def _named(grid: Grid, file: str, sha256: str) -> Sheet:
    if len(grid.cells) == 0:
        raise InputError(f"{file}: there is a header but no data rows")
    header = grid.header or [""] * grid.cells.num_columns
    names = unique_names(header)
    unnamed = {name for name, typed in zip(names, header, strict=True) if not typed.strip()}
    return Sheet(
        file=file,
        sha256=sha256,
        cells=grid.cells.rename_columns(names),
        has_header=grid.header is not None,
        unnamed=frozenset(unnamed if grid.header else ()),
        delimiter=grid.delimiter,
        notes=grid.notes,
    )


def _checksum(cells: pa.Table) -> str:
    """Of the table as CSV, so that equal frames agree however they are held in memory."""
    text = pa.BufferOutputStream()
    pyarrow.csv.write_csv(cells, text)
    return hashlib.sha256(text.getvalue()).hexdigest()


def _read(content: bytes, expected: Sequence[str]) -> Grid:
    if content.startswith(b"\x1f\x8b"):
        content = _gunzip(content)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(content, expected)
    if content.startswith(b"PAR1"):
        return read_parquet(content)
    return read_delimited(content, expected)


def _gunzip(content: bytes) -> bytes:
    with gzip.open(io.BytesIO(content)) as stream:
        limits.check_bytes(stream.seek(limits.FILE_BYTES + 1))  # seeking keeps nothing in memory
    return gzip.decompress(content)


def _without_blank_rows(cells: pa.Table) -> pa.Table:
    def blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.equal(pc.utf8_trim_whitespace(column), "")

    if not pc.any(blank(cells.column(0))).as_py():
        return cells
    return cells.filter(pc.invert(reduce(pc.and_, map(blank, cells.columns))))
