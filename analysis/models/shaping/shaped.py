"""The ways to train `shaped`: its parts add up to the price, or to the log of the mean price."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.core.link import exponential
from analysis.core.scores import METRICS
from analysis.features.encoding import Feature, hold
from analysis.features.sample import Sample
from analysis.models.attempt import Attempt, Trainer, TrainingRows
from analysis.models.formula import Formula
from analysis.models.shaping import candidates, search
from analysis.models.shaping.finish import descend, poisson, squared_error
from analysis.models.shaping.workbench import Workbench

SEARCH_ROWS, TRAINING_ROWS = 20_000, 300_000  # a larger table is sampled, to bound the time
# Run to the end, descent hands to single levels the credit that lines and words had earned,
# and then prices unseen levels badly. The early steps bring nearly all of its gain.
ROUNDS, STEPS_A_ROUND = 3, 6  # each round decides afresh which prices are wild
LOW_CEILING = 0.997  # a quantile of the training prices, which only a few odd rows pass
ROWS_FOR_EACH_WILD_ONE = 500  # so many rows may hold one price that is not to be believed
FEWEST_ROWS_FOR_EACH = 3  # so that capping both ends of a tiny table leaves a row between them
MOST_PRICE_STRETCH = 2.0  # more would blow up effects that the penalty had rightly shrunk
ZERO_AS_SHARE_OF_MEAN = 0.1  # added before taking logs, where some prices are zero
AIMS = np.linspace(0.5, 1.2, 71)  # multiples of the mean price, among which MAE or MAPE chooses


@dataclass(frozen=True)
class Shaped:
    on_log: bool
    in_percent: bool = False  # a miss counts by its share of the price, so cheap rows count too

    def __call__(self, rows: TrainingRows) -> Attempt:
        if self.on_log and not (rows.log_defined and rows.sample.y.any()):
            return Attempt("skipped")
        sample = rows.sample.at_most(TRAINING_ROWS)
        sample = replace(sample, inputs=hold(rows.narrowed, sample.inputs))
        by_name = sorted(
            rows.narrowed, key=lambda feature: feature.name
        )  # column order must not matter
        features = candidates.leading(by_name, sample.at_most(SEARCH_ROWS))
        bench = self._bench(sample.at_most(SEARCH_ROWS), features)
        search.search(bench, features, self.on_log)
        if len(sample) > SEARCH_ROWS:
            searched, bench = bench, self._bench(sample, features)
            search.carry_over(searched, bench, features)

        steps, settled = zip(*(self._descend(bench) for _ in range(ROUNDS)), strict=True)
        formula = _aimed(bench.formula("log" if self.on_log else "identity"), sample, rows)
        outcome = "converged" if settled[-1] else "epoch_limit"
        return Attempt(outcome, rows.guarded(formula), epochs=sum(steps))

    def _bench(self, sample: Sample, features: list[Feature]) -> Workbench:
        """The search needs squared error. Near its bottom, the Poisson loss is the squared error
        of the log, with each row weighted by its mean price, for which a quick fit stands in."""
        y, even = sample.y, np.ones(len(sample))
        if not self.on_log:
            return Workbench(sample, y, even)
        logs = np.log(y + (0 if y.min() > 0 else ZERO_AS_SHARE_OF_MEAN * (y.mean() or 1)))
        bench = Workbench(sample, logs, even)
        if self.in_percent:
            return bench
        search.start(bench, features, self.on_log)
        means = np.exp(np.clip(logs - bench.residual, logs.min(), logs.max()))
        return Workbench(sample, logs, means / means.mean())

    def _descend(self, bench: Workbench) -> tuple[int, bool]:
        """Descend on the prices, with the wildest pulled in to where they are merely dear."""
        bench.measure_cap()
        excess = bench.residual - bench.tamed
        if not self.on_log:
            return descend(bench, squared_error(bench.target - excess, bench), STEPS_A_ROUND)
        prices = np.minimum(bench.sample.y * exponential(-excess), bench.sample.y.max())
        fitted = np.clip(bench.target - bench.residual, bench.target.min(), bench.target.max())
        weights = np.exp(-fitted) if self.in_percent else np.ones(len(prices))
        return descend(bench, poisson(prices, weights, bench), STEPS_A_ROUND)


ADDING, MULTIPLYING = Shaped(on_log=False), Shaped(on_log=True)
IN_PERCENT = Shaped(on_log=True, in_percent=True)


def capped(on_log: Trainer) -> Trainer:
    """Where large effects multiply, a few odd rows can be priced far too high."""

    def train(rows: TrainingRows) -> Attempt:
        log = rows.run(on_log)
        if log.formula is None:
            return log
        ceiling = float(np.quantile(rows.sample.y, LOW_CEILING, method="higher"))
        return replace(log, model=replace(rows.guarded(log.formula), ceiling=ceiling))

    return train


def _aimed(formula: Formula, sample: Sample, rows: TrainingRows) -> Formula:
    """Shift the intercept, so that the prices are right on average, or best for the metric."""
    fitted, metric = formula(sample.inputs), rows.settings.metric
    if formula.multiplies and metric != "rmse":  # MAE and MAPE want less than the mean
        best = min(AIMS, key=lambda aim: METRICS[metric](sample.y, aim * fitted) or np.inf)
        return formula.times(1.0, plus=float(np.log(best)))
    # Training capped the large misses, so the predictions no longer total the prices. Aim for the
    # real total, with only the very wildest misses still capped.
    wild = min(1 + len(sample) // ROWS_FOR_EACH_WILD_ONE, len(sample) // FEWEST_ROWS_FOR_EACH)
    misses = sample.y - fitted
    prices = fitted + np.clip(misses, *np.sort(misses)[[wild, -1 - wild]])
    if formula.multiplies:
        factor = np.clip(prices.mean() / fitted.mean(), 1 / MOST_PRICE_STRETCH, np.inf)
        return formula.times(1.0, plus=float(np.log(factor)))
    # The shortfall may be the same on every row, or larger on dear ones. A line through the prices
    # against the predictions shares it out.
    spread = fitted - fitted.mean()
    slope = float(np.clip(spread @ prices / (spread @ spread or np.inf), 1, MOST_PRICE_STRETCH))
    return formula.times(slope, plus=float(prices.mean() - slope * fitted.mean()))
