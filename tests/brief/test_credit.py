"""Every column speaks for itself: a name is left only what its attributes do not explain."""

import numpy as np
import pandas as pd
import pytest

from analysis import Settings, predict, run_study
from analysis.brief.makes import find_makes
from analysis.features.dataset import prepare
from analysis.files.outputs import results

RANDOM = np.random.default_rng


def study_of(frame):
    return run_study(Settings(frame, "price"))


def carried_in(study):
    return {one["column"]: one["with"] for one in results(study)["drivers"]}


def percents(study, column):
    lines = (line for line in results(study)["worth"] if line["column"] == column)
    return {(line["from"], line["to"]): line["percent"] for line in lines}


def cars(rows=6000, names=1000):
    """A name fixes its make and gearbox. An automatic adds 10%, and the dear makes have more of
    them. The other makes say so in the name."""
    random = RANDOM(0)
    make, trim = random.integers(0, 12, names), random.integers(0, 40, names)
    dear = make < 3
    automatic = random.random(names) < np.where(dear, 0.9, 0.2)
    makes = np.array([f"Make{chr(97 + n)}" for n in make])
    tails = np.where(automatic & ~dear, " AT", "")
    models = pd.DataFrame(
        {
            "name": [f"{makes[n]} trim{trim[n]} v{n}{tails[n]}" for n in range(names)],
            "make": makes,
            "gearbox": np.where(automatic, "auto", "manual"),
            "price": 9000 * 2.0**dear * 1.1**automatic * random.lognormal(0, 0.05, names),
        }
    )
    frame = models.iloc[random.integers(0, names, rows)].reset_index(drop=True)
    frame["age"] = random.uniform(0, 12, rows).round(1)
    return frame.assign(price=frame.price * 0.93**frame.age * random.lognormal(0, 0.1, rows))


@pytest.fixture(scope="module")
def named():
    return study_of(cars().drop(columns="make"))


def test_a_gearbox_has_its_own_worth_and_not_that_of_the_dear_makes(named):
    assert carried_in(named) == {"name": [], "gearbox": [], "age": []}
    assert percents(named, "gearbox")["manual", "auto"] == pytest.approx(10, abs=3)


def test_a_change_of_gearbox_is_booked_to_the_gearbox(named):
    twice = cars().iloc[[0, 0]].assign(gearbox=["manual", "auto"])
    priced = predict(named.pricer, twice, explain=True)
    change = priced.filter(regex="prediction|effect: ").diff().iloc[1]
    assert change["effect: gearbox"] == pytest.approx(change["prediction"], rel=0.3)
    assert priced.prediction.iloc[1] / priced.prediction.iloc[0] == pytest.approx(1.1, abs=0.03)


def test_the_usual_name_adds_nothing_though_its_words_have_a_worth(named):
    frame = cars()
    usual = next(feature for feature in named.pricer.model.features if feature.name == "name")
    row = frame[frame.name == usual.ranked[int(named.pricer.usual["name"])]].head(1)
    assert predict(named.pricer, row, explain=True)["effect: name"].iloc[0] == pytest.approx(0)


def test_the_makes_in_a_name_have_their_worth_and_their_picture(named):
    makes = [line for line in results(named)["worth"] if line["kind"] == "make"]
    assert len(makes) == 11
    for line in makes:
        ratio = 2.0 ** ((line["to"] < "Maked") - (line["from"] < "Maked"))
        assert 1 + line["percent"] / 100 == pytest.approx(ratio, rel=0.1)
    assert [effect.column for effect in named.brief.picture.dot_plots if effect.is_of_makes] == [
        "name"
    ]


@pytest.mark.parametrize(("share", "has_makes"), [(0.85, True), (0.75, False)])
def test_most_names_must_begin_with_a_make(share, has_makes):
    frame = cars(rows=2000).drop(columns="make")
    is_odd = np.arange(len(frame)) >= share * len(frame)
    frame.loc[is_odd, "name"] = [f"x{n // 2} special" for n in range(is_odd.sum())]
    assert bool(find_makes(prepare(Settings(frame, "price")), "name")) == has_makes


def test_makes_that_have_their_own_column_are_not_valued_twice():
    assert find_makes(prepare(Settings(cars(), "price")), "name") is None


