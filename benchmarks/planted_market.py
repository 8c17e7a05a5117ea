"""What the brief says of a market, checked on markets whose truth is known.

python benchmarks/planted_market.py [RUNS]
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis import Settings, run_study
from analysis.core.arrays import Array

FIRST_SEED = 1000  # the rules were chosen on lower ones
ROWS, NOISE = 1200, 0.1
TOWNS = np.array(["Ash", "Birch", "Cedar", "Dale"])


@dataclass(frozen=True)
class Market:
    name: str
    months: int
    path: Callable[[np.random.Generator, Array], Array]  # the log of the index, for each month
    season: float = 0.0
    thin_start: bool = False
    changing_mix: bool = False
    apart: float = 0.0  # how much further the first town's prices rise


def rising(random: np.random.Generator, months: Array) -> Array:
    return 0.008 * months


def wandering(random: np.random.Generator, months: Array) -> Array:
    return np.cumsum(random.normal(0, 0.015, len(months)))


def rising_late(random: np.random.Generator, months: Array) -> Array:
    return 0.03 * np.maximum(months - 19, 0)


MARKETS = [
    Market("A thin first month", 13, rising, thin_start=True),
    Market("A changing mix", 24, rising, changing_mix=True),
    Market("A season of 10%", 30, rising, season=0.1),
    Market("A late rise", 25, rising_late),
    Market("A wandering market", 30, wandering),
    Market("One town 20% apart", 12, rising, apart=0.2),
]


def sample(market: Market, random: np.random.Generator) -> tuple[pd.DataFrame, pd.Series]:
    """A table, and the true log of the index on each row."""
    month = random.integers(market.thin_start, market.months, ROWS)
    month[: 5 * market.thin_start] = 0
    elapsed, town = month / (market.months - 1), random.integers(0, len(TOWNS), ROWS)
    area = random.lognormal(4.4 + 0.5 * elapsed * market.changing_mix, 0.3).round()
    age = random.integers(0, 80, ROWS)
    truth = market.path(random, np.arange(market.months))[month]
    others = 0.1 * town - 0.003 * age + market.apart * elapsed * (town == 0)
    others += market.season * np.sin(2 * np.pi * month / 12) + random.normal(0, NOISE, ROWS)
    frame = pd.DataFrame({"area": area, "town": TOWNS[town], "age": age})
    firsts = pd.date_range("2021-01", periods=market.months, freq="MS")[month]
    frame["date"] = firsts + pd.to_timedelta(random.integers(0, 28, ROWS), "D")
    return frame.assign(price=(3000 * area * np.exp(truth + others)).round()), pd.Series(truth)


def trial(market: Market, seed: int) -> tuple[bool, bool, bool]:
    frame, truth = sample(market, np.random.default_rng(seed))
    found = run_study(Settings(frame, "price")).brief.market
    assert found is not None

    def true_level(name: str) -> float:
        period = pd.Period(name.replace(" ", ""))
        return float(truth[frame.date.dt.to_period(period.freq) == period].mean())

    rise = true_level(found.trend.end) - true_level(found.trend.start) + market.apart / len(TOWNS)
    holds = abs(found.trend.percent - 100 * np.expm1(rise)) <= found.trend.margin
    return holds, bool(found.season), bool(found.groups)


def main(runs: int, first_seed: int = FIRST_SEED) -> None:
    print("| Market | The trend's margin holds | A season is claimed | A group is named |")
    print("|---" * 4 + "|")
    for place, market in enumerate(MARKETS):
        outcomes = [trial(market, first_seed + place * runs + seed) for seed in range(runs)]
        shares = " | ".join(f"{share:.0%}" for share in np.mean(outcomes, axis=0))
        print(f"| {market.name}, {market.months} months | {shares} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 60)
