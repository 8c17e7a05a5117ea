"""90% prediction intervals by conformal calibration."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array

LEVEL = 0.9
_TAIL = 20  # one row in 20 may fall on each side
FEWEST_ROWS = _TAIL - 1


@dataclass(frozen=True)
class Interval:
    """prediction + [below, above] * prediction**power."""

    below: float
    above: float
    power: float  # 0 gives a constant width, 1 a constant percentage

    def around(self, predicted: Array, floor: float | None) -> tuple[Array, Array]:
        scale = np.abs(predicted) ** self.power
        return np.clip(
            predicted + self.below * scale, floor, np.inf
        ), predicted + self.above * scale


def calibrate(actual: Array, predicted: Array) -> Interval | None:
    """From predictions of rows that the model never saw. None if they are too few."""
    outside = (len(actual) + 1) // _TAIL
    if outside == 0:
        return None

    def with_power(power: float) -> Interval:
        errors = np.sort((actual - predicted) / np.abs(predicted) ** power)
        below, above = float(errors[outside - 1]), float(errors[-outside])
        return Interval(min(below, 0.0), max(above, 0.0), power)

    def interval_score(interval: Interval) -> float:
        """Width, plus a charge for each miss: lowest when the width follows the errors."""
        lower, upper = interval.around(predicted, None)
        miss = np.abs(actual - np.clip(actual, lower, upper))
        return float(np.mean(upper - lower + _TAIL * miss))

    powers = (0.0, 0.5, 1.0) if predicted.min() > 0 else (0.0,)
    return min(map(with_power, powers), key=interval_score)
