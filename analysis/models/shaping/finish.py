"""Train all of an additive model's weights together, by the one loop."""

from collections.abc import Callable

import numpy as np

from analysis.core.arrays import Array
from analysis.core.descent import iterate
from analysis.core.link import LARGEST_POWER
from analysis.core.rules import quasi_newton
from analysis.models.shaping.workbench import Workbench

SETTLED = 1e-5  # the share of the loss that refitting each block alone could still save

# The parts' sums -> the best intercept for them, twice the total loss, and each row's residual.
type Loss = Callable[[Array], tuple[float, float, Array]]


def squared_error(target: Array, bench: Workbench) -> Loss:
    def loss(sums: Array) -> tuple[float, float, Array]:
        residual = target - sums
        intercept = float(residual @ bench.row_weights) / bench.rows
        weighted = (residual - intercept) * bench.row_weights
        return intercept, float(weighted @ (residual - intercept)), weighted

    return loss


def poisson(y: Array, row_weights: Array, bench: Workbench) -> Loss:
    """In the units of the bench's own loss, for which the penalties were tuned."""
    weights = row_weights * bench.rows / float(y @ row_weights)
    logs = np.log(np.where(y > 0, y, 1))

    def loss(sums: Array) -> tuple[float, float, Array]:
        sums = np.minimum(sums, LARGEST_POWER)
        means = np.exp(sums)
        factor = float(y @ weights / (means @ weights))  # the predictions total the prices
        deviance = 2 * float(weights * y @ (logs - sums - np.log(factor)))
        return float(np.log(factor)), deviance, weights * (y - factor * means)

    return loss


def descend(bench: Workbench, loss: Loss, steps: int) -> tuple[int, bool]:
    """From where the bench stands. Returns the steps that it took, and whether it settled."""
    blocks, ends = bench.blocks, np.cumsum([len(block.amounts) for block in bench.blocks])[:-1]
    penalty = np.concatenate([np.full(len(block.amounts), 1 / block.variance) for block in blocks])
    # In these units each block's own bowl is round, and only their overlap is left.
    unit = 1 / np.sqrt(np.concatenate([block.curvature for block in blocks]) + penalty)
    intercepts: list[float] = []
    totals: list[float] = []

    def gradient(theta: Array) -> Array:
        amounts, sums = theta * unit, np.zeros(len(bench.target))
        for block, block_amounts in zip(blocks, np.split(amounts, ends), strict=True):
            sums += block.X.times(block.weights(block_amounts))
        intercept, total, residual = loss(sums)
        intercepts.append(intercept)
        totals.append(total + float(penalty @ amounts**2))
        pulls = np.concatenate([block.pull(residual) for block in blocks])
        return np.asarray(unit * (penalty * amounts - pulls))

    def settled(theta: Array, gradient: Array) -> bool:
        return bool(gradient @ gradient <= SETTLED * totals[-1] + bench.least_noise)

    start = np.concatenate([block.amounts for block in blocks]) / unit
    path = iterate(gradient, start, quasi_newton(rate=1 / np.sqrt(len(blocks))), steps, settled)
    lowest = int(np.nanargmin(totals))
    for block, block_amounts in zip(blocks, np.split(path[lowest] * unit, ends), strict=True):
        bench.move(block, block_amounts)
    bench.residual += bench.intercept - intercepts[lowest]
    bench.intercept = intercepts[lowest]
    return len(path) - 1, len(path) <= steps
