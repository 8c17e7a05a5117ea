"""Read a column's numbers in the form that nine in ten of them share. Others are missing."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Mask
from analysis.errors import InputError
from analysis.reading.cells import Cells, as_floats, is_common, matches
from analysis.reading.decimals import read_digits
from analysis.reading.levels import BLANK
from analysis.reading.plain import has_decimals, plain_numbers
from analysis.reading.scan import PLAIN, Scan
from analysis.reading.sheet import Sheet
from analysis.reading.spellings import GARBLED
from analysis.reading.times import UNITS, read_times
from analysis.reading.units import unit_key

FAR_APART = 8  # bare numbers this many times larger or smaller are not in the same unit
# A rare number fits if it is within one more span of the others, on a log scale, or this factor.
MOST_STRETCH, STRETCH_FROM_ZERO = 100, 10
DWARFS = 1000  # bare numbers this many times larger show that an m or an L is a magnitude
MOST_SWITCH_SPELLINGS = 20  # a column with more distinct cells is not one of true and false
_TRUE, _FALSE = "(?i)^(true|wahr|vrai)$", "(?i)^(false|falsch|faux)$"


@dataclass(frozen=True)
class NumberFormat:
    """How a column was written. It is saved with a model, so that new rows are read alike."""

    decimal: str | None = None
    unit: str = ""  # with the magnitude, if the numbers are left in it
    factor: float = 1.0  # that magnitude
    base_unit: str = ""  # without it
    magnitudes: bool = False  # whether an m or an L is a million or a lakh
    median: float = 0.0  # shows whether a later bare number is in that magnitude
    boolean: bool = False
    time: str = ""  # "duration" or "clock"
    low: float | None = None  # the span of the numbers, which shows up a later placeholder
    high: float | None = None


@dataclass(frozen=True)
class Numbers:
    values: Array  # one for each row, NaN where it has none
    form: NumberFormat
    notes: list[str] = field(default_factory=list)  # on the cells that were reinterpreted
    stray_units: dict[str, str] = field(default_factory=dict)  # of the numbers that were left out


def read_numbers(
    name: str, cells: Cells, sheet: Sheet, known: NumberFormat | None, strays: list[str]
) -> Numbers:
    """In the form that is `known`, or else in their own. `strays` are units it leaves out."""
    if cells.stored.type == pa.bool_() and (known is None or known.boolean):
        values = cells.stored.cast(pa.float64()).to_numpy()
        return Numbers(values, known or NumberFormat(boolean=True))
    plain = plain_numbers(cells.stored)
    if plain is None:
        return read_written(name, Scan.of(cells), sheet, known, strays)
    if known is None:
        return in_plain_form(cells, plain)
    return Numbers(plain if known.factor == 1 else _in_magnitude(plain, 1.0, known), known)


def in_plain_form(cells: Cells, values: Array) -> Numbers:
    return Numbers(values, NumberFormat("point" if has_decimals(cells.stored, values) else None))


def read_written(
    name: str, scan: Scan, sheet: Sheet, known: NumberFormat | None, strays: list[str]
) -> Numbers:
    """Numbers as people write them."""
    cells, amounts = scan.cells, Amounts.of(name, scan, sheet, known or NumberFormat())
    values, form = _as_known(name, amounts, known, strays) if known else _learn(name, amounts)
    if form.boolean:
        values[matches(cells.texts, f"{_TRUE}|(?i)^y(es)?$")] = 1.0
        values[matches(cells.texts, f"{_FALSE}|(?i)^no?$")] = 0.0
    left_out = np.flatnonzero(np.isnan(values) & scan.is_number)
    units = (amounts.unit_of(int(at)) for at in left_out)
    stray_units = {
        text: BLANK if unit in ("", form.base_unit) else unit
        for text, unit in zip(cells.texts.take(left_out).to_pylist(), units, strict=True)
    }
    notes = [] if form.time else _reinterpreted(amounts, form, ~np.isnan(values))
    return Numbers(values[cells.codes], form, notes, stray_units)


def is_boolean(cells: Cells) -> bool:
    if len(cells.texts) > MOST_SWITCH_SPELLINGS:
        return False
    words = matches(cells.texts, f"{_TRUE}|{_FALSE}")
    return bool(words.any() and (words | cells.missing | matches(cells.texts, "^[01]$")).all())


def counted(number: int, what: str) -> str:
    return f"{number:,} {what}" if number else ""


@dataclass(frozen=True)
class Amounts:
    """A column's numbers, each with its sign, and what is written beside it."""

    scan: Scan
    values: Array
    factors: Array  # 1000 for a k
    units: list[str]  # of each of the scan's affixes
    decimal: str | None

    @classmethod
    def of(cls, name: str, scan: Scan, sheet: Sheet, saved: NumberFormat) -> "Amounts":
        values, decimal = read_digits(name, scan, sheet, saved.decimal)
        money = scan.counts_money or saved.magnitudes or _bare_dwarf_suffixed(scan, values)
        factors, units = zip(*(affix.split(money) for affix in scan.affixes), strict=True)
        signs = np.array([affix.sign for affix in scan.affixes])[scan.affix_of]
        return cls(scan, values * signs, np.array(factors)[scan.affix_of], list(units), decimal)

    def written_in(self, *units: str) -> Mask:
        keys = set(map(unit_key, units))
        found = np.array([unit_key(own) in keys for own in self.units])
        return found[self.scan.affix_of] & ~np.isnan(self.values)

    def named_units(self, rare_too: bool = False) -> list[str]:
        """The units that are written, commonest first."""
        units, total = self.scan.units(bool((self.factors > 1).any())), self.scan.rows.sum()
        return [unit for unit, rows in units.most_common() if rare_too or is_common(rows, total)]

    def unit_of(self, at: int) -> str:
        return "" if np.isnan(self.values[at]) else self.units[self.scan.affix_of[at]]


