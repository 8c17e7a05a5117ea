"""A date is held as a number of years: 2 July 2024 is 2024.5."""

import numpy as np
from numpy.typing import NDArray

from analysis.core.arrays import Array, Indices

_MONTHS = "January February March April May June July August September October November December"
CALENDAR = {
    "month": _MONTHS.split(),
    "weekday": [f"{day}day" for day in ("Mon", "Tues", "Wednes", "Thurs", "Fri", "Satur", "Sun")],
    "hour": [f"{hour:02}:00" for hour in range(24)],
}
NO_DATE = 99  # a position beyond every list in CALENDAR
SECONDS_A_DAY = 86_400
# numpy counts from 1 January 1970, which was a Thursday.
_EPOCH_YEAR, _EPOCH_WEEKDAY, _SECONDS_A_YEAR = 1970, 3, 365.2425 * SECONDS_A_DAY


def as_years(seconds: Array) -> Array:
    return _EPOCH_YEAR + seconds / _SECONDS_A_YEAR


def as_moments(years: Array) -> NDArray[np.datetime64]:
    return np.round((years - _EPOCH_YEAR) * _SECONDS_A_YEAR).astype(np.int64).astype("M8[s]")


def as_date(years: float) -> str:
    return str(as_moments(np.asarray(years)).astype("M8[D]"))


def calendar(years: Array) -> dict[str, Indices]:
    """Each date's month, weekday and hour, as a position in CALENDAR."""
    moments = as_moments(np.nan_to_num(years, nan=_EPOCH_YEAR))
    months, days, hours = (moments.astype(f"M8[{unit}]").astype(np.int64) for unit in "MDh")
    codes = {"month": months % 12, "weekday": (days + _EPOCH_WEEKDAY) % 7, "hour": hours % 24}
    return {
        kind: np.where(np.isnan(years), NO_DATE, slots).astype(np.int8)
        for kind, slots in codes.items()
    }
