"""Mark the reader's own loop, by running the same loop with each usual slip in it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from analysis.core import loop, warmup
from analysis.core.arrays import Array
from analysis.tutorial.exercises.answers import (
    BY_CODE,
    NotYet,
    as_shaped,
    compare,
    is_close,
    parts_of,
    result_of,
)

ROWS, RATE, EPOCHS = 20, 0.01, 5  # so few steps that every slip still shows


def check_loop(function: Callable[..., Any]) -> None:
    X, y = (rows[:ROWS] for rows in warmup.load())
    _check_on(X, y, function)
    try:
        _check_on(X[:, :1], y, function)
    except (NotYet, ValueError, IndexError):
        raise NotYet(
            "It works for two features, but not for one. Take their number from X."
        ) from None


def _check_on(X: Array, y: Array, function: Callable[..., Any]) -> None:
    answers = parts_of(result_of(function, X, y, RATE, EPOCHS), ["w", "b", "losses"])
    if np.size(answers[0]) < np.size(answers[1]) == X.shape[1]:
        raise NotYet("Return w first, and then b.")
    w, b, losses = loop.descend(X, y, RATE, EPOCHS)
    slips = {
        "you step along the gradient, or take the price less the prediction": _walk(X, y, -1, -1),
        "you add up over the rows, and do not divide by m": _walk(X, y, ROWS, ROWS),
        "the step in w is not divided by m": _walk(X, y, ROWS, 1),
        "the step in b adds up the errors, and does not take their mean": _walk(X, y, 1, ROWS),
        "the gradient has a factor of 2, which the half in the loss cancels": _walk(X, y, 2, 2),
        "you leave out the rate": _walk(X, y, 1 / RATE, 1 / RATE),
        "b never moves": _walk(X, y, 1, 0),
        "w steps the wrong way": _walk(X, y, -1, 1),
        "b steps the wrong way": _walk(X, y, 1, -1),
        "b's step uses errors from after w has moved": _walk(X, y, 1, 1, one_at_a_time=True),
        "`return` is inside the loop, so that it takes one step": _walk(X, y, 1, 1, epochs=1),
        "the loop takes one step too few": _walk(X, y, 1, 1, epochs=EPOCHS - 1),
        "the errors are worked out once, before the loop": EPOCHS * _walk(X, y, 1, 1, epochs=1),
    }
    ended = np.append(as_shaped("w", answers[0], w.shape), as_shaped("b", answers[1], ()))
    hint = "Start from zero. In each epoch, find the errors and step w and b against their slopes."
    if is_close(ended[:-1], w, BY_CODE):
        hint = "w is right. The slope for b is the mean error."
    compare(f"list of w and b after {EPOCHS} epochs", ended, np.append(w, b), slips, hint)
    after_each_step = loop.descend(X, y, RATE, EPOCHS + 1)[2][1:]
    loss_slips = {
        "you leave out the half": 2 * losses,
        "you add up the squares, and do not take their mean": ROWS * losses,
        "you record the loss after each step, and not before it": after_each_step,
    }
    hint = "w and b are right. The loss is half the mean of the squared errors."
    compare("list of losses", answers[2], losses, loss_slips, hint)


def _walk(
    X: Array,
    y: Array,
    w_factor: float,
    b_factor: float,
    epochs: int = EPOCHS,
    one_at_a_time: bool = False,
) -> Array:
    """Where descent ends if its steps in w and in b are so many times the right ones."""
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        r = X @ w + b - y
        w = w - w_factor * RATE * (X.T @ r) / len(y)
        b = b - b_factor * RATE * (X @ w + b - y if one_at_a_time else r).mean()
    return np.append(w, b)
