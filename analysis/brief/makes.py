"""The makes in a column of names: "BMW" in "BMW X1 sDrive20d"."""

import numpy as np

from analysis.features.dataset import Dataset
from analysis.features.encoding import Category
from analysis.features.parts import Axis
from analysis.features.sample import spread_over
from analysis.models.shaping import word_kinds
from analysis.models.shaping.search import WORD_ROWS
from analysis.reading.levels import BLANK, Levels

BEGUN = 0.8  # of the names must begin with a make; with fewer, their first words are no kind


def find_makes(data: Dataset, column: str) -> Levels | None:
    """Each row's make, or a blank. None if there are none, or if another column has them."""
    feature = next(feature for feature in data.whole.features if feature.name == column)
    inputs = data.whole.sample.inputs
    if not isinstance(feature, Category):
        return None
    if (first_word := inputs.categories[column].first_word) is None:
        return None
    axis = Axis(column, "words", len(feature.words) + 1)
    some = inputs[spread_over(len(first_word), WORD_ROWS)]
    is_make = word_kinds.makes(axis, some) & ~word_kinds.echoes(axis, some)
    # A number could be someone's telephone.
    is_make[:-1] &= [word.isalpha() for word in feature.words]
    has_make = is_make[first_word]
    words, rows, codes = np.unique(first_word[has_make], return_index=True, return_inverse=True)
    names = data.table.cells(column)
    if len(words) <= 1 or has_make.sum() < BEGUN * names.filled:
        return None
    examples = names.texts.take(names.codes[has_make][rows]).to_pylist()
    labels = [_as_typed(feature.words[at], name) for at, name in zip(words, examples, strict=True)]
    of_row = np.full(len(has_make), len(labels))
    of_row[has_make] = codes
    return Levels.of([*labels, BLANK], of_row)


def _as_typed(word: str, name: str) -> str:
    """The model knows "bmw", and the reader "BMW"."""
    return name[: len(word)] if name.lower().startswith(word) else word
