"""A study's rows as plain arrays, for code that a reader writes. A saved set needs numpy alone."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from analysis.core.arrays import Array
from analysis.errors import InputError

if TYPE_CHECKING:
    from analysis.settings import Settings


@dataclass(frozen=True)
class Arrays:
    X: Array
    y: Array
    X_test: Array
    y_test: Array
    names: list[str]  # of the columns of X

    def save(self, file: Path) -> None:
        np.savez_compressed(file, **vars(self))


def load(
    source: "Settings | str | os.PathLike[str] | None" = None, rows: int | None = None
) -> Arrays:
    """Read, split and encode a table, or open the `features.npz` that a render wrote.

    With `rows`, each side of a table is a sample of at most so many.
    """
    if isinstance(source, str | os.PathLike) and Path(source).suffix == ".npz" and not rows:
        return _open(Path(source))
    from analysis.tutorial.encoded import encode_table  # which needs the reader of tables

    return encode_table(source, rows)


def _open(file: Path) -> Arrays:
    if not file.is_file():
        raise InputError(f"no such file: {file}; start Python in the folder that has the paper")
    with np.load(file) as saved:
        return Arrays(**dict(saved) | {"names": saved["names"].tolist()})
