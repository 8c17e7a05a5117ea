"""Check that the pieces of a saved model, each of the right type, agree with each other."""

from itertools import pairwise

from analysis import limits
from analysis.features.encoding import Category, Feature, Quantity
from analysis.features.inputs import Kind
from analysis.features.parts import Axis, Part
from analysis.features.terms import SHAPES, Factor
from analysis.models.intervals import PREDICTION
from analysis.models.pricer import Pricer
from analysis.models.unseen import StandIn
from analysis.reading.columns import Column

LARGEST = 1e150  # a weight beyond this would overflow a price
LARGEST_LOG = 50  # likewise for the log of a width
YEARS = 0, 10_000  # a date has four digits


def require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def check(pricer: Pricer) -> None:
    features, formula = {feature.name: feature for feature in pricer.model.features}, pricer.formula
    require(features, "it has no features")
    columns = {column.name: column for column in pricer.columns}
    needed = {name for feature in features.values() for name in feature.columns}
    require(needed == set(columns), "columns and features differ")
    for feature in features.values():
        sound = all(_is_sound(columns[name], feature) for name in feature.columns)
        require(sound, f"the feature {feature.name!r} is unsound")
    for stand_in in pricer.model.stand_ins:
        sound = _stands_in(stand_in, features.get(stand_in.column))
        require(sound, f"the stand-in for {stand_in.column!r} is unsound")
    grouped = [name for leader, others in pricer.carried.items() for name in (leader, *others)]
    require(not grouped or sorted(grouped) == sorted(features), "its drivers are unsound")
    for name, value in pricer.usual.items():
        require(_is_usual(value, features.get(name)), f"the usual {name!r} is unsound")
    for factor in (factor for term in formula.terms for factor in term):
        fits = _suits(factor, features.get(factor.column))
        require(fits, f"a term takes {factor.shape!r} of {factor.column!r}")
    sizes = [formula.intercept, formula.transform.factor, *formula.weights]
    require(max(map(abs, sizes)) < LARGEST and formula.transform.factor > 0, "a weight is absurd")
    _check_parts(formula.parts, features, LARGEST)
    if interval := pricer.interval:
        sound = interval.below <= 0 <= interval.above and 0 <= interval.power <= 1
        require(sound, "its interval is unsound")
        features[PREDICTION] = Quantity(PREDICTION, 0, 0, 0)
        _check_parts(
            interval.parts + interval.parts_below + interval.parts_above, features, LARGEST_LOG
        )


def _is_sound(column: Column, feature: Feature) -> bool:
    if isinstance(feature, Category):
        common_first = sorted(feature.ranked[: len(feature.levels)]) == sorted(feature.levels)
        has_pool = 0 <= feature.pool <= len(feature.levels)
        return column.role in ("categorical", "text") and common_first and has_pool
    if feature.between and not (len(feature.between) == 2 and column.role == "date"):
        return False
    earliest, latest = YEARS if feature.is_date else (-LARGEST, LARGEST)
    in_order = earliest < feature.low <= feature.fill <= feature.high < latest
    return column.role in ("numeric", "date") and in_order and column.number.factor > 0


def _stands_in(stand_in: StandIn, feature: Feature | None) -> bool:
    return (
        isinstance(feature, Category)
        and 0 <= stand_in.rank < len(feature.ranked)
        and min(stand_in.below, stand_in.above) >= 0
    )


def _is_usual(value: float, feature: Feature | None) -> bool:
    if isinstance(feature, Quantity):
        return feature.low <= value <= feature.high
    if feature is None:
        return False
    return 0 <= value <= (limits.LEVELS if feature.ranked else len(feature.words))


def _offers(feature: Feature | None, kind: Kind) -> bool:
    return feature is not None and kind in feature.kinds


def _suits(factor: Factor, feature: Feature | None) -> bool:
    if factor.shape == "log":
        return isinstance(feature, Quantity) and feature.low + factor.value > 0
    return factor.shape in SHAPES and _offers(feature, factor.kind)


def _check_parts(parts: list[Part], features: dict[str, Feature], largest: float) -> None:
    def fits(axis: Axis) -> bool:
        rising = all(left < right for left, right in pairwise(axis.knots))
        whole = axis.kind != "curve" or (len(axis.knots) == axis.size and rising)
        return _offers(features.get(axis.column), axis.kind) and axis.size > 1 and whole

    for part in parts:
        sound = 1 <= len(part.axes) <= 2 and all(map(fits, part.axes)) and part.is_whole
        require(
            sound and max(map(abs, part.weights)) < largest, f"a part on {part.columns} is unsound"
        )
