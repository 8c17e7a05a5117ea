"""What a model does with a level that it never saw: take it for a typical one, and be unsure."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Mask
from analysis.features.encoding import Category
from analysis.features.terms import Inputs, input_key


@dataclass(frozen=True)
class StandIn:
    """The level of one column whose effect is the median, and how far the others' lie from it."""

    column: str
    rank: int
    code: int
    below: float  # in the units of the weighted sum, as is `above`
    above: float

    def rows(self, feature: Category, inputs: Inputs) -> Mask:
        """Those whose level was never seen."""
        return np.asarray(inputs[input_key(self.column, "rank")] == len(feature.ranked))

    def put_in(self, rows: Mask, inputs: Inputs) -> Inputs:
        codes = {self.column: self.code, input_key(self.column, "rank"): self.rank}
        return {key: np.where(rows, code, inputs[key]) for key, code in codes.items()}
