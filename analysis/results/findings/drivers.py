"""A leading column's effect, reduced to what one sentence can say."""

from dataclasses import dataclass
from math import copysign, expm1, floor, log10
from typing import Literal, TypeAlias

import numpy as np

from analysis.core.arrays import Array
from analysis.features.term_names import as_typed
from analysis.reading.dates import as_date
from analysis.results.effects import POINTS, Effect
from analysis.results.pair_map import TWINS, PairMap
from analysis.results.segments import Segment
from analysis.results.study import Study

SENTENCES, WEAK_GROUPS = 3, 4
VARIED = 0.7  # of its mean; an effect that differs so much between rows describes few of them
_TENTH = (POINTS - 1) // 10
Shape: TypeAlias = Literal["rises", "falls", "uneven", "levels", "pair"]


@dataclass(frozen=True)
class Variation:
    """How a contrast differs from row to row, by its 5th and 95th percentiles, with their signs."""

    partner: str  # the column that it depends on most
    low: float
    high: float


@dataclass(frozen=True)
class Contrast:
    """The price at `second`, against the price at `first`, with the other columns as they are."""

    column: str
    kind: str  # that of the Effect
    shape: Shape  # if "uneven" or "levels", `second` is the dearest
    first: str
    second: str
    size: float  # an amount; or if the model multiplies, a share of the first price
    twins: list[str]  # other numbers that move with it
    varies: Variation | None = None

    @property
    def is_large(self) -> bool:
        return self.size >= 0.1

    @classmethod
    def of_pair(cls, pair: PairMap, study: Study) -> "Contrast":
        """`first` and `second` are then the two columns."""
        first, second = pair.columns
        return cls(first, "number", "pair", first, second, _size(pair.spread, study), [])

    @classmethod
    def of(cls, effect: Effect, study: Study) -> "Contrast":
        added = effect.added
        shape: Shape = "levels"
        first, second = int(added.argmin()), int(added.argmax())
        if effect.kind in ("number", "date"):
            # The middle four fifths of the rows, unless they all have one value.
            inset = _TENTH * (effect.values[_TENTH] < effect.values[-1 - _TENTH])
            inner = added[inset : len(added) - inset]
            if abs(inner[-1] - inner[0]) >= 0.7 * np.ptp(inner):
                first, second = inset, len(added) - 1 - inset
                shape = "rises" if inner[-1] > inner[0] else "falls"
            else:
                first, second = inset + int(inner.argmin()), inset + int(inner.argmax())
                shape = "uneven"
        size, ends = _size(added[second] - added[first], study), [first, second]
        values = [effect.values[at] for at in ends]
        if effect.kind == "number" and (span := abs(values[1] - values[0])):
            values = [round(float(own), max(0, 2 - floor(log10(span)))) for own in values]
        start, end = (label(effect.kind, value) for value in values)
        twins = _twins(effect.column, study)
        varies = _variation(effect.column, effect.by_row[second] - effect.by_row[first], study)
        return cls(effect.column, effect.kind, shape, start, end, size, twins, varies)


def _variation(column: str, gaps: Array, study: Study) -> Variation | None:
    partners = [
        own for pair in study.brief.pairs if column in pair for own in pair if own != column
    ]
    low, high = np.quantile(gaps, [0.05, 0.95])
    if not partners or high - low < VARIED * abs(gaps.mean()):
        return None
    return Variation(partners[0], *(copysign(_size(end, study), end) for end in (low, high)))


def _size(gap: float, study: Study) -> float:
    return abs(expm1(min(gap, 50)) if study.pricer.formula.multiplies else gap)


def label(kind: str, value: object, digits: int = 12) -> str:
    if isinstance(value, str):
        return value
    assert isinstance(value, float)
    return as_date(value) if kind == "date" else as_typed(float(f"{value:.{digits}g}"))


def _twins(column: str, study: Study) -> list[str]:
    bowl = study.bowl
    numbers = {
        term[0].column: j for j, term in enumerate(study.schema.terms) if term[0].shape == "linear"
    }
    if column not in numbers:
        return []
    closeness = np.abs(bowl.covariance[numbers[column]]) / (
        bowl.spread * bowl.spread[numbers[column]] + 1e-300
    )
    others = (one.column for one in study.brief.drivers if one.column in numbers.keys() - {column})
    return [name for name in others if closeness[numbers[name]] > TWINS]


def contrasts(study: Study) -> list[Contrast]:
    brief = study.brief
    found = {effect.column: Contrast.of(effect, study) for effect in brief.effects}
    if (pair := brief.pair_map) and pair.inseparable:
        for column in [own for own in brief.leading if own in pair.columns][:1]:
            found[column] = Contrast.of_pair(pair, study)
    told: list[Contrast] = []
    for contrast in (found[column] for column in brief.leading if column in found):
        if not any(contrast.column in earlier.twins for earlier in told):  # it is named there
            told.append(contrast)
    return told[:SENTENCES]


def weakest(study: Study) -> list[Segment]:
    """The groups with a fault that is beyond chance, the largest errors first."""
    faulty = [segment for segment in study.brief.segments if segment.faults]
    return sorted(faulty, key=lambda segment: -(segment.accuracy.share or 0))[:WEAK_GROUPS]
