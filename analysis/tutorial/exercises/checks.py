"""Each exercise's right answer, beside what its usual slips give. Reading on will spoil them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from analysis.core import warmup
from analysis.core.arrays import Array
from analysis.core.bowl import measure, stability_limit
from analysis.core.fitting import fit
from analysis.core.scaling import standardise
from analysis.tutorial.exercises.answers import (
    BY_HAND,
    NotYet,
    as_shaped,
    compare,
    filled,
    parts_of,
    result_of,
    rmse,
)
from analysis.tutorial.exercises.log_or_plain import check_log
from analysis.tutorial.exercises.loop_check import check_loop
from analysis.tutorial.exercises.practice import practice

type Function = Callable[..., Any]
GOOD_FEATURE = 0.1  # of the RMSE, that a feature must save. A curve in one column saves far less


def check_step(weight: Any) -> None:
    x, w, rate = np.array([-1, 0, 1]), 1.0, 0.5
    errors = 5 + w * x - np.array([3, 3, 9])
    slope = np.mean(errors * x)
    slips = {
        "you step along the slope, and not against it": w + rate * slope,
        "you add up over the rows, and do not take the mean": w - rate * 3 * slope,
        "you leave out the rate": w - slope,
        "you use the first step's slope again. The errors have changed since": 2.0,
        "you stop at the slope. Now take a step against it": slope,
        "you give the step alone. Add it to the weight that you had": -rate * slope,
    }
    hint = "Find the three errors at w = 1 first, and from them the slope."
    compare("weight", weight, w - rate * slope, slips, hint, BY_HAND)


def check_axes(eigenvalues: Any, limit: Any) -> None:
    filled([eigenvalues, limit])
    pair = np.sort(as_shaped("pair of eigenvalues", eigenvalues, (2,)))
    slips = {"you read them off the matrix": [3, 5], "you take its diagonal": [5, 5]}
    hint = "Work out H times (1, 1), and H times (1, -1). By how much is each multiplied?"
    compare("pair of eigenvalues", pair, [2, 8], slips, hint, BY_HAND)
    _compare_limit(limit, 2, 8, {}, "The eigenvalues are right. Which of them fails first?")


def check_limit(limit: Any) -> None:
    flats = practice("flats")
    X, y = flats.X, flats.y
    flattest, *_, steepest = np.linalg.eigvalsh(measure(X, y).H)
    slips = {
        "you leave out the intercept's column of ones": stability_limit(X.T @ X / len(y)),
        "you do not divide by the number of rows": 2 / steepest / len(y),
        "you standardise first": measure(standardise(X).apply(X), y).limit,
    }
    _compare_limit(limit, flattest, steepest, slips, "Build H, and then find its eigenvalues.")


def _compare_limit(
    limit: Any, flattest: float, steepest: float, slips: dict[str, float], hint: str
) -> None:
    slips = slips | {
        "you take the safe rate, which is half the limit": 1 / steepest,
        "you take the flattest axis. The steepest fails first": 2 / flattest,
        "you stop at the largest eigenvalue": steepest,
    }
    compare("limit", limit, 2 / steepest, slips, hint, BY_HAND)


def check_standardise(function: Function) -> None:
    X, X_test = warmup.load()[0][:20], warmup.load("test")[0][:8]
    Z, Z_test = parts_of(result_of(function, X, X_test), ["Z", "Z_test"])
    mean, spread, both = X.mean(axis=0), X.std(axis=0), np.vstack([X, X_test])
    # Either kind of standard deviation makes the bowl round.
    if np.allclose(as_shaped("Z", Z, X.shape).std(axis=0, ddof=1), 1):
        spread = X.std(axis=0, ddof=1)
    for part, answer, rows in (("Z", Z, X), ("Z_test", Z_test, X_test)):
        slips = {
            "you leave the rows as they were": rows,
            "you centre, and do not rescale": rows - mean,
            "you rescale, and do not centre": rows / spread,
            "the brackets are missing, so that only the mean is divided": rows - mean / spread,
            "you divide by the variance": (rows - mean) / spread**2,
            "you take one mean for the whole table. Use axis=0": (rows - X.mean()) / X.std(),
            "the test rows have a say in the means": (rows - both.mean(0)) / both.std(0),
            "the test rows use their own means and spreads": (rows - rows.mean(0)) / rows.std(0),
        }
        hint = "Subtract each column's training mean, and divide by its training spread."
        compare(part, answer, (rows - mean) / spread, slips, hint)


def check_rmse(function: Function) -> None:
    actual, predicted = np.array([10.0, 20, 30, 40]), np.array([12.0, 17, 30, 47])
    errors = predicted - actual
    squares = errors**2
    slips = {
        "you leave out the root": squares.mean(),
        "you add up, and do not take the mean": np.sqrt(squares.sum()),
        "you divide by m - 1. A plain mean divides by m": np.sqrt(squares.sum() / 3),
        "you halve it, as the loss does": np.sqrt(squares.mean() / 2),
        "you take the root before the mean, which gives the MAE": np.abs(errors).mean(),
        "you take the mean before the square, so that misses cancel": abs(errors.mean()),
    }
    part, hint = "RMSE of the errors 2, -3, 0 and 7", "Read its name from right to left."
    compare(part, result_of(function, actual, predicted), np.sqrt(squares.mean()), slips, hint)


def check_unscale(function: Function) -> None:
    w, b = np.array([3.0, 2.0]), 5.0
    mean, spread = np.array([10.0, 4.0]), np.array([2.0, 0.5])
    weights, intercept = parts_of(result_of(function, w, b, mean, spread), ["weights", "intercept"])
    hint = "Put (x - mean) / spread in place of z, and collect the terms."
    slips = {"you leave them as they were": w, "you multiply by the spread": w * spread}
    compare("list of weights", weights, w / spread, slips, hint)
    shift = np.sum(w * mean / spread)
    others = {
        "you leave it as it was": b,
        "you add the constants that should be subtracted": b + shift,
        "you use the old weights for the constants": b - w @ mean,
    }
    compare("intercept", intercept, b - shift, others, f"The weights are right. {hint}")


def check_fastest(function: Function) -> None:
    for smallest, largest in ((0.5, 7.0), (2.0, 3.0)):
        slips = {
            "you take the safe rate": 1 / largest,
            "you take the limit, where the steepest axis never settles": 2 / largest,
            "you drop a factor of 2": 1 / (smallest + largest),
            "you suit the flattest axis alone": 1 / smallest,
        }
        part, rate = (
            f"rate for {smallest:g} and {largest:g}",
            result_of(function, smallest, largest),
        )
        hint = "Make the steepest axis shrink exactly as fast as the flattest."
        compare(part, rate, 2 / (smallest + largest), slips, hint, BY_HAND)


def check_relative(function: Function) -> None:
    X, y = (rows[:20] for rows in warmup.load())
    w, b = np.array([1.0, -2.0]), 0.5
    answers = parts_of(result_of(function, X, y, w, b), ["the weights' slopes", "the intercept's"])
    errors = X @ w + b - y
    pull = errors / y**2
    pulls = {
        "the sign is turned round. An error is the prediction less the price": -pull,
        "you add up over the rows, and do not divide by m": len(y) * pull,
        "you keep the 2 that the half should cancel": 2 * pull,
        "you keep the half that the 2 should cancel": pull / 2,
        "you divide by the price once. The chain rule divides by it again": errors / y,
        "you differentiate the plain squared error": errors,
    }
    hint = "Differentiate one row's term by its error first, and then go on as for squared error."
    slips = {slip: X.T @ wrong / len(y) for slip, wrong in pulls.items()}
    compare("gradient for the weights", answers[0], X.T @ pull / len(y), slips, hint)
    others = {slip: wrong.mean() for slip, wrong in pulls.items()}
    hint = "The weights' slopes are right. The intercept is the weight of a feature that is 1."
    compare("slope for the intercept", answers[1], pull.mean(), others, hint)


def check_feature(function: Function) -> str:
    table = practice("insurance")
    if np.shape(result_of(function, table.X_test)) == (len(table.X),):
        raise NotYet(
            "Use the function's own `X`, and not `table.X`: it is given the test rows too."
        )
    new, new_test = (
        as_shaped("feature", np.squeeze(result_of(function, X)), (len(X),))
        for X in (table.X, table.X_test)
    )
    if not np.isfinite([*new, *new_test]).all():
        raise NotYet("Your feature is infinite or NaN on some rows.")

    def scored(X: Array, X_test: Array) -> float:
        return rmse(table.y_test, fit(X, table.y).predict(X_test))

    widened, widened_test = (
        np.column_stack([table.X, new]),
        np.column_stack([table.X_test, new_test]),
    )
    before, after = scored(table.X, table.X_test), scored(widened, widened_test)
    change = f"Your feature takes the test RMSE from {before:,.0f} to {after:,.0f}."
    if after <= (1 - GOOD_FEATURE) * before:
        return change
    if not fit(widened, table.y).determined:
        raise NotYet(f"{change} It is a weighted sum of the old features, so it says nothing new.")
    raise NotYet(
        f"{change} That saves less than a tenth. What do the largest misses have in common?"
    )


# In the paper's order.
CHECKS: dict[str, Callable[..., str | None]] = {
    "step": check_step,
    "axes": check_axes,
    "loop": check_loop,
    "standardise": check_standardise,
    "limit": check_limit,
    "rmse": check_rmse,
    "log": check_log,
    "unscale": check_unscale,
    "fastest": check_fastest,
    "relative": check_relative,
    "feature": check_feature,
}