@pytest.mark.parametrize(("noise", "left_out"), [(0.0, ["average"]), (1.0, [])])
def test_an_average_gives_way_to_its_parts(noise, left_out):
    random = RANDOM(0)
    frame = pd.DataFrame(random.normal(50, 20, (300, 3)).round(2), columns=["a", "b", "c"])
    frame["average"] = (frame.mean(axis=1) + random.normal(0, noise, 300)).round(2)
    frame["price"] = 100 + frame.a + frame.b + frame.c + random.normal(0, 20, 300)
    columns = prepare(Settings(frame, "price")).schema.columns
    assert [column.name for column in columns if column.role == "dropped"] == left_out


def test_a_column_of_makes_has_their_worth_though_the_names_repeat_them():
    found = percents(study_of(cars()), "make")
    for (start, end), percent in found.items():
        ratio = 2.0 ** ((end < "Maked") - (start < "Maked"))
        assert 1 + percent / 100 == pytest.approx(ratio, rel=0.1)
    assert len(found) == 11


def test_age_is_the_driver_where_the_years_of_building_and_sale_add_up_with_it():
    random = RANDOM(0)
    sold, age = random.integers([2010, 0], [2022, 45], (600, 2)).T
    price = 2e5 * 0.97**age * 1.02 ** (sold - 2010) * random.lognormal(0, 0.1, 600)
    study = study_of(pd.DataFrame({"built": sold - age, "sold": sold, "age": age, "price": price}))
    assert carried_in(study) == {"age": [], "sold": []}
    for column, yearly in {"age": 0.97, "sold": 1.02}.items():
        [((start, end), percent)] = percents(study, column).items()
        assert (1 + percent / 100) ** (1 / (end - start)) == pytest.approx(yearly, abs=0.004)


@pytest.mark.parametrize(("clinics", "carried"), [(6, []), (60, ["Clinic Id"])])
def test_a_name_speaks_for_its_code(clinics, carried):
    random = RANDOM(0)
    clinic = random.integers(0, clinics, 900)
    frame = pd.DataFrame(
        {
            "Clinic Id": 510_200 + 17 * clinic,
            "Clinic Name": [f"Elm{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in clinic],
            "price": random.uniform(500, 2000, clinics)[clinic] + random.normal(0, 100, 900),
        }
    )
    assert carried_in(study_of(frame)) == {"Clinic Name": carried}


def test_a_place_carries_its_coordinates_and_nothing_else():
    random = RANDOM(0)
    suburb = random.integers(0, 60, 1500)
    frame = pd.DataFrame(
        {
            "suburb": [f"Ash{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in suburb],
            "region": np.array(["North", "East", "West"])[suburb % 3],
            "distance": suburb * 7 % 20,
            "lat": 47 + suburb / 100 + random.normal(0, 0.002, 1500),
            "long": 8 + suburb % 8 / 100 + random.normal(0, 0.002, 1500),
        }
    )
    price = 3e5 * 0.98**frame.distance * random.lognormal(0, 0.1, 1500)
    assert carried_in(study_of(frame.assign(price=price))) == {
        "suburb": ["lat", "long"],
        "region": [],
        "distance": [],
    }


def test_an_effect_may_differ_by_the_make_in_a_free_text():
    random = RANDOM(0)
    make, age = random.choice(["Makea", "Makeb", "Makec"], 1500), random.uniform(0, 12, 1500)
    frame = pd.DataFrame({"name": [f"{word} no{row} saloon" for row, word in enumerate(make)]})
    frame["age"] = age.round(1)
    frame["price"] = 9000 * np.where(make == "Makea", 0.99, 0.93) ** age
    frame["price"] *= random.lognormal(0, 0.1, 1500)
    [age] = (shape for shape in study_of(frame).brief.picture.shapes if shape.column == "age")
    assert "name begins with “Makea”" in [str(line.when) for line in age.lines]


def test_a_free_text_with_blanks_has_makes_and_the_usual_item_has_one():
    random = RANDOM(0)
    kind = random.choice(["Sofa", "Bed", "Lamp", ""], 1200, p=[0.35, 0.2, 0.2, 0.25])
    frame = pd.DataFrame({"text": [word and f"{word} no{n} oak" for n, word in enumerate(kind)]})
    frame["age"] = random.uniform(0, 12, 1200).round(1)
    worth = pd.Series(kind).map({"Sofa": 500, "Bed": 900, "Lamp": 100, "": 500})
    study = study_of(frame.assign(price=worth - 5 * frame.age + random.normal(0, 20, 1200)))
    assert study.brief.picture.lead.is_of_makes and "text “sofa…”" in study.brief.usual_cells
    rows = pd.DataFrame({"text": ["Sofa", "Bed"], "age": 5})
    effects = predict(study.pricer, rows, explain=True)["effect: text"]
    assert list(effects) == pytest.approx([0, 400], abs=15)
