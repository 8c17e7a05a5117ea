"""The descent of loop.py, made fast and general: any gradient, and any step from rules.py."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from analysis.core.arrays import Array, Rows, as_matrix, as_vector, require_finite
from analysis.core.bowl import Bowl, losses_along, measure_rows
from analysis.core.link import LINKS, Link
from analysis.core.rules import Rule, fixed_rate
from analysis.core.spectrum import TOLERANCE, distance_to_bottom

type Outcome = Literal["converged", "epoch_limit", "diverged"]
type Gradient = Callable[[Array], Array]  # theta -> gradient
type Stop = Callable[[Array, Array], bool]  # (theta, gradient) -> stop here?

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
    link: Link = "identity"

    @property
    def epochs(self) -> int:
        return len(self.path) - 1

    def predict(self, X: ArrayLike) -> Array:
        matrix = as_matrix(X)
        if matrix.shape[1] != len(self.weights):
            raise ValueError(f"X must have {len(self.weights)} features, not {matrix.shape[1]}")
        require_finite(matrix, "X")
        return LINKS[self.link](matrix @ self.weights + self.intercept)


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
    unstable = learning_rate > bowl.limit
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
