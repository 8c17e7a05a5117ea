"""Read a sheet of an Excel or OpenDocument workbook."""

import html
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from analysis import limits
from analysis.errors import InputError
from analysis.notes import Note, counted
from analysis.reading.formats.cell_formats import Formats, xls_formats, xlsx_formats
from analysis.reading.formats.header import HEAD_ROWS, find_layout
from analysis.reading.formats.ods_formats import ods_formats
from analysis.reading.formats.shown_columns import shown_column
from analysis.reading.formats.typed import cell_text, column_of
from analysis.reading.formats.workbook_size import check_size, in_whole_rows
from analysis.reading.names import expected_among
from analysis.reading.sheet import Asked, Numbering, Sheet

_UNSEEN = {
    "hidden_rows": rb'<row [^>]*hidden="[1t]|table-row [^>]*visibility="[cf]',
    "unsaved_formulas": rb"(?:</f>|<f [^>]*/>)(?:<v ?/>|<v></v>)?</c>",
}
_EMPTY_TEXT = re.compile(rb't="str"[^>]*><f[^<]*(?:</f>)?<v(?: ?/>|></v>)</c>')  # a saved ""


def is_workbook(content: bytes) -> bool:
    """A zip that cannot be opened counts as one, to be refused as one."""
    if not content.startswith(b"PK\x03\x04"):
        return content.startswith(b"\xd0\xcf\x11\xe0")
    try:
        names = zipfile.ZipFile(io.BytesIO(content)).namelist()
    except zipfile.BadZipFile:
        return True
    return any(name.startswith(("xl/", "[Content_Types]", "content.xml")) for name in names)


def read_workbook(content: bytes, asked: Asked) -> Sheet:
    """The sheet asked for, or the first visible one that is a table with an expected column."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        if archive:
            check_size(archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
        chosen = asked.choose(book.sheet_names)
        merged = not (archive and "content.xml" in archive.namelist())  # calamine has none for .ods
        candidates = [chosen] if chosen else names or book.sheet_names
        sheets = (book.get_sheet_by_name(name, load_merged_cells=merged) for name in candidates)
        sheet = max(sheets, key=lambda sheet: _promise(sheet, asked.expected))
        unseen = _unseen(archive, sheet.name) if archive else []
        formats = _formats(content, archive, sheet.name)
    except CalamineError, zipfile.BadZipFile, ElementTree.ParseError, ExpatError:
        raise InputError(
            "this is not a workbook that can be opened; unlock it, or save it again"
        ) from None

    rows = sheet.to_python()
    layout = find_layout(_head(sheet), asked.expected)
    if merged:
        _fill_merged_down(sheet, rows, formats, layout.first_row)
    body, (top, left) = rows[layout.first_row :], sheet.start or (0, 0)
    above = top + layout.first_row
    columns, shown = [], {}
    for j in range(len(rows[0])):
        cells = [row[j] for row in body]
        columns.append(column_of(cells))
        in_column = formats.get(left + j, {}).items()
        codes = {row - above: code for row, code in in_column if 0 <= row - above < len(body)}
        if as_shown := shown_column(cells, columns[j], codes):
            shown[j] = as_shown
    notes = counted("from_sheet", len(names), name=sheet.name) if len(names) > 1 else []
    notes += layout.notes + unseen
    return Sheet(layout.header, columns, asked, notes, Numbering(above), shown=shown)


def _formats(content: bytes, archive: zipfile.ZipFile | None, sheet: str) -> Formats:
    if archive is None:
        return xls_formats(content, sheet)
    if "content.xml" in archive.namelist():
        return ods_formats(archive, _sheet_xml(archive, sheet))
    return xlsx_formats(archive, _sheet_xml(archive, sheet))


def _head(sheet: CalamineSheet) -> list[list[str]]:
    return [list(map(cell_text, row)) for row in sheet.to_python(nrows=HEAD_ROWS)]


def _promise(sheet: CalamineSheet, expected: Sequence[str]) -> tuple[bool, int, bool]:
    head = _head(sheet)
    header = find_layout(head, expected).header if any("".join(r).strip() for r in head) else []
    named = expected_among(header or [], expected)
    return named, min(sheet.height, limits.FEWEST_ROWS + 1), sheet.width > 1


def _fill_merged_down(
    sheet: CalamineSheet, rows: list[list[Any]], formats: Formats, first_row: int
) -> None:
    top, left = sheet.start or (0, 0)
    for (first, j), (last, _) in sheet.merged_cell_ranges or []:
        if first - top >= first_row and 0 <= j - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                row[j - left] = rows[first - top][j - left]
            if code := formats.get(j, {}).get(first):
                formats[j] |= dict.fromkeys(range(first, min(last + 1, top + len(rows))), code)


def _unseen(archive: zipfile.ZipFile, sheet: str) -> list[Note]:
    """Notes on what a sheet holds that its cells' values do not show."""
    counts = dict.fromkeys(_UNSEEN, 0)
    for chunk in _sheet_xml(archive, sheet):
        chunk = _EMPTY_TEXT.sub(b"", chunk)
        for what, pattern in _UNSEEN.items():
            counts[what] += len(re.findall(pattern, chunk))
    return [remark for what, count in counts.items() for remark in counted(what, count)]


def _sheet_xml(archive: zipfile.ZipFile, sheet: str) -> Iterator[bytes]:
    names = archive.namelist()
    if "content.xml" in names:  # OpenDocument has every sheet in one part
        tables = archive.read("content.xml").split(b"<table:table ")
        names_in = (re.match(rb'[^>]*?table:name="([^"]*)"', table) for table in tables)
        for table, name in zip(tables, names_in, strict=True):
            if name and html.unescape(name[1].decode()) == sheet:
                yield table
    elif {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(names):
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        entries = [entry for entry in book.iterfind(".//{*}sheet") if entry.get("name") == sheet]
        ids = [value for entry in entries for key, value in entry.items() if key.endswith("}id")]
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        parts = tuple(link.get("Target", "").lstrip("/") for link in links if link.get("Id") in ids)
        for part in (name for name in names if name.endswith(parts)):
            with archive.open(part) as stream:
                yield from in_whole_rows(stream)
