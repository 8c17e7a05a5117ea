"""Each finding, flipped each way by a table built for it."""

import re
from dataclasses import replace

import jinja2
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, assert_legible, homes
from reader import Reader, about_the_table, prose

from analysis import descend, standardise
from analysis.documents import fonts
from analysis.files.outputs import results
from analysis.models.experiments import EXPERIMENTS
from analysis.tutorial import data_plots, descent_plots, listing, tables
from analysis.typeset import canvas
from analysis.typeset.text import amount, number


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
        ["So they have a long right tail", "the same on both sides", "from the log magnifies"],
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
        ["no such group", "Our best model"],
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
        [
            *("Check spreadsheet row 189", "turns on a few unusual rows"),
            *("Without spreadsheet row 189", "from the log magnifies", "RMSE, other rows"),
            *("leave out spreadsheet row 189", "no clear gain in RMSE"),
        ],
        ["makes the predictions worse", "fig-group", "widen", "A score below zero"],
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
    text = about_the_table(text)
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
    assert "two bands" in text and "only part of the cause" in text
    assert f"${insurance.experiments['log'].test.rmse:,.0f}" in text


def test_figures_plot_the_runs_own_losses(insurance):
    with canvas.styled():
        lines = [line for axes in descent_plots.losses(insurance) for line in axes.lines]
    ids = [line.get_label() for line in lines]
    assert set(ids) == {experiment.id for experiment in EXPERIMENTS} - NO_CURVE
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
    assert {operand.op for operand in tree.find_all(nodes.Operand)} <= {"eq", "ne", "in", "notin"}


def test_the_paper_introduces_every_experiment(insurance):
    sentences = prose(insurance, with_tables=False)
    assert [known.id for known in EXPERIMENTS if f"`{known.id}`" not in sentences] == []


def test_the_results_table_puts_each_score_under_its_heading(insurance):
    rows = [
        [cell.strip(" *`").replace("\\", "") for cell in line.split("|")]
        for line in tables.results(insurance).splitlines()
    ]
    shown = dict(zip(rows[0], next(row for row in rows if "scaled" in row), strict=True))
    scaled = insurance.experiments["scaled"]
    assert shown["Training RMSE"] == f"{scaled.train.rmse:,.0f}"
    assert shown["Test MAPE"] == f"{scaled.test.mape:.1f}%"
    assert [shown["Test RMSE"], shown["Test MAE"]] == [
        f"{scaled.test.rmse:,.0f}",
        f"{scaled.test.mae:,.0f}",
    ]
    saved = dict(zip(rows[0], rows[-1], strict=True))
    assert f"by ${saved['Test MAE']} on average" in prose(insurance)
    assert not any("+" in cell for row in rows for cell in row)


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
    names = [term.name for term in study.scaled_weights]
    assert max(abs(term.weight) for term in study.scaled_weights if term.name in "ab") > 70_000
    assert names[0] == "area" and set(names[-2:]) == {"a", "b"}


def test_the_first_figure_changes_only_the_features(insurance):
    rows = insurance.arrays()
    with canvas.styled():
        cured = descent_plots.explosion(insurance)[1].lines[0].get_ydata()
    run = descend(standardise(rows.X).apply(rows.X), rows.y, 0.01, len(cured))
    np.testing.assert_allclose(cured, run.losses)
    assert cured[-1] == pytest.approx(insurance.experiments["scaled"].train.rmse ** 2 / 2, rel=0.02)
    assert "the same on both sides" in prose(insurance)


def test_a_rate_that_no_cure_can_save_is_lowered_and_said_to_be(study_of):
    study = study_of(homes(), learning_rate=3)
    assert "we have lowered it too" in prose(study)
    assert (np.diff(study.findings.explosion.cured_losses(study.bowl)[:5]) < 0).all()


def test_shaped_is_stopped_early_and_never_unfinished(study_of):
    study = study_of(homes())
    result = study.experiments["shaped"]
    stopped = replace(result, attempt=replace(result.attempt, outcome="epoch_limit"))
    text = tables.results(replace(study, experiments=study.experiments | {"shaped": stopped}))
    assert re.search(r"`shaped` \|[^|]*\| stopped early", text)


@pytest.mark.parametrize(("area", "runs_away"), [(500, True), (230, False), (-1200, False)])
def test_exp_is_blamed_only_for_a_far_value_that_raises_the_quote(study_of, area, runs_away):
    frame = homes()
    frame.loc[187, "area"] = area
    study = study_of(frame, split="ordered")
    assert bool(study.runaway) == runs_away
    if runs_away:
        row = study.predictions.loc[187]
        assert f"quotes {number(row.scaled)}, and the log model {number(row.log)}" in prose(study)


def test_the_group_and_the_recipe_are_scored_without_a_deciding_row(study_of, insurance):
    frame = pd.read_csv(insurance.settings.data).assign(charges=lambda f: f.charges + 1)
    frame = frame[:1337]  # so that one row fewer is one test row fewer
    clean = study_of(frame.drop(index=1300), split="ordered")
    frame.loc[1300, "age"] = 400
    study = study_of(frame, split="ordered")
    assert study.deciding.rows == [1301] and study.train_rows == clean.train_rows
    assert study.group.gains and study.group.rmse == clean.group.rmse
    assert study.recipe.stages == clean.recipe.stages
    text = prose(study)
    assert "fig-group" in text and "These test scores leave out spreadsheet row 1302" in text
    assert "two bands" not in text  # these are no longer Lantz's charges


def test_a_far_cell_is_left_off_a_scatter_plot_and_counted(study_of):
    frame = homes(300)[["area", "price"]]
    frame.loc[17, "area"] = 12_000
    with canvas.styled():
        (axes,) = data_plots.overview(study_of(frame, split="ordered"))
    assert axes.get_xlim()[1] < 250 and "1 far dot off" in axes.figure.get_suptitle()


def test_the_listings_of_the_main_line_and_the_appendices_fit_80_columns():
    source = (ROOT / "report.qmd").read_text(encoding="utf-8")
    code = "".join(re.findall(r"(?:#\| echo: true|```python)(\n.*?)```", source, re.S))
    assert code and [line for line in code.splitlines() if len(line) >= 80] == []


@pytest.mark.parametrize(
    ("value", "unit", "written"),
    [(38.24, "£", "£38.20"), (3.824, "£", "£3.82"), (38.24, "", "38.2")],
)
def test_money_never_has_one_decimal_place(value, unit, written):
    assert amount(value, unit) == written
