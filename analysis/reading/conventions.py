"""What the user's options and the rest of the file say about a column that reads two ways."""

from dataclasses import dataclass
from functools import cached_property

import pyarrow.compute as pc

from analysis.reading.cells import Cells, is_common, matches
from analysis.reading.scan import COMMA, POINT
from analysis.reading.sheet import Sheet

_ONE_NUMBER = r"^[^\pL\d]*(?P<digits>\d[\d.,]*\d)\D*$"


@dataclass(frozen=True)
class Conventions:
    sheet: Sheet
    decimal: str | None = None
    dates: str | None = None

    def marks_beside(self, name: str) -> set[str]:
        """The decimal marks that the file's other columns plainly have."""
        return {mark for column, mark in self._marks if column != name}

    @cached_property
    def _marks(self) -> list[tuple[str, str]]:
        head, found = self.sheet.cells.slice(0, 2000), []
        for name in head.column_names:
            cells = Cells.of(head[name])
            digits = pc.extract_regex(cells.texts, _ONE_NUMBER).flatten()[0]
            point, comma = matches(digits, POINT), matches(digits, COMMA)
            for mark, only in (("point", point & ~comma), ("comma", comma & ~point)):
                if is_common(cells.rows(only), cells.rows(~cells.missing)):
                    found.append((name, mark))
        return found
