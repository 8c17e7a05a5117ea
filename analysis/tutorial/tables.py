"""The paper's tables, as Markdown. A function returns None if a study has no such table."""

import platform
from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import version
from itertools import accumulate, groupby
from pathlib import Path

from analysis.core.scores import Scores
from analysis.features.encoding import Category
from analysis.features.term_names import as_typed
from analysis.models.experiments import EXPERIMENTS, Experiment
from analysis.notes import WORDING, worded
from analysis.reading.columns import Column
from analysis.reading.dates import as_date
from analysis.study.weights import Weight
from analysis.tutorial.study import TutorialStudy
from analysis.typeset.tables import Cell, bold, pipe_table
from analysis.typeset.text import (
    NO_VALUE,
    Markdown,
    escape,
    listing,
    number,
    percent,
    rough,
    shorten,
)

# As many as keep each table to about half a page.
LISTED_COLUMNS = 20
LISTED_WEIGHTS = 10
LISTED_TERMS = 12
SPAN_DIGITS = 6  # as many as people usually type
LISTED_A_COLUMN = 4  # weights; enough to show a column's range, and leave room for the others
PAGE_WIDTH, LONGEST_CELL = 95, 24  # in characters
_OUTCOMES = {"epoch_limit": "unfinished", "diverged": "exploded", "direct": "no descent"}
_VERDICTS = {
    "better": "first is better",
    "worse": "second is better",
    "tie": "no clear winner",
    "unsteady": "rests on a few rows",
    "unknown": "too few rows",
}


def first_rows(study: TutorialStudy) -> str:
    """The target, after as many of the other columns as fit across a page."""
    columns = [
        [name, *(shorten(text, LONGEST_CELL) for text in cells)]
        for name, cells in study.schema.first_rows.items()
    ]
    widths = [3 + max(map(len, " ".join(column).split())) for column in columns]
    fitting = sum(used + widths[-1] <= PAGE_WIDTH for used in accumulate(widths[:-1]))
    shown = [*range(max(fitting, 1)), -1]
    headings = {escape(columns[at][0]): widths[at] for at in shown}
    return pipe_table(headings, zip(*(columns[at][1:] for at in shown), strict=True))


def columns(study: TutorialStudy, wording: Path = WORDING) -> str:
    schema = study.schema
    target = schema.target.name
    notes = {
        column.name: worded(column.notes, wording) for column in (schema.target, *schema.columns)
    }
    if len(schema.columns) <= LISTED_COLUMNS:
        rows = [
            [column.name, column.role, _span(study, column), notes[column.name]]
            for column in schema.columns
        ]
        rows.insert(0, [target, "target", "", notes[target]])
        headings = {"Column": 24, "Read as": 13, "Training values": 26, "Notes": 37}
    else:
        alike = defaultdict(list)
        for column in sorted(schema.columns, key=lambda column: column.role):
            alike[column.role, notes[column.name]].append(column.name)
        rows = [[listing(names, 40), role, note] for (role, note), names in alike.items()]
        rows.insert(0, [target, "target", notes[target]])
        headings = {"Columns": 40, "Read as": 15, "Notes": 45}
    return pipe_table(headings, rows)


def _span(study: TutorialStudy, column: Column) -> str:
    for feature in (feature for feature in study.schema.features if feature.name == column.name):
        if isinstance(feature, Category):
            return listing([shorten(name, 30) for name in feature.labels[: len(feature.levels)]], 3)
        show = as_date if column.role == "date" else _trimmed
        return f"{show(feature.low)} to {show(feature.high)}"
    return ""


def _trimmed(value: float) -> str:
    """Every whole digit, but not all the decimals of a computed number."""
    digits = max(SPAN_DIGITS, len(f"{abs(value):.0f}"))
    return as_typed(rough(value, digits))


def cures(study: TutorialStudy) -> str:
    rate = study.findings.explosion.rate
    treatments = {"none": "Raw", "centred": "Centred", "rescaled": "Rescaled", "all": "Both"}
    rows = []
    for key, name in treatments.items():
        shape = study.spectra[key]
        figures = map(number, (shape.lambda_max, shape.limit, shape.condition))
        rows.append([name, *figures, "stable" if rate < shape.limit else "explodes"])
    headings = {"Features": 18, r"$\lambda_{\max}$": -18, "Stability limit": -21}
    return pipe_table(headings | {"Condition number": -24, f"At rate {number(rate)}": -19}, rows)


