"""Turn our numbers for a table's rows into the ones that a spreadsheet shows beside them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Numbering:
    above: int = 1  # spreadsheet rows above the data: titles, gaps and the header
    blanks: tuple[int, ...] = ()  # for each blank row among the data, how many data rows precede it

    def __call__(self, rows: ArrayLike) -> NDArray[np.int64]:
        """`rows` count from 1 at the first data row, and skip blank rows."""
        ours = np.asarray(rows, dtype=np.int64)
        return ours + self.above + np.searchsorted(self.blanks, ours)
