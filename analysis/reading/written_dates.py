"""Read dates as people write them, by rewriting each form as 2024-07-02."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Mask
from analysis.errors import InputError
from analysis.reading.cells import BARE_ZERO, Cells, as_floats, is_common, is_most, matches
from analysis.reading.date_order import MONTHS, find_order, fits_no_order, run_as_days
from analysis.reading.dates import CALENDAR, SECONDS_A_DAY, as_years
from analysis.reading.numbers.times import without_drift
from analysis.reading.plain import plain_seconds, seconds_since_1970
from analysis.reading.translated_dates import in_english

_MONTHS = [name[:3].lower() for name in CALENDAR["month"]]
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_OFFSET = r"(?:z|[+-]\d\d:?\d\d)"
_TIME = rf"(?:,?[ t]\d\d?:\d\d.*| ?{_OFFSET})?"
_YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?|(?:19|20)\d\d[-/](?:0\d|1[012])|\d{8}t\d{6}"
_WORD_FOR_YEAR = r" ?(?:г|р|r|года)\.?"  # as Russian, Ukrainian and Polish put after it
_YEAR_LAST = rf"\d\d?[-/.]\d\d?[-/.](?:\d{{4}}|\d\d)(?:{_WORD_FOR_YEAR})?"
_MONTH_AND_YEAR = rf"({'|'.join(_MONTHS)})-(\d\d)"  # Mar-23, as Excel shows a month
_NAMED = rf"(?:\d\d?(?:st|nd|rd|th)?[-./ ]+)?{_MONTH}[-/ ]+(?:\d\d?(?:st|nd|rd|th)?,? +)?\d{{4}}"
_EAST_ASIAN = r"(\d{4})[年년] ?(\d\d?)[月월](?: ?(\d\d?)[日일])?"
_SPACED_DOTS = r"(\d{1,4})\. (\d\d?)\. (\d{1,4})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
_DATE = (
    rf"(?i)^{_WEEKDAY}(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED}|\d\d?[-/ ]{_MONTH}[-/ ]\d\d"
    rf"|\d\d?/\d{{4}}|{_EAST_ASIAN}|{_SPACED_DOTS}|\d{{4}}-{_MONTH}-\d\d?|\d\d{_MONTH}\d{{4}}"
    rf"|{_MONTH_AND_YEAR}|\d{{4}}[- ]?(?:q[1-4]|h[12])|(?:q[1-4]|h[12])[-/ ]?\d{{4}}){_TIME}$"
)
# 20240131 and 01.2024 are dates only in a column that is named as one.
COMPACT = r"^((19|20)\d\d(0[1-9]|1[012])(0[1-9]|[12]\d|3[01])|(0[1-9]|1[012])\.(19|20)\d\d)$"
_SHORT_YEAR = rf"(?i)^(\d\d?[-/. ](?:\d\d?|{_MONTH})[-/. ])"
# What Excel and databases write for a date that is not known.
_NOT_KNOWN = np.array(
    ["1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "2099-12-31"], "M8[D]"
)
FIRST_YEAR, NEVER = 1, 9999  # so is the first or the last year that they can hold
EARLIEST, LATEST = 1000, 2500  # any other year outside these is a slip
_TIDIED = (
    (f"^{_SPACED_DOTS}", r"\1.\2.\3"),
    (rf"(?i)(\d){_WORD_FOR_YEAR}($|,? \d)", r"\1\2"),
    (r"^(\pL{3})-([0-3]\d)$", r"1 \1 20\2"),
    (r"^(\pL{3})-([4-9]\d)$", r"1 \1 19\2"),
)
# 21-Mar-04 as 21.3.04, so that the column settles which end is the year.
_MONTHS_AS_NUMBERS = [
    (rf"(?i)^(\d\d?)[-/ ]{month}[a-z]*\.?[-/ ]", rf"\1.{n}.") for n, month in enumerate(_MONTHS, 1)
]
# 4 Feb 2019 and Feb 4, 2019 as 2019-2-4, which pandas parses far faster.
_NAMED_AS_ISO = [
    (rf"(?i)^(?:(\d\d?)[-/ ]{month}[a-z]*[-/ ]|{month}[a-z]* (\d\d?),? )(\d{{4}})", rf"\3-{n}-\1\2")
    for n, month in enumerate(_MONTHS, 1)
]
_WITHOUT_ZONE = (
    (rf"(?i)^(\d{{4}}-\d\d-\d\d|\d{{8}}t\d{{6}}) ?{_OFFSET}$", r"\1"),
    (r"(?i)(\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\b\.?)?)(?: *[-+−a-z(\[].*)?$", r"\1"),
)
_REWRITES = (
    (rf"^{_EAST_ASIAN}", r"\1-\2-\3"),
    ("-$", ""),  # a month with no day
    (r"^(\d\d)\.(\d{4})$", r"\2-\1"),
    (r"(?i)^([qh]\d)[-/ ]?(\d{4})$", r"\2-\1"),
    *((rf"(?i)^(\d{{4}})[- ]?h{n + 1}$", rf"\1-{6 * n + 1:02}") for n in range(2)),
    *((rf"(?i)^(\d{{4}})[- ]?q{n + 1}$", rf"\1-{3 * n + 1:02}") for n in range(4)),
    (r"(:\d\d) [A-Z]{3,4}$", r"\1"),  # a zone's name moves a date by hours at most
    (rf"{_SHORT_YEAR}([0-3]\d)\b", r"\120\2"),
    (rf"{_SHORT_YEAR}([4-9]\d)\b", r"\119\2"),
)
_YEAR_AT_THE_END = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})"
# A year, a day and a word and a short year, or Excel's count of days: someone meant a date.
_MEANT_AS_DATE = (
    r"(^|\D)(19|20)\d\d(\d{4})?(\D|$)|\d[-/. ]*[^ -@]{3,}[-/. ]*\d\d($|,? .*:)|^[34]\d{4}$"
)
_SEASON = r"^\d{4}[-/]\d\d$"  # 2013-14 shows that 2011-12 is no month either
_FILLER = r"^[^1-8]*$"  # 0000-00-00 and 99/99/9999 say that there is none
MOSTLY = 0.8  # of a column's figures: with fewer, they are codes or versions that look like dates
FEWEST_AMONG_WORDS = 0.25  # of all its cells: with fewer, the words are what the column is about


class Dates(NamedTuple):
    years: Array  # one for each row, NaN where it has none
    not_known: Mask  # the rows with a date such as 9999-12-31, which stands for none
    order: str | None = None  # which part of a date came first, if that mattered
    language: str | None = None  # of the month names, unless it is English


def is_date(cells: Cells) -> Mask:
    return matches(cells.texts, _DATE)


def date_shaped(cells: Cells) -> Mask:
    """The cells that are written as dates, in any language, and are not plainly impossible."""
    shaped = is_date(cells) & ~_only_look_like_months(cells)
    if cells.share(shaped | matches(cells.texts, _MEANT_AS_DATE)) < FEWEST_AMONG_WORDS:
        return shaped
    texts, shaped, _ = _translated(cells, shaped, surely_dates=False)
    return shaped & ~fits_no_order(texts)


def _only_look_like_months(cells: Cells) -> Mask:
    """Mar-23 is a month of 2023 if the column fills most months of its years, and has no days."""
    found = matches(cells.texts, f"(?i)^{_MONTH_AND_YEAR}$")
    if not found.any():
        return found
    numbers = as_floats(pc.utf8_slice_codeunits(cells.texts.filter(found), -2))
    fills_its_years = is_most(len(numbers), MONTHS * max(len(np.unique(numbers)) - 1, 1))
    return found & (run_as_days(numbers) or not fills_its_years)


def holds_dates(cells: Cells, dated: Mask) -> bool:
    """Whether these dates make a column of dates. Words and zeros stand where one is not known."""
    if cells.share(dated) < FEWEST_AMONG_WORDS:
        return False
    if (dated | cells.missing).all():
        return True
    no_date = ~dated & (cells.missing | matches(cells.texts, rf"\pL|^\D*$|{BARE_ZERO}"))
    attempts = dated | (_look_like_dates(cells) & ~matches(cells.texts, _SEASON))
    return cells.rows(attempts) >= MOSTLY * cells.rows(attempts | ~no_date)


def refuse_unreadable(cells: Cells, dates: Dates) -> None:
    """A word in place of a date is a gap. Many dates that we cannot read are not."""
    gaps = cells.where(np.isnan(dates.years) & ~dates.not_known)
    if not len(gaps):
        return
    unreadable = _look_like_dates(gaps) & ~matches(gaps.texts, _FILLER)
    if unreadable.any() and is_common(gaps.rows(unreadable), cells.filled):
        raise InputError(
            f"column {cells.name!r}: {gaps.rows(unreadable):,} of {cells.filled:,} cells look like "
            f"dates but cannot be read, such as {gaps.locate(unreadable)}; write them like "
            "2024-07-02 or leave them blank, or in training use --drop or --categorical"
        )


def _look_like_dates(cells: Cells) -> Mask:
    return is_date(cells) | matches(cells.texts, _MEANT_AS_DATE)


def plain_dates(cells: Cells, local_time: bool) -> Dates | None:
    """Stored dates, or text that pyarrow can read. None if any cell needs our rules."""
    seconds = plain_seconds(cells.stored, local_time)
    return None if seconds is None else _in_years(seconds)


def read_dates(cells: Cells, asked: str | None, saved: str | None, local_time: bool) -> Dates:
    """`asked` is the user's order of day, month and year, and `saved` that of the training file."""
    dates = parse_dates(cells, asked, saved, local_time)
    refuse_unreadable(cells, dates)
    return dates


