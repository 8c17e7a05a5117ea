"""Share a price out among the columns, starting from the price of a usual item."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from analysis.core.arrays import Array
from analysis.features.encoding import Feature
from analysis.features.terms import Inputs, take
from analysis.models.model import Formula, Guards


def pieces(formula: Formula) -> dict[tuple[str, ...], Formula]:
    """The formula in pieces, each of which depends on one column, or on one pair."""
    terms, parts = defaultdict(list), defaultdict(list)
    for at, term in enumerate(formula.terms):
        terms[tuple(sorted({factor.column for factor in term}))].append(at)
    for part in formula.parts:
        parts[tuple(sorted(part.columns))].append(part)
    return {
        columns: replace(
            formula,
            terms=[formula.terms[at] for at in terms[columns]],
            weights=formula.weights[terms[columns]],
            intercept=0.0,
            parts=parts[columns],
        )
        for columns in dict.fromkeys([*terms, *parts])
    }


def interactions(
    formula: Formula, features: list[Feature], inputs: Inputs
) -> dict[tuple[str, ...], float]:
    """For each pair, largest first, how far one column's effect typically depends on the other."""
    found, feature_of = {}, {feature.name: feature for feature in features}
    shuffled = take(inputs, np.random.default_rng(0).permutation(len(inputs[features[0].name])))
    for columns, piece in pieces(formula).items():
        if len(columns) == 2:
            first = {key: shuffled[key] for key in feature_of[columns[0]].usual()}
            before = piece.weighted_sum(inputs | first) - piece.weighted_sum(inputs)
            # The same change of the first column, where the second has other values.
            back = {key: inputs[key] for key in first}
            after = piece.weighted_sum(shuffled) - piece.weighted_sum(shuffled | back)
            found[columns] = float(np.abs(after - before).mean())
    return dict(sorted(found.items(), key=lambda pair: -pair[1]))


def shares(formula: Formula, guards: Guards, inputs: Inputs) -> tuple[float, dict[str, Array]]:
    """The usual item's price, and what each column adds to it to make the prediction."""
    prices, beyond = guards.assess(formula, inputs)
    rows, held = len(prices), guards.hold(inputs)
    usual = {feature.name: feature.usual() for feature in guards.features}
    reference = {key: value for own in usual.values() for key, value in own.items()}
    added = {name: np.zeros(rows) for name in usual}

    def as_usual(piece: Formula, name: str) -> Array:
        fixed = {
            key: np.broadcast_to(own, (rows, *own.shape[1:])) for key, own in usual[name].items()
        }
        return piece.weighted_sum(held | fixed)

    for (first, *other), piece in pieces(formula).items():
        whole = piece.weighted_sum(held) - piece.weighted_sum(reference)
        if other:  # each column's gain, averaged over which of the two changes first
            lead = as_usual(piece, other[0]) - as_usual(piece, first)
            added[other[0]] += (whole - lead) / 2
            whole = (whole + lead) / 2
        added[first] += whole

    # A log, a floor or a ceiling stretches every column's share alike.
    start, total = formula.weighted_sum(reference), sum(added.values(), np.zeros(rows))
    base = float(guards.bound(formula, formula.price_of(start))[0])
    in_range = guards.bound(formula, formula.price_of(start + total))
    slope = (formula.price_of(start + 1e-3) - formula.price_of(start)) / 1e-3
    stretch = np.divide(
        in_range - base, total, out=np.full(rows, slope), where=np.abs(total) > 1e-9
    )
    trend = beyond.by_row(beyond.gain, rows)
    allowed = np.divide(prices - in_range, trend, out=np.ones(rows), where=trend != 0)
    for own in added.values():
        own *= stretch
    for at, name in enumerate(beyond.columns):
        added[name] += allowed * beyond.by_row(beyond.gain * (beyond.column_of == at), rows)
    return base, added
