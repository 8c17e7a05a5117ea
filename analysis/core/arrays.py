"""Array types, and the checks that every public function makes on its arguments."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[np.float64]
type Indices = NDArray[np.signedinteger[Any]]
type Mask = NDArray[np.bool_]

BLOCK_ROWS = 2048  # few enough to stay in the processor's cache, enough to keep it busy


class Rows(Protocol):
    """An (m, n) matrix that hands out a slice of rows at a time, and so need not fit in memory."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: slice, /) -> Array: ...


def blocks(X: Rows) -> Iterator[slice]:
    rows = X.shape[0]
    return (slice(start, min(start + BLOCK_ROWS, rows)) for start in range(0, rows, BLOCK_ROWS))


def times(X: Rows, weights: Array) -> Array:
    """X @ weights, a block at a time."""
    return np.concatenate([np.zeros(0), *(X[rows] @ weights for rows in blocks(X))])


def as_numbers(values: ArrayLike, name: str) -> Array:
    try:
        if np.iscomplexobj(values):
            raise TypeError("it holds complex numbers")
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must be an array of real numbers; one-hot encode any text first ({error})"
        ) from None


def as_matrix(X: ArrayLike) -> Array:
    matrix = as_numbers(X, "X")
    if matrix.ndim != 2:
        raise ValueError(
            f"X must have shape (rows, features), not {matrix.shape}; "
            "for a single feature use X.reshape(-1, 1)"
        )
    if matrix.size == 0:
        raise ValueError(f"X is empty, with shape {matrix.shape}; give it rows and features")
    return matrix


def as_vector(y: ArrayLike, rows: int, name: str = "y") -> Array:
    vector = as_numbers(y, name)
    if vector.shape != (rows,):
        fix = f"use {name}.ravel()" if vector.size == rows else "give one value for each row"
        raise ValueError(f"{name} must have shape ({rows},), not {vector.shape}; {fix}")
    return vector


def require_finite(values: Array, name: str) -> None:
    if not np.isfinite(values).all():
        position = np.argwhere(~np.isfinite(values))[0].tolist()
        raise ValueError(f"{name}{position} is NaN or infinite; fill it in or drop that row")
