"""What the brief says, against planted truths and calculations of the test's own."""

import numpy as np
import pandas as pd
import pytest
from helpers import homes
from reader import prose

from analysis import Settings, predict, run_study
from analysis.brief.shapes.groups import Partner
from analysis.files.outputs import results
from analysis.files.pipeline import render
from analysis.tutorial.data_plots import leading_columns

RANDOM = np.random.default_rng


def study_of(frame, **options):
    return run_study(Settings(frame, "price", **options))


def worth_of(study, column):
    return {one["to"]: one for one in results(study)["worth"] if one["column"] == column}


def districts(rows=900):
    """Each district fixes the coordinates. The price rises by 10% from one to the next."""
    random = RANDOM(0)
    district, area = random.integers(0, 10, rows), random.uniform(50, 200, rows).round()
    frame = pd.DataFrame(
        {
            "district": [f"D{n}x" for n in district],
            "lat": 47 + district / 10 + random.normal(0, 0.01, rows),
            "long": -122 + district % 3 / 10 + random.normal(0, 0.01, rows),
            "area": area,
            "shore": 1 * (np.arange(rows) % 60 == 0),
            "lucky": random.random(rows),
        }
    )
    noise = random.lognormal(0, 0.1, rows)
    return frame.assign(price=2000 * area * 1.1**district * (1 + 0.6 * frame.shore) * noise)


@pytest.fixture(scope="module")
def placed():
    return study_of(districts())


def test_a_category_carries_its_coordinates_and_noise_is_not_clear(placed):
    drivers = {one["column"]: (one["with"], one["clear"]) for one in results(placed)["drivers"]}
    assert drivers == {
        "area": ([], True),
        "district": (["lat", "long"], True),
        "shore": ([], True),
        "lucky": ([], False),
    }
    assert "no clear effect of lucky" in prose(placed, "brief.qmd")
    assert (
        np.corrcoef(placed.brief.picture.place_map.north, placed.brief.picture.place_map.added)[
            0, 1
        ]
        > 0.95
    )


def test_each_level_and_a_rare_switch_have_their_true_worth(placed):
    levels = worth_of(placed, "district")
    assert len(levels) == 9
    for name, line in levels.items():
        truth = 100 * (1.1 ** (int(name[1]) - int(line["from"][1])) - 1)
        assert line["percent"] == pytest.approx(truth, abs=5)
    assert worth_of(placed, "shore")[1]["percent"] == pytest.approx(60, abs=10)
    assert "shore: having it adds about" in prose(placed, "brief.qmd").replace("*", "")


def test_a_margin_is_that_of_least_squares():
    frame = homes(1000)
    [line] = worth_of(study_of(frame), "rooms").values()
    assert (line["from"], line["to"]) == (2, 4)
    assert line["amount"] == pytest.approx(2 * 4000, abs=line["margin"])
    assert line["margin"] == pytest.approx(2 * 1.96 * 8000 / frame.rooms.std() / 1000**0.5, rel=0.2)
    bath = next(line for line in study_of(frame).brief.picture.worth if line.column == "town")
    assert bath.margin == pytest.approx(1.96 * 8000 * (2 / 333) ** 0.5, rel=0.25)


def test_importance_is_the_move_from_shuffling(placed):
    frame, order = districts(), RANDOM(1).permutation(900)
    before = predict(placed.pricer, frame).prediction
    for driver in placed.brief.clear:
        shuffled = frame.assign(**{name: frame[name].to_numpy()[order] for name in driver.columns})
        move = (predict(placed.pricer, shuffled).prediction - before).abs().mean()
        assert driver.importance == pytest.approx(move, rel=0.2)


def test_a_total_speaks_for_its_parts():
    random = RANDOM(0)
    down, up, attic = random.integers([50, 0, 0], [120, 80, 9], (600, 3)).T
    frame = pd.DataFrame({"down": down, "up": up, "attic": attic, "living": down + up + attic})
    study = study_of(frame.assign(price=1000 * frame.living + random.normal(0, 5000, 600)))
    assert [(one.column, one.carries) for one in study.brief.drivers] == [
        ("living", ["down", "up"])
    ]
    [line] = study.brief.picture.worth
    assert line.amount == pytest.approx(1000 * (line.end - line.start), rel=0.03)


def test_one_large_row_does_not_hide_a_good_fit():
    listed = RANDOM(0).lognormal(6, 1, 300)
    listed[[5, 295]] = 400_000
    frame = pd.DataFrame({"listed": listed, "price": listed * RANDOM(1).uniform(0.6, 0.8, 300)})
    study = study_of(frame, split="ordered", all_rows=True)
    assert study.brief.beats_mean and "caution" not in prose(study, "brief.qmd")


