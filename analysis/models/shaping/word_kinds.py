"""Two kinds of word in a name that would upset the sharing of credit, if taken for plain words."""

import numpy as np

from analysis.core.arrays import Indices, Mask
from analysis.features.inputs import Inputs
from analysis.features.parts import Axis

USUALLY_FIRST = 0.5  # of the rows that have a word; with fewer, it leads a text only by the way
STRAYS = 0.1  # of those that chance would put outside a group; with fewer, a word keeps to it
SPEAKS_FOR = 0.1  # of a level's rows; a word that fewer have can take little of its credit
MOST_LEVELS = 100  # enough for makes; a column with more is no coarser than the words are


def makes(axis: Axis, inputs: Inputs) -> Mask:
    """The words that usually come first in their text, as a car's make does in its name."""
    words, first = _words(axis, inputs)
    rows = np.bincount(words.ravel(), minlength=axis.size)
    found: Mask = np.bincount(first, minlength=axis.size) > USUALLY_FIRST * rows
    found[-1] = False  # the padding
    return found


def echoes(axis: Axis, inputs: Inputs) -> Mask:
    """The words that repeat a level of another column, as "AT" does an automatic gearbox.

    A word that keeps to one make may only name a model, whose cars happen to be alike. So it is an
    echo only if nearly all of the level's rows have it, as with "Audi" and a column of makes.
    """
    words, first = _words(axis, inputs)
    _, keeps_to_make = _meetings(words, axis.size, first)
    needed = np.where(keeps_to_make.any(axis=1, keepdims=True), 1 - STRAYS, SPEAKS_FOR)
    found = np.zeros(axis.size, dtype=bool)
    for name, column in inputs.categories.items():
        if name != axis.column and 0 < column.rank.max() < MOST_LEVELS:
            together, keeps_to = _meetings(words, axis.size, column.rank)
            found |= (keeps_to & (together > needed * np.bincount(column.rank))).any(axis=1)
    return found


def _words(axis: Axis, inputs: Inputs) -> tuple[Indices, Indices]:
    column = inputs.categories[axis.column]
    assert column.words is not None and column.first_word is not None
    return column.words, column.first_word


def _meetings(words: Indices, size: int, groups: Indices) -> tuple[Indices, Mask]:
    """For each word and each group: the rows that have both, and whether the word keeps to it."""
    shares = np.bincount(groups) / len(groups)
    cells = words.astype(np.intp) * len(shares) + groups[:, None]
    together = np.bincount(cells.ravel(), minlength=size * len(shares)).reshape(size, -1)
    rows = together.sum(axis=1, keepdims=True)
    return together, rows - together < STRAYS * rows * (1 - shares)
