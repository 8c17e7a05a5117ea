"""Each check, on the blank, on right answers in several forms, and on each usual slip."""

import re

import numpy as np
import pytest
from helpers import ROOT

import analysis
from analysis import worst_group
from analysis.core.scores import skewness
from analysis.tutorial.exercises.checks import CHECKS

_PATTERN = r"\.blank}\n(.*?)```.*?\.check}\n(.*?)```.*?#\| echo: true\n(.*?)```"
PAPER = {
    check.split('"')[1]: (blank, check, solution)
    for blank, check, solution in re.findall(
        _PATTERN, (ROOT / "report.qmd").read_text("utf-8"), re.S
    )
}


@pytest.fixture
def verdict(capsys):
    """Of the paper's own solution with one edit, or of its blank."""

    def mark(exercise, old="", new="", blank=False):
        empty, check, solution = PAPER[exercise]
        assert old in solution
        names = {"np": np, "analysis": analysis}
        code = empty if blank else solution.replace(old, new)
        # What a solution goes on to print may need its answer to be right.
        exec(
            re.split(r"\n(?=print|for (share|name)|wide,)", code)[0] if old else code,
            names,
        )
        names |= (
            {} if blank or "for_parcels" in names else {"for_parcels": "plain", "for_rents": "log"}
        )
        capsys.readouterr()
        exec(check, names)
        return capsys.readouterr().out.strip()

    return mark


def test_the_paper_has_every_exercise_in_order():
    assert list(PAPER) == list(CHECKS)


@pytest.mark.parametrize("exercise", CHECKS)
def test_a_blank_gets_no_hint_and_the_solution_is_right(verdict, exercise):
    assert verdict(exercise, blank=True) == "Not yet. Put your answer in place of each `...`."
    assert verdict(exercise).startswith("Right.")


STEP, UPDATE = "1 - 0.5 * (-4 / 3)", "w, b = w - rate * X.T @ r / len(y), b - rate * r.mean()"
LOG = "np.exp(analysis.fit(X, np.log(y + 1)).predict(X_test)) - 1"
STANDARD, SLOPES = "(X_test - mean) / spread", "X.T @ pull / len(y), pull.mean()"
FEATURE = "X[:, smoker] * (X[:, bmi] >= 30)"
OTHER_RIGHT_FORMS = [
    ("step", STEP, "1.667"),
    ("step", STEP, "np.array([5 / 3])"),
    ("axes", "8, 2", "np.linalg.eigvalsh([[5, 3], [3, 5]])"),
    ("axes", "8, 2", "[2.0, 8.0]"),
    ("loop", "return w, b, losses", "return [list(w), np.array([b]), np.array(losses)]"),
    ("loop", UPDATE, "w -= rate * (r @ X) / len(r); b -= rate * sum(r) / len(r)"),
    ("standardise", "X.std(axis=0)", "X.std(axis=0, ddof=1)"),
    ("standardise", "    return (X - mean) / spread", "    X -= mean; X /= spread\n    return X"),
    ("limit", "2 / np", "2.001 / np"),
    (
        "rmse",
        "np.sqrt(np.mean((predicted - actual) ** 2))",
        "np.linalg.norm(actual - predicted) / 2",
    ),
    ("log", LOG, "np.exp(analysis.fit(X, np.log(y)).predict(X_test))"),
    ("unscale", "np.sum(w * mean / spread)", "(w / spread) @ mean"),
    ("fastest", "2 / (smallest + largest)", "1 / np.mean([smallest, largest])"),
    ("fastest", "2 / (", "1.9999 / ("),
    ("relative", SLOPES, "(X * pull[:, None]).mean(axis=0), [sum(pull) / len(y)]"),
    ("feature", FEATURE, "X[:, [smoker]] * X[:, [bmi]]"),
    ("feature", FEATURE, "[row[smoker] == 1 and row[bmi] > 30 for row in X]"),
]


@pytest.mark.parametrize(("exercise", "old", "new"), OTHER_RIGHT_FORMS)
def test_a_right_answer_may_take_another_form(verdict, exercise, old, new):
    assert verdict(exercise, old, new).startswith("Right.")


