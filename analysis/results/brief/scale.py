"""The scale on which a model's effects add up: the price itself, or its log."""

import numpy as np

from analysis.core.arrays import Array
from analysis.models.formula import Formula
from analysis.models.shaping.shaped import ZERO_AS_SHARE_OF_MEAN


def gaps(formula: Formula, actual: Array, prices: Array) -> Array:
    """How far each actual price is above its prediction, on the model's scale."""
    if not formula.multiplies:
        return actual - prices
    shift = (
        0 if min(actual.min(), prices.min()) > 0 else ZERO_AS_SHARE_OF_MEAN * (actual.mean() or 1)
    )
    return np.asarray(np.log((actual + shift) / (np.maximum(prices, 0) + shift)))
