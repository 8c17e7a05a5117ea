"""Shortlist the pairs of columns worth a part. One matrix product scores them all."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from analysis.features.parts import Axis
from analysis.models.shaping.workbench import Workbench

SHAPES = 3  # of each axis: a slope, a hump and a wave; or its commonest levels
# What a pair must score to be tried. These are low bars, as its evidence is then measured properly.
PROMISING = 6  # noise alone scores about 4, over its nine products of shapes
PROMISING_CELLS = 2  # standard errors
SHRINK = 3  # rows added to each cell, so that two that agree by luck count for little
TINY = 1e-9  # keeps an empty shape from dividing zero by zero


@dataclass(frozen=True)
class Screen:
    axes: list[Axis]
    shapes: NDArray[np.float32]  # (axes * SHAPES, rows). A ranking needs few digits
    squares: NDArray[np.float32]

    @classmethod
    def of(cls, axes: list[Axis], bench: Workbench) -> Screen:
        shapes = np.zeros((len(axes), SHAPES, len(bench.target)), dtype=np.float32)
        for at, axis in enumerate(axes):
            place = np.arange(axis.size)
            for shape in range(min(SHAPES, axis.size - 1)):
                wave = np.cos(np.pi * (shape + 1) * (place + 0.5) / axis.size)
                values = bench.touches(axis).times(
                    1.0 * (place == shape) if axis.kind == "rank" else wave
                )
                shapes[at, shape] = values - values.mean()
        flat = shapes.reshape(-1, len(bench.target))
        return cls(axes, flat, flat * flat)

    def shortlist(self, bench: Workbench) -> list[list[Axis]]:
        """Pairs that the residual leans on beyond chance, the strongest first."""
        residual = (bench.tamed * bench.row_weights / np.sqrt(bench.noise)).astype(np.float32)
        lean = (self.shapes * residual) @ self.shapes.T
        chance = (self.squares * (residual * residual)) @ self.squares.T
        excess = np.maximum(lean * lean / (chance + TINY) - 1, 0)
        scores = excess.reshape(len(self.axes), SHAPES, -1, SHAPES).sum(axis=(1, 3))
        first, second = np.nonzero(np.triu(scores > PROMISING, 1))
        order = np.argsort(-scores[first, second], kind="stable")
        return [[self.axes[first[at]], self.axes[second[at]]] for at in order]


def rough_shortlist(axes: list[Axis], bench: Workbench) -> list[list[Axis]]:
    """Pairs in whose cells the residuals agree beyond chance, the strongest first."""
    nearest = [bench.touches(axis).nearest for axis in axes]
    residual = bench.tamed * bench.row_weights / np.sqrt(bench.noise)
    squares, scores = residual * residual, {}
    for first, second in combinations(range(len(axes)), 2):
        cell = nearest[first] * axes[second].size + nearest[second]
        rows, cell_squares = (
            np.bincount(cell, bench.row_weights) + SHRINK,
            np.bincount(cell, squares),
        )
        agreement = ((np.bincount(cell, residual) ** 2 - cell_squares) / rows).sum()
        scores[first, second] = agreement / np.sqrt(2 * ((cell_squares / rows) ** 2).sum() + 1e-300)
    strong = [pair for pair in scores if scores[pair] > PROMISING_CELLS]
    strong.sort(key=lambda pair: -scores[pair])
    return [[axes[first], axes[second]] for first, second in strong]
