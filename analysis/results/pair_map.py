"""A map of what the leading pair of columns adds to the price, wherever there are rows."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.features.encoding import Category, Feature, hold
from analysis.features.sample import Sample
from analysis.features.terms import Inputs
from analysis.models.explain import interactions, pieces
from analysis.models.model import Formula
from analysis.models.pricer import Pricer

MOST_LEVELS = 8
SLIGHT = 0.02  # of the spread of the whole weighted sum
TWINS = 0.85  # a correlation past which the model cannot well tell two columns apart


@dataclass(frozen=True)
class Side:
    column: str
    edges: Array  # of its cells
    labels: list[str]  # none for a number
    is_date: bool = False


@dataclass(frozen=True)
class PairMap:
    across: Side
    up: Side
    added: Array  # (up, across), against the average row; NaN where there is no row
    spread: float  # of what the pair adds, over the middle four fifths of the rows
    # As with latitude and longitude, to change one alone would describe rows that do not exist.
    inseparable: bool

    @property
    def columns(self) -> list[str]:
        return [self.across.column, self.up.column]


def leading_pairs(
    formula: Formula, features: list[Feature], train: Sample
) -> list[tuple[str, ...]]:
    """Those whose dependence on each other moves the usual row, and not just a few odd ones."""
    inputs = hold(features, train.at_most(2000).inputs)
    least = SLIGHT * formula.weighted_sum(inputs).std()
    return [pair for pair, size in interactions(formula, features, inputs).items() if size > least]


def find_map(pricer: Pricer, train: Sample, pair: tuple[str, ...]) -> PairMap:
    inputs, own = hold(pricer.guards.features, train.at_most(20_000).inputs), pieces(pricer.formula)
    mapped = (own[columns] for columns in (pair, pair[:1], pair[1:]) if columns in own)
    added = np.sum([piece.weighted_sum(inputs) for piece in mapped], axis=0)
    features = [one for one in pricer.guards.features if one.name in pair]
    features.sort(key=lambda one: (isinstance(one, Category), "lat" in one.name.lower()))
    cells = int(np.clip(np.sqrt(len(added)) / 3, 6, 40))
    (across, x), (up, y) = (_side(feature, inputs, cells) for feature in features)
    shape, shown = (len(up.edges) - 1, len(across.edges) - 1), (x >= 0) & (y >= 0)
    cell, size = (y * shape[1] + x)[shown], shape[0] * shape[1]
    rows = np.bincount(cell, minlength=size)
    means = np.bincount(cell, (added - added.mean())[shown], size) / np.where(rows, rows, np.nan)
    low, high = np.quantile(added, [0.1, 0.9])
    numbers = [inputs[one.name] for one in features if not isinstance(one, Category)]
    inseparable = len(numbers) == 2 and bool(abs(np.corrcoef(numbers)[0, 1]) > TWINS)
    return PairMap(across, up, means.reshape(shape), float(high - low), inseparable)


def _side(feature: Feature, inputs: Inputs, cells: int) -> tuple[Side, Indices]:
    """A side of the map, and each row's cell along it, or -1."""
    x = inputs[feature.name]
    if isinstance(feature, Category):
        common = np.argsort(-np.bincount(x), kind="stable")[: min(MOST_LEVELS, len(np.unique(x)))]
        place = np.full(len(feature.labels), -1)
        place[common] = np.arange(len(common))
        labels = [feature.labels[at] for at in common]
        return Side(feature.name, np.arange(len(common) + 1) - 0.5, labels), place[x]
    values = np.unique(x)
    if len(values) <= cells:  # a cell round each value
        middles = (values[1:] + values[:-1]) / 2
        edges = np.r_[2 * values[0] - middles[0], middles, 2 * values[-1] - middles[-1]]
    else:
        low, high = np.quantile(x, [0.002, 0.998])
        low, high = (low, high) if low < high else (values[0], values[-1])
        edges = np.linspace(low, high, cells + 1)
        if (values % 1 == 0).all():  # or a cell could fall between two whole numbers
            edges = np.unique(np.r_[low - 1, edges[1:].round()]) + 0.5
    place = np.searchsorted(edges, x, "right") - 1
    place[place == len(edges) - 1] = -1
    return Side(feature.name, edges, [], feature.is_date), place
