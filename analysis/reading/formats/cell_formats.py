"""Find the % and the currencies that an .xlsx sheet shows, which calamine does not pass on."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from xml.etree import ElementTree

from analysis.reading.formats.workbook_size import column_number
from analysis.reading.numbers.units import currency_in

_BUILT_IN = {"9": "0%", "10": "0.00%"}  # Excel's own formats, which a file does not spell out
_QUOTED = r'"[^"]*"|\\.'


def units_shown(archive: zipfile.ZipFile, sheet_xml: Iterable[bytes]) -> dict[int, dict[int, str]]:
    """Column -> row -> unit, for the cells that are formatted with one. Both count from 0."""
    units: dict[int, dict[int, str]] = defaultdict(dict)
    if unit_of := _units_of_styles(archive):
        styled_cell = re.compile(rf'c r="([A-Z]+)(\d+)"[^>]*? s="({"|".join(unit_of)})"'.encode())
        for chunk in sheet_xml:
            for letters, row, style in styled_cell.findall(chunk):
                units[column_number(letters) - 1][int(row) - 1] = unit_of[style.decode()]
    return units


def _units_of_styles(archive: zipfile.ZipFile) -> dict[str, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN | {one.get("numFmtId", ""): one.get("formatCode", "") for one in formats}
    used = (codes.get(one.get("numFmtId", ""), "") for one in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): unit for style, unit in enumerate(map(unit_in_format, used)) if unit}


def unit_in_format(code: str) -> str:
    """The % of 0.0%, or the currency of #,##0 "kr" and of [$€-407] #,##0."""
    for_positives = re.sub(r"[_*].", "", code).split(";")[0]  # _ and * only make room
    if "%" in re.sub(_QUOTED, "", for_positives):  # one in quotes does not multiply by 100
        return "%"
    text = re.sub(r"\[(?:\$([^\]-]*))?[^\]]*\]", r" \1 ", for_positives)  # colours and locales go
    return currency_in(re.sub(r"[0#?.,]", " ", re.sub(r'["\\]', "", text)).strip())
