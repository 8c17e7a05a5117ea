"""Tidy the text of numbers before they are taken apart: odd signs, and the two ends of a range."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Indices
from analysis.reading.cells import mask, matches
from analysis.reading.numbers.units import CURRENCY_CODES

GARBLED = "Â[£¥¢°²³\u00a0]|â[‚€ˆ]|ï¿¥"  # a sign in UTF-8 that was once opened as Windows-1252
_MONEY = rf"(?i)\p{{Sc}}|\b({'|'.join(CURRENCY_CODES.split())}|kr)\b"
_DASH = "[-–—~〜]"
# What shows that a column needs a rewrite; the spelling; and its plain form.
_REWRITES = (
    (_MONEY, r"(?i)^(\p{Sc} *-|- *\p{Sc}|free)$", "0"),  # "$ -" is an accountant's zero
    (r"Rs\.", r"Rs\.(\d)", r"Rs. \1"),  # that dot is no decimal point
    ('^="', r'^="(.*)"$', r"\1"),  # how exports keep Excel from changing a number
    ("[億亿억]", r"(\d)[億亿억] ?(\d),?(\d{3}[万만])", r"\1\2\3"),  # 1億2000万 is 12000万
    ("[億亿억]", r"(\d)[億亿억] ?(\d{3}[万만])", r"\10\2"),  # group 1, a zero, then group 2
)
_RANGE = (
    r"^(?P<before>\D*)(?P<low>\d(?:[\d.,' ]*\d)?)(?P<low_unit> ?[^\d\s]{0,6}?|m2)"
    rf"(?P<dash> ?{_DASH} ?| to | bis )"
    r"(?P<again>\p{Sc} ?|[A-Z]{3} |Rs\.? ?|)(?P<high>\d(?:[\d.,' ]*\d)?)(?P<after>\D*|\D*\pL[23])$"
)


def tidied(texts: pa.Array) -> pa.Array:
    if (garbled := matches(texts, GARBLED)).any():
        mended = pa.array(map(_ungarbled, texts.filter(garbled).to_pylist()), pa.string())
        texts = pc.replace_with_mask(texts, garbled, mended)
    texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), r"\p{Cf}", "")
    for sign, pattern, plain in _REWRITES:
        if matches(texts, sign).any():
            texts = pc.replace_substring_regex(texts, pattern, plain)
    return texts


def split_ranges(texts: pa.Array) -> tuple[pa.Array, Indices]:
    """The texts with each range cut to its low end, then the high ends; and where ranges are."""
    has_dash = matches(texts, rf"\d.*({_DASH}| to | bis ).*\d")
    dashed = np.flatnonzero(has_dash & ~matches(texts, r"\d[eE]-\d"))  # 1e-5 is one number
    found = pc.extract_regex(texts.take(dashed), _RANGE)
    valid = mask(found.is_valid())
    lows, highs, places = [], [], []
    for at, part in zip(dashed[valid], found.filter(valid).to_pylist(), strict=True):
        low, high, low_unit = part["low"], part["high"], part["low_unit"].strip()
        if part["before"] in ("-", "−") or _is_range(low, low_unit, high):
            # In $50-60k, each end lends the other what it lacks. In 900-1.2k it lacks nothing.
            lent = part["after"] if _whole_digits(low) <= _whole_digits(high) else ""
            repeated = low_unit and part["after"].strip().startswith(low_unit)  # 5k-9k a year
            lows.append(part["before"] + low + (part["after"] if repeated else low_unit or lent))
            highs.append((part["again"] or part["before"].strip("-−")) + high + part["after"])
            places.append(at)
    ranges = np.array(places, dtype=np.intp)
    is_range = np.isin(np.arange(len(texts)), ranges)
    texts = pc.replace_with_mask(texts, is_range, pa.array(lows, pa.string()))
    return pa.concat_arrays([texts, pa.array(highs, pa.string())]), ranges


def _is_range(low: str, low_unit: str, high: str) -> bool:
    """Not a season such as 2019-20, or a code such as 01-234."""
    if low_unit or not (low + high).isdecimal():
        return True
    return float(low) <= float(high) and all(end == "0" or end[0] != "0" for end in (low, high))


def _whole_digits(number: str) -> int:
    return len(re.sub(r"[.,]\d\d?$|\D", "", number))


def _ungarbled(text: str) -> str:
    with suppress(UnicodeError):
        return text.encode("cp1252").decode()
    return text
