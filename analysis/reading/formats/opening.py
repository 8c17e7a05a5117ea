"""Open a file or a DataFrame as a sheet, whatever its format and packing."""

import gzip
import hashlib
import io
import os
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from analysis import limits
from analysis.errors import InputError
from analysis.notes import counted, note
from analysis.reading.cells import Cells, is_blank, is_text
from analysis.reading.formats.delimited import read_delimited
from analysis.reading.formats.typed import read_frame, read_parquet
from analysis.reading.formats.workbook import is_workbook, read_workbook
from analysis.reading.names import listed
from analysis.reading.plain import plain_numbers, plain_seconds
from analysis.reading.sheet import Asked, Sheet
from analysis.settings import TableSource

_NO_TABLE = re.compile(
    r"(?i)/$|(^|/)(\.|__MACOSX|readme|licen[cs]e)|\.(md|pdf|html|names|png|jpg)$"
)


def open_sheet(table: TableSource, asked: Asked) -> Sheet:
    try:
        io.TextIOWrapper(io.BytesIO(), "utf-8" if asked.encoding is None else asked.encoding)
    except LookupError, ValueError:
        raise InputError(
            f"--encoding {asked.encoding!r} is not known; use a name such as utf-8 or cp1252"
        ) from None
    if isinstance(table, str | os.PathLike):
        sheet = _open_file(Path(table), asked)
    else:
        sheet = read_frame(table, asked)
        sheet = replace(sheet, sha256=_checksum(sheet)) if asked.checksum and len(sheet) else sheet
    if not len(sheet):
        raise InputError(f"{sheet.file}: there is a header but no data rows")
    return sheet


def _open_file(file: Path, asked: Asked) -> Sheet:
    try:
        limits.check_bytes(file.stat().st_size)
        content = file.read_bytes()
        sheet = _without_blank_rows(_read(content, asked))
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
    except (OSError, EOFError, zlib.error, UnicodeError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:200]
        raise InputError(f"cannot read {file}: {cause}") from None
    sha256 = hashlib.sha256(content).hexdigest() if asked.checksum else ""
    return replace(sheet, file=file.name, sha256=sha256)


def _without_blank_rows(sheet: Sheet) -> Sheet:
    blank = np.ones(len(sheet), dtype=bool)
    for column in sheet.columns:
        blank &= is_blank(column)
        if not blank.any():
            return sheet
    return replace(
        sheet,
        columns=[column.filter(~blank) for column in sheet.columns],
        shown={at: shown.filter(~blank) for at, shown in sheet.shown.items()},
        notes=(*sheet.notes, *counted("blank_rows", blank.sum())),
        numbering=replace(sheet.numbering, blanks=tuple(np.cumsum(~blank)[blank].tolist())),
    )


def _checksum(sheet: Sheet) -> str:
    """Of a frame's values, so that equal frames agree however they are held in memory."""
    digest = hashlib.sha256(repr(sheet.header).encode())
    for column in sheet.columns:
        if pa.types.is_timestamp(column.type):
            values = plain_seconds(column, local_time=True)
        else:
            values = None if is_text(column) else plain_numbers(column)
        if values is None:
            cells = Cells(column)
            digest.update(repr(cells.texts.to_pylist()).encode() + cells.codes.tobytes())
        else:
            digest.update(np.where(np.isnan(values), np.nan, values))  # NaN has many bit patterns
    return digest.hexdigest()


def _read(content: bytes, asked: Asked, zipped: bool = False) -> Sheet:
    if content.startswith(b"\x1f\x8b"):
        content = _gunzip(content)
    if is_workbook(content):
        return read_workbook(content, asked)
    if content.startswith(b"PK\x03\x04") and not zipped:
        return _read_zip(zipfile.ZipFile(io.BytesIO(content)), asked)
    asked.choose([])
    read = read_parquet if content.startswith(b"PAR1") else read_delimited
    return read(content, asked)


def _read_zip(archive: zipfile.ZipFile, asked: Asked) -> Sheet:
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
    except zipfile.BadZipFile, RuntimeError:
        raise InputError(f"{name!r} is locked or damaged; unzip it first") from None
    sheet = _read(content, asked, zipped=True)
    return replace(sheet, notes=(note("from_zip", name=name), *sheet.notes))


def _gunzip(content: bytes) -> bytes:
    with gzip.open(io.BytesIO(content)) as stream:
        limits.check_bytes(stream.seek(limits.FILE_BYTES + 1))  # seeking keeps nothing in memory
    return gzip.decompress(content)
