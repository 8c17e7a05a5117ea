"""Price new rows from a saved model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Mask
from analysis.features.encoding import Category, Quantity, encode
from analysis.features.inputs import Inputs
from analysis.models.explain import shares
from analysis.models.model import Model
from analysis.models.pricer import Pricer
from analysis.models.undated import dates_to_assume, with_assumed
from analysis.notes import Note
from analysis.reading.dates import as_date
from analysis.reading.levels import Levels
from analysis.reading.table import HINTING_LEVELS, Table, read_new_rows
from analysis.settings import Settings

NEAR_FUTURE = 0.25  # in years. Later dates are what new rows have, so these need no note


@dataclass(frozen=True)
class PricedTable:
    given: pa.Table  # the table's own cells
    is_text: bool  # if so, none of them has a type of its own
    added: dict[str, pa.Array]
    notes: Sequence[Note]  # on any lines of the file that were not rows
    actual: Array  # the table's own prices, NaN where it has none

    @property
    def table(self) -> pa.Table:
        names = [*make_way(self.given.column_names, list(self.added)), *self.added]
        return pa.table([*self.given.columns, *self.added.values()], names)

    @property
    def noted_rows(self) -> int:
        return int(pc.sum(pc.not_equal(self.added["note"], "")).as_py())


def price_rows(pricer: Pricer, settings: Settings, explain: bool = False) -> PricedTable:
    categories = (feature for feature in pricer.model.features if isinstance(feature, Category))
    levels = [label for feature in categories for label in feature.ranked[:HINTING_LEVELS]]
    table = read_new_rows(pricer.columns, settings, pricer.target, levels)
    inputs = encode(pricer.model.features, table)
    assumed = dates_to_assume(pricer.model.features, table, inputs)
    inputs = with_assumed(pricer.model.features, inputs, assumed)
    prices = dict(zip(("prediction", "lower", "upper"), pricer.price(inputs), strict=True))
    added = {name: pa.array(values, from_pandas=True) for name, values in prices.items()}
    notes = _notes(pricer, table, inputs, assumed, prices["prediction"])
    added["note"] = _joined(notes, len(table.y))
    if explain:
        base, effects = shares(pricer, inputs)
        added["base"] = pa.repeat(base, len(table.y))
        added |= {f"effect: {name}": pa.array(effect + 0.0) for name, effect in effects.items()}
    return PricedTable(table.sheet.table, table.sheet.is_text, added, table.sheet.notes, table.y)


def make_way(names: Sequence[Any], added: Sequence[str]) -> list[Any]:
    """The input's names, with a suffix on any that an added column takes."""
    taken = {*names, *added}

    def free(name: str) -> str:
        return free(f"{name} (input)") if name in taken else name

    return [free(name) if name in added else name for name in names]


def _joined(notes: Iterable[tuple[Mask, str]], rows: int) -> pa.Array:
    """Each row's notes as one text. Most rows have none, and the others share a few."""
    texts, code = [""], np.zeros(rows, dtype=np.int32)
    for noted, note in notes:
        if noted.any():
            earlier, which = np.unique(code[noted], return_inverse=True)
            code[noted] = len(texts) + which
            texts += [f"{texts[at]}; {note}" if at else note for at in earlier]
    return pa.array(texts, pa.string()).take(code)


def _notes(
    pricer: Pricer, table: Table, inputs: Inputs, assumed: dict[str, Array], predicted: Array
) -> Iterator[tuple[Mask, str]]:
    model = pricer.model
    for column, new in zip(pricer.columns, table.columns, strict=True):
        if new.number.unit != column.number.unit:
            unit = (
                f"{column.name} is in {new.number.unit} but had no unit in training: not converted"
            )
            yield np.ones(len(predicted), dtype=bool), unit
    for feature in model.features:
        if isinstance(feature, Quantity):
            values = feature.values(table)
            if feature.name in assumed:
                rows = ~np.isnan(assumed[feature.name])
                values = np.where(rows, assumed[feature.name], values)
                if feature.is_date:
                    is_latest, missing = values == feature.high, f"{feature.name} is missing"
                    yield rows & is_latest, f"{missing}: priced as of {as_date(feature.high)}"
                    yield rows & ~is_latest, f"{missing}: worked out from the row's other date"
            yield from _odd_numbers(feature, values, inputs, model)
        elif isinstance(table.values.get(feature.name), Levels):
            yield _unknown_levels(feature, inputs, model)
    if model.floor is not None:
        yield predicted == model.floor, "prediction held to the lowest training price"
    if pricer.formula.multiplies:
        yield predicted == model.ceiling, "prediction held to the model's highest price"


def _unknown_levels(feature: Category, inputs: Inputs, model: Model) -> tuple[Mask, str]:
    name, pool = feature.name, feature.labels[feature.pool]
    unknown = inputs.categories[name].rank == len(feature.ranked)
    if any(stand_in.column == name for stand_in in model.stand_ins):
        return unknown, f"{name} is unseen in training: priced as a typical level"
    if "rank" in model.formula.kinds_of(name):
        return unknown, f"{name} is unseen in training: given no effect of its own"
    return unknown, f"{name} is unseen or rare in training: priced as {pool}"


def _odd_numbers(
    feature: Quantity, values: Array, inputs: Inputs, model: Model
) -> Iterator[tuple[Mask, str]]:
    if feature.covers(values):
        return
    name, show = feature.name, as_date if feature.is_date else "{:.10g}".format
    kinds = inputs.read(name, "gap") if feature.gaps else np.zeros(len(values))
    for code, gap in enumerate(feature.gap_names, 1):
        yield kinds == code, f"{name} is missing: priced like the training rows with {gap}"
    yield (
        np.isnan(values) & (kinds == 0),
        f"{name} is missing or unreadable: taken as {show(feature.fill)}",
    )
    furthest = model.reach * feature.width
    for side, edge, sign in (("below", feature.low, -1), ("above", feature.high, 1)):
        outside, past = f"{name} is {side} the training range", sign * (values - edge)
        is_later = feature.is_date and sign > 0
        unremarked = min(NEAR_FUTURE, furthest) if is_later else 0
        yield (
            (past > unremarked) & (past <= furthest),
            f"{outside}: the trend is followed from {show(edge)}",
        )
        held_to = edge if model.falls_back else edge + sign * furthest
        yield past > furthest, f"{outside}: held to {show(held_to)}"
