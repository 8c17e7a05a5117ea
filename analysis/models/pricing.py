"""Price new rows from a saved model."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Mask
from analysis.features.encoding import Category, Feature, encode, positions
from analysis.features.terms import Inputs, gap_key
from analysis.models.pricer import Pricer
from analysis.reading.columns import Column, Values
from analysis.reading.dates import as_date
from analysis.reading.levels import Levels
from analysis.reading.table import Table, read_new_rows
from analysis.settings import Settings

ADDED = ("prediction", "lower", "upper", "note")


def price_rows(pricer: Pricer, settings: Settings) -> tuple[pa.Table, tuple[str, ...]]:
    """The table's cells, then the ADDED columns; and notes on any lines that were not rows."""
    table = read_new_rows(pricer.columns, settings)
    sheet, inputs = table.sheet, encode(pricer.guards.features, table)
    predicted, lower, upper = pricer.price(inputs)
    note = pa.repeat("", len(predicted))
    for rows, text in _notes(pricer, table, inputs, predicted):
        if rows.any():
            note = pc.if_else(rows, pc.binary_join_element_wise(note, text, "; "), note)
    note = pc.utf8_slice_codeunits(note, 2)
    added = [pa.array(own, from_pandas=True) for own in (predicted, lower, upper)] + [note]
    names = [*make_way(sheet.names, ADDED), *ADDED]
    return pa.table([*sheet.cells.columns, *added], names), sheet.notes


def make_way(names: Sequence[Any], added: Sequence[str]) -> list[Any]:
    """The input's names, with a suffix on any that an added column takes."""
    taken = {*names, *added}

    def free(name: str) -> str:
        return free(f"{name} (input)") if name in taken else name

    return [free(name) if name in added else name for name in names]


def _notes(
    pricer: Pricer, table: Table, inputs: Inputs, predicted: Array
) -> Iterator[tuple[Mask, str]]:
    guards = pricer.guards
    for column, new, feature in zip(pricer.columns, table.columns, guards.features, strict=True):
        if new.number.unit != column.number.unit:
            unit = (
                f"{column.name} is in {new.number.unit} but had no unit in training: not converted"
            )
            yield np.ones(len(predicted), dtype=bool), unit
        yield from _input_notes(column, feature, table.values[feature.name], inputs)
    if guards.floor is not None:
        yield predicted == guards.floor, "prediction held to the lowest training price"
    if pricer.formula.multiplies:
        yield (
            predicted == guards.ceiling,
            "prediction held to the highest training price",
        )


def _input_notes(
    column: Column, feature: Feature, values: Values, inputs: Inputs
) -> Iterator[tuple[Mask, str]]:
    name = feature.name
    if isinstance(feature, Category):
        assert isinstance(values, Levels)
        pool = feature.labels[feature.pool]
        yield (
            positions(values, feature.levels) < 0,
            f"{name} is unseen or rare in training: priced as {pool}",
        )
        return
    assert not isinstance(values, Levels)
    show = as_date if column.role == "date" else "{:.10g}".format
    kinds = inputs.get(gap_key(name), np.zeros(len(values)))
    for code, gap in enumerate(feature.gaps, 1):
        yield kinds == code, f"{name} is missing: priced like the training rows with {gap}"
    yield (
        np.isnan(values) & (kinds == 0),
        f"{name} is missing or unreadable: taken as {show(feature.fill)}",
    )
    yield values < feature.low, f"{name} is below the training range: held to {show(feature.low)}"
    yield values > feature.high, f"{name} is above the training range: held to {show(feature.high)}"
