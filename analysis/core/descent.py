"""Batch gradient descent: one loop, and two rules for its step."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from numbers import Integral, Real
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from analysis.core.arrays import Array, Rows, as_matrix, as_vector, require_finite
from analysis.core.bowl import Bowl, losses_along, measure_rows
from analysis.core.spectrum import TOLERANCE, distance_to_bottom, stability_limit

Outcome: TypeAlias = Literal["converged", "epoch_limit", "diverged"]
Gradient: TypeAlias = Callable[[Array], Array]  # theta -> gradient
Rule: TypeAlias = Callable[[Array], Array]  # gradient -> step
Stop: TypeAlias = Callable[[Array, Array], bool]  # (theta, gradient) -> stop here?

EXPLODED = 1e12  # a run stops once its loss is this many times its first


def iterate(
    gradient_at: Gradient, theta: Array, rule: Rule, steps: int, stop: Stop | None = None
) -> Array:
    """Walk downhill from theta, and return every point visited."""
    path = [theta]
    for _ in range(steps):
        gradient = gradient_at(theta)
        if stop and stop(theta, gradient):
            break
        theta = theta + rule(gradient)
        path.append(theta)
    return np.array(path)


def fixed_rate(learning_rate: float) -> Rule:
    return lambda gradient: -learning_rate * gradient


def conjugate(H: Array) -> Rule:
    """Momentum, with the momentum and the rate that lower the loss most at each step.

    In exact arithmetic only the last step carries momentum. Rounding lets a direction undo
    older steps too, so all are remembered, and len(H) steps reach the bottom of any bowl.
    """
    steps, bends = np.zeros_like(H), np.zeros_like(H)
    taken = count()

    def rule(gradient: Array) -> Array:
        t = next(taken)
        direction = (bends[:t] @ gradient) @ steps[:t] - gradient
        bend = H @ direction
        curvature = direction @ bend
        if not curvature > 0:
            return np.zeros_like(gradient)
        steps[t], bends[t] = direction, bend / curvature
        step: Array = -(gradient @ direction) / curvature * direction
        return step

    return rule


@dataclass(frozen=True)
class Run:
    """Where a descent ended, and how it got there."""

    weights: Array
    intercept: float
    gradient: Array  # of J at the returned weights, intercept last
    losses: Array  # losses[t] is J before update t
    path: Array  # path[t] is theta before update t; the last row is the result
    outcome: Outcome
    determined: bool  # False if other weights fit the rows equally well

    @property
    def epochs(self) -> int:
        return len(self.path) - 1

    def predict(self, X: ArrayLike) -> Array:
        matrix = as_matrix(X)
        if matrix.shape[1] != len(self.weights):
            raise ValueError(f"X must have {len(self.weights)} features, not {matrix.shape[1]}")
        require_finite(matrix, "X")
        predicted: Array = matrix @ self.weights + self.intercept
        return predicted


def descend(X: ArrayLike, y: ArrayLike, learning_rate: float = 0.01, epochs: int = 1000) -> Run:
    """Plain batch descent from zero on X as given. Divergence is an outcome, not an error."""
    if not (isinstance(learning_rate, Real) and 0 < learning_rate < np.inf):
        raise ValueError(f"learning_rate must be a positive number, not {learning_rate!r}")
    if not (isinstance(epochs, Integral) and epochs >= 1):
        raise ValueError(f"epochs must be a whole number, 1 or more, not {epochs!r}")
    matrix = as_matrix(X)
    target = as_vector(y, len(matrix))
    return descend_bowl(measure_rows(matrix, target), learning_rate, epochs, (matrix, target))


@np.errstate(over="ignore", invalid="ignore")  # a wild rate can overflow in a single step
def descend_bowl(
    bowl: Bowl, learning_rate: float, epochs: int, rows: tuple[Rows, Array] | None = None
) -> Run:
    """`descend` on a measured bowl. With its rows, a loss near zero keeps its digits."""
    unstable = learning_rate > stability_limit(bowl.H)
    ceiling = EXPLODED * bowl.loss(bowl.origin)

    def exploded(theta: Array, gradient: Array) -> bool:
        return unstable and not bowl.loss(theta) <= ceiling

    path = iterate(bowl.gradient, bowl.origin, fixed_rate(learning_rate), epochs, exploded)
    if not np.isfinite(bowl.loss(path[-1]) + bowl.gradient(path[-1])).all():
        path = path[:-1]
    theta = path[-1]
    losses = (losses_along(path, bowl, *rows) if rows else bowl.loss(path))[:epochs]
    error, determined = distance_to_bottom(bowl, theta)
    settled: Outcome = "converged" if error <= TOLERANCE else "epoch_limit"
    outcome = "diverged" if unstable else settled
    gradient = bowl.gradient(theta)
    return Run(theta[:-1], float(theta[-1]), gradient, losses, path, outcome, determined)
