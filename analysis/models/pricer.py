"""The best model with its preprocessing: what `model.json` holds."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from analysis.core.arrays import Array
from analysis.core.transform import Transform
from analysis.features.term_names import term_name
from analysis.features.terms import Inputs
from analysis.models.intervals import Interval
from analysis.models.model import Formula, Guards
from analysis.reading.columns import Column

FORMAT = 1


@dataclass(frozen=True)
class Pricer:
    experiment: str
    target: Column
    columns: list[Column]  # how to read each of the guards' features
    formula: Formula
    guards: Guards
    interval: Interval | None

    def price(self, inputs: Inputs) -> tuple[Array, Array, Array]:
        """Predictions, and their lower and upper limits: NaN if there is no interval."""
        predicted = self.guards.predict(self.formula, inputs)
        if self.interval is None:
            return predicted, np.full_like(predicted, np.nan), np.full_like(predicted, np.nan)
        return predicted, *self.interval.around(predicted, self.guards.floor)

    def to_json(self) -> dict[str, Any]:
        formula, features = self.formula, self.guards.features
        return {
            "format": FORMAT,
            "experiment": self.experiment,
            "target": _column_json(self.target),
            "columns": list(map(_column_json, self.columns)),
            "features": list(map(asdict, features)),
            "link": asdict(Transform(True, 0.0) if formula.link == "log" else formula.transform),
            "intercept": formula.intercept,
            "terms": [
                {
                    "name": term_name(term, features, self.columns),
                    "weight": float(weight),
                    "factors": list(map(asdict, term)),
                }
                for term, weight in zip(formula.terms, formula.weights, strict=True)
            ],
            "floor": self.guards.floor,
            "ceiling": self.guards.ceiling,
            "interval": asdict(self.interval) if self.interval else None,
        }


def _column_json(column: Column) -> dict[str, Any]:
    """How a column is read. Counts of what one file held are no part of that."""
    return {key: value for key, value in asdict(column).items() if key not in ("missing", "is_id")}
