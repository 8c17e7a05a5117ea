"""Write a workbook's number as its format shows it, but unrounded and without grouping."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, lru_cache

import pyarrow as pa

from analysis.reading.cells import Cells
from analysis.reading.formats.format_codes import GROUP, Section, section_for, sections_of
from analysis.reading.numbers.units import makes_a_name
from analysis.reading.numbers.written import Written

_SIGNS = " \u00a0()+-−–—▲△▼▽"  # these say nothing of a unit, and the stored number has the sign


@dataclass(frozen=True)
class Layout:
    """How a section writes the numbers of one sign."""

    before: str = ""
    after: str = ""
    shift: int = 0
    places: int = 0

    def text(self, size: float) -> str:
        whole, _, decimals = plain_digits(size, self.shift).partition(".")
        decimals = decimals.ljust(self.places, "0")
        if len(decimals) == GROUP and len(whole) <= GROUP and whole != "0":
            decimals += "0"  # 1.125 € could be taken for 1125 €
        return f"{self.before}{whole}{'.' if decimals else ''}{decimals}{self.after}"


class SectionWriter:
    """One section of a format, ready to write numbers."""

    def __init__(self, section: Section) -> None:
        self.section = section
        self.is_code = section.is_code
        self.word = (
            "" if section.runs or not is_word(section.texts[0]) else section.texts[0].strip()
        )

    def text(self, number: float) -> str:
        if self.word:
            return self.word
        if number < 0:
            return self.negative.text(-number)
        if self.is_code and number % 1 == 0:
            return _as_code(number, self.section)
        return self.positive.text(abs(number))

    @cached_property
    def positive(self) -> Layout:
        section = self.section
        as_shown = Layout(section.texts[0], section.texts[-1], section.shift, section.places)
        if makes_a_name(as_shown.before) and not section.is_amount:
            return as_shown
        return _readable(as_shown, sign="")

    @cached_property
    def negative(self) -> Layout:
        section = self.section
        before, after = (section.texts[end].strip(_SIGNS) for end in (0, -1))
        return _readable(Layout(f"-{before}", f" {after}", section.shift, section.places), "-")


class CellFormat:
    """A whole format, which chooses the section that writes each number."""

    def __init__(self, code: str) -> None:
        self.sections = sections_of(code)
        with_digits = [section for section in self.sections if section.runs]
        self.usual = SectionWriter(with_digits[0] if with_digits else Section())
        # A red negative, or a dash for zero, is the same quantity as the other numbers. Only a
        # word, or a section among conditions, says anything else.
        has_conditions = any(section.condition for section in self.sections)
        self.special = {
            writer.section: writer
            for writer in map(SectionWriter, self.sections)
            if writer.word or (writer.section.runs and has_conditions)
        }

    def writer_for(self, number: float) -> SectionWriter:
        if not self.special:
            return self.usual
        return self.special.get(section_for(number, self.sections), self.usual)

    @cached_property
    def adds_meaning(self) -> bool:
        """Whether it does more than round, group, colour and sign a number."""
        sections = (self.usual.section, *self.special)
        return any(section.is_code or section.shift or _has_text(section) for section in sections)


@lru_cache(maxsize=1024)
def cell_format(code: str) -> CellFormat:
    return CellFormat(code)


def is_word(text: str) -> bool:
    """Whether text that stands in place of a number is like `on request`, and not like `- kr`."""
    return bool(re.search(r"[^\W\d_]", text)) and not re.search(r"^\s*[-–—]|[-–—]\s*$", text)


def plain_digits(number: float, shift: int = 0) -> str:
    """With no exponent. The point is moved in decimal, so 0.07 becomes 7 and not 7.000000001."""
    digits = repr(number)
    if shift or "e" in digits:
        return f"{Decimal(digits).scaleb(shift).normalize():f}"
    return digits.removesuffix(".0")


def _has_text(section: Section) -> bool:
    return bool((section.texts[0] + section.texts[-1]).strip(_SIGNS))


def _readable(layout: Layout, sign: str) -> Layout:
    """The layout, or the nearest one that is read as a number, as a stored number has to be.

    Almost any text is a unit after the digits. Before them, S/ makes a word, and kr. a fraction.
    """
    unit = f"{layout.after.strip(_SIGNS)} {layout.before.strip(_SIGNS)}".strip()
    for candidate in (layout, replace(layout, before=sign, after=f" {unit}")):
        sample = Cells(pa.chunked_array([[f"{candidate.before}1.5{candidate.after}"]]))
        if Written.of(sample).digits.to_pylist() == ["1.5"]:
            return candidate
    return Layout(sign)


def _as_code(number: float, section: Section) -> str:
    """The digits fill the runs from the right, and the first run takes all that are left."""
    digits = plain_digits(number).zfill(len("".join(section.runs).lstrip("#?")))
    text = section.texts[-1]
    for between, run in zip(section.texts[-2:0:-1], section.runs[:0:-1], strict=True):
        digits, text = digits[: -len(run)], between + digits[-len(run) :] + text
    return section.texts[0] + digits + text