def parse_dates(cells: Cells, asked: str | None, saved: str | None, local_time: bool) -> Dates:
    """For a column that may yet turn out to hold something else."""
    return plain_dates(cells, local_time) or _written_dates(cells, asked, saved, local_time)


def _written_dates(cells: Cells, asked: str | None, saved: str | None, local_time: bool) -> Dates:
    texts, dated, language = _translated(cells, is_date(cells), surely_dates=True)
    dated = dated | matches(texts, COMPACT)
    texts = _rewritten(pc.if_else(dated, texts, None), _TIDIED)
    if local_time:
        texts = _rewritten(texts, _WITHOUT_ZONE)
    short_and_named = matches(texts, rf"(?i)^\d\d?[-/ ]{_MONTH}[-/ ]\d\d$")
    if not is_common(cells.rows(dated & ~short_and_named), cells.rows(dated)):
        texts = _rewritten(texts, _MONTHS_AS_NUMBERS)
        asked = None if asked == "month-first" else asked  # it is meant for another column
    order = find_order(cells, texts, asked, saved)
    if order == "year-first":
        texts = pc.replace_substring_regex(texts, r"^(\d\d)[-/.](\d\d?)[-/.](\d\d?)\b", r"\2-\3-\1")
    # With the year first and in full, the parser has nothing to guess.
    year_first = r"\3-\2-\1" if order == "day-first" else r"\3-\1-\2"
    texts = _rewritten(_rewritten(texts, _REWRITES), [(_YEAR_AT_THE_END, year_first)])
    dates = _in_years(_parsed(_rewritten(texts, _NAMED_AS_ISO))[cells.codes])
    return dates._replace(order=order, language=language)


