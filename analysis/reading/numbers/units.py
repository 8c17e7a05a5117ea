"""What stands round a number: a sign, a currency, a magnitude such as k or 万, a unit."""

import re
from dataclasses import dataclass, replace

MAGNITUDES = {
    word: factor
    for words, factor in (
        ("k thousand tsd тыс 千", 1e3),
        ("万 萬 만", 1e4),
        ("l lakh lakhs lac lacs", 1e5),
        ("m mn mln mio mil million millions млн", 1e6),
        ("cr crore crores", 1e7),
        ("亿 億 억", 1e8),
        ("b bn mrd billion billions", 1e9),
    )
    for word in words.split()
}
LONGEST_UNIT = 20  # characters: anything longer after a number is a sentence
_ALSO_UNITS = {"m", "l", "b"}  # metres, litres, bytes
CURRENCY_CODES = (
    "usd eur gbp inr jpy cny rmb chf cad aud nzd sek nok dkk pln czk huf ron brl rub uah try zar "
    "aed sar ils egp ngn kes sgd hkd twd krw thb php idr myr vnd pkr bdt lkr mxn ars clp cop pen"
)
_CURRENCY = re.compile(
    r"[a-z]{0,2}\$|[¢-¥֏؋৳฿៛\u20a0-\u20c0]"  # the range is Unicode's block of currency signs
    rf"|\b(?:{'|'.join(CURRENCY_CODES.split())}|euros?|rs|rp|rm|fr|kr|zł|kč)\b\.?"
    r"|(?-i:^R$)",
    re.IGNORECASE,
)
# Where these are money, a decimal point is the custom.
POINT_CURRENCIES = {"$", "us$", "£", "₹", "¥", "usd", "gbp", "inr", "rs", "rs."}
_SPELLINGS = {
    other: usual
    for usual, others in (
        ("$", "usd us$"),
        ("€", "eur euro euros"),
        ("£", "gbp"),
        ("₹", "inr rs"),
        ("zł", "pln"),
        ("kč", "czk"),
        ("₽", "rub руб"),
        ("₩", "krw"),
        ("₺", "try"),
        ("fr", "chf"),
        ("ft", "huf"),
        ("lei", "ron"),
        ("лв", "bgn"),
        ("₴", "uah грн"),
        ("r$", "brl"),
        ("r", "zar"),
        ("₪", "ils"),
        ("฿", "thb"),
        ("₫", "vnd"),
        ("₱", "php"),
        ("₦", "ngn"),
        ("rp", "idr"),
        ("rm", "myr"),
        ("cad", "c$ ca$"),
        ("aud", "a$ au$"),
        ("nzd", "nz$"),
        ("hkd", "hk$"),
        ("m2", "sqm qm 平米 平方米"),
        ("sqft", "ft2 sf"),
        ("mi", "mile miles"),
    )
    for other in others.split()
}
# A sign that several currencies use, and so may be any of them.
_SHARED_SIGNS = {
    "$": "cad aud nzd sgd hkd twd mxn ars clp cop",
    "kr": "sek nok dkk isk",
    "¥": "jpy cny rmb 円 元",
}
# Words that soften a number and leave its value alone.
_HEDGE = re.compile(r"(?i)^(?:ca|approx|about|from|ab|约)\b\.?|[~≈*]|\b(?:obo|ono|vb)$")
_PREFIX = re.compile(r"(?:[^\W\d_]| ){1,20}[:.]?")
# After these a number is a name: Zone 3 is not halfway between Zone 2 and Zone 4.
_NAMES_ONE = re.compile(
    r"(?i)\b(town|city|zone|district|region|area|ward|sector|block|site|route|store|shop|branch"
    r"|type|group|category|cluster|model|brand|plan|option|item|product|listing|house|flat|unit"
    r"|lot|seller|vendor|supplier|customer|no|[a-z])\.?$"
)
_MAGNITUDE = re.compile(r"[千万萬만亿億억]|[^\W\d_]+(?=$|[ ./])")  # a sign, or a whole word


