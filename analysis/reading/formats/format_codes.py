"""Take apart a spreadsheet's number format, such as #,##0.00 [$€-407];[Red]-#,##0.00.

The grammar is that of ECMA-376, 18.8.31.
"""

import operator
import re
from dataclasses import dataclass

_LITERAL = r'"[^"]*"|[\\_*].|\[[^\]]*\]'  # within these, nothing is a digit or a separator
_SECTION = re.compile(rf"((?:{_LITERAL}|[^;])*);")
_TOKEN = re.compile(
    r"(?P<digits>(?i:General)|[0#?]+\\?/[\d#?]+|\.?[0#?][0#?.,]*(?:[eE][+-][0#?]+)?)"
    r"|\[(?P<relation><>|[<>]=?|=) *(?P<limit>[+-]?\d*\.?\d+(?:[eE][+-]?\d+)?) *\]"
    r"|\[\$(?P<currency>[^\]-]*)[^\]]*\]"
    r"|\[[^\]]*\]|[_*]."  # a colour, or room that is left empty
    r'|"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|(?P<plain>.)'
)
_RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_GROUPING = set(" \u00a0\u202f,.'’")
GROUP = 3  # digits: what a comma after the last digit hides


@dataclass(frozen=True)
class Section:
    """The part of a format that serves some of the numbers. 0000-00 "kg" has two runs of digits."""

    texts: tuple[str, ...] = ("", "")  # before, between and after the runs
    runs: tuple[str, ...] = ("General",)
    condition: tuple[str, float] | None = None
    is_percentage: bool = False
    names_currency: bool = False

    def serves(self, number: float) -> bool:
        return not self.condition or _RELATIONS[self.condition[0]](number, self.condition[1])

    @property
    def shift(self) -> int:
        """How many places the decimal point moves to the right: 2 for 0%, and -3 for 0,"k"."""
        last = self.runs[-1] if self.runs else ""
        digits = last.rstrip(",")
        shift = 2 * self.is_percentage - GROUP * (len(last) - len(digits))
        # 0\.0,"万" moves it by other than thousands, with a point that is only text.
        draws_point = self.texts[1:-1] == (".",) and len(digits) != GROUP
        return shift - len(digits) if draws_point else shift

    @property
    def places(self) -> int:
        """The decimals that it shows even if they are zeros."""
        decimals = re.search(r"\.(0*)", "".join(self.runs))
        return len(decimals[1]) if decimals else 0

    @property
    def is_code(self) -> bool:
        """Whether it pads or parts a whole number's digits, as for a postcode or a phone number."""
        digits = "".join(self.runs)
        is_parted = not _GROUPING.issuperset("".join(self.texts[1:-1]))
        is_whole = set(digits) <= set("0#?") and not self.shift
        return is_whole and (digits.startswith("00") or is_parted)

    @property
    def is_amount(self) -> bool:
        return self.names_currency or any(mark in "".join(self.runs) for mark in ".,")


def sections_of(code: str) -> list[Section]:
    """Those for numbers, in order. The one with an @ is for text."""
    parts = [part for part in _SECTION.findall(code + ";") if "@" not in re.sub(_LITERAL, "", part)]
    return list(map(_section, parts[:3])) or [Section()]


def section_for(number: float, sections: list[Section]) -> Section:
    """Without conditions, the second is for negative numbers and the third is for zero."""
    first, *others = sections
    is_positive = number > 0 or (number == 0 and len(others) < 2)
    if first.serves(number) if first.condition else is_positive or not others:
        return first
    if len(others) == 2 and not others[0].condition and number >= 0:
        others = others[1:]
    return next((section for section in others if section.serves(number)), Section())


def _section(part: str) -> Section:
    texts, runs, condition, is_percentage, names_currency = [""], [], None, False, False
    for token in _TOKEN.finditer(part):
        if token["digits"]:
            runs.append(token["digits"])
            texts.append("")
        elif token["relation"]:
            condition = token["relation"], float(token["limit"])
        else:
            texts[-1] += "".join(
                filter(None, token.group("currency", "quoted", "escaped", "plain"))
            )
            is_percentage |= token["plain"] == "%"  # one in quotes does not multiply by 100
            names_currency |= bool(token["currency"])
    return Section(tuple(texts), tuple(runs), condition, is_percentage, names_currency)