def _translated(cells: Cells, dated: Mask, surely_dates: bool) -> tuple[pa.Array, Mask, str | None]:
    """The texts with English months, which of them are dates then, and their language."""
    texts, language = in_english(cells, dated, surely_dates)
    return texts, dated if texts is cells.texts else matches(texts, _DATE), language


def _in_years(seconds: Array) -> Dates:
    seconds = np.floor(without_drift(seconds))
    years = as_years(seconds)
    not_known = np.isin(np.floor(seconds / SECONDS_A_DAY), _NOT_KNOWN.astype(int))
    not_known |= (years >= NEVER) | (years < FIRST_YEAR + 1)
    real = (years > EARLIEST) & (years < LATEST) & ~not_known
    return Dates(np.where(real, years, np.nan), not_known)


def _rewritten(texts: pa.Array, rewrites: Sequence[tuple[str, str]]) -> pa.Array:
    # One search for all the patterns, since most columns have none of them.
    if matches(texts, "|".join(f"(?:{pattern})" for pattern, _ in rewrites)).any():
        for pattern, standard in rewrites:
            texts = pc.replace_substring_regex(texts, pattern, standard)
    return texts


def _parsed(texts: pa.Array) -> Array:
    import pandas as pd  # slow to load, and most tables have no dates

    written, seconds = pd.Series(texts.to_numpy(zero_copy_only=False)), np.full(len(texts), np.nan)
    for form in ("ISO8601", "mixed"):  # the second reads month names, a cell at a time
        left = np.isnan(seconds)
        moments = pd.to_datetime(written[left], format=form, errors="coerce", utc=True)
        seconds[left] = seconds_since_1970(moments.dt.tz_localize(None).to_numpy())
    return seconds
