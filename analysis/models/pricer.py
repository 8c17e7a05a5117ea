"""The best model with its preprocessing: what `model.json` holds."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from analysis.core.arrays import Array, Mask
from analysis.core.link import exponential
from analysis.features.carrying import Carried
from analysis.features.encoding import Category, Feature
from analysis.features.sample import Sample
from analysis.features.term_names import term_names
from analysis.features.terms import Inputs, input_key, take
from analysis.models.intervals import Interval
from analysis.models.model import UNDER_THE_FLOOR, Beyond, Formula, Guards, Model
from analysis.models.unseen import StandIn
from analysis.models.usual import Usual, usual_inputs
from analysis.reading.columns import Column
from analysis.reading.table import Table

FORMAT = 3
BLOCK_ROWS = 32_768  # priced at once: few enough to stay in the cache, enough to keep it busy
STAND_IN_ROWS = 50_000  # enough to meet all the levels that matter
UNSEEN_RANGE = 0.05, 0.95  # of the known levels' effects, which an unseen level's range spans


@dataclass(frozen=True, repr=False)
class Pricer:
    experiment: str
    target: Column
    columns: list[Column]  # how to read those that the guards' features are made from
    formula: Formula
    guards: Guards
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
    ) -> "Pricer":
        formula, guards = model.formula, model.guards
        assert guards is not None
        features = [_trimmed(feature, formula) for feature in guards.features]
        ranked = [one for one in features if isinstance(one, Category) and one.ranked]
        some = taught.at_most(STAND_IN_ROWS)
        stand_ins = [_stand_in(one, formula, guards, some) for one in ranked]
        needed = {name for feature in features for name in feature.columns}
        columns = [column for column in table.columns if column.name in needed]
        guards = replace(guards, features=features, stand_ins=stand_ins)
        return cls(experiment, table.target, columns, formula, guards, interval)

    def price(self, inputs: Inputs) -> tuple[Array, Array, Array]:
        """Predictions, and their lower and upper limits: NaN if there is no interval."""
        rows = len(next(iter(inputs.values())))
        if rows <= BLOCK_ROWS:
            predicted, beyond = self.guards.assess(self.formula, inputs)
            return predicted, *self.limits(predicted, inputs, beyond)
        blocks = (take(inputs, slice(at, at + BLOCK_ROWS)) for at in range(0, rows, BLOCK_ROWS))
        with ThreadPoolExecutor(os.cpu_count()) as cores:  # numpy lets threads run side by side
            prices, lower, upper = zip(*cores.map(self.price, blocks), strict=True)
        return np.concatenate(prices), np.concatenate(lower), np.concatenate(upper)

    def limits(
        self, predicted: Array, inputs: Inputs, beyond: Beyond | None = None
    ) -> tuple[Array, Array]:
        if self.interval is None:
            return np.full_like(predicted, np.nan), np.full_like(predicted, np.nan)
        down, up = self.interval.reach(predicted, inputs)
        if unseen := self.guards.unseen(inputs):
            down, up = self._allowing_for(unseen, predicted, down, up)
        least: Array | float | None = self.guards.floor
        if beyond and len(beyond.rows):
            # Past the training range, errors grow and the trend itself is in doubt.
            distance = beyond.by_row(beyond.distance, len(predicted))
            doubt = beyond.by_row(beyond.doubt, len(predicted))
            stretch = 1 + np.minimum(distance, self.guards.reach)
            down, up = down * stretch + doubt, up * stretch + doubt
            least = (
                None if least is None else np.where(distance > 0, UNDER_THE_FLOOR * least, least)
            )
        lower = predicted - down if least is None else np.maximum(predicted - down, least)
        return np.minimum(lower, predicted), predicted + up

    def _allowing_for(
        self, unseen: list[tuple[StandIn, Mask]], predicted: Array, down: Array, up: Array
    ) -> tuple[Array, Array]:
        """A row's own noise and the luck of its level are independent, so their squares add."""
        below = np.sum([one.below * rows for one, rows in unseen], axis=0)
        above = np.sum([one.above * rows for one, rows in unseen], axis=0)
        if self.formula.multiplies:
            below, above = predicted * (1 - exponential(-below)), predicted * np.expm1(above)
        return np.hypot(down, below), np.hypot(up, above)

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
            "falls_back": self.guards.falls_back,
            "stand_ins": list(map(asdict, self.guards.stand_ins)),
            "carried": self.carried,
            "usual": self.usual,
            "interval": asdict(self.interval) if self.interval else None,
        }


def _trimmed(feature: Feature, formula: Formula) -> Feature:
    """Without the levels and words that the formula makes no use of."""
    if not isinstance(feature, Category):
        return feature
    own = formula.about(feature.name)
    kinds = {one.shape for term in own.terms for one in term if one.column == feature.name}
    kinds |= {axis.kind for part in own.parts for axis in part.axes if axis.column == feature.name}
    ranked = feature.ranked if kinds & {"level", "rank"} else []
    return replace(feature, ranked=ranked, words=feature.words if "words" in kinds else [])


def _stand_in(feature: Category, formula: Formula, guards: Guards, some: Sample) -> StandIn:
    """Each level is tried on a row that is usual in every other way."""
    key = input_key(feature.name, "rank")
    ranks, first = np.unique(some.inputs[key], return_index=True)
    known = ranks < len(feature.ranked)
    ranks, codes = ranks[known], some.inputs[feature.name][first[known]]
    usual = usual_inputs(guards.features, {})
    rows = take(usual, np.zeros(len(ranks), dtype=np.intp)) | {key: ranks, feature.name: codes}
    effects = formula.about(feature.name).weighted_sum(rows)
    # Of the two middle levels of an even number, the commoner.
    middle = np.argsort(effects, kind="stable")[[(len(ranks) - 1) // 2, len(ranks) // 2]].min()
    low = np.quantile(effects, UNSEEN_RANGE[0], method="lower")
    high = np.quantile(effects, UNSEEN_RANGE[1], method="higher")
    below, above = float(effects[middle] - low), float(high - effects[middle])
    return StandIn(feature.name, int(ranks[middle]), int(codes[middle]), below, above)


def _column_json(column: Column) -> dict[str, Any]:
    """How a column is read. What one file held is no part of that."""
    return {key: value for key, value in asdict(column).items() if key not in ("missing", "is_id")}