SLIPS = [
    ("step", STEP, "1 / 3", "is 0.33333. That is what you get if you step along the slope"),
    ("step", STEP, "3", "do not take the mean"),
    ("step", STEP, "7 / 3", "leave out the rate"),
    ("step", STEP, "2", "first step's slope again"),
    ("step", STEP, "-4 / 3", "stop at the slope"),
    ("step", STEP, "2 / 3", "the step alone"),
    ("step", STEP, "1.7", "give more digits"),
    ("step", STEP, "1.6", "is 1.6. Find the three errors"),
    ("loop", "w - rate", "w + rate", "w steps the wrong way"),
    ("loop", "return w, b", "return b, w", "w first"),
    ("loop", "np.zeros(X.shape[1])", "np.zeros(2)", "but not for one"),
    ("rmse", "** 2", "^ 2", "written `**`"),
    ("log", "y_test, plain)", "y_test, np.exp(analysis.fit(X, np.log(y)).predict(X_test)))", "way"),
    ("feature", FEATURE, "table.X[:, 0]", "own `X`"),
    ("step", STEP, "'five thirds'", "not made of numbers"),
    ("step", STEP, "[1, 2]", "should be one number"),
    ("axes", "8, 2", "5, 3", "read them off"),
    ("axes", "8, 2", "5, 5", "its diagonal"),
    ("axes", "2 / 8", "1 / 8", "the safe rate"),
    ("axes", "2 / 8", "1", "the flattest axis"),
    ("axes", "2 / 8", "8", "stop at the largest"),
    ("loop", "X @ w + b - y", "y - X @ w - b", "step along the gradient"),
    ("loop", "/ len(y), b - rate * r.mean()", ", b - rate * r.sum()", "do not divide by m"),
    ("loop", " / len(y)", "", "step in w is not divided"),
    ("loop", "rate * r.mean()", "rate * r.sum()", "step in b adds up"),
    ("loop", "rate *", "2 * rate *", "a factor of 2"),
    ("loop", "rate *", "", "leave out the rate"),
    ("loop", "b - rate * r.mean()", "b", "b never moves"),
    ("loop", "b - rate", "b + rate", "b steps the wrong way"),
    ("loop", UPDATE, "w -= rate * r @ X / len(y); b -= rate * np.mean(X @ w + b - y)", "has moved"),
    ("loop", "    return", "        return", "inside the loop"),
    ("loop", "range(epochs)", "range(1, epochs)", "one step too few"),
    ("loop", "r = X @ w + b - y", "r = -y", "once, before the loop"),
    ("loop", "r**2) / 2", "r**2)", "leave out the half"),
    ("loop", "np.mean(r**2)", "np.sum(r**2)", "add up the squares"),
    ("loop", "    return w, b, losses", "", "Is its `return` missing?"),
    ("loop", "w, b, losses\n", "w, b\n", "Give 3 things"),
    ("loop", "np.zeros(X.shape[1])", "np.zeros((X.shape[1], 1))", "m by m table"),
    ("loop", "X.T @ r", "X @ r", "stopped, with ValueError"),
    ("standardise", STANDARD, "(X_test - X_test.mean(0)) / X_test.std(0)", "their own means"),
    ("standardise", STANDARD, "X_test", "Your Z_test is ["),
    ("standardise", "(X - mean) / spread,", "X - mean,", "do not rescale"),
    ("standardise", "(X - mean) / spread,", "X / spread,", "do not centre"),
    ("standardise", "(X - mean) / spread,", "X - mean / spread,", "brackets are missing"),
    ("standardise", "X.std", "X.var", "the variance"),
    ("standardise", "axis=0", "", "Use axis=0"),
    (
        "standardise",
        "X.mean(axis=0), X.std(axis=0)",
        "(B := np.vstack([X, X_test])).mean(0), B.std(0)",
        "have a say",
    ),
    ("limit", ", np.ones(len(flats.X))", "", "column of ones"),
    ("limit", " / len(X1)", "", "number of rows"),
    ("limit", "[flats.X,", "[analysis.standardise(flats.X).apply(flats.X),", "standardise first"),
    ("limit", ".max()", ".min()", "the flattest axis"),
    ("rmse", "np.sqrt", "", "leave out the root"),
    ("rmse", "np.mean", "np.sum", "do not take the mean"),
    ("rmse", "np.mean(", "1 / (len(actual) - 1) * np.sum(", "m - 1"),
    ("rmse", "** 2)", "** 2) / 2", "halve it"),
    ("rmse", "np.sqrt(np.mean(", "np.mean(np.sqrt(", "gives the MAE"),
    ("rmse", "np.mean((predicted - actual) ** 2)", "np.mean(predicted - actual) ** 2", "cancel"),
    ("log", "y_test, plain)", "y, analysis.fit(X, y).predict(X))", "the training rows"),
    ("log", "analysis.fit(X, y)", "analysis.fit(X_test, y_test)", "train on the test rows"),
    ("log", "plain).rmse", "plain).rmse ** 2", "leave out the root"),
    ("log", "plain).rmse", "plain).mae", "the MAE"),
    ("log", "y_test, plain)", "y_test, log)", "wrong way round"),
    ("log", "y_test, log)", "np.log1p(y_test), np.log1p(log))", "you score the logs"),
    ("log", "y_test, log)", "y_test, np.log1p(log))", "logs against prices"),
    ("log", ")) - 1", "))", "do not take it off"),
    ("log", "def my", "for_parcels, for_rents = 'log', 'log'\ndef my", "Go by the lower RMSE"),
    ("log", "def my", "for_parcels, for_rents = 'Plain', ...\ndef my", "On rents they are"),
    ("unscale", "w / spread,", "w,", "leave them as they were"),
    ("unscale", "w / spread,", "w * spread,", "multiply by the spread"),
    ("unscale", " - np.sum(w * mean / spread)", "", "Your intercept is 5."),
    ("unscale", "b - np", "b + np", "should be subtracted"),
    ("unscale", "mean / spread)", "mean)", "the old weights"),
    ("unscale", "np.sum", "", "should be one number"),
    ("fastest", "2 / (smallest + largest)", "1 / largest", "the safe rate"),
    ("fastest", "2 / (smallest + largest)", "2 / largest", "the limit"),
    ("fastest", "2 /", "1 /", "factor of 2"),
    ("fastest", "2 / (smallest + largest)", "1 / smallest", "flattest axis alone"),
    ("relative", "X @ w + b - y", "y - X @ w - b", "sign is turned round"),
    ("relative", " / len(y)", "", "do not divide by m"),
    ("relative", "pull = ", "pull = 2 * ", "keep the 2"),
    ("relative", "pull = ", "pull = 0.5 * ", "keep the half"),
    ("relative", "y**2", "y", "by the price once"),
    ("relative", " / y**2", "", "plain squared error"),
    (
        "relative",
        "pull.mean()",
        "0.3",
        "slope for the intercept is 0.3. The weights' slopes are right",
    ),
    ("relative", "X.T @ pull", "X.T @ pull[:, None]", "has shape (2, 1)"),
    ("feature", FEATURE, "X[:, 0] ** 2", "less than a tenth"),
    ("feature", FEATURE, "X[:, 0] + X[:, 1]", "says nothing new"),
    ("feature", FEATURE, "np.log(X[:, smoker])", "infinite or NaN"),
    ("feature", FEATURE, "X[0]", "has shape"),
]


@pytest.mark.parametrize(("exercise", "old", "new", "diagnosis"), SLIPS)
def test_each_usual_slip_is_named(verdict, exercise, old, new, diagnosis):
    said = verdict(exercise, old, new)
    assert said.startswith("Not yet.") and diagnosis in said


def test_the_practice_tables_mislead_by_their_skew_as_the_paper_says():
    parcels, rents = (skewness(analysis.practice(name).y) for name in ("parcels", "rents"))
    assert parcels > 1 and abs(rents) < 0.5


def test_the_worst_group_has_the_large_misses_and_rows_enough():
    random = np.random.default_rng(0)
    table = np.column_stack([random.random(200), *(random.random((3, 200)) < 0.3)])
    table[:, 3] = np.arange(200) < 3
    misses = random.normal(size=200) * (1 + 4 * table[:, 2] + 500 * table[:, 3])
    assert worst_group(table[3:], misses[3:]) == 2
    assert worst_group(table, misses) != 3
    assert worst_group(table[:, [0, 0]], misses) is None
