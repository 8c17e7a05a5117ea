"""Read a column's numbers in the form that nine in ten of them share. Others are missing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Mask
from analysis.errors import InputError
from analysis.notes import Note, counted
from analysis.reading.cells import Cells, as_floats, matches
from analysis.reading.levels import BLANK
from analysis.reading.numbers.decimals import read_amounts
from analysis.reading.numbers.parsed import NumberFormat, ParsedNumbers
from analysis.reading.numbers.shown import as_fractions, as_learnt, in_percent_if_learnt
from analysis.reading.numbers.spellings import GARBLED
from analysis.reading.numbers.times import UNITS, minutes_in, read_times
from analysis.reading.numbers.units import MAGNITUDES, unit_key, with_shared_sign
from analysis.reading.numbers.written import Written
from analysis.reading.plain import has_decimals, plain_numbers
from analysis.reading.privacy import digest, has_only_shared_words
from analysis.reading.sheet import Sheet

FAR_APART = 8  # bare numbers this many times larger or smaller are not in the same unit
# A rare number fits if it is no more times outside the others than their highest is over their
# lowest, up to this many times. Where they reach zero, that ratio is taken to be the second figure.
MOST_SPAN_STRETCH, STRETCH_FROM_ZERO = 100, 10
DWARFS = 1000  # bare numbers this many times larger show that an m or an L is a magnitude
MOST_SWITCH_SPELLINGS = 20  # a column with more distinct cells is not one of true and false
_TRUE, _FALSE = "(?i)^(true|wahr|vrai)$", "(?i)^(false|falsch|faux)$"
_BARE = r"^-?\d+(\.\d+)?$"


def read_plain(cells: Cells, known: NumberFormat | None = None) -> ParsedNumbers | None:
    """Stored numbers and switches, or text that pyarrow reads. None if a cell needs our rules."""
    return _apply_plain(*as_learnt(cells, known)) if known else _learn_plain(cells)


def read_written(
    written: Written, sheet: Sheet, known: NumberFormat | None = None, strays: Sequence[str] = ()
) -> ParsedNumbers:
    """Numbers as people write them."""
    if known is None:
        return _learn_written(written, sheet)
    cells, known = as_learnt(written.cells, known)
    written = written if cells is written.cells else Written.of(cells)
    return _apply_written(written, sheet, known, strays)


def _learn_plain(cells: Cells) -> ParsedNumbers | None:
    if cells.stored.type == pa.bool_():
        return ParsedNumbers(_switches(cells), NumberFormat(boolean=True, as_shown=True))
    if (values := plain_numbers(cells.stored)) is None:
        return None
    decimal = "point" if has_decimals(cells.stored, values) else None
    return ParsedNumbers(values, NumberFormat(decimal, as_shown=True))


def _apply_plain(cells: Cells, known: NumberFormat) -> ParsedNumbers | None:
    if cells.stored.type == pa.bool_() and known.boolean:
        return ParsedNumbers(_switches(cells), known)
    if (values := plain_numbers(cells.stored)) is None:
        return None
    values = values if known.factor == 1 else _in_magnitude(values, 1.0, known)
    return ParsedNumbers(in_percent_if_learnt(values, cells, known), known)


def _switches(cells: Cells) -> Array:
    return np.asarray(cells.stored.cast(pa.float64()).to_numpy())


def _learn_written(written: Written, sheet: Sheet) -> ParsedNumbers:
    """The numbers, and the form that they turn out to have."""
    amounts, decimal = read_amounts(written, sheet, None)
    if _bare_dwarf_suffixed(written, amounts):
        written = written.with_magnitudes()
    written = _in_one_spelling(_with_mil_settled(written, amounts, None), "")
    if time := written.time:
        form = NumberFormat(unit=UNITS[time], base_unit=UNITS[time], time=time, as_shown=True)
        return _by_row(written, amounts, read_times(written.cells.texts, time), form, [])
    entries, form = _in_own_form(written, amounts, decimal)
    form = replace(form, fractions=form.unit == "%" and written.cells.shift > 0, as_shown=True)
    values, notes = _by_cell(written, entries, form)
    return _by_row(written, amounts, values, form, notes)


def _apply_written(
    written: Written, sheet: Sheet, known: NumberFormat, strays: Sequence[str]
) -> ParsedNumbers:
    """The numbers that are in a known form."""
    cells, form = written.cells, known
    amounts, _ = read_amounts(written, sheet, known.decimal)
    if known.magnitudes or _bare_dwarf_suffixed(written, amounts):
        written = written.with_magnitudes()
    written = _with_mil_settled(written, amounts, known.high * known.factor if known.high else None)
    written = _in_one_spelling(written, known.base_unit) if known.as_shown else written
    notes: list[Note] = []
    if _are_durations_in_another_unit(written, known):
        values = read_times(cells.texts, "duration") / minutes_in(known.unit)
    elif known.time:
        values = _times_or_bare(cells, known.time)
    elif known.fractions and known.base_unit != "%":
        values, notes = _by_cell(written, as_fractions(written, amounts), known)
    else:
        entries, form = _in_known_form(written, amounts, known, strays)
        values, notes = _by_cell(written, entries, form)
    return _by_row(written, amounts, in_percent_if_learnt(values, cells, form), form, notes)


def _by_cell(written: Written, entries: Array, form: NumberFormat) -> tuple[Array, list[Note]]:
    """Each distinct cell's number, and notes on those that were reinterpreted."""
    values, texts = written.by_cell(entries), written.cells.texts
    if form.boolean:
        values[matches(texts, f"{_TRUE}|(?i)^y(es)?$")] = 1.0
        values[matches(texts, f"{_FALSE}|(?i)^no?$")] = 0.0
    return values, _reinterpreted(written, form, read=~np.isnan(values))


