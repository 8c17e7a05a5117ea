"""What has changed since the last run on other data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.brief.moves import Move, find_moves
from analysis.brief.other_units import has_other_units
from analysis.brief.rescoring import BothModels, Rescored, rescore
from analysis.core.arrays import Array, Mask
from analysis.errors import InputError
from analysis.features.dataset import Dataset
from analysis.features.encoding import Quantity, encode
from analysis.features.items import Keys, keys_of_numbers, mix, occurrence, row_keys
from analysis.features.sample import spread_over
from analysis.models.estimates import Estimates
from analysis.models.pricer import Pricer
from analysis.reading.dates import as_date
from analysis.reading.table import read_again

COMPARED_ROWS = 50_000  # of the changed rows, and of the others; more would tell no more


@dataclass(frozen=True)
class Earlier:
    """A run that an output folder holds."""

    results: Mapping[str, Any]
    pricer: Pricer
    keys: Keys  # of each row's features
    prices: Array


@dataclass(frozen=True)
class Changes:
    file: str  # of the earlier run
    groups: list[Move]
    # The rest are None if the earlier model cannot read this table, or had other units.
    rows_added: int | None = None
    rows_removed: int | None = None
    rows_repriced: int | None = None
    previous_model: Rescored | None = None
    dated: tuple[str, str] | None = None  # the first and last date of the added and repriced rows


def compare_runs(earlier: Earlier, data: Dataset, todays: Estimates) -> Changes:
    file, pricer = earlier.results["data"]["file"], earlier.pricer
    try:
        table = read_again(data.table, pricer.columns)
    except InputError:
        return Changes(file, [])
    if has_other_units(pricer, table, data.table):
        return Changes(file, [])

    added, repriced, removed = _match(earlier, row_keys(table, table.values), table.y)
    counts = int(added.sum()), removed, int(repriced.sum())
    changed = added | repriced
    if not changed.any():
        return Changes(file, [], *counts)

    sides = (np.flatnonzero(rows) for rows in (changed, ~changed))
    new, old = (rows[spread_over(len(rows), COMPARED_ROWS)] for rows in sides)
    rows = np.append(new, old)
    both = BothModels(
        y=table.y[rows],
        earlier=pricer.price(encode(pricer.model.features, table.take(rows))),
        todays=todays.take(rows),
        changed=np.arange(len(rows)) < len(new),
        places=data.whole.sample.places[rows],
        # The earlier model knew a level only as well as its rows told it.
        doubt=1 + int(changed.sum()) / max(earlier.results["data"]["rows_used"], 1),
    )
    groups = find_moves(both, data.table.take(rows))
    on = "both" if added.any() and repriced.any() else "added" if added.any() else "repriced"
    rescored = rescore(both, on, earlier.results, bool(groups))
    return Changes(file, groups, *counts, rescored, _dates_of(data, changed))


def _dates_of(data: Dataset, rows: Mask) -> tuple[str, str] | None:
    """By the date column that runs latest, since another may be that of a birth or a building."""
    columns = [
        feature.values(data.table)[rows]
        for feature in data.whole.features
        if isinstance(feature, Quantity) and feature.is_date
    ]
    years = max(
        (years for years in columns if not np.isnan(years).all()), key=np.nanmax, default=None
    )
    return None if years is None else (as_date(np.nanmin(years)), as_date(np.nanmax(years)))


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
