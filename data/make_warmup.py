"""Write the warm-up's two tables: `python data/make_warmup.py [FOLDER]`."""

import sys
from pathlib import Path

import numpy as np

from analysis.core import warmup


def main(folder: Path) -> None:
    for name in warmup.ROWS:
        table = np.column_stack(warmup.load(name))
        np.savetxt(folder / f"warmup_{name}.csv", table, fmt="%.3f", delimiter=",")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
