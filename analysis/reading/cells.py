"""A column of text, held as its distinct values so that each is interpreted only once."""

from dataclasses import dataclass
from functools import cached_property
from typing import SupportsFloat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Indices, Mask
from analysis.reading.levels import FEWEST_IN_LEVEL

MISSING = frozenset(
    {"", "?", "??", "-", "--", "---", "–", "—", ".", "..", "...", "n/a", "n.a.", "na", "nan"}
    | {"nat", "null", "none", "nil", "missing", "unknown", "<na>", "\\n", "inf", "-inf"}
    | {"#n/a", "#value!", "#div/0!", "#ref!", "#num!", "#name?"}
)

BARE_ZERO = r"^0([.,]0+)?$"  # it is the same in every unit, so it fits any column's form


def is_common(rows: SupportsFloat, total: SupportsFloat) -> bool:
    """The one rule for cells: a form that a tenth of them have, or fewer, is not the column's."""
    return 10 * float(rows) > float(total)


def mask(flags: pa.Array) -> Mask:
    return np.asarray(pc.fill_null(flags, False), dtype=bool)


def matches(texts: pa.Array, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(texts, pattern))


def as_floats(digits: pa.Array) -> Array:
    """Digits with no grouping, and with either decimal mark. A blank is NaN."""
    written = pc.if_else(matches(digits, "."), pc.replace_substring(digits, ",", "."), None)
    return np.asarray(written.cast(pa.float64()).to_numpy(zero_copy_only=False))


@dataclass(frozen=True)
class Cells:
    texts: pa.Array  # the distinct values, trimmed
    codes: Indices  # for each row, its position in `texts`
    used: Mask | None = None  # which of the file's rows these are, if not all

    @classmethod
    def of(cls, column: pa.ChunkedArray, used: Mask | None = None) -> "Cells":
        if used is not None and not used.all():
            column = column.filter(pa.array(used))
        encoded = pc.dictionary_encode(column).combine_chunks()
        return cls(pc.utf8_trim_whitespace(encoded.dictionary), encoded.indices.to_numpy(), used)

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def missing(self) -> Mask:
        return mask(pc.is_in(pc.ascii_lower(self.texts), pa.array(sorted(MISSING))))

    def rows(self, chosen: Mask) -> int:
        """How many rows hold one of the chosen values."""
        return int(self.counts[chosen].sum())

    def share(self, chosen: Mask) -> float:
        """The chosen values' share of the rows that are not missing."""
        return self.rows(chosen) / max(1, self.rows(~self.missing))

    def example(self, chosen: Mask) -> str:
        """The commonest of the chosen values, quoted for a message."""
        return repr(self.texts[int(np.argmax(self.counts * chosen))].as_py()[:40])

    def discreet_example(self, chosen: Mask) -> str:
        """For a note, which documents print. Text that few rows share could be somebody's name."""
        if np.max(self.counts * chosen) >= FEWEST_IN_LEVEL:
            return self.example(chosen)
        return f"the cell in data row {self._first(chosen)[1]}"

    def locate(self, chosen: Mask) -> str:
        """The first of the chosen values and its row, for a message."""
        text, row = self._first(chosen)
        return f"{text[:40]!r} in row {row}"

    def _first(self, chosen: Mask) -> tuple[str, int]:
        at = int(np.argmax(chosen[self.codes]))
        row = at if self.used is None else np.flatnonzero(self.used)[at]
        return self.texts[self.codes[at]].as_py(), int(row) + 1
