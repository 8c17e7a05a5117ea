"""Values so far from the rest that a plot which held them would show the rest as a stripe."""

import numpy as np

from analysis.core.arrays import Array, Mask

BULK = 0.05, 0.95  # the quantiles between which most values lie
FAR = 3  # in widths of the bulk; a value further out leaves it under a quarter of the axis


def is_far(values: Array) -> Mask:
    low, high = np.quantile(values, BULK, method="nearest")
    room = FAR * (high - low) or np.inf  # if most values are the same, the others are the story
    return np.asarray((values < low - room) | (values > high + room))
