"""A column's cells. The rules for text see only its distinct values, so each is read once."""

from dataclasses import dataclass
from functools import cached_property
from typing import SupportsFloat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Indices, Mask
from analysis.notes import Note, note
from analysis.reading.privacy import may_show

MISSING = frozenset(
    {"", "?", "??", "-", "--", "---", "–", "—", ".", "..", "...", "n/a", "n.a.", "na", "nan"}
    | {"nat", "null", "none", "nil", "missing", "unknown", "<na>", "\\n", "inf", "-inf"}
    | {"#n/a", "#value!", "#div/0!", "#ref!", "#num!", "#name?"}
)
BARE_ZERO = r"^0([.,]0+)?$"  # it is the same in every unit, so it fits any column's form
QUOTED_CHARACTERS = 40  # of a cell in a message, which has to fit on a line
# Typos and stray remarks are seldom over one cell in so many. A form that is commoner was meant.
STRAY_ONE_IN = 10


def is_common(rows: SupportsFloat, total: SupportsFloat) -> bool:
    """The one rule for cells: a form that a tenth of them have, or fewer, is not the column's."""
    return STRAY_ONE_IN * float(rows) > float(total)


def is_most(rows: SupportsFloat, total: SupportsFloat) -> bool:
    return float(rows) > float(total) / 2


def mask(flags: pa.Array) -> Mask:
    return np.asarray(pc.fill_null(flags, False), dtype=bool)


def matches(texts: pa.Array, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(texts, pattern))


def as_floats(digits: pa.Array) -> Array:
    """Digits with no grouping, and with either decimal mark. A blank is NaN."""
    written = pc.if_else(matches(digits, "."), pc.replace_substring(digits, ",", "."), None)
    return np.asarray(written.cast(pa.float64()).to_numpy(zero_copy_only=False))


def is_text(column: pa.Array) -> bool:
    return column.type in (pa.string(), pa.large_string())


def is_text_or_labels(column: pa.Array) -> bool:
    return is_text(column) or pa.types.is_dictionary(column.type)


def as_text(column: pa.Array) -> pa.Array:
    """Cells of any type as a CSV file would hold them."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    texts = column if column.type == pa.string() else column.cast(pa.string())
    return texts.fill_null("") if texts.null_count else texts


def is_blank(column: pa.Array) -> Mask:
    if is_text_or_labels(column):
        return mask(pc.equal(pc.utf8_trim_whitespace(as_text(column)), ""))
    return mask(pc.is_null(column, nan_is_null=True))


def is_missing(texts: pa.Array) -> Mask:
    return mask(pc.is_in(pc.ascii_lower(texts), pa.array(sorted(MISSING))))


@dataclass(frozen=True)
class Cells:
    stored: pa.ChunkedArray  # one for each row, in the type that the file gave them
    name: str = ""  # of the column, for messages
    places: Indices | None = None  # among the file's data rows, from 0. None if these are all
    unformatted: pa.ChunkedArray | None = None  # a workbook's numbers, if these are what it shows
    shift: int = 0  # the places by which its formats move the decimal point: 2 for a percentage

    def __len__(self) -> int:
        return len(self.stored)

    def take(self, rows: Indices) -> Cells:
        places = rows if self.places is None else self.places[rows]
        unformatted = None if self.unformatted is None else self.unformatted.take(rows)
        return Cells(self.stored.take(rows), self.name, places, unformatted, self.shift)

    @cached_property
    def as_stored(self) -> Cells:
        """Without a workbook's formats."""
        return self if self.unformatted is None else Cells(self.unformatted, self.name, self.places)

    def where(self, chosen: Mask) -> Cells:
        return self if chosen.all() else self.take(np.flatnonzero(chosen))

    @property
    def as_typed(self) -> pa.Array:
        """Each row's cell as text."""
        return as_text(self.stored).combine_chunks()

    @cached_property
    def _encoded(self) -> tuple[pa.Array, Indices]:
        column = self.stored.chunk(0) if self.stored.num_chunks == 1 else self.stored
        if isinstance(column, pa.DictionaryArray):  # encoded again, to lose its unused categories
            encoded = column.indices.dictionary_encode("encode")
            distinct = column.dictionary.take(encoded.dictionary)
        else:
            encoded = column.dictionary_encode("encode")
            encoded = encoded.combine_chunks() if column is self.stored else encoded
            distinct = encoded.dictionary
        return pc.utf8_trim_whitespace(as_text(distinct)), encoded.indices.to_numpy()

    @property
    def texts(self) -> pa.Array:
        """The distinct values, trimmed."""
        return self._encoded[0]

    @property
    def codes(self) -> Indices:
        """For each row, its position in `texts`."""
        return self._encoded[1]

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def missing(self) -> Mask:
        return is_missing(self.texts)

    def rows(self, chosen: Mask) -> int:
        """How many rows hold one of the chosen values."""
        return int(self.counts[chosen].sum())

    def rows_with(self, word: str) -> int:
        return self.rows(mask(pc.match_substring(self.texts, word)))

    def rows_equal_to(self, text: str) -> int:
        return self.rows(mask(pc.equal(self.texts, text.strip())))

    @property
    def filled(self) -> int:
        """How many rows are not missing."""
        return self.rows(~self.missing)

    def share(self, chosen: Mask) -> float:
        """The chosen values' share of the rows that are not missing."""
        return self.rows(chosen) / max(1, self.filled)

    def example(self, chosen: Mask | bool = True) -> str:
        """The commonest of the chosen values, quoted for a message."""
        return repr(self.texts[int(np.argmax(self.counts * chosen))].as_py()[:QUOTED_CHARACTERS])

    def discreet_example(self, chosen: Mask) -> list[Note]:
        """For a note, which documents print."""
        commonest = int(np.argmax(self.counts * chosen))
        if may_show(self.texts[commonest].as_py(), self.counts[commonest]):
            return [note("cell_text", quoted=self.example(chosen))]
        return [note("cell_place", row=self._first(chosen)[1])]

    def locate(self, chosen: Mask) -> str:
        """The first of the chosen values and its row, for a message."""
        text, row = self._first(chosen)
        return f"{text[:QUOTED_CHARACTERS]!r} in data row {row}"

    def _first(self, chosen: Mask) -> tuple[str, int]:
        at = int(np.argmax(chosen[self.codes]))
        place = at if self.places is None else int(self.places[at])
        return self.texts[self.codes[at]].as_py(), place + 1
