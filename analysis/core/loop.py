"""Gradient descent, as the paper teaches it. The paper's listing is taken from this function.

descent.py walks the same path far faster. X.T @ r / m multiplies out to H @ theta - g, and H and g
do not change from step to step, so it reads the rows only once.
"""

import numpy as np

from analysis.core.arrays import Array


def descend(X: Array, y: Array, rate: float, epochs: int) -> tuple[Array, float, Array]:
    """The weights, the intercept, and the loss before each step."""
    w, b, losses = np.zeros(X.shape[1]), 0.0, []
    for _ in range(epochs):
        r = X @ w + b - y  # every row's error, shape (m,)
        losses.append(np.mean(r**2) / 2)  # the loss J
        w = w - rate * (X.T @ r) / len(y)  # a step against dJ/dw
        b = b - rate * r.mean()  # and against dJ/db
    return w, b, np.array(losses)
