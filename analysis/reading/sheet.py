"""Open a file or a DataFrame as named columns of text."""

import gzip
import hashlib
import io
import os
import re
import zipfile
import zlib
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from analysis import limits
from analysis.core.arrays import Mask
from analysis.errors import InputError
from analysis.reading.delimited import read_delimited
from analysis.reading.grid import Asked, Grid
from analysis.reading.names import find_column, listed, unique_names
from analysis.reading.numbering import Numbering
from analysis.reading.typed import read_frame, read_parquet
from analysis.reading.workbook import is_workbook, read_workbook
from analysis.settings import TableSource

_NO_TABLE = re.compile(
    r"(?i)/$|(^|/)(\.|__MACOSX|readme|licen[cs]e)|\.(md|pdf|html|names|png|jpg)$"
)


@dataclass(frozen=True)
class Sheet:
    file: str
    sha256: str
    cells: pa.Table  # every cell as text; blank rows are gone
    has_header: bool
    unnamed: frozenset[str]  # columns whose header cell is blank
    delimiter: str | None  # None if the file stores numbers as numbers
    notes: tuple[str, ...]
    numbering: Numbering
    encoding: str | None = None  # None unless the file is text

    @property
    def names(self) -> list[str]:
        return list(self.cells.column_names)

    def find(self, name: str) -> str:
        file = self.file if self.has_header else f"{self.file}, which has no header,"
        try:
            return find_column(name, self.names, file)
        except InputError as error:
            raise InputError(f"{error}{self.read_as}") from None

    @property
    def read_as(self) -> str:
        """For a message about names, which the wrong encoding garbles."""
        return f" (read as {self.encoding}; --encoding changes that)" if self.encoding else ""

    @property
    def remarks(self) -> str:
        """For a message about missing rows, which the notes may explain."""
        return f" ({'; '.join(self.notes)})" if self.notes else ""


def open_sheet(table: TableSource, asked: Asked) -> Sheet:
    try:
        io.TextIOWrapper(io.BytesIO(), "utf-8" if asked.encoding is None else asked.encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding {asked.encoding!r} is not known; use a name such as utf-8 or cp1252"
        ) from None
    if not isinstance(table, str | os.PathLike):
        grid = read_frame(table)
        return _named(grid, "the DataFrame", _checksum(grid.cells), Numbering())
    file = Path(table)
    try:
        limits.check_bytes(file.stat().st_size)
        content = file.read_bytes()
        grid = _read(content, asked)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
    except (OSError, EOFError, zlib.error, UnicodeError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:200]
        raise InputError(f"cannot read {file}: {cause}") from None

    blank = _blank_rows(grid.cells)
    numbering = Numbering(grid.rows_above, tuple(np.cumsum(~blank)[blank].tolist()))
    if blank.any():
        notes = (*grid.notes, f"blank rows skipped: {blank.sum():,}")
        grid = replace(grid, cells=grid.cells.filter(~blank), notes=notes)
    return _named(grid, file.name, hashlib.sha256(content).hexdigest(), numbering)


def _named(grid: Grid, file: str, sha256: str, numbering: Numbering) -> Sheet:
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
        numbering=numbering,
        encoding=grid.encoding,
    )


def _checksum(cells: pa.Table) -> str:
    """Of the table as CSV, so that equal frames agree however they are held in memory."""
    text = pa.BufferOutputStream()
    pyarrow.csv.write_csv(cells, text)
    return hashlib.sha256(text.getvalue()).hexdigest()


def _read(content: bytes, asked: Asked, zipped: bool = False) -> Grid:
    if content.startswith(b"\x1f\x8b"):
        content = _gunzip(content)
    if is_workbook(content):
        return read_workbook(content, asked)
    if content.startswith(b"PK\x03\x04") and not zipped:
        return _read_zip(zipfile.ZipFile(io.BytesIO(content)), asked)
    asked.choose([])
    return read_parquet(content) if content.startswith(b"PAR1") else read_delimited(content, asked)


def _read_zip(archive: zipfile.ZipFile, asked: Asked) -> Grid:
    names = [name for name in archive.namelist() if not _NO_TABLE.search(name)]
    # In a zip of one workbook, --sheet may name one of that workbook's sheets.
    one_workbook = len(names) == 1 and re.search(r"(?i)\.(xls.?|ods)$", names[0])
    name = replace(asked, needs_sheet=asked.needs_sheet and not one_workbook).choose(names)
    if name is not None:
        asked = replace(asked, sheet=None)
    elif len(names) == 1:
        name = names[0]
    else:
        choice = f"choose one with --sheet: {listed(names)}" if names else "it has none"
        raise InputError(f"a zip must hold one table; {choice}")
    limits.check_bytes(archive.getinfo(name).file_size)
    try:
        content = archive.read(name)
    except (zipfile.BadZipFile, RuntimeError):
        raise InputError(f"{name!r} is locked or damaged; unzip it first") from None
    grid = _read(content, asked, zipped=True)
    return replace(grid, notes=(f"{name!r} read from the zip", *grid.notes))


def _gunzip(content: bytes) -> bytes:
    with gzip.open(io.BytesIO(content)) as stream:
        limits.check_bytes(stream.seek(limits.FILE_BYTES + 1))  # seeking keeps nothing in memory
    return gzip.decompress(content)


def _blank_rows(cells: pa.Table) -> Mask:
    def blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.equal(pc.utf8_trim_whitespace(column), "")

    if not pc.any(blank(cells.column(0))).as_py():
        return np.zeros(len(cells), dtype=bool)
    return np.asarray(reduce(pc.and_, map(blank, cells.columns)))
