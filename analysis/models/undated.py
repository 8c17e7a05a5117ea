"""A listing has no date of sale yet. It is priced as of the latest date that the model knows."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.core.arrays import Mask
from analysis.features.encoding import Feature, Quantity
from analysis.features.inputs import Inputs
from analysis.reading.table import Table


@dataclass(frozen=True)
class Undated:
    """The rows that lack one date, and the date that they are given."""

    feature: Quantity
    rows: Mask
    date: float


def find_undated(features: list[Feature], table: Table, inputs: Inputs) -> list[Undated]:
    """A row's own date is the one that comes last, as a sale follows a listing.

    Where that is missing, any earlier date that is missing too moves on by as much.
    """
    dates = [feature for feature in features if isinstance(feature, Quantity) and feature.is_date]
    if not dates:
        return []
    last = max(dates, key=lambda feature: (feature.fill, feature.name))

    def lack(feature: Quantity) -> Mask:
        """A kind of gap that training gave its own effect, such as "never", keeps it."""
        missing: Mask = np.isnan(feature.values(table))
        if feature.gaps and table.sheet.match(feature.name):
            missing &= inputs.read(feature.name, "gap") == 0
        return missing

    undated_rows = lack(last)
    for feature in features:  # a later date may be known to the model only by the time until it
        if isinstance(feature, Quantity) and feature.between[:1] == [last.name]:
            undated_rows &= np.isnan(np.asarray(table.values[feature.between[1]]))
    found = (
        Undated(
            date, undated_rows & lack(date), min(last.high - (last.fill - date.fill), date.high)
        )
        for date in dates
    )
    return [undated for undated in found if undated.rows.any()]


def with_dates(inputs: Inputs, found: list[Undated]) -> Inputs:
    for undated in found:
        name, feature = undated.feature.name, undated.feature
        given, latest = inputs.numbers[name], feature.made_up(np.array([undated.date]))
        filled = {
            kind: np.where(undated.rows, getattr(latest, kind), cells)
            for kind, cells in vars(given).items()
            if cells is not None
        }
        inputs |= Inputs({name: replace(given, **filled)})
    return inputs