def test_segments_are_the_test_rows_own_errors(insurance):
    rows = insurance.predictions.query("split == 'test'")
    table = pd.read_csv(Settings().files()["data"])
    smokers = rows[table.smoker.to_numpy()[rows.row - 1] == "yes"]
    [found] = [one.accuracy for one in insurance.brief.segments if one.level == "yes"]
    errors = smokers.best - smokers.actual
    assert (found.rows, found.mae) == (len(smokers), pytest.approx(errors.abs().mean()))
    assert found.bias == pytest.approx(100 * errors.mean() / smokers.actual.mean())
    assert found.coverage == smokers.actual.between(smokers.lower, smokers.upper).mean()
    bands = [one.accuracy.rows for one in insurance.brief.segments if one.column is None]
    assert sum(bands) == len(rows)


def test_a_group_is_named_only_if_its_fault_is_beyond_chance():
    frame = homes(2000)
    late_in_cork = (frame.index >= 1400) & (frame.town == "Cork")
    dearer = frame.assign(price=frame.price * np.where(late_in_cork, 1.1, 1))
    segments = study_of(dearer, split="ordered").brief.segments
    assert {one.level: one.faults for one in segments if one.level and one.faults} == {
        "Cork": ["too_low", "uncovered"]
    }
    for seed in range(3):
        assert study_of(homes(1000, seed)).brief.weak_groups == []


@pytest.mark.parametrize("rows", [300, 12_000])
def test_oddities_go_by_percent_with_their_spreadsheet_row_and_id(save, rows):
    frame = homes(rows).assign(id=[f"H-{1000 + 7 * n}" for n in range(rows)])
    cheap, dear = frame.price[:200].idxmin(), frame.price[:200].idxmax()
    frame.loc[[cheap, dear], "price"] *= [1.7, 1.45]  # the second is further off in money
    frame.loc[250, "price"] *= 0.5
    brief = study_of(save("Sales\n\n" + frame.to_csv(index=False))).brief
    assert [one.row for one in brief.dear_rows[:2]] == [cheap + 4, dear + 4]
    first = brief.bargains[0]
    assert (first.row, first.id) == (254, frame.id[250])
    [of_area] = (reason.amount for reason in first.reasons if reason.column == "area")
    usual_area = float(brief.usual_cells[0].removeprefix("area "))
    assert of_area == pytest.approx(1500 * (frame.area[250] - usual_area), rel=0.1)
    assert first.percent == pytest.approx(100 * (first.actual / first.expected - 1))


def test_no_row_is_a_bargain_only_because_of_a_cap():
    frame = homes(1500).assign(price=lambda f: f.price.clip(upper=300_000))
    frame["price"] -= (frame.price < 300_000) * RANDOM(0).uniform(0, 100, 1500)
    brief = study_of(frame).brief
    assert brief.cap[0] == 300_000 and all(one.actual < 300_000 for one in brief.bargains)


def test_the_workbook_has_every_level_and_every_row(save, tmp_path):
    frame = districts(200)
    frame.loc[0, "district"] = "=rare"
    study = render(Settings(save(frame)), tmp_path / "out", "none", None, lambda stage: None)[0]
    sheets = pd.read_excel(tmp_path / "out/brief.xlsx", None, engine="calamine")
    assert list(sheets) == ["Worth", "Index", "Rows"] and "=rare" in set(sheets["Worth"].to)
    rows = sheets["Rows"]
    assert list(rows["spreadsheet row"]) == list(range(2, 202))
    assert list(rows["expected price"]) == pytest.approx(list(study.predictions.best))
    assert list(rows["gap (%)"]) == pytest.approx(
        list(100 * (rows.price / rows["expected price"] - 1))
    )
    assert rows["main reasons"].str.contains("area|district").all()


def test_an_explanation_starts_from_a_typical_price_and_joins_carried_columns():
    frame = districts()
    frame = pd.concat([frame, frame[frame.district == "D9x"].assign(area=lambda f: f.area + 0.5)])
    priced = predict(study_of(frame).pricer, frame, explain=True)
    effects = priced.filter(like="effect: ")
    assert list(effects) == [f"effect: {name}" for name in ("district", "area", "shore", "lucky")]
    assert priced.base.iloc[0] == pytest.approx(frame.price.median(), rel=0.06)
    np.testing.assert_allclose(priced.base + effects.sum(axis=1), priced.prediction)


def carried_in(study):
    return {one.column: sorted(one.carries) for one in study.brief.drivers}


