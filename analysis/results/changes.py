"""What has changed since the last run on other data."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analysis.core.arrays import Array, Mask
from analysis.errors import InputError
from analysis.features.dataset import Dataset
from analysis.features.encoding import encode
from analysis.features.items import Keys, keys_of_numbers, mix, occurrence, row_keys
from analysis.features.profile import Shift, shifts
from analysis.models.intervals import LEVEL
from analysis.models.pricer import Pricer
from analysis.reading.table import Table, read_new_rows
from analysis.results.segments import BIASED, Accuracy
from analysis.results.uncertainty import FEWEST_UNITS, clearly_positive


@dataclass(frozen=True)
class Earlier:
    """A run that an output folder holds."""

    results: Mapping[str, Any]
    pricer: Pricer
    keys: Keys  # of each row's features; for a format 1 run, of the price that its model gave
    prices: Array
    keyed_by_price: bool


@dataclass(frozen=True)
class Flip:
    finding: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Rescored(Accuracy):
    """The earlier model on the rows that were added, or if there are none on those repriced."""

    on: str  # "added" or "repriced"
    verdict: str  # "too_low", "too_high", "noisier", "uncovered", "holds" or "unknown"
    earlier_mae: float | None  # on its own test rows


@dataclass(frozen=True)
class Changes:
    file: str  # of the earlier run
    flipped: list[Flip]
    # The rest are None if the earlier model cannot read this table.
    rows_added: int | None = None
    rows_removed: int | None = None
    rows_repriced: int | None = None
    shifted: list[Shift] | None = None  # None too if the earlier run kept no profile
    previous_model: Rescored | None = None


def conclusions(results: Mapping[str, Any]) -> dict[str, Any]:
    """Of a results.json: the findings that can flip."""
    leader = {"leading_driver": own[0]["column"]} if (own := results.get("drivers")) else {}
    return {"best": results["best"]} | leader | dict(results["findings"])


def compare_runs(earlier: Earlier, data: Dataset, results: Mapping[str, Any]) -> Changes:
    before, after = conclusions(earlier.results), conclusions(results)
    flipped = [
        Flip(key, before[key], own) for key, own in after.items() if before.get(key, own) != own
    ]
    changes, pricer = Changes(earlier.results["data"]["file"], flipped), earlier.pricer
    table = None
    with suppress(InputError):
        table = read_new_rows(pricer.columns, data.settings, pricer.target)
    if table is None:
        return changes
    sides = [data.train] if data.schema.test_source else [data.train, data.test]
    table = table.take(np.sort(np.concatenate([side.rows for side in sides])) - 1)
    table = table.take(np.flatnonzero(~np.isnan(table.y)))
    if len(table.y) == 0:
        return changes

    priced = pricer.price(encode(pricer.guards.features, table))
    keys = keys_of_numbers(priced[0]) if earlier.keyed_by_price else row_keys(table, table.values)
    added, repriced, removed = _match(earlier, keys, table.y)
    return replace(
        changes,
        rows_added=int(added.sum()),
        rows_removed=removed,
        rows_repriced=int(repriced.sum()),
        shifted=_shifted(earlier, table, added, repriced),
        previous_model=_rescore(earlier, table.y, priced, keys, added, repriced),
    )


def _paired(new: Keys, old: Keys) -> tuple[Mask, Mask]:
    """Which keys on each side find a partner. Each partner serves once."""
    new, old = (keys + mix(occurrence(keys).astype(np.uint64)) for keys in (new, old))
    return np.isin(new, old, assume_unique=True), np.isin(old, new, assume_unique=True)


def _match(earlier: Earlier, keys: Keys, y: Array) -> tuple[Mask, Mask, int]:
    """The rows added and repriced, and how many were removed. A row is known by its features."""
    same, kept = _paired(
        keys + mix(keys_of_numbers(y)), earlier.keys + mix(keys_of_numbers(earlier.prices))
    )
    repriced = np.zeros(len(y), dtype=bool)
    repriced[~same], found = _paired(keys[~same], earlier.keys[~kept])
    return ~same & ~repriced, repriced, int((~found).sum())


def _shifted(earlier: Earlier, table: Table, added: Mask, repriced: Mask) -> list[Shift] | None:
    """A small batch would be lost among the old rows, so it is judged alone."""
    if "profile" not in earlier.results:
        return None
    for among, rows in (("added", added), ("repriced", repriced)):
        if rows.sum() >= FEWEST_UNITS:
            return shifts(earlier.results["profile"], table.take(np.flatnonzero(rows)), among)
    return shifts(earlier.results["profile"], table, "all")


def _rescore(
    earlier: Earlier,
    y: Array,
    priced: tuple[Array, Array, Array],
    keys: Keys,
    added: Mask,
    repriced: Mask,
) -> Rescored | None:
    on, rows = ("added", added) if added.any() else ("repriced", repriced)
    if not rows.any():
        return None
    y, (prices, lower, upper) = y[rows], (own[rows] for own in priced)
    accuracy, usual = Accuracy.of(y, prices, lower, upper), earlier.results["best_test"]["mae"]
    units, errors = np.unique(keys[rows], return_inverse=True)[1], prices - y

    if units.max() + 1 < FEWEST_UNITS / 2 or accuracy.bias is None:
        verdict = "unknown"
    elif abs(accuracy.bias) > BIASED / 3 and clearly_positive(
        np.sign(accuracy.bias) * errors, units
    ):
        verdict = "too_high" if accuracy.bias > 0 else "too_low"
    elif usual and clearly_positive(np.abs(errors) - 1.2 * usual, units):
        verdict = "noisier"
    elif clearly_positive(((y < lower) | (y > upper)) - (1.03 - LEVEL), units):
        verdict = "uncovered"
    else:
        verdict = "holds"
    return Rescored(**vars(accuracy), on=on, verdict=verdict, earlier_mae=usual)
