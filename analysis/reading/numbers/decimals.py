"""Turn digits into numbers, deciding whether 1,250 is 1250 or 1.25."""

from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from analysis.core.arrays import Array, Mask
from analysis.errors import InputError
from analysis.reading.cells import matches
from analysis.reading.numbers.units import POINT_CURRENCIES
from analysis.reading.numbers.written import Written
from analysis.reading.plain import FEWEST_TO_SHOW, LARGEST
from analysis.reading.sheet import Sheet

_GROUPING = {"point": "[, '’]", "comma": "[. '’]"}  # what groups thousands, under each mark
_BOTH = {"point", "comma"}


def read_amounts(written: Written, sheet: Sheet, saved: str | None) -> tuple[Array, str | None]:
    """Each entry's signed number, before any magnitude; and the column's decimal mark."""
    marks = _Marks(written)
    mark = _settle(marks, sheet, saved) if marks.unclear.any() else _only(marks.common())
    if mark is None and written.is_common(marks.unclear):
        cell = written.digits.filter(marks.unclear)[0].as_py()
        raise InputError(
            f"column {written.cells.name!r}: {cell} could be "
            f"{cell.replace(',', '').replace('.', '')} or {float(cell.replace(',', '.')):g} "
            f"({written.locate(marks.unclear)}); "
            "name the decimal mark with --decimal point or --decimal comma"
        )
    by_comma = marks.only_with["comma"] | (marks.unclear & (mark == "comma"))
    by_comma |= marks.scientific & written.reads_with["comma"] & matches(written.digits, ",")
    by_point = written.reads_with["point"] & ~by_comma
    sizes = np.full(len(by_point), np.nan)
    sizes[by_point] = _floats(written, by_point, "point")
    sizes[by_comma] = _floats(written, by_comma, "comma")
    sizes[(sizes >= LARGEST) | marks.in_another_form(mark)] = np.nan
    sizes[written.is_bare_zero] = 0.0  # whichever its decimal mark
    return sizes * written.each(lambda affix: affix.sign), mark


def _floats(written: Written, chosen: Mask, mark: str) -> Array:
    text = pc.replace_substring_regex(written.digits.filter(chosen), _GROUPING[mark], "")
    text = pc.replace_substring(text, ",", ".")
    text = pc.binary_join_element_wise(text, written.exponents.filter(chosen), "")
    return np.asarray(text.cast("float64"))


class _Marks:
    """How a column's numbers use points and commas."""

    def __init__(self, written: Written) -> None:
        self.written = written
        point, comma = written.reads_with["point"], written.reads_with["comma"]
        # 1.234e5 is never grouped, and says nothing of the rest.
        self.scientific = matches(written.exponents, ".")
        self.marked = (point | comma) & ~self.scientific & matches(written.digits, "[.,]")
        self.unclear = self.marked & point & comma  # such as 1.250 or 1,250
        self.only_with = {"point": self.marked & ~comma, "comma": self.marked & ~point}

        unclear_digits = written.digits.filter(self.unclear)
        self.are_dotted = matches(unclear_digits, r"\.").all()  # none is like 1,250
        self.end_in_zero = matches(unclear_digits, "0$")  # as decimals seldom do
        self.currency = written.commonest_affix(self.unclear).currency.lower()

    def common(self) -> set[str]:
        """The marks that are common among the marked numbers."""
        only_with = self.only_with.items()
        return {mark for mark, shown in only_with if self.written.is_common(shown, self.marked)}

    def repeated(self, among: Mask | bool = True) -> set[str]:
        """The marks that more than a typo shows."""
        votes, only_with = self.written.votes * among, self.only_with.items()
        return {mark for mark, shown in only_with if votes[shown].sum() >= FEWEST_TO_SHOW}

    def in_another_form(self, mark: str | None) -> Mask:
        """The rare 12,5 beside 12.5; and the rare 1.234e5 or 1.234 beside 176,210."""
        written, unclear = self.written, self.unclear

        def if_rare(chosen: Mask, among: Mask | bool = True) -> Mask:
            return chosen & (not written.is_common(chosen, among))

        stray = if_rare(self.marked & ~written.reads_with[mark], self.marked) if mark else unclear
        grouped = matches(written.digits, _GROUPING[mark or "point"]) & ~self.scientific
        if written.is_common(grouped):
            stray = stray | if_rare(self.scientific)
        if written.is_common(grouped & unclear):
            stray = stray | if_rare(unclear & ~grouped)
        return stray


