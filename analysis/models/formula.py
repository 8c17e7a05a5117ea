"""A formula: the weights that an experiment learns, and what they multiply."""

from dataclasses import dataclass, field, replace

from analysis.core.arrays import Array
from analysis.core.link import LINKS, Link
from analysis.core.transform import Transform
from analysis.features.inputs import Inputs, Kind
from analysis.features.parts import Part, add_parts
from analysis.features.terms import Term


@dataclass(frozen=True)
class Formula:
    """intercept + sum(weight * term) + sum(part), and the way from that to a price."""

    terms: list[Term]
    weights: Array
    intercept: float
    transform: Transform
    link: Link = "identity"
    parts: list[Part] = field(default_factory=list)

    @property
    def multiplies(self) -> bool:
        """Whether each term is a percentage of the price, and not an amount."""
        return self.transform.log or self.link == "log"

    @property
    def aims_low(self) -> bool:
        """A model of the log, turned back with no smearing, falls short of the mean."""
        return self.transform.log and self.transform.factor == 1

    @property
    def columns(self) -> set[str]:
        named = {factor.column for term in self.terms for factor in term}
        return named | {name for part in self.parts for name in part.columns}

    def kinds_of(self, column: str) -> set[Kind]:
        """What its terms and parts read from a column."""
        factors = (factor for term in self.terms for factor in term)
        axes = (axis for part in self.parts for axis in part.axes)
        return {factor.kind for factor in factors if factor.column == column} | {
            axis.kind for axis in axes if axis.column == column
        }

    def uses_levels_of(self, column: str) -> bool:
        return bool(self.kinds_of(column) & {"level", "rank"})

    def about(self, *columns: str) -> Formula:
        """Just the terms and parts that depend on any of these columns."""
        kept = [at for at, term in enumerate(self.terms) if any(f.column in columns for f in term)]
        parts = [part for part in self.parts if set(columns) & set(part.columns)]
        terms = [self.terms[at] for at in kept]
        return replace(self, terms=terms, weights=self.weights[kept], intercept=0.0, parts=parts)

    def times(self, factor: float, plus: float) -> Formula:
        """The formula whose weighted sum is this one's, times a factor, plus an amount."""
        parts = [replace(part, weights=[factor * w for w in part.weights]) for part in self.parts]
        intercept = factor * self.intercept + plus
        return replace(self, weights=factor * self.weights, intercept=intercept, parts=parts)

    def weighted_sum(self, inputs: Inputs) -> Array:
        total = add_parts(self.parts, inputs)
        total += self.intercept
        for weight, (first, *others) in zip(self.weights.tolist(), self.terms, strict=True):
            values = weight * first(inputs)
            for factor in others:
                values *= factor(inputs)
            total += values
        return total

    def price_of(self, sums: Array) -> Array:
        return self.transform.back(LINKS[self.link](sums))

    def __call__(self, inputs: Inputs) -> Array:
        return self.price_of(self.weighted_sum(inputs))
