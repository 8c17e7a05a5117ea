import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, homes

from analysis import InputError, Settings, limits
from analysis.features.dataset import prepare
from analysis.notes import worded
from analysis.study.study import conduct


def notes(data):
    return {column.name: (column.role, worded(column.notes)) for column in data.schema.columns}


def test_bundled_table_is_lantzs(reference):
    ours, theirs = ROOT / "data/insurance.csv", reference / "reference/insurance.csv"
    pd.testing.assert_frame_equal(pd.read_csv(ours), pd.read_csv(theirs), check_exact=True)


def test_ordered_split_is_the_first_70_percent(save):
    data = prepare(Settings(save(homes(25)), split="ordered"))
    assert list(data.train.rows) == list(range(1, 18)) and data.test.rows[0] == 18


def test_shuffled_split_is_seeded_and_keeps_identical_rows_together(save):
    path = save(pd.concat([homes(100)] * 3))
    first, again, other = (prepare(Settings(path, seed=seed)) for seed in (0, 0, 1))
    assert not set(first.train.y) & set(first.test.y)
    assert (len(first.train), len(first.test)) == (210, 90)
    assert list(first.train.rows) == list(again.train.rows) != list(other.train.rows)


@pytest.mark.parametrize(
    ("options", "changed"),
    [
        ({"split": "ordered"}, ["area", "price"]),
        ({"group": "id"}, ["area", "price"]),
        ({}, "price"),
    ],
)
def test_changing_test_rows_changes_no_model_that_is_scored_on_them(options, changed):
    frame = homes().assign(id=range(5000, 6400, 7))
    frame.loc[::9, "area"] = np.nan
    data = prepare(Settings(frame, **options))
    frame.loc[data.test.rows - 1, changed] *= 1.5
    if options:
        frame.loc[data.test.rows - 1, "town"] = "Aaa"
    before, old = conduct(data, lambda stage: None)
    after, new = conduct(prepare(Settings(frame, **options)), lambda stage: None)
    assert list(old.train["shaped"]) == list(new.train["shaped"])
    assert before.cv_rmse == after.cv_rmse
    if not options:  # then the test rows' features are as they were
        assert list(old.test["upper"]) == list(new.test["upper"])
    assert before.experiments["scaled"].test != after.experiments["scaled"].test


def test_gaps_take_the_training_median(save):
    frame = homes(20).assign(area=[np.nan, *range(100, 113), *[900] * 5, np.nan])
    data = prepare(Settings(save(frame), split="ordered"))
    train, test = (side.inputs.numbers["area"].values for side in (data.train, data.test))
    assert train[0] == test[-1] == 106


def test_rare_and_unseen_levels_are_pooled_and_counted(save):
    frame = homes(100)
    frame.loc[:5, "town"], frame.loc[99, "town"] = list("uvwxyz"), "new"
    data = prepare(Settings(save(frame), split="ordered"))
    assert data.schema.features[-1].labels == ["Ayr", "Bath", "Cork", "(other)"]
    train, test = (side.inputs.categories["town"].level for side in (data.train, data.test))
    assert train[0] == test[-1] == 3
    assert "6 rare levels and 1 test row with a new level" in notes(data)["town"][1]


@pytest.mark.parametrize("noise", [0, 1e-3])
def test_of_a_total_and_its_parts_the_least_telling_is_dropped_and_named(save, noise):
    frame = homes()
    frame["both"] = frame.area + frame.rooms + np.random.default_rng(0).normal(0, noise, 200)
    data = prepare(Settings(save(frame)))
    assert notes(data)["rooms"] == ("dropped", "redundant: explained by both, area")
    assert len(data.schema.terms) == 4


def test_a_test_file_is_read_like_the_training_file(save):
    other = homes(40, seed=1)
    path = save(other[other.columns[::-1]].to_csv(index=False, sep=";", decimal=","), "test.csv")
    data = prepare(Settings(save(homes()), test=path))
    assert len(data.train) == 200
    np.testing.assert_array_equal(data.test.inputs.numbers["area"].values, other.area)


@pytest.mark.parametrize(("limit", "value"), [("ENCODED_COLUMNS", 10), ("CELLS", 2000)])
def test_encoded_limits_name_the_column_to_drop(save, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    path = save(homes(300).assign(town=[f"t{n % 20}" for n in range(300)]))
    with pytest.raises(InputError, match=r"over the limit.*'town'"):
        prepare(Settings(path))


def test_study_block_is_checked():
    block = {"data": "a.csv", "target": "007", "seed": "3", "drop": "no", "test": ""}
    assert Settings.from_block(block) == Settings("a.csv", "007", seed=3, drop=["no"])
    for wrong in ({"tagret": "x"}, {"split": "random"}, {"seed": "-1"}):
        with pytest.raises(InputError, match=next(iter(wrong))):
            Settings.from_block(wrong)


def test_a_test_file_in_full_numbers_is_put_into_the_training_magnitude(save):
    frame = homes()
    path = save(frame.assign(price=[f"${price / 1000:.0f}k" for price in frame.price]))
    data = prepare(Settings(path, test=save(frame, "test.csv")))
    np.testing.assert_allclose(data.test.y, frame.price / 1000)


def test_rows_shared_with_a_test_file_are_counted(save):
    test = save(pd.concat([homes().head(7), homes(9, seed=1)]), "test.csv")
    assert prepare(Settings(save(homes()), test=test)).schema.screening.shared_rows == 7
