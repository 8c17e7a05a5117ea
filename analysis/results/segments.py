"""Where the saved model is wrong: its error, bias and coverage for each kind of test row."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from analysis.core.arrays import Array, Indices, Mask
from analysis.core.scores import finite, score
from analysis.features.encoding import Category, Feature
from analysis.features.sample import Sample
from analysis.models.intervals import LEVEL
from analysis.results.uncertainty import CONFIDENCE, FEWEST_UNITS, clearly_positive

BANDS, COLUMNS, MOST_LEVELS = 5, 3, 4
# A fault must be beyond chance, and also large enough to matter.
BIASED, UNCOVERED, NOISY = 3.0, 0.05, 1.5


@dataclass(frozen=True)
class Accuracy:
    rows: int
    rmse: float | None
    mae: float | None
    bias: float | None  # in percent of the prices' size; negative is too cheap
    coverage: float | None  # None if the model has no interval
    share: float | None  # the MAE, over the prices' mean size

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, y: Array, prices: Array, lower: Array, upper: Array) -> "Accuracy":
        scores, size = score(y, prices), np.abs(y).mean()
        coverage = None if np.isnan(lower).all() else float(np.mean((lower <= y) & (y <= upper)))
        bias, share = 100 * (prices - y).mean() / size, np.abs(prices - y).mean() / size
        return cls(len(y), scores.rmse, scores.mae, finite(bias), coverage, finite(share))


@dataclass(frozen=True)
class Segment:
    column: str | None  # None for a band of the predictions
    level: str | None  # of a category; None for all its other levels, and for a range
    low: float | None
    high: float | None
    accuracy: Accuracy
    faults: list[str] = field(default_factory=list)  # "too_high", "too_low", "uncovered", "noisy"


def find_segments(
    test: Sample, priced: tuple[Array, Array, Array], leading: list[Feature], units: Indices
) -> list[Segment]:
    """Bands are of the prediction: any model looks biased on rows picked by their true price."""

    def segment(column: str | None, rows: Mask, x: Array | None, level: str | None) -> Segment:
        low, high = (None, None) if x is None else (float(x[rows].min()), float(x[rows].max()))
        return Segment(
            column, level, low, high, Accuracy.of(test.y[rows], *(own[rows] for own in priced))
        )

    found = [(segment(None, rows, priced[0], None), rows) for rows in _bands(priced[0], BANDS)]
    groupable = [one for one in leading if _has_large_groups(one, test)]
    for feature in groupable[:COLUMNS]:
        x = test.inputs[feature.name]
        if isinstance(feature, Category):
            found += [
                (segment(feature.name, rows, None, level), rows)
                for level, rows in _levels(feature, x)
            ]
        else:
            found += [(segment(feature.name, rows, x, None), rows) for rows in _bands(x, 3)]
    found = [(one, rows) for one, rows in found if not rows.all()]
    tests = max(3 * len(found), 1)
    confidence = 1 - (1 - CONFIDENCE) / tests  # Bonferroni's rule
    return [
        replace(one, faults=_faults(one.accuracy, test.y, priced, rows, units, confidence))
        for one, rows in found
    ]


def _has_large_groups(feature: Feature, test: Sample) -> bool:
    """A number has; a category has if its commonest levels hold a third of the rows."""
    if not isinstance(feature, Category):
        return True
    named = _levels(feature, test.inputs[feature.name])
    return bool(sum(rows.mean() for level, rows in named if level is not None) > 1 / 3)


def _bands(x: Array, most: int) -> Iterator[Mask]:
    bands = int(np.clip(len(x) // FEWEST_UNITS, 1, most))
    edges = np.quantile(x, np.arange(1, bands) / bands, method="lower")
    # Where most rows share the top value, that value needs a band of its own.
    band = np.searchsorted(edges, x, "right" if (edges == x.max()).any() else "left")
    return (band == own for own in np.unique(band))


def _levels(feature: Category, codes: Indices) -> Iterator[tuple[str | None, Mask]]:
    counts = np.bincount(codes, minlength=len(feature.labels))[: len(feature.levels)]
    common = np.argsort(-counts, kind="stable")[: MOST_LEVELS - (len(feature.labels) > MOST_LEVELS)]
    common = common[counts[common] >= FEWEST_UNITS / 2]
    yield from ((feature.levels[at], codes == at) for at in common)
    if (rest := ~np.isin(codes, common)).any():
        yield None, rest


def _faults(
    own: Accuracy,
    y: Array,
    priced: tuple[Array, Array, Array],
    rows: Mask,
    units: Indices,
    confidence: float,
) -> list[str]:
    prices, lower, upper = priced
    inside = np.unique(units[rows], return_inverse=True)[1]
    if inside.max() + 1 < FEWEST_UNITS or own.bias is None or own.share is None:
        return []

    def clearly_above_zero(values: Array) -> bool:
        return clearly_positive(values[rows], inside, confidence)

    errors, missed = prices - y, (y < lower) | (y > upper)
    usual = np.abs(errors[~rows]).sum() / (np.abs(y[~rows]).sum() or np.inf)
    overall = np.abs(errors).sum() / (np.abs(y).sum() or np.inf)
    tests = {
        "too_high": own.bias > BIASED and clearly_above_zero(errors),
        "too_low": own.bias < -BIASED and clearly_above_zero(-errors),
        "uncovered": missed[rows].mean() > 1 - LEVEL + UNCOVERED
        and clearly_above_zero(missed - (1 - LEVEL)),
        "noisy": own.share > max(NOISY * usual, 1.1 * overall, 0.01)
        and clearly_above_zero(np.abs(errors) - usual * np.abs(y)),
    }
    return [fault for fault, holds in tests.items() if holds]
