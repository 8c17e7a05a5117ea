"""Descent on the raw features, at a rate that makes it explode."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from analysis.core.arrays import Array
from analysis.core.descent import descend_bowl, iterate
from analysis.core.rules import fixed_rate

if TYPE_CHECKING:
    from analysis.results.study import Study

GROWTH_EPOCH = 3  # the soonest that one axis can be said to have taken over
AGREEMENT = 0.01  # closer than this, a prediction and a measurement agree
OVER_THE_LIMIT = 3  # times; the rate that shows an explosion where the classic rate makes none
EXPLOSION_EPOCHS = 100  # plenty to show the growth at that rate


@dataclass(frozen=True)
class Explosion:
    rate: float
    is_classic: bool  # False if the study's own rate happens not to explode on this table
    losses: Array
    predicted: float  # the factor by which an epoch multiplies the loss
    measured: float

    @property
    def agrees(self) -> bool:
        return abs(self.measured / self.predicted - 1) <= AGREEMENT

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, study: "Study") -> "Explosion":
        raw, bowl, curvature = study.experiments["raw"].attempt, study.bowl, study.spectra["none"]
        is_classic = bool(raw.outcome == "diverged" and raw.losses[-1] > raw.losses[0])
        rate = study.settings.learning_rate
        if not is_classic:
            rate = float(f"{OVER_THE_LIMIT * curvature.limit:.1g}")
        losses = raw.losses if is_classic else descend_bowl(bowl, rate, EXPLOSION_EPOCHS).losses
        epochs = max(len(losses) - 1, GROWTH_EPOCH)
        path = iterate(bowl.gradient, bowl.origin, fixed_rate(rate), epochs)
        before, after = bowl.loss(path[-2:])
        return cls(rate, is_classic, losses, curvature.growth(rate), float(after / before))
