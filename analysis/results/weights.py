"""A formula's weights as a reader wants them: named, and largest effect first."""

from collections import defaultdict
from dataclasses import dataclass

from analysis.core.arrays import Array, times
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