@dataclass(frozen=True)
class Affix:
    sign: float = 1.0
    currency: str = ""
    suffix: str = ""  # a magnitude, a unit, or one and then the other
    prefix: str = ""  # as in Size 12
    factor: float = 1.0  # of the suffix's magnitude, once that is known to be one
    code: str = ""  # a second mark of currency, as in $900 CAD

    @property
    def magnitude(self) -> str:
        word = _MAGNITUDE.match(self.suffix)
        return word[0].lower() if word and word[0].lower() in MAGNITUDES else ""

    @property
    def is_surely_a_magnitude(self) -> bool:
        return bool(self.magnitude and self.magnitude not in _ALSO_UNITS)

    def with_magnitude(self) -> Affix:
        return replace(self, factor=MAGNITUDES.get(self.magnitude, 1.0))

    @property
    def unit(self) -> str:
        """All that is left once the sign and the factor are taken away."""
        suffix = self.suffix[len(self.magnitude) :] if self.factor > 1 else self.suffix
        return " ".join(f"{self.prefix} {self.currency} {suffix.strip(' .')}".split())


def read_affix(before: str, after: str) -> Affix | None:
    """None if the text round the digits makes the cell a word, as in VS1 or Zone 3."""
    set_apart = before.endswith((" ", ":", ".")) or not before.isascii()
    before, after = before.strip(" '"), re.sub(r"^[.,/]-+", "", after).strip()  # 250,- is 250
    before, after = (_HEDGE.sub("", side).strip() for side in (before, after))
    currency = _CURRENCY.search(before) or _CURRENCY.search(after)
    code = _CURRENCY.search(after) if _CURRENCY.search(before) else None
    before, after = (_CURRENCY.sub("", side, 1).strip() for side in (before, after))
    after, prefix = after.strip("+ "), ""
    negative = before in ("-", "−", "–")
    if before == "(" and ")" in after:
        negative, after = True, after.replace(")", "").strip()
    elif after == "-" and not before:
        negative, after = True, ""
    elif set_apart and _PREFIX.fullmatch(before) and not _NAMES_ONE.search(before):
        prefix = before.rstrip(":. ")
    elif before not in ("", "+") and not negative:
        return None
    if after and (len(after) > LONGEST_UNIT or not (after[0].isalpha() or after[0] in "%‰°/\"'′″")):
        return None
    sign = -1.0 if negative else 1.0
    return Affix(sign, currency[0] if currency else "", after, prefix, code=code[0] if code else "")


def makes_a_name(before: str) -> bool:
    """Whether a number after this text names something, as in Zone 3, Q4 or SKU-12."""
    return bool(_NAMES_ONE.search(before.strip()) or re.search(r"\w-$|#$", before))


def with_shared_sign(units: list[str]) -> list[str]:
    """The units, if they are one currency's sign and code, as kr and SEK are. Otherwise none.

    A bare $ is the US dollar, so beside CAD it is another currency.
    """
    keys = set(map(unit_key, units))
    for sign, codes in _SHARED_SIGNS.items():
        named = keys & set(codes.split())
        if sign != "$" and sign in keys and len(named) == 1:
            return [unit for unit in units if unit_key(unit) in {sign, *named}]
    return []


def are_two_currencies(unit: str, other: str) -> bool:
    """Whether each unit has a currency, and they cannot be the same one."""
    found = [_CURRENCY.search(text) for text in (unit, other)]
    keys = {unit_key(currency[0]) for currency in found if currency}
    for sign, codes in _SHARED_SIGNS.items():
        if keys & set(codes.split()):
            keys.discard(sign)
    return len(keys) > 1


def unit_key(unit: str) -> str:
    """One spelling for EUR and €, for room and rooms, for sq ft and sqft."""
    words = (word.strip(".") for word in unit.lower().split())
    key = "".join(_SPELLINGS.get(word, word) for word in words)
    key = _SPELLINGS.get(key, key)
    return re.sub(r"(?<=..)s$", "", key)  # a plural, but not ms or ps
