"""Mark the reader's choice between the plain model and the log, and the scores behind it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from analysis.core.fitting import fit
from analysis.tutorial.arrays import Arrays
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
from analysis.tutorial.exercises.practice import practice

TABLES = ("parcels", "rents")


def check_log(function: Callable[..., Any], *choices: Any) -> str:
    scores = [_checked_scores(function, name) for name in TABLES]
    for name, choice, (plain, log) in zip(TABLES, choices, scores, strict=True):
        shown = f"Your scores are right. On {name} they are {plain:.3g} plain, and {log:.3g} log."
        if choice is ... or str(filled(choice)).strip().lower() not in ("plain", "log"):
            raise NotYet(f'{shown} Now choose "plain" or "log" for it.')
        if choice.strip().lower() != ("log" if log < plain else "plain"):
            raise NotYet(f"{shown} Go by the lower RMSE, and not by how skewed the prices are.")
    return "The skewed table adds, and the even one multiplies: only a test could tell."


def _checked_scores(function: Callable[..., Any], name: str) -> tuple[float, float]:
    table = practice(name)
    X, y, X_test, y_test = table.X, table.y, table.X_test, table.y_test
    plain, log = parts_of(result_of(function, X, y, X_test, y_test), ["plain RMSE", "log RMSE"])
    on_price, on_log = fit(X, y), fit(X, np.log1p(y))
    quotes, logs = on_price.predict(X_test), on_log.predict(X_test)
    right_plain, right_logs = rmse(y_test, quotes), _fair_log_scores(table)
    slips = {
        "you score the training rows": rmse(y, on_price.predict(X)),
        "you train on the test rows": rmse(y_test, fit(X_test, y_test).predict(X_test)),
        "you leave out the root": right_plain**2,
        "you take the MAE": np.abs(quotes - y_test).mean(),
        "the two scores are the wrong way round": _nearest(
            right_logs, f"plain RMSE on {name}", plain
        ),
    }
    hint = "Train on X and y, and set the predictions for X_test against y_test."
    compare(f"plain RMSE on {name}", plain, right_plain, slips, hint, BY_HAND)
    right_log = _nearest(right_logs, f"log RMSE on {name}", log)
    slips = {
        "you score the logs. Turn them back into prices first": rmse(np.log1p(y_test), logs),
        "you set logs against prices. Turn them back first": rmse(y_test, logs),
        "you add 1 before the log, and do not take it off again": rmse(y_test, np.exp(logs)),
        "you score the training rows": rmse(y, np.expm1(on_log.predict(X))),
    }
    hint = "The plain score is right. Train on log(y + 1), and turn the predictions back."
    compare(f"log RMSE on {name}", log, right_log, slips, hint, BY_HAND)
    return right_plain, right_log


def _nearest(scores: list[float], part: str, answer: Any) -> float:
    theirs = as_shaped(part, answer, ())
    return min(scores, key=lambda score: float(abs(score - theirs)))


def _fair_log_scores(table: Arrays) -> list[float]:
    """With a shift of 1 or none, and with smearing or without."""
    scores = []
    for shift in (1, 0):
        logs = np.log(table.y + shift)
        model = fit(table.X, logs)
        smear = np.mean(np.exp(logs - model.predict(table.X)))
        quotes = np.exp(model.predict(table.X_test))
        scores += [rmse(table.y_test, factor * quotes - shift) for factor in (1, smear)]
    return scores
