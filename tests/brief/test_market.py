"""What the brief says of prices through time, against planted truths."""

import numpy as np
import pandas as pd
import pytest
from helpers import homes
from reader import prose

from analysis import Settings, predict, run_study
from analysis.brief.market.market import Change, Market, Period
from analysis.brief.market.periods import Periods
from analysis.files.outputs import results
from analysis.files.pipeline import render


def market(months, factor=lambda frame, month: 1, rows=1200, noise=0.05):
    frame, month = homes(rows), np.arange(rows) % months
    frame["sold"] = pd.date_range("2022-01", periods=months, freq="MS")[month] + pd.Timedelta(
        days=14
    )
    luck = np.random.default_rng(1).lognormal(0, noise, rows)
    return frame.assign(price=2000 * frame.area * factor(frame, month) * luck)


def said(frame):
    return results(run_study(Settings(frame, "price")))


def test_a_table_with_no_date_has_no_market():
    found = said(homes())
    assert (found["trend"], found["forward"], found["index"]) == (None, None, [])


def test_the_index_sees_through_a_change_in_the_mix():
    frame = market(12, lambda frame, month: 1.01**month)
    larger = 1 + np.arange(1200) % 12 / 12  # later homes are larger
    found = said(frame.assign(area=frame.area * larger, price=frame.price * larger))
    index, trend = found["index"], found["trend"]
    assert [period["period"] for period in index] == [f"2022-{month:02}" for month in range(1, 13)]
    assert (index[0]["level"], index[0]["margin"]) == (100, 0)
    assert trend["percent"] == pytest.approx(100 * (1.01**11 - 1), abs=trend["margin"])
    assert trend["margin"] < 4 and index[-1]["median"] > 1.6 * index[0]["median"]
    assert (trend["season"], trend["groups"], trend["last_year"]) == (None, [], None)


@pytest.mark.parametrize(
    ("first", "others", "start"), [(24, 50, 1), (25, 50, 0), (99, 900, 1), (100, 900, 0)]
)
def test_a_change_is_not_measured_from_a_thin_period(first, others, start):
    of_row = np.repeat(np.arange(4), [first, others, others, others])
    assert Periods(of_row, list("abcd"), np.arange(4.0)).full[0] == start


def seasonal(frame, month):
    return np.exp(0.1 * np.cos(2 * np.pi * (month - 5) / 12))


def test_a_season_is_no_growth():
    study = run_study(Settings(market(30, seasonal), "price"))
    trend = results(study)["trend"]
    assert abs(trend["percent"]) < trend["margin"] < 3
    assert trend["season"] == pytest.approx(100 * (seasonal(None, np.arange(12)) - 1), abs=2)
    assert (trend["last_year"]["from"], trend["last_year"]["to"]) == ("2023-06", "2024-06")
    assert "season aside, prices showed no clear change" in prose(study, "brief.qmd")


@pytest.mark.parametrize(("months", "is_shown"), [(22, False), (23, True)])
def test_a_season_needs_two_years(months, is_shown):
    assert bool(said(market(months, seasonal))["trend"]["season"]) == is_shown


def test_a_late_rise_is_no_season_and_is_missed_from_before_it():
    found = said(market(25, lambda frame, month: np.where(month == 24, 1.2, 1)))
    trend, forward = found["trend"], found["forward"]
    assert trend["season"] is None and trend["percent"] == pytest.approx(20, abs=trend["margin"])
    assert forward["rows"] == 48 and forward["is_biased"] and forward["coverage"] < 0.3
    assert forward["bias"] == pytest.approx(100 * (1 / 1.2 - 1), abs=2.5)


@pytest.mark.parametrize(("rise", "named"), [(0.05, []), (0.1, ["Bath"])])
def test_a_group_is_named_if_it_moved_far_enough_apart(rise, named):
    frame = market(12, lambda f, month: 1 + rise * month / 11 * (f.town == "Bath"), noise=0.01)
    groups = said(frame)["trend"]["groups"]
    assert [group["level"] for group in groups] == named
    assert [group["percent"] for group in groups] == pytest.approx([10] * len(named), abs=1)


def test_prices_that_pass_zero_have_a_trend_in_percent_of_the_first_mean():
    frame = market(12).assign(price=lambda f: f.price - 120_000 + 2000 * (np.arange(1200) % 12))
    trend = said(frame)["trend"]
    assert frame.price.min() < 0
    truth = 100 * 22_000 / (frame.price.mean() - 11_000)
    assert trend["percent"] == pytest.approx(truth, abs=trend["margin"])


def test_next_months_rows_get_no_note_for_their_date_but_next_years_do():
    frame = market(12, lambda frame, month: 1.01**month)
    new = frame[:2].assign(sold=pd.to_datetime(["2023-03-10", "2023-03-25"]))
    soon, late = predict(run_study(Settings(frame, "price")).pricer, new).note
    assert "sold" not in str(soon) and "sold is above" in late


def test_a_rerun_names_the_dates_of_the_new_rows(save, tmp_path):
    frame = market(12, rows=360)
    for table in (frame[frame.sold < "2022-11"], frame):
        study = render(Settings(save(table), "price"), tmp_path / "out", "none", None, print)[0]
    assert "are dated 2022-11-15 to 2022-12-15." in prose(study, "brief.qmd")


@pytest.mark.parametrize(("shock", "is_wide"), [(0.0, False), (0.05, True)])
def test_the_margin_allows_for_luck_that_a_days_rows_share(shock, is_wide):
    day = np.arange(7300) % 365
    frame = homes(7300).assign(sold=pd.Timestamp("2022-01-01") + pd.to_timedelta(day, "D"))
    random = np.random.default_rng(1)
    luck = random.normal(0, shock, 365)[day] + random.normal(0, 0.02, 7300)
    margin = said(frame.assign(price=2000 * frame.area * np.exp(luck)))["trend"]["margin"]
    rows, spread = (31, shock) if is_wide else (620, 0.02)  # that are independent, in a month
    assert margin == pytest.approx(196 * spread * np.sqrt(2 / rows), rel=0.3)


def test_a_group_that_jumped_late_is_given_the_change_that_its_line_shows():
    frame = market(12, lambda f, month: 1 + 0.3 * (month >= 10) * (f.town == "Bath"), noise=0.02)
    groups = run_study(Settings(frame, "price")).brief.market.groups
    [bath] = (group for group in groups if group.level == "Bath")
    assert bath.percent == pytest.approx(30, abs=3)
    assert (bath.path[0], bath.path[-1]) == pytest.approx((100, 100 + bath.percent))


@pytest.mark.parametrize(("last_median", "told"), [(131, None), (133, 33)])
def test_a_median_that_tells_another_story_is_in_the_headline(last_median, told):
    periods = [Period("first", 100, 0, 100, 50), Period("last", 120, 2, last_median, 50)]
    found = Market("sold", periods, Change("first", "last", 20, 2), None, None, [], None)
    assert found.other_median_change == pytest.approx(told)


@pytest.mark.parametrize(("first_month", "is_named"), [(2, True), (3, False)])
def test_a_group_must_have_been_there_near_both_ends(first_month, is_named):
    frame = market(22, lambda f, month: 1 + 0.02 * month * (f.town == "Bath"), rows=2200)
    is_early = (frame.town == "Bath") & (np.arange(2200) % 22 < first_month)
    named = [group["level"] for group in said(frame[~is_early])["trend"]["groups"]]
    assert ("Bath" in named) == is_named
