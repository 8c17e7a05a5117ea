"""Take apart numbers as people write them: $1,250.00, 1.234,50 €, 62,000 km, 900k."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Indices, Mask
from analysis.errors import InputError
from analysis.reading.cells import Cells, is_common, mask, matches
from analysis.reading.conventions import COMMA, POINT, Conventions
from analysis.reading.spellings import split_ranges, tidied
from analysis.reading.times import kind_of_time
from analysis.reading.units import Affix, read_affix, unit_key

_PARTS = (
    r"^(?P<before>(?:Rs\.|\D)*?)(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?(?:\.$)?)"
    r"(?P<exponent>[eE][+-]?\d+)?(?P<after>\D*|\D*\pL[23]|\D*/100 ?km)$"
)
PLAIN = r"^-?\d+(\.\d+)?$"


@dataclass(frozen=True)
class Scan:
    """A column's distinct values, each taken apart into digits and what stands round them.

    A range has its low end in its own place, and its high end after the last of the values.
    """

    cells: Cells
    digits: pa.Array
    exponents: pa.Array | None  # None if every number is plain
    affixes: list[Affix | None]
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
        affixes = [read_affix(*frame.split("0", 1)) for frame in frames.dictionary.to_pylist()]
        return cls(cells, digits, exponents, affixes, frames.indices.to_numpy(), ranges)

    @cached_property
    def _readings(self) -> tuple[Mask, Mask]:
        framed = np.array([affix is not None for affix in self.affixes])[self.affix_of]
        return matches(self.digits, POINT) & framed, matches(self.digits, COMMA) & framed

    @cached_property
    def rows(self) -> Indices:
        """How many rows hold each number. A word has none, and a range is counted once."""
        point, comma = self._readings
        return np.pad(self.cells.counts, (0, len(self.ranges))) * (point | comma)

    @property
    def is_number(self) -> Mask:
        return self.rows[: len(self.cells.texts)] > 0

    @cached_property
    def time(self) -> str:
        return "" if self.exponents is None else kind_of_time(self.cells)

    @property
    def counts_money(self) -> bool:
        return any(affix.counts_money for affix in self.affixes if affix)

    def units(self, magnitudes: bool) -> Counter[str]:
        """How many rows are written in each unit, by its commonest spelling. Bare ones are not."""
        affix_rows = np.bincount(self.affix_of, self.rows, len(self.affixes))
        spelling: dict[str, str] = {}
        rows: Counter[str] = Counter()
        for at in np.argsort(-affix_rows, kind="stable"):
            affix = self.affixes[at]
            if affix and affix_rows[at] and (unit := affix.split(magnitudes)[1]):
                rows[spelling.setdefault(unit_key(unit), unit)] += int(affix_rows[at])
        return rows

    def commonest_affix(self, chosen: Mask) -> Affix:
        return self.affixes[np.bincount(self.affix_of, self.rows * chosen).argmax()] or Affix()

    def locate(self, chosen: Mask) -> str:
        return self.cells.locate(chosen[: len(self.cells.texts)] & self.is_number)

    def midpoints(self, values: Array) -> Array:
        """One number for each distinct value."""
        values, high_ends = np.split(values, [len(self.cells.texts)])
        values[self.ranges] = (values[self.ranges] + high_ends) / 2
        return values

    def digits_as_numbers(
        self, name: str, conventions: Conventions, saved: str | None
    ) -> tuple[Array, str | None]:
        """Each number without its sign or unit, and the column's decimal mark."""
        point, comma = self._readings
        marked = (point | comma) & matches(self.digits, "[.,]")
        if self.exponents is not None:  # 1.234e5 is never grouped, and says nothing of the rest
            power, dotted = marked & matches(self.exponents, "."), matches(self.digits, r"\.")
            point, comma = point & (~power | dotted), comma & ~(power & dotted)
            marked &= ~power
        decimal = self._decimal(name, conventions, saved, marked)
        unclear = marked & point & comma
        point, comma = (
            point & (~unclear | (decimal == "point")),
            comma & (~unclear | (decimal == "comma")),
        )
        other_mark = marked & ~(comma if decimal == "comma" else point)
        if decimal and not is_common(self.rows[other_mark].sum(), self.rows[marked].sum()):
            point, comma = point & ~other_mark, comma & ~other_mark

        values = np.full(len(point), np.nan)
        for chosen, grouping in ((point, ","), (comma & ~point, ".")):
            text = self.digits.filter(chosen)
            if self.exponents is not None:
                text = pc.replace_substring_regex(text, f"[{grouping} '’]", "")
                text = pc.replace_substring(text, ",", ".")
                text = pc.binary_join_element_wise(text, self.exponents.filter(chosen), "")
            elif grouping == ".":
                text = pc.replace_substring(text, ".", "")
            values[chosen] = text.cast(pa.float64()).to_numpy()
        return np.where(values < 1e100, values, np.nan), decimal

    def _decimal(
        self, name: str, conventions: Conventions, saved: str | None, marked: Mask
    ) -> str | None:
        point, comma = self._readings
        unclear = marked & point & comma
        if not unclear.any():
            rows = {
                "point": self.rows[marked & point].sum(),
                "comma": self.rows[marked & comma].sum(),
            }
            common = [mark for mark in rows if is_common(rows[mark], self.rows[marked].sum())]
            return common[0] if len(common) == 1 else None
        evidence = marked | (point & comma)
        currency = self.commonest_affix(unclear).currency
        digits, counts = self.digits.filter(evidence), self.rows[evidence]
        decimal = conventions.settle(name, digits, counts, currency, saved)
        if decimal or not is_common(self.rows[unclear].sum(), self.rows.sum()):
            return decimal
        cell = self.digits.filter(unclear)[0].as_py()
        raise InputError(
            f"column {name!r}: {cell} could be {cell.replace(',', '').replace('.', '')} or "
            f"{float(cell.replace(',', '.')):g} ({self.locate(unclear)}); name the decimal mark "
            "with --decimal point or --decimal comma"
        )
