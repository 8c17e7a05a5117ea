"""Findings on descent itself: the warm-up, the explosion, and scaling."""

from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Literal

import numpy as np

from analysis import warmup
from analysis.core.arrays import Array
from analysis.core.batches import minibatches
from analysis.core.bowl import Bowl, measure
from analysis.core.descent import EXPLODED, iterate
from analysis.core.fitting import fit
from analysis.core.rules import conjugate, fixed_rate, momentum
from analysis.core.spectrum import bottom
from analysis.results.study import Study

_GROWTH_EPOCH = 3  # the soonest that one axis can be said to have taken over


@dataclass(frozen=True)
class WarmUp:
    """How far plain descent is from `fit`. The gaps are shares of `fit`'s values."""

    converged: bool
    slope_gap: float
    intercept_gap: float
    last_fall: float  # of the loss, in the last epoch
    fit_epochs: int

    @classmethod
    def of(cls) -> "WarmUp":
        run, model = warmup.run(), fit(*warmup.load())
        return cls(
            converged=run.outcome == "converged",
            slope_gap=float(np.abs(run.weights / model.weights - 1).max()),
            intercept_gap=abs(run.intercept / model.intercept - 1),
            last_fall=float(1 - run.losses[-1] / run.losses[-2]),
            fit_epochs=model.epochs,
        )


@dataclass(frozen=True)
class Growth:
    """The factor by which an epoch multiplies the loss of a diverging run."""

    times_the_limit: float
    predicted: float
    measured: float
    epoch: int
    after_the_stop: bool  # the run had been stopped by that epoch

    @property
    def agrees(self) -> bool:
        return abs(self.measured / self.predicted - 1) <= 0.01

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, study: Study) -> "Growth":
        rate, bowl, curvature = study.settings.learning_rate, study.bowl, study.spectra["none"]
        epochs = study.experiments["raw"].trained.epochs or 0
        epoch = max(epochs, _GROWTH_EPOCH)
        before, after = bowl.loss(iterate(bowl.gradient, bowl.origin, fixed_rate(rate), epoch)[-2:])
        measured = float(after / before)
        return cls(rate / curvature.limit, curvature.growth(rate), measured, epoch, epoch > epochs)


@dataclass(frozen=True)
class Explosion:
    course: Literal["exploded", "unstable", "stable"]  # "unstable" has not yet passed its start
    loss_ratio: float  # last over first
    stopped: bool
    growth: Growth | None
    safe_rate_converged: bool
    safe_rate_as_good: bool  # in its training RMSE, to the digits that are shown

    @property
    def diverged(self) -> bool:
        return self.course != "stable"

    @classmethod
    def of(cls, study: Study) -> "Explosion":
        raw, safe = study.experiments["raw"].trained, study.experiments["raw_safe"]
        ratio, diverged = float(raw.losses[-1] / raw.losses[0]), raw.outcome == "diverged"
        reached, lowest = safe.train.rmse or 0, study.experiments["exact"].train.rmse or 0
        return cls(
            course="stable" if not diverged else "exploded" if ratio > 1 else "unstable",
            loss_ratio=ratio,
            stopped=ratio > EXPLODED,
            growth=Growth.of(study) if diverged else None,
            safe_rate_converged=safe.trained.outcome == "converged",
            safe_rate_as_good=reached <= 1.01 * lowest,
        )


@dataclass(frozen=True)
class Scaled:
    features: Literal["one", "two", "more"]
    narrowest: float  # standard deviation
    widest: float
    flat: bool  # even standardised, the bowl has a flat axis
    helps: bool
    gap_bound: float  # on |scaled - exact|, in standard deviations of the target

    @classmethod
    def of(cls, study: Study) -> "Scaled":
        spread, before, after = study.bowl.spread, study.spectra["none"], study.spectra["all"]
        return cls(
            features="one" if len(spread) == 1 else "two" if len(spread) == 2 else "more",
            narrowest=float(spread.min()),
            widest=float(spread.max()),
            flat=not after.lambda_min,
            helps=after.condition < before.condition / 2,
            gap_bound=max(2 * study.descent_gap, 1e-15),  # still a bound once it is rounded
        )


@dataclass(frozen=True)
class Race:
    """Four step rules on the warm-up's bowl."""

    bowl: Bowl
    paths: dict[str, Array]  # theta before each epoch

    EPOCHS: ClassVar[int] = 3000
    DRAWN: ClassVar[int] = 150  # and minibatches, which have stalled by then, stop there
    BETA: ClassVar[float] = 0.92
    BATCH: ClassVar[int] = 20
    GOAL: ClassVar[float] = 1e-3

    def excess(self, rule: str) -> Array:
        """The loss over its minimum."""
        return self.bowl.loss(self.paths[rule]) - self.bowl.loss(bottom(self.bowl))

    def epochs_to_goal(self, rule: str) -> int | None:
        near = np.flatnonzero(self.excess(rule) < self.GOAL)
        return int(near[0]) if len(near) else None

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
