"""The brief's curves, levels and groups, against planted truths."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import homes

from analysis import Settings, run_study
from analysis.brief.reach import Reach
from analysis.brief.shapes import plots
from analysis.brief.shapes.effects import Effect, Line, are_apart
from analysis.brief.shapes.gist import Saying
from analysis.brief.shapes.groups import Partner
from analysis.brief.shapes.points import curve_points, quantiles, usual_change
from analysis.brief.valuer import When, Worth
from analysis.documents.wording import Wording
from analysis.features.encoding import Category
from analysis.reading.levels import Levels
from analysis.typeset.canvas import styled

RANDOM = np.random.default_rng


def study_of(frame):
    return run_study(Settings(frame, "price"))


def market(times, rows=900, **columns):
    frame = homes(rows).assign(**columns)
    return frame.assign(price=2000 * frame.area * times(frame) * RANDOM(1).lognormal(0, 0.08, rows))


def said(study):
    say = Wording(study, quote=str)
    return "\n".join(map(str, [say.headline(), say.shape_sentences(), say.level_sentences()]))


def line_of(amounts, margin=0.1, base=100.0, when=None):
    """Over 0, 1, 2 and so on, and measured from 0."""
    points = [
        Worth("x", "number", 0.0, float(at), float(amount), None, margin, base=base)
        for at, amount in enumerate(amounts, 1)
    ]
    return Line.through(points, None, when)


def saying_of(*lines):
    return Saying.of(Effect("x", list(lines), multiplies=False, is_curve=True))


def test_bmi_matters_only_for_smokers(insurance):
    headline = str(Wording(insurance, quote=str).headline())
    assert headline.startswith(
        "**bmi** matters only where smoker is “yes”: going over 30 adds about"
    )
    picture = insurance.brief.picture
    [step] = picture.sayings["bmi"].gists[0].changes
    assert 14_000 <= step.amount <= 17_000
    whens = [one["when"] for one in picture.shapes_json() if one["column"] in ("age", "bmi")]
    assert whens == [None, *({"column": "smoker", "levels": [one]} for one in ("no", "yes"))]
    everyone, others, smokers = (one.amount for one in picture.worth if one.column == "bmi")
    assert abs(others) < 1000 < everyone < 15_000 < smokers


def test_the_band_has_no_spike_at_a_step(insurance):
    assert max(line.margins.max() for line in insurance.brief.picture.lead.lines) < 4000


@pytest.mark.parametrize(("margin", "points"), [(0.39, 5), (0.41, 4)])
def test_a_point_far_less_sure_than_its_neighbours_is_left_out(margin, points):
    line = line_of([1, 2, 3, 4])
    line.points[2] = replace(line.points[2], margin=margin)
    assert len(line.without_spikes().points) == points


def test_a_step_is_measured_on_the_rows_that_could_take_it():
    """x is worth 1 where it is near z, and the model's guess elsewhere is -5."""
    z = np.repeat([0.5, 1.5, 2.5], 10)
    values = np.array([1.0, 0.0, 2.0, 3.0])
    near = np.clip(values[:, None], z - 0.5, z + 0.5)
    added = near - 5 * (values[:, None] - near)
    alike = Reach.of(z, unexplained=0 * z).accumulate(values, added)
    assert (alike - alike[0]).mean(axis=1) == pytest.approx(values - 1)
    free = Reach(z, lowest=0 * z, highest=0 * z + 3)
    assert free.accumulate(values, added) == pytest.approx(added)


def test_collinear_columns_have_curves_that_rise_as_the_price_does():
    """The price is the highest of three neighbours, so each has a third of any move."""
    random = RANDOM(0)
    prices = random.normal(200, 40, (3000, 1)) + random.normal(0, 10, (3000, 3))
    frame = pd.DataFrame(prices.round(2), columns=["north", "east", "west"])
    study = study_of(frame.assign(price=frame.max(axis=1) + random.normal(0, 3, 3000)))
    assert len(study.brief.picture.shapes) == 3
    for [line] in (shape.lines for shape in study.brief.picture.shapes):
        width = line.points[-1].end - line.points[0].end
        assert np.ptp(line.amounts) == pytest.approx(width / 3, rel=0.15)


