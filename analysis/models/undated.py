"""A listing has no date of sale yet. It is priced as of the latest date that the model knows."""

from dataclasses import replace

import numpy as np

from analysis.core.arrays import Array
from analysis.features.encoding import Feature, Quantity
from analysis.features.inputs import Inputs
from analysis.reading.table import Table

HISTORY = 3  # times as wide a range. Listing and selling, or a warranty's end, have about the same


def dates_to_assume(features: list[Feature], table: Table, inputs: Inputs) -> dict[str, Array]:
    """For each date, and each time between two: what a row that lacks it is given, or else NaN."""
    numbers = [feature for feature in features if isinstance(feature, Quantity)]
    dates = [feature for feature in numbers if feature.is_date]
    assumed, filled = {}, dict(table.values)
    for date in dates:
        missing = np.isnan(date.values(table))
        if date.gaps and table.sheet.match(date.name):  # such as "never", which has its own effect
            missing &= inputs.read(date.name, "gap") == 0
        if missing.any() and not _is_history(date, dates):
            assumed[date.name] = np.where(missing, date.high, np.nan)
            filled[date.name] = np.where(missing, date.high, date.values(table))
    for span in (feature for feature in numbers if assumed.keys() & feature.between):
        # A house has aged until then. A trip that began last year has not gone on until then.
        given, until_then = span.values(table), span.values(replace(table, values=filled))
        one_is_given = ~np.all([np.isnan(np.asarray(table.values[end])) for end in span.between], 0)
        fits = np.isnan(given) & one_is_given & (until_then >= span.low) & (until_then <= span.high)
        assumed[span.name] = np.where(fits, until_then, np.nan)
    return assumed


def _is_history(date: Quantity, dates: list[Quantity]) -> bool:
    """Whether it ranges far further back than another date, as that of building does."""
    return any(date.fill < other.low and date.width > HISTORY * other.width for other in dates)


def with_assumed(features: list[Feature], inputs: Inputs, assumed: dict[str, Array]) -> Inputs:
    for feature in features:
        if isinstance(feature, Quantity) and feature.name in assumed:
            values, given = assumed[feature.name], inputs.numbers[feature.name]
            made_up = feature.made_up(values)
            filled = {
                kind: np.where(np.isnan(values), cells, getattr(made_up, kind))
                for kind, cells in vars(given).items()
                if cells is not None
            }
            inputs |= Inputs({feature.name: replace(given, **filled)})
    return inputs
