"""Take apart numbers as people write them: $1,250.00, 1.234,50 €, 62,000 km, 900k."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.core.arrays import Array, Indices, Mask
from analysis.reading.cells import BARE_ZERO, Cells, is_common, mask, matches
from analysis.reading.numbers.spellings import split_ranges, tidied
from analysis.reading.numbers.times import kind_of_time
from analysis.reading.numbers.units import Affix, read_affix, unit_key

# Digits that make a number under each decimal mark. A point allows Indian grouping too.
_READS_WITH = {
    "point": r"^(\d+|[1-9]\d{0,2}([, '’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})?(\.\d*)?$",
    "comma": r"^(\d+|[1-9]\d{0,2}([. '’]\d{3})+)?(,\d*)?$",
}
_NUMBER = r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?(?:\.$)?)(?P<exponent>[eE][+-]?\d+)?"
# A cell with a 0 in place of its number, such as $0k. Only a unit such as m2 may have more digits.
_FRAME = r"^\D*0(\D*|\D*\pL[23]|\D*/100 ?km)$"
_NO_FRAME = "?0"  # which is read as a word
_ONE_NUMBER = r"^[^\pL\d]*(?P<digits>\d[\d.,]*\d)\D*$"


def decimal_marks(cells: Cells) -> set[str]:
    """A quick look: the marks that are common among the cells that read only one way."""
    digits = pc.extract_regex(cells.texts, _ONE_NUMBER).flatten()[0]
    point, comma = (matches(digits, _READS_WITH[mark]) for mark in ("point", "comma"))
    only = {"point": point & ~comma, "comma": comma & ~point}
    return {mark for mark in only if is_common(cells.rows(only[mark]), cells.filled)}


@dataclass(frozen=True)
class Written:
    """A column's distinct cells, taken apart into digits and what stands round them.

    Each array has an entry for each cell, and then one more for the high end of each range.
    """

    cells: Cells
    cell_of: Indices  # a position in `cells.texts`
    texts: pa.Array  # tidied
    remarks: pa.Array  # what followed the number, where that has been cut short. Else ""
    digits: pa.Array  # null for a word
    exponents: pa.Array
    reads_with: dict[str, Mask]  # each decimal mark -> the entries that are numbers under it
    affixes: list[Affix]  # the distinct ones
    affix_of: Indices

    @classmethod
    def of(cls, cells: Cells) -> Written:
        texts, ranges = split_ranges(tidied(cells.texts))
        cell_of = np.append(np.arange(len(cells.texts)), ranges)
        return cls._taken_apart(cells, cell_of, texts, remarks=pa.repeat("", len(texts)))

    def cut_to(self, texts: pa.Array, remarks: pa.Array | str) -> Written:
        """The same entries, read from shorter texts."""
        is_cut = mask(pc.not_equal(texts, self.texts))
        if not is_cut.any():
            return self
        remarks = pc.if_else(is_cut, remarks, self.remarks)
        return self._taken_apart(self.cells, self.cell_of, texts, remarks)

    @classmethod
    def _taken_apart(
        cls, cells: Cells, cell_of: Indices, texts: pa.Array, remarks: pa.Array
    ) -> Written:
        digits, exponents = pc.extract_regex(texts, _NUMBER).flatten()
        frames = pc.replace_substring_regex(texts, _NUMBER, "0", max_replacements=1)
        frames = pc.if_else(matches(frames, _FRAME), frames, _NO_FRAME).dictionary_encode()
        found = [read_affix(*frame.split("0", 1)) for frame in frames.dictionary.to_pylist()]
        affix_of = frames.indices.to_numpy()
        is_word = np.array([affix is None for affix in found])[affix_of]
        digits = pc.if_else(is_word, None, digits)
        written = cls(
            cells,
            cell_of=cell_of,
            texts=texts,
            remarks=remarks,
            digits=digits,
            exponents=pc.if_else(is_word, None, exponents),
            reads_with={mark: matches(digits, pattern) for mark, pattern in _READS_WITH.items()},
            affixes=[affix or Affix() for affix in found],
            affix_of=affix_of,
        )
        # Beside a k, or among amounts of money, an m is a million. One stray $ shows nothing.
        is_money = written.is_common(written.each(lambda affix: bool(affix.currency)))
        counts_money = is_money or any(affix.is_surely_a_magnitude for affix in written.affixes)
        return written.with_magnitudes() if counts_money else written

    def with_magnitudes(self) -> Written:
        """With an m read as a million and an L as a lakh, and not as metres and litres."""
        return replace(self, affixes=[affix.with_magnitude() for affix in self.affixes])

    def each(self, of_affix: Callable[[Affix], Any]) -> NDArray[Any]:
        """Something about each entry's affix."""
        return np.asarray(np.take(list(map(of_affix, self.affixes)), self.affix_of))

    def by_cell(self, values: Array | Mask) -> Array:
        """The mean of each cell's entries. So a range's value is its midpoint."""
        return np.bincount(self.cell_of, values) / np.bincount(self.cell_of)

    def cells_with(self, chosen: Mask) -> Mask:
        return self.by_cell(chosen) > 0

    @property
    def is_number(self) -> Mask:
        return self.reads_with["point"] | self.reads_with["comma"]

    @cached_property
    def holds_number(self) -> Mask:
        """For each cell."""
        return ~self.cells_with(~self.is_number)

    @cached_property
    def in_range(self) -> Mask:
        return np.asarray(np.bincount(self.cell_of)[self.cell_of] > 1)

    @cached_property
    def is_bare_zero(self) -> Mask:
        bare = self.each(lambda affix: affix == Affix())
        return np.asarray(bare & matches(self.digits, BARE_ZERO) & ~self.in_range)

    @cached_property
    def factors(self) -> Array:
        """1000 for a k."""
        return self.each(lambda affix: affix.factor)

    @cached_property
    def suffixed(self) -> Mask:
        return self.each(lambda affix: bool(affix.suffix))

    @cached_property
    def time(self) -> str:
        return kind_of_time(self.cells)

    @cached_property
    def votes(self) -> Array:
        """How many rows vouch for each entry's form. Each end of a range has half a vote.

        A word has no say, and neither has a bare zero while there are other numbers.
        """
        voting = self.is_number & ~self.is_bare_zero
        voting = voting if voting.any() else self.is_number
        return np.asarray(self.cells.counts[self.cell_of] * voting / (1 + self.in_range))

    def is_common(self, chosen: Mask, among: Mask | bool = True) -> bool:
        return is_common(self.votes[chosen].sum(), (self.votes * among).sum())

    def units(self) -> dict[str, float]:
        """The votes for each unit that is written, most first, under its commonest spelling."""
        affix_votes = np.bincount(self.affix_of, self.votes, len(self.affixes))
        spelling: dict[str, str] = {}
        votes: dict[str, float] = defaultdict(float)
        for at in np.argsort(-affix_votes, kind="stable"):
            if affix_votes[at] and (unit := self.affixes[at].unit):
                votes[spelling.setdefault(unit_key(unit), unit)] += affix_votes[at]
        return dict(sorted(votes.items(), key=lambda unit: -unit[1]))

    def common_units(self) -> list[str]:
        total = self.votes.sum()
        return [unit for unit, votes in self.units().items() if is_common(votes, total)]

    def in_unit(self, unit: str) -> Mask:
        """The entries in this unit, however it is spelt. The unit of a bare number is ""."""
        return self.each(lambda affix: unit_key(affix.unit) == unit_key(unit))

    def commonest_affix(self, chosen: Mask) -> Affix:
        return self.affixes[np.bincount(self.affix_of, self.votes * chosen).argmax()]

    def locate(self, chosen: Mask) -> str:
        return self.cells.locate(self.cells_with(chosen & (self.votes > 0)))
