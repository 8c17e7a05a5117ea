"""Each finding, flipped each way by a table built for it."""

import re

import jinja2
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, assert_legible, homes
from reader import Reader, prose

from analysis.documents import fonts
from analysis.files.outputs import results
from analysis.models.experiments import EXPERIMENTS
from analysis.tutorial import data_plots, descent_plots, listing, tables
from analysis.typeset import canvas
from analysis.typeset.text import number


def table(price, rows=600, columns=3):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, columns))
    return pd.DataFrame(X).add_prefix("x").assign(price=price(X, random.normal(size=rows)))


NO_CURVE = {"warmup", "baseline", "log_smeared", "log_link", "exact", "shaped"}

# name: (table, findings, phrases that must appear, phrases that must not)
CASES = {
    "already scaled and symmetric": (
        table(lambda X, e: 100 + 20 * X[:, 0] + e),
        {
            "raw_diverged": False,
            "scaling_helps": False,
            "target_skewed": False,
            "log_rmse": "worse",
        },
        ["happens not to explode", "hardly skewed", "makes the predictions worse", "no such"],
        ["So they have a long right tail"],
    ),
    "multiplicative": (
        table(lambda X, e: np.exp(8 + 0.6 * X[:, 0] + 0.4 * X[:, 1] + 0.05 * e)),
        {"target_skewed": True, "log_lowers_rmse": True, "log_lowers_mape": True},
        ["has already won", "So they have a long right tail", "to the log of the mean price"],
        ["makes the largest misses larger"],
    ),
    "left-skewed": (
        table(lambda X, e: 500 - np.exp(2 + 0.7 * X[:, 0]) + e),
        {"target_skewed": True},
        ["long tail is on the left", "does not make them more symmetric"],
        ["So they have a long right tail"],
    ),
    "negative prices": (
        table(lambda X, e: 5 * X[:, 0] + e),
        {"log_defined": False, "log_lowers_rmse": None},
        ["cannot be tried", "skipped", "cannot measure"],
        ["We call these two models"],
    ),
    "zeros": (
        table(lambda X, e: np.maximum(0, 9 + 9 * X[:, 0] + e)),
        {"log_defined": True, "log_lowers_mape": None},
        ["cannot measure"],
        ["takes MAPE", "Test MAPE"],
    ),
    "pure noise": (
        table(lambda X, e: 100 + e),
        {"beats_mean": False, "log_rmse": "tie"},
        ["No model", "makes no clear difference"],
        ["Our best model"],
    ),
    "one feature": (
        homes()[["area", "price"]],
        {"raw_diverged": True, "scaling_helps": True, "beats_mean": True},
        ["no such feature", "Our best model"],
        ["1 columns", " 1 features", "happens not to explode"],
    ),
    "300 features": (
        table(lambda X, e: 100 + 9 * X[:, 299] + e, rows=900, columns=300),
        {"weights_determined": True, "beats_mean": True},
        ["260 more"],
        ["not determined"],
    ),
    "more features than rows": (
        table(lambda X, e: 100 + 9 * X[:, 59] + e, rows=40, columns=60),
        {"weights_determined": False},
        ["weights are not determined"],
        ["tbl-weights", "tbl-formula"],
    ),
    "ten rows": (
        homes(10),
        {"beats_mean": False},
        ["too few test rows"],
        ["no clear difference", "is better |"],
    ),
    "exact": (
        table(lambda X, e: 100 + 3 * X[:, 0] - X[:, 1]),
        {"leak": False, "beats_mean": True},
        ["Our best model"],
        ["reproduces the target"],
    ),
    "a leak and a placeholder": (
        homes().assign(
            per_m2=lambda f: f.price / f.area, price=lambda f: f.price.where(f.index != 6, 0)
        ),
        {"leak": True},
        ["too good to be true", "Check spreadsheet row 8 (0)", "`--all-rows`"],
        ["on its own, and is kept"],
    ),
    "a typo in a test row": (
        homes(200).assign(area=lambda f: f.area.where(f.index != 187, 1200)),
        {"beats_mean": True},
        ["Check spreadsheet row 189", "turns on a few unusual rows", "Without spreadsheet row 189"],
        ["makes the predictions worse"],
    ),
    "huge values": (
        homes().assign(area=lambda f: f.area * 1e9, price=lambda f: f.price * 1e9),
        {"raw_diverged": True},
        ["we predicted that each epoch"],
        ["happens not to explode"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_prose_and_figures_follow_the_data(study_of, case):
    frame, expected, said, unsaid = CASES[case]
    study = study_of(frame, split="ordered", keep=["per_m2"] * ("per_m2" in frame))
    assert {key: results(study)["findings"][key] for key in expected} == expected
    reader = Reader(study, with_plots=True)
    text = reader.read("report.qmd")
    assert [phrase for phrase in said if phrase not in text] == []
    assert [phrase for phrase in unsaid if phrase in text] == []
    assert not re.search(r"(?i)insurance|smok|dollar|simulated|\bnan\b|\binf\b", text)
    assert not re.search(r"\bNone\b|{{", text)
    assert set(re.findall(r"@((?:fig|tbl)-\w+)", text)) == set(
        re.findall(r"{#((?:fig|tbl)-\w+)}", text)
    )
    brief = reader.read("brief.qmd")
    with canvas.styled():
        for axes in reader.panels:
            assert_legible(axes)
    assert not re.search(r"(?i)insurance|smok|descent|gradient|\bnan\b|\binf\b|(?-i:None)", brief)


def test_insurance_verdicts(insurance):
    text = prose(insurance)
    for phrase in ("simulated", "makes the largest misses larger", "smearing overshoots"):
        assert phrase in text
    assert f"${insurance.experiments['log'].test.rmse:,.0f}" in text


def test_figures_plot_the_runs_own_losses(insurance):
    with canvas.styled():
        lines = [line for axes in descent_plots.losses(insurance) for line in axes.lines]
    ids = [line.get_label() for line in lines]
    assert set(ids) == {one.id for one in EXPERIMENTS} - NO_CURVE
    for name, line in zip(ids, lines, strict=True):
        losses = insurance.experiments[name].attempt.losses
        drawn = line.get_ydata()[: 1 if name == "raw" else None]  # raw is cut off at the top
        np.testing.assert_array_equal(drawn, losses[: len(drawn)])


def test_a_missing_font_is_noticed(study_of, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    assert fonts.lacks_font(study_of(homes().rename(columns={"area": "面积"})))
    assert not fonts.lacks_font(study_of(homes()))


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.01, "0.01"), (11.004, "11.0"), (-6485.3, "−6,485"), (7.44e-4, "7.44 × 10⁻⁴"), (None, "–")],
)
def test_numbers(value, text):
    assert number(value).replace("\u00a0", " ") == text


def test_the_histogram_and_its_density_hold_every_row(insurance):
    with canvas.styled():
        axes = data_plots.distribution(insurance)[1]
    outline = axes.collections[0].get_paths()[0].vertices
    width = np.diff(np.unique(outline[:, 0]))[0]
    grid, curve = axes.lines[0].get_data()
    assert abs(np.trapezoid(outline[:, 1], outline[:, 0])) / width == pytest.approx(100)
    assert np.trapezoid(curve, grid) / width == pytest.approx(100, abs=3)


def test_the_rate_and_the_epochs_reach_every_sentence(study_of):
    study = study_of(homes(), learning_rate=0.003, epochs=500, unit="£")
    text = prose(study).split("# Exercises")[0] + listing.command(study).text
    assert study.experiments["raw_safe"].attempt.epochs == 500
    assert study.experiments["two_scaled"].attempt.learning_rate == 0.003
    assert "500 epochs" in text and "rate of 0.003" in text and "RMSE from £" in text
    assert not re.search(r"1,000 epochs|rate (of )?0\.01(?!, with)", text)
    assert "--learning-rate 0.003 --epochs 500" in text


@pytest.mark.parametrize(
    "file", sorted((ROOT / "wording").glob("*.md")), ids=lambda file: file.name
)
def test_wording_does_no_arithmetic_and_sets_no_threshold(file):
    syntax = jinja2.Environment(
        line_statement_prefix="%", comment_start_string="<!--", comment_end_string="-->"
    )
    tree, nodes = syntax.parse(file.read_text(encoding="utf-8")), jinja2.nodes
    assert not list(
        tree.find_all((nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.Pow, nodes.Neg))
    )
    assert {one.op for one in tree.find_all(nodes.Operand)} <= {"eq", "ne", "in", "notin"}


def test_the_paper_introduces_every_experiment(insurance):
    sentences = prose(insurance, with_tables=False)
    assert [one.id for one in EXPERIMENTS if f"`{one.id}`" not in sentences] == []


def test_the_results_table_puts_each_score_under_its_heading(insurance):
    rows = [
        [cell.strip(" *`").replace("\\", "") for cell in line.split("|")]
        for line in tables.results(insurance).splitlines()
    ]
    shown = dict(zip(rows[0], next(row for row in rows if "scaled" in row), strict=True))
    own = insurance.experiments["scaled"]
    assert shown["Training RMSE"] == f"{own.train.rmse:,.0f}"
    assert shown["Test MAPE"] == f"{own.test.mape:.1f}%"
    assert [shown["Test RMSE"], shown["Test MAE"]] == [
        f"{own.test.rmse:,.0f}",
        f"{own.test.mae:,.0f}",
    ]


def test_a_study_displays_as_its_findings_and_results(insurance):
    shown = insurance._repr_markdown_()
    assert len(repr(insurance)) < 120 and len(shown) < 4000
    assert "stability limit" in shown and tables.results(insurance) in shown


def test_a_density_never_passes_all_the_rows(study_of):
    frame = homes(3000).assign(price=lambda f: f.price.where(f.index % 100 == 0, 0))
    study = study_of(frame, zeros="real")
    assert all(axes.lines[0].get_ydata().max() <= 100 for axes in data_plots.distribution(study))


def test_scores_without_a_deciding_row_are_those_of_the_other_rows(study_of):
    study = study_of(CASES["a typo in a test row"][0], split="ordered")
    others = study.predictions.query("split == 'test' and row != 188")
    rmse = np.sqrt(np.mean((others.scaled - others.actual) ** 2))
    assert f"it takes RMSE from {rmse:,.0f}" in prose(study)


def test_weights_that_cancel_do_not_lead_the_table(study_of):
    frame = homes()
    twin = np.random.default_rng(1).normal(0, 1, (2, 200))
    study = study_of(frame.assign(a=twin[0], b=twin[0] + twin[1] / 400))
    names = [one.name for one in study.scaled_weights]
    assert max(abs(one.weight) for one in study.scaled_weights if one.name in "ab") > 70_000
    assert names[0] == "area" and set(names[-2:]) == {"a", "b"}
