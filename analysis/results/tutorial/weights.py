"""A formula's weights as a reader wants them: named, and largest effect first."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from analysis.core.arrays import Array
from analysis.core.spectrum import inverse_root
from analysis.features.dataset import Dataset
from analysis.features.term_names import part_name, term_names
from analysis.features.terms import Design, is_switch
from analysis.models.attempt import Predictor
from analysis.models.model import Model

MOST_ROWS = 5000  # plenty to measure how much each weight adds


@dataclass(frozen=True)
class Weight:
    name: str
    weight: float  # of a table, which has many, the standard deviation of what it adds
    columns: tuple[str, ...]  # the one or two that it is made from
    effect: float  # the standard deviation of all that those columns add to the weighted sum
    found: bool  # by the search, rather than a column of the table
    switch: bool  # the term is either 0 or 1
    standard_error: float | None = None
    table: bool = False  # a curve, a grid, or a set of levels or words


def ranked_weights(model: Predictor, data: Dataset, errors: Array | None = None) -> list[Weight]:
    """Those of the same columns stay together, since alone they can be large and yet cancel."""
    schema, sample = data.schema, data.train.at_most(MOST_ROWS)
    formula = model.formula if isinstance(model, Model) else model
    inputs = model.hold(sample.inputs) if isinstance(model, Model) else sample.inputs
    X, own = Design(formula.terms, inputs)[:], set(schema.terms)
    added: dict[Weight, Array] = defaultdict(lambda: np.zeros(len(sample)))
    names = term_names(formula.terms, schema.features)
    for j, (name, term) in enumerate(zip(names, formula.terms, strict=True)):
        columns = {one.column for one in term}
        error = None if errors is None else float(errors[j])
        weight = Weight(
            name,
            float(formula.weights[j]),
            tuple(sorted(columns)),
            0,
            term not in own,
            is_switch(term),
            error,
        )
        added[weight] += formula.weights[j] * X[:, j]
    for part in formula.parts:  # a smooth and a rough table of the same columns count as one
        found = len(part.axes) > 1 or part.axes[0].kind != "rank"
        added[
            Weight(part_name(part), 0, tuple(sorted(part.columns)), 0, found, False, table=True)
        ] += part(inputs)

    totals: dict[tuple[str, ...], Array] = defaultdict(lambda: np.zeros(len(sample)))
    for one, values in added.items():
        totals[one.columns] += values
    effects = {columns: float(values.std()) for columns, values in totals.items()}
    sizes = {one: float(values.std()) for one, values in added.items()}
    return [
        replace(one, effect=effects[one.columns], weight=sizes[one] if one.table else one.weight)
        for one in sorted(added, key=lambda one: (-effects[one.columns], one.columns, -sizes[one]))
    ]


def by_need(weights: list[Weight], data: Dataset) -> list[Weight]:
    """Least-squares weights, led by the columns whose loss would raise the error most.

    Size is no guide: columns that move together can have huge weights that cancel.
    """
    schema, root = data.schema, inverse_root(data.bowl)
    place = {name: j for j, name in enumerate(term_names(schema.terms, schema.features))}

    def need(group: list[Weight]) -> float:
        own, w = (
            root[:, [place[one.name] for one in group]],
            np.array([one.weight for one in group]),
        )
        return float(w @ np.linalg.lstsq(own.T @ own, w)[0])

    groups = [list(group) for _, group in groupby(weights, lambda one: one.columns)]
    ranked = sorted(groups, key=lambda group: -need(group))
    return [one for group in ranked for one in sorted(group, key=lambda one: -need([one]))]
