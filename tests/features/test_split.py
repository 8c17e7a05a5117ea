from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from helpers import homes

from analysis import InputError, Settings
from analysis.features.dataset import prepare
from analysis.features.division import divide
from analysis.features.split import deal


def sides(frame, label, **options):
    """The labels of the training rows and of the test rows."""
    data = prepare(Settings(frame, "price", **options))
    return [set(np.asarray(label)[part.rows - 1]) for part in (data.train, data.test)]


NEXT_MONTH = {
    "one more row": lambda f: pd.concat([f, homes(1, seed=5).set_axis([-1])]),
    "a tenth more": lambda f: pd.concat([homes(200, seed=5).set_axis(range(-200, 0)), f]),
    "some removed": lambda f: f[f.index % 20 > 0],
    "reordered": lambda f: f.sample(frac=1, random_state=0)[["town", "price", "rooms", "area"]],
    "repriced": lambda f: f.assign(price=f.price * 1.05),
}


@pytest.mark.parametrize("change", NEXT_MONTH)
def test_few_rows_change_sides(change):
    before = homes(2000)
    after = NEXT_MONTH[change](before)
    moved = sides(before, before.index)[1] & sides(after, after.index)[0]
    assert len(moved) <= {"a tenth more": 15, "some removed": 10, "one more row": 2}.get(change, 0)


def test_an_id_that_comes_to_repeat_moves_no_other_row():
    before = homes(1000).assign(id=lambda f: 700 + 3 * f.index)
    after = pd.concat([before, before.head(1).assign(area=77)])
    train, test = sides(after, after.index)
    assert not train & test and len(sides(before, before.index)[1] & train) <= 2


def test_rows_that_are_alike_keep_their_side_by_their_id_when_repriced():
    before = homes(1000).assign(id=lambda f: 700 + 3 * f.index).drop(columns="area")
    assert sides(before, before.index) == sides(before.assign(price=before.price + 9), before.index)


def relisted():
    frame = homes(80).loc[np.random.default_rng(0).permutation(640) % 80]
    return frame.assign(price=frame.price + np.arange(640))


@pytest.mark.parametrize(
    ("extra", "options"),
    [
        ({}, {}),
        ({"lot": lambda f: f.area * 7 % 31}, {"split": "ordered"}),
        ({"views": np.arange(640) ** 2 % 977, "owner": lambda f: f.index**2}, {"group": "Owner"}),
    ],
)
def test_an_item_stays_on_one_side_and_in_one_fold(extra, options):
    frame = relisted().assign(**extra)
    train, test = sides(frame, frame.index, **options)
    assert not train & test and 20 <= len(test) <= 28
    sample = prepare(Settings(frame, "price", **options)).train
    folds = pd.Series(deal(sample.places, 5)).groupby(frame.index[sample.rows - 1]).nunique()
    assert set(folds) == {1}


@pytest.mark.parametrize("plans", [4, 40])
@pytest.mark.parametrize("noise", [0, 1])
def test_a_table_with_few_distinct_rows_trains_on_them_all(plans, noise):
    plan = np.arange(20 * plans) % plans
    price = 10 + plan + noise * np.random.default_rng(0).random(len(plan))
    frame = pd.DataFrame({"plan": [f"p{'x' * n}" for n in plan], "price": price})
    assert len(sides(frame, plan)[0]) == plans


def test_too_few_groups_are_refused():
    with pytest.raises(InputError, match="'town' makes 3 groups"):
        prepare(Settings(homes(), group="town"))


def test_the_group_is_no_feature():
    data = prepare(Settings(homes().assign(owner=lambda f: f.index % 30), group="owner"))
    assert "owner" not in [feature.name for feature in data.schema.features]


@pytest.mark.parametrize("split", ["shuffled", "ordered"])
@pytest.mark.parametrize("again", [20, 100, 200])
@pytest.mark.parametrize("name", [lambda n: 500 + 13 * n, lambda n: f"H-{1000 + n}"])
def test_a_house_that_is_sold_twice_is_one_item_and_its_id_no_feature(split, again, name):
    house = np.random.default_rng(0).permutation(np.arange(200 + again) % 200)
    frame = homes(200 + again).assign(house_id=list(map(name, house)))
    train, test = sides(frame, house, split=split)
    assert test and not train & test
    assert "house_id" not in [one.name for one in prepare(Settings(frame)).schema.features]


@pytest.mark.parametrize(
    "extra",
    [{}, {"date": pd.date_range("2024-01-01", periods=600)}, {"brand": lambda f: f.sku % 7}],
)
def test_an_id_that_mostly_repeats_is_a_category_whose_levels_all_train(extra):
    sku = 1000 + np.arange(600) // 12
    frame = pd.DataFrame({"sku": sku, "price": sku % 17 + np.arange(600) / 600}).assign(**extra)
    assert len(sides(frame, sku)[0]) == 50
    assert prepare(Settings(frame)).schema.columns[0].role == "categorical"


def test_many_rows_that_differ_only_in_free_text_are_different_items():
    titles = [f"used phone, lot {n}" for n in range(400)]
    frame = homes(400).assign(area=lambda f: f.index % 3, title=titles)
    assert prepare(Settings(frame)).schema.screening.repeated_rows < 40


def test_no_one_row_redraws_the_split():
    random = np.random.default_rng(0)
    levels = {name: random.choice(list("abcdefg"), 700, p=np.arange(1, 8) / 28) for name in "xyz"}
    frame = pd.DataFrame(levels).assign(price=random.uniform(100, 200, 700))
    tested = [set(divide(Settings(frame[:rows])).test.table.rows) for rows in range(100, 700, 6)]
    assert all(len(before - after) < len(before) / 4 for before, after in pairwise(tested))
