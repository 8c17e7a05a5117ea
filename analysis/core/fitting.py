"""Descent with nothing to tune: standardise, then take conjugate steps until the weights settle."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from analysis.core.arrays import Array, Rows, as_matrix, as_vector
from analysis.core.bowl import Bowl, from_rows, losses_along, measure_rows
from analysis.core.descent import Outcome, Run, iterate
from analysis.core.link import LINKS, Link
from analysis.core.poisson import fit_log_link
from analysis.core.rules import conjugate
from analysis.core.scaling import Scaling
from analysis.core.spectrum import FLAT, TOLERANCE

ROUNDING = 4e-15  # the relative size at which a gradient computed from H is only noise
ROUNDS = 8  # each wins back digits that H has lost; after so many, none is left to win


def fit(X: ArrayLike, y: ArrayLike, link: Link = "identity") -> Run:
    """The best weights of X, in X's own units, found by descent.

    By least squares; or with link="log", for a mean of exp(X @ w + b), by the Poisson loss.
    """
    if link not in LINKS:
        raise ValueError(f"link must be 'identity' or 'log', not {link!r}")
    matrix = as_matrix(X)
    target = as_vector(y, len(matrix))
    if link == "log":
        return fit_log_link(matrix, target)
    return converge(measure_rows(matrix, target), matrix, target)


def converge(
    bowl: Bowl, X: Rows, y: Array, start: Array | None = None, penalty: Array | float = 0.0
) -> Run:
    """Descend from `start` to the bottom of J + sum(penalty * weights**2) / 2."""
    scaling = Scaling.of(bowl)
    ridge = penalty / scaling.spread**2
    unit = scaling.reshape(bowl)
    unit = replace(unit, covariance=unit.covariance + np.diag(ridge))
    flat, curvature = _flat_directions(unit.covariance)
    # Curving the flat directions, and never pushing along them, gives the shortest solution.
    unit = replace(unit, covariance=unit.covariance + flat @ flat.T)

    slopes = np.zeros(len(ridge)) if start is None else start[:-1] * scaling.spread
    legs = [np.append(slopes, bowl.y_mean)[None]]  # the best intercept of centred features
    gradient = unit.gradient(legs[0][0])[:-1]
    outcome: Outcome = "epoch_limit"
    for _ in range(ROUNDS):
        leg, doubt = _descend_slope(unit, gradient - flat @ (flat.T @ gradient), curvature)
        legs.append(legs[-1][-1] + leg[1:] if len(leg) > 1 else legs[-1][-1:])
        theta = legs[-1][-1]
        if doubt <= TOLERANCE * np.linalg.norm(theta[:-1]):
            outcome = "converged"
            break
        # H has lost digits that the rows still hold: ask them for the gradient, and go again.
        exact = from_rows(bowl, X, y, scaling.to_original(theta))[1]
        gradient = exact[:-1] / scaling.spread + ridge * theta[:-1]

    path = scaling.to_original(np.concatenate(legs))
    theta, losses = path[-1], losses_along(path, bowl, X, y)[:-1]
    determined = flat.size == 0
    return Run(
        theta[:-1], float(theta[-1]), bowl.gradient(theta), losses, path, outcome, determined
    )


def _flat_directions(covariance: Array) -> tuple[Array, Array]:
    """The directions with no curvature, as columns, and the curvatures of all the others."""
    curvature = np.linalg.eigvalsh(covariance)
    count = int((curvature <= FLAT * curvature[-1]).sum())
    flat = np.linalg.eigh(covariance)[1][:, :count] if count else covariance[:, :0]
    return flat, (curvature[count:] if count < len(curvature) else np.ones(1))


def _descend_slope(unit: Bowl, gradient: Array, curvature: Array) -> tuple[Array, float]:
    """The path from a point with this gradient, and how far its end may be from the bottom."""
    size = float(np.abs(gradient).max()) or 1.0  # keeps the rule's squares from underflowing
    local = replace(unit, cross=-gradient / size, y_mean=0.0)
    noise = ROUNDING * curvature[-1]

    def level(step: Array, gradient: Array) -> bool:
        return bool(gradient @ gradient <= noise**2 * (step @ step))

    path = iterate(local.gradient, local.origin, conjugate(local.H), len(gradient), level)
    slope = np.linalg.norm(local.gradient(path[-1])) + 2 * noise * np.linalg.norm(path[-1])
    return path * size, float(size * slope / curvature[0])
