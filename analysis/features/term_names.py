"""A term in words, such as [smoker = yes] × [bmi ≥ 30]. A bracket is 1 if true, else 0."""

from collections.abc import Iterable

from analysis.features.encoding import Category, Feature
from analysis.features.inputs import CALENDAR_KINDS
from analysis.features.parts import Part
from analysis.features.terms import Factor, Term
from analysis.reading.dates import as_date

FIVE_DIGITS = 10_000  # a smaller number could be a year


def term_names(terms: Iterable[Term], features: list[Feature]) -> list[str]:
    feature_of = {feature.name: feature for feature in features}
    factors = (
        [_factor_name(factor, feature_of[factor.column]) for factor in term] for term in terms
    )
    return [f"{names[0]}²" if names[1:] == names[:1] else " × ".join(names) for names in factors]


def _factor_name(factor: Factor, feature: Feature) -> str:
    name, code = factor.column, int(factor.value)
    if isinstance(feature, Category):
        words = factor.shape == "words"
        return (
            f"[{name} has {feature.words[code]}]" if words else f"[{name} = {feature.labels[code]}]"
        )
    if factor.shape == "gap":
        return f"[{name}: {feature.gap_names[code - 1]}]"
    return _shape_name(factor, feature.is_date)


def as_typed(value: float) -> str:
    """With all its digits, and no comma in a year."""
    return format(value, "z,.12g" if abs(value) >= FIVE_DIGITS else "z.12g").replace("-", "−")


def _shape_name(factor: Factor, dated: bool) -> str:
    name, value = factor.column, factor.value
    knot = as_date(value) if dated else as_typed(value)
    less_knot = f"{name} + {knot[1:]}" if knot[0] == "−" else f"{name} − {knot}"
    return {
        "linear": f"({less_knot})" if value else name,
        "log": f"log({name} + 1)" if value else f"log({name})",
        "at_least": f"[{name} ≥ {knot}]",
        "below": f"[{name} < {knot}]",
        "excess": f"max(0, {less_knot})" if value else f"max(0, {name})",
        "shortfall": f"max(0, {knot} − {name})",
    }[factor.shape]


def part_name(part: Part) -> str:
    """Such as: a curve in age."""
    names = [
        f"the {axis.kind} of {axis.column}" if axis.kind in CALENDAR_KINDS else axis.column
        for axis in part.axes
    ]
    if len(names) > 1:
        return "a grid over " + " and ".join(sorted(names))
    kinds = {"curve": "a curve in {}", "words": "the words in {}", "rank": "the levels of {}"}
    return kinds.get(part.axes[0].kind, "{}").format(names[0])
