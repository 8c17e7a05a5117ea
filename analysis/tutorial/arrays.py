"""A study's rows as plain arrays, for code that a reader writes. A saved set needs numpy alone."""

import io
import os
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from analysis.core.arrays import Array
from analysis.errors import InputError

if TYPE_CHECKING:
    from analysis.settings import Settings

# The copy of the package that travels in a page or a notebook has no reader of tables. It has these
# files beside this one: always the second, and the first if the paper's own rows are public.
FEATURES, INSURANCE = "features.npz", "insurance.npz"


@dataclass(frozen=True)
class Arrays:
    X: Array
    y: Array
    X_test: Array
    y_test: Array
    names: list[str]  # of the columns of X

    def as_bytes(self) -> bytes:
        """The content of a `features.npz`."""
        file = io.BytesIO()
        np.savez_compressed(file, **vars(self))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Arrays":
        with np.load(io.BytesIO(content)) as saved:
            return cls(**dict(saved) | {"names": saved["names"].tolist()})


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


def load_insurance() -> Arrays:
    return _carried(INSURANCE) or load()


def _open(file: Path) -> Arrays:
    if file.is_file():
        return Arrays.from_bytes(file.read_bytes())
    if str(file) == FEATURES:
        if own_rows := _carried(FEATURES):
            return own_rows
        if stand_in := _carried(INSURANCE):
            print("The paper's own rows are not here, so its listings run on the bundled")
            print("insurance table. What they print will differ from the text.")
            return stand_in
    raise InputError(f"no such file: {file}; start Python in the folder that has the paper")


def _carried(name: str) -> Arrays | None:
    file = resources.files("analysis.tutorial") / name
    return Arrays.from_bytes(file.read_bytes()) if file.is_file() else None
