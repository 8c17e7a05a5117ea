"""The sums that a bowl is made from, taken quickly: a block of rows at a time, in one buffer."""

from collections.abc import Iterator

import numpy as np

from analysis.core.arrays import BLOCK_ROWS, Array, Rows, blocks

# BLAS shares a product of more multiplications than this among its threads. With few features they
# mostly wait for each other, so a narrow X is multiplied in pieces that stay under it.
ONE_THREADS_WORK, NARROW = 430_000, 50


def sums_about(X: Rows, y: Array, x_centre: Array, y_centre: float) -> tuple[Array, Array, Array]:
    """With the centres taken off: X'X; then y'X above the sums of X; then y'y and the sum of y."""
    n = X.shape[1]
    xx, yx, yy = np.zeros((n, n)), np.zeros((2, n)), np.zeros(2)
    y_and_ones = np.ones((2, BLOCK_ROWS))
    piece_rows = ONE_THREADS_WORK // (n + 1) ** 2 if n <= NARROW else BLOCK_ROWS
    for rows, block in centred_blocks(X, x_centre):
        pair = y_and_ones[:, : len(block)]
        np.subtract(y[rows], y_centre, out=pair[0])
        for start in range(0, len(block), piece_rows):
            piece = block[start : start + piece_rows]
            xx += piece.T @ piece
        yx += pair @ block
        yy += pair @ pair[0]
    return xx, yx, yy


def centred_blocks(X: Rows, centre: Array) -> Iterator[tuple[slice, Array]]:
    """X - centre, a block at a time in one buffer. Tiling the centre beats broadcasting it."""
    for rows in blocks(X):
        block = X[rows]
        if rows.start == 0:  # the buffers take the first block's size and memory order
            centres, buffer = np.full_like(block, centre), np.empty_like(block)
        yield rows, np.subtract(block, centres[: len(block)], out=buffer[: len(block)])
