"""Columns that need none of our rules: stored numbers and dates, and text that pyarrow can read."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Indices, Mask
from analysis.reading.cells import is_common, is_missing, is_text

LARGEST = 1e100  # a larger number is a slip or a code, and a few products of it would overflow
TRIAL_ROWS = 100  # tried first, because pyarrow is slow to fail on a long column of words
GROUP = 3  # digits between two marks of thousands
FEWEST_TO_SHOW = 2  # rows that show a decimal mark, since one typo decides nothing
SINGLE_DIGITS = (9, 8, 7, 6)  # nine digits always give a 32-bit float back, and it always keeps six


def plain_numbers(column: pa.ChunkedArray) -> Array | None:
    """Each row's number, NaN for a gap. None if any cell needs our rules."""
    kind = column.type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        values = column.to_numpy().astype(float, copy=False)
        values = _as_printed(values) if kind == pa.float32() else values
    elif pa.types.is_decimal(kind):  # pyarrow's conversion can be out in the last digit
        values = column.cast(pa.float64()).to_numpy().round(kind.scale)
    elif is_text(column) and (parsed := _parsed(column, pa.float64())) is not None:
        values = parsed.to_numpy()
        if _dots_may_group_thousands(column, values):
            return None
    else:
        return None
    if np.fmin.reduce(values) <= -LARGEST or np.fmax.reduce(values) >= LARGEST:
        values = np.where(np.abs(values) < LARGEST, values, np.nan)
    return np.asarray(values)


def plain_seconds(column: pa.ChunkedArray, local_time: bool) -> Array | None:
    """Each row's date in seconds since 1970, NaN for a gap. None if any cell needs our rules."""
    moments = _parsed(column, pa.timestamp("us")) if is_text(column) else column
    if moments is None or not (
        pa.types.is_timestamp(moments.type) or pa.types.is_date(moments.type)
    ):
        return None
    if local_time and getattr(moments.type, "tz", None):
        moments = pc.local_timestamp(moments)
    return seconds_since_1970(moments.to_numpy())


def seconds_since_1970(moments: np.ndarray) -> Array:
    return np.asarray((moments.astype("M8[ms]") - np.datetime64(0, "s")) / np.timedelta64(1, "s"))


def has_decimals(column: pa.ChunkedArray, values: Array) -> bool:
    """Whether any of these plain numbers shows a decimal point."""
    if is_text(column):
        return bool((_decimal_places(column, values) > 0).any())
    return bool(is_fraction(values).any())


def is_fraction(values: Array) -> Mask:
    return np.asarray(np.abs(values - np.rint(values)) > 0)


def _parsed(texts: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray | None:
    def parse(part: pa.ChunkedArray) -> pa.ChunkedArray:
        with suppress(pa.ArrowInvalid):
            return part.cast(kind)
        trimmed = pc.utf8_trim_whitespace(part)
        return pc.if_else(is_missing(trimmed), None, trimmed).cast(kind)

    try:
        parse(texts.slice(0, TRIAL_ROWS))
        return parse(texts)
    except pa.ArrowInvalid:
        return None


def _decimal_places(texts: pa.ChunkedArray, values: Array) -> Indices:
    """The characters after each number's dot. A zero or a gap says nothing, so it has none."""
    texts = pc.ascii_rtrim_whitespace(texts)
    dot = pc.find_substring(texts, ".").to_numpy()
    places = pc.binary_length(texts).to_numpy() - dot - 1
    return np.asarray(places * ((dot >= 0) & (np.abs(values) > 0)))


def _dots_may_group_thousands(texts: pa.ChunkedArray, values: Array) -> bool:
    """Whether the column has numbers like 1.250, and too few like 12.5 to settle what they mean."""
    places, sizes = _decimal_places(texts, values), np.abs(values)
    unclear = np.count_nonzero((places == GROUP) & (sizes >= 1) & (sizes < 10**GROUP))
    clear = np.count_nonzero(places) - unclear
    return bool(unclear) and not (clear >= FEWEST_TO_SHOW and is_common(clear, clear + unclear))


def _as_printed(singles: Array) -> Array:
    """32-bit floats with their fewest digits, so that 0.1 is not 0.10000000149."""
    with np.errstate(all="ignore"):  # a zero or a gap has no digits, and is left as it is
        values, whole_digits = singles, np.floor(np.log10(np.abs(singles))) + 1
        for digits in SINGLE_DIGITS:
            scale = 10 ** (digits - whole_digits)
            rounded = np.rint(singles * scale) / scale
            values = np.where(rounded.astype(np.float32) == singles, rounded, values)
    return values
