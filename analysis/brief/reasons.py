"""Why a row of the table was expected to cost what it was."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.brief.makes import find_makes
from analysis.brief.shapes.points import FEW_VALUES
from analysis.core.arrays import Indices, Mask
from analysis.features.carrying import coordinates
from analysis.features.dataset import Dataset
from analysis.features.encoding import Category, Quantity
from analysis.features.term_names import as_typed
from analysis.models.explain import shares
from analysis.models.final import Final
from analysis.models.pricer import Pricer
from analysis.reading.columns import Values
from analysis.reading.dates import as_date
from analysis.reading.levels import BLANK, Levels
from analysis.reading.privacy import may_show
from analysis.study.drivers import Driver
from analysis.typeset.text import rough

REASONS = 3  # as many as fit on two lines of a table
USUAL_CELLS = 4  # as many as a sentence can hold
SLIGHT = 0.1  # of the leading reason; a smaller one is no main reason


@dataclass(frozen=True)
class Reason:
    column: str
    value: str  # as a sentence has it. Blank where it could be private
    amount: float  # what it adds to the price of the usual item


def reasons(
    data: Dataset, final: Final, drivers: list[Driver], rows: Indices
) -> list[list[Reason]]:
    """For some rows of the whole table, the drivers that move each one's price most.

    They come from the model of the row's own fold, since the saved one has seen its price.
    """
    names, clear = (
        [driver.column for driver in drivers],
        np.array([driver.clear for driver in drivers]),
    )
    if not (clear.any() and len(rows)):
        return [[] for _ in rows]
    amounts = np.empty((len(names), len(rows)))
    for fold in np.unique(final.fold_of[rows]):
        pricer = replace(final.pricer, model=final.fold_models[fold])
        in_fold = final.fold_of[rows] == fold
        effects = shares(pricer, data.whole.sample.inputs[rows[in_fold]])[1]
        amounts[:, in_fold] = [effects[name] for name in names]
    # Blanks come together, and their effects offset each other, so none is a reason by itself.
    for at, name in enumerate(names):
        amounts[at, _is_blank(data, name, rows)] = 0
    # A driver with no clear effect is named only where it outweighs all those that have one.
    amounts[~clear[:, None] & (np.abs(amounts) <= np.abs(amounts[clear]).max(axis=0))] = 0
    leading = np.argsort(-np.abs(amounts), axis=0, kind="stable")[:REASONS]
    values = {at: _values(data, names[at], rows) for at in np.unique(leading)}

    found = []
    for row, of_row in enumerate(leading.T):
        least = SLIGHT * abs(amounts[of_row[0], row])
        main = [Reason(names[at], values[at][row], float(amounts[at, row])) for at in of_row]
        found.append([reason for reason in main if abs(reason.amount) > least])
    return found


def labels_of(data: Dataset, drivers: list[Driver], rows: Indices) -> dict[str, list[str]]:
    """What tells a reader which rows these are: their leading name or place, and their date."""
    features = {feature.name: feature for feature in data.whole.features}
    clear = [features[driver.column] for driver in drivers if driver.clear]
    names = [
        feature.name
        for feature in clear
        if isinstance(feature, Category) and (feature.words or len(feature.ranked) > FEW_VALUES)
    ]
    dates = [feature.name for feature in clear if isinstance(feature, Quantity) and feature.is_date]
    return {name: _values(data, name, rows) for name in names[:1] + dates[:1]}


def blanks_of(data: Dataset, drivers: list[Driver], row: int) -> list[str]:
    clear = (driver.column for driver in drivers if driver.clear)
    return [name for name in clear if _is_blank(data, name, np.array([row]))[0]]


def _is_blank(data: Dataset, name: str, rows: Indices) -> Mask:
    values = data.table.values.get(name)
    if isinstance(values, np.ndarray):
        return np.isnan(values[rows])
    if isinstance(values, Levels):
        return np.array([values.labels[code] == BLANK for code in values.codes[rows]])
    if name not in data.table.sheet.names:  # a time between two dates
        return np.zeros(len(rows), dtype=bool)
    cells = data.table.cells(name)
    return cells.missing[cells.codes[rows]]


def usual_item(data: Dataset, pricer: Pricer, drivers: list[Driver]) -> tuple[float, list[str]]:
    """The price that the reasons start from, and that item's leading cells, such as "age 40"."""
    features = {feature.name: feature for feature in data.whole.features}
    place, cells = coordinates(data.whole.features) or (), []
    for name in (driver.column for driver in drivers if driver.clear):
        feature, levels = features[name], data.table.values.get(name)
        value = pricer.usual.get(name, feature.usual)
        if isinstance(feature, Quantity):
            cells += [] if name in place else [f"{name} {_written(data, feature, value)}"]
        elif word := feature.opening_word(value):
            cells.append(f"{name} “{word}…”")
        elif isinstance(levels, Levels) and (label := feature.ranked[int(value)]) in levels.labels:
            is_public = may_show(label, levels.counts[levels.labels.index(label)])
            cells += [f"{name} “{label}”"] if is_public else []
    base, _ = shares(pricer, data.whole.sample.inputs[:1])
    return base, cells[:USUAL_CELLS]


def _written(data: Dataset, feature: Quantity, value: float) -> str:
    if feature.is_date:
        return as_date(value)
    return f"{as_typed(rough(value, 6))} {data.schema.unit_of(feature.name)}".strip()


def _values(data: Dataset, name: str, rows: Indices) -> list[str]:
    feature = next(feature for feature in data.whole.features if feature.name == name)
    if isinstance(feature, Quantity) and name not in (coordinates(data.whole.features) or ()):
        return [
            "" if np.isnan(x) else _written(data, feature, x)
            for x in feature.values(data.table)[rows]
        ]
    texts = _public(data.table.values.get(name), rows)
    makes = _public(None if all(texts) else find_makes(data, name), rows)
    return [
        f"“{text}”" if text else f"“{make}…”" if make not in ("", BLANK) else ""
        for text, make in zip(texts, makes, strict=True)
    ]


def _public(levels: Values | None, rows: Indices) -> list[str]:
    if not isinstance(levels, Levels):
        return [""] * len(rows)
    counts = levels.counts
    texts = ((levels.labels[code], counts[code]) for code in levels.codes[rows])
    return [text if may_show(text, sharing) else "" for text, sharing in texts]
