"""What the residuals show, and which single cell, if any, has wrecked a test score."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from analysis.core.arrays import Array
from analysis.core.scores import explained_by_bins, skewness
from analysis.core.transform import smearing_factor
from analysis.features.dataset import Dataset
from analysis.features.encoding import Quantity
from analysis.features.sample import Sample, spread_over
from analysis.models.model import Formula, Model

PLOTTED_ROWS = 1500
EXAMINED_ROWS = 50_000
BINS = 10


@dataclass(frozen=True)
class Residuals:
    """A model's training residuals, on the scale of its target."""

    fitted: Array  # these three are a sample, to plot
    residual: Array
    actual: Array
    normal_quantiles: Array
    quantiles: Array  # of the standardised residuals
    fan: float  # their spread in the top third of fitted values, over that in the bottom third
    bend: float  # the share of their variance that the fitted value explains, beyond chance
    far_out: float  # the share beyond three standard deviations
    skew: float
    pattern: dict[str, bool]

    @property
    def widening(self) -> float:
        """The wider third's spread over the narrower's."""
        return max(self.fan, 1 / (self.fan or 1e-9))

    def has_the_faults_of(self, other: "Residuals") -> bool:
        """Whether both are bent and heavy-tailed, and no more."""
        return all(
            one["bend"] and one["tails"] and not (one["fan"] or one["too_few"])
            for one in (self.pattern, other.pattern)
        )


def examine(model: Model, train: Sample) -> Residuals:
    formula, train = model.formula, train.at_most(EXAMINED_ROWS)
    fitted = formula.weighted_sum(train.inputs) if formula.transform.log else model(train.inputs)
    target = formula.transform.forward(train.y)
    residual, m = target - fitted, len(train)
    spread = residual.std() or 1.0
    low, high = np.quantile(fitted, [1 / 3, 2 / 3])
    fan = float(residual[fitted >= high].std() / (residual[fitted <= low].std() or spread))
    edges = np.quantile(fitted, np.arange(1, BINS) / BINS)
    bend = explained_by_bins(np.searchsorted(edges, fitted), residual) - (BINS - 1) / m
    far_out, skew = float(np.mean(np.abs(residual) > 3 * spread)), skewness(residual)
    # Each pattern must be large enough to matter, and about three standard errors from chance.
    pattern = {
        "vanish": bool(residual.std() < 1e-6 * target.std()),
        "too_few": m < 30,
        "dear_rows_wider": fan > 1,
        "long_tail_above": skew > 0,
        "fan": bool(abs(np.log(fan or 1)) > max(np.log(1.5), 3 * np.sqrt(3 / m))),
        "bend": bend > max(0.02, 15 / m),
        "tails": bool(far_out > max(0.008, 0.0027 + 3 * np.sqrt(0.0027 / m))),
        "lopsided": bool(abs(skew) > max(0.5, 3 * np.sqrt(6 / m))),
    }
    reach = -NormalDist().inv_cdf(0.5 / m)
    normal = np.linspace(-reach, reach, min(m, 120))
    quantiles = np.quantile(
        residual / spread * (not pattern["vanish"]), [NormalDist().cdf(z) for z in normal]
    )
    extremes = [residual.argmin(), residual.argmax()]  # a sample would hide the rows that matter
    shown = np.union1d(spread_over(m, PLOTTED_ROWS), extremes)
    points = fitted[shown], residual[shown] * (not pattern["vanish"]), train.y[shown]
    return Residuals(*points, normal, quantiles, fan, bend, far_out, skew, pattern)


def ratios_by_band(actual: Array, predicted: Array, bands: int = 5) -> Array:
    """Mean prediction over mean price, in bands of equal size from the lowest predictions up."""
    parts = np.array_split(np.argsort(predicted), min(bands, len(actual)))
    return np.array([predicted[rows].sum() / (actual[rows].sum() or np.nan) for rows in parts])


def smearing_without_extremes(log: Formula, train: Sample) -> tuple[int, float]:
    """How many rows the top thousandth is, and the smearing factor of all the others."""
    residual = np.sort(np.log1p(train.y) - log.weighted_sum(train.inputs))
    top = max(1, len(residual) // 1000)
    return top, smearing_factor(residual[:-top])


@dataclass(frozen=True)
class WildCell:
    """A test cell far outside the training range, whose row is most of some model's error."""

    row: int
    feature: Quantity
    value: float
    experiment: str
    predicted: float
    actual: float
    wrecked: tuple[str, ...] = ()  # every experiment for which this row is most of the error


@np.errstate(all="ignore")
def find_wild_cell(data: Dataset, predictions: Mapping[str, Array]) -> WildCell | None:
    test, found = data.test, []
    quantities = [one for one in data.schema.features if isinstance(one, Quantity)]
    for name, predicted in predictions.items():
        error = np.minimum(np.abs(predicted - test.y), 1e140)
        at = int(error.argmax())
        if error[at] ** 2 < (error @ error) / 2 or error[at] < 3 * np.sqrt(data.bowl.y_variance):
            continue
        for one in quantities:
            value = float(test.inputs[one.name][at])
            beyond = max(value - one.high, one.low - value) / (one.high - one.low)
            if beyond > 0.25:
                row, actual = int(test.rows[at]), float(test.y[at])
                cell = WildCell(row, one, value, name, float(predicted[at]), actual)
                found.append(((error[at], beyond), cell))
    if not found:
        return None
    worst = max(found, key=lambda pair: (pair[1].experiment == "log", pair[0]))[1]
    wrecked = {cell.experiment for _, cell in found if cell.row == worst.row}
    return replace(worst, wrecked=tuple(sorted(wrecked)))
