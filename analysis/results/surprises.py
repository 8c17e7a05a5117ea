"""The rows whose prices are furthest from what a model that never saw them expected."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array
from analysis.features.dataset import Dataset
from analysis.features.encoding import DIGEST, Category, Feature
from analysis.features.sample import Sample
from analysis.features.term_names import as_typed
from analysis.features.terms import input_key
from analysis.models.training import Training
from analysis.reading.dates import as_date

EACH_WAY, COLUMNS = 4, 6


@dataclass(frozen=True)
class Surprise:
    row: int
    in_test_file: bool
    actual: float
    predicted: float
    inputs: dict[str, str]  # of the leading columns, as the model sees them


@dataclass(frozen=True)
class Surprises:
    judged: int  # rows
    dear: list[Surprise]  # these cost more than the model expected
    cheap: list[Surprise]


def find_surprises(
    data: Dataset, training: Training, test_prices: Array, leading: list[Feature]
) -> Surprises:
    sides = [(training.held_out, training.held_out_prices), (data.test, test_prices)]

    def furthest(sign: int) -> list[Surprise]:
        found = []
        for sample, prices in sides:
            gaps = sign * (sample.y - prices)
            order = np.argsort(-gaps, kind="stable")[:2000]
            order = order[
                np.sort(np.unique(sample.places[order], return_index=True)[1])
            ]  # one of an item
            own_file = sample is data.test and data.schema.test_source is not None
            for at in order[:EACH_WAY]:
                if gaps[at] > 1e-6 * data.train.y.std():
                    inputs = {
                        one.name: _shown(one, sample[at : at + 1]) for one in leading[:COLUMNS]
                    }
                    found.append(
                        Surprise(
                            int(sample.rows[at]),
                            own_file,
                            float(sample.y[at]),
                            float(prices[at]),
                            inputs,
                        )
                    )
        return sorted(found, key=lambda one: -abs(one.actual - one.predicted))[:EACH_WAY]

    return Surprises(sum(len(sample) for sample, _ in sides), furthest(1), furthest(-1))


def _shown(feature: Feature, row: Sample) -> str:
    name, value = feature.name, row.inputs[feature.name][0]
    if not isinstance(feature, Category):
        if row.inputs.get(input_key(name, "missing"), [False])[0]:
            return "(missing)"
        return as_date(value) if feature.is_date else as_typed(float(f"{value:.7g}"))
    if feature.ranked:
        rank = int(row.inputs[input_key(name, "rank")][0])
        if rank < len(feature.ranked) and not feature.ranked[rank].startswith(DIGEST):
            return feature.ranked[rank]
    codes = row.inputs[input_key(name, "words")][0] if feature.words else []
    words = [feature.words[code] for code in codes if code < len(feature.words)]
    return " ".join(words[:3]) + " …" if words else "(rare)"
