"""Step rules. Each turns a gradient into a step, and may remember the steps before."""

from collections import deque
from collections.abc import Callable
from itertools import count, cycle

import numpy as np

from analysis.core.arrays import Array

type Rule = Callable[[Array], Array]

REMEMBERED = 15  # steps; older ones describe a curvature that has since changed
OVERSHOT = 0.9  # a step went too far if it ends on a rise this steep, against the fall it began on
TAKEN_BACK = 0.5, 0.9  # of such a step: enough to matter, but never all of it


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
    After so many, it starts afresh.
    """
    steps, bends = np.zeros_like(H), np.zeros_like(H)
    taken = cycle(range(len(H)))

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


def quasi_newton(root: Array | None = None, rate: float = 1.0) -> Rule:
    """Newton's step, with a curvature that is learnt from how the gradient changes (BFGS).

    It starts from a guess, root'root = inverse(H), or else from a fixed rate.
    """
    # The latest steps, each with the change that it made to the gradient.
    history: deque[tuple[Array, Array]] = deque(maxlen=REMEMBERED)
    before = step = np.zeros(1)

    def rule(gradient: Array) -> Array:
        nonlocal before, step, rate
        slope = gradient if root is None else root @ gradient  # in units where the guess is round
        uphill, was = np.sum(step * slope), np.sum(step * before)
        if uphill > -OVERSHOT * was:  # far up the other side: go back part of the way
            move = -np.clip(uphill / (uphill - was), *TAKEN_BACK) * step
            step = step + move
        else:
            if uphill > was:
                history.append((step, change := slope - before))
                rate = rate if root is not None else (uphill - was) / (change @ change)
            before = slope
            step = move = -_bent(slope, list(history), rate)
        return np.asarray(move if root is None else move @ root)

    return rule


def _bent(slope: Array, history: list[tuple[Array, Array]], rate: float) -> Array:
    """inverse(H) @ slope, for the H nearest to round that agrees with the latest steps."""
    if not history:
        return rate * slope
    *earlier, (step, change) = history
    along = step @ slope / (step @ change)
    rest = _bent(slope - along * change, earlier, rate)
    return np.asarray(rest + (along - change @ rest / (step @ change)) * step)
