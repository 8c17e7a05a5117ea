"""A trained model, with the guards that make it safe on new rows."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array, times
from analysis.core.link import LINKS, Link
from analysis.core.transform import Transform
from analysis.features.encoding import Feature, hold
from analysis.features.terms import Design, Inputs, Term


@dataclass(frozen=True)
class Formula:
    """intercept + sum(weight * term), in the table's own units, and the way on to a price."""

    terms: list[Term]
    weights: Array
    intercept: float
    transform: Transform
    link: Link = "identity"

    @property
    def multiplies(self) -> bool:
        """Whether each term is a percentage of the price, and not an amount."""
        return self.transform.log or self.link == "log"

    def weighted_sum(self, inputs: Inputs) -> Array:
        rows = len(next(iter(inputs.values())))
        return times(Design(self.terms, inputs, rows), self.weights) + self.intercept

    def __call__(self, inputs: Inputs) -> Array:
        return self.transform.back(LINKS[self.link](self.weighted_sum(inputs)))


@dataclass(frozen=True)
class Guards:
    """What the textbook experiments lack: bounds on the inputs and on the prediction."""

    features: list[Feature]
    floor: float | None  # the lowest training price, if none is negative
    ceiling: float  # the highest; it binds only a log model, whose errors grow exponentially

    @classmethod
    def of(cls, features: list[Feature], y: Array) -> "Guards":
        return cls(features, float(y.min()) if y.min() >= 0 else None, float(y.max()))

    def predict(self, formula: Formula, inputs: Inputs) -> Array:
        prices = formula(hold(self.features, inputs))
        return np.clip(prices, self.floor, self.ceiling if formula.multiplies else np.inf)


@dataclass(frozen=True)
class Model:
    """A predictor. It has its guards, or lacks them, wherever it is scored."""

    formula: Formula
    guards: Guards | None = None

    def __call__(self, inputs: Inputs) -> Array:
        return self.guards.predict(self.formula, inputs) if self.guards else self.formula(inputs)
