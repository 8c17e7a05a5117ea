"""Find the group of rows in which a model's misses gather."""

import numpy as np
from numpy.typing import ArrayLike

from analysis.core.arrays import as_matrix, as_vector, require_finite
from analysis.core.scores import explained_by_bins


def worst_group(X: ArrayLike, misses: ArrayLike) -> int | None:
    """The 0-or-1 column of X that best accounts for the size of the misses, if there is one.

    Both of its sides must have more rows than X has columns, to fit slopes of their own.
    """
    matrix = as_matrix(X)
    rows, features = matrix.shape
    sizes = np.abs(as_vector(misses, rows, "misses"))
    require_finite(matrix, "X")
    require_finite(sizes, "misses")
    ones, zeros = (matrix == 1).sum(axis=0), (matrix == 0).sum(axis=0)
    groups = np.flatnonzero((ones + zeros == rows) & (np.minimum(ones, zeros) > features))
    if features < 2 or not len(groups):
        return None
    return int(max(groups, key=lambda j: explained_by_bins(matrix[:, j] == 1, sizes)))
