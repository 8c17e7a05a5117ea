"""A column of categories."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from analysis.core.arrays import Indices

BLANK = "(blank)"
FEWEST_IN_LEVEL = 5  # rows: fewer cannot carry a weight, and their label could be somebody's name
_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:[.,]0+)?")


@lru_cache(maxsize=2**18)  # each label is looked up several times
def level_key(text: str) -> str:
    """One key for Yes and 'yes ', and for the code 02134 after a spreadsheet has made it 2134."""
    key = " ".join(unicodedata.normalize("NFKC", text).casefold().split()) or BLANK
    key = key.removesuffix(".") or key
    code = _WHOLE_NUMBER.fullmatch(key)
    return code[1] if code else key


@dataclass(frozen=True)
class Levels:
    labels: list[str]  # the commonest spelling of each level, in alphabetical order
    codes: Indices  # for each row, its position in `labels`

    @classmethod
    def of(cls, texts: list[str], codes: Indices) -> Levels:
        counts = np.bincount(codes, minlength=len(texts))
        keys = list(map(level_key, texts))
        spelling = {keys[at]: texts[at] for at in np.argsort(counts, kind="stable")}
        position = {key: at for at, key in enumerate(sorted(spelling))}
        labels = [" ".join(spelling[key].split()) or BLANK for key in position]
        return cls(labels, np.array([position[key] for key in keys], dtype=np.int32)[codes])

    def __getitem__(self, rows: Indices) -> Levels:
        return Levels(self.labels, self.codes[rows])

    @property
    def counts(self) -> Indices:
        return np.bincount(self.codes, minlength=len(self.labels))

    def commonest(self, most: int) -> list[str]:
        return [self.labels[at] for at in np.argsort(-self.counts, kind="stable")[:most]]
