"""The warm-up: a table made from known weights, so that descent can be marked against them."""

import numpy as np

from analysis.core.arrays import Array
from analysis.core.descent import Run, descend

PLANTED = np.array([3.0, 2.0, 5.6])  # the weights of x1 and x2, then the intercept
ROWS = {"train": 1000, "test": 200}
NOISE = 0.3  # a standard deviation, small beside what the features add
# Small enough for the steps to be seen, and long enough for them to arrive.
RATE = 0.01
EPOCHS = 2000


def load(part: str = "train") -> tuple[Array, Array]:
    """X and y of the "train" or the "test" table."""
    random, tables = np.random.RandomState(0), {}  # numpy keeps this generator's stream fixed
    for name, rows in ROWS.items():
        X = random.uniform(0, [10, 5], (rows, 2)).round(3)
        y = X @ PLANTED[:-1] + PLANTED[-1] + random.normal(0, NOISE, rows)
        tables[name] = X, y.round(3)
    return tables[part]


def run() -> Run:
    return descend(*load(), RATE, EPOCHS)
