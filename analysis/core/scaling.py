"""Standardising features, and carrying weights between scaled and original units."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from analysis.core.arrays import Array, Mask, as_matrix, require_finite
from analysis.core.bowl import Bowl, measure_rows


@dataclass(frozen=True)
class Scaling:
    """The change of units z = (x - centre) / spread."""

    centre: Array
    spread: Array

    @classmethod
    def of(cls, bowl: Bowl, chosen: Mask | bool = True) -> "Scaling":
        """Standardise the chosen features. A constant one is only centred."""
        spread = bowl.spread
        return cls(np.where(chosen, bowl.x_mean, 0.0), np.where(chosen & (spread > 0), spread, 1.0))

    def apply(self, X: ArrayLike) -> Array:
        matrix = as_matrix(X)
        if matrix.shape[1] != len(self.centre):
            raise ValueError(f"X must have {len(self.centre)} features, not {matrix.shape[1]}")
        require_finite(matrix, "X")
        return (matrix - self.centre) / self.spread

    def reshape(self, bowl: Bowl) -> Bowl:
        """The bowl that the scaled rows would give, with no second pass over them."""
        return replace(
            bowl,
            x_mean=(bowl.x_mean - self.centre) / self.spread,
            covariance=bowl.covariance / np.outer(self.spread, self.spread),
            cross=bowl.cross / self.spread,
        )

    def to_original(self, theta: Array) -> Array:
        """One theta, or each row of a path, in the features' own units."""
        weights = theta[..., :-1] / self.spread
        intercept = theta[..., -1] - weights @ self.centre
        return np.concatenate([weights, intercept[..., None]], axis=-1)

    def to_scaled(self, theta: Array) -> Array:
        return np.append(theta[:-1] * self.spread, theta[-1] + theta[:-1] @ self.centre)


def standardise(X: ArrayLike) -> Scaling:
    """Learn each feature's mean and standard deviation. Give it training rows only."""
    matrix = as_matrix(X)
    return Scaling.of(measure_rows(matrix, np.zeros(len(matrix))))
