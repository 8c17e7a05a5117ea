"""What drives the saved model's prices: each column's importance, and its curve or levels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analysis.core.arrays import Array
from analysis.features.encoding import Category, Feature, Quantity, hold
from analysis.features.sample import Sample
from analysis.features.terms import Inputs, input_key, take
from analysis.models.explain import pieces
from analysis.models.final import Final
from analysis.models.model import Formula
from analysis.reading.dates import CALENDAR
from analysis.reading.levels import FEWEST_IN_LEVEL

SHUFFLED_ROWS, AVERAGED_ROWS, ROWS_IN_A_FOLD = 4000, 2000, 200
DRAWN_COLUMNS, POINTS, MOST_LABELS = 4, 41, 10
CURVES = ("number", "date", "hour")  # the kinds of effect that are drawn as a line


@dataclass(frozen=True)
class Driver:
    column: str
    importance: float  # how far shuffling it moves a prediction, on average


@dataclass(frozen=True)
class Effect:
    """What a column adds to the weighted sum, on average over rows, when set to each value."""

    column: str
    kind: str  # "number", "date", "levels", "words", "month", "weekday" or "hour"
    values: list[Any]  # numbers at even steps through the rows, or labels
    by_row: Array  # (values, some rows), which differ if the column is in a pair
    margin: Array  # about two standard errors
    rows: Array  # how many training rows each value stands for
    more: int  # levels or words that are not shown

    @property
    def added(self) -> Array:
        """Against the average row."""
        return np.asarray(self.by_row.mean(axis=1))

    @property
    def spread(self) -> float:
        return float(np.sqrt(np.average(self.added**2, weights=self.rows)))


def find_drivers(training: Final, train: Sample) -> list[Driver]:
    """Largest first. A column's terms may cancel, so only its whole effect on the price counts."""
    formula, guards = training.pricer.formula, training.pricer.guards
    sample = train.at_most(SHUFFLED_ROWS)
    rows = np.resize(np.arange(len(sample)), SHUFFLED_ROWS)  # few rows are shuffled several times
    inputs = take(hold(guards.features, sample.inputs), rows)
    sums, order = formula.weighted_sum(inputs), np.random.default_rng(0).permutation(len(rows))
    changes = {feature.name: np.zeros(len(rows)) for feature in guards.features}
    keys = {feature.name: feature.usual().keys() for feature in guards.features}
    for columns, piece in pieces(formula).items():
        own = {key: inputs[key] for name in columns for key in keys[name]}
        before = piece.weighted_sum(own)
        for name in columns:
            changes[name] += (
                piece.weighted_sum(own | {key: own[key][order] for key in keys[name]}) - before
            )

    def price(sums: Array) -> Array:
        return guards.bound(formula, formula.price_of(sums))

    prices = price(sums)
    moves = {name: np.abs(price(sums + own) - prices) for name, own in changes.items()}
    drivers = [Driver(name, float(own.mean())) for name, own in moves.items()]
    return sorted(drivers, key=lambda driver: -driver.importance)


def find_effects(training: Final, train: Sample, columns: list[str]) -> list[Effect]:
    """For each column, the view of it that moves the price most."""
    guards = training.pricer.guards
    sample = train.at_most(50_000)
    inputs = hold(guards.features, sample.inputs)
    sample = replace(sample, inputs=inputs)
    feature_of = {feature.name: feature for feature in guards.features}
    effects = []
    for column in columns[:DRAWN_COLUMNS]:
        views = _views(feature_of[column], inputs)
        found = [_effect(column, view, training, sample) for view in views]
        effects += sorted(found, key=lambda effect: -effect.spread)[:1]
    return [_fewer_labels(effect) for effect in effects if effect.spread > 0]


@dataclass(frozen=True)
class _View:
    kind: str
    values: list[Any]
    settings: Inputs  # a row for each value
    rows: Array


