import numpy as np
import pytest
from scipy import stats

from analysis.study.uncertainty import compare, t_quantile


def errors(seed, rows, spread=1.0):
    random, y = np.random.default_rng(seed), np.linspace(50, 150, rows)
    return y, y + random.normal(0, spread, rows), y + random.normal(0, 1, rows)


@pytest.mark.parametrize("freedom", [9, 19, 400])
def test_students_t_matches_scipy(freedom):
    assert t_quantile(0.975, freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=5e-4)


def test_the_interval_is_that_of_a_paired_t_test():
    y, own, other = errors(0, 40)
    found = compare(y, own, other, "mae", np.arange(40))
    wanted = stats.ttest_rel(abs(own - y), abs(other - y)).confidence_interval()
    assert [found.low, found.high] == pytest.approx(list(wanted), abs=1e-5)


@pytest.mark.parametrize("rows", [20, 100])
def test_equals_get_a_winner_about_once_in_twenty(rows):
    found = [compare(*errors(seed, rows), "rmse", np.arange(rows)).verdict for seed in range(1500)]
    assert 0.03 < np.isin(found, ["better", "worse"]).mean() < 0.065


def test_a_real_gap_is_seen_unless_the_rows_are_few():
    verdicts = [
        compare(*errors(0, rows, spread), "rmse", np.arange(rows)).verdict
        for rows, spread in ((150, 0.6), (150, 1.6), (15, 0.1))
    ]
    assert verdicts == ["better", "worse", "unknown"]


def test_repeats_of_a_row_add_no_evidence():
    once = compare(*errors(0, 30), "rmse", np.arange(30))
    repeated = compare(*np.repeat(errors(0, 30), 8, axis=1), "rmse", np.arange(240) // 8)
    assert repeated.high == pytest.approx(once.high)


def test_a_large_gap_from_one_row_is_no_tie():
    y, own, other = errors(0, 100)
    own[3] += 14
    assert compare(y, own, other, "rmse", np.arange(100)).verdict == "unsteady"
