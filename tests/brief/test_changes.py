"""A second run in one folder compares itself with the first."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import homes, snapshot
from reader import prose

from analysis import Settings, predict
from analysis.files.ownership import ROWS
from analysis.files.pipeline import render

FIRST = homes(600)


@pytest.fixture
def rerun(save, tmp_path):
    def run(frame, **options):
        settings = Settings(save(frame), **options)
        return render(settings, tmp_path / "out", "none", None, lambda stage: None)[0]

    return run


def saved(tmp_path, name="results.json"):
    return json.loads((tmp_path / "out" / name).read_bytes())


def test_a_first_run_and_a_run_on_the_same_data_have_no_comparison(rerun, tmp_path):
    assert rerun(FIRST).changes is None
    first_model = saved(tmp_path, "model.json")
    study = rerun(FIRST, seed=3, drop=["rooms"])
    assert saved(tmp_path)["changes"] is None
    assert "What changed" not in prose(study, "brief.qmd")
    assert saved(tmp_path, "previous/model.json") == first_model


def test_other_options_keep_the_comparison_with_the_last_run_on_other_data(rerun):
    rerun(FIRST.head(100))
    assert rerun(FIRST.head(150)).changes.rows_added == 50
    for _ in range(2):
        assert rerun(FIRST.head(150), drop=["rooms"]).changes.rows_added == 50


def test_a_model_whose_results_were_moved_is_kept(rerun, tmp_path):
    rerun(FIRST.head(100))
    first_model = saved(tmp_path, "model.json")
    (tmp_path / "out/results.json").unlink()
    rerun(FIRST.head(150))
    assert saved(tmp_path, "previous/model.json") == first_model


@pytest.mark.parametrize("name", ["model.json", "results.json", ROWS])
def test_a_damaged_earlier_run_gets_a_line_and_blocks_nothing(rerun, tmp_path, capsys, name):
    rerun(FIRST.head(100))
    rerun(FIRST.head(150))
    (tmp_path / "out/previous" / name).write_bytes(b"")
    assert rerun(FIRST.head(150)).changes is None
    assert f"{name} is damaged" in capsys.readouterr().err
    assert rerun(FIRST.head(170)).changes.rows_added == 20


def test_rows_are_counted_and_the_old_model_is_scored_and_kept(rerun, tmp_path):
    rerun(FIRST)
    old_model = (tmp_path / "out/model.json").read_bytes()
    added = homes(150, seed=1).assign(price=lambda f: (f.price * 1.09).round(2))
    kept = FIRST.iloc[20:].assign(price=lambda f: f.price + 500 * (f.index < 27))
    second = pd.concat([kept, added]).sample(frac=1, random_state=0)
    study = rerun(second)

    changes = saved(tmp_path)["changes"]
    assert [changes[f"rows_{kind}"] for kind in ("added", "removed", "repriced")] == [150, 20, 7]
    assert (tmp_path / "out/previous/model.json").read_bytes() == old_model
    priced = predict(tmp_path / "out/previous/model.json", pd.concat([added, kept[:7]]))
    errors, old = priced.prediction - priced.price, changes["previous_model"]
    assert old["bias"] == pytest.approx(100 * errors.mean() / priced.price.mean())
    assert old["rmse"] == pytest.approx((errors**2).mean() ** 0.5)
    assert old["coverage"] == priced.price.between(priced.lower, priced.upper).mean()
    assert "Prices in the 157 new or repriced rows are 9% higher" in prose(study, "brief.qmd")

    before = snapshot(tmp_path / "out")
    rerun(second)
    assert snapshot(tmp_path / "out") == before


def test_more_rows_of_the_same_kind_raise_no_alarm(rerun):
    rerun(FIRST)
    text = prose(rerun(pd.concat([FIRST, homes(200, seed=1)])), "brief.qmd")
    assert "Last time's model still holds" in text


@pytest.mark.parametrize("in_place", [True, False])
def test_the_one_group_that_moved_is_named(rerun, in_place):
    rerun(FIRST)
    second = FIRST if in_place else homes(300, seed=1)
    study = rerun(second.assign(price=second.price * np.where(second.town == "Ayr", 1.15, 1)))
    [move] = study.changes.groups
    assert (move.column, move.level, move.mended) == ("town", "Ayr", True)
    assert (move.percent, move.rest_percent) == pytest.approx((15, 0), abs=1.5)
    said = (
        f"Where town is Ayr ({(second.town == 'Ayr').sum()} rows), prices are up 15%. Use today's"
    )
    assert said in prose(study, "brief.qmd")


def test_a_few_added_rows_do_not_hide_many_repriced_ones(rerun):
    rerun(FIRST)
    changes = rerun(pd.concat([FIRST.assign(price=FIRST.price * 1.2), homes(12, seed=1)])).changes
    old = changes.previous_model
    assert (old.verdict, old.rows, old.mended, changes.groups) == ("too_low", 612, True, [])


def test_a_model_that_still_learns_from_the_old_prices_has_not_caught_up(rerun):
    rerun(FIRST)
    study = rerun(pd.concat([FIRST, homes(100, seed=1).assign(price=lambda f: f.price * 1.2)]))
    assert "has not caught up" in prose(study, "brief.qmd")


def test_a_model_from_few_rows_is_allowed_its_own_error(rerun):
    rerun(homes(15, seed=2))
    assert rerun(homes(3000, seed=1)).changes.previous_model.verdict != "too_low"


def test_wider_errors_with_no_bias_are_called_that(rerun):
    rerun(FIRST)
    noise = np.tile([40_000, -40_000], 150)
    second = homes(300, seed=1).assign(price=lambda f: f.price + noise)
    assert rerun(second).changes.previous_model.verdict == "noisier"


def test_another_target_is_not_compared_but_its_model_is_kept(rerun, tmp_path):
    rerun(FIRST)
    assert rerun(homes(300, seed=1), target="area").changes is None
    assert saved(tmp_path, "previous/model.json")["target"]["name"] == "price"


def test_a_table_that_the_old_model_cannot_read_still_renders(rerun):
    rerun(FIRST)
    study = rerun(FIRST.rename(columns={"area": "size"}))
    assert "the rows could not be compared" in prose(study, "brief.qmd")


@pytest.mark.parametrize(
    ("column", "then", "now", "is_compared"),
    [
        ("price", "${}", "€{}", False),
        ("price", "${}", "{} USD", True),
        ("price", "{}", "€{}", True),
        ("price", "{}", "{}万", False),
        ("rooms", "{}", "{}%", True),
        ("rooms", "0.0{}", "{}", False),
        ("rooms", "{}", "0.0{}", False),
        ("area", "{} m²", "{} sqft", False),
    ],
)
def test_runs_in_other_units_are_not_compared(rerun, column, then, now, is_compared):
    for form in (then, now):
        study = rerun(FIRST[:100].assign(**{column: FIRST[column].map(form.format)}))
    assert study.changes.rows_repriced == (0 if is_compared else None)


def test_ranges_that_too_many_prices_miss_are_called_too_narrow(rerun):
    second = homes(400, seed=1)
    priced = predict(rerun(FIRST).pricer, second)
    # A quarter are just out of range and the rest exact, so the average miss has not grown.
    out = [second.index % 8 == 0, second.index % 8 == 1]
    second["price"] = np.select(out, [priced.lower - 1, priced.upper + 1], priced.prediction)
    assert rerun(second).changes.previous_model.verdict == "uncovered"


def test_a_group_that_moved_is_found_in_any_column_of_a_wide_table(rerun):
    others = pd.DataFrame(np.random.default_rng(5).integers(0, 9, (600, 40))).add_prefix("a")
    frame = FIRST.join(others)
    rerun(frame)
    moved = frame.assign(price=frame.price * np.where(frame.town == "Cork", 1.2, 1))
    [group] = rerun(moved).changes.groups
    assert (group.column, group.level, round(group.percent)) == ("town", "Cork", 20)


def test_a_table_that_was_still_being_saved_is_never_the_comparison(rerun, save, tmp_path):
    rerun(FIRST[:500])

    def finish_saving(stage):
        save(FIRST)

    render(Settings(save(FIRST[:200])), tmp_path / "out", "none", None, finish_saving)
    assert saved(tmp_path)["data"]["rows_used"] == 200
    for _ in range(2):
        changes = rerun(FIRST).changes
        assert (changes.rows_added, changes.rows_removed) == (100, 0)
    assert len(list(tmp_path.glob("out/previous/**/model.json"))) == 2  # and no model is lost
    assert rerun(FIRST[:550]).changes.rows_removed == 50


def test_a_group_that_moved_may_hold_most_of_the_rows(rerun):
    frame = FIRST.assign(kind=np.where(FIRST.index % 3 > 0, "flat", "house"))
    rerun(frame)
    moved = frame.assign(price=frame.price * np.where(frame.kind == "flat", 1.2, 1))
    assert [(group.column, group.level) for group in rerun(moved).changes.groups] == [
        ("kind", "flat")
    ]


def spoilt(rerun, old_rows, new_rows):
    """A second run on these rows, whose model is given no `area` and so is far worse."""
    rerun(FIRST)
    return rerun(pd.concat([old_rows, new_rows]), drop=["area"])


def test_last_times_model_is_kept_when_it_prices_the_added_rows_better(rerun):
    study = spoilt(rerun, FIRST, homes(200, seed=1))
    old = study.changes.previous_model
    assert (old.on, old.verdict, old.use) == ("added", "holds", "earlier")
    text = prose(study, "brief.qmd")
    assert "Keep using last time's model" in text
    assert "Use today's model" not in text


@pytest.mark.parametrize(("added", "on"), [(0, "repriced"), (200, "both")])
def test_repriced_rows_never_favour_the_model_that_learnt_them(rerun, added, on):
    repriced = FIRST.assign(price=FIRST.price + 1)
    study = spoilt(rerun, repriced, homes(200, seed=1).head(added))
    old = study.changes.previous_model
    assert old.mae < old.todays.mae / 2
    assert (old.on, old.verdict, old.use) == (on, "holds", "today")
    assert "Use today's model" in prose(study, "brief.qmd")
