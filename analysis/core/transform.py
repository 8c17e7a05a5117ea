"""A change to the target before training, and the way back. link.py changes the prediction."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array


@dataclass(frozen=True)
class Transform:
    """The target as it is, or log(target + shift); the shift is 1, as in log1p, or 0."""

    log: bool = False
    shift: float = 1.0
    factor: float = 1.0  # multiplies exp(z) on the way back

    def forward(self, y: Array) -> Array:
        if not self.log:
            return y
        return np.log1p(y) if self.shift else np.log(y)

    @np.errstate(over="ignore")
    def back(self, z: Array) -> Array:
        if not self.log:
            return z
        if not self.shift:
            return self.factor * np.exp(z)
        return self.factor * np.expm1(z) + (self.factor - 1)


def smearing_factor(log_residuals: Array) -> float:
    """Duan's estimate of how far exp(mean of logs) falls short of the mean."""
    return float(np.exp(log_residuals).mean())
