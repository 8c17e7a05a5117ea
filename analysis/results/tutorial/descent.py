"""Findings on descent itself: the warm-up, the explosion, and scaling."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from analysis import warmup
from analysis.core.arrays import Array
from analysis.core.batches import minibatches
from analysis.core.bowl import Bowl, measure
from analysis.core.descent import descend_bowl, iterate
from analysis.core.fitting import fit
from analysis.core.rules import conjugate, fixed_rate, momentum
from analysis.core.spectrum import bottom

if TYPE_CHECKING:
    from analysis.results.study import Study

GROWTH_EPOCH = 3  # the soonest that one axis can be said to have taken over
AGREEMENT = 0.01  # closer than this, a prediction and a measurement agree
OVER_THE_LIMIT = 3  # times; the rate that shows an explosion where the classic rate makes none
EXPLOSION_EPOCHS = 100  # plenty to show the growth at that rate


@dataclass(frozen=True)
class WarmUp:
    """How far plain descent is from the bottom. The gap is a share of the value there."""

    intercept_gap: float
    last_fall: float  # of the loss, in the last epoch

    @classmethod
    def of(cls) -> "WarmUp":
        run, model = warmup.run(), fit(*warmup.load())
        return cls(
            intercept_gap=abs(run.intercept / model.intercept - 1),
            last_fall=float(1 - run.losses[-1] / run.losses[-2]),
        )


@dataclass(frozen=True)
class Explosion:
    """Descent on the raw features, at a rate that makes it explode."""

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


def cure(study: "Study", rate: float) -> str:
    """Which of centring and rescaling bring a rate under the stability limit."""
    centred, rescaled, both = (
        rate < study.spectra[key].limit for key in ("centred", "rescaled", "all")
    )
    if centred or rescaled:
        return "either" if centred and rescaled else "centring" if centred else "rescaling"
    return "both" if both else "neither"


@dataclass(frozen=True)
class Race:
    """Four step rules on the warm-up's bowl."""

    bowl: Bowl
    paths: dict[str, Array]  # theta before each epoch

    EPOCHS: ClassVar[int] = 3000
    DRAWN: ClassVar[int] = 150  # and minibatches, which have stalled by then, stop there
    BETA: ClassVar[float] = 0.92
    BATCH: ClassVar[int] = 20

    def excess(self, rule: str) -> Array:
        """The loss over its minimum."""
        return self.bowl.loss(self.paths[rule]) - self.bowl.loss(bottom(self.bowl))

    @classmethod
    @cache
    def of(cls) -> "Race":
        X, y = warmup.load()
        bowl, rate, each = measure(X, y), warmup.RATE, len(y) // cls.BATCH
        start, batches = bowl.origin, minibatches(X, y, cls.BATCH)
        paths = {
            "fixed rate": iterate(bowl.gradient, start, fixed_rate(rate), cls.EPOCHS),
            "momentum": iterate(bowl.gradient, start, momentum(rate, cls.BETA), cls.EPOCHS),
            "conjugate steps": iterate(bowl.gradient, start, conjugate(bowl.H), len(start)),
            "minibatches": iterate(batches, start, fixed_rate(rate), each * cls.DRAWN)[::each],
        }
        return cls(bowl, paths)
