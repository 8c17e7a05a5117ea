"""Pricing, and studies from each kind of table. The floats are unrounded, as computed ones are."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor
from command_speed import timed
from timing import faster, memory_within, seconds, within

from analysis import Settings, predict, run_study

CATEGORIES = ["town", "heating"]
# A process inherits its parent's peak memory, so a small one stands between us and the render.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def listings(rows: int, seed: int = 0) -> pd.DataFrame:
    """Eight columns of floats, two of categories, and a price."""
    random = np.random.default_rng(seed)
    sizes, town = random.lognormal(3, 0.4, (rows, 8)), random.integers(0, 20, rows)
    logs = np.log(sizes) @ np.linspace(0.8, 0.1, 8) + town / 30 + random.normal(0, 0.2, rows)
    frame = pd.DataFrame(sizes).add_prefix("size_")
    frame["town"] = np.char.add("Town ", town.astype(str))
    frame["heating"] = random.choice(["gas", "oil", "electric", "district"], rows)
    return frame.assign(price=np.exp(logs))


def pricing() -> None:
    train, new = listings(20_000), listings(500_000, seed=1).drop(columns="price")
    pricer = run_study(Settings(train)).pricer
    peer = CatBoostRegressor(cat_features=CATEGORIES, verbose=False, allow_writing_files=False)
    peer.fit(train[new.columns], train.price)

    def both(rows: pd.DataFrame, repeats: int) -> tuple[float, str, float]:
        ours = seconds(partial(predict, pricer, rows), repeats)
        return ours, "CatBoost's `predict`", seconds(partial(peer.predict, rows), repeats)

    faster("`analysis.predict`, 500,000 rows", *both(new, 5), 2)
    within("`analysis.predict`, one row", *both(new.head(1), 201), 3)


def formats() -> None:
    frame = listings(500_000)
    with tempfile.TemporaryDirectory() as folder:
        csv, parquet = Path(folder, "listings.csv"), Path(folder, "listings.parquet")
        frame.to_csv(csv, index=False)
        frame.to_parquet(parquet)
        from_csv = seconds(partial(run_study, Settings(csv)), 3)
        for name, table in (("a DataFrame", frame), ("Parquet", parquet)):
            own = seconds(partial(run_study, Settings(table)), 3)
            within(f"A study of 500,000 rows from {name}", own, "from CSV", from_csv, 1)


def rerun() -> None:
    """Next month's table, in the folder that holds this month's report and in an empty one."""
    with tempfile.TemporaryDirectory() as name:
        folder, frame = Path(name), listings(550_000)
        frame.head(500_000).to_csv(folder / "old.csv", index=False)
        frame.tail(500_000).to_csv(folder / "new.csv", index=False)
        timed("price-report", "render", "old.csv", "--out", "again", cwd=folder, repeats=1)
        first, again = (_render(folder, out) for out in ("first", "again"))
    work = "A re-run of 500,000 rows, with its comparison"
    within(work, again[0], "a first run", first[0], 1.15)
    memory_within(work, again[1], "a first run", first[1], 1.15)


def _render(folder: Path, out: str) -> tuple[float, float]:
    """Its seconds, and the peak memory of its largest process in MiB."""
    words, start = ["price-report", "render", "new.csv", "--out", out], time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", PEAK, *words], cwd=folder)
    unit = 1024**2 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, int(peak) / unit
