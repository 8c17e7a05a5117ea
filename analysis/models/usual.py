"""Make up a usual item of typical price, from which every other price is explained."""

from typing import TypeAlias

import numpy as np

from analysis.features.carrying import Carried
from analysis.features.encoding import Category, Feature, Quantity
from analysis.features.sample import Sample
from analysis.features.terms import Inputs, input_key, of_columns, take
from analysis.models.model import Formula, Guards

# For a number, its value; for a category, its code and its rank. Other columns are at their middle.
Usual: TypeAlias = dict[str, list[float]]

TYPICAL = 0.05  # of the median, or of the prices' middle half; this near, a price is typical
MOST_ROWS, MOST_DRIVERS, MOST_LEVELS = 5000, 100, 30  # to try, which bounds the time
MOST_CHANGES = 3  # with more, the item would no longer be usual
DECILES = np.arange(1, 10) / 10


def usual_inputs(features: list[Feature], usual: Usual) -> Inputs:
    inputs: Inputs = {}
    for feature in features:
        inputs |= feature.usual()
        for key, value in zip(_keys(feature), usual.get(feature.name, []), strict=False):
            if key in inputs:
                inputs[key] = np.array(
                    [value], dtype=float if isinstance(feature, Quantity) else int
                )
    return inputs


def _keys(feature: Feature) -> list[str]:
    return [feature.name, input_key(feature.name, "rank")]


def find_usual(formula: Formula, guards: Guards, carried: Carried, taught: Sample) -> Usual:
    """Medians and commonest levels can add up to a dear item. If so, change what helps most."""
    sample = taught.at_most(MOST_ROWS)
    inputs, features = guards.hold(sample.inputs), {one.name: one for one in guards.features}
    options = {
        leader: _options([features[name] for name in (leader, *others)], inputs)
        for leader, others in sorted(carried.items())
        if formula.about(leader, *others).columns
    }
    usual = {name: value for own in options.values() for name, value in own[0].items()}
    low, median, high = np.quantile(taught.y, [0.25, 0.5, 0.75])
    changes = [{}, *(change for own in list(options.values())[:MOST_DRIVERS] for change in own)]
    of_numbers = np.array(
        [all(isinstance(features[name], Quantity) for name in one) for one in changes]
    )
    for _ in range(MOST_CHANGES):
        rows = take(usual_inputs(guards.features, usual), np.zeros(len(changes), dtype=np.intp))
        for at, change in enumerate(changes):
            for key, value in usual_inputs([features[name] for name in change], change).items():
                rows[key][at] = value[0]
        misses = np.abs(guards.bound(formula, formula(rows)) - median)
        if misses[0] <= TYPICAL * max(high - low, abs(median)):
            break
        # Levels are best compared with the commonest, so a number is changed if it halves the miss.
        by_number = of_numbers & (misses < misses[0] / 2)
        usual |= changes[int(np.where(by_number | ~by_number.any(), misses, np.inf).argmin())]
    return usual


def _options(columns: list[Feature], inputs: Inputs) -> list[Usual]:
    """What a driver can be set to, its most usual first. Carried columns go with it."""
    leader, inputs = columns[0], of_columns(inputs, [one.name for one in columns])
    if isinstance(leader, Category) and leader.ranked:
        ranks = inputs[input_key(leader.name, "rank")]
        kinds = [ranks == rank for rank in np.unique(ranks)[:MOST_LEVELS]]
        return [{one.name: _middle(one, take(inputs, rows)) for one in columns} for rows in kinds]
    if isinstance(leader, Quantity) and not leader.is_date and len(columns) == 1:
        values = np.quantile(inputs[leader.name], DECILES, method="nearest")
        return [{}, *({leader.name: [float(value)]} for value in np.unique(values))]
    return [{}]


def _middle(feature: Feature, inputs: Inputs) -> list[float]:
    if isinstance(feature, Quantity):
        return [float(np.median(inputs[feature.name]))]
    keys = [key for key in _keys(feature) if key in inputs]
    row = np.argmax(inputs[keys[-1]] == np.bincount(inputs[keys[-1]]).argmax())
    return [float(inputs[key][row]) for key in keys]
