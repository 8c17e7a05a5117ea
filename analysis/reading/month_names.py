"""Find the language that a column's month names are in, from the Unicode CLDR's calendars."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

CLOSE_ENOUGH = 0.8  # difflib's ratio: Mrz and Maerz are that like März, and Twix is like no month
LONGEST_ARTICLE = 3  # letters: le, el or den may stand before a date, where a weekday would


class Names(NamedTuple):
    """The words in a date, folded."""

    weekday: str  # "" if there is none
    month: str


@dataclass(frozen=True)
class Language:
    name: str  # in English
    months: dict[str, int]  # January is 1
    weekdays: set[str]

    def spells(self, names: Names) -> bool:
        return names.month in self.months and self._allows(names.weekday)

    def month_of(self, names: Names) -> int | None:
        """A spelling that the CLDR lacks counts if it is close to one month, and to no other."""
        if not self._allows(names.weekday):
            return None
        if names.month in self.months:
            return self.months[names.month]
        close = get_close_matches(names.month, self.months, cutoff=CLOSE_ENOUGH)
        months = {self.months[spelling] for spelling in close}
        return months.pop() if len(months) == 1 else None

    def _allows(self, weekday: str) -> bool:
        return len(weekday) <= LONGEST_ARTICLE or weekday in self.weekdays


def likeliest_languages(rows_with: Counter[Names]) -> list[Language]:
    """Those that spell the most rows, the most widespread first. Empty if none spells any."""
    spelt = [
        (language, sum(rows for names, rows in rows_with.items() if language.spells(names)))
        for language in _languages()
    ]
    most = max(rows for _, rows in spelt)
    return [language for language, rows in spelt if rows == most > 0]


def folded(text: str) -> str:
    """Without capitals or accents. A Turkish ı is typed as i, and a Polish ł as l."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i").replace("ł", "l"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def _languages() -> list[Language]:
    """Each language that is official somewhere, with the spellings of all its regions."""
    from babel import localedata  # half a second for all its calendars, which few tables need
    from babel.core import get_global

    territories = Counter(
        code
        for spoken in get_global("territory_languages").values()
        for code, use in spoken.items()
        if use["official_status"]
    )
    locales = defaultdict(list)
    for locale in localedata.locale_identifiers():
        locales[locale.split("_")[0]].append(locale)
    return [
        _language(code, locales[code]) for code, _ in territories.most_common() if code in locales
    ]


def _language(code: str, locales: list[str]) -> Language:
    from babel import Locale

    months: set[tuple[int, str]] = set()
    weekdays: set[str] = set()
    for locale in map(Locale.parse, locales):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                months.update(locale.months[context][width].items())
                weekdays.update(locale.days[context][width].values())
    return Language(
        Locale("en").languages.get(code, code),
        _one_meaning((_longest_word(name), month) for month, name in months),
        {word for name in weekdays for word in _words(name)},
    )


def _one_meaning(spellings: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Leaves out a word that several months share, as in tháng 3 and tháng 4."""
    distinct = set(spellings)
    meanings = Counter(word for word, _ in distinct)
    return {word: month for word, month in distinct if meanings[word] == 1}


def _longest_word(name: str) -> str:
    """Catalan's March is "de març"."""
    return max(_words(name), key=len, default="")


def _words(name: str) -> list[str]:
    """Letters and marks, since Hindi writes its vowels as marks."""
    signs = (sign if unicodedata.category(sign)[0] in "LM" else " " for sign in folded(name))
    return "".join(signs).split()
