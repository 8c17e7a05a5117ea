"""The gradient of squared error, estimated from a few rows at a time."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from analysis.core.arrays import Array, Indices, as_matrix, as_vector, require_finite
from analysis.core.descent import Gradient


def minibatches(X: ArrayLike, y: ArrayLike, size: int, seed: int = 0) -> Gradient:
    """A gradient function that reads the next `size` rows each time, and reshuffles each epoch."""
    matrix = as_matrix(X)
    target, random = as_vector(y, len(matrix)), np.random.default_rng(seed)
    require_finite(matrix, "X")
    require_finite(target, "y")
    if size < 1:
        raise ValueError(f"size must be 1 or more, not {size!r}")

    def batches() -> Iterator[Indices]:
        while True:
            yield from np.array_split(random.permutation(len(target)), max(1, len(target) // size))

    queue = batches()

    def gradient(theta: Array) -> Array:
        rows = next(queue)
        error = matrix[rows] @ theta[:-1] + theta[-1] - target[rows]
        return np.append(error @ matrix[rows] / len(rows), error.mean())

    return gradient
