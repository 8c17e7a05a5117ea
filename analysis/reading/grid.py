"""What the reader of each file format is told, and what it hands back."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from analysis.errors import InputError
from analysis.reading.names import listed


@dataclass(frozen=True)
class Asked:
    """What the caller and the user's options say about a file."""

    expected: Sequence[str] = ()  # columns that are needed, which helps to find the header
    encoding: str | None = None
    sheet: str | None = None  # a workbook's sheet, or a zip's member
    needs_sheet: bool = True  # whether a file with only one table must have that sheet
    trained_on: str | None = None  # the encoding of the table that a model learnt from

    def choose(self, names: list[str]) -> str | None:
        """Which of a file's sheets or members was asked for, if any."""
        if self.sheet is None:
            return None
        for name in sorted(names, key=lambda name: name != self.sheet):
            if self.sheet.casefold() in (name.casefold(), name.casefold().rpartition("/")[2]):
                return name
        if self.needs_sheet or len(names) > 1:
            has = listed(names) or "no sheets"
            raise InputError(f"--sheet {self.sheet!r} is not in this file, which has {has}")
        return None


@dataclass(frozen=True)
class Grid:
    header: list[str] | None
    cells: pa.Table
    delimiter: str | None = None
    notes: tuple[str, ...] = ()
    encoding: str | None = None
    rows_above: int = 1  # how many rows a spreadsheet shows above the first of `cells`
