"""The best model with its preprocessing: what `model.json` holds."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from analysis.core.arrays import Array, Mask
from analysis.core.link import exponential
from analysis.features.carrying import Carried
from analysis.features.encoding import Category, Feature
from analysis.features.inputs import Inputs
from analysis.features.sample import Sample
from analysis.features.term_names import term_names
from analysis.models.estimates import Estimates
from analysis.models.formula import Formula
from analysis.models.intervals import Interval
from analysis.models.model import UNDER_THE_FLOOR, Beyond, Model
from analysis.models.unseen import StandIn, find_stand_ins
from analysis.models.usual import Usual
from analysis.reading.columns import Column
from analysis.reading.table import Table
from analysis.threads import side_by_side

FORMAT = 4
BLOCK_ROWS = 32_768  # priced at once: few enough to stay in the cache, enough to keep it busy


@dataclass(frozen=True, repr=False)
class Pricer:
    experiment: str
    target: Column
    columns: list[Column]  # how to read those that the model's features are made from
    model: Model
    interval: Interval | None
    # How a price is explained: which columns go together, and the item that it starts from.
    carried: Carried = field(default_factory=dict)
    usual: Usual = field(default_factory=dict)

    def __repr__(self) -> str:
        return (
            f"<Model {self.experiment!r} of {self.target.name!r}, from {len(self.columns)} columns>"
        )

    @classmethod
    def of(
        cls, experiment: str, model: Model, interval: Interval | None, taught: Sample, table: Table
    ) -> Pricer:
        features = [_trimmed(feature, model.formula) for feature in model.features]
        stand_ins = find_stand_ins(model.formula, features, taught)
        needed = {name for feature in features for name in feature.columns}
        columns = [column for column in table.columns if column.name in needed]
        model = replace(model, features=features, stand_ins=stand_ins)
        return cls(experiment, table.target, columns, model, interval)

    @property
    def formula(self) -> Formula:
        return self.model.formula

    def price(self, inputs: Inputs) -> Estimates:
        rows = len(inputs)
        if rows <= BLOCK_ROWS:
            predicted, beyond = self.model.assess(inputs)
            return self.with_limits(predicted, inputs, beyond)
        blocks = (inputs[at : at + BLOCK_ROWS] for at in range(0, rows, BLOCK_ROWS))
        prices, lower, upper = zip(
            *side_by_side(self.price, blocks, rows * len(self.columns)), strict=True
        )
        return Estimates(np.concatenate(prices), np.concatenate(lower), np.concatenate(upper))

    def with_limits(
        self, predicted: Array, inputs: Inputs, beyond: Beyond | None = None
    ) -> Estimates:
        if self.interval is None:
            unknown = np.full_like(predicted, np.nan)
            return Estimates(predicted, unknown, unknown)
        down, up = self.interval.reach(predicted, inputs)
        if unseen := self.model.unseen(inputs):
            down, up = self._allowing_for(unseen, predicted, down, up)
        least: Array | float | None = self.model.floor
        if beyond and len(beyond.rows):
            # Past the training range, errors grow and the trend itself is in doubt.
            distance = beyond.by_row(beyond.distance, len(predicted))
            doubt = beyond.by_row(beyond.doubt, len(predicted))
            stretch = 1 + np.minimum(distance, self.model.reach)
            down, up = down * stretch + doubt, up * stretch + doubt
            least = (
                None if least is None else np.where(distance > 0, UNDER_THE_FLOOR * least, least)
            )
        lower = predicted - down if least is None else np.maximum(predicted - down, least)
        return Estimates(predicted, np.minimum(lower, predicted), predicted + up)

    def _allowing_for(
        self, unseen: list[tuple[StandIn, Mask]], predicted: Array, down: Array, up: Array
    ) -> tuple[Array, Array]:
        """A row's own noise and the luck of its level are independent, so their squares add."""
        below = np.sum([stand_in.below * rows for stand_in, rows in unseen], axis=0)
        above = np.sum([stand_in.above * rows for stand_in, rows in unseen], axis=0)
        if self.formula.multiplies:
            below, above = predicted * (1 - exponential(-below)), predicted * np.expm1(above)
        return np.hypot(down, below), np.hypot(up, above)

    def to_json(self) -> dict[str, Any]:
        formula, features = self.formula, self.model.features
        names = term_names(formula.terms, features)
        return {
            "format": FORMAT,
            "experiment": self.experiment,
            "target": _column_json(self.target),
            "columns": list(map(_column_json, self.columns)),
            "features": list(map(asdict, features)),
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
            "floor": self.model.floor,
            "ceiling": self.model.ceiling,
            "reach": self.model.reach,
            "falls_back": self.model.falls_back,
            "stand_ins": list(map(asdict, self.model.stand_ins)),
            "carried": self.carried,
            "usual": self.usual,
            "interval": asdict(self.interval) if self.interval else None,
        }


def _trimmed(feature: Feature, formula: Formula) -> Feature:
    """Without the rare levels and the words that the formula makes no use of."""
    if not isinstance(feature, Category):
        return feature
    # The common levels always stay, as the interval may read them. With none, it is free text.
    kept = None if formula.uses_levels_of(feature.name) else max(len(feature.levels), 1)
    words = feature.words if "words" in formula.kinds_of(feature.name) else []
    return replace(feature, ranked=feature.ranked[:kept], words=words)


def _column_json(column: Column) -> dict[str, Any]:
    """How a column is read. What one file held is no part of that."""
    of_one_file = ("notes", "missing", "is_id")
    return {key: value for key, value in asdict(column).items() if key not in of_one_file}
