"""Find the terms that other terms explain exactly, whatever the order of the columns."""

from collections.abc import Set

import numpy as np

from analysis.core.arrays import Mask
from analysis.core.bowl import Bowl
from analysis.core.scaling import Scaling
from analysis.features.encoding import Category, Feature, is_history
from analysis.features.terms import Factor, Term

REDUNDANT = 1e-6  # 1 - R² under which other terms explain a term
SLIGHT = 0.01  # a standardised weight too small to name as part of an explanation


def independent(bowl: Bowl, terms: list[Term], features: list[Feature], spare: Set[str]) -> Mask:
    """Which terms the preferred ones do not explain: a Cholesky factorisation that skips.
    The `spare` columns are already known to add nothing."""
    unit = Scaling.of(bowl).reshape(bowl)
    order = [j for j in _preferred_first(unit, terms, features) if terms[j][0].column not in spare]
    correlation = unit.covariance[np.ix_(order, order)]
    factor = np.zeros_like(correlation)
    for j in range(len(factor)):
        unexplained = correlation[j, j:] - factor[:j, j] @ factor[:j, j:]
        if unexplained[0] >= REDUNDANT:
            factor[j, j:] = unexplained / np.sqrt(unexplained[0])
    return np.isin(np.arange(len(terms)), np.array(order)[np.diag(factor) > 0])


def _preferred_first(unit: Bowl, terms: list[Term], features: list[Feature]) -> list[int]:
    """Times between dates; numbers, by their correlation with the price, so that a total outlasts
    its parts; and then categories, the coarsest first, and a name before its code. A date of
    building comes after all numbers, as the age and the date of sale say the same more plainly."""
    feature_of = {feature.name: feature for feature in features}
    closeness = np.round(np.abs(unit.cross) / (np.sqrt(unit.y_variance) or 1), 6)

    def preference(j: int) -> tuple[int, float, bool, Term]:
        feature = feature_of[terms[j][0].column]
        if isinstance(feature, Category):
            return 3, len(feature.ranked), feature.is_coded, terms[j]
        if feature.is_date and is_history(feature, features):
            return 2, -closeness[j], False, terms[j]
        return 0 if feature.between else 1, -closeness[j], False, terms[j]

    return sorted(range(len(terms)), key=preference)


def explained_by(bowl: Bowl, terms: list[Term], kept: Mask) -> dict[Factor, list[str]]:
    """For each redundant term, the columns that explain it, chief first."""
    if kept.all():
        return {}
    correlation = Scaling.of(bowl).reshape(bowl).covariance
    shares = np.abs(np.linalg.lstsq(correlation[kept][:, kept], correlation[kept][:, ~kept])[0])
    names = [terms[j][0].column for j in np.flatnonzero(kept)]
    return {
        terms[j][0]: list(dict.fromkeys(names[k] for k in np.argsort(-share) if share[k] > SLIGHT))
        for j, share in zip(np.flatnonzero(~kept), shares.T, strict=True)
    }
