import math

import numpy as np
import pytest

from analysis.study.uncertainty import coverage_verdict
from analysis.tutorial.far import is_far
from analysis.tutorial.findings import cure_verdict, overall_verdict, valley_remains
from analysis.tutorial.runaway import Runaway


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


@pytest.mark.parametrize(
    ("raw", "centred", "rescaled", "verdict"),
    [
        (20, 15, 15, "needless"),
        (21, 20, 20, "either"),
        (900, 20, 21, "centring"),
        (900, 21, 20, "rescaling"),
        (900, 21, 21, "both"),
    ],
)
def test_the_cures_are_judged_by_the_condition_number(raw, centred, rescaled, verdict):
    assert cure_verdict(raw, centred, rescaled, both=10) == verdict


def test_a_flat_axis_is_no_valley_and_has_no_cure():
    assert cure_verdict(*[math.inf] * 4) == "flat"
    assert [valley_remains(kappa) for kappa in (100, 101, math.inf)] == [False, True, False]


@pytest.mark.parametrize(("quote", "magnified"), [(250, False), (251, True), (-100, False)])
def test_a_log_quote_is_magnified_if_it_overshoots_well_past_the_plain_one(quote, magnified):
    assert Runaway(None, price=100, plain_quote=200, log_quote=quote).is_magnified == magnified


@pytest.mark.parametrize(("value", "far"), [(4, False), (4.1, True), (-3, False), (-3.1, True)])
def test_a_value_is_far_if_it_would_squash_the_rest(value, far):
    assert is_far(np.array([0, 1] * 50 + [value])).tolist() == [False] * 100 + [far]


def test_nothing_is_far_from_values_that_are_nearly_all_the_same():
    assert not is_far(np.array([0] * 100 + [10**6])).any()
