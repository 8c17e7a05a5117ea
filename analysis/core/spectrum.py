"""The bowl's curvature: how large a rate it allows, and how well it fixes the weights."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array
from analysis.core.bowl import Bowl
from analysis.core.scaling import Scaling

FLAT = 1e-13  # curvature under this share of the steepest is lost in rounding error
TOLERANCE = 1e-8  # relative error of the standardised weights that counts as converged
SMALLEST_SLOPES = 1e-6  # of the target's size; an error relative to less would be only rounding
SMALL = 64  # rows of a matrix that is quicker to invert whole than by halves


@dataclass(frozen=True)
class Spectrum:
    """The extreme eigenvalues of H."""

    limit: float  # of the learning rate
    lambda_min: float

    @property
    def lambda_max(self) -> float:
        return 2 / self.limit

    @property
    def condition(self) -> float:
        return self.lambda_max / self.lambda_min if self.lambda_min else float("inf")

    def growth(self, learning_rate: float) -> float:
        """The factor by which an epoch multiplies the loss along the steepest direction."""
        return (1 - learning_rate * self.lambda_max) ** 2


def inverse_root(bowl: Bowl) -> Array:
    """R with R'R = inverse(H): one row for each direction in which the bowl is not flat.

    It is found in standardised units, because an unscaled H can span more than 16 digits.
    """
    scaling = Scaling.of(bowl)
    H = scaling.reshape(bowl).H
    with suppress(np.linalg.LinAlgError):  # for a large H, far quicker than its eigenvectors
        root = _inverse_of_triangle(np.linalg.cholesky(H))
        if FLAT * np.trace(H) * (root * root).sum() < 1:  # then no direction can be flat
            return scaling.to_original(root)
    curvature, directions = np.linalg.eigh(H)
    curved = curvature > FLAT * curvature[-1]
    return scaling.to_original((directions[:, curved] / np.sqrt(curvature[curved])).T)


def _inverse_of_triangle(L: Array) -> Array:
    """Of a lower triangular matrix, by halves."""
    if len(L) <= SMALL:
        return np.asarray(np.linalg.inv(L), dtype=float)
    half, inverse = len(L) // 2, np.zeros_like(L)
    top, foot = _inverse_of_triangle(L[:half, :half]), _inverse_of_triangle(L[half:, half:])
    inverse[:half, :half], inverse[half:, half:] = top, foot
    inverse[half:, :half] = -foot @ L[half:, :half] @ top
    return inverse


def bottom(bowl: Bowl) -> Array:
    """The lowest point, by linear algebra. It checks descent, and never stands in for it."""
    scaling = Scaling.of(bowl)
    unit = scaling.reshape(bowl)
    root = inverse_root(unit)
    return scaling.to_original(root.T @ (root @ unit.g))


def spectrum(bowl: Bowl) -> Spectrum:
    root = inverse_root(bowl)
    singular = len(root) < len(bowl.H)
    lambda_min = 0.0 if singular else 1 / float(np.linalg.eigvalsh(root @ root.T)[-1])
    return Spectrum(bowl.limit, lambda_min)


def distance_to_bottom(bowl: Bowl, theta: Array) -> tuple[float, bool]:
    """The relative error of theta in standardised units, and whether the bottom is one point."""
    scaling = Scaling.of(bowl)
    unit, scaled = scaling.reshape(bowl), scaling.to_scaled(theta)
    root = inverse_root(unit)
    error = root.T @ (root @ unit.gradient(scaled))
    # The intercept is left out of the size, or a large mean would excuse wrong slopes.
    size = max(
        float(np.linalg.norm((scaled - error)[:-1])),
        SMALLEST_SLOPES * float(np.hypot(bowl.y_mean, np.sqrt(bowl.y_variance))),
    )
    return (float(np.linalg.norm(error)) / size if size else 0.0), len(root) == len(theta)
