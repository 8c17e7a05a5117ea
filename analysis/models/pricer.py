"""The best model with its preprocessing: what `model.json` holds."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from analysis.core.arrays import Array
from analysis.features.encoding import Category, Feature
from analysis.features.term_names import term_names
from analysis.features.terms import Inputs
from analysis.models.intervals import Interval
from analysis.models.model import Formula, Guards
from analysis.reading.columns import Column

FORMAT = 2


@dataclass(frozen=True, repr=False)
class Pricer:
    experiment: str
    target: Column
    columns: list[Column]  # how to read each of the guards' features
    formula: Formula
    guards: Guards
    interval: Interval | None

    def __repr__(self) -> str:
        return (
            f"<Model {self.experiment!r} of {self.target.name!r}, from {len(self.columns)} columns>"
        )

    def price(self, inputs: Inputs) -> tuple[Array, Array, Array]:
        """Predictions, and their lower and upper limits: NaN if there is no interval."""
        predicted, beyond = self.guards.assess(self.formula, inputs)
        if self.interval is None:
            return predicted, np.full_like(predicted, np.nan), np.full_like(predicted, np.nan)
        down, up = self.interval.reach(predicted, inputs)
        rows, floor = len(predicted), self.guards.floor
        # Past the training range, errors grow and the trend itself is in doubt.
        distance = beyond.by_row(beyond.distance, rows)
        stretch, doubt = (
            1 + np.minimum(distance, self.guards.reach),
            beyond.by_row(beyond.doubt, rows),
        )
        least = None if floor is None else np.where(distance > 0, floor / 10, floor)
        lower = np.clip(predicted - down * stretch - doubt, least, np.inf)
        return predicted, lower, predicted + up * stretch + doubt

    def trimmed(self) -> "Pricer":
        """Without the levels and words that its formula makes no use of."""
        used: set[tuple[str, str]] = {
            (axis.column, axis.kind) for part in self.formula.parts for axis in part.axes
        }
        used |= {(one.column, one.shape) for term in self.formula.terms for one in term}

        def trim(feature: Feature) -> Feature:
            if not isinstance(feature, Category):
                return feature
            ranked = feature.ranked if (feature.name, "rank") in used else []
            words = feature.words if (feature.name, "words") in used else []
            return replace(feature, ranked=ranked, words=words)

        return replace(
            self, guards=replace(self.guards, features=list(map(trim, self.guards.features)))
        )

    def to_json(self) -> dict[str, Any]:
        formula, features = self.formula, self.guards.features
        names = term_names(formula.terms, features)
        return {
            "format": FORMAT,
            "experiment": self.experiment,
            "target": _column_json(self.target),
            "columns": list(map(_column_json, self.columns)),
            "features": [vars(feature) for feature in features],
            "link": formula.link,
            "transform": asdict(formula.transform),
            "intercept": formula.intercept,
            "terms": [
                {
                    "name": name,
                    "weight": float(weight),
                    "factors": list(map(asdict, term)),
                }
                for name, term, weight in zip(names, formula.terms, formula.weights, strict=True)
            ],
            "parts": [
                {"axes": list(map(asdict, part.axes)), "weights": part.weights}
                for part in formula.parts
            ],
            "floor": self.guards.floor,
            "ceiling": self.guards.ceiling,
            "reach": self.guards.reach,
            "interval": asdict(self.interval) if self.interval else None,
        }


def _column_json(column: Column) -> dict[str, Any]:
    """How a column is read. What one file held is no part of that."""
    return {key: value for key, value in asdict(column).items() if key not in ("missing", "is_id")}
