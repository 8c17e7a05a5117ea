import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, homes, run

from analysis import Settings, predict, run_study


def assert_adds_up(priced):
    shares = priced.filter(like="effect: ").to_numpy(float).sum(axis=1)
    assert priced.base.nunique() == 1
    np.testing.assert_allclose(priced.base + shares, priced.prediction, rtol=1e-9, atol=1e-6)


def test_in_a_sum_each_share_is_the_columns_own_effect():
    frame = homes(3000)
    new = pd.DataFrame({"area": frame.area.median() + 40, "rooms": [3, 5], "town": "Bath"})
    priced = predict(run_study(Settings(frame)).pricer, new, explain=True)
    assert list(priced.columns[-4:]) == ["base", "effect: area", "effect: rooms", "effect: town"]
    assert list(priced["effect: area"]) == pytest.approx([60_000] * 2, rel=0.03)
    assert list(priced["effect: rooms"]) == pytest.approx([0, 8000], abs=600)


@pytest.mark.parametrize("multiplies", [False, True])
def test_shares_add_up_with_pairs_gaps_new_levels_and_wild_values(multiplies):
    frame = homes(2000).assign(price=lambda f: f.price + 900 * f.area * (f.town == "Cork"))
    frame = frame.assign(price=np.exp(frame.price / 1e5)) if multiplies else frame
    study = run_study(Settings(frame))
    assert study.pricer.formula.multiplies == multiplies
    assert "town" in study.pricer.formula.about("area").columns
    odd = pd.DataFrame(
        {"area": [None, 260, 1e9, -5], "rooms": 2, "town": ["Cork", "Rye", "", "Ayr"]}
    )
    assert_adds_up(predict(study.pricer, pd.concat([frame.head(50), odd]), explain=True))


def test_a_format_1_model_is_explained_too():
    rows = pd.read_csv(Settings().files()["data"]).head(200)
    priced = predict(ROOT / "tests/saved/model-1.json", rows, explain=True)
    assert_adds_up(priced)
    assert (priced["effect: smoker"] > 5000).equals(rows.smoker == "yes")


def test_the_command_explains_and_scores_a_table_that_has_prices(save):
    rows = pd.read_csv(Settings().files()["data"]).head(100)
    model = ROOT / "tests/saved/model-1.json"
    done = run("predict", model, save(rows), "--explain")
    priced = pd.read_csv(save(done.stdout, "priced.csv"))
    assert_adds_up(priced)
    errors = priced.prediction - priced.charges
    covered = priced.charges.between(priced.lower, priced.upper).mean()
    assert f"MAE {errors.abs().mean():,.0f}" in done.stderr
    assert f"{abs(errors.mean()) / priced.charges.mean():.1%} (negative" in done.stderr
    assert f"coverage {covered:.1%}" in done.stderr
    assert run("predict", model, save(rows.drop(columns="charges"))).stderr == ""
