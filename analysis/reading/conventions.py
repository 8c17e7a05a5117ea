"""Decide whether 1,250 is a thousand and a quarter or one and a quarter."""

from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Indices
from analysis.reading.cells import Cells, is_common, matches
from analysis.reading.sheet import Sheet

# A number whose decimal mark is a point, with Western or Indian grouping; and the same for a comma.
POINT = r"^(\d+|[1-9]\d{0,2}([, '’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})?(\.\d*)?$"
COMMA = r"^(\d+|[1-9]\d{0,2}([. '’]\d{3})+)?(,\d*)?$"
_POINT_CURRENCIES = {"$", "us$", "£", "₹", "¥", "usd", "gbp", "inr", "rs", "rs."}


@dataclass(frozen=True)
class Conventions:
    """What the user's options and the rest of the file say about a column that is unclear."""

    sheet: Sheet
    decimal: str | None = None
    dates: str | None = None

    @cached_property
    def _marks_by_column(self) -> dict[str, set[str]]:
        head, pattern = self.sheet.cells.slice(0, 2000), r"^[^\pL\d]*(?P<digits>\d[\d.,]*\d)\D*$"
        marks = {}
        for name in head.column_names:
            cells = Cells.of(head[name])
            proofs = _proofs(pc.extract_regex(cells.texts, pattern).flatten()[0], cells.counts)
            filled = cells.rows(~cells.missing)
            marks[name] = {mark for mark, rows in proofs.items() if is_common(rows, filled)}
        return marks

    def settle(
        self, name: str, digits: pa.Array, rows: Indices, currency: str, saved: str | None
    ) -> str | None:
        """The decimal mark of numbers of which some read either way; None if nothing settles it."""
        marked = matches(digits, "[.,]")
        unclear = digits.filter(marked & matches(digits, POINT) & matches(digits, COMMA))
        dotted, padded = matches(unclear, r"\.").all(), matches(unclear, r"0$")
        stored = self.sheet.delimiter is None
        if stored and dotted and not currency and not padded.any():
            return "point"  # a trailing zero would show that someone typed them as text

        proofs = _proofs(digits, rows)
        own = {mark for mark, count in proofs.items() if count > 1}  # a typo decides nothing
        if common := {mark for mark in own if is_common(proofs[mark], rows[marked].sum())}:
            return _only(common) or self.decimal
        if self.decimal:
            return self.decimal

        others = (marks for other, marks in self._marks_by_column.items() if other != name)
        context = set().union(*others) | ({saved} if saved else set())
        if dotted and not own and not saved and context != {"comma"}:
            # 950 beside 1.250, or nothing but 12.500 and 9.900, is not how decimals get written.
            beside_whole = padded.any() and (stored or matches(digits, r"^[1-9]\d\d?$").any())
            all_padded = padded.all() and not (context and self.sheet.delimiter == ",")
            if beside_whole or all_padded or currency.lower() not in {"", *_POINT_CURRENCIES}:
                return None
        if dotted and own:  # 1.250.000 or 0.125, which no slip of the finger makes twice
            return _only(own & context) or _only(own | context)
        implied = self.sheet.delimiter == "," or (
            currency.lower() in _POINT_CURRENCIES and not dotted
        )
        return _only(own & context) or _only(context or ({"point"} if implied else own))


def _proofs(digits: pa.Array, rows: Indices) -> dict[str, int]:
    """How many rows can be read with each decimal mark, and with no other."""
    point, comma = matches(digits, POINT), matches(digits, COMMA)
    return {"point": int(rows[point & ~comma].sum()), "comma": int(rows[comma & ~point].sum())}


def _only(marks: set[str]) -> str | None:
    return min(marks) if len(marks) == 1 else None
