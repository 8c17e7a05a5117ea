"""Tables for the exercises, which are the same whatever table the paper was made from."""

import numpy as np

from analysis.core.arrays import Array
from analysis.tutorial.arrays import Arrays, load_insurance

ROWS, TRAINING_ROWS = 400, 280


def practice(name: str) -> Arrays:
    """The made-up "flats", "parcels" or "rents"; or the bundled "insurance"."""
    if name == "insurance":
        return load_insurance()
    if name not in _MADE_UP:
        raise ValueError(f"there is no table {name!r}; use insurance, {', '.join(_MADE_UP)}")
    columns, y = _MADE_UP[name](np.random.RandomState(0))  # numpy keeps this stream fixed
    X, y, cut = np.column_stack(list(columns.values())), y.round(2), TRAINING_ROWS
    return Arrays(X[:cut], y[:cut], X[cut:], y[cut:], list(columns))


def _flats(random: np.random.RandomState) -> tuple[dict[str, Array], Array]:
    """Its features are small, so that leaving out the intercept's column shows in the limit."""
    rooms, lift = 1.0 * random.randint(1, 4, ROWS), 1.0 * (random.rand(ROWS) < 0.4)
    price = 90 + 45 * rooms + 12 * lift + random.normal(0, 8, ROWS)
    return {"rooms": rooms, "lift": lift}, price


def _parcels(random: np.random.RandomState) -> tuple[dict[str, Array], Array]:
    """Its prices are skewed, and yet its effects add."""
    kilos, express = random.lognormal(1, 0.8, ROWS).round(1), 1.0 * (random.rand(ROWS) < 0.3)
    price = 6 + 2.5 * kilos + 8 * express + random.normal(0, 1, ROWS)
    return {"kilos": kilos, "express": express}, price


def _rents(random: np.random.RandomState) -> tuple[dict[str, Array], Array]:
    """Its prices are hardly skewed, and yet its effects multiply."""
    area, central = random.triangular(30, 120, 120, ROWS).round(), 1.0 * (random.rand(ROWS) < 0.7)
    price = 300 * np.exp(0.011 * area + 0.5 * central + random.normal(0, 0.03, ROWS))
    return {"area": area, "central": central}, price


_MADE_UP = {"flats": _flats, "parcels": _parcels, "rents": _rents}
