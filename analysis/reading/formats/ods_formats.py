"""Find the number formats of an .ods sheet's cells, from the text that is saved with each value."""

import html
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from analysis.reading.formats.cell_formats import Formats
from analysis.reading.formats.format_codes import GROUP
from analysis.reading.formats.format_text import cell_format, is_word

_ROW_OR_CELL = re.compile(
    r"<table:(table-row|table-cell|covered-table-cell)([ /][^>]*|)>"
    r"\s*(?:<text:p\b[^>/]*>(.*?)</text:p>)?"
)
_COMMENT = re.compile(r"<office:annotation\b.*?</office:annotation>", re.DOTALL)
_REPEATS = re.compile(r'-repeated="(\d+)"')
_VALUE = re.compile(r'office:value="([+-]?\d*\.?\d+(?:[eE][+-]?\d+)?)"')
_CURRENCY = re.compile(r'office:currency="([^"]*)"')

_STYLE = re.compile(r"<number:(?:number|currency)-style\b.*?</number:\w+-style>", re.DOTALL)
_FACTOR = re.compile(r'display-factor="1(0+)"')
_DRAWN_POINT = re.compile(r'number:position="([124])">\.<')  # as in 0\.0,"万"
_STYLE_TEXT = re.compile(r"<number:text>([^<]*)<")

_DIGITS = re.compile(r"\d(?:[\d.,'’\s]*\d)?(?:[eE][+-]?\d+|/\d+)?")
_PADDED_OR_PARTED = re.compile(r"^\D*0\d|\d ?[-)] ?\d")  # such as 02134, or 555-0199


class _Number(NamedTuple):
    value: float
    text: str
    attributes: str


def ods_formats(archive: zipfile.ZipFile, sheet_xml: Iterable[bytes]) -> Formats:
    """Each as the Excel format that would show the same."""
    scales = _scales(archive)
    formats: Formats = defaultdict(dict)
    for rows, columns, number in _numbers(b"".join(sheet_xml).decode()):
        if cell_format(code := _code(number, scales)).adds_meaning:
            for column in columns:
                formats[column].update(dict.fromkeys(rows, code))
    return formats


def _scales(archive: zipfile.ZipFile) -> list[tuple[int, list[str]]]:
    """For each style that shows thousands or the like: the digits that it hides, and its texts."""
    scales = []
    for part in {"content.xml", "styles.xml"} & set(archive.namelist()):
        for style in _STYLE.findall(archive.read(part).partition(b"<office:body")[0].decode()):
            hidden = len("".join(_FACTOR.findall(style))) + sum(
                map(int, _DRAWN_POINT.findall(style))
            )
            if hidden:
                scales.append((hidden, list(map(_plain_text, _STYLE_TEXT.findall(style)))))
    return sorted(scales)


def _numbers(xml: str) -> Iterator[tuple[range, range, _Number]]:
    """Those that are not shown as stored. A cell has no address, and may stand for several."""
    rows = columns = range(0)
    for element in _ROW_OR_CELL.finditer(_COMMENT.sub("", xml)):
        tag, attributes, markup = element.groups("")
        repeats = int(found[1]) if (found := _REPEATS.search(attributes)) else 1
        if tag == "table-row":
            rows, columns = range(rows.stop, rows.stop + repeats), range(0)
            continue
        columns = range(columns.stop, columns.stop + repeats)
        if (value := _VALUE.search(attributes)) and markup != value[1]:
            yield rows, columns, _Number(float(value[1]), _plain_text(markup), attributes)


def _plain_text(markup: str) -> str:
    if "<" in markup:
        markup = re.sub("<[^>]*>", "", re.sub(r"<text:s\b", " <", markup))
    return html.unescape(markup).strip()


def _code(number: _Number, scales: list[tuple[int, list[str]]]) -> str:
    value, text, attributes = number
    is_percentage, currency = '"percentage"' in attributes, _CURRENCY.search(attributes)
    if not (digits := _DIGITS.search(text)):
        if is_word(text):
            return _quoted(text)
        return "0%" if is_percentage else f"0 [${currency[1]}]" if currency and not text else ""
    if _PADDED_OR_PARTED.search(text) and re.sub(r"\D", "", text).lstrip("0") == f"{value:.0f}":
        return re.sub(r"\d|\D+", lambda run: "0" if run[0].isdecimal() else _quoted(run[0]), text)
    before, after = text[: digits.start()], text[digits.end() :]
    if "%" in text and (is_percentage or not _shows(digits[0], value)):
        return _quoted(before.replace("%", "")) + "0%" + _quoted(after.replace("%", ""))
    hidden = _hidden_digits(number, digits[0], scales)
    drawn_point = r"\." + "0" * (hidden % GROUP) if hidden % GROUP else ""
    runs = ("#,##0" if currency else "0") + drawn_point + "," * (hidden // GROUP)
    return _quoted(before) + runs + _quoted(after)


def _hidden_digits(number: _Number, digits: str, scales: list[tuple[int, list[str]]]) -> int:
    """3 where 250000 is shown as 250k."""
    fitting = (
        hidden
        for hidden, texts in scales
        if all(text in number.text for text in texts) and _shows(digits, number.value / 10**hidden)
    )
    hidden = next(fitting, 0)
    return 0 if hidden and _shows(digits, number.value) else hidden


def _shows(digits: str, value: float) -> bool:
    """Whether they are this value, rounded. Their last mark may part decimals or thousands."""
    *whole, last = re.split(r"\D", digits)
    joined, places = float("".join(whole) + last), len(last) if whole else 0
    return any(abs(abs(value) * scale - joined) <= 0.5 for scale in (1, 10**places))


def _quoted(text: str) -> str:
    return '"' + text.replace('"', r'"\""') + '"' if text else ""
