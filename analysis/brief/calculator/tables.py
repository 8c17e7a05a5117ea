"""The saved model as tables for calculator-model.js, less the weights of levels not on offer."""

from dataclasses import asdict
from typing import Any

import numpy as np

from analysis.brief.calculator.choices import USUAL, Choices
from analysis.core.arrays import Indices
from analysis.core.link import LARGEST_POWER
from analysis.features.carrying import coordinates
from analysis.features.encoding import Category, Feature, Quantity, made_up
from analysis.features.inputs import CALENDAR_KINDS
from analysis.features.parts import Part
from analysis.features.words import MOST_IN_A_ROW
from analysis.models import model as guards
from analysis.models.explain import NO_CHANGE, NUDGE, pieces
from analysis.models.intervals import PREDICTION
from analysis.models.pricer import Pricer
from analysis.reading import privacy
from analysis.reading.dates import NO_DATE
from analysis.reading.levels import FEWEST_IN_LEVEL

DIGITS = 7  # of a weight in a table. More would only lengthen the page


def features_used(pricer: Pricer) -> list[Feature]:
    """Those that move the price, or its range."""
    parts = pricer.interval.parts if pricer.interval else []
    names = moving_the_price(pricer) | {name for part in parts for name in part.columns}
    return [feature for feature in pricer.model.features if feature.name in names]


def moving_the_price(pricer: Pricer) -> set[str]:
    """A reader knows a district and not its coordinates, so it counts even if only they do."""
    named, place = pricer.formula.columns, coordinates(pricer.model.features) or ()
    leaders = {leader for leader, others in pricer.carried.items() if named.intersection(others)}
    return named | leaders.difference(place)


def describe_model(pricer: Pricer, choices: dict[str, Choices]) -> dict[str, Any]:
    """A feature is known by its position, and the prediction by the position after the last."""
    model, formula, features = pricer.model, pricer.formula, features_used(pricer)
    position = {
        name: at for at, name in enumerate([*(feature.name for feature in features), PREDICTION])
    }
    leader_of = {name: leader for leader, others in pricer.carried.items() for name in others}
    ranks = {name: offered.ranks for name, offered in choices.items()}
    held_ranks = {name: offered.held_ranks for name, offered in choices.items()}
    interval = pricer.interval and {
        "below": pricer.interval.below,
        "above": pricer.interval.above,
        "power": pricer.interval.power,
        "parts": [_part(part, position, ranks) for part in pricer.interval.parts],
    }
    return {
        "features": [
            {"reason": leader_of.get(feature.name, feature.name)}
            | (
                _category(feature, pricer, choices[feature.name])
                if isinstance(feature, Category)
                else _quantity(feature, pricer)
            )
            for feature in features
        ],
        "pieces": [
            {
                "columns": [position[name] for name in columns],
                "terms": [
                    [float(weight), [[position[f.column], f.shape, float(f.value)] for f in term]]
                    for weight, term in zip(piece.weights, piece.terms, strict=True)
                ],
                "parts": [_part(part, position, held_ranks) for part in piece.parts],
            }
            for columns, piece in pieces(formula).items()
        ],
        "intercept": formula.intercept,
        "link": formula.link,
        "transform": asdict(formula.transform),
        "multiplies": bool(formula.multiplies),
        "floor": model.floor,
        "ceiling": model.ceiling,
        "reach": model.reach,
        "interval": interval,
        "constants": {
            "nearTheEdge": guards.NEAR_THE_EDGE,
            "steeper": guards.STEEPER,
            "furthest": guards.FURTHEST,
            "underTheFloor": guards.UNDER_THE_FLOOR,
            "largestPower": LARGEST_POWER,
            "noChange": NO_CHANGE,
            "nudge": NUDGE,
            "noDate": NO_DATE,
            "mostWords": MOST_IN_A_ROW,
        },
    }


def _quantity(feature: Quantity, pricer: Pricer) -> dict[str, Any]:
    usual = made_up([feature], 1, pricer.usual).numbers[feature.name]
    kinds = CALENDAR_KINDS if feature.is_date else ()
    return {
        "name": feature.name,
        "low": feature.low,
        "high": feature.high,
        "fill": feature.fill,
        "usual": {"curve": float(usual.values[0]), "gap": 0}
        | {kind: int(getattr(usual, kind)[0]) for kind in kinds},
    } | ({"between": feature.between, "perYear": feature.per_year} if feature.between else {})


def _category(feature: Category, pricer: Pricer, choices: Choices) -> dict[str, Any]:
    rows = feature.made_up(choices.held_ranks.astype(float))
    levels, words = rows.level.tolist(), [] if rows.words is None else rows.words[USUAL].tolist()
    stand_in = next(
        (known for known in pricer.model.stand_ins if known.column == feature.name), None
    )
    return {
        "name": feature.name,
        "levels": levels,
        "pool": feature.pool,
        "unseen": stand_in and [stand_in.below, stand_in.above],
        # Many rows share each word, but one can still be too long to show.
        "words": [w if privacy.may_show(w, FEWEST_IN_LEVEL) else None for w in feature.words],
        "usual": {"rank": USUAL, "level": levels[USUAL], "words": words},
    }


def _part(part: Part, position: dict[str, int], ranks: dict[str, Indices]) -> dict[str, Any]:
    table = part.table.reshape([axis.size for axis in part.axes])
    for at, axis in enumerate(part.axes):
        if axis.kind == "rank":
            slots = np.minimum(ranks[axis.column], axis.size - 1)
            # The last weight serves every code beyond, so its repeats can go.
            needed = np.flatnonzero(slots != slots[-1]).max(initial=-1) + 2
            table = table.take(slots[:needed], axis=at)
    return {
        "axes": [
            [position[axis.column], axis.kind, size, axis.knots]
            for axis, size in zip(part.axes, table.shape, strict=True)
        ],
        "weights": [float(f"{weight:.{DIGITS}g}") for weight in table.ravel()],
    }
