"""Share a price out among the columns, starting from the price of a usual item."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from analysis.core.arrays import Array
from analysis.features.encoding import made_up
from analysis.features.inputs import Inputs
from analysis.models.formula import Formula
from analysis.models.pricer import Pricer

# Where a row's effects cancel, their stretch is 0 / 0. The slope over a small nudge serves.
NO_CHANGE, NUDGE = 1e-9, 1e-3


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


def shares(pricer: Pricer, inputs: Inputs) -> tuple[float, dict[str, Array]]:
    """The usual item's price, and what each driver adds to it to make the prediction."""
    model, formula = pricer.model, pricer.formula
    prices, beyond = model.assess(inputs)
    rows, held = len(prices), model.hold(inputs)
    reference = made_up(model.features, 1, pricer.usual)
    added = {feature.name: np.zeros(rows) for feature in model.features}

    def as_usual(piece: Formula, name: str) -> Array:
        return piece.weighted_sum(held | reference.only([name])[np.zeros(rows, dtype=np.intp)])

    for (first, *other), piece in pieces(formula).items():
        whole = piece.weighted_sum(held) - piece.weighted_sum(reference)
        if other:  # each column's gain, averaged over which of the two changes first
            lead = as_usual(piece, other[0]) - as_usual(piece, first)
            added[other[0]] += (whole - lead) / 2
            whole = (whole + lead) / 2
        added[first] += whole

    # A log, a floor or a ceiling stretches every column's share alike.
    start, total = formula.weighted_sum(reference), sum(added.values(), np.zeros(rows))
    base = float(model.price_of(start)[0])
    in_range = model.price_of(start + total)
    slope = (formula.price_of(start + NUDGE) - formula.price_of(start)) / NUDGE
    stretch = np.divide(
        in_range - base, total, out=np.full(rows, slope), where=np.abs(total) > NO_CHANGE
    )
    trend = beyond.by_row(beyond.gain, rows)
    allowed = np.divide(prices - in_range, trend, out=np.ones(rows), where=trend != 0)
    for share in added.values():
        share *= stretch
    for at, name in enumerate(beyond.columns):
        added[name] += allowed * beyond.by_row(beyond.gain * (beyond.column_of == at), rows)
    for leader, others in pricer.carried.items():
        for name in others:
            added[leader] += added.pop(name)
    return base, added
