"""The log of the mean: mu = exp(X @ w + b), trained on the loss mean(mu - y log mu)."""

from dataclasses import dataclass, field

import numpy as np

from analysis.core.arrays import Array, Rows, blocks, require_finite, times
from analysis.core.bowl import LAST_DIGIT, Bowl
from analysis.core.descent import Run, iterate
from analysis.core.link import exponential
from analysis.core.rules import quasi_newton
from analysis.core.spectrum import FLAT, TOLERANCE, inverse_root
from analysis.core.sums import centred_blocks

# A sample this large has nearly the same bottom, and the same curvature, as all the rows.
SAMPLE_ROWS_PER_WEIGHT, FEWEST_SAMPLE_ROWS = 60, 8000
HEAD_START = 3e-3  # how near its bottom the sample is taken; its own luck is larger than this
STEPS_A_ROUND, ROUNDS = 12, 40  # each round measures the curvature afresh


@dataclass(frozen=True)
class Poisson:
    """The loss, for prices in units of their mean."""

    X: Rows
    y: Array
    losses: dict[bytes, float] = field(default_factory=dict)  # at each theta that was visited

    def gradient(self, theta: Array) -> Array:
        """X'(mu - y) / m."""
        gradient, loss = np.zeros_like(theta), 0.0
        for rows in blocks(self.X):
            block, y = self.X[rows], self.y[rows]
            sums = block @ theta[:-1] + theta[-1]
            error = exponential(sums) - y
            gradient[:-1] += error @ block
            gradient[-1] += error.sum()
            loss -= y @ sums
        self.losses[theta.tobytes()] = float((loss + gradient[-1]) / len(self.y) + 1)
        return gradient / len(self.y)

    def curvature(self, theta: Array) -> Array:
        """R with R'R = inverse(H), where H = X' diag(mu) X / m: a bowl whose rows weigh mu."""
        mu = exponential(times(self.X, theta[:-1]) + theta[-1])
        weights, n = np.sqrt(mu / mu.sum()), len(theta) - 1
        centre = self.X[:: max(1, len(mu) // 64)].mean(axis=0)
        squares, offset = np.zeros((n, n)), np.zeros(n)
        for rows, block in centred_blocks(self.X, centre):
            block *= weights[rows, None]
            squares += block.T @ block
            offset += weights[rows] @ block
        if not np.isfinite(squares).all():
            require_finite(self.X[:], "X")
            raise ValueError("X is too large to square; divide it by a power of ten")
        covariance = squares - np.outer(offset, offset)
        varies = np.diag(covariance) > FLAT * np.diag(squares) + (LAST_DIGIT * centre) ** 2
        bowl = Bowl(centre + offset, 0.0, covariance * np.outer(varies, varies), 0 * offset, 0.0)
        root: Array = inverse_root(bowl) / np.sqrt(mu.mean())
        return root

    def descend(self, theta: Array, root: Array, tolerance: float) -> tuple[Array, Array, bool]:
        """One round: its path, the last gradient, and whether the bottom is within `tolerance`."""
        gradients: list[Array] = []

        def settled(theta: Array, gradient: Array) -> bool:
            if not np.isfinite(gradient).all():
                require_finite(self.X[:], "X")
            gradients.append(gradient)
            return bool(np.linalg.norm(root @ gradient) <= tolerance)

        path = iterate(self.gradient, theta, quasi_newton(root), STEPS_A_ROUND, settled)
        if len(path) == len(gradients):
            return path, gradients[-1], True
        # A trial step may have overshot, so the round ends at the lowest point that it measured.
        end = int(np.argmin([self.losses[point.tobytes()] for point in path[:-1]][::-1]))
        return path[: len(gradients) - end], gradients[-1 - end], False


@np.errstate(all="ignore")  # NaN and overflow in X show in the sums, which are checked
def fit_log_link(X: Rows, y: Array) -> Run:
    mean = float(y.mean())
    if not (0 < mean < np.inf and y.min() >= 0):
        require_finite(y, "y")
        raise ValueError('with link="log", y must have no negative value, and not be all zero')
    loss = Poisson(X, y / mean)
    theta, root = _head_start(loss)
    legs = [theta[None]]
    for _ in range(ROUNDS):
        leg, gradient, settled = loss.descend(legs[-1][-1], root, TOLERANCE)
        legs.append(leg[1:] if len(leg) > 1 else leg)
        if settled:
            break
        root = loss.curvature(leg[-1])

    path = np.concatenate(legs)
    losses = np.array([loss.losses[point.tobytes()] for point in path[:-1]])
    path[:, -1] += np.log(mean)  # and the rest go back to the prices' own units too
    return Run(
        weights=path[-1, :-1],
        intercept=float(path[-1, -1]),
        gradient=mean * gradient,
        losses=mean * (losses - np.log(mean)),
        path=path,
        outcome="converged" if settled else "epoch_limit",
        determined=len(root) == len(theta),
        link="log",
    )


def _head_start(loss: Poisson) -> tuple[Array, Array]:
    """Where to start, and the curvature there. A long table gets both from a sample of its rows."""
    m, n = loss.X.shape
    theta = np.zeros(n + 1)
    stride = m // max(SAMPLE_ROWS_PER_WEIGHT * n, FEWEST_SAMPLE_ROWS, m // 32)
    if stride > 2 and loss.y[::stride].any():
        sample = Poisson(np.ascontiguousarray(loss.X[::stride]), loss.y[::stride])
        path, _, settled = sample.descend(theta, sample.curvature(theta), HEAD_START)
        root = sample.curvature(path[-1])
        if settled and len(root) == len(theta):  # or the sample has missed some kind of row
            return path[-1], root
    return theta, loss.curvature(theta)


def perfect_loss(y: Array) -> float:
    """The loss if every prediction were right."""
    return float(np.mean(y - y * np.log(np.where(y > 0, y, 1))))
