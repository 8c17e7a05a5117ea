"""Marks the paper's exercises. Reading on will spoil them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from analysis.core import warmup
from analysis.core.arrays import Array
from analysis.core.bowl import measure
from analysis.core.scaling import standardise
from analysis.core.scores import score

CLOSE_ENOUGH = 5e-3  # lets an answer worked out by hand be rounded to three digits

# Each of these gives the reader's result beside the right one.
Marked = tuple[Any, Any]


def _step(w: float) -> Marked:
    x, y, start, rate = np.array([-1, 0, 1]), np.array([-2, -2, 4]), 1.0, 0.5
    return w, start - rate * np.mean((start * x - y) * x)


def _rmse(rmse: Callable[[Array, Array], float]) -> Marked:
    X, y = warmup.load()
    return rmse(y, X[:, 0]), score(y, X[:, 0]).rmse


def _limit(limit: float, X: Array) -> Marked:
    return limit, measure(10 * X, np.zeros(len(X))).limit


def _smearing(factor: float, shifted_prices: Array) -> Marked:
    return factor, shifted_prices.mean() / np.exp(np.log(shifted_prices).mean())


def _unscale(unscale: Callable[..., tuple[Array, float]]) -> Marked:
    scaling, theta = standardise(warmup.load()[0]), warmup.PLANTED
    weights, intercept = unscale(theta[:-1], theta[-1], scaling.centre, scaling.spread)
    return np.append(weights, intercept), scaling.to_original(theta)


def _fastest(rate: Callable[[float, float], float]) -> Marked:
    flattest, steepest = np.array([0.5, 2.0]), np.array([7.0, 3.0])
    return list(map(rate, flattest, steepest)), 2 / (flattest + steepest)


def _relative(gradient: Callable[..., tuple[Array, float]]) -> Marked:
    X, y = warmup.load()
    w, b = np.array([1.0, -2.0]), 0.5
    pull = (X @ w + b - y) / y**2
    by_weight, by_intercept = gradient(X, y, w, b)
    return np.append(by_weight, by_intercept), [*(pull @ X / len(y)), pull.mean()]


_EXERCISES: dict[str, tuple[Callable[..., Marked], str]] = {
    "step": (_step, "Find the three errors at w = 1 first, and from them the slope."),
    "rmse": (_rmse, "Square the errors, take their mean, and then the root."),
    "limit": (_limit, "The limit is 2 over the largest eigenvalue of the new H."),
    "smearing": (_smearing, "With no features, every row's prediction is the mean of the logs."),
    "unscale": (
        _unscale,
        "Put (x - mean) / spread in place of z, and collect the terms. b is one number.",
    ),
    "fastest": (_fastest, "Make the steepest axis shrink exactly as fast as the flattest."),
    "relative": (_relative, "By the chain rule, each row's error is divided by its price twice."),
}


def check(exercise: str, answer: Any, *given: Any) -> None:
    """Print whether an answer is right, with a hint if it is not."""
    mark, hint = _EXERCISES[exercise]
    try:
        theirs, right = (np.asarray(one, dtype=float) for one in mark(answer, *given))
    except Exception as error:  # an unfinished answer can fail in any way
        unfilled = "ellipsis" in str(error)
        print(f"Not yet. {hint if unfilled else f'Your answer raised {error!r}.'}")
        return
    is_right = theirs.shape == right.shape and np.allclose(theirs, right, CLOSE_ENOUGH, 0)
    print("Right." if is_right else f"Not yet. {hint}")