@pytest.mark.parametrize(("rows", "named"), [(19, "common"), (20, "dear")])
def test_a_sentence_passes_over_a_level_with_few_rows(rows, named):
    points = [
        Worth("x", "level", "usual", "dear", 50.0, None, 1.0, rows),
        Worth("x", "level", "usual", "common", 5.0, None, 1.0, 100),
    ]
    [gist] = Saying.of(Effect("x", [Line.through(points, 500, None)], multiplies=False)).gists
    assert [change.end for change in gist.changes] == [named]


@pytest.mark.parametrize(("knots", "form"), [(3, "step"), (5, "change")])
def test_a_step_must_be_narrow(knots, form):
    rise = np.clip((np.arange(1, 21) - 8) / (2 * knots - 1), 0, 1)
    assert saying_of(line_of(10 * rise, margin=0.01)).gists[0].form == form


@pytest.mark.parametrize(("jump", "form"), [(3.9, "change"), (4.1, "step")])
def test_a_step_must_be_far_steeper_than_both_its_sides(jump, form):
    rises = [1, 1, jump, *[0] * 17]
    assert saying_of(line_of(np.cumsum(rises), margin=0.01)).gists[0].form == form


def test_both_ends_of_a_valley_are_told():
    age = RANDOM(2).integers(0, 101, 900)
    study = study_of(market(lambda f: 1 + 0.5 * (f.age / 50 - 1) ** 2, age=age))
    assert said(study).startswith("**age**: prices dip near 50, and are about")
    for point in study.brief.picture.lead.lines[0].points:
        margin = 100 * point.margin / point.base
        assert abs(point.percent - 50 * (point.end / 50 - 1) ** 2) <= margin < 6


@pytest.mark.parametrize("values", [("no", "yes"), (0, 1)])
def test_a_switch_that_goes_both_ways_says_for_whom(values):
    def times(frame):
        return np.where(frame.pool == values[1], np.where(frame.town == "Bath", 0.8, 1.2), 1)

    picture = study_of(market(times, pool=RANDOM(2).choice(values, 900))).brief.picture
    found = {one.when.levels: one for one in picture.worth if one.when and one.column == "pool"}
    assert picture.lead.column == "pool" and set(found) == {("Ayr", "Cork"), ("Bath",)}
    sign = 1 if found["Bath",].end == values[1] else -1
    assert (1 + found["Bath",].percent / 100) ** sign == pytest.approx(0.8, abs=0.03)
    assert not any(one.when for one in picture.worth if one.column == "town")


def test_effects_that_are_the_same_for_all_are_not_split():
    assert not any(one.when for one in study_of(homes(1000)).brief.picture.worth)


def test_a_number_with_few_values_steps_between_them():
    study = study_of(market(lambda f: f.ram**0.3, ram=RANDOM(2).choice([4, 8, 16, 32], 900)))
    [shape] = (one for one in study.brief.picture.shapes_json() if one["column"] == "ram")
    assert [point["value"] for point in shape["points"]] == [4, 8, 16, 32]
    assert "**ram**: going from 4 to 32 adds about" in said(study)
    assert usual_change(np.array([0.0] * 90 + [12.0] * 10)) == [0, 12]


def test_a_curve_keeps_off_single_rows():
    x = RANDOM(0).lognormal(5, 1, 100)
    points = curve_points(x)
    assert not set(points) & set(x)
    assert (x < points[0]).sum() >= 5 and (x > points[-1]).sum() >= 5
    assert curve_points(np.repeat([1.0, 2, 3], [50, 5, 4])) == [1, 2]


@pytest.mark.parametrize(("rows", "expected"), [(19, 500), (20, 500.25)])
def test_only_a_common_value_is_left_unrounded(rows, expected):
    x = np.append(np.linspace(0.1, 999, 1000 - rows), [500.25] * rows)
    assert quantiles(x, [0.5]) == [expected]


