"""The brief's claims of chance, checked on tables whose truth is known.

python benchmarks/planted.py [RUNS]
"""

import sys
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis import Settings, run_study
from analysis.brief.changes import Changes, Earlier, compare_runs
from analysis.brief.valuer import Worth
from analysis.core.arrays import Array
from analysis.documents.whole_study import WholeStudy, study_whole
from analysis.features.dataset import prepare
from analysis.features.items import row_keys
from analysis.files.outputs import results

FIRST_SEED = 1000  # the brief's rules were chosen on lower ones
TOWNS = [f"town {letter}x" for letter in "ABCDEFGHIJ"]
NOISE = ("lucky", "colour", "agent")


@dataclass(frozen=True)
class Market:
    rows: int
    multiplies: bool
    noise: float  # the standard deviation of the log of a price, or its share of a usual price
    skewed: bool = False
    nested: bool = False  # each town fixes a distance, which has an effect of its own

    def __str__(self) -> str:
        kinds = ["multiplying" if self.multiplies else "additive"]
        kinds += ["skewed"] * self.skewed + ["nested"] * self.nested
        return f"{self.rows:,} rows, {', '.join(kinds)}"

    def mean_price(self, frame: pd.DataFrame) -> Array:
        town = frame.town.map(TOWNS.index).to_numpy()
        effects = 0.05 * frame.baths - 0.004 * frame.age + 0.4 * frame.view + 0.06 * (town * 3 % 10)
        effects = effects.to_numpy() - 0.02 * town * self.nested
        if self.multiplies:
            return 2000 * frame.area.to_numpy() ** 0.9 * np.exp(effects)
        return 100_000 + 1500 * frame.area.to_numpy() + 200_000 * effects

    def sample(self, random: np.random.Generator, rows: int | None = None) -> pd.DataFrame:
        rows = rows or self.rows
        town, area = random.integers(0, 10, rows), random.lognormal(4.6, 0.35, rows).round(1)
        frame = pd.DataFrame(
            {
                "area": area,
                "baths": (area / 50 + random.normal(0, 0.7, rows)).round().clip(1, 5),
                "age": random.integers(0, 80, rows),
                "view": 1 * (random.random(rows) < 0.05),
                "town": np.array(TOWNS)[town],
                "lucky": random.integers(0, 100, rows),
                "colour": random.choice(["red", "white", "blue"], rows),
                "agent": random.choice([*"ABCDEF"], rows),
            }
        )
        if self.nested:
            frame["distance"] = (3 * town + random.normal(0, 0.5, rows)).round(2)
        luck = random.normal(0, 1, rows)
        if self.multiplies:
            price = self.mean_price(frame) * np.exp(self.noise * luck - self.noise**2 / 2)
        else:
            luck = random.exponential(1, rows) - 1 if self.skewed else luck
            price = self.mean_price(frame) + 300_000 * self.noise * luck
        return frame.assign(price=price.round())


MARKETS = [
    Market(150, False, 0.1),
    Market(150, True, 0.15),
    Market(400, True, 0.5, skewed=True),
    Market(400, False, 0.15, skewed=True),
    Market(600, True, 0.1, nested=True),
    Market(3000, False, 0.1),
    Market(3000, True, 0.6, skewed=True),
]


def true_worth(market: Market, frame: pd.DataFrame, line: Worth) -> float:
    ends = line.in_full or (line.start, line.end)  # a rare town is withheld from the second
    start, end = (frame.assign(**{line.column: value}) for value in ends)
    return float(np.mean(market.mean_price(end) - market.mean_price(start)))


def rerun(study: WholeStudy, first: pd.DataFrame, second: pd.DataFrame) -> Changes:
    before, after = (prepare(Settings(frame)) for frame in (first, second))
    keys = row_keys(before.table, [column.name for column in study.pricer.columns])
    earlier = Earlier(results(study), study.pricer, keys, before.table.y)
    return compare_runs(earlier, after, study_whole(after)[1].final.honest)


def trial(market: Market, seed: int) -> dict[str, list[bool]]:
    random = np.random.default_rng(seed)
    frame = market.sample(random)
    study = run_study(Settings(frame))
    brief = study.brief
    # Half the re-runs add rows, and half replace the table.
    fresh = market.sample(random, market.rows // 2)
    changes = rerun(study, frame, pd.concat([frame, fresh]) if seed % 2 else fresh)
    assert changes.previous_model is not None
    whole = [line for line in brief.picture.worth if line.when is None]
    real = [line for line in whole if line.column in ("area", "baths", "age", "view", "town")]
    return {
        "margins": [abs(one.amount - true_worth(market, frame, one)) <= one.margin for one in real],
        "noise": [any(driver.column in NOISE for driver in brief.clear)],
        "real": [driver.clear for driver in brief.drivers if driver.column not in NOISE],
        "weak": [bool(brief.weak_groups)],
        "alarm": [changes.previous_model.verdict != "holds"],
    }


def move_is_found(seed: int) -> bool:
    """One town of ten rises 15%: in place on odd seeds, and in a fresh table on even ones."""
    market, random = Market(1000, seed % 4 < 2, 0.15), np.random.default_rng(seed)
    frame, town = market.sample(random), TOWNS[seed % 10]
    second = frame if seed % 2 else market.sample(random)
    second = second.assign(price=second.price * np.where(second.town == town, 1.15, 1))
    groups = rerun(run_study(Settings(frame)), frame, second).groups
    return any((move.column, move.level) == ("town", town) for move in groups)


def main(runs: int, first_seed: int = FIRST_SEED) -> None:
    print("| Table | Margins that hold | Noise named | Real driver named | Weak group | Alarm |")
    print("|---" * 6 + "|")
    every = defaultdict(list)

    def report(name: str, outcomes: dict[str, list[bool]]) -> None:
        cells = (f"{np.mean(own):.1%}" for own in outcomes.values())
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

    for place, market in enumerate(MARKETS):
        outcomes = defaultdict(list)
        for seed in range(runs):
            for claim, own in trial(market, first_seed + place * runs + seed).items():
                outcomes[claim] += own
                every[claim] += own
        report(str(market), outcomes)
    report("**All**", every)
    found = np.mean([move_is_found(first_seed + seed) for seed in range(runs)])
    print(f"\nA 15% move in a tenth of 1,000 rows is found, and named, in {found:.0%} of runs.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 60)
