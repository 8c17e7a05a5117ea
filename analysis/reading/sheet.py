"""A table's cells under their names, as the reader of each file format hands them over."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from analysis.core.arrays import Mask
from analysis.errors import InputError
from analysis.notes import Note, worded
from analysis.reading.cells import Cells
from analysis.reading.names import listed, spelt_like, unique_names, why_not_found, words_in
from analysis.reading.numbers.written import decimal_marks

HEAD_FOR_MARKS = 2000  # rows: enough to show how a column writes its decimals


@dataclass(frozen=True)
class Asked:
    """What the caller and the user's options say about a file."""

    expected: Sequence[str] = ()  # columns that are needed, which helps to find the header
    encoding: str | None = None
    sheet: str | None = None  # a workbook's sheet, or a zip's member
    needs_sheet: bool = True  # whether a file with only one table must have that sheet
    trained_on: str | None = None  # the encoding of the table that a model learnt from
    levels: Sequence[str] = ()  # some of that table's
    decimal: str | None = None
    dates: str | None = None
    checksum: bool = True  # a table that is only priced needs none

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
class Numbering:
    """Turns our numbers for a table's rows into the ones that a spreadsheet shows beside them."""

    above: int = 1  # spreadsheet rows above the data: titles, gaps and the header
    blanks: tuple[int, ...] = ()  # for each blank row among the data, how many data rows precede it

    def __call__(self, rows: ArrayLike) -> NDArray[np.int64]:
        """`rows` count from 1 at the first data row, and skip blank rows."""
        ours = np.asarray(rows, dtype=np.int64)
        return ours + self.above + np.searchsorted(self.blanks, ours)


@dataclass(frozen=True)
class Shown:
    """A workbook's column as it is shown, where that says more than what it stores."""

    cells: pa.ChunkedArray
    shift: int = 0  # see `Cells.shift`
    are_codes: bool = False  # such as 02134, which are written out as they are shown

    def filter(self, rows: Mask) -> Shown:
        return replace(self, cells=self.cells.filter(rows))


@dataclass(frozen=True)
class Sheet:
    header: list[str] | None  # as it is written
    columns: list[pa.ChunkedArray]  # text, unless the file stores numbers, dates or categories
    asked: Asked
    notes: Sequence[Note] = ()
    numbering: Numbering = field(default_factory=Numbering)
    delimiter: str | None = None  # None unless the file is text
    encoding: str | None = None  # likewise
    file: str = "the DataFrame"
    sha256: str = ""
    shown: dict[int, Shown] = field(default_factory=dict)  # by position

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def size(self) -> int:
        return len(self) * len(self.columns)

    @cached_property
    def names(self) -> dict[str, int]:
        """Each column's own name, with its position."""
        names = unique_names(self.header or [""] * len(self.columns))
        return {name: at for at, name in enumerate(names)}

    @property
    def table(self) -> pa.Table:
        """The cells to write out again. An amount stays a number, whatever its format."""
        codes = {at: shown.cells for at, shown in self.shown.items() if shown.are_codes}
        columns = [codes.get(at, column) for at, column in enumerate(self.columns)]
        return pa.table(columns, list(self.names))

    def cells(self, name: str) -> Cells:
        at = self.names[self.find(name)]
        if shown := self.shown.get(at):
            return Cells(shown.cells, name, unformatted=self.columns[at], shift=shown.shift)
        return Cells(self.columns[at], name)

    def is_unnamed(self, name: str) -> bool:
        """Whether its cell in the header is blank, or was when pandas read it."""
        is_blank = self.header is not None and not self.header[self.names[name]].strip()
        return is_blank or words_in(name).startswith("unnamed ")

    def match(self, name: str) -> str | None:
        """The one column that goes by this name, if there is one."""
        found = [name] if name in self.names else spelt_like(name, self.names)
        return found[0] if len(found) == 1 else None

    def find(self, name: str) -> str:
        if found := self.match(name):
            return found
        file = self.file if self.header else f"{self.file}, which has no header,"
        raise InputError(why_not_found(name, list(self.names), file) + self.read_as)

    @property
    def is_text(self) -> bool:
        return self.delimiter is not None

    def marks_besides(self, name: str) -> set[str]:
        """The decimal marks that the other columns plainly have, which may settle a 1.250."""
        return set().union(
            *(marks for other, marks in self._decimal_marks.items() if other != name)
        )

    @cached_property
    def _decimal_marks(self) -> dict[str, set[str]]:
        heads = (Cells(column.slice(0, HEAD_FOR_MARKS)) for column in self.columns)
        return dict(zip(self.names, map(decimal_marks, heads), strict=True))

    @property
    def read_as(self) -> str:
        """For a message about names, which the wrong encoding garbles."""
        return f" (read as {self.encoding}; --encoding changes that)" if self.encoding else ""

    @property
    def remarks(self) -> str:
        """For a message about missing rows, which the notes may explain."""
        return f" ({worded(self.notes)})" if self.notes else ""
