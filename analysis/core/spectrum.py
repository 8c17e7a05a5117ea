"""The bowl's curvature: how large a rate it allows, and how well it fixes the weights."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array
from analysis.core.bowl import Bowl
from analysis.core.scaling import Scaling

FLAT = 1e-13  # curvature under this share of the steepest is lost in rounding error
TOLERANCE = 1e-8  # relative error of the standardised weights that counts as converged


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


def stability_limit(H: Array) -> float:
    """2 / lambda_max. Descent is stable exactly when its rate is under this."""
    return 2 / float(np.linalg.eigvalsh(H)[-1])


def inverse_root(bowl: Bowl) -> Array:
    """R with R'R = inverse(H): one row for each direction in which the bowl is not flat.

    It is found in standardised units, because an unscaled H can span more than 16 digits.
    """
    scaling = Scaling.of(bowl)
    curvature, directions = np.linalg.eigh(scaling.reshape(bowl).H)
    curved = curvature > FLAT * curvature[-1]
    return scaling.to_original((directions[:, curved] / np.sqrt(curvature[curved])).T)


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
    return Spectrum(stability_limit(bowl.H), lambda_min)


def distance_to_bottom(bowl: Bowl, theta: Array) -> tuple[float, bool]:
    """The relative error of theta in standardised units, and whether the bottom is one point."""
    scaling = Scaling.of(bowl)
    unit, scaled = scaling.reshape(bowl), scaling.to_scaled(theta)
    root = inverse_root(unit)
    error = root.T @ (root @ unit.gradient(scaled))
    # The intercept is left out of the size, or a large mean would excuse wrong slopes.
    size = max(
        float(np.linalg.norm((scaled - error)[:-1])),
        1e-6 * float(np.hypot(bowl.y_mean, np.sqrt(bowl.y_variance))),
    )
    return (float(np.linalg.norm(error)) / size if size else 0.0), len(root) == len(theta)
