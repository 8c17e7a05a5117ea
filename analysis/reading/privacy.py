"""The one rule for what a document, model.json or results.json may say of a user's text.

Those get passed around. So a text is shown only if it is a name that several rows share: never a
rare one, which could be somebody's, and never an e-mail address or a piece of prose.
"""

import hashlib
import re
from collections.abc import Callable
from functools import lru_cache

from analysis.reading.levels import BLANK, FEWEST_IN_LEVEL, level_key

LONGEST_NAME = 80  # characters. A product's title fits, and a description seldom does
# A single word of free text may be shown if so many different texts, and so many rows, have it.
TEXTS_FOR_A_WORD, ROWS_FOR_A_WORD = 5, 8
RARE = "(rare)"
DIGEST = "\n"  # starts a digest. No label holds a line break
DIGEST_BYTES = 6  # enough to tell any table's levels apart
SHOWN_DIGITS = 4  # of a digest: enough to tell apart the few levels that a document names

_ADDRESS_OR_PARAGRAPH = re.compile(r"(?i)[^\s@]@[^\s@]+\.\w|</(p|div|li|span)>|<br\b")
_CODE = re.compile(r"#?[A-Za-z\d]+([-_/.][A-Za-z\d]+)*")
_HEXADECIMAL = re.compile(r"(?i)[\da-f-]{16,}")


def may_show(text: str, rows: int) -> bool:
    """Whether this text may be printed, given how many rows have it."""
    return text == BLANK or (rows >= FEWEST_IN_LEVEL and not _is_private(text))


def _is_private(text: str) -> bool:
    """However many rows have it."""
    return len(text) > LONGEST_NAME or bool(_ADDRESS_OR_PARAGRAPH.search(text))


def shown(text: str, rows: int) -> str:
    """The text, or what a document prints in its place."""
    return RARE if rows < FEWEST_IN_LEVEL and text != BLANK else readable(stored(text, rows))


def stored(text: str, rows: int) -> str:
    """The text, or the digest by which a model can still recognise it."""
    return text if may_show(text, rows) else digest(text)


def readable(label: str) -> str:
    """What a document prints for something that is `stored`."""
    return f"(text {label[1 : 1 + SHOWN_DIGITS]})" if is_digest(label) else label


def is_digest(label: str) -> bool:
    return label.startswith(DIGEST)


@lru_cache(maxsize=2**18)  # a model is often asked for one row after another
def digest(text: str) -> str:
    return DIGEST + hashlib.blake2b(level_key(text).encode(), digest_size=DIGEST_BYTES).hexdigest()


def may_show_id(text: str, rows_with: Callable[[str], int]) -> bool:
    """A plain code, such as INV-1042, names nobody. `rows_with` counts the ids that hold a word."""
    if _is_private(text) or not (_CODE.fullmatch(text) and re.search(r"\d", text)):
        return False
    return bool(_HEXADECIMAL.fullmatch(text)) or has_only_shared_words(text, rows_with)


def has_only_shared_words(text: str, rows_with: Callable[[str], int]) -> bool:
    """For a code, a number or a date, whose digits may be its own but whose words must not."""
    words = re.findall(r"[^\W\d_]{3,}", text)  # two letters name nobody
    return not _is_private(text) and all(rows_with(word) >= FEWEST_IN_LEVEL for word in words)
