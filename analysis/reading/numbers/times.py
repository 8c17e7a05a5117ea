"""Read durations as minutes, and clock times as hours."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Mask
from analysis.reading.cells import BARE_ZERO, Cells, as_floats, is_common, is_most, matches

UNITS = {"duration": "minutes", "clock": "hours"}
TIME_TRIAL_VALUES = 200  # if none of the first looks like a time, the rest are not searched
_AMOUNT = r"\d+(?:[.,]\d+)?"
_DURATION = (
    rf"(?i)^p?(?:(?P<d>{_AMOUNT}) ?(?:d|days?|tage?|天|日),? ?)?t?"
    rf"(?:(?P<h>{_AMOUNT}) ?(?:h|hrs?|hours?|std|stunden?|小时|時間|시간|ч)\.?,? ?(?:and )?)?"
    rf"(?:(?P<m>{_AMOUNT}) ?(?:m|mins?|minute[ns]?|分钟?|분|мин)\.?,? ?)?"
    rf"(?:(?P<s>{_AMOUNT}) ?(?:s|secs?|seconds?|秒)\.?)?$"
)
_SHORTHANDS = (
    (r"(?i)^(\d+ ?h ?[0-5]\d)$", r"\1m"),  # 2h50
    (r"(?i)^(\d+ days?,? )(\d+):(\d\d):([\d.]+)$", r"\1\2h \3m \4s"),  # as pandas writes one
)
_CLOCK = (
    r"(?i)^(?P<h>\d{1,3})(?:[:.時时](?P<m>[0-5]\d)(?::(?P<s>[0-5]\d(?:\.\d+)?))?)? ?"
    r"(?:(?P<half>[ap])\.?m\.?|uhr|h|hrs|分)?"
    r"(?: ?\+\d| \d\d? \pL{3}| ?(?:z|utc|gmt|\+\d\d:?\d\d))?$"  # an arrival's day, or a zone
)
_SHOWS_CLOCK = r"(?i):|\d ?[ap]\.?m\b|uhr|\d[時时]\d"

# Excel adds up times as fractions of a day, and so drifts by some thousandths of a second a year.
DRIFT_SECONDS = 0.05


def without_drift(seconds: Array) -> Array:
    """17:59:59.998 is 18:00, while a lap of 83.456 seconds stays as it is."""
    whole_minutes = 60 * np.round(seconds / 60)
    drifted = (np.abs(seconds - whole_minutes) < DRIFT_SECONDS) & (whole_minutes != 0)
    return np.where(drifted, whole_minutes, seconds)


def kind_of_time(cells: Cells) -> str:
    """Which of UNITS the column's numbers are written as, if either."""
    timed = matches(cells.texts.slice(0, TIME_TRIAL_VALUES), rf"{_SHOWS_CLOCK}|\d ?\pL")
    if not timed.any():
        return ""
    zero = matches(cells.texts, BARE_ZERO)
    numbers = cells.rows(matches(cells.texts, r"\d") & ~zero)
    filled = cells.rows(~cells.missing & ~zero)

    def is_the_form(chosen: Mask) -> bool:
        rows = cells.rows(chosen)
        at_least_half = rows > 0 and not is_most(filled - rows, filled)
        return at_least_half and not is_common(numbers - rows, numbers)

    on_the_clock = ~np.isnan(_hours(cells.texts))
    if is_the_form(on_the_clock):
        return "clock"
    written = ~np.isnan(_duration_parts(cells.texts))
    parts = written.sum(axis=0)
    # One unit throughout is a unit like any other: 5 m is metres, and 3 days stays 3.
    days, hours, minutes, seconds = (is_the_form(unit & (parts == 1)) for unit in written)
    one_unit = days or hours or seconds or (minutes and parts.max() == 1)
    # An .ods file gives a duration of under a day as a clock time.
    return "duration" if is_the_form((parts > 0) | on_the_clock) and not one_unit else ""


def read_times(texts: pa.Array, kind: str) -> Array:
    hours = np.where(matches(texts, BARE_ZERO), 0.0, _hours(texts))
    if kind == "clock":
        return hours
    parts = _duration_parts(texts)
    minutes = np.array([1440, 60, 1, 1 / 60]) @ np.nan_to_num(parts)
    return without_drift(60 * np.where(np.isnan(parts).all(axis=0), 60 * hours, minutes)) / 60


def minutes_in(unit: str) -> float:
    """1440 for days, and NaN for a unit that is not one of time."""
    return float(read_times(pa.array([f"1 {unit}"]), "duration")[0])


def duration_text(seconds: float) -> str:
    """A stored duration, as a person would type it."""
    minutes, rest = divmod(round(without_drift(np.array(seconds)).item(), 6), 60)
    return f"{minutes // 60:.0f}h {minutes % 60:.0f}m" + (f" {rest:.3f}s" if rest else "")


def _duration_parts(texts: pa.Array) -> Array:
    """Days, hours, minutes and seconds, a row each."""
    for pattern, in_full in _SHORTHANDS:
        texts = pc.replace_substring_regex(texts, pattern, in_full)
    return np.array([as_floats(part) for part in pc.extract_regex(texts, _DURATION).flatten()])


def _hours(texts: pa.Array) -> Array:
    *parts, half = pc.extract_regex(texts, _CLOCK).flatten()
    hours, minutes, seconds = map(as_floats, parts)
    hours = np.where(matches(half, "."), hours % 12 + 12 * matches(half, "(?i)p"), hours)
    hours = hours + np.nan_to_num(minutes) / 60 + np.nan_to_num(seconds) / 3600
    return np.where(matches(texts, _SHOWS_CLOCK), without_drift(3600 * hours) / 3600, np.nan)
