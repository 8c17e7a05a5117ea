"""The rows whose prices are furthest from what a model that never saw them expected."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from analysis.core.arrays import Array
from analysis.features.dataset import Dataset
from analysis.features.encoding import Category, Feature
from analysis.features.sample import Sample
from analysis.features.term_names import as_typed
from analysis.features.terms import input_key
from analysis.models.training import Training
from analysis.reading.dates import as_date

EACH_WAY, COLUMNS = 4, 6
SUSPECTS, RETRAINED_ROWS = 40, 20_000


@dataclass(frozen=True)
class Surprise:
    row: int
    in_test_file: bool
    actual: float
    predicted: float
    inputs: dict[str, str]  # of the leading columns


@dataclass(frozen=True)
class Surprises:
    dear: list[Surprise]  # these cost more than the model expected
    cheap: list[Surprise]


def find_surprises(
    data: Dataset, training: Training, fitted: Array, test_prices: Array, leading: list[Feature]
) -> Surprises:
    sides = [(training.held_out, training.held_out_prices), (data.test, test_prices)]
    sides += _suspects(data.train, fitted, training)
    rounding = 1e-6 * data.train.y.std()

    def surprise(sample: Sample, prices: Array, at: int) -> Surprise:
        texts = data.texts[sample is data.test]
        inputs = {one.name: _shown(one, sample[at : at + 1], texts) for one in leading[:COLUMNS]}
        own_file = sample is data.test and data.schema.test_source is not None
        row, actual = int(sample.rows[at]), float(sample.y[at])
        return Surprise(row, own_file, actual, float(prices[at]), inputs)

    def furthest(sign: int) -> list[Surprise]:
        found = []
        for sample, prices in sides:
            gaps = sign * (sample.y - prices)
            order = np.argpartition(-gaps, min(2000, len(gaps) - 1))[:2000]
            order = order[np.lexsort((order, -gaps[order]))]
            first_of_item = np.sort(np.unique(sample.places[order], return_index=True)[1])
            order = order[first_of_item][:EACH_WAY]
            found += [surprise(sample, prices, at) for at in order if gaps[at] > rounding]
        return sorted(found, key=lambda one: -abs(one.actual - one.predicted))[:EACH_WAY]

    return Surprises(furthest(1), furthest(-1))


def _suspects(train: Sample, fitted: Array, training: Training) -> list[tuple[Sample, Array]]:
    """A large table has rows that no fold held out. Price the oddest by a model without them."""
    unjudged = np.flatnonzero(~np.isin(train.rows, training.held_out.rows))
    if len(unjudged) > 2 * SUSPECTS:
        order = np.argpartition((train.y - fitted)[unjudged], [SUSPECTS, -SUSPECTS])
        unjudged = unjudged[np.r_[order[:SUSPECTS], order[-SUSPECTS:]]]
    suspects, others = train[unjudged], train.at_most(RETRAINED_ROWS)
    others = others[~np.isin(others.places, suspects.places)]
    model = training.retrain(others) if len(suspects) and len(others) else None
    return [(suspects, model(suspects.inputs))] if model else []


def _shown(feature: Feature, row: Sample, texts: dict[str, pa.Array]) -> str:
    name, value = feature.name, row.inputs[feature.name][0]
    if isinstance(feature, Category):
        return str(texts[name][int(row.rows[0]) - 1].as_py() or "(missing)")
    if row.inputs.get(input_key(name, "missing"), [False])[0]:
        return "(missing)"
    return as_date(value) if feature.is_date else as_typed(float(f"{value:.7g}"))
