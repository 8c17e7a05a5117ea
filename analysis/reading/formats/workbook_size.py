"""Measure a workbook's sheets before any is loaded."""

import re
import zipfile
from collections.abc import Iterator
from functools import cache
from typing import IO
from xml.parsers import expat

from analysis import limits

CHUNK_BYTES = 2**24  # of a sheet's XML, which is too large to hold whole
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d+)"[^>/]*>')


def check_size(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell can cost gigabytes."""
    limits.check_bytes(sum(member.file_size for member in archive.infolist()))
    if "content.xml" in archive.namelist():
        parser = expat.ParserCreate()
        parser.StartElementHandler = _OpenDocumentExtent().meet
        with archive.open("content.xml") as stream:
            parser.ParseFile(stream)
    for name in (name for name in archive.namelist() if "worksheets/" in name):
        rows = columns = 0
        with archive.open(name) as stream:
            for chunk in in_whole_rows(stream):
                found = _FILLED_CELL.findall(chunk)
                rows = max([rows, *(int(row) for _, row in found)])
                columns = max([columns, *map(column_number, {letters for letters, _ in found})])
        limits.check_shape(rows, columns, limits.WORKBOOK_CELLS)


def in_whole_rows(stream: IO[bytes]) -> Iterator[bytes]:
    """An .xlsx sheet's XML in chunks, none of which ends inside a cell."""
    rest = b""
    while chunk := stream.read(CHUNK_BYTES):
        rows, end, rest = (rest + chunk).rpartition(b"row>")
        yield rows + end
    yield rest


@cache
def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


class _OpenDocumentExtent:
    """An .ods cell has no address: its place is the count of the rows and cells before it."""

    def __init__(self) -> None:
        self.row = self.column = self.widest = 0

    def meet(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.row = self.widest = 0
        elif tag == "table:table-row":
            self.row += _repeats(attributes, "rows")
            self.column = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.column += _repeats(attributes, "columns")
            if any(name.endswith(("value", "value-type", "formula")) for name in attributes):
                self.widest = max(self.widest, self.column)
                limits.check_shape(self.row, self.widest, limits.WORKBOOK_CELLS)


def _repeats(attributes: dict[str, str], what: str) -> int:
    count = attributes.get(f"table:number-{what}-repeated", "")
    return int(count) if count.isdecimal() else 1
