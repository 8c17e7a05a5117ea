"""The shape of the target, over all usable rows."""

import hashlib
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array
from analysis.core.scores import skewness
from analysis.features.sample import spread_over

PLOTTED_ROWS = 20_000  # plenty for a histogram
SKEWED = 0.5  # the usual rule of thumb for a skewness worth noticing
# Recognises Lantz's charges under any file name, so that only they are credited to him.
_LANTZ = "ec82aded3ad6cac56844b33d8e0b92bf49f5bfa4be2fc8fd59acf87914218926"


@dataclass(frozen=True)
class Target:
    sample: Array  # to plot
    mean: float
    median: float
    skew: float
    log_skew: float | None
    negatives: int
    is_lantz: bool

    @property
    def has_log(self) -> bool:
        return self.log_skew is not None

    @property
    def log_evens_it_out(self) -> bool:
        return self.log_skew is not None and abs(self.log_skew) < abs(self.skew)

    @property
    def lean(self) -> str:
        """The side of its long tail."""
        return "right" if self.skew > SKEWED else "left" if self.skew < -SKEWED else "none"

    @classmethod
    def of(cls, y: Array) -> "Target":
        ranked = np.sort(y)
        return cls(
            sample=ranked[spread_over(len(y), PLOTTED_ROWS)],
            mean=float(y.mean()),
            median=float(np.median(ranked)),
            skew=skewness(y),
            log_skew=skewness(np.log1p(y)) if ranked[0] >= 0 else None,
            negatives=int((y < 0).sum()),
            is_lantz=hashlib.sha256(ranked.data).hexdigest() == _LANTZ,
        )
