"""90% prediction intervals, by the normalised conformal method (Lei and others, 2018).

Take the errors on rows that a model never saw. Fit the log of their size with a small additive
model, and divide each error by its fitted size. The limits are the 5th and 95th percentiles.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from analysis.core.arrays import Array, Mask
from analysis.features.bins import evidence, strongest
from analysis.features.encoding import Category, Feature
from analysis.features.inputs import Inputs, Numbers
from analysis.features.parts import Axis, Part, add_parts, curve
from analysis.features.sample import Sample, spread_over
from analysis.models.model import Model
from analysis.models.shaping.finish import descend, poisson
from analysis.models.shaping.workbench import SWEEPS_FROM_ZERO, Workbench
from analysis.reading.levels import Levels

LEVEL = 0.9  # of the prices fall in their range. More would need hundreds of rows to measure
_TAIL = 20  # one row in 20 may fall on each side
FEWEST_ERRORS = _TAIL - 1  # a new error passes the largest of so many once in _TAIL times
MOSTLY_SEEN = 0.5  # of the rows; if fewer have levels that were seen, all of them are used
# The size model reads the prediction as one more column. No real one has a line break in its name.
PREDICTION = "\nprediction"
CALIBRATION_ROWS, SIZE_COLUMNS = 30_000, 100  # more would be slow, and change the widths little
SIZE_KNOTS = 8  # the size of an error is too noisy to support a finer curve
SIZE_EVIDENCE = 2.0  # the log of how much likelier a column must make the sizes
SIZE_STEPS = 10  # of descent, which starts close to its end
NEGLIGIBLE = 0.03  # of the mean error. Added to every size, since the log of zero is infinite


@dataclass(frozen=True)
class Interval:
    """prediction + [below, above] * prediction**power * exp(parts)."""

    below: float
    above: float
    power: float  # 0 gives a constant width, 1 a constant percentage
    parts: list[Part] = field(default_factory=list)
    # Only a model of format 2 has these: a size model for each side, in place of `parts`.
    parts_below: list[Part] = field(default_factory=list)
    parts_above: list[Part] = field(default_factory=list)

    def reach(self, predicted: Array, inputs: Inputs) -> tuple[Array, Array]:
        """How far the interval runs below each prediction, and how far above."""
        inputs = inputs | Inputs({PREDICTION: Numbers(predicted)})

        def factor(parts: list[Part]) -> Array | float:
            return np.exp(add_parts(parts, inputs)) if parts else 1.0

        size = np.abs(predicted) ** self.power * factor(self.parts)
        down, up = size * factor(self.parts_below), size * factor(self.parts_above)
        return -self.below * down, self.above * up


def calibrate(held_out: Sample, predicted: Array, model: Model, taught: Sample) -> Interval | None:
    """From the held-out rows' prices and predictions. None if they are too few."""
    if len(held_out) < FEWEST_ERRORS:
        return None
    some = np.flatnonzero(_of_seen_levels(held_out, model, taught))
    some = some[spread_over(len(some), CALIBRATION_ROWS)]
    held_out, predicted = held_out[some], predicted[some]
    held_out = replace(held_out, inputs=held_out.inputs | Inputs({PREDICTION: Numbers(predicted)}))

    power = float(model.formula.multiplies and predicted.min() > 0)
    errors = held_out.y - predicted
    parts = _size_model(held_out, np.abs(errors / predicted**power), model.features)
    errors = errors / Interval(-1, 1, power, parts).reach(predicted, held_out.inputs)[1]
    # A heap of rows at the lowest price, such as free ones, must not narrow the others' limits.
    kinds = [errors, errors[held_out.y > held_out.y.min()]]
    kinds = [kind for kind in kinds if len(kind) >= FEWEST_ERRORS]
    below, above = (max(_limit(side * kind) for kind in kinds) for side in (-1, 1))
    return Interval(-below, above, power, parts)


def _of_seen_levels(held_out: Sample, model: Model, taught: Sample) -> Mask:
    """Rows whose levels some other item shares. An unseen level widens its own limits later."""
    seen = np.ones(len(held_out), dtype=bool)
    axes = (axis for part in model.formula.parts for axis in part.axes if axis.kind == "rank")
    for name in {axis.column for axis in axes}:
        ranks = taught.inputs.categories[name].rank.astype(np.intp)
        # An item's rows may have different levels, as an order's lines do. Each counts once.
        _, first = np.unique(taught.places * (ranks.max() + 1) + ranks, return_index=True)
        shared = np.flatnonzero(np.bincount(ranks[first]) > 1)
        seen &= np.isin(held_out.inputs.categories[name].rank, shared)
    enough = seen.sum() >= max(FEWEST_ERRORS, MOSTLY_SEEN * len(seen))
    return seen if enough else np.ones_like(seen)


def _limit(errors: Array) -> float:
    """The least value that a new error passes only once in _TAIL times."""
    outside = (len(errors) + 1) // _TAIL
    return max(float(np.partition(errors, -outside)[-outside]), 0.0)


def _size_model(held_out: Sample, sizes: Array, features: list[Feature]) -> list[Part]:
    items = held_out.first_of_each_item()  # a repeat is no new evidence
    logs = np.log(sizes[items] + (NEGLIGIBLE * sizes.mean() or 1.0))
    bench = Workbench(held_out[items], logs, np.ones(len(items)))
    inputs = bench.sample.inputs
    bench.blocks += [
        bench.block([axis]) for axis in _axes(_telling(features, inputs, logs), inputs)
    ]
    bench.sweep(SWEEPS_FROM_ZERO)
    bench.prune(SIZE_EVIDENCE)
    # A mean of logs hardly notices a long tail, so finish on the sizes themselves.
    if bench.blocks:
        fitted = np.exp(logs - bench.residual)
        capped = np.exp(logs + bench.tamed - bench.residual)  # the sizes, with the wildest held in
        # Dividing by the fitted size makes each row count by its relative miss: a gamma fit.
        descend(bench, poisson(capped, row_weights=1 / fitted, bench=bench), SIZE_STEPS)
    return bench.parts()


def _telling(features: list[Feature], inputs: Inputs, sizes: Array) -> list[Feature]:
    """On a wide table, only the columns with which the errors' sizes differ most."""
    feature_of = {feature.name: feature for feature in features}

    def tells(name: str) -> float:
        if not np.ptp(sizes):
            return 0.0
        if isinstance(feature := feature_of[name], Category):
            return evidence(Levels(feature.labels, inputs.categories[name].level), sizes)
        x = inputs.numbers[name].values
        if feature.gaps:  # a blank may tell more than the median that fills it
            x = np.where(inputs.read(name, "gap") > 0, np.nan, x)
        return evidence(x, sizes)

    return [feature_of[name] for name in strongest(feature_of, tells, SIZE_COLUMNS)]


def _axes(features: list[Feature], inputs: Inputs) -> list[Axis]:
    def curve_in(name: str) -> Axis:
        return curve(name, np.sort(inputs.numbers[name].values), SIZE_KNOTS, even=0)

    axes = [curve_in(PREDICTION)]
    for feature in features:
        if isinstance(feature, Category):
            axes.append(Axis(feature.name, "level", len(feature.labels)))
        else:
            axes.append(curve_in(feature.name))
            axes.append(Axis(feature.name, "gap", len(feature.gaps) + 1))
    return [axis for axis in axes if axis.size > 1]
