"""The textbook ways to train: the same features, and no guards."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.core import warmup
from analysis.core.arrays import Array, Mask
from analysis.core.bowl import Bowl
from analysis.core.descent import Run, descend_bowl
from analysis.core.fitting import converge
from analysis.core.groups import worst_group
from analysis.core.poisson import fit_log_link, perfect_loss
from analysis.core.scaling import Scaling
from analysis.core.spectrum import bottom
from analysis.core.transform import Transform, smearing_factor
from analysis.features.inputs import Inputs
from analysis.features.sample import Sample
from analysis.features.terms import Factor, Term
from analysis.models.attempt import Attempt, Trainer, TrainingRows
from analysis.models.formula import Formula

PLAIN = Transform()
_WARM_UP_COLUMNS = ("x1", "x2")
GROUP_ROWS = 20_000  # enough to show where the misses gather


def linear(terms: list[Term], theta: Array, transform: Transform = PLAIN) -> Formula:
    return Formula(terms, theta[:-1], float(theta[-1]), transform)


def standardised(bowl: Bowl, scale: str) -> Mask:
    """Which features to standardise; "two" means those with the largest spread."""
    count = {"none": 0, "two": 2, "all": len(bowl.spread)}[scale]
    return np.isin(np.arange(len(bowl.spread)), np.argsort(-bowl.spread, kind="stable")[:count])


@dataclass(frozen=True)
class Descent:
    """Descent from zero at a fixed rate."""

    scale: str  # which features are standardised: "none", "two" or "all"
    safe: bool = False  # at half the stability limit, and not at the study's learning rate
    log: bool = False  # on log(1 + y)
    finish: bool = False  # with `fit`'s rule, if the fixed rate has not converged

    def __call__(self, rows: TrainingRows) -> Attempt:
        # On a wide table a fixed rate is slow and cannot win, so it is not cross-validated.
        too_slow = rows.is_fold and rows.is_wide and not self.finish
        if too_slow or (self.log and not rows.log_defined):
            return Attempt("skipped")
        transform = Transform(log=self.log)
        bowl = rows.bowl(transform)
        runs: list[Run] = []
        rate, theta, finishing = None, None, 0
        # A fold needs only the result, and a run that is finished ends there from any start.
        if not (rows.is_fold and self.finish):
            scaling = Scaling.of(bowl, standardised(bowl, self.scale))
            reshaped = scaling.reshape(bowl)
            rate = reshaped.limit / 2 if self.safe else rows.settings.learning_rate
            runs.append(descend_bowl(reshaped, rate, rows.settings.epochs))
            theta = scaling.to_original(runs[0].path[-1])
        if theta is None or (self.finish and runs[0].outcome != "converged"):
            runs.append(converge(bowl, rows.X, transform.forward(rows.sample.y), start=theta))
            theta, finishing = runs[-1].path[-1], runs[-1].epochs

        outcome = runs[-1].outcome
        return Attempt(
            outcome,
            None if outcome == "diverged" else linear(rows.terms, theta, transform),
            rate,
            epochs=sum(run.epochs for run in runs),
            finishing_epochs=finishing,
            losses=np.concatenate([run.losses for run in runs]),
            scale="log" if self.log else "plain",
        )


def quote_the_mean(rows: TrainingRows) -> Attempt:
    bowl = rows.bowl(PLAIN)
    return Attempt("direct", linear(rows.terms, np.append(bowl.origin[:-1], bowl.y_mean)))


def solve(rows: TrainingRows) -> Attempt:
    """Least squares by linear algebra: the check on descent."""
    return Attempt("direct", linear(rows.terms, bottom(rows.bowl(PLAIN))))


def smeared(on_log: Trainer) -> Trainer:
    """A model of log(1 + y), with Duan's factor on its way back."""

    def train(rows: TrainingRows) -> Attempt:
        log, sample = rows.run(on_log), rows.sample
        if log.formula is None:
            return log
        factor = smearing_factor(np.log1p(sample.y) - log.formula.weighted_sum(sample.inputs))
        formula = replace(log.formula, transform=Transform(log=True, factor=factor))
        return replace(log, model=formula, losses=np.empty(0))

    return train


def mispriced_group(rows: TrainingRows, on_log: Trainer) -> Term | None:
    """The 0-or-1 feature that best accounts for a log model's misses on these rows."""
    model, sample = rows.run(on_log).model, rows.sample.at_most(GROUP_ROWS)
    if model is None:
        return None
    found = worst_group(sample.design(rows.terms)[:], model(sample.inputs) - sample.y)
    return None if found is None else rows.terms[found]


def with_group_slopes(trainer: Trainer, on_log: Trainer) -> Trainer:
    """Multiply the group that the log model misprices into each other feature, and train."""

    def train(rows: TrainingRows) -> Attempt:
        group = None if rows.is_wide else mispriced_group(rows, on_log)
        others = [term for term in rows.terms if group and term[0].column != group[0].column]
        if not (group and others):
            return Attempt("skipped")
        return trainer(rows.with_terms(rows.terms + [group + term for term in others]))

    return train


def log_of_the_mean(rows: TrainingRows) -> Attempt:
    y = rows.sample.y
    if not (rows.log_defined and y.any()):
        return Attempt("skipped")
    run = fit_log_link(rows.X, y)
    model = Formula(rows.terms, run.weights, run.intercept, PLAIN, "log")
    losses = np.maximum(run.losses - perfect_loss(y), 0)
    return Attempt(run.outcome, model, epochs=run.epochs, losses=losses, scale="poisson")


def warm_up(rows: TrainingRows) -> Attempt:
    run = warmup.run()
    model = linear([(Factor(name, "linear"),) for name in _WARM_UP_COLUMNS], run.path[-1])
    return Attempt(run.outcome, model, warmup.RATE, run.epochs, losses=run.losses)


def warm_up_table(part: str) -> Sample:
    X, y = warmup.load(part)
    rows = np.arange(len(y))
    return Sample(Inputs.of(**dict(zip(_WARM_UP_COLUMNS, X.T, strict=True))), y, rows + 1, rows)
