"""The form's controls: their order, their words, and what each holds when the page opens."""

import math
from typing import Any

import numpy as np

from analysis.brief.calculator.choices import ANY_OTHER, FIRST_OFFERED, Choices
from analysis.brief.calculator.following import by_level, by_size, is_switch
from analysis.brief.calculator.tables import features_used, moving_the_price
from analysis.features.carrying import coordinates
from analysis.features.encoding import TIME_UNITS, Category, Feature, Quantity, is_history
from analysis.models.pricer import Pricer
from analysis.reading import privacy
from analysis.reading.dates import as_moments
from analysis.study.study import Study
from analysis.typeset.text import printable, with_unit

LEADING = 6  # controls in sight: as many as fit on a phone, under the price
FEWEST_FOLDED = 3  # fewer take no more room than the line that would unfold them
PLACES = 4  # digits of a column's range that a mean keeps, in its box
EXACT_PLACES = 7  # and that the usual value keeps, so that its rounding draws no bar
LONG_LABEL = 24  # letters; a longer one needs the form's whole width
COMMAS_FROM = 10_000  # a smaller number may be a year


def describe_controls(study: Study, choices: dict[str, Choices]) -> list[dict[str, Any]]:
    """In the order of the drivers. What a driver carries comes straight after it."""
    pricer, used = study.pricer, features_used(study.pricer)
    features = {feature.name: feature for feature in pricer.model.features}
    columns = {column.name: column for column in pricer.columns}
    ranked = {
        name: at for at, name in enumerate(n for driver in study.drivers for n in driver.columns)
    }
    priced = moving_the_price(pricer)
    used.sort(
        key=lambda feature: (feature.name not in priced, ranked.get(feature.name, len(ranked)))
    )
    moves_price = {name for feature in used if feature.name in priced for name in feature.columns}
    dates = _opening_dates(pricer)
    has_clock = _dates_with_a_clock(pricer)

    controls: dict[str, dict[str, Any]] = {}
    for name in dict.fromkeys(name for feature in used for name in feature.columns):
        feature = features.get(name)
        if isinstance(feature, Category):
            box = _list(feature, choices[name])
        elif feature is None or feature.is_date:  # a date may serve only to count the time from
            box = _date(feature, dates[name], name in has_clock)
        else:
            box = _number(feature, is_switch(study, name), pricer.usual.get(name, feature.usual))
        label = printable(with_unit(name, columns[name].number.unit))
        controls[name] = {"name": name, "label": label, "movesPrice": name in moves_price} | box
        controls[name]["wide"] = len(label) > LONG_LABEL or name in has_clock

    for leader, others in pricer.carried.items():
        for name in (name for name in others if name in controls and leader in controls):
            if follows := _follows(study, features[leader], features[name], choices):
                controls[name] |= {"leader": leader, "follows": follows}
                if leader in choices and not pricer.formula.uses_levels_of(leader):
                    # The usual item has the middle coordinates, which are those of no one place.
                    controls[leader]["start"] = str(ANY_OTHER)
    _fold(list(controls.values()))
    return list(controls.values())


def _follows(
    study: Study, leader: Feature, carried: Feature, choices: dict[str, Choices]
) -> object:
    """A value for each of the leader's levels, or a curve over its numbers; or else None."""
    if isinstance(carried, Quantity) and carried.is_date:
        return None
    if isinstance(leader, Category):
        typical = by_level(study, leader.name, choices[leader.name].labels, carried.name)
        return [_value(value, carried, choices) for value in typical]
    is_latitude = leader.name in (coordinates(study.pricer.model.features) or ())
    curve = None if is_latitude else by_size(study, leader.name, carried.name)
    if curve is None or not isinstance(carried, Quantity):
        return None
    return {"knots": curve[0], "heights": curve[1], "places": _places(carried, PLACES)}


def _fold(controls: list[dict[str, Any]]) -> None:
    """A control that is filled in for the reader, or moves only the range, never leads."""
    leading = [
        control for control in controls if control["movesPrice"] and "follows" not in control
    ][:LEADING]
    for control in controls:
        control["folded"] = control not in leading and len(controls) - len(leading) >= FEWEST_FOLDED


