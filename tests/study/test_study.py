import csv
import json
import math
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import ROOT, answering, homes
from reader import about_the_table, prose

from analysis import Settings, run_study
from analysis.features.dataset import prepare
from analysis.models.contest import hold_contest
from analysis.tutorial.recipe import broadcast_accuracy


@pytest.fixture(scope="module")
def ordered():
    return run_study(Settings(split="ordered"))


def test_ordered_split_reproduces_the_reference(reference, ordered):
    expected = json.loads((reference / "reference/expected.json").read_text())["insurance"]
    for name, scores in expected["test"].items():
        for metric, value in asdict(ordered.experiments[name].test).items():
            places = {"rmse": 3, "mae": 3, "mape": 4, "r2": 6}[metric]
            assert round(value, places) == scores[metric], (name, metric)
    for scale, name in (("none", "raw"), ("two", "two_scaled"), ("all", "scaled")):
        own = ordered.spectra[scale]
        wanted = list(expected["spectrum_with_intercept"][name].values())
        assert [own.lambda_max, own.condition, own.limit] == pytest.approx(wanted, rel=1e-5)
    assert round(ordered.formula("log_smeared").transform.factor, 6) == expected["smearing_factor"]


def test_predicted_growth_is_measured(ordered):
    losses = ordered.experiments["raw"].attempt.losses
    assert round(losses[-1] / losses[-2], 3) == 670.135
    assert round(ordered.spectra["none"].growth(0.01), 3) == 670.135


def test_the_recipes_slips_give_its_published_scores(ordered):
    scores = [(round(plain), round(log)) for plain, log in ordered.recipe.stages.values()]
    assert scores == [(66, 87), (48, 93), (48, 39), (54, 44), (58, 74)]


def test_all_pairs_shortcut_equals_the_broadcast():
    actual, predicted = np.random.default_rng(0).uniform(1, 9, (2, 40))
    slow = 100 - 100 * np.mean(np.abs(predicted[:, None] - actual) / actual)
    assert broadcast_accuracy(actual, predicted) == pytest.approx(slow)


def test_robust_errors_match_statsmodels(insurance):
    data = prepare(Settings())
    X = sm.add_constant(data.train.design(data.schema.terms)[:], prepend=False)
    oracle = sm.OLS(data.train.y, X).fit(cov_type="HC1")
    by_name = {weight.name: weight for weight in insurance.scaled_weights}
    ours = [by_name[name] for name in insurance.feature_names]
    np.testing.assert_allclose([one.weight for one in ours], oracle.params[:-1])
    np.testing.assert_allclose([one.standard_error for one in ours], oracle.bse[:-1])


def test_a_typo_wrecks_only_the_textbook_models(study_of):
    frame = homes()
    frame.loc[190, "area"] = 12_000
    study = study_of(frame, split="ordered")
    assert (study.deciding.cell.row, study.deciding.cell.feature.name) == (191, "area")
    assert study.experiments["log"].test.rmse > 1e20
    # The guards price it as an area two widths of the range past the largest: about 520.
    assert study.predictions.best[190] == pytest.approx(50_000 + 1500 * 520, rel=0.05)


def test_warm_up_tables_come_from_their_script(tmp_path):
    subprocess.run([sys.executable, ROOT / "data/make_warmup.py", tmp_path], check=True)
    for name in ("warmup_train.csv", "warmup_test.csv"):
        assert (tmp_path / name).read_text() == (ROOT / "data" / name).read_text()
    assert pd.read_csv(tmp_path / "warmup_train.csv", header=None).shape == (1000, 3)


def coverage(settings):
    """That of a study, without all that it goes on to do once the winner is known."""
    data = prepare(settings)
    _, lower, upper = hold_contest(data, lambda stage: None).winner.price(data.test.inputs)
    return np.mean((lower <= data.test.y) & (data.test.y <= upper))


def test_coverage_is_that_of_the_winner_on_the_test_rows(insurance):
    assert insurance.coverage == coverage(Settings())


@pytest.mark.parametrize("position", range(8))
def test_real_tables(reference, position):
    with (reference / "tables/SOURCES.tsv").open(encoding="utf-8") as file:
        source = list(csv.DictReader(file, delimiter="\t"))[position]
    path = reference / "tables" / source["file"]
    options = {"target": source["target"], "drop": ["单价"] * path.name.startswith("changchun")}
    study = run_study(Settings(path, **options))
    screening = study.schema.screening
    assert study.schema.source.rows_read == int(source["rows"])
    test, train = (own for _, own in study.predictions.groupby("split"))
    assert (test.scaled - test.exact).abs().max() < 1e-5 * train.actual.std()
    assert screening.odd_prices is None
    # One split of a small table is too noisy to judge, so take enough for 2,000 test rows.
    seeds = range(1, math.ceil(2000 / study.test_rows))
    others = [coverage(Settings(path, seed=seed, **options)) for seed in seeds]
    assert 0.87 <= np.mean([study.coverage, *others]) <= 0.93
    assert "insurance" not in about_the_table(prose(study))


def test_the_log_link_matches_statsmodels_on_the_ordered_split(ordered):
    result, formula = ordered.experiments["log_link"], ordered.formula("log_link")
    assert (round(result.test.rmse, 2), round(result.test.mape, 2)) == (6347.26, 44.53)
    smoking = formula.weights[ordered.feature_names.index("[smoker = yes]")]
    assert round(np.exp(smoking), 4) == 3.9182
    assert ordered.mean_ratios["log_link"] == pytest.approx(1)


REAL_VARIATIONS = [
    ("ames.csv", "Lot Area", "Neighborhood"),
    ("ames.csv", "Pool Area", "Yr Sold"),
    ("automobile.csv", "horsepower", "make"),
    ("cardekho.csv", "km_driven", "name"),
    ("changchun_utf8.csv", "单价", "小区名字"),
    ("taiwan.xlsx", "X2 house age", "X1 transaction date"),
]


@pytest.mark.parametrize(("file", "target", "group"), REAL_VARIATIONS)
def test_real_tables_with_another_target_and_a_group(reference, file, target, group):
    study = answering(reference / "tables" / file, target, group=group)
    assert study.schema.screening.item_column == group
    assert np.isfinite(study.predictions.best).all() and target in prose(study, "brief.qmd")