def test_levels_and_the_map_name_the_ends_and_no_rare_level():
    random = RANDOM(2)
    district = random.integers(0, 14, 900)
    frame = market(
        lambda f: 1.1**district,
        district=[f"D{n}x" for n in district],
        lat=47 + district / 10 + random.normal(0, 0.01, 900),
        long=-122 + district % 3 / 10 + random.normal(0, 0.01, 900),
    )
    frame.loc[frame.index[district == 13][:4], "district"] = "Secret"
    study = study_of(frame)
    picture, ends = study.brief.picture, [f"D{n}x" for n in (13, 12, 11, 10, 9, 4, 3, 2, 1, 0)]
    assert picture.dot_plots[0].ends == ends == list(picture.place_map.names)
    assert picture.place_map.names["D0x"] == pytest.approx((-122, 47), abs=0.01)
    assert "Secret" not in said(study) + json.dumps([one.as_json() for one in picture.worth])
    with styled():
        drawn = [*plots.lead(study), *plots.curves(study), *plots.levels(study)]
        assert len(drawn) == len(picture.shown_columns) and len(plots.place_map(study)) == 1


def test_a_date_and_a_latitude_have_a_worth_but_no_curve():
    random = RANDOM(2)
    days = random.integers(0, 900, 900)
    place = {"lat": random.uniform(47, 48, 900), "long": random.uniform(-122, -121, 900)}
    sold = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    brief = study_of(market(lambda f: (f.lat - 46) * 1.0005**days, sold=sold, **place)).brief
    assert {one.column for one in brief.picture.worth} == {one.column for one in brief.drivers}
    assert brief.picture.shown_columns == ["area"]


def test_noise_has_no_picture_and_no_sentence():
    study = study_of(homes(100).assign(price=RANDOM(3).normal(100, 10, 100)))
    assert said(study).strip() == "" and plots.lead(study) == plots.curves(study) == []


@pytest.mark.parametrize(
    ("amounts", "form"),
    [
        ([5, 10, 7], "turn"),
        ([5, 10, 8], "change"),  # it only levels off
        (np.arange(1, 21) + 20 * (np.arange(1, 21) > 10), "step"),
        (np.arange(1, 21) + 12 * (np.arange(1, 21) > 10), "change"),
        ([0.05, -0.05, 0.05], "flat"),
    ],
)
def test_the_form_of_a_curve(amounts, form):
    assert saying_of(line_of(amounts)).gists[0].form == form


@pytest.mark.parametrize(("margin", "only"), [(2.4, True), (2.6, False)])
def test_only_needs_the_other_group_to_be_surely_slight(margin, only):
    assert saying_of(line_of([5, 10]), line_of([0, 0], margin, when=When("z"))).only == only


def test_groups_are_apart_only_by_much_in_both_money_and_percent():
    assert are_apart(line_of([10]), line_of([7.9]))
    assert not are_apart(line_of([10]), line_of([8.1]))
    assert not are_apart(line_of([5, 10], margin=4), line_of([3, 7]))
    assert are_apart(line_of([10], margin=4), line_of([7]))
    assert not are_apart(line_of([10]), line_of([20], base=200))
    assert not are_apart(line_of([10]), line_of([10], base=200))


@pytest.mark.parametrize(
    ("counts", "divides"),
    [([90, 20], True), ([90, 19], False), ([40, 40, 10, 10], True), ([40, 40, 11, 10], False)],
)
def test_cells_need_rows_and_must_cover_most_of_the_table(counts, divides):
    levels = Levels(list("abcd")[: len(counts)], np.repeat(np.arange(len(counts)), counts))
    data = SimpleNamespace(table=SimpleNamespace(values={"z": levels}))
    valuer = SimpleNamespace(at=np.arange(sum(counts)), data=data)
    assert bool(Partner.of(valuer, Category("z", [], 0, [], []))) == divides
