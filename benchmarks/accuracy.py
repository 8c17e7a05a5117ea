"""The saved model against default CatBoost: test errors, time, and the intervals' coverage.

[SEEDS=10] python benchmarks/accuracy.py [TABLE:TARGET ...]
"""

import os
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from peer import catboost
from real_tables import held_out_tables, tuning_tables

from analysis import Settings, run_study
from analysis.core.arrays import Array
from analysis.reading.levels import Levels
from analysis.reading.table import read_table
from analysis.study.study import Study

FIRST_SEED = 30  # the model was developed on lower seeds, and on those from 100
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("SEEDS", 10)))
FEWEST_IN_GROUP, LEAST_COVERAGE = 300, 83


def coverage_by_group(study: Study) -> pd.Series[float]:
    """Of each fifth of the test predictions, and of each level, that has enough test rows."""
    test, table = study.predictions.query("split == 'test'"), read_table(study.settings)
    covered = test.actual.between(test.lower, test.upper)
    groups = {"fifth": pd.qcut(test.best.rank(method="first"), 5, labels=False)}
    for name, own in table.values.items():
        if isinstance(own, Levels):
            groups[name] = pd.Series(own.codes, table.rows)[test.row].to_numpy()
    found = pd.concat(
        {name: covered.groupby(own).agg(["mean", "size"]) for name, own in groups.items()}
    )
    return 100 * found.loc[found["size"] >= FEWEST_IN_GROUP, "mean"]


def errors(actual: Array, predicted: Array) -> Array:
    """The RMSE, and the median relative miss."""
    misses, priced = np.abs(predicted - actual), actual != 0
    return np.array([np.sqrt(np.mean(misses**2)), np.median(misses[priced] / abs(actual[priced]))])


def measure(name: str, settings: Settings) -> pd.DataFrame:
    """A row for each seed."""
    rows = []
    for seed in SEEDS:
        seeded, start = replace(settings, seed=seed), time.perf_counter()
        study = run_study(seeded)
        seconds = time.perf_counter() - start
        peer_prices, peer_seconds = catboost(seeded)
        test, groups = study.predictions.query("split == 'test'"), coverage_by_group(study)
        actual = test.actual.to_numpy()
        rmse, relative = errors(actual, test.best.to_numpy()) / errors(actual, peer_prices)
        rows.append(
            {"seed": seed, "rmse": rmse, "relative": relative, "time": seconds / peer_seconds}
            | {"coverage": 100 * (study.coverage or 0.0), "groups": len(groups)}
            | {"short": (groups < LEAST_COVERAGE).sum()}
        )
    found = pd.DataFrame(rows)
    report(f"{name} ({study.train_rows + study.test_rows:,})", found)
    return found


def report(name: str, found: pd.DataFrame) -> None:
    """Geometric means, with their lowest and highest over the seeds."""
    logs = np.log(found[["rmse", "relative", "time"]]).groupby(found.seed).mean()
    cells = [
        f"{np.exp(own.mean()):.3f} ({np.exp(own.min()):.2f} to {np.exp(own.max()):.2f})"
        for own in (logs.rmse, logs.relative)
    ]
    cells += [f"{np.exp(logs.time.mean()):.2f}", f"{found.coverage.mean():.1f}%"]
    cells += [f"{found.short.sum()} of {found.groups.sum()}"]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main(arguments: list[str]) -> None:
    given = (argument.rsplit(":", 1) for argument in arguments)
    own = {Path(file).name: Settings(file, target) for file, target in given}
    sets = {"given": own} if own else {"tuning": tuning_tables(), "other": held_out_tables()}
    print("| Table (rows) | RMSE | Median relative miss | Time | Coverage | Groups under 83% |")
    print("|---" * 6 + "|")
    every = []
    for kind, tables in sets.items():
        every.append(pd.concat(measure(name, settings) for name, settings in tables.items()))
        report(f"**The {kind} tables**", every[-1].reset_index())
    report("**All**", pd.concat(every).reset_index())


if __name__ == "__main__":
    main(sys.argv[1:])
