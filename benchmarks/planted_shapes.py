"""The brief's curves and groups, checked on tables whose truth is known.

python benchmarks/planted_shapes.py [RUNS]
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis import Settings, run_study
from analysis.brief.shapes.picture import Picture
from analysis.core.arrays import Array

FIRST_SEED = 1000  # the rules were chosen on lower ones
TOWNS = {"Ash": 0.0, "Birch": 0.2, "Cedar": 0.1, "Dale": -0.15}
ROWS, NOISE = 600, 0.12  # so each of two groups has about 300 rows; the noise is a share of a price
type Effect = Callable[[pd.DataFrame], Array]  # as a share of the price


def in_west(frame: pd.DataFrame) -> Array:
    return frame.town.isin(["Ash", "Birch"]).to_numpy()


SHAPES: dict[str, Effect] = {
    "straight": lambda frame: -0.004 * frame.age,
    "humped": lambda frame: -0.3 * ((frame.age - 40) / 40) ** 2,
    "stepped": lambda frame: 0.25 * (frame.age > 27.5),
}
# The column that has the effect, the one that it differs by, and the effect.
SPLITS: dict[str, tuple[str, str, Effect]] = {
    "A pool adds 5% or 20%, by town": (
        "pool",
        "town",
        lambda frame: np.log(np.where(in_west(frame), 1.05, 1.2)) * frame.pool,
    ),
    "A pool adds 5% or 20%, by area": (
        "pool",
        "area",
        lambda frame: np.log(np.where(frame.area < 100, 1.05, 1.2)) * frame.pool,
    ),
    "Age adds 5% or 20% between its quartiles, by town": (
        "age",
        "town",
        lambda frame: np.log(np.where(in_west(frame), 1.05, 1.2)) * frame.age / 40,
    ),
}


def mean_price(frame: pd.DataFrame, effect: Effect, multiplies: bool) -> Array:
    shares = 0.8 * np.log(frame.area / 100) + frame.town.map(TOWNS) + 0.04 * frame.baths
    shares = np.asarray(shares + effect(frame))
    return 200_000 * (np.exp(shares) if multiplies else 1.5 + shares)


def study(seed: int, effect: Effect, multiplies: bool) -> tuple[pd.DataFrame, Picture]:
    random = np.random.default_rng(seed)
    area = random.lognormal(4.6, 0.3, ROWS).round(1)
    frame = pd.DataFrame(
        {
            "area": area,
            "baths": (area / 50 + random.normal(0, 0.7, ROWS)).round().clip(1, 5),
            "age": random.integers(0, 81, ROWS),
            "pool": random.integers(0, 2, ROWS),
            "town": random.choice(list(TOWNS), ROWS),
            "colour": random.choice(["red", "white", "blue"], ROWS),
        }
    )
    mean, luck = mean_price(frame, effect, multiplies), random.normal(0, NOISE, ROWS)
    price = mean * np.exp(luck - NOISE**2 / 2) if multiplies else mean + 200_000 * luck
    return frame, run_study(Settings(frame.assign(price=price.round()))).brief.picture


def shape_trial(seed: int, effect: Effect) -> tuple[list[bool], bool]:
    """Whether the band of age holds the truth at each point, and whether any split is claimed."""
    multiplies = seed % 2 == 0
    frame, picture = study(seed, effect, multiplies)

    def price_at(age: float | str) -> float:
        return float(mean_price(frame.assign(age=age), effect, multiplies).mean())

    held = [
        abs(one.amount - (price_at(one.end) - price_at(one.start))) <= one.margin
        for shape in picture.shapes
        if shape.column == "age" and not shape.is_split
        for one in shape.lines[0].points
        if one.end != one.start
    ]
    return held, any(one.when for one in picture.worth)


def neighbours(random: np.random.Generator, rows: int) -> pd.DataFrame:
    """Three prices that move together, with a correlation of 0.94."""
    prices = random.normal(200, 40, (rows, 1)) + random.normal(0, 10, (rows, 3))
    return pd.DataFrame(prices.round(2), columns=["north", "east", "west"])


def collinear_trial(seed: int, rule: Callable[..., Array]) -> list[bool]:
    """Whether each band holds the truth: a sum of small steps, each on the rows that are there."""
    random = np.random.default_rng(seed)
    frame = neighbours(random, 3000)
    frame["price"] = (rule(frame.to_numpy(), axis=1) + random.normal(0, 3, len(frame))).round(2)
    # The rule treats the three alike, so they have one curve.
    many = neighbours(random, 200_000).sort_values("north").to_numpy()
    slopes = (rule(many + np.array([0.01, 0, 0]), axis=1) - rule(many, axis=1)) / 0.01
    rise = np.cumsum(slopes * np.gradient(many[:, 0]))
    return [
        abs(one.amount - np.diff(np.interp([one.start, one.end], many[:, 0], rise))[0])
        <= one.margin
        for shape in run_study(Settings(frame)).brief.picture.shapes
        for one in shape.lines[0].points
        if one.end != one.start and not shape.is_split
    ]


def is_drawn_apart(seed: int, column: str, partner: str, effect: Effect) -> bool:
    picture = study(seed, effect, multiplies=True)[1]
    drawn = (*picture.shapes, *picture.dot_plots)
    return any((one.column, one.partner) == (column, partner) for one in drawn)


def main(runs: int, first_seed: int = FIRST_SEED) -> None:
    print("| Truth | Claim | Result |\n|---|---|---|")
    splits: list[bool] = []
    for place, (name, effect) in enumerate(SHAPES.items()):
        trials = [shape_trial(first_seed + place * runs + seed, effect) for seed in range(runs)]
        splits += [split for _, split in trials]
        held = np.mean([one for own, _ in trials for one in own])
        print(f"| A {name} curve | The band holds it at a point | {held:.1%} |", flush=True)
    for name, rule in (("mean", np.mean), ("middle", np.median), ("highest", np.max)):
        held = np.mean([one for n in range(runs) for one in collinear_trial(first_seed + n, rule)])
        print(f"| The {name} of three collinear columns | The band holds it | {held:.1%} |")
    print(f"| No effect differs | Any of the table's is split | {np.mean(splits):.1%} |")
    for name, planted in SPLITS.items():
        found = np.mean([is_drawn_apart(first_seed + seed, *planted) for seed in range(runs)])
        print(f"| {name} | It is drawn apart | {found:.1%} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 60)