class _Evidence:
    """What bears on a column's 1.250: its own cells, the rest of its file, and training."""

    def __init__(self, marks: _Marks, sheet: Sheet, saved: str | None) -> None:
        self.marks, self.sheet, self.saved = marks, sheet, saved

    @cached_property
    def hinted(self) -> set[str]:
        """The marks that a few of the column's cells show."""
        # A writer of 1.250 would write 12.500, so there only cells with three places are hints.
        three_places = matches(self.marks.written.digits, r"[.,]\d{3}")
        return self.marks.repeated(three_places if self.marks.end_in_zero.any() else True)

    @cached_property
    def elsewhere(self) -> set[str]:
        """The marks of the other columns, and of this one in training."""
        others = self.sheet.marks_besides(self.marks.written.cells.name)
        return others | ({self.saved} if self.saved else set())


# Each witness names the marks that it finds possible. If it names neither, the next is heard.
# If it names both, only the user knows.


def _stored_floats(evidence: _Evidence) -> set[str]:
    """In a workbook, a trailing zero or a currency would show that they were typed as text."""
    marks = evidence.marks
    look_stored = marks.are_dotted and not marks.end_in_zero.any() and not marks.currency
    return {"point"} if look_stored and not evidence.sheet.is_text else set()


def _many_clear_cells(evidence: _Evidence) -> set[str]:
    """Cells such as 12.5 outweigh --decimal, unless they show both marks."""
    shown = evidence.marks.common() & evidence.marks.repeated()
    return (_the_option(evidence) or shown) if shown == _BOTH else shown


def _the_option(evidence: _Evidence) -> set[str]:
    asked = evidence.sheet.asked.decimal
    return {asked} if asked else set()


def _hints_borne_out_elsewhere(evidence: _Evidence) -> set[str]:
    agreed = evidence.hinted & evidence.elsewhere
    return set() if agreed == _BOTH else agreed


def _hints_among_dots(evidence: _Evidence) -> set[str]:
    """A few clear cells settle 1.250, unless the rest of the file is against them."""
    if evidence.marks.are_dotted and evidence.hinted:
        return evidence.hinted | evidence.elsewhere
    return set()


def _dots_like_thousands(evidence: _Evidence) -> set[str]:
    """Decimals are seldom written as 1.250 €, as 1.250 beside 950, or all like 12.500 and 9.900."""
    marks, sheet = evidence.marks, evidence.sheet
    if not marks.are_dotted or evidence.saved or evidence.elsewhere == {"comma"}:
        return set()  # there is nothing to ask
    beside_whole_numbers = matches(marks.written.digits, r"^[1-9]\d\d?$").any()
    file_shows_points = evidence.elsewhere and sheet.delimiter == ","
    may_group = (
        marks.currency not in {"", *POINT_CURRENCIES}
        or (marks.end_in_zero.any() and (beside_whole_numbers or not sheet.is_text))
        or (marks.end_in_zero.all() and not file_shows_points)
    )
    return _BOTH if may_group else set()


def _other_columns_and_training(evidence: _Evidence) -> set[str]:
    return evidence.elsewhere


def _custom(evidence: _Evidence) -> set[str]:
    """Those who separate cells with commas, or write $1,250, use a decimal point."""
    marks = evidence.marks
    commas_group_dollars = marks.currency in POINT_CURRENCIES and not marks.are_dotted
    return {"point"} if evidence.sheet.delimiter == "," or commas_group_dollars else set()


def _hints_alone(evidence: _Evidence) -> set[str]:
    return evidence.hinted


_WITNESSES = (  # the most trusted first
    _stored_floats,
    _many_clear_cells,
    _the_option,
    _hints_borne_out_elsewhere,
    _hints_among_dots,
    _dots_like_thousands,
    _other_columns_and_training,
    _custom,
    _hints_alone,
)


def _settle(marks: _Marks, sheet: Sheet, saved: str | None) -> str | None:
    """The decimal mark of a column with numbers like 1.250, or None if only the user can say."""
    evidence = _Evidence(marks, sheet, saved)
    for witness in _WITNESSES:
        if possible := witness(evidence):
            return _only(possible)
    return None


def _only(marks: set[str]) -> str | None:
    """The mark, if there is just one."""
    return min(marks) if len(marks) == 1 else None
