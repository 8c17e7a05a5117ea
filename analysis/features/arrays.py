"""A study's rows as plain arrays, for code that a reader writes."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from analysis.core.arrays import Array
from analysis.errors import InputError
from analysis.features.dataset import Schema, prepare
from analysis.features.sample import Sample
from analysis.features.term_names import term_names
from analysis.settings import Settings


@dataclass(frozen=True)
class Arrays:
    X: Array
    y: Array
    X_test: Array
    y_test: Array
    names: list[str]  # of the columns of X

    @classmethod
    def of(cls, schema: Schema, train: Sample, test: Sample) -> "Arrays":
        X, X_test = (part.design(schema.terms)[:] for part in (train, test))
        names = term_names(schema.terms, schema.features)
        return cls(X, train.y, X_test, test.y, names)

    def save(self, file: Path) -> None:
        np.savez_compressed(file, **vars(self))


def load(
    source: Settings | str | os.PathLike[str] | None = None, rows: int | None = None
) -> Arrays:
    """Read, split and encode a table, or open the `features.npz` that a render wrote.

    With `rows`, each side of a table is a sample of at most so many.
    """
    if isinstance(source, Settings | None):
        data = prepare(source or Settings())
        train, test = (side.at_most(rows or len(side)) for side in (data.train, data.test))
        return Arrays.of(data.schema, train, test)
    if not isinstance(source, str | os.PathLike) or Path(source).suffix != ".npz" or rows:
        raise InputError("load takes features.npz alone, or Settings, as in Settings(table)")
    if not Path(source).is_file():
        raise InputError(f"no such file: {source}; start Python in the folder that has the paper")
    with np.load(source) as saved:
        return Arrays(**dict(saved) | {"names": saved["names"].tolist()})