def _by_row(
    written: Written, amounts: Array, values: Array, form: NumberFormat, notes: list[Note]
) -> ParsedNumbers:
    stray_units = _stray_units(written, amounts, form, left_out=np.isnan(values))
    return ParsedNumbers(values[written.cells.codes], form, notes, stray_units)


def _in_one_spelling(written: Written, learnt: str) -> Written:
    """With kr and SEK spelt alike: as in training, or else as most cells have it."""
    spellings = with_shared_sign([learnt, *written.units()])
    keys = set(map(unit_key, spellings))
    affixes = [
        replace(affix, prefix="", currency=spellings[0], suffix=affix.magnitude)
        if unit_key(affix.unit) in keys
        else affix
        for affix in written.affixes
    ]
    return replace(written, affixes=affixes) if spellings else written


def _are_durations_in_another_unit(written: Written, known: NumberFormat) -> bool:
    """Training may have had 5:30 or 3 days as text, where this file stores durations."""
    return written.time == "duration" and known.time != "duration" and minutes_in(known.unit) > 0


def is_boolean(cells: Cells) -> bool:
    if len(cells.texts) > MOST_SWITCH_SPELLINGS:
        return False
    words = matches(cells.texts, f"{_TRUE}|{_FALSE}")
    return bool(words.any() and (words | cells.missing | matches(cells.texts, "^[01]$")).all())


def _times_or_bare(cells: Cells, kind: str) -> Array:
    """Once a column is known to hold times, a bare number is one in its unit."""
    bare = as_floats(pc.if_else(matches(cells.texts, _BARE), cells.texts, ""))
    return np.where(np.isnan(bare), read_times(cells.texts, kind), bare)


