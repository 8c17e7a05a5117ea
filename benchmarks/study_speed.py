"""How a whole study's time grows with a table's levels and columns."""

from functools import partial

import numpy as np
import pandas as pd
from timing import seconds, within

from analysis import Settings, run_study


def with_levels(rows: int, levels: int) -> pd.DataFrame:
    random = np.random.default_rng(levels)
    area, age = random.lognormal(4.4, 0.4, rows).round(1), random.integers(0, 90, rows)
    street = random.integers(0, levels, rows)
    logs = random.normal(0, 0.3, levels)[street] - age / 200 + random.normal(0, 0.1, rows)
    names = np.array([f"street_{np.base_repr(n, 36)}x" for n in range(levels)])[street]
    return pd.DataFrame(
        {"area": area, "age": age, "street": names, "price": 2500 * area * np.exp(logs)}
    )


def with_columns(rows: int, columns: int) -> pd.DataFrame:
    random = np.random.default_rng(columns)
    X = random.normal(size=(rows, columns)).round(3)
    price = 1000 + X[:, :20] @ random.normal(0, 20, 20) + random.normal(0, 20, rows)
    return pd.DataFrame(X).add_prefix("x").assign(price=price)


def run() -> None:
    for make, noun, rows, many, few, target in (
        (with_levels, "levels", 40_000, 1500, 15, 2),
        (with_levels, "levels", 200_000, 100_000, 20, 3),
        (with_columns, "numeric columns", 4000, 1900, 190, 10),
    ):
        large, small = (
            seconds(partial(run_study, Settings(make(rows, size))), 3) for size in (many, few)
        )
        within(
            f"A study of {rows:,} rows with {many:,} {noun}", large, f"{few} {noun}", small, target
        )