def _reinterpreted(amounts: Amounts, form: NumberFormat, read: Mask) -> list[str]:
    cells, factors = amounts.scan.cells, amounts.factors[: len(read)]
    kinds = {
        "with magnitudes such as k multiplied out": (factors != form.factor) & (factors > 1),
        "ranges taken at their midpoints": np.isin(np.arange(len(read)), amounts.scan.ranges),
        "like 10+ taken at their lower limit": matches(cells.texts, r"\d.*\+(\D|$)"),
        "garbled signs, such as â‚¬ for €, mended": matches(cells.texts, GARBLED),
    }
    return [counted(cells.rows(own & read), what) for what, own in kinds.items()]


def _learn(name: str, amounts: Amounts) -> tuple[Array, NumberFormat]:
    """Each distinct value as a number, or NaN; and the form that the column has."""
    scan, factors = amounts.scan, amounts.factors
    if scan.time:
        form = NumberFormat(unit=UNITS[scan.time], base_unit=UNITS[scan.time], time=scan.time)
        return read_times(scan.cells.texts, scan.time), form
    unit = _one_unit(name, amounts)
    readable, in_unit = amounts.written_in(unit, ""), amounts.written_in(unit)
    sizes = [f for f in np.unique(factors[readable]) if scan.is_common(readable & (factors == f))]
    factor = float(sizes[0]) if len(sizes) == 1 else 1.0  # mixed magnitudes are multiplied out
    values = np.where(readable, amounts.values * (factors / factor), np.nan)

    usual = readable & np.isin(factors, sizes)
    affix = scan.commonest_affix(usual & in_unit)
    if affix.suffix and not scan.is_common(usual & ~in_unit):
        usual &= in_unit
    _refuse_unclear_size(name, amounts, usual)
    # A rare cell that differs only in its magnitude, or in having no unit, counts if it fits.
    if usual.any() and (rare := readable & ~usual).any():
        values[rare & ~_fits(values, values[usual].min(), values[usual].max())] = np.nan

    magnitudes = bool((factors[~np.isnan(values)] > 1).any())
    form = NumberFormat(amounts.decimal, unit, factor, unit, magnitudes)
    form = replace(form, boolean=is_boolean(scan.cells))
    if factor > 1:
        median = float(np.nan_to_num(_median(np.abs(values), readable)))
        form = replace(form, unit=affix.split(money=False)[1], median=median)
    return scan.midpoints(values), form


