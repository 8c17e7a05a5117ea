"""Find columns that reproduce the target, such as a unit price beside an area."""

import re
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array
from analysis.features.dataset import Dataset
from analysis.features.encoding import Quantity
from analysis.models.model import Formula

ROWS = 400
MOST_COLUMNS = 120
MOST_ADDENDS = 4
_MONEY = re.compile(r"price|cost|charge|amount|total|value|\bper\b|preis|prix|价|[$€£¥₹元]", re.I)


@dataclass(frozen=True)
class Leak:
    columns: list[str]
    relation: str  # "copy", "product", "ratio" or "sum"
    drop: str  # the one most likely to have been worked out from the target


def find_leak(data: Dataset, least_squares: Formula) -> Leak | None:
    sample = data.train.at_most(ROWS)
    quantities = [one.name for one in data.schema.features if isinstance(one, Quantity)]
    columns = {name: sample.inputs[name] for name in quantities}
    if len(sample) < 20 or data.schema.underdetermined:
        return None
    found = _copy(columns, sample.y) or _product(columns, sample.y) or _sum(data, least_squares)
    if found is None:
        return None
    names, relation = found
    units = {column.name: column.number.unit for column in data.schema.columns}
    drop = max(reversed(names), key=lambda name: len(_MONEY.findall(f"{name} {units[name]}")))
    return Leak(names, relation, drop)


def _copy(columns: dict[str, Array], y: Array) -> tuple[list[str], str] | None:
    """The target in other units, or its log or rank: anything that sorts as the target does."""

    def ranks(values: Array) -> Array:
        return np.searchsorted(np.sort(values), values).astype(float)

    for name, x in columns.items():
        if np.ptp(x) and np.ptp(y) and abs(np.corrcoef(ranks(x), ranks(y))[0, 1]) > 0.9999:
            return [name], "copy"
    return None


def _product(columns: dict[str, Array], y: Array) -> tuple[list[str], str] | None:
    """log(y) = log(a) +- log(b) + a constant, to within rounding, in four rows out of five."""
    names = [name for name, x in columns.items() if np.mean(x > 0) > 0.9][:MOST_COLUMNS]
    if len(names) < 2 or np.mean(y > 0) < 0.9:
        return None
    logs = np.log(np.maximum([columns[name][y > 0] for name in names], 1e-300))
    target = np.log(y[y > 0])
    tolerance = min(0.01, 0.02 * np.quantile(np.abs(target - np.median(target)), 0.8))
    for first, name in enumerate(names):
        for sign, relation in ((1, "product"), (-1, "ratio")):
            gaps = target - logs[first] - sign * logs
            gaps -= np.median(gaps, axis=1, keepdims=True)
            close = np.mean(np.abs(gaps) < tolerance, axis=1)
            if close.max() >= 0.8:
                return list(dict.fromkeys([name, names[int(close.argmax())]])), relation
    return None


def _sum(data: Dataset, formula: Formula) -> tuple[list[str], str] | None:
    """A few columns whose weighted sum is the target, such as a net price and its tax."""
    bowl = data.bowl
    loss = bowl.loss(np.append(formula.weights, formula.intercept))
    matters = np.abs(formula.weights) * bowl.spread > 1e-3 * np.sqrt(bowl.y_variance)
    terms = (term for term, used in zip(formula.terms, matters, strict=True) if used)
    names = list(dict.fromkeys(term[0].column for term in terms))
    exact = 2 * loss < 1e-6 * bowl.y_variance and len(data.train) > len(formula.terms) + 10
    return (names, "sum") if exact and 0 < len(names) <= MOST_ADDENDS else None