def _list(feature: Category, choices: Choices) -> dict[str, Any]:
    return {
        "kind": "list",
        "start": str(choices.number_of(int(choices.ranks[0]))),
        "startWords": feature.opening_word(choices.ranks[0]),
        "options": choices.labels,
        "unlisted": choices.unlisted,
    }


def _number(feature: Quantity, is_yes_or_no: bool, usual: float) -> dict[str, Any]:
    commas = "," if max(-feature.low, feature.high) >= COMMAS_FROM else ""
    return {
        "kind": "switch" if is_yes_or_no and usual in (0, 1) else "number",
        "start": _typed(usual, feature, EXACT_PLACES),
        "ends": [f"{end:{commas}.10g}".replace("-", "−") for end in (feature.low, feature.high)],
        "gaps": _gaps(feature),
    }


def _date(feature: Quantity | None, opening: float, has_clock: bool) -> dict[str, Any]:
    def typed(years: float) -> str:
        return str(as_moments(np.asarray(years)).astype("M8[m]" if has_clock else "M8[D]"))

    return {
        "kind": "date",
        "clock": has_clock,
        "start": typed(opening),
        "ends": feature and [typed(end).replace("T", " ") for end in (feature.low, feature.high)],
        "gaps": _gaps(feature) if feature else [],
    }


def _gaps(feature: Quantity) -> list[str | None]:
    return [None if privacy.is_digest(label) else label for label in feature.gaps]


def _places(feature: Quantity, digits: int) -> int:
    """Decimal places, for so many digits of its range."""
    return max(0, digits - math.ceil(math.log10(feature.width or 1)))


def _typed(value: float, feature: Quantity, digits: int = PLACES) -> str:
    """As a reader would type it: with no needless digits, and still inside the training range."""
    rounded = round(value, _places(feature, digits))
    kept = rounded if feature.low <= rounded <= feature.high else value
    return np.format_float_positional(kept + 0.0, trim="-")


def _value(
    typical: float | str | None, feature: Feature, choices: dict[str, Choices]
) -> str | None:
    """What a carried column's control is set to."""
    if isinstance(feature, Quantity):
        if not isinstance(typical, float):
            return None
        return _typed(min(max(typical, feature.low), feature.high), feature)
    labels = choices[feature.name].labels
    is_offered = isinstance(typical, str) and typical in labels
    return str(FIRST_OFFERED + labels.index(str(typical))) if is_offered else None


def _opening_dates(pricer: Pricer) -> dict[str, float]:
    """The latest date, with any other the usual time before it. A date of building is the usual."""
    features = pricer.model.features
    numbers = [feature for feature in features if isinstance(feature, Quantity)]
    dates = {feature.name: feature for feature in numbers if feature.is_date}
    past = {name for name, date in dates.items() if is_history(date, features)}
    opening = {name: date.fill if name in past else date.high for name, date in dates.items()}
    latest = max(opening.values(), default=0.0)
    for span in reversed([feature for feature in numbers if feature.between]):
        (start, end), years = span.between, pricer.usual.get(span.name, span.usual) / span.per_year
        opening.setdefault(end, opening.get(start, latest - years) + years)
        if start not in past:
            opening[start] = opening[end] - years
            if start in dates:
                opening[start] = min(max(opening[start], dates[start].low), dates[start].high)
    return opening


def _dates_with_a_clock(pricer: Pricer) -> set[str]:
    """Those whose time of day the model has seen, or reads."""
    found: set[str] = set()
    for feature in (feature for feature in pricer.model.features if isinstance(feature, Quantity)):
        if feature.is_date:
            ends = as_moments(np.array([feature.low, feature.high]))
            if (ends != ends.astype("M8[D]")).any() or "hour" in pricer.formula.kinds_of(
                feature.name
            ):
                found.add(feature.name)
        elif feature.per_year > TIME_UNITS["days"]:
            found.update(feature.between)
    return found
