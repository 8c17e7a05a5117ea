"""Whole commands, as a user runs them."""

import resource
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from timing import faster, seconds, within

ROOT = Path(__file__).parent.parent
EMPTY = """---
title: Empty
---

```{python}
pass
```
"""


def timed(*words: object, cwd: Path = ROOT, repeats: int = 3, status: int = 0) -> float:
    def run() -> None:
        done = subprocess.run(list(map(str, words)), cwd=cwd, capture_output=True, text=True)
        if done.returncode != status:
            raise SystemExit(f"{words} exited with {done.returncode}:\n{done.stderr}")

    return seconds(run, repeats, warm_up=repeats > 1)


@cache
def default_report() -> float:
    with tempfile.TemporaryDirectory() as out:
        return timed("price-report", "render", "--out", out)


def write_empty_project(folder: Path) -> None:
    """Two documents with our theme, formats and kernel options, and nothing else of ours."""
    ours = yaml.safe_load((ROOT / "_quarto.yml").read_bytes())
    own = ("css", "include-after-body", "format-links")
    html = {name: value for name, value in ours["format"]["html"].items() if name not in own}
    formats = {"html": html, "typst": "default", "ipynb": "default"}
    config = {"project": {"type": "default"}, "execute": ours["execute"], "format": formats}
    (folder / "_quarto.yml").write_text(yaml.safe_dump(config, sort_keys=False))
    theme = folder / html["theme"]["dark"][-1]
    theme.parent.mkdir(parents=True)
    shutil.copy(ROOT / "assets/styles/dark.scss", theme)
    (folder / "report.qmd").write_text(EMPTY)
    no_notebook = "title: Empty\nformat: {html: default, typst: default}"
    (folder / "brief.qmd").write_text(EMPTY.replace("title: Empty", no_notebook))


def renders() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_empty_project(Path(folder))
        empty = timed("quarto", "render", cwd=Path(folder))
    within("`quarto render`", timed("quarto", "render"), "two empty documents", empty, 3.0)


def write_listings(path: Path, millions: int) -> None:
    """Ten mixed columns: an id, a date, numbers with and without units, gaps, and levels."""
    for part in range(millions):
        random, rows = np.random.default_rng(part), 1_000_000
        area, age = random.lognormal(4.4, 0.4, rows), random.integers(0, 90, rows)
        town, garden = random.integers(0, 20, rows), random.random(rows) < 0.3
        price = (
            2500 * area * np.exp(town / 30 - age / 200 + garden / 9 + random.normal(0, 0.2, rows))
        )
        listings = {
            "id": np.arange(rows) + part * rows + 1,
            "listed": np.datetime64("2020-01-01") + random.integers(0, 2000, rows),
            "area": area,
            "age": np.where(random.random(rows) < 0.02, "N/A", age.astype(str)),
            "rooms": random.integers(1, 7, rows),
            "station": np.char.add(random.integers(50, 9000, rows).astype(str), " m"),
            "town": np.char.add("Town ", town.astype(str)),
            "heating": random.choice(["gas", "oil", "electric", "district"], rows),
            "garden": garden,
            "price": price,
        }
        pd.DataFrame(listings).to_csv(path, mode="a", header=part == 0, index=False)


def large_tables() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_listings(folder / "1.csv", 1)
        one = timed("price-report", "render", "1.csv", cwd=folder, repeats=1)
        size = (folder / "report" / "report.html").stat().st_size / 1e6
        work = f"`render`, 1,000,000 mixed rows (HTML {size:.1f} MB)"
        within(work, one, "the default report", default_report(), 2)

        predict = "predict", "report/model.json", "1.csv", "--out", "priced.csv"
        copy = "import pandas; pandas.read_csv('1.csv').to_csv('copy.csv', index=False)"
        ours, theirs = (
            timed("price-report", *predict, cwd=folder),
            timed(sys.executable, "-c", copy, cwd=folder),
        )
        faster("`predict`, 1,000,000 mixed rows", ours, "pandas, read and write", theirs, 2)

        explained = timed("price-report", *predict, "--explain", cwd=folder)
        output = pd.read_csv(folder / "priced.csv")
        read = timed(sys.executable, "-c", "import pandas; pandas.read_csv('1.csv')", cwd=folder)
        write = seconds(lambda: output.to_csv(folder / "copy.csv", index=False), 1, warm_up=False)
        work = "`predict --explain`, 1,000,000 mixed rows"
        within(work, explained, "pandas, read and write that output", read + write, 1.5)

        write_listings(folder / "10.csv", 10)
        ten = timed("price-report", "render", "10.csv", "--out", "ten", cwd=folder, repeats=1)
        unit = 1024**3 if sys.platform == "darwin" else 1024**2
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / unit
        within(f"`render`, 10,000,000 rows (peak {peak:.1f} GiB)", ten, "1,000,000 rows", one, 11)


def start_up() -> None:
    peer = "`import pandas`", timed(sys.executable, "-c", "import pandas", repeats=9), 1
    within("`--help`", timed("price-report", "--help", repeats=9), *peer)
    missing = timed("price-report", "render", "missing.csv", repeats=9, status=2)
    within("Refusing a missing file", missing, *peer)