def _views(feature: Feature, inputs: Inputs) -> Iterator[_View]:
    name = feature.name
    if isinstance(feature, Quantity):
        x, gap = inputs[name], input_key(name, "gap")
        known = x[inputs[gap] == 0] if feature.gaps and (inputs[gap] == 0).any() else x
        points = np.quantile(known, np.linspace(0, 1, POINTS).clip(0.005, 0.995), method="nearest")
        settings: Inputs = {name: points} | ({gap: np.zeros(POINTS, int)} if feature.gaps else {})
        yield _View(
            "date" if feature.is_date else "number",
            list(points),
            settings,
            np.full(POINTS, len(x) / POINTS),
        )
        if feature.gaps:
            labels = [f"has a value (typically {feature.fill:,.6g})", *feature.gaps]
            yield from _of_codes("levels", labels, gap, inputs, {name: feature.fill})
        for kind, labels in CALENDAR.items() if feature.is_date else ():
            yield from _of_codes(kind, labels, input_key(name, kind), inputs, {})
        return
    yield from _of_levels(feature, inputs)
    if feature.words:
        key, size = input_key(name, "words"), len(feature.words)
        counts = np.bincount(inputs[key].ravel(), minlength=size + 1)[:size]
        seen = np.flatnonzero(counts)
        yield _View(
            "words", [feature.words[at] for at in seen], {key: seen[:, None]}, 1.0 * counts[seen]
        )


def _of_codes(
    kind: str, labels: list[str], key: str, inputs: Inputs, fixed: dict[str, float]
) -> Iterator[_View]:
    counts = np.bincount(inputs[key], minlength=len(labels))[: len(labels)]
    seen = np.flatnonzero(counts)
    if len(seen) > 1:
        settings = {key: seen} | {name: np.full(len(seen), value) for name, value in fixed.items()}
        yield _View(kind, [labels[at] for at in seen], settings, 1.0 * counts[seen])


def _of_levels(feature: Category, inputs: Inputs) -> Iterator[_View]:
    """Each level is set by copying the column from a row that has it, words and all."""
    key, labels = feature.name, feature.labels
    if feature.ranked:
        key, labels = input_key(key, "rank"), feature.ranked[:200]
    codes, first, counts = np.unique(inputs[key], return_index=True, return_counts=True)
    shown = (codes < len(labels)) & (counts >= FEWEST_IN_LEVEL)
    if shown.sum() > 1:
        settings = {own: inputs[own][first[shown]] for own in feature.usual()}
        yield _View("levels", [labels[at] for at in codes[shown]], settings, 1.0 * counts[shown])


def _effect(column: str, view: _View, training: Final, sample: Sample) -> Effect:
    def set_to_each_value(formula: Formula, rows: int) -> Array:
        own = formula.about(column)
        alone = all(len(columns) == 1 for columns in pieces(own))
        others, points = sample.at_most(1 if alone else rows), len(view.values)
        inputs = take(others.inputs, np.tile(np.arange(len(others)), points))
        inputs |= take(view.settings, np.repeat(np.arange(points), len(others)))
        added = own.weighted_sum(inputs).reshape(points, -1)
        return np.asarray(added - np.average(added, axis=0, weights=view.rows))

    def rough(formula: Formula) -> Array:
        return np.asarray(set_to_each_value(formula, ROWS_IN_A_FOLD).mean(axis=1))

    formula = training.pricer.formula
    by_row, whole = set_to_each_value(formula, AVERAGED_ROWS), rough(formula)
    # A jackknife: leaving out a fifth of the rows moves an estimate by half its standard error.
    moves = np.array([rough(model.formula) - whole for model in training.fold_models])
    variance = 4 * np.mean(moves**2, axis=0)
    # So few folds can agree by luck, so no value is taken to be surer than the column's median.
    margin = 2 * np.sqrt(np.maximum(variance, np.median(variance)))
    return Effect(column, view.kind, view.values, by_row, margin, view.rows, 0)


def _fewer_labels(effect: Effect) -> Effect:
    """Levels go from dear to cheap. Of many, those shown move the most money."""
    if effect.kind not in ("levels", "words"):
        return effect
    shown = np.argsort(-effect.rows * effect.added**2, kind="stable")[:MOST_LABELS]
    shown = shown[np.argsort(-effect.added[shown], kind="stable")]
    values, more = [effect.values[at] for at in shown], len(effect.values) - len(shown)
    return Effect(
        effect.column,
        effect.kind,
        values,
        effect.by_row[shown],
        effect.margin[shown],
        effect.rows[shown],
        more,
    )
