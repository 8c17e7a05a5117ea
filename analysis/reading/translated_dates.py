"""Rewrite dates that name their month in any language as English ones: 3 Mar 2021."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Indices, Mask
from analysis.errors import InputError
from analysis.reading.cells import Cells, is_common, mask, matches
from analysis.reading.dates import CALENDAR
from analysis.reading.month_names import Language, Names, folded, likeliest_languages

_LETTER = r"[\pL\pM]"
_GAP = r"[\pP\pZ]*"
_OF = r"(?:del?\pZ|d['’]|of )?"
_ARTICLE = r"(?:\pL{2,3}\pZ)?"  # le lundi 3; Montag, den 3.
_WEEKDAY = rf"(?:{_ARTICLE}?(?P<weekday>{_LETTER}+)(?:-\pL+)?{_GAP}{_ARTICLE})??"
_DAY = r"(?P<day>\d\d?)(?:er|st|nd|rd|th|\.?[º°oe])??"
_MONTH = rf"(?P<month>{_LETTER}{{2,}})"
_YEAR = r"(?P<year>\d{4})"
_TIME = r"(?P<hour>\d\d?)(?:[:.]|\pZ?h\pZ?)(?P<minute>\d\d)(?P<seconds_and_zone>.*)"
_END = rf"{_GAP}(?:\pL+\.?)?(?:\D{{1,12}}{_TIME})?$"  # г., then à 14h30
_FORMS = (
    rf"(?i)^{_WEEKDAY}{_DAY}{_GAP}{_OF}{_MONTH}{_GAP}{_OF}{_YEAR}{_END}",
    rf"(?i)^{_WEEKDAY}{_DAY}{_GAP}(?P<month>{_LETTER}{{3,}}){_GAP}(?P<year>\d\d){_END}",
    rf"(?i)^{_WEEKDAY}{_MONTH}{_GAP}{_DAY}[\pP\pZ]+{_YEAR}{_END}",
    rf"(?i)^{_YEAR}{_GAP}(?:\pL\.\pZ)?{_MONTH}{_GAP}{_DAY}{_END}",
    rf"(?i)^{_MONTH}{_GAP}{_OF}(?P<year>(?:19|20)\d\d)(?:\pZ?\pL\.?| года)?$",
)
_PARTS = ("weekday", "day", "month", "year", "hour", "minute", "seconds_and_zone")
_ENGLISH = "|".join(f"{name[:3]}|{name}" for name in CALENDAR["month"])
_IN_ENGLISH = rf"(?i)(^|[^a-z])({_ENGLISH}|sept)([^a-z]|$)"
_WORD_AND_DIGIT = r"[^ -@]{2}.*\d"  # far quicker to search for than the forms


class Translation(NamedTuple):
    texts: pa.Array  # for each of the cells' texts. Null where its month is no month
    language: str | None = None  # None if it is English


def in_english(cells: Cells, read_already: Mask, surely_dates: bool) -> Translation:
    """`read_already` are the cells that have a form which is read without any translation."""
    worded = matches(cells.texts, _WORD_AND_DIGIT)
    if not worded.any():
        return Translation(cells.texts)
    english = read_already & matches(cells.texts, _IN_ENGLISH)
    if not (worded & ~english).any():
        return Translation(cells.texts)
    places, parts = _taken_apart(cells.texts, worded)
    if english[places].all():
        return Translation(cells.texts)

    months, language = _months(cells, places, parts, surely_dates)
    is_read = months > 0
    rewritten = np.isin(np.arange(len(cells.texts)), places[is_read | ~english[places]])
    dates = pc.if_else(is_read, _written_out(parts, months), None).filter(rewritten[places])
    return Translation(pc.replace_with_mask(cells.texts, rewritten, dates), language)


def _taken_apart(texts: pa.Array, chosen: Mask) -> tuple[Indices, dict[str, pa.Array]]:
    """Where the chosen texts have one of the forms, and their parts. An absent part is ""."""
    places = np.flatnonzero(chosen)
    candidates = texts.take(places)
    parts = dict.fromkeys(_PARTS, pa.nulls(len(places), pa.string()))
    for form in _FORMS:
        found = pc.extract_regex(pc.if_else(parts["month"].is_null(), candidates, None), form)
        for field, part in zip(found.type, found.flatten(), strict=True):
            parts[field.name] = pc.coalesce(parts[field.name], part)
    has_form = mask(parts["month"].is_valid())
    return places[has_form], {
        name: part.filter(has_form).fill_null("") for name, part in parts.items()
    }


def _months(
    cells: Cells, places: Indices, parts: dict[str, pa.Array], surely_dates: bool
) -> tuple[Indices, str | None]:
    """The month at each place, or 0; and the name of their language."""
    words = pc.binary_join_element_wise(parts["weekday"], parts["month"], " ").dictionary_encode()
    names = [Names(*map(folded, pair.split(" "))) for pair in words.dictionary.to_pylist()]
    names_at, rows = words.indices.to_numpy(), cells.counts[places]
    rows_with: Counter[Names] = Counter()
    for pair, count in zip(names, np.bincount(names_at, rows), strict=True):
        rows_with[pair] += int(count)

    # A word and a year may be a product: Pro 2020 in every row, or Mars 2021 beside Twix 2021.
    may_be_products = not surely_dates and not matches(parts["day"], ".").any()
    no_months = np.zeros(len(places), dtype=np.intp), None
    if may_be_products and len(rows_with) == 1:
        return no_months
    if not (languages := likeliest_languages(rows_with)):
        return no_months

    def read_in(language: Language) -> Indices:
        return np.asarray(np.take([language.month_of(pair) or 0 for pair in names], names_at))

    language, *rivals = languages
    months = read_in(language)
    if may_be_products and is_common(rows[months == 0].sum(), rows.sum()):
        return no_months
    for rival in rivals:
        other_months = read_in(rival)
        if (differ := (months != other_months) & (months > 0) & (other_months > 0)).any():
            cell = cells.locate(np.isin(np.arange(len(cells.texts)), places[differ]))
            raise InputError(
                f"column {cells.name!r}: the month of {cell} is one in {language.name} and another "
                f"in {rival.name}; write its dates like 2024-07-02"
            )
    return months, None if language.name == "English" else language.name


def _written_out(parts: dict[str, pa.Array], months: Indices) -> pa.Array:
    month = pa.array(["", *(name[:3] for name in CALENDAR["month"])]).take(months)
    minutes = pc.binary_join_element_wise(parts["minute"], parts["seconds_and_zone"], "")
    time = pc.binary_join_element_wise(parts["hour"], minutes, ":")
    date = pc.binary_join_element_wise(parts["day"], month, parts["year"], time, " ")
    return pc.utf8_trim(date, " :")  # a date may lack its day, or its time
