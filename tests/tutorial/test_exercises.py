import numpy as np
import pytest

from analysis import check, worst_group

X = np.random.default_rng(0).uniform(1, 9, (30, 2))
WRONG = {
    "step": (1.5,),
    "rmse": (lambda actual, predicted: np.mean((predicted - actual) ** 2),),
    "limit": (2 / np.linalg.eigvalsh(X.T @ X / 30).max(), X),
    "smearing": (1.0, X[:, 0]),
    "unscale": (lambda w, b, mean, spread: (w / spread, b),),
    "fastest": (lambda smallest, largest: 1 / largest,),
    "relative": (lambda X, y, w, b: (X.T @ ((X @ w + b - y) / y) / len(y), 0),),
}


@pytest.mark.parametrize("exercise", WRONG)
def test_a_plausible_wrong_answer_gets_a_hint(exercise, capsys):
    check(exercise, *WRONG[exercise])
    said = capsys.readouterr().out
    assert said.startswith("Not yet.") and "raised" not in said


def test_a_rounded_answer_is_right_and_a_crash_is_reported(capsys):
    check("step", 1.667)
    check("rmse", lambda actual, predicted: 1 / 0)
    right, crashed = capsys.readouterr().out.splitlines()
    assert right == "Right." and "Not yet" in crashed and "ZeroDivisionError" in crashed


def test_the_worst_group_has_the_large_misses_and_rows_enough():
    random = np.random.default_rng(0)
    table = np.column_stack([random.random(200), *(random.random((3, 200)) < 0.3)])
    table[:, 3] = np.arange(200) < 3
    misses = random.normal(size=200) * (1 + 4 * table[:, 2] + 500 * table[:, 3])
    assert worst_group(table[3:], misses[3:]) == 2
    assert worst_group(table, misses) != 3
    assert worst_group(table[:, [0, 0]], misses) is None
