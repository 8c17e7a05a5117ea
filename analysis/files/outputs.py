"""Write a study's data files. docs/outputs.md describes them."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from analysis.brief.market.market import Change, Market
from analysis.brief.segments import Segment
from analysis.core.scores import finite
from analysis.documents.whole_study import WholeStudy
from analysis.files.csv_out import write_csv
from analysis.notes import WORDING, worded
from analysis.reading.table import Source
from analysis.study.predictions import Predictions

FORMAT = 1
ROUNDER = 2  # scaling helps if it divides the condition number, and so the epochs, by this


def write_outputs(
    study: WholeStudy, predictions: Predictions, folder: Path, wording: Path = WORDING
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in (("results", results(study, wording)), ("model", study.pricer.to_json())):
        text = json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False)
        (folder / f"{name}.json").write_text(text + "\n", encoding="utf-8")
    with (folder / "results.csv").open("wb") as file:
        write_csv([pa.table(_results_table(study))], file)
    with (folder / "predictions.csv").open("wb") as file:
        write_csv(predictions.stretches(), file)


def results(study: WholeStudy, wording: Path = WORDING) -> dict[str, Any]:
    """`wording` is the project's folder of that name, which words the notes."""
    schema, shaped = study.schema, study.formula("shaped")
    columns = [
        {"name": column.name, "role": column.role, "note": worded(column.notes, wording)}
        for column in schema.columns
    ]
    screening, market = asdict(schema.screening), study.brief.market
    return {
        "format": FORMAT,
        "data": _source(schema.source, wording)
        | {
            "target": schema.target.name,
            "target_note": worded(schema.target.notes, wording),
            "train_rows": study.train_rows,
            "test_rows": study.test_rows,
            "columns": columns,
            "odd_prices": screening["odd_prices"],
            "item_column": screening["item_column"],
            "repeated_rows": screening["repeated_rows"],
        },
        "test_data": schema.test_source
        and _source(schema.test_source, wording) | {"odd_prices": screening["odd_test_prices"]},
        "settings": study.settings.options(),
        "experiments": {name: _experiment(study, name) for name in study.experiments},
        "best": study.pricer.experiment,
        "best_test": asdict(study.best_test),
        "interval_coverage": study.coverage,
        "findings": _headlines(study),
        "comparisons": [
            {"model": model, "against": against, "metric": metric} | asdict(difference)
            for (model, against, metric), difference in study.comparisons.items()
        ],
        "scaled_weights": [] if schema.underdetermined else list(map(asdict, study.scaled_weights)),
        "shaped": {
            "link": {"log": shaped.multiplies, "shift": 0.0, "factor": 1.0},
            "intercept": shaped.intercept,
            "weights": list(map(asdict, study.shaped_weights)),
        },
        "leaks": screening["leaks"],
        "drivers": [
            {
                "column": driver.column,
                "importance": driver.importance,
                "with": driver.carries,
                "clear": driver.clear,
            }
            for driver in study.brief.drivers
        ],
        "worth": [line.as_json() for line in study.brief.picture.worth],
        "shapes": study.brief.picture.shapes_json(),
        "index": list(map(asdict, market.periods)) if market else [],
        "trend": market and _trend(market),
        "forward": market and market.forward and asdict(market.forward),
        "oddities": [
            {"row": odd.data_row, "gap": odd.percent}
            for odd in (*study.brief.bargains, *study.brief.dear_rows)
        ],
        "segments": [_flat(segment) for segment in study.brief.segments],
        "changes": study.changes and asdict(study.changes),
    }


def _headlines(study: WholeStudy) -> dict[str, Any]:
    """The `findings` of results.json."""
    spectra = study.spectra
    rmse, mape = (study.verdict("log", "scaled", metric) for metric in ("rmse", "mape"))
    outcomes = {name: result.attempt.outcome for name, result in study.experiments.items()}
    return {
        "raw_diverged": outcomes["raw"] == "diverged",
        "safe_rate_converged": outcomes["raw_safe"] == "converged",
        "scaling_helps": ROUNDER * spectra["all"].condition < spectra["none"].condition,
        "two_scaled_diverged": outcomes["two_scaled"] == "diverged",
        "target_skewed": study.target.lean != "none",
        "log_defined": study.target.has_log,
        "log_lowers_rmse": rmse and rmse == "better",
        "log_lowers_mape": mape and mape == "better",
        "log_rmse": rmse,
        "log_mae": study.verdict("log", "scaled", "mae"),
        "log_mape": mape,
        "smearing_rmse": study.verdict("log_smeared", "log", "rmse"),
        "log_link_rmse": study.verdict("log_link", "log", "rmse"),
        "log_grouped_rmse": study.verdict("log_grouped", "log", "rmse"),
        "shaped_rmse": study.verdict("shaped", "scaled", "rmse"),
        "beats_mean": study.brief.beats_mean,
        "coverage": study.findings.coverage,
        "weights_determined": not study.schema.underdetermined,
        "leak": bool(study.schema.screening.leaks),
    }


def _source(source: Source, wording: Path) -> dict[str, Any]:
    return vars(source) | {
        "left_out": {worded([why], wording): why.values["count"] for why in source.left_out},
        "notes": [worded([note], wording) for note in source.notes],
    }


def _trend(market: Market) -> dict[str, Any]:
    def named(change: Change) -> dict[str, Any]:
        ends = {"from": change.start, "to": change.end}
        return ends | {"percent": change.percent, "margin": change.margin}

    return named(market.trend) | {
        "last_year": market.last_year and named(market.last_year),
        "season": market.season and list(market.season.values()),
        "groups": [
            {"column": group.column, "level": group.level, "percent": group.percent}
            for group in market.groups
        ],
    }


def _flat(segment: Segment) -> dict[str, Any]:
    fields = asdict(segment)
    accuracy = fields.pop("accuracy")
    return {**fields, **accuracy}


def _experiment(study: WholeStudy, name: str) -> dict[str, Any]:
    result = study.experiments[name]
    return {
        "outcome": result.attempt.outcome,
        "learning_rate": result.attempt.learning_rate,
        "epochs": result.attempt.epochs,
        "train": asdict(result.train),
        "test": asdict(result.test),
        "cv_rmse": finite(study.cv_rmse.get(name, np.inf)),
    }


def _results_table(study: WholeStudy) -> dict[str, list[Any]]:
    rows = [_experiment(study, name) for name in study.experiments]
    table: dict[str, list[Any]] = {"experiment": list(study.experiments)}
    table |= {key: [row[key] for row in rows] for key in ("outcome", "learning_rate", "epochs")}
    for part in ("train", "test"):
        table |= {f"{part}_{key}": [row[part][key] for row in rows] for key in rows[0][part]}
    return table
