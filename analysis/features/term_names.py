"""A term in words, such as [smoker = yes] × [bmi ≥ 30]. A bracket is 1 if true, else 0."""

from analysis.features.encoding import Category, Feature
from analysis.features.terms import Factor, Term
from analysis.reading.columns import Column
from analysis.reading.dates import as_date


def term_name(term: Term, features: list[Feature], columns: list[Column]) -> str:
    names = []
    for factor in term:
        feature = next(one for one in features if one.name == factor.column)
        if isinstance(feature, Category):
            names.append(f"[{factor.column} = {feature.labels[int(factor.value)]}]")
        elif factor.shape == "gap":
            names.append(f"[{factor.column}: {feature.gaps[int(factor.value) - 1]}]")
        else:
            dated = any(one.name == factor.column and one.role == "date" for one in columns)
            names.append(_shape_name(factor, dated))
    return f"{names[0]}²" if len(names) == 2 and names[0] == names[1] else " × ".join(names)


def as_typed(value: float) -> str:
    """With all its digits, and no comma in a year."""
    return format(value, "z,.12g" if abs(value) >= 1e4 else "z.12g").replace("-", "−")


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
