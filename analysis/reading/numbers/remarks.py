"""Tell the unit after an amount from a remark: in "900 € a month, negotiable", the last word."""

import re

from analysis.reading.numbers.units import MAGNITUDES, read_affix

LONGEST_ABBREVIATION = 3  # letters: a lone word as short as kg or pcm is taken for a unit
_PERIOD = (
    r"(?:hour|night|week|fortnight|month|quarter|year)(?:s|ly)?|days?|daily|annum|annual(?:ly)?"
    r"|pcm|pw|pa|p[./][amw]\.?|mo|wk|yr|each"
    r"|tag|nacht|woche|monat|jahr|täglich|wöchentlich|monatlich|jährlich|mtl"
    r"|jour|nuit|semaine|mois|mensuel\w*|d[ií]a|noche|semanal?|m[eê]s|mensu?al|año"
    r"|giorno|notte|settimana|mese|anno|час|день|сут\w*|недел\w+|мес|месяц|год"
)
# What an amount is for, which belongs to its unit wherever it stands.
_RATE = re.compile(
    rf"(?i)(?:\b(?:an?|al|im|в) )?\b(?:{_PERIOD})\b|(?:\b(?:per|pro|par|por|за) |(?<!\w)/ ?)[\w.]+"
    r"|\bfor \d+"
)
# It starts another matter, as in "per week, 2 months' deposit".
_ANOTHER_NUMBER = re.compile(r"(?<!per |for )(?<![\w/])\d")
_BEFORE_UNIT = "|".join([*MAGNITUDES, r"mil\w+", "sq", "square", "cu", "cubic", "кв"])
# These start a remark even straight after a bare number, where any other word is its unit.
_NO_UNIT = r"negotiable|firm|fixed|or|with|without|plus|incl\w*|excl\w*|торг|без"
_LEAD = re.compile(rf"(?i)(?:[.,]-+)?(?: ?(?:{_BEFORE_UNIT})\b\.?)*")
_FIRST_WORD = re.compile(rf"(?i) ?(?!(?:{_NO_UNIT})\b)[^\s\d,;:()\[\]|+/–—、-]+[23]?")
_STARTS_REMARK = re.compile(r"\s*[;(\[|+、]\W*\w|\s*,\D|\.?[\s,:/*!–—-]+[^\W\d]")


def without_remark(before: str, after: str) -> str:
    """The text after a number, less any remark. `before` is the text before the number."""
    end = _end_of_unit(before, after)
    unit, rest = after[:end], after[end:]
    if not _STARTS_REMARK.match(rest):
        return after
    about_amount = _ANOTHER_NUMBER.split(rest)[0]
    words = about_amount.strip(" ,;:()[]|+*!–—-.")
    is_unit = about_amount == rest and _is_lone_unit(words)
    for word in [words] if is_unit else _RATE.findall(about_amount):
        unit += word if word.startswith("/") else f" {word}"
    return after if unit.replace(" ", "") == after.replace(" ", "") else unit


def _is_lone_unit(words: str) -> bool:
    is_short = len(words) <= LONGEST_ABBREVIATION
    return is_short or words.lower() in MAGNITUDES or (" " not in words and _is_currency(words))


def _end_of_unit(before: str, after: str) -> int:
    """A unit is any magnitude and then one word. After $900, that word can only be a currency."""
    lead = _LEAD.match(after)
    end = lead.end() if lead else 0
    word = _FIRST_WORD.match(after, end)
    if not word or _RATE.match(after[end:].lstrip()):
        return end
    return end if _is_currency(before) and not _is_currency(word[0]) else word.end()


def _is_currency(text: str) -> bool:
    affix = read_affix(text, "")
    return bool(affix and affix.currency)