def _in_own_form(written: Written, amounts: Array, mark: str | None) -> tuple[Array, NumberFormat]:
    """Each entry as a number, or NaN; and the form that the column turns out to have."""
    factors, unit = written.factors, _one_unit(written)
    in_unit = written.in_unit(unit) & _in_one_currency(written) & ~np.isnan(amounts)
    readable = in_unit | (written.in_unit("") & ~np.isnan(amounts))
    common = [
        f for f in np.unique(factors[readable]) if written.is_common(readable & (factors == f))
    ]
    factor = float(common[0]) if len(common) == 1 else 1.0  # mixed magnitudes are multiplied out
    values = np.where(readable, amounts * (factors / factor), np.nan)

    usual = readable & np.isin(factors, common)
    affix = written.commonest_affix(usual & in_unit)
    if affix.suffix and not written.is_common(usual & ~in_unit):
        usual &= in_unit
    _refuse_unclear_size(written, amounts, usual)
    # A rare cell that differs only in its magnitude, or in having no unit, counts if it fits.
    if usual.any() and (rare := readable & ~usual).any():
        values[rare & ~_fits(values, values[usual].min(), values[usual].max())] = np.nan

    magnitudes = bool((factors[~np.isnan(values)] > 1).any())
    form = NumberFormat(
        decimal=mark,
        unit=unit,
        factor=factor,
        base_unit=unit,
        magnitudes=magnitudes,
        boolean=is_boolean(written.cells),
    )
    if factor > 1:
        median = float(np.nan_to_num(_median(np.abs(values), readable)))
        form = replace(form, unit=replace(affix, factor=1.0).unit, median=median)
    return values, form


def _in_known_form(
    written: Written, amounts: Array, form: NumberFormat, strays: Sequence[str]
) -> tuple[Array, NumberFormat]:
    """Each entry as a number, or NaN; and the form, which may have gained a unit."""
    unit = form.base_unit or _newly_named_unit(written, form, strays)
    readable = (written.in_unit(unit) | written.in_unit("")) & ~np.isnan(amounts)
    if unit != form.base_unit:
        _refuse_unclear_size(written, amounts, readable)
        form = replace(form, unit=form.unit or unit)  # which the caller points out
    values = _in_magnitude(amounts, written.factors, form)
    if not form.magnitudes and form.low is not None and form.high is not None:
        readable &= (written.factors == 1) | _fits(values, form.low, form.high)
    return np.where(readable, values, np.nan), form


def _in_magnitude(values: Array, factors: Array | float, form: NumberFormat) -> Array:
    """Where the column is in 万, a bare 80 is too, and a bare 800000 is not."""
    halfway = form.median * np.sqrt(form.factor)  # between the two readings, on a log scale
    as_it_stands = (factors == 1) & (np.abs(values) <= halfway)
    return np.where(as_it_stands, values, values * (factors / form.factor))


def _one_unit(written: Written) -> str:
    unit, *others = written.common_units() or [""]
    if others:
        raise InputError(
            f"column {written.cells.name!r} mixes the units {unit!r} and {others[0]!r} "
            f"({written.locate(written.in_unit(others[0]))}); convert them to one, "
            "or for a feature use --drop or --categorical"
        )
    # A document prints the unit, so words that may be private are none.
    return unit if has_only_shared_words(unit, written.cells.rows_with) else ""


def _in_one_currency(written: Written) -> Mask:
    """The entries that do not say, as $900 CAD among $900 does, that they are in another."""
    named = written.each(lambda affix: unit_key(affix.code or affix.currency))
    common = [key for key in np.unique(named) if key and written.is_common(named == key)]
    if len(common) > 1:
        first, second = (written.locate(named == key) for key in common[:2])
        raise InputError(
            f"column {written.cells.name!r} mixes currencies: {first} and {second}; "
            "convert them to one, or for a feature use --drop or --categorical"
        )
    return np.isin(named, ["", *common]) | written.each(lambda affix: not affix.code)


def _newly_named_unit(written: Written, form: NumberFormat, strays: Sequence[str]) -> str:
    """Training's bare numbers had some unit, and a new file may name it."""
    # A model that records no span takes a unit however few cells have it.
    for unit in written.units() if form.low is None else written.common_units():
        is_prefix = written.commonest_affix(written.in_unit(unit)).prefix
        if not is_prefix and not is_stray(unit, strays):
            return unit
    return ""


def is_stray(unit: str, strays: Sequence[str]) -> bool:
    """Whether training left this unit out. One that few rows had is saved only as a digest."""
    return unit_key(unit) in map(unit_key, strays) or digest(unit_key(unit)) in strays


