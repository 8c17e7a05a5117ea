"""Descent on the raw features, at a rate that makes it explode."""

import numpy as np

from analysis.core.descent import descend_bowl, iterate
from analysis.core.rules import fixed_rate
from analysis.study.study import Study

GROWTH_EPOCH = 3  # the soonest that one axis can be said to have taken over
AGREEMENT = 0.01  # closer than this, a prediction and a measurement agree
OVER_THE_LIMIT = 3  # times; the rate that shows an explosion where the classic rate makes none
EXPLOSION_EPOCHS = 100  # plenty to show the growth at that rate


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

        # The factor by which an epoch multiplies the loss.
        epochs = max(len(self.losses) - 1, GROWTH_EPOCH)
        path = iterate(bowl.gradient, bowl.origin, fixed_rate(self.rate), epochs)
        before, after = bowl.loss(path[-2:])
        self.predicted, self.measured = curvature.growth(self.rate), float(after / before)

    @property
    def agrees(self) -> bool:
        return abs(self.measured / self.predicted - 1) <= AGREEMENT
