"""The paper's tables, as Markdown. A function returns None if a study has no such table."""

import platform
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from itertools import groupby

from analysis.core.scores import Scores
from analysis.features.encoding import Category
from analysis.features.term_names import as_typed
from analysis.paper.text import NO_VALUE, escape, fixed, listing, number, percent, shorten
from analysis.reading.columns import Column
from analysis.reading.dates import as_date
from analysis.results.study import Study
from analysis.results.weights import Weight

LISTED_COLUMNS = 20
LISTED_WEIGHTS = 10
LISTED_TERMS = 16
BARS = 10
FIRST_COLUMNS = 6
_OUTCOMES = {"epoch_limit": "unfinished"}


@dataclass(frozen=True)
class Listed:
    """Which tables and figures show only part of what there is."""

    some_columns: bool
    some_weights: bool
    some_terms: bool
    some_spreads: bool
    some_targets: bool
    some_residuals: bool

    @classmethod
    def of(cls, study: Study) -> "Listed":
        return cls(
            len(study.schema.first_rows) > FIRST_COLUMNS + 1,
            len(study.scaled_weights) > LISTED_WEIGHTS,
            len(study.shaped_weights) > LISTED_TERMS,
            len(study.bowl.spread) > BARS,
            len(study.target.sample) < study.train_rows + study.test_rows,
            len(study.residuals["scaled"].fitted) < study.train_rows,
        )


def pipe_table(columns: dict[str, int], rows: Iterable[Sequence[str]]) -> str:
    """`columns` gives each heading's share of the width; a negative share aligns it right."""
    rules = ("-" * -width + ":" if width < 0 else ":" + "-" * width for width in columns.values())
    return "\n".join(f"| {' | '.join(row)} |" for row in (list(columns), list(rules), *rows))


def first_rows(study: Study) -> str:
    *names, target = study.schema.first_rows
    cells = {name: study.schema.first_rows[name] for name in (*names[:FIRST_COLUMNS], target)}
    texts = [[shorten(text, 16) for text in (name, *own)] for name, own in cells.items()]
    header, *rows = zip(*([escape(text) for text in column] for column in texts), strict=True)
    rules = [":" + "-" * (4 + max(map(len, column))) for column in texts]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rules, *rows))


def _named(study: Study, name: str) -> str:
    return f"{study.experiments[name].name if name != 'best' else 'The saved model'} `{name}`"


def columns(study: Study) -> str:
    schema = study.schema
    if len(schema.columns) <= LISTED_COLUMNS:
        rows = [[one.name, one.role, _span(study, one), one.note] for one in schema.columns]
        rows.insert(0, [schema.target.name, "target", "", schema.target.note])
        headings = {"Column": 24, "Read as": 13, "Training values": 26, "Notes": 37}
    else:
        alike = defaultdict(list)
        for one in sorted(schema.columns, key=lambda one: one.role):
            alike[one.role, one.note].append(one.name)
        rows = [[listing(names, 40), role, note] for (role, note), names in alike.items()]
        rows.insert(0, [schema.target.name, "target", schema.target.note])
        headings = {"Columns": 40, "Read as": 15, "Notes": 45}
    return pipe_table(headings, ([escape(cell) for cell in row] for row in rows))


def _span(study: Study, column: Column) -> str:
    for feature in (one for one in study.schema.features if one.name == column.name):
        if isinstance(feature, Category):
            return listing([shorten(label, 30) for label in feature.levels or feature.words], 3)
        show = as_date if column.role == "date" else as_typed
        return f"{show(feature.low)} to {show(feature.high)}"
    return ""