def _bare_dwarf_suffixed(written: Written, amounts: Array) -> bool:
    """1.8M beside 770000 is millions; 5 m beside 7 is metres."""
    suffixed, sizes = written.suffixed, np.abs(amounts)
    if not (suffixed.any() and written.is_common(~suffixed)):
        return False
    return _median(sizes, ~suffixed) > DWARFS * _median(sizes, suffixed)


def _with_mil_settled(written: Written, amounts: Array, highest: float | None) -> Written:
    """A mil is a million in English, and a thousand in Spanish and Portuguese.

    It is whichever is nearer, on a log scale, to training's `highest` or else the column's others.
    """
    is_mil = written.each(lambda affix: affix.magnitude == "mil")
    if not is_mil.any():
        return written
    sizes, thousand = np.abs(amounts) * written.factors, MAGNITUDES["k"]
    others = highest or _median(sizes, ~is_mil)
    if _median(sizes, is_mil) > others * np.sqrt(thousand):
        affixes = [
            replace(a, factor=thousand) if a.magnitude == "mil" else a for a in written.affixes
        ]
        return replace(written, affixes=affixes)
    return written


def _fits(values: Array, low: float, high: float) -> Mask:
    """1.2M fits prices from 200,000 to 900,000, and 120k does not fit years from 2004 to 2020."""
    stretch = min(high / low, MOST_SPAN_STRETCH) if low > 0 else STRETCH_FROM_ZERO
    lowest, highest = min(low / stretch, low * stretch), high * stretch
    return (values == 0) | ((values >= lowest) & (values <= highest))


def _median(values: Array, chosen: Mask) -> float:
    positive = values[chosen & (values > 0)]
    return float(np.median(positive)) if len(positive) else np.nan


def _refuse_unclear_size(written: Written, amounts: Array, chosen: Mask) -> None:
    """80 beside 75万, or 1.60 beside 77p, where neither form has nine cells in ten."""
    # Beside a magnitude, any other word is as good as none: 80 DR beside 75 CR is no 75 crore.
    has_magnitudes = written.is_common(chosen & (written.factors > 1))
    suffixed = written.factors > 1 if has_magnitudes else written.suffixed
    share_suffixed = written.by_cell(suffixed)[written.cell_of]  # a half for 900-1.2k
    bare, marked = chosen & (share_suffixed == 0), chosen & (share_suffixed == 1)
    if not (written.is_common(bare) and written.is_common(marked)):
        return
    # Bare numbers are written in full if they are nearer to 750000 than to 75, on a log scale.
    gap = _median(amounts, bare) / _median(amounts * np.sqrt(written.factors), marked)
    is_unclear = gap < 1 if has_magnitudes else max(gap, 1 / gap) > FAR_APART
    if is_unclear:
        raise InputError(
            f"column {written.cells.name!r}: {written.locate(bare)} stands beside "
            f"{written.locate(marked)}, so its size is unclear; "
            "write every cell the same way, or leave the column out with --drop"
        )


def _reinterpreted(written: Written, form: NumberFormat, read: Mask) -> list[Note]:
    cells, factors = written.cells, written.factors
    kinds = {
        "magnitudes": written.cells_with((factors != form.factor) & (factors > 1)),
        "ranges": written.cells_with(written.in_range),
        "lower_limits": matches(cells.texts, r"\d.*\+(\D|$)"),
        "garbled": matches(cells.texts, GARBLED),
    }
    return [
        remark
        for kind, chosen in kinds.items()
        for remark in counted(kind, cells.rows(chosen & read))
    ]


def _stray_units(
    written: Written, amounts: Array, form: NumberFormat, left_out: Mask
) -> dict[str, str]:
    """Each number that was left out, with the unit that it was left out for, or else BLANK."""
    places, units = np.flatnonzero(left_out & written.holds_number), {}
    for at, text in zip(places, written.cells.texts.take(places).to_pylist(), strict=True):
        unit = written.affixes[written.affix_of[at]].unit
        is_stray = unit not in ("", form.base_unit) and not np.isnan(amounts[at])
        units[text] = unit if is_stray else BLANK
    return units
