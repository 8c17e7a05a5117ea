"""The terms of a linear model, and the matrix that holds their values."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from analysis.core.arrays import Array, Indices, Mask

# Rows as a model sees them. Under a column's name are its numbers, or its levels' codes. Under
# `input_key(column, kind)` is anything more: its "rank", "words", "gap", "month" and so on.
Inputs: TypeAlias = dict[str, NDArray[Any]]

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


def input_key(column: str, kind: str) -> str:
    """Where `Inputs` holds more about a column. No column's name has a line break."""
    return f"{column}\n{kind}"


@dataclass(frozen=True, order=True)
class Factor:
    """One of the SHAPES, applied to one column."""

    column: str
    shape: str
    value: float = 0.0

    def __call__(self, inputs: Inputs) -> Array | Mask:
        key = input_key(self.column, self.shape) if self.shape in ("gap", "words") else self.column
        return SHAPES[self.shape](inputs[key], self.value)

    @property
    def is_switch(self) -> bool:
        return self.shape in ("level", "gap", "words", "at_least", "below")


Term: TypeAlias = tuple[Factor, ...]  # a product of one or two factors


def is_switch(term: Term) -> bool:
    """Whether the term is either 0 or 1."""
    return all(factor.is_switch for factor in term)


def of_columns(inputs: Inputs, columns: Collection[str]) -> Inputs:
    return {key: own for key, own in inputs.items() if key.partition("\n")[0] in columns}


def take(inputs: Inputs, rows: slice | Indices | Mask) -> Inputs:
    return {name: values[rows] for name, values in inputs.items()}


@dataclass(frozen=True)
class Design:
    """The matrix X of some terms. Rows are built on request, so X need not fit in memory."""

    terms: Sequence[Term]
    inputs: Inputs
    rows: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, len(self.terms)

    def __getitem__(self, rows: slice) -> Array:
        inputs = take(self.inputs, rows)
        X = np.empty((len(range(self.rows)[rows]), len(self.terms)), order="F")
        for j, (first, *others) in enumerate(self.terms):
            X[:, j] = first(inputs)
            for factor in others:
                X[:, j] *= factor(inputs)
        return X
