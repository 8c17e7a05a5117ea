"""Numbers as a reader wants them, and users' text as Markdown that stays text."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWER = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "−0123456789")
_JOINER = "\u2060"  # invisible; stops Typst from reading "- x" as a list or "--" as a dash
NO_VALUE = "–"
PLAIN_POWERS = range(-3, 8)  # from 0.001 to tens of millions, a reader can count the digits
WILD_PERCENT = 1e5  # a larger percentage comes of an explosion, and its decimals mean nothing


@dataclass(frozen=True)
class Markdown:
    """A chunk's result. IPython's own Markdown class would open a file if the text named one."""

    text: str

    def __str__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return self.text or "[]{}"  # an empty inline expression would print its own source


def printable(text: str) -> str:
    """One line, with no control characters."""
    return "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Zl") else c for c in text)


def escape_plainly(text: str) -> str:
    """For any Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", printable(text))


def escape(text: str) -> str:
    """For Pandoc's Markdown, on its way to HTML or to Typst."""
    text = re.sub(
        r"^(?=([/+=-]|\d+\.)( |$))|(?<=-)(?=[-?])|(?<=\.)(?=\.)", _JOINER, printable(text)
    )
    text = escape_plainly(text.replace("−", "−" + _JOINER))  # or a line could end at the sign
    # Few fonts have all ten superscript digits, so `number`'s powers are raised by markup.
    return re.sub(
        "(?<=×\u00a010)[⁻⁰¹²³⁴-⁹]+", lambda power: f"^{power[0].translate(_LOWER)}^", text
    )


def shorten(text: str, width: int) -> str:
    """Cut to a width, sparing a final number or level. A CJK sign counts double."""
    text = printable(text)
    used = _width(text)
    if used <= width:
        return text
    keep = (width - 1) * len(text) // used
    tail = keep // 3 if text[-1].isdigit() or " = " in text else 0
    return text[: keep - tail] + "…" + text[len(text) - tail :]


def wrap(text: str, width: int) -> str:
    """On as many lines as it needs. A CJK sign counts double."""
    text = printable(text)
    return textwrap.fill(text, max(4, width * len(text) // max(_width(text), 1)))


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_SUPERSCRIPTS)


def number(value: float | None, digits: int = 3) -> str:
    """To so many significant digits, though the whole part of a plain number is never rounded."""
    if value is None or math.isnan(value):
        return NO_VALUE
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    power = int(exponent)
    if power in PLAIN_POWERS:
        text = f"{value:,.{max(0, digits - 1 - power)}f}"
        if "." in text and float(text.replace(",", "")) == value:  # 0.01 exactly, not 0.0100
            text = text.rstrip("0").rstrip(".")
    else:
        text = f"{mantissa}\u00a0×\u00a0{power_of_ten(power)}"
    return "0" if value == 0 else text.replace("-", "−")


def percent(value: float | None, places: int = 0) -> str:
    if value is None:
        return NO_VALUE
    if abs(value) < WILD_PERCENT:
        return f"{value:z,.{places}f}%".replace("-", "−")
    return f"{number(value, 2)}%"


def share(value: float | None, places: int = 0) -> str:
    """A share of 1, in percent."""
    return percent(None if value is None else 100 * value, places)


def amount(value: float | None, unit: str) -> str:
    if value is None:
        return "a number too large to compute"
    digits = number(abs(value))
    if unit in tuple("$£€¥₹"):
        written = unit + re.sub(r"\.\d$", r"\g<0>0", digits)  # nobody writes £38.2
    else:
        written = f"{digits}\u00a0{unit}".strip()
    return f"−{written}" if value < 0 else written


def with_unit(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label


def rough(value: float, digits: int = 3) -> float:
    """To a few significant digits, for a figure that is only an estimate."""
    return float(f"{value:.{digits}g}")


def signed(text: str, value: float) -> str:
    return "+" * (value > 0) + text


def listing(names: Sequence[str], most: int = 8, last_by: str = "and") -> str:
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most + 1 else names
    return f" {last_by} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
