"""The warm-up: a table made from known weights, so that descent can be marked against them."""

import numpy as np

from analysis.core.arrays import Array
from analysis.core.descent import Run, descend
from analysis.settings import PROJECT

PLANTED = np.array([3.0, 2.0, 5.6])  # the weights of x1 and x2, then the intercept
# Small enough for the steps to be seen, and long enough for them to arrive.
RATE = 0.01
EPOCHS = 2000


def load(part: str = "train") -> tuple[Array, Array]:
    """X and y of the "train" or the "test" table."""
    table = np.loadtxt(PROJECT / "data" / f"warmup_{part}.csv", delimiter=",")
    return table[:, :-1], table[:, -1]


def run() -> Run:
    return descend(*load(), RATE, EPOCHS)
