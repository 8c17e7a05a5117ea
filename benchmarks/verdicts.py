"""How often a comparison names a winner between two equally good models. It should be about 5%.

python benchmarks/verdicts.py
"""

from collections.abc import Callable

import numpy as np

from analysis.core.arrays import Array
from analysis.core.scores import METRICS
from analysis.study.uncertainty import compare

TRIALS = 4000
SIZES = (10, 15, 20, 30, 100, 400)
type Errors = Callable[[np.random.Generator, int], Array]  # -> both models' errors, shape (2, rows)

KINDS: dict[str, Errors] = {
    "Normal errors": lambda random, rows: random.normal(size=(2, rows)),
    "Heavy tails": lambda random, rows: random.standard_t(3, (2, rows)),
    "Mostly shared errors": lambda random, rows: (
        random.lognormal(0, 1, rows) + random.normal(0, 0.3, (2, rows))
    ),
    "Rows of unequal noise": lambda random, rows: (
        random.lognormal(0, 0.7, rows) * random.normal(size=(2, rows))
    ),
}


def winners(errors: Errors, rows: int, metric: str, trials: int = TRIALS) -> float:
    random, y, called = np.random.default_rng(rows), np.linspace(50, 150, rows), 0
    for _ in range(trials):
        own, other = y + errors(random, rows)
        difference = compare(y, own, other, metric, np.arange(rows))
        called += difference is not None and difference.verdict in ("better", "worse")
    return called / trials


if __name__ == "__main__":
    print("| Test rows | " + " | ".join(map(str, SIZES)) + " |\n" + "|---" * (len(SIZES) + 1) + "|")
    for name, errors in KINDS.items():
        worst = (max(winners(errors, rows, metric) for metric in METRICS) for rows in SIZES)
        print(f"| {name} | " + " | ".join(f"{share:.1%}" for share in worst) + " |")
