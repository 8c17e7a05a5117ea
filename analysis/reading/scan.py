"""Take apart numbers as people write them: $1,250.00, 1.234,50 €, 62,000 km, 900k."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Indices, Mask
from analysis.reading.cells import BARE_ZERO, Cells, is_common, mask, matches
from analysis.reading.spellings import split_ranges, tidied
from analysis.reading.times import kind_of_time
from analysis.reading.units import Affix, read_affix, unit_key

PLAIN = r"^-?\d+(\.\d+)?$"
# A number whose decimal mark is a point, with Western or Indian grouping; and the same for a comma.
POINT = r"^(\d+|[1-9]\d{0,2}([, '’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})?(\.\d*)?$"
COMMA = r"^(\d+|[1-9]\d{0,2}([. '’]\d{3})+)?(,\d*)?$"
_PARTS = (
    r"^(?P<before>(?:Rs\.|\D)*?)(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?(?:\.$)?)"
    r"(?P<exponent>[eE][+-]?\d+)?(?P<after>\D*|\D*\pL[23]|\D*/100 ?km)$"
)
_ONE_NUMBER = r"^[^\pL\d]*(?P<digits>\d[\d.,]*\d)\D*$"


def decimal_marks(cells: Cells) -> set[str]:
    """The marks that are common among the cells that read only one way."""
    digits = pc.extract_regex(cells.texts, _ONE_NUMBER).flatten()[0]
    point, comma = matches(digits, POINT), matches(digits, COMMA)
    only = {"point": point & ~comma, "comma": comma & ~point}
    return {mark for mark in only if is_common(cells.rows(only[mark]), cells.rows(~cells.missing))}


@dataclass(frozen=True)
class Scan:
    """A column's distinct values, each taken apart into digits and what stands round them.

    A range has its low end in its own place, and its high end after the last of the values.
    """

    cells: Cells
    digits: pa.Array  # null for a word
    exponents: pa.Array | None  # None if every number is plain
    affixes: list[Affix]  # the distinct ones
    affix_of: Indices
    ranges: Indices

    @classmethod
    def of(cls, cells: Cells) -> "Scan":
        texts = cells.texts
        plain = matches(texts, PLAIN)
        if (plain | cells.missing).all():  # most columns, which need no taking apart
            signs = mask(pc.starts_with(texts, "-")).astype(np.intp)
            digits = pc.if_else(plain, pc.ascii_ltrim(texts, "-"), None)
            return cls(cells, digits, None, [Affix(), Affix(sign=-1.0)], signs, signs[:0])
        texts, ranges = split_ranges(tidied(texts))
        before, digits, exponents, after = pc.extract_regex(texts, _PARTS).flatten()
        frames = pc.fill_null(pc.binary_join_element_wise(before, after, "0"), "?0")
        frames = pc.dictionary_encode(frames)
        found = [read_affix(*frame.split("0", 1)) for frame in frames.dictionary.to_pylist()]
        affix_of = frames.indices.to_numpy()
        is_word = np.array([affix is None for affix in found])[affix_of]
        affixes = [affix or Affix() for affix in found]
        return cls(cells, pc.if_else(is_word, None, digits), exponents, affixes, affix_of, ranges)

    @property
    def is_plain(self) -> bool:
        return self.exponents is None

    @cached_property
    def readings(self) -> dict[str, Mask]:
        """Which values are numbers if the decimal mark is a point, and which if it is a comma."""
        return {"point": matches(self.digits, POINT), "comma": matches(self.digits, COMMA)}

    @cached_property
    def rows(self) -> Indices:
        """How many rows vouch for each number's form. A range is counted once.

        A word has no say, and neither has a bare zero while there are other numbers.
        """
        voting = self.is_number & ~self.is_bare_zero
        voting = voting if voting.any() else self.is_number
        return np.pad(self.cells.counts * voting, (0, len(self.ranges)))

    @cached_property
    def is_bare_zero(self) -> Mask:
        bare = np.array([affix == Affix() for affix in self.affixes])[self.affix_of]
        zero = (bare & matches(self.digits, BARE_ZERO))[: len(self.cells.texts)]
        zero[self.ranges] = False  # 0-5 is no zero
        return zero

    def is_common(self, chosen: Mask, among: Mask | None = None) -> bool:
        total = self.rows if among is None else self.rows[among]
        return is_common(self.rows[chosen].sum(), total.sum())

    @property
    def is_number(self) -> Mask:
        return (self.readings["point"] | self.readings["comma"])[: len(self.cells.texts)]

    @property
    def prefixed(self) -> Mask:
        return np.array([bool(affix.prefix) for affix in self.affixes])[self.affix_of]

    @property
    def suffixed(self) -> Mask:
        return np.array([bool(affix.suffix) for affix in self.affixes])[self.affix_of]

    @cached_property
    def time(self) -> str:
        return "" if self.is_plain else kind_of_time(self.cells)

    @property
    def counts_money(self) -> bool:
        return any(affix.counts_money for affix in self.affixes)

    def units(self, magnitudes: bool) -> Counter[str]:
        """How many rows are written in each unit, by its commonest spelling. Bare ones are not."""
        affix_rows = np.bincount(self.affix_of, self.rows, len(self.affixes))
        spelling: dict[str, str] = {}
        rows: Counter[str] = Counter()
        for at in np.argsort(-affix_rows, kind="stable"):
            if affix_rows[at] and (unit := self.affixes[at].split(magnitudes)[1]):
                rows[spelling.setdefault(unit_key(unit), unit)] += int(affix_rows[at])
        return rows

    def commonest_affix(self, chosen: Mask) -> Affix:
        return self.affixes[np.bincount(self.affix_of, self.rows * chosen).argmax()]

    def locate(self, chosen: Mask) -> str:
        return self.cells.locate((chosen & (self.rows > 0))[: len(self.cells.texts)])

    def midpoints(self, values: Array) -> Array:
        """One number for each distinct value."""
        values, high_ends = np.split(values, [len(self.cells.texts)])
        values[self.ranges] = (values[self.ranges] + high_ends) / 2
        return values