def test_a_name_carries_no_number_though_it_fixes_one():
    random = RANDOM(0)
    name = random.integers(0, 30, 900)
    year, engine = 1990 + name + random.integers(-2, 3, 900), 1000 + 50 * (name * 7 % 30)
    frame = pd.DataFrame(
        {"name": [chr(65 + n % 15) * (2 + n // 15) for n in name], "year": year, "engine": engine}
    )
    price = engine * 1.09 ** (year - 1990) * random.lognormal(0, 0.05, 900)
    study = study_of(frame.assign(price=price), keep="year")  # the model is nearly perfect
    assert carried_in(study) == {"name": [], "engine": [], "year": []}
    [line] = worth_of(study, "year").values()
    assert line["percent"] == pytest.approx(
        100 * (1.09 ** (line["to"] - line["from"]) - 1), rel=0.1
    )


def test_numbers_that_measure_one_thing_are_one_driver():
    random = RANDOM(0)
    weight = random.uniform(0.3, 2, 900)
    length, width = (6 * weight ** (1 / 3) + random.normal(0, 0.02, 900) for _ in range(2))
    frame = pd.DataFrame({"weight": weight, "length": length, "width": width})
    study = study_of(frame.assign(price=4000 * weight**2 * random.lognormal(0, 0.1, 900)))
    assert carried_in(study) == {"weight": ["length", "width"]}
    [line] = worth_of(study, "weight").values()
    assert line["amount"] == pytest.approx(4000 * (line["to"] ** 2 - line["from"] ** 2), rel=0.1)


def test_a_total_carries_its_parts_though_a_row_is_blank():
    random = RANDOM(0)
    frame = pd.DataFrame(random.integers(100, 900, (500, 2)), columns=["up", "down"], dtype=float)
    frame["total"] = frame.up + frame.down
    price = 100 * frame.total + random.normal(0, 5000, 500)
    frame.iloc[:3] = np.nan
    study = study_of(frame.assign(price=price, age=random.random(500)))
    assert carried_in(study)["total"] == ["down", "up"]


def test_a_rows_reasons_are_against_a_usual_item_that_is_described():
    frame = homes(600)
    frame.loc[[0, 1], ["area", "price"]] = [[45, 250_000], [195, 200_000]]
    study = study_of(frame)
    brief, usual = study.brief, predict(study.pricer, frame[:1], explain=True).base.iloc[0]
    assert brief.usual_price == pytest.approx(usual)
    usual_area = float(brief.usual_cells[0].removeprefix("area "))
    for odd, area in ((brief.dear_rows[0], 45), (brief.bargains[0], 195)):
        assert odd.reasons[0].amount == pytest.approx(1500 * (area - usual_area), rel=0.05)


@pytest.mark.parametrize(("of_the_limit", "is_listed"), [(0.94, False), (0.86, True)])
def test_a_bargain_is_a_tenth_under_its_range(of_the_limit, is_listed):
    frame = homes(1000)
    frame.loc[7, "price"] = of_the_limit * predict(study_of(frame).pricer, frame).lower[7]
    listed = {odd["row"]: odd["gap"] for odd in results(study_of(frame))["oddities"]}
    assert (listed.get(8, 0) < 0) == is_listed


def test_of_many_columns_of_noise_none_is_clear():
    noise = pd.DataFrame(RANDOM(0).normal(size=(300, 40))).add_prefix("noise ")
    study = study_of(homes(300).join(noise))
    assert "area" in (clear := {one.column for one in study.brief.clear})
    assert not clear & set(noise)


def test_a_rows_own_price_is_no_reason_for_what_was_expected():
    frame = districts().drop(columns=["lat", "long"])
    frame.loc[100, ["district", "area", "price"]] = "Alone", 120, 1_200_000
    odd = study_of(frame, all_rows=True).brief.dear_rows[0]
    usual = frame.price.median()
    assert odd.row == 102 and all(abs(one.amount) < usual / 4 for one in odd.reasons)


def test_a_step_in_a_number_is_valued_as_if_every_row_had_a_value():
    random = RANDOM(0)
    area, blank = random.uniform(50, 200, 900).round(), random.random(900) < 0.4
    price = np.where(blank, 900_000, 1000 * area) + random.normal(0, 2000, 900)
    frame = homes(900).assign(area=np.where(blank, np.nan, area), price=price)
    step = next(one for one in study_of(frame).brief.picture.worth if one.column == "area")
    assert step.percent == pytest.approx(100 * (step.end / step.start - 1), rel=0.1)


def test_the_paper_ranks_the_columns_as_the_brief_does():
    study = study_of(districts())
    drivers = [one.column for one in study.brief.drivers]
    columns = list(dict.fromkeys(one.columns[0] for one in study.scaled_weights))
    assert columns[: len(drivers)] == drivers and set(columns[len(drivers) :]) == {"lat", "long"}
    assert leading_columns(study)[0] == ["area", "shore"]


def test_a_margin_counts_names_where_they_fix_the_column():
    def holds(seed):
        random = RANDOM(seed)
        name = random.integers(0, 20, 600)
        frame = homes(600, seed).assign(name=[f"{chr(65 + n)}ox" for n in name])
        frame["gearbox"] = np.where(name % 2, "auto", "manual")
        luck = random.normal(0, 0.1, 20)[name] + random.normal(0, 0.05, 600)
        frame["price"] = 100 * frame.area * 1.15 ** (name % 2) * np.exp(luck)
        [line] = worth_of(study_of(frame), "gearbox").values()
        truth = 15 if line["to"] == "auto" else 100 / 1.15 - 100
        return (
            abs(line["percent"] - truth) <= line["margin"] * line["percent"] / line["amount"] < 15
        )

    assert sum(map(holds, range(8))) >= 7


@pytest.mark.parametrize(("shared", "has_worth"), [(80, True), (81, False)])
def test_a_gap_that_comes_with_another_has_no_worth_of_its_own(shared, has_worth):
    frame = homes(600).astype({"rooms": float}).assign(lucky=RANDOM(5).random(600))
    frame.loc[:99, "area"], frame.loc[: shared - 1, "rooms"] = np.nan, np.nan
    kinds = [line["kind"] for line in worth_of(study_of(frame), "area").values()]
    assert ("gap" in kinds) == has_worth


@pytest.mark.parametrize(("spread", "is_quoted"), [(0.15, False), (0.3, True)])
def test_a_name_that_fixes_a_column_has_no_figure_in_the_brief(spread, is_quoted):
    random = RANDOM(0)
    name, own = random.integers(0, 12, 900), random.normal(0, 0.2, 12)
    power = 100 + 3 * (name + random.normal(0, spread * name.std(), 900))
    frame = homes(900).assign(name=[f"{chr(65 + n)}ox" for n in name], power=power.round(1))
    frame["price"] = frame.area * power**3 * np.exp(own[name] + random.normal(0, 0.05, 900))
    text = prose(study_of(frame), "brief.qmd")
    assert ("no figure for a single value of name" not in text) == is_quoted


@pytest.mark.parametrize(("correlation", "is_barred"), [(0.45, False), (0.55, True)])
def test_a_number_that_moves_with_a_curves_own_cannot_divide_it(correlation, is_barred):
    x, other = RANDOM(0).normal(size=(2, 5000))
    partner = Partner("other", [], [], correlation * x + (1 - correlation**2) ** 0.5 * other)
    assert partner.moves_with(x) == is_barred


def test_a_column_that_a_name_fixes_is_valued_within_each_make(reference):
    worth = study_of(reference / "cases/carried.csv").brief.picture.worth
    found = {line.column: line for line in worth if line.column in ("fuel", "gearbox")}
    for column, truth in (("fuel", -10), ("gearbox", 16)):
        assert found[column].percent == pytest.approx(truth, abs=2)
        assert found[column].margin < 0.04 * found[column].base


def test_a_place_with_no_name_leads_with_its_map():
    frame = districts()
    study = study_of(frame.assign(price=frame.price / frame.area).drop(columns="district"))
    assert study.brief.picture.map_leads and study.brief.picture.lead is None
    assert "Location adds" in prose(study, "brief.qmd").replace("*", "")


def test_an_odd_row_says_which_it_is_and_what_it_lacks():
    frame = districts().drop(columns=["lat", "long"])
    frame["district"] += np.where(frame.index % 2, " East", " West")
    frame.loc[100, ["area", "price"]] = np.nan, 5 * frame.price[100]
    study = study_of(frame, all_rows=True)
    odd = study.brief.dear_rows[0]
    assert (odd.row, odd.blanks) == (102, ["area"])
    cells = [*odd.labels, *(f"{reason.column} {reason.value}" for reason in odd.reasons)]
    assert cells.count(f"district “{frame.district[100]}”") == 1
    assert "It has no value for area." in prose(study, "brief.qmd")


def test_where_prices_reach_zero_the_oddest_row_is_the_furthest_in_money():
    frame = homes(1000)
    frame["price"] = 10 * (frame.area - frame.area.quantile(0.05)) + RANDOM(0).normal(0, 10, 1000)
    small, large = ((frame.price - price).abs().idxmin() for price in (100, 700))
    frame.loc[[small, large], "price"] += [150, 400]
    assert [odd.row for odd in study_of(frame).brief.dear_rows[:2]] == [large + 2, small + 2]


def test_the_usual_item_stays_in_the_middle_half_of_each_number(insurance):
    assert 27 <= insurance.pricer.usual["age"] <= 51


def test_the_usual_date_is_no_odd_day():
    day = np.arange(3000) % 101
    frame = homes(3000).assign(sold=pd.Timestamp("2022-01-01") + pd.to_timedelta(day, "D"))
    frame["price"] = (
        2000 * frame.area * (1 + 0.3 * (day == 50)) * RANDOM(0).lognormal(0, 0.02, 3000)
    )
    effects = predict(study_of(frame).pricer, frame, explain=True)["effect: sold"]
    assert abs(effects.median()) < 0.02 * frame.price.median()
