"""A listing has no date of sale yet. It is priced as of the latest date that the model knows."""

from dataclasses import replace

import numpy as np

from analysis.core.arrays import Array
from analysis.features.encoding import Feature, Quantity, is_history
from analysis.features.inputs import Inputs
from analysis.reading.table import Table

NEAR = 1 / 3  # of a date's range. If the time to another varies less, that one says when it was


def dates_to_assume(features: list[Feature], table: Table, inputs: Inputs) -> dict[str, Array]:
    """For each date, and each time between two: what a row that lacks it is given, or else NaN."""
    numbers = [feature for feature in features if isinstance(feature, Quantity)]
    spans = [feature for feature in numbers if feature.between]
    assumed, filled = {}, dict(table.values)
    for date in (feature for feature in numbers if feature.is_date):
        missing = np.isnan(date.values(table))
        if date.gaps and table.sheet.match(date.name):  # such as "never", which has its own effect
            missing &= inputs.read(date.name, "gap") == 0
        if missing.any() and not is_history(date, features):
            assumed[date.name] = np.where(missing, _likeliest(date, spans, table), np.nan)
            filled[date.name] = np.where(missing, assumed[date.name], date.values(table))
    for span in (span for span in spans if assumed.keys() & span.between):
        # A house has aged until the date that is assumed, unless that makes an unheard-of age.
        until_then = span.values(replace(table, values=filled))
        one_is_given = ~np.all([np.isnan(np.asarray(table.values[end])) for end in span.between], 0)
        fits = one_is_given & (until_then >= span.low) & (until_then <= span.high)
        assumed[span.name] = np.where(np.isnan(span.values(table)) & fits, until_then, np.nan)
    return assumed


def _likeliest(date: Quantity, spans: list[Quantity], table: Table) -> Array:
    """The latest; or the usual time away from another date that always lies near this one."""
    likeliest = np.full(len(table.y), date.high)
    for span in spans:
        if date.name in span.between and span.width / span.per_year < NEAR * date.width:
            start, end = span.between
            other, direction = (start, 1) if date.name == end else (end, -1)
            near = np.asarray(table.values[other]) + direction * span.fill / span.per_year
            likeliest = np.where(np.isnan(near), likeliest, np.clip(near, date.low, date.high))
    return likeliest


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
