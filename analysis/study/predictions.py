"""Every row's price under every experiment."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from analysis.core.arrays import Array
from analysis.features.dataset import Dataset
from analysis.features.inputs import Inputs
from analysis.features.sample import Sample
from analysis.models.attempt import Predictor
from analysis.models.estimates import Estimates
from analysis.models.final import Final
from analysis.models.new_rows import make_way

if TYPE_CHECKING:
    import pandas as pd

_ROWS_AT_ONCE = 200_000  # a few tens of megabytes


class Predictions:
    """The columns of predictions.csv, for the training rows and for the test rows."""

    def __init__(self, data: Dataset, models: Mapping[str, Predictor], final: Final) -> None:
        """`best` and its limits come from a model that never saw the row."""

        def columns(part: Sample, honest: Estimates) -> dict[str, Any]:
            by_model = {name: _predict(model, part.inputs) for name, model in models.items()}
            best = dict(zip(("best", "lower", "upper"), honest, strict=True))
            return {"row": part.rows, "actual": part.y, **by_model, **best}

        self.final, self.one_file = final, data.schema.test_source is None
        training_rows = np.searchsorted(data.whole.sample.rows, data.train.rows)
        self.train = columns(data.train, final.honest.take(training_rows))
        self.test = columns(data.test, final.tested)
        if data.ids:
            name = make_way([data.ids.column], [*self.train, "split"])[0]
            self.train[name], self.test[name] = data.ids.train, data.ids.test

    def stretches(self) -> Iterator[pa.Table]:
        """In the file's order, a stretch at a time, so that no second copy of them is held."""
        sides = [("train", self.train), ("test", self.test)]
        for file in [sides] if self.one_file else [sides[:1], sides[1:]]:
            last = int(max(columns["row"][-1] for _, columns in file))
            for first in range(1, last + 1, _ROWS_AT_ONCE):
                pieces = [_stretch(side, columns, first) for side, columns in file]
                yield pa.concat_tables(pieces).sort_by("row")

    def frame(self) -> pd.DataFrame:
        frame: pd.DataFrame = pa.concat_tables(self.stretches()).to_pandas()
        return frame


def _predict(model: Predictor, inputs: Inputs) -> Array:
    """A stretch at a time, since a model makes many arrays as long as its inputs."""
    starts = range(0, len(inputs), _ROWS_AT_ONCE)
    return np.concatenate([model(inputs[start : start + _ROWS_AT_ONCE]) for start in starts])


def _stretch(side: str, columns: dict[str, Array], first_row: int) -> pa.Table:
    start, stop = np.searchsorted(columns["row"], [first_row, first_row + _ROWS_AT_ONCE])
    cells = {
        name: pa.array(values[start:stop], from_pandas=True) for name, values in columns.items()
    }
    return pa.table(cells).add_column(1, "split", pa.repeat(side, stop - start))
