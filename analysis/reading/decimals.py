"""Turn digits into numbers, deciding whether 1,250 is 1250 or 1.25."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from analysis.core.arrays import Array, Mask
from analysis.errors import InputError
from analysis.reading.cells import mask, matches
from analysis.reading.plain import LARGEST
from analysis.reading.scan import Scan
from analysis.reading.sheet import Sheet

_GROUPING = {"point": "[, '’]", "comma": "[. '’]"}
_POINT_CURRENCIES = {"$", "us$", "£", "₹", "¥", "usd", "gbp", "inr", "rs", "rs."}


@dataclass(frozen=True)
class _Marks:
    """How a column's numbers use points and commas."""

    scan: Scan
    scientific: Mask  # 1.234e5, which is never grouped and says nothing of the rest
    marked: Mask  # any other number with a point or a comma
    unclear: Mask  # those that read either way

    @classmethod
    def of(cls, scan: Scan) -> "_Marks":
        point, comma = scan.readings["point"], scan.readings["comma"]
        scientific = np.zeros_like(point) if scan.is_plain else matches(scan.exponents, ".")
        marked = (point | comma) & ~scientific & matches(scan.digits, "[.,]")
        return cls(scan, scientific, marked, marked & point & comma)

    def only_with(self, mark: str) -> Mask:
        return self.marked & ~self.unclear & self.scan.readings[mark]

    def common(self) -> set[str]:
        return {one for one in _GROUPING if self.scan.is_common(self.only_with(one), self.marked)}

    def repeated(self, among: Mask | bool = True) -> set[str]:
        """The marks that two rows or more show, since one typo decides nothing."""
        return {one for one in _GROUPING if self.scan.rows[self.only_with(one) & among].sum() > 1}

    @property
    def dots(self) -> bool:
        """Whether the unclear numbers are all like 1.250, and none like 1,250."""
        return bool(mask(pc.match_substring(self.scan.digits, "."))[self.unclear].all())

    @cached_property
    def padded(self) -> Mask:
        """Which of the unclear numbers end in a zero, as decimals seldom do."""
        return mask(pc.ends_with(self.scan.digits, "0"))[self.unclear]

    @property
    def currency(self) -> str:
        return self.scan.commonest_affix(self.unclear).currency.lower()


def read_digits(name: str, scan: Scan, sheet: Sheet, saved: str | None) -> tuple[Array, str | None]:
    """Each number without its sign or unit, and the column's decimal mark."""
    marks = _Marks.of(scan)
    mark = _settle(name, marks, sheet, saved) if marks.unclear.any() else _only(marks.common())
    if mark is None and scan.is_common(marks.unclear):
        cell = scan.digits.filter(marks.unclear)[0].as_py()
        raise InputError(
            f"column {name!r}: {cell} could be {cell.replace(',', '').replace('.', '')} or "
            f"{float(cell.replace(',', '.')):g} ({scan.locate(marks.unclear)}); "
            "name the decimal mark with --decimal point or --decimal comma"
        )
    by_comma = marks.only_with("comma") | (marks.unclear & (mark == "comma"))
    by_point = scan.readings["point"] & ~by_comma
    if marks.scientific.any():
        with_comma = marks.scientific & scan.readings["comma"] & matches(scan.digits, ",")
        by_comma, by_point = by_comma | with_comma, by_point & ~with_comma
    values = np.full(len(by_point), np.nan)
    values[by_point] = _floats(scan, by_point, "point")
    values[by_comma] = _floats(scan, by_comma, "comma")
    values = np.where((values < LARGEST) & ~_in_another_form(marks, mark), values, np.nan)
    values[np.flatnonzero(scan.is_bare_zero)] = 0.0  # whichever its decimal mark
    return values, mark


def _floats(scan: Scan, chosen: Mask, mark: str) -> Array:
    text = scan.digits.filter(chosen)
    if mark == "comma" or not scan.is_plain:
        text = pc.replace_substring_regex(text, _GROUPING[mark], "")
        text = pc.replace_substring(text, ",", ".")
    if scan.exponents is not None:
        text = pc.binary_join_element_wise(text, scan.exponents.filter(chosen), "")
    return np.asarray(text.cast("float64"))


def _in_another_form(marks: _Marks, mark: str | None) -> Mask:
    """The rare 12,5 beside 12.5; and the rare 1.234e5 or 1.234 beside 176,210."""
    scan, unclear = marks.scan, marks.unclear

    def if_rare(chosen: Mask, among: Mask | None = None) -> Mask:
        return chosen & (not scan.is_common(chosen, among))

    stray = if_rare(marks.marked & ~scan.readings[mark], marks.marked) if mark else unclear
    if scan.is_plain or not (unclear | marks.scientific).any():
        return stray
    grouped = matches(scan.digits, _GROUPING[mark or "point"]) & ~marks.scientific
    if scan.is_common(grouped):
        stray = stray | if_rare(marks.scientific)
    if scan.is_common(grouped & unclear):
        stray = stray | if_rare(unclear & ~grouped)
    return stray


def _settle(name: str, marks: _Marks, sheet: Sheet, saved: str | None) -> str | None:
    """The decimal mark of a column with numbers like 1.250, or None if only the user can say."""
    padded = marks.padded.any()
    if sheet.delimiter is None and marks.dots and not padded and not marks.currency:
        return "point"  # stored as numbers: a trailing zero would show that they were typed as text
    if shown := marks.common() & marks.repeated():
        return _only(shown) or sheet.asked.decimal
    if sheet.asked.decimal:
        return sheet.asked.decimal

    # What is left are hints: a few of the column's own cells, and the other columns or training.
    # A writer of 1.250 would write 12.500, so there only cells with three places are hints.
    own = marks.repeated(matches(marks.scan.digits, r"[.,]\d{3}") if padded else True)
    others = {
        mark for column, found in sheet.decimal_marks.items() if column != name for mark in found
    }
    others |= {saved} if saved else set()
    if agreed := _only(own & others):
        return agreed
    if marks.dots and own:
        return None if others else _only(own)
    if marks.dots and not saved and _dots_are_doubtful(marks, sheet.delimiter, others):
        return None
    if others:
        return _only(others)
    commas_group_dollars = marks.currency in _POINT_CURRENCIES and not marks.dots
    if sheet.delimiter == "," or commas_group_dollars:
        return "point"
    return _only(own)


def _dots_are_doubtful(marks: _Marks, delimiter: str | None, elsewhere: set[str]) -> bool:
    """Decimals are seldom written as 1.250 €, as 1.250 beside 950, or all like 12.500 and 9.900."""
    if elsewhere == {"comma"}:
        return False  # no doubt is left
    if marks.currency not in {"", *_POINT_CURRENCIES}:
        return True
    padded = marks.padded
    if padded.any() and (delimiter is None or matches(marks.scan.digits, r"^[1-9]\d\d?$").any()):
        return True
    return bool(padded.all()) and not (elsewhere and delimiter == ",")


def _only(marks: set[str]) -> str | None:
    """The mark, if there is just one."""
    return min(marks) if len(marks) == 1 else None
