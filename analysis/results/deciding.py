"""Test rows that decide a score alone, and every score without them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array
from analysis.core.scores import Scores, score
from analysis.features.sample import Sample

MOST_ITEMS = 3  # for one model
FEWEST_ITEMS = 20  # among fewer, one often is most of the error


@dataclass(frozen=True)
class Deciding:
    by_model: dict[str, list[int]]  # the rows, each of which outweighs all the ordinary ones
    without: dict[tuple[int, ...], dict[str, Scores]]  # each model's scores without some of them

    def rows(self, *models: str) -> tuple[int, ...]:
        return tuple(sorted({row for model in models for row in self.by_model.get(model, [])}))

    def scores(self, *models: str) -> dict[str, Scores]:
        """Without the rows that decide either of these models' scores."""
        return self.without[self.rows(*models)]


def find_deciding(test: Sample, predictions: Mapping[str, Array]) -> Deciding | None:
    by_model = {}
    _, item = np.unique(test.places, return_inverse=True)  # an item's rows count as one
    for name, predicted in predictions.items() if item.max() + 1 >= FEWEST_ITEMS else ():
        squares = np.bincount(item, np.minimum(np.abs(predicted - test.y), 1e140) ** 2)
        worst = np.argpartition(-squares, range(MOST_ITEMS))[:MOST_ITEMS]
        for count in range(MOST_ITEMS, 0, -1):
            rest = np.delete(squares, worst[:count]).sum()
            if squares[worst[count - 1]] > max(rest, 1e-9 * test.y.var()):
                by_model[name] = test.rows[np.isin(item, worst[:count])].tolist()
                break
    found = Deciding(by_model, {})
    for rows in {found.rows(first, second) for first in by_model for second in by_model}:
        kept = ~np.isin(test.rows, rows)
        found.without[rows] = {
            name: score(test.y[kept], own[kept]) for name, own in predictions.items()
        }
    return found if by_model else None
