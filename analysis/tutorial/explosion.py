"""Descent on the raw features, at a rate that makes it explode, and the same after the cure."""

import numpy as np

from analysis.core.arrays import Array
from analysis.core.bowl import Bowl
from analysis.core.descent import descend_bowl, iterate
from analysis.core.rules import fixed_rate
from analysis.core.scaling import Scaling
from analysis.study.study import Study

GROWTH_EPOCH = 3  # the soonest that one axis can be said to have taken over
AGREEMENT = 0.01  # closer than this, a prediction and a measurement agree
OVER_THE_LIMIT = 3  # times; the rate that shows an explosion where the classic rate makes none
EXPLOSION_EPOCHS = 100  # plenty to show the growth at that rate
FALL = 4  # epochs times rate; by then a standardised feature has gone nearly all its way
CURED_EPOCHS = 20, 1000  # the fewest that make a curve, and the most that are quick to take


class Explosion:
    @np.errstate(all="ignore")
    def __init__(self, study: Study) -> None:
        raw, bowl, curvature = study.experiments["raw"].attempt, study.bowl, study.spectra["none"]
        # The study's own rate happens not to explode on some tables.
        self.is_classic = bool(raw.outcome == "diverged" and raw.losses[-1] > raw.losses[0])
        if self.is_classic:
            self.rate, self.losses = study.settings.learning_rate, raw.losses
        else:
            self.rate = float(f"{OVER_THE_LIMIT * curvature.limit:.1g}")
            self.losses = descend_bowl(bowl, self.rate, EXPLOSION_EPOCHS).losses

        cured_limit = study.spectra["all"].limit
        self.cure_keeps_the_rate = self.rate < cured_limit
        self.cured_rate = self.rate if self.cure_keeps_the_rate else cured_limit / 2

        # The factor by which an epoch multiplies the loss.
        epochs = max(len(self.losses) - 1, GROWTH_EPOCH)
        path = iterate(bowl.gradient, bowl.origin, fixed_rate(self.rate), epochs)
        before, after = bowl.loss(path[-2:])
        self.predicted, self.measured = curvature.growth(self.rate), float(after / before)

    @property
    def agrees(self) -> bool:
        return abs(self.measured / self.predicted - 1) <= AGREEMENT

    def cured_losses(self, bowl: Bowl) -> Array:
        """On the standardised features, for long enough to see the loss fall."""
        unit, epochs = (
            Scaling.of(bowl).reshape(bowl),
            np.clip(FALL / self.cured_rate, *CURED_EPOCHS),
        )
        path = iterate(unit.gradient, unit.origin, fixed_rate(self.cured_rate), round(epochs))
        return unit.loss(path)
