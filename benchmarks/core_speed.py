"""`descend` against a loop over the rows, and `fit` against scikit-learn and glum."""

import warnings
from functools import partial
from typing import Any

import numpy as np
from glum import GeneralizedLinearRegressor
from sklearn.linear_model import LinearRegression, PoissonRegressor, Ridge
from timing import faster, seconds

from analysis import descend, fit
from analysis.core.arrays import Array

# Each kind's standardised condition number is about 10 ** (2 * its value).
KINDS = {"independent": 0.0, "correlated, badly scaled": 2.0, "nearly collinear": 4.5}


def make(rows: int, columns: int, decades: float = 0.0) -> tuple[Array, Array]:
    random = np.random.default_rng(rows + columns)
    X = random.normal(size=(rows, columns))
    if decades:
        turn = np.linalg.qr(random.normal(size=(columns, columns)))[0]
        X = (X * np.logspace(0, -decades, columns)) @ turn * np.logspace(-2, 4, columns) + 100
    return X, X @ (random.normal(size=columns) / X.std(axis=0)) + random.normal(size=rows)


def row_loop(X: Array, y: Array) -> list[float]:
    """The textbook epoch, vectorised, which reads every row each time."""
    weights, intercept, losses = np.zeros(X.shape[1]), 0.0, []
    for _ in range(1000):
        residual = X @ weights + intercept - y
        losses.append(residual @ residual / (2 * len(y)))
        weights -= 0.01 * (residual @ X) / len(y)
        intercept -= 0.01 * residual.mean()
    return losses


def run() -> None:
    warnings.simplefilter("ignore")  # Ridge warns about the collinear tables
    for rows, columns, repeats, target in ((1_000_000, 20, 1, 200), (936, 8, 25, 2)):
        X, y = make(rows, columns)
        ours = seconds(partial(descend, X, y, 0.01, 1000), 25)
        theirs = seconds(partial(row_loop, X, y), repeats, warm_up=repeats > 1)
        faster(f"`descend`, {rows:,} x {columns}", ours, "row loop", theirs, target)

    for rows, columns, repeats in ((50_000, 25, 41), (1_000_000, 20, 9), (100_000, 300, 5)):
        for kind, decades in KINDS.items():
            X, y = make(rows, columns, decades)
            work, ours = (
                f"`fit`, {rows:,} x {columns}, {kind}",
                seconds(partial(fit, X, y), repeats),
            )
            for peer, model, target in (
                ("LinearRegression", LinearRegression(), 4),
                ("Ridge", Ridge(solver="cholesky"), 1 if columns == 300 else 2),
            ):
                faster(work, ours, peer, seconds(partial(model.fit, X, y), repeats), target)


def log_link() -> None:
    """Each peer runs at the loosest tolerance that gets its log prices right to 1e-7."""
    peers = {
        "glum": lambda tol: GeneralizedLinearRegressor(family="poisson", alpha=0, gradient_tol=tol),
        "newton-cholesky": lambda tol: PoissonRegressor(alpha=0, solver="newton-cholesky", tol=tol),
    }
    warnings.simplefilter("ignore")
    for rows, columns, repeats, target in (
        (1_000_000, 20, 5, 5),
        (50_000, 25, 21, 2),
        (100_000, 300, 3, 2),
    ):
        X, _ = make(rows, columns)
        random = np.random.default_rng(0)
        y = np.exp(X @ random.normal(0, 0.6 / columns**0.5, columns)) * random.gamma(4, 25, rows)
        best = np.log(peers["newton-cholesky"](1e-12).fit(X, y).predict(X))

        def accurate(model: Any, X: Array = X, best: Array = best) -> bool:
            return bool(np.sqrt(np.mean((np.log(model.predict(X)) - best) ** 2)) < 1e-7)

        assert accurate(fit(X, y, link="log"))
        times = {}
        for name, peer in peers.items():
            tolerance = next(t for t in np.logspace(1, -10, 12) if accurate(peer(t).fit(X, y)))
            times[name] = seconds(lambda: peer(tolerance).fit(X, y), repeats)  # noqa: B023
        quicker = min(times, key=times.__getitem__)
        ours = seconds(partial(fit, X, y, link="log"), repeats)
        faster(f'`fit(link="log")`, {rows:,} x {columns}', ours, quicker, times[quicker], target)
