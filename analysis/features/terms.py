"""The terms of a linear model, and the matrix that holds their values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array, Mask
from analysis.features.inputs import Inputs, Kind

SHAPES: dict[str, Callable[[Array, float], Array | Mask]] = {
    "linear": lambda x, origin: x - origin if origin else x,
    "level": lambda code, level: code == level,
    "gap": lambda code, kind: code == kind,
    "words": lambda codes, word: (codes == word).any(axis=1),
    "log": lambda x, shift: np.log(x + shift if shift else x),
    "at_least": lambda x, knot: x >= knot,
    "below": lambda x, knot: x < knot,
    "excess": lambda x, knot: np.maximum(x - knot, 0),
    "shortfall": lambda x, knot: np.maximum(knot - x, 0),
}
# The shapes that test a code. All the others read a column's numbers.
_CODED: dict[str, Kind] = {"level": "level", "gap": "gap", "words": "words"}


@dataclass(frozen=True, order=True)
class Factor:
    """One of the SHAPES, applied to one column."""

    column: str
    shape: str
    value: float = 0.0

    def __call__(self, inputs: Inputs) -> Array | Mask:
        return SHAPES[self.shape](inputs.read(self.column, self.kind), self.value)

    @property
    def kind(self) -> Kind:
        return _CODED.get(self.shape, "curve")

    @property
    def is_switch(self) -> bool:
        return self.shape in (*_CODED, "at_least", "below")


type Term = tuple[Factor, ...]  # a product of one or two factors


def is_switch(term: Term) -> bool:
    """Whether the term is either 0 or 1."""
    return all(factor.is_switch for factor in term)


@dataclass(frozen=True)
class Design:
    """The matrix X of some terms. Rows are built on request, so X need not fit in memory."""

    terms: Sequence[Term]
    inputs: Inputs

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.inputs), len(self.terms)

    def __getitem__(self, rows: slice) -> Array:
        inputs = self.inputs[rows]
        X = np.empty((len(inputs), len(self.terms)), order="F")
        for j, (first, *others) in enumerate(self.terms):
            X[:, j] = first(inputs)
            for factor in others:
                X[:, j] *= factor(inputs)
        return X
