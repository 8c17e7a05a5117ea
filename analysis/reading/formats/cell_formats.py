"""Find the % and the currencies that an .xlsx sheet shows, which calamine does not pass on."""

import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from xml.etree import ElementTree

from analysis.reading.cells import is_common, is_most
from analysis.reading.formats.workbook_size import column_number
from analysis.reading.numbers.shown import FRACTION
from analysis.reading.numbers.units import read_affix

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


def common_units(unit_of_row: dict[int, str], cells: Sequence[object], first_row: int) -> list[str]:
    """Those of a column's numbers, the commonest first. A few stray formats show nothing."""
    rows = [row for row, cell in enumerate(cells, first_row) if isinstance(cell, int | float)]
    counts = Counter(unit_of_row[row] for row in rows if row in unit_of_row)
    if not is_most(counts.total(), len(rows)):
        return []
    return [unit for unit, count in counts.most_common() if is_common(count, len(rows))]


def _units_of_styles(archive: zipfile.ZipFile) -> dict[str, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN | {one.get("numFmtId", ""): one.get("formatCode", "") for one in formats}
    used = (codes.get(one.get("numFmtId", ""), "") for one in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): unit for style, unit in enumerate(map(unit_in_format, used)) if unit}


def unit_in_format(code: str) -> str:
    """FRACTION for 0.0%. Otherwise what the same cell has as text, if that is money or a %."""
    for_positives = re.sub(r"[_*].", "", code).split(";")[0]  # _ and * only make room
    if "%" in re.sub(_QUOTED, "", for_positives):  # one in quotes does not multiply by 100
        return FRACTION
    text = re.sub(r"\[(?:\$([^\]-]*))?[^\]]*\]", r"\1", for_positives)  # [$€-407] is €; [Red] goes
    before, *after = re.split(r"[0#?][0#?., ]*", re.sub(r'["\\]', "", text), maxsplit=1)
    affix = read_affix(before, "".join(after))
    return affix.with_magnitude().unit if affix and (affix.currency or affix.unit == "%") else ""
