"""Tell the columns that name or number things from the ones that measure them."""

import re

import numpy as np
import pyarrow.compute as pc

from analysis.reading.cells import Cells, is_most, matches

_ITEM = "item|listing|product|part|article|stock|serial|ref|reference|property|parcel|mls|sku"
_ID = re.compile(
    r"(^| )(id|pid|uid|uuid|guid|key|sku|serial|vin|ref|reference|identifier|isbn|ean|upc|asin)$"
    r"|^(house|home|car|vehicle|ad|offer)id$"
    rf"|^id |(\bmls|编号|序号)$|\b({_ITEM}) ?(id|no|nr|num|number|code|#)$|^artikel(nummer| ?nr)$"
)
_NUMBERED = re.compile(r"(^| )(no|nr|num|number|#)$|^(order|row|rownames|index|idx)$")
_ROW = re.compile(r"^(n|i|x|v 1|1|sn|sno|sr|sl|srno|slno|seq|line|obs|record|entry|rownum|№|番号)$")
_VARIABLE = re.compile(r"^[nix]$")  # as likely to be a quantity as a row's number
_CODE = re.compile(
    r"\b(zip|zipcode|postcode|postal|pincode|plz|cep|fips|phone)\b|\bcode$|邮编|邮政编码"
)
_REFERENCE = r"^[A-Za-z#]+[-_/]?\d{3}[\w-]*$|^[A-HJ-NPR-Z\d]{11}\d{6}$|^[\da-f]{8}-[\da-f-]{27}$"
NEARLY_ALL = 0.9  # of a column's cells: an id may have a few repeats or slips
MOST = 0.8  # of a column's cells: a row number may skip, and a code may have words among it
FEWEST_IDS, MOST_ROWS_AN_ID = 10, 20  # fewer values, or commoner ones, are levels such as A100
MOST_FRACTIONS = 0.5  # of its cells: with more, a column that is named like an id is a measure
ID_TRIAL_VALUES = 20  # if none of the first looks like A-1042, the rest are not searched
MOST_UNNAMED_LEVELS = 20  # an unnamed column with more whole numbers is a saved index


def is_named_as_label(words: str) -> bool:
    """Whether a name suggests that the column's numbers count or name things."""
    return any(pattern.search(words) for pattern in (_ID, _NUMBERED, _ROW, _CODE))


def names_items(words: str, cells: Cells) -> bool:
    """Whether the column's name says that it is an id, or its cells look like A-1042."""
    if _ID.search(words) and not words.endswith("序号"):  # which is a row's number
        fractions = matches(cells.texts, r"^\D?\d+[.,]\d*[1-9]$")
        return len(cells.texts) > 1 and cells.share(fractions) < MOST_FRACTIONS
    if _CODE.search(words) or len(cells.texts) < max(FEWEST_IDS, len(cells) / MOST_ROWS_AN_ID):
        return False
    if not matches(cells.texts.slice(0, ID_TRIAL_VALUES), _REFERENCE).any():
        return False
    priced = matches(cells.texts, r"^(USD|EUR|GBP|INR|CHF|R[SsMp]?)\d")
    return cells.share(matches(cells.texts, _REFERENCE) & ~priced) >= NEARLY_ALL


def is_mostly_unique(values: int, rows: int) -> bool:
    """Whether an id names items, such as houses. One that mostly repeats is a category."""
    repeats = rows - values
    return not is_most(repeats, rows)


def numbering(words: str, unnamed: bool, has_header: bool, cells: Cells) -> str | None:
    """What these numbers count, "row" or "item"; None if they measure something."""
    rows = len(cells.codes)
    named = bool(unnamed or _ID.search(words) or _NUMBERED.search(words))
    if not (named or _ROW.search(words) or not has_header):
        return None
    unique = len(cells.texts) >= NEARLY_ALL * rows
    if not matches(cells.texts, r"^\d{1,18}$").all():
        mangled = matches(cells.texts, r"(?i)^\d+(\.0?)?$|e\+\d\d$") | cells.missing  # 1.7E+17
        return "item" if named and unique and mangled.all() else None
    numbers = pc.cast(cells.texts, "int64").to_numpy()[cells.codes]
    counts_up = np.mean(np.diff(numbers) == 1) >= MOST
    from_one = numbers.min() <= 1 and len(cells.texts) == rows
    if _VARIABLE.search(words) and rows < MOST * numbers.max():
        return None  # 1 to 10 and then 100 skips too many numbers to be counting rows
    if (counts_up and named) or (from_one and (counts_up or numbers.max() <= rows)):
        return "row"
    if unnamed:  # a saved index, of rows that were filtered or stacked
        return "row" if unique or len(cells.texts) > MOST_UNNAMED_LEVELS else None
    return "item" if named and unique else None


def is_code(words: str, cells: Cells) -> bool:
    """A postcode or the like: whole numbers whose size means nothing."""
    whole = matches(cells.texts, r"^\d+(\.0+|-\d+)?$")
    padded = matches(cells.texts, r"^0\d\d+$")
    lengths = np.unique(pc.utf8_length(cells.texts.filter(~cells.missing)))
    named = bool(_CODE.search(words) or _ID.search(words))
    return cells.share(whole) > MOST and (named or bool(padded.any() and len(lengths) == 1))
