"""Read a column of dates as years: 2 July 2024 is 2024.5."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Mask
from analysis.errors import InputError
from analysis.reading.cells import Cells, is_common, matches

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_TIME = r"(?:,?[ t]\d\d?:\d\d.*)?"
_YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?|(?:19|20)\d\d[-/](?:0\d|1[012])|\d{8}t\d{6}"
_YEAR_LAST = r"\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)"
_NAMED = rf"(?:\d\d?(?:st|nd|rd|th)?[-./ ]+)?{_MONTH}[-/ ]+(?:\d\d?(?:st|nd|rd|th)?,? +)?\d{{4}}"
_EAST_ASIAN = r"(\d{4})[年년] ?(\d\d?)[月월](?: ?(\d\d?)[日일])?"
_SPACED_DOTS = r"(\d{1,4})\. (\d\d?)\. (\d{1,4})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
_DATE = (
    rf"(?i)^{_WEEKDAY}(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED}|\d\d?[-/ ]{_MONTH}[-/ ]\d\d"
    rf"|\d\d?/\d{{4}}|{_EAST_ASIAN}|{_SPACED_DOTS}|\d{{4}}-{_MONTH}-\d\d?|\d\d{_MONTH}\d{{4}}"
    rf"|\d{{4}}[- ]?q[1-4]){_TIME}$"
)
# 20240131 and 01.2024 are dates only in a column that is named as one.
COMPACT = r"^((19|20)\d\d(0[1-9]|1[012])(0[1-9]|[12]\d|3[01])|(0[1-9]|1[012])\.(19|20)\d\d)$"
_SHORT_YEAR = rf"(?i)^(\d\d?[-/. ](?:\d\d?|{_MONTH})[-/. ])"
# What Excel and databases write for a date that is not known.
_NOT_KNOWN = r"^(1753-0?1-0?1|1899-12-3[01]|1900-0?1-0?1|2099-12-31)\b"
_CLOSE_UP = f"^{_SPACED_DOTS}", r"\1.\2.\3"
_REWRITES = (
    (rf"^{_EAST_ASIAN}", r"\1-\2-\3"),
    ("-$", ""),  # a month with no day
    (r"^(\d\d)\.(\d{4})$", r"\2-\1"),
    *((rf"(?i)^(\d{{4}})[- ]?q{n + 1}$", rf"\1-{3 * n + 1:02}") for n in range(4)),
    (r"(:\d\d) [A-Z]{3,4}$", r"\1"),  # a zone's name moves a date by hours at most
    (rf"{_SHORT_YEAR}([0-3]\d)\b", r"\120\2"),
    (rf"{_SHORT_YEAR}([4-9]\d)\b", r"\119\2"),
)
# Where the year, the month and the day stand.
_ORDERS = {"day-first": [2, 1, 0], "month-first": [2, 0, 1], "year-first": [0, 1, 2]}
_EPOCH_YEAR, _SECONDS_A_YEAR = 1970, 365.2425 * 86400


def is_date(cells: Cells) -> Mask:
    return matches(cells.texts, _DATE)


def read_dates(
    name: str, cells: Cells, asked: str | None, saved: str | None
) -> tuple[Array, str | None]:
    """Each distinct value in years, NaN if it is no date; and which part of a date came first."""
    import pandas as pd  # slow to load, and most tables have no dates

    dated = is_date(cells) | matches(cells.texts, COMPACT)
    cells = replace(cells, texts=pc.replace_substring_regex(cells.texts, *_CLOSE_UP))
    if cells.share(matches(cells.texts, rf"(?i)^\d\d?[-/ ]{_MONTH}[-/ ]\d\d$")) > 0.9:
        cells = replace(cells, texts=_months_as_numbers(cells.texts))
        asked = None if asked == "month-first" else asked  # it is meant for another column
    year_last = dated & matches(cells.texts, rf"^{_YEAR_LAST}(\D|$)")
    order = _order(name, cells, year_last, asked, saved) if year_last.any() else None
    # With the year first and in full, the parser has nothing to guess.
    year_first = r"\3-\2-\1" if order == "day-first" else r"\3-\1-\2"
    texts = cells.texts
    if order == "year-first":
        texts = pc.replace_substring_regex(texts, r"^(\d\d)[-/.](\d\d?)[-/.](\d\d?)\b", r"\2-\3-\1")
    for pattern, standard in (*_REWRITES, (r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})", year_first)):
        texts = pc.replace_substring_regex(texts, pattern, standard)

    dated &= ~matches(texts, _NOT_KNOWN)
    written = pd.Series(pc.if_else(dated, texts, None).to_numpy(zero_copy_only=False))
    years = np.full(len(written), np.nan)
    for form in ("ISO8601", "mixed"):  # the second reads month names, a cell at a time
        left = dated & np.isnan(years)
        moments = pd.to_datetime(written[left], format=form, errors="coerce", utc=True)
        since_epoch = moments.dt.tz_localize(None).to_numpy("datetime64[s]") - np.datetime64(0, "s")
        years[left] = _EPOCH_YEAR + since_epoch / np.timedelta64(1, "s") / _SECONDS_A_YEAR
    return np.where((years > 1000) & (years < 2500), years, np.nan), order  # 9999 means "never"


def as_date(years: float) -> str:
    seconds = round((years - _EPOCH_YEAR) * _SECONDS_A_YEAR)
    return str(np.datetime64(seconds, "s").astype("datetime64[D]"))


def _months_as_numbers(texts: pa.Array) -> pa.Array:
    """21-Mar-04 as 21.3.04, so that the column settles which end is the year."""
    for number, month in enumerate(_MONTHS, 1):
        named = rf"(?i)^(\d\d?)[-/ ]{month}[a-z]*\.?[-/ ]"
        texts = pc.replace_substring_regex(texts, named, rf"\1.{number}.")
    return texts


def _order(name: str, cells: Cells, chosen: Mask, asked: str | None, saved: str | None) -> str:
    """The order that makes dates of the most cells."""
    texts, rows = cells.texts.filter(chosen), cells.counts[chosen]
    found = pc.extract_regex(texts, r"^(?P<a>\d+)\D(?P<b>\d+)\D(?P<c>\d+)").flatten()
    parts = np.array([part.cast(pa.int64()).to_numpy() for part in found])
    readings = {order: parts[places] for order, places in _ORDERS.items()}
    valid = {
        order: (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
        for order, (_, month, day) in readings.items()
    }
    valid["year-first"] &= matches(texts, r"^\d\d\D")

    def locate(among: Mask) -> str:
        everywhere = chosen.copy()
        everywhere[chosen] = among
        return cells.locate(everywhere)

    possible = np.any(list(valid.values()), axis=0)
    failures = {order: rows[possible & ~valid[order]].sum() for order in valid}
    best = [order for order in valid if failures[order] == min(failures.values())]
    if is_common(failures[best[0]], rows.sum()):
        raise InputError(
            f"column {name!r} has both {locate(valid[best[0]])} and "
            f"{locate(possible & ~valid[best[0]])}; write its dates one way, or --drop it"
        )
    dotted = matches(texts, r"^\d+\.").all()  # then the month is in the middle
    for order in (asked, "day-first" if dotted and saved == "month-first" else saved):
        if order in valid and not is_common(failures[order], rows.sum()):
            return order

    # Days taken for years run from about 2001 to 2031, where the true years lie close together.
    years = {order: readings[order][0] for order in best}
    narrowest = min(np.ptp(own) for own in years.values())
    best = [o for o in best if years[o].max() < 28 or np.ptp(years[o]) <= max(20, 2 * narrowest)]
    if dotted and best != ["year-first"] and not is_common(failures["day-first"], rows.sum()):
        return "day-first"
    differ = np.any([readings[order] != readings[best[0]] for order in best], axis=(0, 1))
    if not (differ & possible).any():
        return best[0]
    raise InputError(
        f"column {name!r}: the date {locate(differ & possible)} reads more than one way; "
        f"say which with {' or '.join(f'--dates {order}' for order in best)}"
    )
