"""The loss J = sum(residual**2) / 2m as a quadratic bowl, measured in one pass over the rows.

Throughout, theta holds the n weights and then the intercept.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from analysis.core.arrays import (
    Array,
    Indices,
    Rows,
    as_matrix,
    as_vector,
    require_finite,
)
from analysis.core.sums import centred_blocks, sums_about

LAST_DIGIT = 1e-15  # of a number; a smaller spread than this is rounding error
NEARLY_PERFECT = 1e-7  # of y's variance; under this, the bowl's sums have lost half of J's digits


@dataclass(frozen=True)
class Bowl:
    """The means and covariances of X and y: all that the loss knows about the rows."""

    x_mean: Array  # (n,)
    y_mean: float
    covariance: Array  # (n, n), of the features
    cross: Array  # (n,), covariance of each feature with y
    y_variance: float

    @cached_property
    def H(self) -> Array:
        """X'X / m, where X ends in a column of ones."""
        mean = np.append(self.x_mean, 1.0)
        H = np.outer(mean, mean)
        H[:-1, :-1] += self.covariance
        return H

    @cached_property
    def g(self) -> Array:
        """X'y / m, where X ends in a column of ones."""
        return np.append(self.cross + self.x_mean * self.y_mean, self.y_mean)

    @cached_property
    def limit(self) -> float:
        return stability_limit(self.H)

    @property
    def origin(self) -> Array:
        """The theta of all zeros, where descent starts."""
        return np.zeros(len(self.x_mean) + 1)

    @property
    def spread(self) -> Array:
        """Each feature's standard deviation."""
        return np.sqrt(np.diag(self.covariance))

    def gradient(self, theta: Array) -> Array:
        gradient: Array = self.H.dot(theta) - self.g
        return gradient

    def loss(self, theta: Array) -> Array:
        """J at one theta, or at each row of a path: half of (residual variance + bias squared)."""
        weights, intercept = theta[..., :-1], theta[..., -1]
        variance = ((weights @ self.covariance - 2 * self.cross) * weights).sum(axis=-1)
        bias = weights @ self.x_mean + intercept - self.y_mean
        loss: Array = (np.maximum(variance + self.y_variance, 0) + bias**2) / 2
        return loss

    def select(self, features: Indices) -> "Bowl":
        """The bowl of a model with only these features."""
        return replace(
            self,
            x_mean=self.x_mean[features],
            covariance=self.covariance[np.ix_(features, features)],
            cross=self.cross[features],
        )


def stability_limit(H: Array) -> float:
    """2 / lambda_max. Descent is stable exactly when its rate is under this."""
    return 2 / float(np.linalg.eigvalsh(H)[-1])


def measure(X: ArrayLike, y: ArrayLike) -> Bowl:
    """The loss bowl of features X, shape (m, n), and target y, shape (m,)."""
    matrix = as_matrix(X)
    return measure_rows(matrix, as_vector(y, len(matrix)))


@np.errstate(all="ignore")  # NaN and overflow show in the sums, which are checked once
def measure_rows(X: Rows, y: Array) -> Bowl:
    m = X.shape[0]
    # Sums are taken about a rough centre, or a feature like 2024.5 +- 0.3 would lose its digits.
    probe = slice(0, m, max(1, m // 64))
    x_centre, y_centre = X[probe].mean(axis=0), y[probe].mean()
    xx, yx, yy = sums_about(X, y, x_centre, y_centre)
    if not (np.isfinite(xx).all() and np.isfinite(yy + y_centre**2 + x_centre @ x_centre).all()):
        require_finite(y, "y")
        require_finite(X[:], "X")
        raise ValueError("X or y is too large to square; divide it by a power of ten")

    x_offset, y_offset = yx[1] / m, yy[1] / m
    covariance = xx / m - np.outer(x_offset, x_offset)
    varies = np.diag(covariance) > (LAST_DIGIT * x_centre) ** 2
    return Bowl(
        x_mean=x_centre + x_offset,
        y_mean=float(y_centre + y_offset),
        covariance=covariance * np.outer(varies, varies),
        cross=(yx[0] / m - x_offset * y_offset) * varies,
        y_variance=max(float(yy[0] / m - y_offset**2), 0.0),
    )


def from_rows(bowl: Bowl, X: Rows, y: Array, theta: Array) -> tuple[float, Array]:
    """J and its gradient from the residuals themselves, which keeps digits that H loses.

    The gradient is that of the centred features: mean(r * (x - mean(x))), then mean(r).
    """
    weights = theta[:-1]
    level = theta[-1] + bowl.x_mean @ weights
    squares, gradient = 0.0, np.zeros_like(theta)
    for rows, block in centred_blocks(X, bowl.x_mean):
        residual = block @ weights + (level - y[rows])
        squares += float(residual @ residual)
        gradient[:-1] += residual @ block
        gradient[-1] += residual.sum()
    return squares / (2 * len(y)), gradient / len(y)


def losses_along(path: Array, bowl: Bowl, X: Rows, y: Array) -> Array:
    """J at every point of a path, accurate even where the fit is nearly perfect."""
    losses = bowl.loss(path)
    if not losses[-1] < NEARLY_PERFECT * bowl.y_variance:
        return losses
    # J is now a small difference of large sums. Measure the same bowl about the path's end.
    end, gradient = from_rows(bowl, X, y, path[-1])
    bias = float(gradient[-1])
    about_end = replace(bowl, cross=-gradient[:-1], y_mean=-bias, y_variance=2 * end - bias**2)
    return about_end.loss(path - path[-1])