def results(study: Study) -> str:
    def errors(name: str, scores: Scores) -> list[str]:
        rmse = number(scores.rmse) + "†" * bool(study.deciding_rows(name))
        return [rmse, number(scores.mae), fixed(scores.r2, 3)]

    rows = [
        [
            f"**{_named(study, name)}**"
            if name == study.pricer.experiment
            else _named(study, name),
            _OUTCOMES.get(result.trained.outcome, result.trained.outcome),
            number(result.trained.learning_rate, 2),
            number(result.trained.epochs),
            percent(result.train.accuracy, 1),
            percent(result.test.accuracy, 1),
            *errors(name, result.test),
        ]
        for name, result in study.experiments.items()
    ]
    saved = study.guarded["best"]
    rows.append(
        [
            _named(study, "best"),
            "guarded",
            "",
            "",
            "",
            percent(saved.accuracy, 1),
            *errors("best", saved),
        ]
    )
    headings = {"Experiment": 26, "Outcome": 11, "Rate": -11, "Epochs": -8}
    headings |= {"Train accuracy": -10, "Test accuracy": -10, "RMSE": -11, "MAE": -11, "R²": -10}
    return pipe_table(headings, rows)


def comparisons(study: Study) -> str:
    rows = []
    for (model, against, metric), gap in study.comparisons.items():
        interval = NO_VALUE if gap.low is None else f"{number(gap.low)} to {number(gap.high)}"
        if model == "best" and study.pricer.experiment == against:
            continue
        pair = f"{_named(study, model)} − {_named(study, against)}"
        rows.append([pair, metric.upper(), number(gap.value), interval, gap.verdict])
    headings = {"Models": 50, "Score": 8, "Difference": -13, "95% interval": -23, "Verdict": -11}
    return pipe_table(headings, rows)


def weights(study: Study) -> str | None:
    if study.schema.underdetermined:
        return None
    features = study.schema.features
    first = {one.name: shorten(one.labels[0], 30) for one in features if isinstance(one, Category)}

    def row(one: Weight) -> list[str]:
        against = f", against {escape(first[one.columns[0]])}" if one.columns[0] in first else ""
        return [escape(one.name) + against, number(one.weight), number(one.standard_error)]

    rows = map(row, _leading(study.scaled_weights, LISTED_WEIGHTS))
    return pipe_table({"Feature": 66, "Weight": -17, "Standard error": -17}, rows)


def formula(study: Study) -> str | None:
    if study.schema.underdetermined:
        return None
    rows = []
    for _, group in groupby(_leading(study.shaped_weights, LISTED_TERMS), lambda one: one.columns):
        for position, one in enumerate(group):
            name = f"**{escape(one.name)}**" if one.found else escape(one.name)
            sign = "−" if one.weight < 0 else "+"
            effect = "" if position else number(one.effect, 2)
            weight = "" if one.table else f"{sign}\u00a0{number(abs(one.weight), 4)}"
            rows.append([weight, name, effect])
    rows.append([number(study.formula("shaped").intercept, 4), "(intercept)", ""])
    return pipe_table({"Weight": -20, "Part": 64, "Effect": -16}, rows)


def _leading(ranked: list[Weight], most: int) -> list[Weight]:
    """If not all fit, the first few of each column, so that one long list cannot fill the table."""
    if len(ranked) <= most:
        return ranked
    groups = groupby(ranked, lambda one: one.columns)
    return [one for _, group in groups for one in list(group)[:4]][:most]


def recipe(study: Study) -> str | None:
    if study.recipe is None:
        return None
    labels = {
        "as_reported": "As the recipe reports it",
        "paired": "Each prediction paired with its own row",
        "same_units": "Both scored in the target's units",
        "training_statistics": "Test rows scaled by training statistics",
        "converged": "Both trained to the end",
    }
    stages = asdict(study.recipe)
    rows = ([label, *map(percent, stages[key].values())] for key, label in labels.items())
    return pipe_table({"Test accuracy": 56, "Plain target": -22, "Log target": -22}, rows)


def provenance(study: Study) -> str:
    sources = filter(None, (study.schema.source, study.schema.test_source))
    rows = [[f"SHA-256 of {escape(source.file)}", f"`{source.sha256}`"] for source in sources]
    libraries = (f"{name} {version(name)}" for name in ("numpy", "pandas", "matplotlib", "seaborn"))
    rows.append(["Software", ", ".join([f"Python {platform.python_version()}", *libraries])])
    return pipe_table({"Item": 28, "Value": 72}, rows)
