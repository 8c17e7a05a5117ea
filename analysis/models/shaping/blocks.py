"""A block of weights that share one penalty, in units where they do not interfere.

Before seeing the rows, we take a block's weights to be `smooth @ a`, for independent normal
amounts `a` of one variance. `smooth` makes neighbouring knots alike. Turned to the eigenvectors
of X'X, each amount can then be fitted by itself, and the evidence for any variance is a sum.
"""

from dataclasses import dataclass, field
from functools import cache, reduce

import numpy as np

from analysis.core.arrays import Array, Mask
from analysis.features.parts import Axis, Touches

UNSEEN = 1e-11  # of the steepest curvature; the rows say nothing of a flatter direction
FIRST_GUESS = 30  # of signal to noise. From above, MacKay's rule settles in a few steps


@dataclass(frozen=True)
class Dense:
    """Standardised terms, with the interface of `Touches`."""

    X: Array

    def times(self, weights: Array) -> Array:
        return np.asarray(self.X @ weights)

    def totals(self, values: Array) -> Array:
        return np.asarray(values @ self.X)


@dataclass
class Block:
    axes: list[Axis]  # none for the block of terms
    X: Touches | Dense
    turn: Array | None  # amounts -> weights. None if they are the same
    curvature: Array  # of the squared error, along each amount
    variance: float = 0.0  # of the amounts, in units of the noise's. The penalty is its inverse
    evidence: float = 0.0  # the log of how much likelier the rows are with the block than without
    amounts: Array = field(init=False)

    def __post_init__(self) -> None:
        self.amounts = np.zeros(len(self.curvature))

    def weights(self, amounts: Array) -> Array:
        return amounts if self.turn is None else np.asarray(self.turn @ amounts)

    def pull(self, values: Array) -> Array:
        """X' @ values, along each amount."""
        totals = self.X.totals(values)
        return totals if self.turn is None else np.asarray(totals @ self.turn)

    @property
    def used(self) -> float:
        """The effective number of weights."""
        signal = self.variance * self.curvature
        return float((signal / (1 + signal)).sum())

    def best_amounts(self, weighted_residual: Array, noise: float) -> Array:
        """Tune the penalty by MacKay's fixed-point rule, and fit the block with all others held."""
        pull = self.pull(weighted_residual) + self.curvature * self.amounts
        squares, curvature = pull * pull / noise, self.curvature
        variance = self.variance or FIRST_GUESS / (curvature.max(initial=0) or 1.0)
        for _ in range(2 if self.variance else 5):
            shrink = 1 / (1 + variance * curvature)
            variance *= (squares @ (shrink * shrink) + 1e-300) / (curvature @ shrink + 1e-300)
        self.variance = variance = min(max(variance, 1e-12), 1e12)
        shrink = 1 / (1 + variance * curvature)
        self.evidence = float(variance * (squares @ shrink) + np.log(shrink).sum()) / 2
        return np.asarray(variance * shrink * pull)


def dense_block(X: Array, row_weights: Array) -> Block:
    rooted = X * np.sqrt(row_weights)[:, None]
    return _turned([], Dense(X), rooted.T @ rooted, np.eye(X.shape[1]))


def table_block(axes: list[Axis], X: Touches, row_weights: Array, rough: bool) -> Block:
    """Levels, and the knots of a rough table, are each shrunk to zero alone. So many can be
    handled with no matrix: their curvature is taken to be the rows that touch them."""
    if rough or [axis.kind for axis in axes] == ["rank"]:
        return Block(axes, X, None, X.totals(row_weights))
    smooth = _smooth(tuple((axis.kind, axis.size) for axis in axes))
    return _turned(axes, X, smooth.T @ _centred_gram(X, row_weights) @ smooth, smooth)


def word_blocks(axis: Axis, X: Touches, row_weights: Array, choices: list[Mask]) -> list[Block]:
    """A block for each choice of words. The last slot is padding, and stays at zero."""
    gram, slots = _centred_gram(X, row_weights), np.eye(axis.size)
    chosen = (np.flatnonzero(choice[:-1]) for choice in choices)
    return [_turned([axis], X, gram[np.ix_(at, at)], slots[:, at]) for at in chosen if len(at)]


def _turned(axes: list[Axis], X: Touches | Dense, gram: Array, smooth: Array) -> Block:
    curvature, directions = np.linalg.eigh(gram)
    seen = curvature > UNSEEN * curvature.max(initial=0)
    return Block(axes, X, smooth @ directions[:, seen], curvature[seen])


def _centred_gram(X: Touches, row_weights: Array) -> Array:
    """X' diag(row_weights) X, from each pair of a row's touches, less the intercept's part."""
    half = np.zeros(X.size * X.size)
    for first in range(len(X.slots)):
        cells = X.slots[first] * X.size + X.slots[first:]
        if X.shares is None:
            products = np.tile(row_weights, (len(cells), 1))
        else:
            products = X.shares[first:] * (X.shares[first] * row_weights)
        products[0] /= 2  # a touch with itself is counted again below
        half += np.bincount(cells.ravel(), products.ravel(), len(half))
    square, sums = half.reshape(X.size, X.size), X.totals(row_weights)
    return np.asarray(square + square.T - np.outer(sums, sums / row_weights.sum()))


@cache
def _smooth(shape: tuple[tuple[str, int], ...]) -> Array:
    """Columns that a table's weights are a random sum of. A pair's hold no effect of one alone."""
    waves = (_curve_waves(size) if kind == "curve" else _level_waves(size) for kind, size in shape)
    return reduce(np.kron, waves)


def _curve_waves(size: int) -> Array:
    """Cosines, the quicker the weaker. That is a penalty on the steps from knot to knot."""
    speed = np.arange(1, size)
    waves = np.cos(np.pi * np.outer(np.arange(size) + 0.5, speed) / size)
    return np.asarray(waves / np.sin(np.pi * speed / (2 * size)))


def _level_waves(size: int) -> Array:
    return np.linalg.qr(np.eye(size)[:, :-1] - 1 / size)[0]
