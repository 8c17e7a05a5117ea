"""Some rows' predicted prices, each with its range."""

from typing import NamedTuple

import numpy as np

from analysis.core.arrays import Array, Indices, Mask

NARROWEST = 0.01  # of the mean width. A narrower range would make any error look huge


class Estimates(NamedTuple):
    prices: Array
    lower: Array  # NaN if the model has no interval, as is `upper`
    upper: Array

    def take(self, rows: Indices | Mask) -> Estimates:
        return Estimates(*(values[rows] for values in self))

    def missed(self, y: Array) -> Mask:
        """Which prices lie outside their range."""
        return (y < self.lower) | (y > self.upper)

    def coverage(self, y: Array) -> float | None:
        """The share of prices that lie in their range. None if there are no ranges."""
        return None if np.isnan(self.lower).all() else float(np.mean(~self.missed(y)))

    def errors_in_widths(self, y: Array) -> Array:
        """Each error over the width of its range, so that dear rows and cheap ones compare."""
        widths = np.nan_to_num(self.upper - self.lower)
        return np.asarray((self.prices - y) / np.maximum(widths, NARROWEST * widths.mean() or 1.0))
