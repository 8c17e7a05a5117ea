"""A link says how the mean price follows from the weighted sum. The target is left as it is."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from analysis.core.arrays import Array

type Link = Literal["identity", "log"]

LARGEST_POWER = 200.0  # far beyond any price, and yet its exponential can be squared


def exponential(sums: Array) -> Array:
    return np.exp(np.minimum(sums, LARGEST_POWER))


LINKS: dict[Link, Callable[[Array], Array]] = {"identity": lambda sums: sums, "log": exponential}
