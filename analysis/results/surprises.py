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
from analysis.reading.dates import as_date

EACH_WAY, COLUMNS = 4, 6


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
    data: Dataset, honest: Array, test_prices: Array, leading: list[Feature]
) -> Surprises:
    sides = [(data.train, honest), (data.test, test_prices)]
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


def _shown(feature: Feature, row: Sample, texts: dict[str, pa.Array]) -> str:
    name, value = feature.name, row.inputs[feature.name][0]
    if isinstance(feature, Category):
        return str(texts[name][int(row.rows[0]) - 1].as_py() or "(missing)")
    if row.inputs.get(input_key(name, "missing"), [False])[0]:
        return "(missing)"
    return as_date(value) if feature.is_date else as_typed(float(f"{value:.7g}"))
