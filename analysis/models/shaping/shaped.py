"""The ways to train `shaped`: its parts add up to the price, or to the log of the mean price."""

from dataclasses import replace

import numpy as np

from analysis.core.arrays import Array
from analysis.core.scores import METRICS
from analysis.features.encoding import Feature, hold
from analysis.features.sample import Sample
from analysis.models.model import Model
from analysis.models.shaping import candidates, search
from analysis.models.shaping.finish import descend, poisson, squared_error
from analysis.models.shaping.workbench import Workbench
from analysis.models.trained import Trained, TrainingRows

SEARCH_ROWS, TRAINING_ROWS = 20_000, 300_000  # a larger table is sampled
STEPS, STEPS_IN_A_FOLD = 200, 15
LOW_CEILING = 0.997  # a quantile of the training prices


def shaped_plain(rows: TrainingRows) -> Trained:
    return _train(rows, on_log=False)


def shaped_log(rows: TrainingRows) -> Trained:
    possible = rows.log_defined and rows.sample.y.any()
    return _train(rows, on_log=True) if possible else Trained("skipped")


def shaped_log_capped(rows: TrainingRows) -> Trained:
    """Where large effects multiply, a few odd rows can be priced far too high."""
    log = rows.run(shaped_log)
    if log.formula is None:
        return log
    ceiling = float(np.quantile(rows.sample.y, LOW_CEILING, method="higher"))
    return replace(log, model=Model(log.formula, replace(rows.guards, ceiling=ceiling)))


def _train(rows: TrainingRows, on_log: bool) -> Trained:
    sample, guards = rows.sample.at_most(TRAINING_ROWS), rows.guards
    sample = replace(sample, inputs=hold(guards.features, sample.inputs))
    features = candidates.leading(guards.features, sample.at_most(SEARCH_ROWS))
    bench = _bench(sample.at_most(SEARCH_ROWS), features, on_log)
    search.search(bench, features, on_log)
    if len(sample) > SEARCH_ROWS:
        searched, bench = bench, _bench(sample, features, on_log)
        search.carry_over(searched, bench, features)

    loss = poisson(sample.y, _evidence_of_rows(sample), bench) if on_log else squared_error(bench)
    # Many rows leave little for the last steps to gain, and make each one slow.
    steps = (
        STEPS_IN_A_FOLD if rows.is_fold else max(STEPS_IN_A_FOLD, min(STEPS, 10**6 // len(sample)))
    )
    losses, settled = descend(bench, loss, steps)
    if on_log:  # back to the units of the Poisson loss
        losses *= np.average(sample.y, weights=_evidence_of_rows(sample))
    formula = bench.formula("log" if on_log else "identity")
    if on_log and rows.settings.metric != "rmse":
        shift = _aim(sample.y, formula(sample.inputs), rows.settings.metric)
        formula = replace(formula, intercept=formula.intercept + shift)
    outcome, scale = "converged" if settled else "epoch_limit", "poisson" if on_log else "plain"
    return Trained(outcome, Model(formula, guards), epochs=len(losses), losses=losses, scale=scale)


def _evidence_of_rows(sample: Sample) -> Array:
    """Nine listings of one house say more than one, but not nine times as much."""
    _, item, listings = np.unique(sample.places, return_inverse=True, return_counts=True)
    return np.asarray(1 / np.sqrt(listings[item]))


def _bench(sample: Sample, features: list[Feature], on_log: bool) -> Workbench:
    """The search needs squared error. Near its bottom, the Poisson loss is the squared error of
    the log, with each row weighted by its mean price, for which a quick fit stands in."""
    weights = _evidence_of_rows(sample)
    if not on_log:
        return Workbench(sample, sample.y, weights)
    logs = np.log(sample.y + (0 if sample.y.min() > 0 else (sample.y.mean() or 1) / 10))
    quick = Workbench(sample, logs, weights)
    search.start(quick, features, on_log)
    means = np.exp(np.clip(logs - quick.residual, logs.min(), logs.max()))
    return Workbench(sample, logs, weights * means / means.mean())


def _aim(actual: Array, fitted: Array, metric: str) -> float:
    """MAE and MAPE want less than the mean. This is the log of the factor that suits them best."""
    factors = np.linspace(0.5, 1.2, 71)
    return float(
        np.log(min(factors, key=lambda one: METRICS[metric](actual, one * fitted) or np.inf))
    )
