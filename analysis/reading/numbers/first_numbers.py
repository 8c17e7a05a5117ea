"""Read a cell that goes on after its number as that number: 68/41/11, or $900, negotiable."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Mask
from analysis.errors import InputError
from analysis.notes import counted
from analysis.reading.cells import Cells, as_floats, is_common, mask, matches
from analysis.reading.levels import FEWEST_IN_LEVEL
from analysis.reading.numbers.form import is_stray, read_plain, read_written
from analysis.reading.numbers.parsed import NumberFormat, ParsedNumbers
from analysis.reading.numbers.remarks import without_remark
from analysis.reading.numbers.written import Written
from analysis.reading.sheet import Sheet
from analysis.reading.written_dates import date_shaped, holds_dates

# A month is four weeks, while a remark such as "negotiable" moves a price by far less than this.
ANOTHER_UNIT = 3
_NUMBER = r"(?:[1-9]\d*|0)(?:[.,'’]\d+| \d{3}\b)*"  # a padded 03 belongs to a date or a code
_MORE_NUMBERS = rf"(?: ?/ ?(?:{_NUMBER}|[-–—?]))+"
_SHORT_UNIT = r"(?: ?[^\d\s\p{Lu}/,]{1,4}){0,2}[23]?"
# $5/100 g is a rate, so a currency in front allows no unit after.
_JOINED = rf"^(?:(\p{{Sc}} ?{_NUMBER}){_MORE_NUMBERS}|({_NUMBER}){_MORE_NUMBERS}({_SHORT_UNIT}))$"
_FRACTION = r"^(?P<above>\d{1,3}) ?/ ?(?P<below>\d{1,3})(?:[^\d/.,][^/]*)?$"
_WITH_YEAR = r"^(\d\d?/){1,2}(19|20)\d\d\b|^(19|20)\d\d(/\d\d?){1,2}$"
_AROUND_NUMBER = rf"(?s)^(?P<before>\D*)(?P<number>{_NUMBER}(?:[eE][+-]?\d+)?)(?P<after>.+)?$"


def read_first_numbers(
    cells: Cells, sheet: Sheet, known: NumberFormat | None = None, strays: Sequence[str] = ()
) -> ParsedNumbers:
    """In the form that is `known`, or else in their own. `strays` are what it leaves out."""
    return read_plain(cells, known) or read_cut(
        cut_to_first_numbers(Written.of(cells), known, strays), sheet, known, strays
    )


def read_cut(
    written: Written, sheet: Sheet, known: NumberFormat | None = None, strays: Sequence[str] = ()
) -> ParsedNumbers:
    """The numbers, with a note of how many cells were cut."""
    numbers = read_written(written, sheet, known, strays)
    if not (is_cut := mask(pc.not_equal(written.remarks, ""))).any():
        return numbers
    if not known:
        _refuse_remarks_that_are_units(written, numbers.values)
    cut_rows = written.cells_with(is_cut)[written.cells.codes] & ~np.isnan(numbers.values)
    return replace(numbers, notes=[*numbers.notes, *counted("first_numbers", cut_rows.sum())])


def cut_to_first_numbers(
    written: Written, known: NumberFormat | None, strays: Sequence[str] = ()
) -> Written:
    """For a column that must hold numbers, so that the words after one name no street."""
    if written.time or (known and known.time):
        return written
    as_in_training = mask(pc.is_in(written.texts, pa.array(strays, pa.string())))
    written = _without_remarks(written, as_in_training | _end_in_unit(written, known, strays))
    return without_joined_numbers(written, known, as_in_training)


def without_joined_numbers(
    written: Written, known: NumberFormat | None = None, left_whole: Mask | bool = False
) -> Written:
    """With 68/41/11 cut to 68. Dates and fractions stay whole."""
    texts = written.texts
    if not matches(texts, r"\d ?/").any():
        return written
    joined = matches(texts, _JOINED) & ~(matches(texts, _WITH_YEAR) | left_whole)
    fractions = _are_fractions(texts)
    if known:  # a few new rows show nothing, but training shows whether fractions would fit
        joined &= ~(fractions & bool(known.decimal and (known.low or 0) < 1))
    elif _are_dates_or_fractions(written, joined, fractions):
        return written
    first = pc.replace_substring_regex(texts, _JOINED, r"\1\2\3")
    return written.cut_to(pc.if_else(joined, first, texts), remarks="/")


def _are_dates_or_fractions(written: Written, joined: Mask, fractions: Mask) -> bool:
    cells, rows = written.cells, written.cells.counts[written.cell_of]
    all_fractions = not is_common(rows[joined & ~fractions].sum(), rows[joined | fractions].sum())
    return all_fractions or holds_dates(cells, date_shaped(cells))


def _are_fractions(texts: pa.Array) -> Mask:
    """Under one, and in lowest terms. Floors such as 3/9 and 5/5 often are not."""
    parts = pc.extract_regex(texts, _FRACTION).flatten()
    above, below = (np.nan_to_num(as_floats(part)).astype(int) for part in parts)
    return np.asarray((above < below) & (np.gcd(above, below) == 1))


def _end_in_unit(written: Written, known: NumberFormat | None, strays: Sequence[str]) -> Mask:
    """The entries whose words are all unit: training had them, or every cell has the same."""
    units = ["", known.base_unit] if known else [""]
    units += [unit for unit in written.units() if is_stray(unit, strays)]
    commonest = next(iter(written.units()), "")
    if not known and commonest.replace(" ", "").isalpha():  # such as Swiss francs
        alike = (written.is_number & written.in_unit(commonest)) | written.is_bare_zero
        if not matches(written.texts.filter(~alike), r"\d").any():
            units.append(commonest)
    return np.asarray(written.is_number & np.any(list(map(written.in_unit, units)), axis=0))


def _without_remarks(written: Written, left_whole: Mask) -> Written:
    if not matches(written.texts.filter(~left_whole), r"\d").any():
        return written
    texts = pc.if_else(
        left_whole | date_shaped(written.cells)[written.cell_of], None, written.texts
    )
    before, number, after = pc.extract_regex(texts, _AROUND_NUMBER).flatten()
    # Cells differ in their numbers, and share a few wordings.
    wordings = pc.binary_join_element_wise(before, after, "0").dictionary_encode()
    pairs = [text.split("0", 1) for text in wordings.dictionary.to_pylist()]
    kept = pa.array([without_remark(*pair) for pair in pairs], pa.string()).take(wordings.indices)
    is_cut = mask(pc.not_equal(kept, after))
    cut = pc.if_else(is_cut, pc.binary_join_element_wise(before, number, kept, ""), written.texts)
    return written.cut_to(cut, remarks=pc.utf8_lower(after))


def _refuse_remarks_that_are_units(written: Written, values: Array) -> None:
    """A word that we do not know may mean "a week", and then its amounts are of another size."""
    cells, sizes = written.cells, np.abs(values)
    remark_of_cell = written.remarks[: len(cells.texts)].dictionary_encode().indices.to_numpy()
    remark_of_row = np.where(sizes > 0, remark_of_cell[cells.codes], -1)
    found, rows = np.unique(remark_of_row[remark_of_row >= 0], return_counts=True)
    medians = {
        remark: float(np.median(sizes[remark_of_row == remark]))
        for remark, count in zip(found, rows, strict=True)
        if count >= FEWEST_IN_LEVEL and is_common(count, rows.sum())
    }
    if medians and max(medians.values()) > ANOTHER_UNIT * min(medians.values()):
        lowest, *_, highest = sorted(medians, key=medians.__getitem__)
        raise InputError(
            f"column {cells.name!r}: amounts like {cells.locate(remark_of_cell == highest)} are "
            f"far above those like {cells.locate(remark_of_cell == lowest)}, so the words may be "
            "two units; convert them to one, or remove the words"
        )
