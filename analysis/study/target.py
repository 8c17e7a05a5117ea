"""The shape of the target, over all usable rows."""

import hashlib

import numpy as np

from analysis.core.arrays import Array
from analysis.core.scores import skewness
from analysis.features.sample import spread_over

PLOTTED_ROWS = 20_000  # plenty for a histogram
SKEWED = 0.5  # the usual rule of thumb for a skewness worth noticing
# Recognises Lantz's charges under any file name, so that only they are credited to him.
_LANTZ = "ec82aded3ad6cac56844b33d8e0b92bf49f5bfa4be2fc8fd59acf87914218926"


class Target:
    def __init__(self, y: Array) -> None:
        ranked = np.sort(y)
        self.sample = ranked[spread_over(len(y), PLOTTED_ROWS)]  # to plot
        self.is_lantz = hashlib.sha256(ranked.data).hexdigest() == _LANTZ
        self.mean, self.median = float(y.mean()), float(np.median(ranked))
        self.skew = skewness(y)
        # The side of its long tail.
        self.lean = "right" if self.skew > SKEWED else "left" if self.skew < -SKEWED else "none"
        self.negatives = int((y < 0).sum())
        self.has_log = self.negatives == 0
        self.log_skew = skewness(np.log1p(y)) if self.has_log else None
        self.log_evens_it_out = self.log_skew is not None and abs(self.log_skew) < abs(self.skew)
