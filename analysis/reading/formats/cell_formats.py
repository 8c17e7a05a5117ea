"""Find the number formats of an Excel sheet's cells, which calamine does not pass on."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from xml.etree import ElementTree

from analysis.errors import InputError
from analysis.reading.formats.format_text import cell_format
from analysis.reading.formats.workbook_size import column_number

# Column -> row -> format, for the formats that add meaning to a number. Both count from 0.
type Formats = dict[int, dict[int, str]]

# Excel's own formats, which a file need not spell out.
_BUILT_IN = {"9": "0%", "10": "0.00%", "5": "$#,##0", "6": "$#,##0", "42": "$#,##0"}
_BUILT_IN |= dict.fromkeys(("7", "8", "44"), "$#,##0.00")


def xlsx_formats(archive: zipfile.ZipFile, sheet_xml: Iterable[bytes]) -> Formats:
    formats: Formats = defaultdict(dict)
    if code_of := _codes_of_styles(archive):
        styles = "|".join(code_of)
        cell = re.compile(rf'c(?=[^<>]*? s="({styles})")[^<>]*? r="([A-Z]+)(\d+)"'.encode())
        for chunk in sheet_xml:
            for style, letters, row in cell.findall(chunk):
                formats[column_number(letters) - 1][int(row) - 1] = code_of[style.decode()]
    return formats


def _codes_of_styles(archive: zipfile.ZipFile) -> dict[str, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = _BUILT_IN | {
        entry.get("numFmtId", ""): entry.get("formatCode", "")
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (codes.get(xf.get("numFmtId", ""), "") for xf in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): code for style, code in enumerate(used) if cell_format(code).adds_meaning}


def xls_formats(content: bytes, sheet_name: str) -> Formats:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, on_demand=True, logfile=io.StringIO()
        )
        sheet = book.sheet_by_name(sheet_name)
    except xlrd.XLRDError, xlrd.compdoc.CompDocError:
        raise InputError("this workbook's cell formats cannot be read; save it as .xlsx") from None
    codes = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
    formats: Formats = defaultdict(dict)
    for column in range(sheet.ncols):
        for row, kind in enumerate(sheet.col_types(column)):
            if kind == xlrd.XL_CELL_NUMBER:
                code = codes[sheet.cell_xf_index(row, column)]
                if cell_format(code).adds_meaning:
                    formats[column][row] = code
    return formats
