"""The classic recipe's scoring slips, each made on purpose so that its effect can be measured."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array, times
from analysis.core.bowl import measure_rows
from analysis.core.scores import score
from analysis.features.dataset import Dataset
from analysis.models.attempt import Attempt
from analysis.models.formula import Formula
from analysis.models.textbook import standardised
from analysis.study.deciding import Deciding, other_rows


@dataclass(frozen=True)
class Recipe:
    is_classic: bool  # False if its own pair of runs explodes, so that the converged pair stands in
    # The test accuracy, 100 - MAPE, of the plain model and of the log model: first as the recipe
    # reports it, and then with one more slip mended at each stage.
    stages: dict[str, tuple[float, float]]
    constant_on_log_scale: float
    leaves_rows_out: bool  # whether the stages omit test rows that would decide them

    @property
    def falls_below_zero(self) -> bool:
        return min(map(min, self.stages.values())) < 0


def accuracy(actual: Array, predicted: Array) -> float:
    found = score(actual, predicted).accuracy
    return -np.inf if found is None else found


def broadcast_accuracy(actual: Array, predicted: Array) -> float:
    """100 - MAPE over every pairing of a prediction with a target, without the m x m array."""
    ranked = np.sort(predicted)
    sums = np.append(0, np.cumsum(ranked))
    targets = np.sort(actual)
    below = np.searchsorted(ranked, targets)
    distances = targets * (2 * below - len(ranked)) + sums[-1] - 2 * sums[below]
    return 100 - 100 * float(np.mean(distances / targets)) / len(ranked)


def replay(
    data: Dataset, attempts: Mapping[str, Attempt], deciding: Deciding | None
) -> Recipe | None:
    """None where the recipe cannot be scored: it needs a log, and a MAPE."""
    classic = attempts["two_scaled"].formula is not None
    names = ("two_scaled", "two_scaled_log") if classic else ("scaled", "log")
    plain, log, full_plain, full_log = (attempts[n].formula for n in (*names, "scaled", "log"))
    if not (plain and log and full_plain and full_log) or data.test.y.min() <= 0:
        return None

    kept = other_rows(data, deciding, (*names, "scaled", "log"))
    test = data.test if kept.all() else data.test[kept]
    X, y, inputs = test.design(data.schema.terms), test.y, test.inputs
    of_test, chosen = measure_rows(X, y), standardised(data.bowl, "two" if classic else "all")

    def scaled_by_test_rows(formula: Formula) -> Array:
        stretch = data.bowl.spread / np.where(of_test.spread > 0, of_test.spread, np.inf)
        weights = formula.weights * np.where(chosen, stretch, 1)
        shift = (formula.weights * data.bowl.x_mean - weights * of_test.x_mean) @ chosen
        predicted: Array = times(X, weights) + formula.intercept + shift
        return predicted

    prices, logs, log_y = scaled_by_test_rows(plain), scaled_by_test_rows(log), np.log1p(y)
    stages = {
        "as_reported": (abs(broadcast_accuracy(y, prices)), abs(broadcast_accuracy(log_y, logs))),
        "paired": (accuracy(y, prices), accuracy(log_y, logs)),
        "same_units": (accuracy(y, prices), accuracy(y, log.transform.back(logs))),
        "training_statistics": (accuracy(y, plain(inputs)), accuracy(y, log(inputs))),
        "converged": (accuracy(y, full_plain(inputs)), accuracy(y, full_log(inputs))),
    }
    constant = np.full(len(y), np.log1p(data.train.y).mean())
    return Recipe(classic, stages, accuracy(log_y, constant), not kept.all())