def results(study: TutorialStudy) -> str:
    """Under the topics' headings, and then the saved model."""
    headings = {"Experiment": 20, "What it tries": 30, "Outcome": 15, "Epochs": -9}
    headings |= {"Training RMSE": -11}
    headings |= dict.fromkeys(_test_scores(study, "best", study.best_test), -11)
    blank = [""] * (len(headings) - 1)
    rows: list[Sequence[Cell]] = []
    for topic in dict.fromkeys(experiment.topic for experiment in EXPERIMENTS):
        rows.append([bold(topic), *blank])
        rows += [_row(study, experiment) for experiment in EXPERIMENTS if experiment.topic == topic]
    winner = Markdown(f"`{study.pricer.experiment}`, with its guards")
    saved = _test_scores(study, "best", study.best_test).values()
    return pipe_table(headings, [*rows, [bold("Saved model"), winner, "", "", "", *saved]])


def _row(study: TutorialStudy, experiment: Experiment) -> list[Cell]:
    result = study.experiments[experiment.id]
    run = result.attempt
    stops_early = experiment.id == "shaped" and run.outcome == "epoch_limit"
    return [
        Markdown(f"`{experiment.id}`"),
        Markdown(experiment.description),
        "stopped early" if stops_early else _OUTCOMES.get(run.outcome, run.outcome),
        number(run.epochs or None),
        number(result.train.rmse),
        *_test_scores(study, experiment.id, result.test).values(),
    ]


def _test_scores(study: TutorialStudy, model: str, scores: Scores) -> dict[str, str]:
    """By heading. MAPE is left out where a price of zero makes it undefined."""
    cells = {
        "Test RMSE": number(scores.rmse) + "†" * study.is_wrecked(model),
        "Test MAE": number(scores.mae),
    }
    if study.best_test.mape is not None:
        cells["Test MAPE"] = percent(scores.mape, 1)
    if study.deciding:
        cells["RMSE, other rows"] = number(study.deciding.without.get(model, Scores()).rmse)
    return cells


def comparisons(study: TutorialStudy) -> str:
    rows: list[list[Cell]] = []
    for (model, against, metric), gap in study.comparisons.items():
        interval = NO_VALUE if gap.low is None else f"{number(gap.low)} to {number(gap.high)}"
        if model != "best":
            pair = Markdown(f"`{model}` − `{against}`")
            rows.append([pair, metric.upper(), number(gap.value), interval, _VERDICTS[gap.verdict]])
    headings = {"Experiments": 30, "Score": 9, "Difference": -15, "95% interval": -26}
    return pipe_table(headings | {"Verdict": -22}, rows)


def weights(study: TutorialStudy) -> str | None:
    if study.schema.underdetermined:
        return None
    features = study.schema.features
    first = {kind.name: kind.labels[0] for kind in features if isinstance(kind, Category)}

    def row(term: Weight) -> list[str]:
        against = f", against {first[term.columns[0]]}" if term.columns[0] in first else ""
        return [term.name + against, number(term.weight), number(term.standard_error)]

    rows = map(row, _leading(study.scaled_weights, LISTED_WEIGHTS))
    return pipe_table({"Feature": 66, "Weight": -17, "Standard error": -17}, rows)


def formula(study: TutorialStudy) -> str | None:
    if study.schema.underdetermined:
        return None
    rows = []
    leading = _leading(study.shaped_weights, LISTED_TERMS)
    for _, group in groupby(leading, lambda term: term.columns):
        for position, term in enumerate(group):
            sign = "−" if term.weight < 0 else "+"
            effect = "" if position else number(term.effect, 2)
            weight = "" if term.table else f"{sign}\u00a0{number(abs(term.weight), 4)}"
            rows.append([weight, term.name, effect])
    rows.append([number(study.formula("shaped").intercept, 4), "(intercept)", ""])
    return pipe_table({"Weight": -20, "Part": 64, "Size": -16}, rows)


def _leading(ranked: list[Weight], most: int) -> list[Weight]:
    """If not all fit, the first few of each column, so that one long list cannot fill the table."""
    if len(ranked) <= most:
        return ranked
    groups = groupby(ranked, lambda term: term.columns)
    return [term for _, group in groups for term in list(group)[:LISTED_A_COLUMN]][:most]


def recipe(study: TutorialStudy) -> str | None:
    if study.recipe is None:
        return None
    labels = {
        "as_reported": "As the recipe reports it",
        "paired": "With the first slip mended",
        "same_units": "And the second",
        "training_statistics": "And the third",
        "converged": "And the fourth",
    }
    rows = ([labels[key], *map(percent, pair)] for key, pair in study.recipe.stages.items())
    return pipe_table({"100 − MAPE, on test rows": 56, "Plain model": -22, "Log model": -22}, rows)


def provenance(study: TutorialStudy) -> str:
    sources = filter(None, (study.schema.source, study.schema.test_source))
    rows: list[tuple[str, Cell]] = [
        (f"SHA-256 of {source.file}", Markdown(f"`{source.sha256}`")) for source in sources
    ]
    libraries = (f"{name} {version(name)}" for name in ("numpy", "pandas", "matplotlib", "seaborn"))
    rows.append(("Software", ", ".join([f"Python {platform.python_version()}", *libraries])))
    return pipe_table({"Item": 28, "Value": 72}, rows)
