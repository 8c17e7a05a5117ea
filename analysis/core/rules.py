"""Step rules. Each turns a gradient into a step, and may remember the steps before."""

from collections.abc import Callable
from itertools import count
from typing import TypeAlias

import numpy as np

from analysis.core.arrays import Array

Rule: TypeAlias = Callable[[Array], Array]


def fixed_rate(learning_rate: float) -> Rule:
    return lambda gradient: -learning_rate * gradient


def momentum(learning_rate: float, beta: float) -> Rule:
    """Each step keeps the share `beta` of the one before."""
    velocity = np.zeros(1)

    def rule(gradient: Array) -> Array:
        nonlocal velocity
        velocity = beta * velocity - learning_rate * gradient
        return velocity

    return rule


def falling_rate(learning_rate: float, halved_after: float) -> Rule:
    """For minibatches, whose noise dies away only if the rate does."""
    taken = count()
    return lambda gradient: -learning_rate / (1 + next(taken) / halved_after) * gradient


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


def quasi_newton(root: Array) -> Rule:
    """Newton's step for a guess at the curvature, root'root = inverse(H), mended as we go (BFGS).

    It works in the units in which that guess makes the bowl round.
    """
    history: list[tuple[Array, Array]] = []  # each step, and the change in gradient that it made
    before = step = np.zeros(len(root))

    def rule(gradient: Array) -> Array:
        nonlocal before, step
        slope = root @ gradient
        if step @ slope > -0.9 * (step @ before):  # far up the other side: go back part of the way
            back = np.clip(step @ slope / (step @ (slope - before)), 0.5, 0.9) * step
            step = step - back
            return np.asarray(-back @ root)
        if step @ (slope - before) > 0:
            history.append((step, slope - before))
        before, step = slope, -_bent(slope, history)
        shift: Array = step @ root
        return shift

    return rule


def _bent(slope: Array, history: list[tuple[Array, Array]]) -> Array:
    """inverse(H) @ slope, for the H nearest to round that agrees with the latest steps."""
    if not history:
        return slope
    *earlier, (step, change) = history
    along = step @ slope / (step @ change)
    rest = _bent(slope - along * change, earlier)
    bent: Array = rest + (along - change @ rest / (step @ change)) * step
    return bent
