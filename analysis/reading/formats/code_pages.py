"""The code pages that a table could be in, for the detector to choose among."""

import re
from collections.abc import Sequence

from analysis.reading.sheet import Asked

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
WITH_POUND = ("cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "iso8859-7")  # £ is one byte in all
CODE_PAGES = (
    *(*WITH_POUND, "cp1250", "cp1251", "koi8-r"),
    *("cp932", "euc_jis_2004", "cp949", "gb18030", "big5hkscs"),
)
SAMPLE_BYTES = 50_000  # enough to show a sign or a known name, and quick to search

# One byte tells a detector nothing: £ is Ł in cp1250. But a letter stands in a word, and a sign
# stands beside an amount or ends a column's name.
_SIGNS = "€¢£¥°²³½¼¾".encode("cp1252")
_IN_A_WORD = r"[£¥³¼¾](?:[a-zA-Z]{2}|(?<=[A-Z][£¥¼])\D|(?<=[a-ln-z][³¾]))"  # Łask, ZŁ, zł; not m³
_SURELY_A_SIGN = "|".join(
    (
        r"[\s,;|\"(-][£¥] ?\d",  # £250
        r"\d ?[£¢½¼¾][\s,;|\"]",  # 250 £
        r"[(\[][£¥][a-z]?[)\]/]|\A.*[a-z][ _]?[£¥][\s,;|\"]",  # Price (£k), Price in £
        r"m²|[\d ]m³[\s,;|\")]|\d ?°[CF]\W",
    )
)


def possible_code_pages(content: bytes, asked: Asked) -> Sequence[str]:
    """A few rows are too little to tell code pages apart, so what we know narrows them.

    That is a model's training file, else the signs, and the names and levels that it has learnt.
    """
    from chardet.registry import lookup_encoding

    if (trained_on := lookup_encoding(asked.trained_on or "utf-8")) and trained_on not in UNICODE:
        return [trained_on]
    if content.isascii() or _has_only_signs(content):
        return ["cp1252"]
    start = content[:SAMPLE_BYTES]
    pages = WITH_POUND if re.search(_SURELY_A_SIGN.encode("cp1252"), start) else CODE_PAGES
    known = [text for text in (*asked.expected, *asked.levels) if not text.isascii()]

    def spells_one(page: str) -> bool:
        return any(text.encode(page, "xmlcharrefreplace") in start for text in known)

    return list(filter(spells_one, pages)) or pages


def _has_only_signs(content: bytes) -> bool:
    is_ascii_besides = content.translate(None, _SIGNS).isascii()
    return is_ascii_besides and not re.search(_IN_A_WORD.encode("cp1252"), content)
