"""The saved model against default CatBoost: test RMSE, time, and the intervals' coverage.

python benchmarks/accuracy.py [TABLE:TARGET ...]
"""

import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean, mean, median

import pandas as pd
from peer import catboost
from real_tables import held_out_tables, tuning_tables

from analysis import Settings, run_study
from analysis.reading.levels import Levels
from analysis.reading.table import read_table
from analysis.results.study import Study

SEEDS = range(5)  # the model's constants were chosen with seeds from 100
FEWEST_IN_GROUP = 300


def coverage_by_group(study: Study) -> "pd.Series[float]":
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


def measure(name: str, settings: Settings) -> float:
    errors, times, coverage, groups = [], [], [], []
    for seed in SEEDS:
        seeded, start = replace(settings, seed=seed), time.perf_counter()
        study = run_study(seeded)
        seconds = time.perf_counter() - start
        peer_rmse, peer_seconds = catboost(seeded)
        errors.append((study.best_test.rmse or 0.0) / peer_rmse)
        times.append(seconds / peer_seconds)
        coverage.append(100 * (study.coverage or 0.0))
        groups += list(coverage_by_group(study))
    outside = sum(not 83 <= one <= 96 for one in groups)
    span = ""
    if groups:
        span = f"{min(groups):.0f} to {max(groups):.0f}% ({outside} of {len(groups)})"
    rows, ratio = study.train_rows + study.test_rows, geometric_mean(errors)
    speed, covered = f"{median(times):.2f}", f"{mean(coverage):.1f}%"
    print(f"| {name} | {rows:,} | {ratio:.3f} | {speed} | {covered} | {span} |", flush=True)
    return ratio


def main(arguments: list[str]) -> None:
    given = (argument.rsplit(":", 1) for argument in arguments)
    own = {Path(file).name: Settings(file, target) for file, target in given}
    sets = {"given": own} if own else {"tuning": tuning_tables(), "other": held_out_tables()}
    print("| Table | Rows | RMSE | Time | Coverage | By group (outside) |\n" + "|---" * 6 + "|")
    every = []
    for kind, tables in sets.items():
        ratios = [measure(name, settings) for name, settings in tables.items()]
        print(f"| **The {kind} tables** | | **{geometric_mean(ratios):.3f}** | | | |")
        every += ratios
    print(f"| **All** | | **{geometric_mean(every):.3f}** | | | |")


if __name__ == "__main__":
    main(sys.argv[1:])
