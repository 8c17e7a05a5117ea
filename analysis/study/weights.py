"""A formula's weights as a reader wants them: named, and largest effect first."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from analysis.core.arrays import Array
from analysis.features.dataset import Dataset
from analysis.features.term_names import part_name, term_names
from analysis.features.terms import Design, is_switch
from analysis.models.attempt import Predictor
from analysis.models.model import Model

EFFECT_ROWS = 5000  # plenty to measure how much each weight adds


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
    schema, sample = data.schema, data.train.at_most(EFFECT_ROWS)
    formula = model.formula if isinstance(model, Model) else model
    inputs = model.hold(sample.inputs) if isinstance(model, Model) else sample.inputs
    X, table_terms = Design(formula.terms, inputs)[:], set(schema.terms)
    added: dict[Weight, Array] = defaultdict(lambda: np.zeros(len(sample)))
    names = term_names(formula.terms, schema.features)
    for j, (name, term) in enumerate(zip(names, formula.terms, strict=True)):
        weight = Weight(
            name,
            weight=float(formula.weights[j]),
            columns=tuple(sorted({factor.column for factor in term})),
            effect=0,
            found=term not in table_terms,
            switch=is_switch(term),
            standard_error=None if errors is None else float(errors[j]),
        )
        added[weight] += formula.weights[j] * X[:, j]
    for part in formula.parts:  # a smooth and a rough table of the same columns count as one
        weight = Weight(
            part_name(part),
            weight=0,
            columns=tuple(sorted(part.columns)),
            effect=0,
            found=[axis.kind for axis in part.axes] != ["rank"],
            switch=False,
            table=True,
        )
        added[weight] += part(inputs)

    totals: dict[tuple[str, ...], Array] = defaultdict(lambda: np.zeros(len(sample)))
    for weight, values in added.items():
        totals[weight.columns] += values
    effects = {columns: float(values.std()) for columns, values in totals.items()}
    sizes = {weight: float(values.std()) for weight, values in added.items()}
    return [
        replace(
            weight,
            effect=effects[weight.columns],
            weight=sizes[weight] if weight.table else weight.weight,
        )
        for weight in sorted(
            added, key=lambda weight: (-effects[weight.columns], weight.columns, -sizes[weight])
        )
    ]


def by_column(weights: list[Weight], ranking: list[str]) -> list[Weight]:
    """In the order of the columns' ranking.

    Size is no guide to least-squares weights: columns that move together can have huge ones that
    cancel.
    """
    place = {name: at for at, name in enumerate(ranking)}
    return sorted(weights, key=lambda weight: place.get(weight.columns[0], len(place)))
