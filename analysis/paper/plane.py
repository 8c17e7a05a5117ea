"""A model with two parameters, so that its whole loss can be drawn."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.core.arrays import Array
from analysis.core.bowl import Bowl, stability_limit
from analysis.core.descent import iterate
from analysis.core.rules import fixed_rate
from analysis.core.scaling import Scaling
from analysis.core.spectrum import inverse_root
from analysis.paper.text import shorten
from analysis.results.study import Study


def ellipse_axes(bowl: Bowl, parameters: tuple[int, int]) -> Array:
    """A with A'A = inverse(H) for two parameters: it turns a circle into a contour of the loss."""
    return np.linalg.qr(inverse_root(bowl)[:, parameters], mode="r")


@dataclass(frozen=True)
class Plane:
    """Two centred features, whose intercept stays at zero; or one feature and the intercept."""

    features: list[str]
    bowl: Bowl

    @classmethod
    def of(cls, study: Study, narrowest: bool = False) -> "Plane":
        """The widest feature, with the next widest or with the narrowest."""
        bowl = study.bowl
        first, *others = np.argsort(-bowl.spread, kind="stable")
        related = np.abs(bowl.covariance[first]) >= 0.9999999 * bowl.spread * bowl.spread[first]
        others = [j for j in (others[::-1] if narrowest else others) if not related[j]]
        chosen = np.array([first, *others[:1]])
        own = bowl.select(chosen)
        own = replace(own, x_mean=np.zeros(2), y_mean=0.0) if others else own
        return cls([study.feature_names[j] for j in chosen], own)

    @property
    def labels(self) -> tuple[str, str]:
        names = [*(f"weight of {shorten(name, 21)}" for name in self.features), "intercept"]
        return names[0], names[1]

    @property
    def limit(self) -> float:
        return stability_limit(self.bowl.H[:2, :2])

    @property
    def condition(self) -> float:
        return float(np.linalg.cond(self.bowl.H[:2, :2]))

    @property
    def has_two_features(self) -> bool:
        return len(self.features) == 2

    @property
    def length(self) -> float:
        """Of the valley, in widths."""
        return float(np.sqrt(self.condition))

    @property
    def is_long(self) -> bool:
        """So long a valley that a few dozen epochs hardly move along it."""
        return self.condition > 200

    @property
    def is_a_sliver(self) -> bool:
        """Its contours cannot be told from a line."""
        return self.condition > 10_000

    def standardised(self) -> "Plane":
        return replace(self, bowl=Scaling.of(self.bowl).reshape(self.bowl))

    def path(self, share_of_limit: float, epochs: int) -> Array:
        rule = fixed_rate(share_of_limit * self.limit)
        return iterate(self.bowl.gradient, self.bowl.origin, rule, epochs)
