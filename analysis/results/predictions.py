"""Every row's price under every experiment."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from analysis.core.arrays import Array, Indices, Mask
from analysis.features.dataset import Dataset
from analysis.features.sample import Sample
from analysis.models.attempt import Predictor
from analysis.models.final import Final
from analysis.models.pricer import Pricer
from analysis.models.pricing import make_way

if TYPE_CHECKING:
    import pandas as pd

_ROWS_AT_ONCE = 200_000  # a few tens of megabytes


class Honest(NamedTuple):
    """Rows' prices by a model that never saw them, with their limits."""

    prices: Array
    lower: Array
    upper: Array

    def take(self, rows: Indices | Mask) -> "Honest":
        return Honest(*(own[rows] for own in self))

    def missed(self, y: Array) -> Mask:
        """Which prices lie outside their range."""
        return (y < self.lower) | (y > self.upper)

    def errors_in_widths(self, y: Array) -> Array:
        """Each error over the width of its range, so that dear rows and cheap ones compare."""
        widths = np.nan_to_num(self.upper - self.lower)
        return np.asarray((self.prices - y) / np.maximum(widths, widths.mean() / 100 or 1.0))


@dataclass(frozen=True)
class Predictions:
    """The columns of predictions.csv, for the training rows and for the test rows."""

    train: dict[str, Array]
    test: dict[str, Array]
    one_file: bool
    honest: Honest  # `best` and its limits, for the rows of the main file in their order
    final: Final  # the models that gave those prices

    @classmethod
    def of(
        cls, data: Dataset, models: Mapping[str, Predictor], winner: Pricer, final: Final
    ) -> "Predictions":
        """`best` and its limits come from a model that never saw the row."""

        def columns(part: Sample, honest: Iterable[Array]) -> dict[str, Any]:
            own = {name: model(part.inputs) for name, model in models.items()}
            best = dict(zip(("best", "lower", "upper"), honest, strict=True))
            return {"row": part.rows, "actual": part.y, **own, **best}

        rows, one_file = data.whole.sample.rows, data.schema.test_source is None
        honest = Honest(final.prices.copy(), final.lower.copy(), final.upper.copy())
        tested = winner.price(data.test.inputs)
        for own, values in zip(honest, tested, strict=True) if one_file else ():
            own[np.searchsorted(rows, data.test.rows)] = values
        train = columns(data.train, honest.take(np.searchsorted(rows, data.train.rows)))
        test = columns(data.test, tested)
        if data.ids:
            name = make_way([data.ids[0]], [*train, "split"])[0]
            train[name], test[name] = data.ids[1:]
        return cls(train, test, one_file, honest, final)

    def stretches(self) -> Iterator[pa.Table]:
        """In the file's order, a stretch at a time, so that no second copy of them is held."""
        sides = [("train", self.train), ("test", self.test)]
        for file in [sides] if self.one_file else [sides[:1], sides[1:]]:
            last = int(max(columns["row"][-1] for _, columns in file))
            for first in range(1, last + 1, _ROWS_AT_ONCE):
                pieces = [_stretch(side, columns, first) for side, columns in file]
                yield pa.concat_tables(pieces).sort_by("row")

    def frame(self) -> "pd.DataFrame":
        frame: pd.DataFrame = pa.concat_tables(self.stretches()).to_pandas()
        return frame


def _stretch(side: str, columns: dict[str, Array], first_row: int) -> pa.Table:
    start, stop = np.searchsorted(columns["row"], [first_row, first_row + _ROWS_AT_ONCE])
    cells = {name: pa.array(own[start:stop], from_pandas=True) for name, own in columns.items()}
    return pa.table(cells).add_column(1, "split", pa.repeat(side, stop - start))