def _as_known(
    name: str, amounts: Amounts, form: NumberFormat, strays: list[str]
) -> tuple[Array, NumberFormat]:
    """Each distinct value in a form that is known. `strays` are units that training left out."""
    scan, factors = amounts.scan, amounts.factors
    if form.time:
        texts = scan.cells.texts
        bare = as_floats(pc.if_else(matches(texts, PLAIN), texts, ""))
        return np.where(np.isnan(bare), read_times(texts, form.time), bare), form
    unit = form.base_unit or _newly_named_unit(amounts, form, strays)
    readable = amounts.written_in(unit, "")
    if unit != form.base_unit:
        _refuse_unclear_size(name, amounts, readable)
        form = replace(form, unit=form.unit or unit)  # which the caller points out
    values = _in_magnitude(amounts.values, factors, form)
    if not form.magnitudes and form.low is not None and form.high is not None:
        readable &= (factors == 1) | _fits(values, form.low, form.high)
    return scan.midpoints(np.where(readable, values, np.nan)), form


def _in_magnitude(values: Array, factors: Array | float, form: NumberFormat) -> Array:
    """Where the column is in 万, a bare 80 is too, and a bare 800000 is not."""
    as_it_stands = (factors == 1) & (np.abs(values) <= form.median * np.sqrt(form.factor))
    return np.where(as_it_stands, values, values * (factors / form.factor))


def _one_unit(name: str, amounts: Amounts) -> str:
    unit, *others = amounts.named_units() or [""]
    if others:
        raise InputError(
            f"column {name!r} mixes the units {unit!r} and {others[0]!r} "
            f"({amounts.scan.locate(amounts.written_in(others[0]))}); convert them to one, "
            "or for a feature use --drop or --categorical"
        )
    return unit


def _newly_named_unit(amounts: Amounts, form: NumberFormat, strays: list[str]) -> str:
    """Training's bare numbers had some unit, and a new file may name it."""
    # A model that records no span takes a unit however few cells have it.
    for unit in amounts.named_units(rare_too=form.low is None):
        is_prefix = amounts.scan.commonest_affix(amounts.written_in(unit)).prefix
        if not is_prefix and unit_key(unit) not in map(unit_key, strays):
            return unit
    return ""


def _bare_dwarf_suffixed(scan: Scan, values: Array) -> bool:
    """1.8M beside 770000 is millions; 5 m beside 7 is metres."""
    suffixed = scan.suffixed
    if not (suffixed.any() and scan.is_common(~suffixed)):
        return False
    return _median(values, ~suffixed) > DWARFS * _median(values, suffixed)


def _fits(values: Array, low: float, high: float) -> Mask:
    """1.2M fits prices from 200,000 to 900,000, and 120k does not fit years from 2004 to 2020."""
    stretch = min(high / low, MOST_STRETCH) if low > 0 else STRETCH_FROM_ZERO
    return (values == 0) | (
        (values >= min(low / stretch, low * stretch)) & (values <= high * stretch)
    )


def _median(values: Array, chosen: Mask) -> float:
    positive = values[chosen & (values > 0)]
    return float(np.median(positive)) if len(positive) else np.nan


def _refuse_unclear_size(name: str, amounts: Amounts, chosen: Mask) -> None:
    """80 beside 75万, or 1.60 beside 77p, where neither form has nine cells in ten."""
    scan, values, factors = amounts.scan, amounts.values, amounts.factors
    bare, marked = chosen & ~scan.suffixed, chosen & scan.suffixed
    if not (scan.is_common(bare) and scan.is_common(marked)):
        return
    # Bare numbers are written in full if they are nearer to 750000 than to 75, on a log scale.
    gap = _median(values, bare) / _median(values * np.sqrt(factors), marked)
    unclear = gap < 1 if (factors[marked] > 1).any() else max(gap, 1 / gap) > FAR_APART
    if unclear:
        raise InputError(
            f"column {name!r}: {scan.locate(bare)} stands beside {scan.locate(marked)}, so its "
            "size is unclear; write every cell the same way, or leave the column out with --drop"
        )
