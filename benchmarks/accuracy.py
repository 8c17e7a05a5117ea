"""Test RMSE of `best` over that of default gradient boosting, on the same splits and columns.

python benchmarks/accuracy.py [TABLE:TARGET ...]
"""

import sys
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean, mean

from real_tables import real_tables
from sklearn.ensemble import HistGradientBoostingRegressor

from analysis import Settings, run_study, score
from analysis.features.dataset import prepare

SEEDS = range(10)


def boosting_rmse(settings: Settings) -> float:
    data = prepare(settings)
    X, X_test = (part.design(data.schema.terms)[:] for part in (data.train, data.test))
    peer = HistGradientBoostingRegressor(random_state=0).fit(X, data.train.y)
    return score(data.test.y, peer.predict(X_test)).rmse or 0.0


def measure(name: str, settings: Settings) -> float:
    if leak := run_study(settings).leak:
        settings = replace(settings, drop=[leak.drop])
    best, plain, coverage = [], [], []
    for seed in SEEDS:
        seeded = replace(settings, seed=seed)
        study, peer = run_study(seeded), boosting_rmse(seeded)
        best.append((study.guarded["best"].rmse or 0.0) / peer)
        plain.append((study.experiments["exact"].test.rmse or 0.0) / peer)
        coverage.append(100 * (study.coverage or 0.0))
    print(
        f"| {name} | {geometric_mean(best):.3f} | {geometric_mean(plain):.2f} "
        f"| {mean(coverage):.1f}% ({min(coverage):.1f} to {max(coverage):.1f}) |",
        flush=True,
    )
    return geometric_mean(best)


def main(arguments: list[str]) -> None:
    given = (argument.rsplit(":", 1) for argument in arguments)
    tables = {Path(file).name: Settings(file, target) for file, target in given}
    tables = tables or {"insurance.csv": Settings()} | real_tables()
    print("| Table | `best` | Least squares | Coverage: mean (range) |\n|---|---|---|---|")
    ratios = [measure(name, settings) for name, settings in tables.items()]
    print(f"| Geometric mean | {geometric_mean(ratios):.3f} | | |")


if __name__ == "__main__":
    main(sys.argv[1:])
