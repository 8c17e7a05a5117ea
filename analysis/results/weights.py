"""A formula's weights as a reader wants them: named, and largest effect first."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from analysis.core.arrays import Array, times
from analysis.core.spectrum import inverse_root
from analysis.features.dataset import Dataset
from analysis.features.term_names import term_name
from analysis.features.terms import is_switch
from analysis.models.model import Formula


@dataclass(frozen=True)
class Weight:
    name: str
    weight: float
    columns: tuple[str, ...]  # the one or two that the term is made from
    effect: float  # the standard deviation of all that those columns' terms add to a prediction
    found: bool  # by the search, rather than a column of the table
    switch: bool  # the term is either 0 or 1
    standard_error: float | None = None


def ranked_weights(formula: Formula, data: Dataset, errors: Array | None = None) -> list[Weight]:
    """Terms of the same columns stay together, since alone they can be large and yet cancel."""
    schema, sample = data.schema, data.train.at_most(100_000)
    groups = defaultdict(list)
    for j, term in enumerate(formula.terms):
        groups[tuple(sorted({factor.column for factor in term}))].append(j)

    def effect(members: list[int]) -> float:
        X = sample.design([formula.terms[j] for j in members])
        return float(times(X, formula.weights[members]).std())

    effects = {columns: effect(members) for columns, members in groups.items()}
    return [
        Weight(
            name=term_name(formula.terms[j], schema.features, schema.columns),
            weight=float(formula.weights[j]),
            columns=columns,
            effect=effects[columns],
            found=j >= len(schema.terms),
            switch=is_switch(formula.terms[j]),
            standard_error=None if errors is None else float(errors[j]),
        )
        for columns in sorted(groups, key=lambda columns: -effects[columns])
        for j in sorted(groups[columns], key=lambda j: -effect([j]))
    ]


def by_need(weights: list[Weight], data: Dataset) -> list[Weight]:
    """Least-squares weights, led by the columns whose loss would raise the error most.

    Size is no guide: columns that move together can have huge weights that cancel.
    """
    schema, root = data.schema, inverse_root(data.bowl)
    place = {
        term_name(term, schema.features, schema.columns): j for j, term in enumerate(schema.terms)
    }

    def need(group: list[Weight]) -> float:
        own, w = (
            root[:, [place[one.name] for one in group]],
            np.array([one.weight for one in group]),
        )
        return float(w @ np.linalg.lstsq(own.T @ own, w)[0])

    groups = [list(group) for _, group in groupby(weights, lambda one: one.columns)]
    ranked = sorted(groups, key=lambda group: -need(group))
    return [one for group in ranked for one in sorted(group, key=lambda one: -need([one]))]
