import pytest

from analysis.study.uncertainty import coverage_verdict
from analysis.tutorial.findings import overall_verdict


@pytest.mark.parametrize(
    ("covered", "rows", "verdict"),
    [(0.8, 400, "short"), (0.98, 400, "ample"), (0.88, 10**6, "near"), (0.8, 20, "near")],
)
def test_coverage(covered, rows, verdict):
    assert coverage_verdict(covered, rows, 2 * rows) == verdict


@pytest.mark.parametrize(
    ("rmse", "mape", "verdict"),
    [
        ("better", "better", "both"),
        ("worse", "better", "relative_not_squared"),
        ("better", "worse", "squared_not_relative"),
        ("tie", "better", "relative"),
        ("better", None, "squared"),
        ("worse", "tie", "worse_on_one"),
        ("worse", None, "worse"),
        ("tie", "tie", "tie"),
        ("unsteady", "better", "few_rows"),
        ("unknown", "unknown", "unknown"),
        (None, None, "untried"),
    ],
)
def test_the_verdict_on_the_log(rmse, mape, verdict):
    assert overall_verdict(rmse, mape, wrecked=False) == verdict
