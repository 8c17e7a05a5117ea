"""Move a number only as far as each row's other columns make likely.

A large house with one room is in no table, so what a model says of it is a guess. Each step of a
curve is therefore measured on the rows that could take it, and the steps are added up. That is
Apley and Zhu's accumulated local effect, with more rows for each step where the columns allow.
"""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array

UNLIKELY = 0.2  # of the rows stray beyond a reach on each side; with fewer, guesses creep back
FEWEST_FOR_A_STEP = 5  # rows; if fewer can take a step, the nearest others join them


@dataclass(frozen=True)
class Reach:
    """Each row's own value of the number, and the lowest and highest that it could have."""

    x: Array
    lowest: Array
    highest: Array

    @classmethod
    def of(cls, x: Array, unexplained: Array) -> Reach:
        """`unexplained` is the part of x that the other columns do not foretell."""
        under, over = np.quantile(unexplained, [UNLIKELY, 1 - UNLIKELY])
        foretold = x - unexplained
        return cls(x, np.minimum(x, foretold + under), np.maximum(x, foretold + over))

    def accumulate(self, values: Array, added: Array) -> Array:
        """`added` is what each value adds to each of the first rows. A row that cannot take a
        step is given the mean step of those that can."""
        order, rows = np.argsort(values), np.arange(added.shape[1])
        points, added = values[order, None], added[order]
        distance = np.maximum(self.lowest[rows] - points[1:], points[:-1] - self.highest[rows])
        nearest = np.sort(distance, axis=1)[:, :FEWEST_FOR_A_STEP].max(axis=1, keepdims=True)
        can_take = distance <= np.maximum(nearest, 0)
        steps = np.diff(added, axis=0, prepend=added[:1])
        mean_steps = steps[1:].mean(axis=1, where=can_take, keepdims=True)
        steps[1:] = np.where(can_take, steps[1:], mean_steps)
        path = steps.cumsum(axis=0)
        home = np.abs(points - self.x[rows]).argmin(axis=0)  # where the model does know the row
        return np.asarray(path + (added - path)[home, rows])[np.argsort(order)]
